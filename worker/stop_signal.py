"""SIGTERM and Ctrl-C, and how long ago they came."""

import asyncio
import signal
import time


class StopSignal:
    """asyncio's own handlers wait for the loop, so they would not count the batch that holds it up."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._came = asyncio.Event()
        self._came_at: float | None = None

    def listen(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, self.note)

    def note(self, *_args: object) -> None:
        """Safe to call from a signal handler or another thread."""
        self._came_at = self._came_at or time.monotonic()
        self._loop.call_soon_threadsafe(self._came.set)

    async def wait(self) -> None:
        await self._came.wait()

    @property
    def seconds_ago(self) -> float:
        """Zero until it has come."""
        return time.monotonic() - self._came_at if self._came_at else 0
