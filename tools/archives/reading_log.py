"""Tells the user how reading goes: a progress bar, broken lines, and a tally that adds up."""

import sys
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from ...streams.ingest.events import Event, Skip
from .preparers import PreparedBatch

SHOWN_FOR_EACH_REASON = 10


def to_stderr(message: str) -> None:
    """Print a message where the commands report their progress."""
    print(message, file=sys.stderr)


class ReadingLog:
    """Counts the records read, and passes what a user should know of them to `say`."""

    def __init__(self, total_bytes: int | None, progress: bool, say: Callable[[str], None]) -> None:
        self.say = say
        self.kinds: Counter[str] = Counter()
        self.reasons: Counter[str] = Counter()
        self.details: dict[str, str] = {}  # The first of each reason.
        self.unread_lines = 0
        self._shown: Counter[str] = Counter()
        self._bar: Any = None
        if progress and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import Progress

            self._bar = Progress(
                console=Console(stderr=True), transient=True, redirect_stdout=False
            )
            self._task = self._bar.add_task("Reading", total=total_bytes)
            self._bar.start()

    def advance(self, position: int) -> None:
        """Move the progress bar to this many bytes."""
        if self._bar:
            posts = f"Read {self.kinds['post']:,} posts"
            self._bar.update(self._task, completed=position, description=posts)

    def close(self) -> None:
        """Take the progress bar away."""
        if self._bar:
            self._bar.stop()

    def count(self, batch: Sequence[Event | Skip]) -> None:
        """Count a batch, and show the first few records of each fault."""
        others = [item for item in batch if type(item) is not Event or item.kind != "post"]
        self.kinds["post"] += len(batch) - len(others)
        self.kinds["post"] += batch.posts if isinstance(batch, PreparedBatch) else 0
        for item in others:
            if isinstance(item, Event):
                self.kinds[item.kind] += 1
                continue
            self.reasons[item.reason] += 1
            self.details.setdefault(item.reason, item.detail)
            if item.broken:
                self._show(item)

    def skipped(self) -> str:
        """List the reasons for which records were skipped, with their counts."""
        return ", ".join(f"{reason} {count:,}" for reason, count in self.reasons.most_common())

    def tally(self, repeats: int) -> str:
        """Sum up the reading in a sentence. `repeats` were given out twice, but read once."""
        kinds = self.kinds - Counter(post=repeats)
        parts = [_counted(kinds[kind], kind) for kind in ("post", "delete", "close", "gap")]
        parts = parts[:1] + [part for part in parts[1:] if not part.startswith("0")]
        if self.reasons:
            parts.append(f"{self.reasons.total():,} skipped ({self.skipped()})")
        text = (
            f"Read {_counted(kinds.total() + self.reasons.total(), 'record')}: {', '.join(parts)}."
        )
        if self.unread_lines:
            text += f" Headers, titles and empty rows: {_counted(self.unread_lines, 'line')}."
        return text

    def _show(self, skip: Skip) -> None:
        self._shown[skip.reason] += 1
        if self._shown[skip.reason] <= SHOWN_FOR_EACH_REASON:
            self.say(f"{skip.where}: {skip.reason}: {skip.detail}")
        elif self._shown[skip.reason] == SHOWN_FOR_EACH_REASON + 1:
            self.say(f"Further cases of {skip.reason} are only counted.")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
