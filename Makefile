PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
PIP_INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check

.PHONY: demo install test lint

demo: install
	$(BIN)/factionwatch demo

install: .venv/installed

# The worker tests mostly wait for Kafka, so several run at once.
test: .venv/installed-dev
	$(BIN)/pytest -n 4 --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/basedpyright

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP_INSTALL) -c constraints.txt -e .
	touch $@

# With the type stubs of NumPy 2.6, basedpyright takes over ten minutes. So it reads those of 2.4.
.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP_INSTALL) -c constraints.txt -e '.[dev]'
	$(PIP_INSTALL) --no-deps --upgrade --target .venv/numpy-types numpy==2.4.6
	touch $@ .venv/installed
