"""What the long-running commands share: their start, their dictionary, and their end."""

import asyncio
import gc
import logging
import os
from collections.abc import Callable, Coroutine
from typing import Any, NoReturn, Protocol

from aiokafka.errors import InvalidSessionTimeoutError, KafkaError

from ..normalizer import DurulaError, Normalizer
from .monitoring.logs import configure_logs, describe
from .settings import PREFIX, ModelSettings, ServeSettings, ServiceSettings, WorkerSettings, variable_of
from .stop_signal import StopSignal

log = logging.getLogger(__name__)

Loader = Callable[[ModelSettings], Normalizer]


class Runnable(Protocol):
    async def run(self, stop: StopSignal) -> int:
        """Work until `stop` comes or something fails, and give the exit status."""


def load_normalizer(settings: ModelSettings) -> Normalizer:
    return Normalizer.load(
        model=settings.model, dictionary=settings.dictionary, case=settings.case, min_confidence=settings.min_confidence
    )


def run_to_the_end(settings: ServiceSettings, build: Callable[[], Runnable]) -> None:
    """Be this service until the process ends. Only a wrong setting gets back to the caller, as a `DurulaError`."""

    async def main() -> NoReturn:
        stop = StopSignal()
        stop.listen()
        service = build()
        # All that lives this long lives for good, so the collector need not look at it again.
        gc.freeze()
        known = set(map(variable_of, WorkerSettings.model_fields | ServeSettings.model_fields))
        if unknown := sorted(name for name in os.environ if name.startswith(PREFIX) and name not in known):
            log.warning("These variables are not settings, and are ignored: %s", ", ".join(unknown))
        # A normal exit would wait for Faust's thread and aiokafka's tasks, and they for a broker that may be gone.
        os._exit(await service.run(stop))

    configure_logs(settings)
    asyncio.run(main())


def log_fatal(error: BaseException) -> None:
    """Our own errors and the broker's take one line, and a bug keeps its traceback."""
    is_expected = isinstance(error, DurulaError | KafkaError)
    hint = "; change DURULA_SESSION_TIMEOUT" if isinstance(error, InvalidSessionTimeoutError) else ""
    log.critical("Stopping: %s%s", describe(error), hint, exc_info=None if is_expected else error, extra={"last": True})


async def first_of(*jobs: Coroutine[Any, Any, Any]) -> None:
    """Return or raise as the first job to end does. The others go on, since stopping needs them."""
    tasks = [asyncio.create_task(job) for job in jobs]
    done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    for task in done:
        task.result()
