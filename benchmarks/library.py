"""Times every call of the Python API on made-up posts, and prints a Markdown table.

python benchmarks/library.py [--sizes small usual ten-times] [--rows REGEX]

Each row runs in a process of its own. Its memory is that of the whole tree of processes at the
call's peak, which includes the inputs. Its time leaves out the imports of the API's names.
"""

import json
import os
import subprocess
import sys
import urllib.request
from pathlib import Path
from typing import Any

from timing import ARCHIVE, CAMPAIGN, TEXT, Cells, Wanted, cell, coded_sheet, saved_result, tabulate

import factionwatch
from factionwatch.tools.bench.usage import Meter

# Each is run as it is written. A name that `Inputs` has is made beforehand, and is not timed.
CALLS = (
    "replay(archive, campaign)",
    "replay(archive, campaign, people=False)",
    "replay(archive, campaign, labels=sheet)",
    "replay(pandas_frame, campaign)",
    "replay(polars_frame, campaign)",
    "replay(arrow_table, campaign)",
    "replay(dicts, campaign)",
    "explore(archive)",
    "explore(archive, terms='#voteferry', campaign=campaign)",
    "exploration.summary, exploration.campaign, exploration.text()",
    "exploration.write('drafted.toml')",
    "sample(archive, campaign, size=100, out='drawn.csv')",
    "Campaign(name='A', factions={'B': Faction(('#b',))}, regions={'C': Region()}, "
    "iom_nn=IomNnSettings())",
    "result.summary, repr(result)",
    "result.classify(text)",
    "result.series.to_pandas()",
    "result.accounts.to_pandas()",
    "result.reposts.to_pandas()",
    "result.posts.to_pandas()",
    "result.posts.to_polars()",
    "result.posts.to_arrow()",
    "result.posts.to_csv('posts.csv')",
    "result.posts['id']",
    "list(result.posts)",
    "result.report('report.html')",
    "result.graph('graph.gexf')",
    "result.save('new')",
    "result.save('new', people=True)",
    "first_answer(result.serve())",
    "load(saved, people=False).classify(text)",
    "load(saved).posts.to_pandas()",
)


class Inputs:
    """Makes what a call takes. What goes on disk is made once, by another process."""

    archive, campaign, text = ARCHIVE, CAMPAIGN, TEXT

    @property
    def pandas_frame(self) -> Any:
        return self.arrow_table.to_pandas()

    @property
    def polars_frame(self) -> Any:
        import polars

        return polars.read_ndjson(ARCHIVE)

    @property
    def arrow_table(self) -> Any:
        import pyarrow.json

        return pyarrow.json.read_json(ARCHIVE)

    @property
    def dicts(self) -> list[dict]:
        with Path(ARCHIVE).open("rb") as file:
            return list(map(json.loads, file))

    @property
    def result(self) -> Any:
        return factionwatch.replay(ARCHIVE, CAMPAIGN)

    @property
    def exploration(self) -> Any:
        return factionwatch.explore(ARCHIVE, factions=2)

    @property
    def saved(self) -> str:
        return saved_result(people=True)

    @property
    def sheet(self) -> str:
        return coded_sheet()


def first_answer(serving: Any) -> None:
    with serving as address:
        urllib.request.urlopen(f"{address}/api/summary").read()


def time_call(call: str) -> str:
    code, inputs = compile(call, "call", "eval"), Inputs()
    names: dict[str, Any] = {"first_answer": first_answer}
    for name in code.co_names:
        if name in factionwatch.__all__:
            names[name] = getattr(factionwatch, name)
        elif hasattr(Inputs, name):
            names[name] = getattr(inputs, name)
    try:
        with Meter(os.getpid()) as meter:
            eval(code, names)
    except factionwatch.InputError:  # As where a small archive gives no campaign to write.
        return "Refused"
    return cell(meter.usage)


def column(wanted: Wanted) -> Cells:
    for call in filter(wanted, CALLS):
        done = subprocess.run([sys.executable, __file__, "--call", call], stdout=subprocess.PIPE)
        yield call, "Failed" if done.returncode else done.stdout.decode().strip()


if __name__ == "__main__":
    if sys.argv[1:2] == ["--call"]:
        print(time_call(sys.argv[2]))
    else:
        tabulate(__doc__, column)
