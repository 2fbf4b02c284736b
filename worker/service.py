"""The life of a worker process: start, run until a signal or an error, then drain and leave."""

import asyncio
import gc
import logging
import os
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, NoReturn

from aiokafka.errors import InvalidSessionTimeoutError, KafkaError

from ..normalizer import Normalizer
from ..normalizer.errors import DurulaError
from .app import build_app
from .dictionary_reload import follow_dictionary, stamp_of
from .kafka.cluster import Cluster
from .kafka.publisher import Publisher
from .monitoring.delivery_report import DeliveryReport
from .monitoring.health import Health, serve_http
from .monitoring.logs import configure_logs, describe
from .monitoring.metrics import Metrics
from .processor import Processor
from .settings import PREFIX, ModelSettings, WorkerSettings, variable_of
from .stop_signal import StopSignal

log = logging.getLogger(__name__)

# Counted from the signal, these stay within the 10 s that Docker allows for a stop.
_DRAIN_SECONDS = 7
_LEAST_DRAIN_SECONDS = 1
_LEAVE_SECONDS = 1.5


Loader = Callable[[ModelSettings], Normalizer]


def load_normalizer(settings: ModelSettings) -> Normalizer:
    return Normalizer.load(
        model=settings.model, dictionary=settings.dictionary, case=settings.case, min_confidence=settings.min_confidence
    )


class Service:
    """Building one checks every setting that can be checked without a broker."""

    def __init__(self, settings: WorkerSettings, load: Loader) -> None:
        self._settings = settings
        self._cluster = Cluster(settings)
        self._metrics = Metrics()
        self._dictionary_stamp = stamp_of(settings.dictionary) if settings.dictionary else None
        self._processor = Processor(settings, load(settings), self._metrics)
        self._publisher = Publisher(self._cluster, settings, self._processor.shrink)
        self._report = DeliveryReport(self._metrics)
        self._health = Health(time.monotonic())
        self._app = build_app(settings, self._cluster, self._processor, self._publisher, self._report, self._metrics)
        self._stopping = False
        self.http = serve_http(settings.metrics_host, settings.metrics_port, self._health, self._metrics)

    async def run(self, stop: StopSignal) -> int:
        """Work until `stop` comes or something fails, and give the exit status."""
        settings, normalizer = self._settings, self._processor.normalizer
        log.info("Model %s, dictionary %s", normalizer.model_id, normalizer.dictionary_id or "none")
        jobs = [stop.wait(), self._consume(), self._watch_loop(), self._report.keep_logging()]
        if settings.dictionary:
            jobs.append(follow_dictionary(settings.dictionary, self._dictionary_stamp, self._processor, self._metrics))
        try:
            await _first_of(*jobs)
        except Exception as error:  # noqa: BLE001 - logged without its message, which may quote a post
            await self._stop(stop)
            _log_fatal(error)
            return 1
        log.info("Stopping on a signal")
        drained = await self._stop(stop)
        if failure := self._app.consumer.failure:
            _log_fatal(failure)
        return 0 if drained and not failure else 1

    async def _consume(self) -> None:
        await self._cluster.wait_until_prepared(self._settings)
        await self._publisher.connect({self._settings.output_topic, self._settings.dead_letter_topic})
        await self._app.start()
        await _first_of(self._app.consumer.pump(), self._watch_broker(), self._app.wait_until_stopped())
        if self._app.crash_reason:
            raise self._app.crash_reason

    async def _watch_loop(self) -> None:
        consumer = self._app.consumer
        settled_at = time.monotonic()
        while True:
            self._health.loop_ran_at = now = time.monotonic()
            settled_at = settled_at if consumer.rebalancing else now
            # A rebalance waits out a dead member's session at most. One that takes longer is stuck.
            is_stuck = now - settled_at > 2 * self._settings.session_timeout
            if is_stuck and consumer.joined:
                log.warning("The group's rebalance has not ended after %d s, and no posts are read", now - settled_at)
            self._health.consuming = consumer.joined and not self._stopping and not is_stuck
            self._metrics.set_lags(consumer.lags() if consumer.joined else {})
            await asyncio.sleep(0.5)

    async def _watch_broker(self) -> None:
        async for _ in self._cluster.answers(self._settings.input_topic):
            self._health.broker_answered_at = time.monotonic()

    async def _stop(self, stop: StopSignal) -> bool:
        """Finish the batch in flight, commit and leave. False if the broker did not let the first two happen."""
        self._stopping = True
        consumer = self._app.consumer
        if not consumer.joined:
            return True
        try:
            await asyncio.wait_for(consumer.retire(), max(_DRAIN_SECONDS - stop.seconds_ago, _LEAST_DRAIN_SECONDS))
        except (TimeoutError, KafkaError) as error:
            log.error("Could not deliver and commit all (%s); the next worker reads it again", describe(error))
            return False
        finally:
            self._report.log_dead_letters()
        with suppress(TimeoutError, KafkaError):
            await asyncio.wait_for(consumer.leave(), _LEAVE_SECONDS)
        log.info("Committed all that was delivered")
        return True


def _log_fatal(error: BaseException) -> None:
    is_expected = isinstance(error, DurulaError | KafkaError)
    hint = "; change DURULA_SESSION_TIMEOUT" if isinstance(error, InvalidSessionTimeoutError) else ""
    log.critical("Stopping: %s%s", describe(error), hint, exc_info=None if is_expected else error)


async def _first_of(*jobs: Coroutine[Any, Any, Any]) -> None:
    """Return or raise as the first job to end does. The others go on, since stopping needs them."""
    tasks = [asyncio.create_task(job) for job in jobs]
    done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    for task in done:
        task.result()


def run_worker(settings: WorkerSettings, load: Loader = load_normalizer) -> None:
    """Be a worker until the process ends. Only a wrong setting gets back to the caller, as a `DurulaError`."""
    configure_logs(settings)
    asyncio.run(_main(settings, load))


async def _main(settings: WorkerSettings, load: Loader) -> NoReturn:
    stop = StopSignal()
    stop.listen()
    service = Service(settings, load)
    # All that lives this long lives for good, so the collector need not look at it again.
    gc.freeze()
    known = set(map(variable_of, WorkerSettings.model_fields))
    if unknown := sorted(name for name in os.environ if name.startswith(PREFIX) and name not in known):
        log.warning("These variables are not settings, and are ignored: %s", ", ".join(unknown))
    status = await service.run(stop)
    logging.shutdown()
    # A normal exit would wait for Faust's thread and aiokafka's tasks, and they for a broker that may be gone.
    os._exit(status)
