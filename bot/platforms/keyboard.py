"""Standard input for an event loop that runs on another thread.

Only the main thread can be interrupted by Ctrl-C and leave the terminal as it found it, so it
does the reading, and the engine's chores go on while a line is being typed.
"""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import Any


class Keyboard:
    """Prompts for a line only when one is wanted, so that answers and prompts never mix."""

    def __init__(self, prompt: str) -> None:
        self._prompt = prompt
        self._wanted: SimpleQueue[bool] = SimpleQueue()
        self._lines: SimpleQueue[str | None] = SimpleQueue()

    def read_line(self) -> str:
        """Wait, on any thread, for the next line; raise `EOFError` if there is none."""
        self._wanted.put(True)
        if (line := self._lines.get()) is None:
            raise EOFError
        return line

    def serve(self, conversation: Coroutine[Any, Any, None]) -> None:
        """Run a conversation, and read for it until it or the input ends."""
        with ThreadPoolExecutor(1) as pool:
            talking = pool.submit(asyncio.run, conversation)
            talking.add_done_callback(lambda _: self._wanted.put(False))
            try:
                with suppress(EOFError):
                    while self._wanted.get():
                        self._lines.put(input(self._prompt))
            finally:
                self._lines.put(None)
            talking.result()
