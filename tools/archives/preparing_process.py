"""One of the child processes of `Preparers`. It ends when its parent's connection closes."""

import gc
import sys
from contextlib import suppress
from multiprocessing.connection import Connection

import numpy as np

from ...models.methods import featurizer_of
from ...streams.ingest.prepared import Preparer


def _serve(connection: Connection) -> None:
    campaign, keep_ids = connection.recv()
    preparer = Preparer(campaign, featurizer_of(campaign), keep_ids)
    while True:
        work = connection.recv()
        try:
            result = work(preparer)
        except Exception as error:
            result = error
        connection.send(result)


if __name__ == "__main__":
    gc.set_threshold(200_000)  # As the command does.
    np.empty(2**24, np.uint8)  # Having freed so large a block, malloc stops giving memory back.
    with suppress(OSError, EOFError):
        _serve(Connection(sys.stdin.fileno()))
