"""A worker's state folder: a copy of each campaign's identity, beside the tables that it names."""

import fcntl
import os
import shutil
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from ...models.primitives import codec
from ...models.primitives.errors import InputError
from ..kafka.identity_topic import SUFFIX, Deployment, Identity


class Membership(Struct):
    """Holds what a worker learned of its campaign when it joined."""

    identity: Identity
    deployment: Deployment


class StateFolder:
    """Keeps one worker's files, and keeps other workers out."""

    def __init__(self, path: Path, topic: str) -> None:
        self.path = path
        self._copy = path / f"{topic}{SUFFIX}"
        path.mkdir(parents=True, exist_ok=True, mode=0o700)
        try:
            fcntl.flock(os.open(path, os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(
                f"Another worker is using {path}. Give each its own --state."
            ) from None

    def saved(self) -> Membership | None:
        """Return the membership under which this campaign last ran here, if it did."""
        with suppress(FileNotFoundError, codec.DamagedDataError):
            return codec.decode(self._copy.read_bytes(), Membership)
        return None

    def deployments(self) -> set[str]:
        """Name the deployments, of any campaign, that have tables here."""
        return {child.name for child in self.path.iterdir() if child.is_dir()} - {"lost+found"}

    def adopt(self, membership: Membership) -> Path:
        """Save a membership and return its tables' folder. Tables of a lost ledger are deleted."""
        saved, now = self.saved(), (membership.identity, membership.deployment.ledger_epoch)
        before = (saved.identity, saved.deployment.ledger_epoch) if saved else (now[0], 0)
        if before != now:
            shutil.rmtree(self.path / before[0].deployment, ignore_errors=True)
        draft = self.path / "draft"
        draft.write_bytes(codec.encode(membership))
        draft.replace(self._copy)
        return self.path / membership.identity.deployment
