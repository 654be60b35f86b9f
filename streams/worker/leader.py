"""What one worker does for all: publish the scores, and ask for surveys and samples."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

import msgspec

from ..board import Board
from ..chore import Chore
from ..reports import SurveyRequest
from ..summarise import summarise
from ..topics import Topics
from .bus import Bus
from .sender import Sender
from .trainer import Trainer

PUBLISH_SECONDS = 0.1
IDLE_SECONDS = 5
SURVEY_SECONDS = 60  # After this long, a survey is asked for again.


class Leader:
    def __init__(
        self, topics: Topics, board: Board, bus: Bus, sender: Sender, trainer: Trainer
    ) -> None:
        self._topics, self._board, self._bus = topics, board, bus
        self._sender, self._trainer = sender, trainer
        self._surveying = Chore(1, 0.1)
        self._awaited: tuple[SurveyRequest, float] | None = None
        self._published: tuple[bytes, float] = b"", 0
        self._ask_again = True

    def start_afresh(self) -> None:
        """After a rebalance: requests may be lost, and a new worker has no survey yet."""
        self._awaited, self._ask_again = None, True
        self._trainer.forget_request()

    async def run(self, leading: Callable[[], bool]) -> None:
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._bus.news.wait(), 1)
            self._bus.news.clear()
            if leading():
                await self.publish()
                await self._trainer.ask_if_due()
                await self._survey_if_due()
            else:
                self._trainer.error = None
            await asyncio.sleep(PUBLISH_SECONDS)

    async def publish(self) -> None:
        board, now = self._board, time.time()
        if not board.gathered(now):
            return  # The other workers' reports are on their way.
        summary = summarise(board, now, live=True)
        content = msgspec.json.encode(msgspec.structs.replace(summary, time=""))
        last_content, last_time = self._published
        if content != last_content or now > last_time + IDLE_SECONDS:
            await self._sender.send(self._topics.scores, msgspec.json.encode(summary))
            self._published = content, now

    async def _survey_if_due(self) -> None:
        board, wanted = self._board, self._board.survey_request()
        if self._awaited:
            request, asked = self._awaited
            # A partition that has moved on to a newer model can no longer answer.
            waiting = (
                request.release == wanted.release and time.monotonic() < asked + SURVEY_SECONDS
            )
            if board.surveyed.request == request:
                self._surveying.done(asked)
            elif waiting:
                return
            self._awaited = None
        outdated = self._ask_again or board.surveyed.request != wanted
        last_step = board.trained and board.shown() is board.newest
        if outdated and (self._surveying.due or last_step) and not board.missing(time.time()):
            self._awaited, self._ask_again = (wanted, time.monotonic()), False
            await self._bus.tell(wanted)
