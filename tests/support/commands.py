"""Runs a command inside the test's own process, which saves importing scikit-learn each time."""

import json

from click.testing import CliRunner

from factionwatch.tools.cli import main


def invoke(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def figures(*arguments):
    done = invoke(*arguments, "--json")
    assert done.exit_code == 0, done.stderr
    return json.loads(done.stdout)
