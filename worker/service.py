"""The life of a worker: put its parts together, run until a signal or an error, then drain and leave."""

import asyncio
import logging
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from aiokafka.errors import KafkaError

from ..normalizer import DurulaError
from .app import build_app
from .dictionary_reload import DictionaryFile, follow_dictionary
from .kafka.cluster import Cluster
from .kafka.publisher import Publisher
from .kafka.transactions import Transactions
from .lifetime import Loader, first_of, load_normalizer, log_fatal, run_to_the_end
from .monitoring.delivery_report import DeliveryReport
from .monitoring.health import Health, serve_http
from .monitoring.logs import describe
from .monitoring.metrics import WorkerMetrics
from .processor import Processor
from .settings import WorkerSettings
from .stop_signal import StopSignal

if TYPE_CHECKING:
    from .registry import Registry

log = logging.getLogger(__name__)

# Counted from the signal, these stay within the 10 s that Docker allows for a stop.
_DRAIN_SECONDS = 7
_LEAST_DRAIN_SECONDS = 1
_LEAVE_SECONDS = 1.5
_BROKER_SILENT_SECONDS = 8
_WATCH_SECONDS = 0.5
_TOPIC_SETTINGS_SECONDS = 300


class Service:
    """Building one checks every setting that can be checked without a broker."""

    def __init__(self, settings: WorkerSettings, load: Loader) -> None:
        self._settings = settings
        self._cluster = cluster = Cluster(settings)
        self._metrics = metrics = WorkerMetrics(settings.group, settings.input_topic)
        self._registry = _registry_of(settings)
        self._dictionary = DictionaryFile(settings.dictionary) if settings.dictionary else None
        self._processor = processor = Processor(settings, load(settings), metrics, self._registry)
        self._report = DeliveryReport(metrics)
        delivery = (Transactions if settings.delivery == "exactly-once" else Publisher)(cluster, processor.stand_in)
        self._app = build_app(settings, cluster, processor, delivery, self._report, metrics)

        self._stopping = False
        self._broker_answered_at = float("-inf")
        self._missing_topics: list[str] = []
        self._why_not_consuming: str | None = "not in the consumer group"
        self._health = Health(time.monotonic(), self._why_unready)
        self.http = serve_http(settings.metrics_host, settings.metrics_port, self._health, metrics)

    async def run(self, stop: StopSignal) -> int:
        """Work until `stop` comes or something fails, and give the exit status."""
        normalizer = self._processor.normalizer
        log.info("Model %s, dictionary %s", normalizer.model_id, normalizer.dictionary_id or "none")
        jobs = [stop.wait(), self._consume(), self._health.keep_beating(), self._report.keep_logging()]
        if self._dictionary:
            jobs.append(follow_dictionary(self._dictionary, normalizer, self._processor.use, self._metrics))
        failure: BaseException | None = None
        try:
            await first_of(*jobs)
            log.info("Stopping on a signal")
        except Exception as error:  # noqa: BLE001 - logged last, where the operator looks
            failure = error
        drained = await self._stop(stop)
        if failure := failure or self._app.consumer.failure:
            log_fatal(failure)
        return 0 if drained and not failure else 1

    async def _consume(self) -> None:
        await self._cluster.wait_until_prepared(self._settings)
        await self._app.start()
        watches = self._watch_consumer(), self._watch_broker(), self._follow_topic_settings()
        consumer = self._app.consumer
        await first_of(consumer.pump(), consumer.watch_background(), self._app.wait_until_stopped(), *watches)
        if self._app.crash_reason:
            raise self._app.crash_reason

    def _why_unready(self) -> str | None:
        """The HTTP thread calls this."""
        if time.monotonic() - self._broker_answered_at > _BROKER_SILENT_SECONDS:
            return "no answer from the broker"
        if missing := self._missing_topics:
            return f"topic {missing[0]} is missing"
        if self._registry and self._registry.is_away:
            return "no answer from the schema registry"
        return "stopping" if self._stopping else self._why_not_consuming

    async def _watch_consumer(self) -> None:
        consumer, settings = self._app.consumer, self._settings
        settled_at = time.monotonic()
        while True:
            now = time.monotonic()
            settled_at = settled_at if consumer.rebalancing else now
            unfetched = consumer.seconds_without_a_fetch()
            if not consumer.joined:
                problem = "not in the consumer group"
            # Twice as long as it takes to wait out a dead member's session.
            elif now - settled_at > 2 * settings.session_timeout:
                log.warning("The group's rebalance has not ended after %d s, and no posts are read", now - settled_at)
                problem = "the group's rebalance has not ended"
            elif unfetched > _BROKER_SILENT_SECONDS + settings.fetch_wait_ms / 1000:
                log.warning("Fetches of a partition have failed for %d s, so its lag is not known", unfetched)
                problem = "fetches are failing"
            else:
                problem = None
            self._why_not_consuming = problem
            self._metrics.fetch_age.set(unfetched)
            self._metrics.set_lags(consumer.lags())
            await asyncio.sleep(_WATCH_SECONDS)

    async def _watch_broker(self) -> None:
        async for missing in self._cluster.missing_topics(self._settings.input_topic):
            self._broker_answered_at, self._missing_topics = time.monotonic(), missing

    async def _follow_topic_settings(self) -> None:
        while True:
            await asyncio.sleep(_TOPIC_SETTINGS_SECONDS)
            with suppress(KafkaError, TimeoutError):
                await self._cluster.learn_timestamps(list(self._cluster.kept_timestamps))

    async def _stop(self, stop: StopSignal) -> bool:
        """Finish the batch in flight, commit and leave. False if the broker did not let the first two happen."""
        self._stopping = True
        consumer = self._app.consumer
        try:
            await asyncio.wait_for(consumer.retire(), max(_DRAIN_SECONDS - stop.seconds_ago, _LEAST_DRAIN_SECONDS))
        except Exception as error:  # noqa: BLE001 - whatever it is, the process must end
            log.error("Could not deliver and commit all (%s); the next worker reads it again", describe(error))
            return False
        finally:
            self._report.log_dead_letters()
        if consumer.joined:
            with suppress(TimeoutError, KafkaError):
                await asyncio.wait_for(consumer.leave(), _LEAVE_SECONDS)
            log.info("Committed all that was delivered")
        return True


def _registry_of(settings: WorkerSettings) -> "Registry | None":
    if not settings.schema_registry:
        return None
    try:
        from .registry import Registry
    except ImportError:
        raise DurulaError("DURULA_SCHEMA_REGISTRY needs the registry extra: pip install '.[registry]'") from None
    return Registry(settings)


def run_worker(settings: WorkerSettings, load: Loader = load_normalizer) -> None:
    run_to_the_end(settings, lambda: Service(settings, load))
