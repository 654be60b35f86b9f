"""Runs one of the package's modules as a child process, joined to its parent by a connection.

A process pool would fork, or import the user's script again, and outlive a killed parent.
"""

import os
import subprocess
import sys
from multiprocessing.connection import Connection, Pipe
from typing import Any, NamedTuple


class Child(NamedTuple):
    """Holds a child process, and the parent's end of its connection."""

    process: subprocess.Popen[bytes]
    connection: Any  # Its class differs by platform.


def start_child(module: str, *, own_group: bool = False) -> Child:
    """Start a module's main code. In a group of its own, it is not reached by Ctrl-C."""
    paths = os.pathsep.join(map(str, sys.path))
    ours, theirs = Pipe()
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", module],
            stdin=theirs.fileno(),
            env=os.environ | {"PYTHONPATH": paths, "OPENBLAS_NUM_THREADS": "1"},
            process_group=0 if own_group else None,
        )
    return Child(process, ours)


def parent_connection() -> Connection:
    """Return the child's end of its connection, which closes when the parent ends."""
    return Connection(sys.stdin.fileno())
