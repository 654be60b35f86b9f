"""One of the child processes of `Preparers`. It ends when its parent's connection closes."""

import gc
from contextlib import suppress
from multiprocessing.connection import Connection

from ...models.methods import featurizer_of
from ...models.primitives.children import parent_connection
from ...models.primitives.memory import keep_large_arrays_apart
from ...streams.ingest.prepared import Preparer


def _serve(connection: Connection) -> None:
    campaign, keep_ids = connection.recv()
    preparer = Preparer(campaign, featurizer_of(campaign, stored=False), keep_ids)
    while True:
        work = connection.recv()
        try:
            result = work(preparer)
        except Exception as error:
            result = error
        connection.send(result)


if __name__ == "__main__":
    gc.set_threshold(200_000)  # As the command does.
    keep_large_arrays_apart()
    with suppress(OSError, EOFError):
        _serve(parent_connection())
