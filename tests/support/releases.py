"""Release 0.1.0's own code, taken from the repository's history."""

import subprocess

from support import ROOT, lacking

FIRST_RELEASE = "f70374e38e5b013df24af4f755da24f4579a0802"


def first_release(folder):
    """Unpack 0.1.0, and return the environment in which the installed command runs it."""
    command = ["git", "-C", ROOT, "archive", FIRST_RELEASE, "models", "streams", "tools"]
    archive = subprocess.run(command, capture_output=True)
    if archive.returncode:
        lacking("this clone lacks release 0.1.0: run `git fetch --unshallow`")
    (package := folder / "factionwatch").mkdir(parents=True)
    subprocess.run(["tar", "-x", "-C", package], input=archive.stdout, check=True)
    (package / "__init__.py").touch()
    return {"PYTHONPATH": str(folder)}
