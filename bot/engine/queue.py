"""A bounded, batching, fair queue that keeps inference off the event loop."""

import asyncio
import logging
from collections import OrderedDict, deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Protocol

from bot.policy import Calibration
from classifiers.verdict import Verdict

log = logging.getLogger(__name__)

CAPACITY = 2048
BATCH = 32
BATCH_CHARS = 4000
"""A batch closes early at this length, so that nobody waits seconds behind a few long texts."""


class TextClassifier(Calibration, Protocol):
    """What the bot needs of `classifiers.core.Classifier`."""

    @property
    def version(self) -> str: ...

    def classify(self, texts: Sequence[str], adjustments: Any, /) -> list[Verdict]: ...


@dataclass(slots=True)
class _Job:
    text: str
    adjustment: object
    deadline: float
    verdict: asyncio.Future[Verdict | None]

    def finish(self, verdict: Verdict | None) -> None:
        if not self.verdict.done():
            self.verdict.set_result(verdict)


class ScoringQueue:
    """Serves servers in turn, so that under overload the busiest one loses messages first."""

    def __init__(self, classifier: TextClassifier, capacity: int = CAPACITY) -> None:
        self._classifier = classifier
        self._capacity = capacity
        self._lanes: OrderedDict[str, deque[_Job]] = OrderedDict()
        self._urgent: deque[_Job] = deque()
        self._work = asyncio.Event()
        self.depth = 0
        self.thread = ThreadPoolExecutor(1, thread_name_prefix="scoring")
        """The one thread that may use the classifier while the bot runs."""

    async def score(
        self,
        server: str,
        text: str,
        seconds: float,
        adjustment: object = None,
        urgent: bool = False,
    ) -> Verdict | None:
        """Score a text, or return None if it was shed or its turn did not come in time.

        Urgent texts, which someone is waiting for, go first, up to half of each batch.
        """
        loop = asyncio.get_running_loop()
        job = _Job(text, adjustment, loop.time() + seconds, loop.create_future())
        if urgent and len(self._urgent) < BATCH:
            self._urgent.append(job)
        else:
            lane = self._lanes.setdefault(server, deque())
            lane.append(job)
            self.depth += 1
            if self.depth > self._capacity:
                self._shed(server)
        self._work.set()
        return await job.verdict

    async def run(self) -> None:
        """Score whatever has gathered, batch after batch, until cancelled."""
        loop = asyncio.get_running_loop()
        try:
            while await self._work.wait():
                if batch := self._next_batch(loop.time()):
                    verdicts = await loop.run_in_executor(self.thread, self._classify, batch)
                    for job, verdict in zip(batch, verdicts, strict=True):
                        job.finish(verdict)
                else:
                    self._work.clear()
        finally:
            self.thread.shutdown(wait=False, cancel_futures=True)

    def _fills(self, server: str, depth: int) -> bool:
        """Say whether the queue is this deep, and the server has its share of that or more."""
        return min(self.depth, len(self._lanes.get(server, ())) * len(self._lanes)) >= depth

    def _shed(self, server: str) -> None:
        """Drop the oldest message of a server that has its share of the queue or more."""
        if not self._fills(server, self._capacity):
            server = max(self._lanes, key=lambda name: len(self._lanes[name]))
        self._take(server).finish(None)

    def _take(self, server: str) -> _Job:
        job = self._lanes[server].popleft()
        self.depth -= 1
        if not self._lanes[server]:
            del self._lanes[server]
        return job

    def _next_batch(self, now: float) -> list[_Job]:
        batch: list[_Job] = []
        chars = 0
        while len(batch) < BATCH and chars < BATCH_CHARS and (self._urgent or self._lanes):
            if self._urgent and (len(batch) < BATCH // 2 or not self._lanes):
                job = self._urgent.popleft()
            else:
                server = next(iter(self._lanes))
                self._lanes.move_to_end(server)
                job = self._take(server)
            if job.deadline > now and not job.verdict.done():
                batch.append(job)
                chars += len(job.text)
            else:
                job.finish(None)
        return batch

    def _classify(self, batch: list[_Job]) -> Sequence[Verdict | None]:
        try:
            texts, adjustments = [job.text for job in batch], [job.adjustment for job in batch]
            return self._classifier.classify(texts, adjustments)
        except Exception:
            if len(batch) > 1:
                # One bad message must not cost the others theirs.
                return [self._classify([job])[0] for job in batch]
            log.exception("a message could not be scored")
            return [None]
