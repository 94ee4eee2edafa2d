"""The events that are under way: counted, timed, and kept from failing each other."""

import asyncio
import logging
import time
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from typing import Any

from bot.events import PlatformError
from bot.monitoring.metrics import Metrics
from bot.store import StoreError

log = logging.getLogger(__name__)


class EventTracker:
    """Knows which tasks are unfinished, so that a stop can wait for them."""

    def __init__(self, metrics: Metrics) -> None:
        self.draining = False
        self._metrics = metrics
        self._tasks: set[asyncio.Task[Any]] = set()
        self._idle = asyncio.Event()
        self._idle.set()

    @property
    def pending(self) -> int:
        """How many events are unfinished."""
        return len(self._tasks)

    @contextmanager
    def track(self, name: str) -> Iterator[None]:
        """Track the current task's work on an event. An error is logged and goes no further."""
        started, task = time.monotonic(), asyncio.current_task()
        assert task
        self._add(task)
        try:
            yield
        except (StoreError, PlatformError) as error:
            source = "database" if isinstance(error, StoreError) else "platform"
            self._metrics.errors.labels(source).inc()
            log.error("an event was not handled", extra={"type": name, "cause": str(error)})
        except Exception:
            self._metrics.errors.labels("engine").inc()
            log.exception("an event was not handled", extra={"type": name})
        finally:
            self._metrics.latency.labels(name).observe(time.monotonic() - started)
            self._discard(task)

    def start(self, name: str, work: Coroutine[Any, Any, object]) -> asyncio.Task[None]:
        """Track work that may outlast the event that caused it."""

        async def tracked() -> None:
            with self.track(name):
                await work

        task = asyncio.create_task(tracked())
        self._add(task)
        task.add_done_callback(self._discard)
        return task

    async def idle(self) -> None:
        """Wait until every event that has been handed in is finished."""
        await asyncio.sleep(0)
        while self._tasks:
            await self._idle.wait()

    async def drain(self, seconds: float) -> None:
        """Take no more messages, and give what is under way some time to finish."""
        self.draining = True
        try:
            await asyncio.wait_for(self.idle(), seconds)
        except TimeoutError:
            log.warning("stopping with events unfinished", extra={"count": self.pending})
            for task in self._tasks:
                task.cancel()

    def _add(self, task: asyncio.Task[Any]) -> None:
        self._tasks.add(task)
        self._idle.clear()

    def _discard(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not self._tasks:
            self._idle.set()
