"""A bounded, batching, fair queue that keeps inference off the event loop."""

import asyncio
import logging
import unicodedata
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Protocol

from bot.engine.fairness import FairQueue
from bot.policy import Calibration
from classifiers.adaptation.adjustment import Adjustment
from classifiers.guard.conversation import MessageInContext, excerpt
from classifiers.text import MAX_MESSAGE_CHARS
from classifiers.verdict import Detector, Verdict

log = logging.getLogger(__name__)

CAPACITY = 2048
BATCH = 32
BATCH_WORK = 4000
"""A batch closes before it passes this, so that short texts never wait for several long ones."""
WORK_PER_TEXT = 40
"""Work is counted in characters. This is what even an empty text costs."""

_CHAT, _URGENT = "chat", "urgent"


class TextClassifier(Calibration, Protocol):
    """What the bot needs of `classifiers.core.Classifier`."""

    @property
    def version(self) -> str: ...

    def version_of(self, detector: Detector) -> str: ...

    def classify(
        self,
        messages: Sequence[str | MessageInContext],
        adjustments: Sequence[Adjustment | None] | None,
        /,
    ) -> list[Verdict]: ...


def estimate_work(message: str | MessageInContext) -> int:
    """Count the characters that the models will read, since normalising can multiply them."""
    if not isinstance(message, str):
        earlier = sum(estimate_work(excerpt(each.text)) for each in message.earlier)
        return estimate_work(message.text) + earlier
    normalised = unicodedata.normalize("NFKC", message[:MAX_MESSAGE_CHARS])
    return WORK_PER_TEXT + min(len(normalised), MAX_MESSAGE_CHARS)


@dataclass(slots=True)
class _Job:
    message: str | MessageInContext
    adjustment: Adjustment | None
    deadline: float
    verdict: asyncio.Future[Verdict | None]

    def finish(self, verdict: Verdict | None) -> None:
        if not self.verdict.done():
            self.verdict.set_result(verdict)


class ScoringQueue:
    """Shares the classifier equally between servers, and within each between its members.

    Urgent texts, which are commands and candidates, have a half of the work to themselves. Under
    overload, a member who has their share of the queue or more loses their oldest message.
    """

    def __init__(self, classifier: TextClassifier, capacity: int = CAPACITY) -> None:
        self._classifier = classifier
        self._capacity = capacity
        self._jobs: FairQueue[_Job] = FairQueue()
        self._has_jobs = asyncio.Event()
        self.thread = ThreadPoolExecutor(1, thread_name_prefix="scoring")
        """The one thread that may use the classifier while the bot runs."""

    @property
    def depth(self) -> int:
        """How many texts are waiting."""
        return self._jobs.size

    def is_flooded_by(self, server: str, member: str) -> bool:
        """Say whether one member's messages fill half of the queue."""
        return 2 * self._jobs.size_of(_CHAT, server, member) >= self._capacity

    async def score(
        self,
        server: str,
        message: str | MessageInContext,
        seconds: float,
        adjustment: Adjustment | None = None,
        *,
        member: str = "",
        urgent: bool = False,
    ) -> Verdict | None:
        """Score a text, or return None if it was shed or its turn did not come in time."""
        loop = asyncio.get_running_loop()
        job = _Job(message, adjustment, loop.time() + seconds, loop.create_future())
        path = (_URGENT if urgent else _CHAT, server, member)
        self._jobs.add(job, estimate_work(message), *path)
        if self._jobs.size > self._capacity:
            self._jobs.shed(*path).finish(None)
        self._has_jobs.set()
        return await job.verdict

    async def run(self) -> None:
        """Score whatever has gathered, batch after batch, until cancelled."""
        loop = asyncio.get_running_loop()
        try:
            while await self._has_jobs.wait():
                if batch := self._next_batch(loop.time()):
                    verdicts = await loop.run_in_executor(self.thread, self._classify, batch)
                    for job, verdict in zip(batch, verdicts, strict=True):
                        job.finish(verdict)
                else:
                    self._has_jobs.clear()
        finally:
            self.thread.shutdown(wait=False, cancel_futures=True)

    def _next_batch(self, now: float) -> list[_Job]:
        batch: list[_Job] = []
        total = 0
        while self._jobs.size and len(batch) < BATCH:
            work = self._jobs.next_work()
            if batch and total + work > BATCH_WORK:
                break
            job = self._jobs.pop()
            if job.deadline > now and not job.verdict.done():
                batch.append(job)
                total += work
            else:
                job.finish(None)
        return batch

    def _classify(self, batch: list[_Job]) -> Sequence[Verdict | None]:
        try:
            messages = [job.message for job in batch]
            return self._classifier.classify(messages, [job.adjustment for job in batch])
        except Exception:
            if len(batch) > 1:
                # One bad message must not cost the others theirs.
                return [self._classify([job])[0] for job in batch]
            log.exception("a message could not be scored")
            return [None]
