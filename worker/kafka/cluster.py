"""The first contact with Kafka: reach a broker, see that the topics are there, and learn their settings."""

import asyncio
import logging
import ssl
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from typing import Any

from aiokafka import AIOKafkaProducer, errors
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.conn import AIOKafkaConnection, collect_hosts, create_conn
from aiokafka.protocol.metadata import MetadataRequest

from ...normalizer.errors import DurulaError
from ..settings import KafkaSettings, WorkerSettings
from .private.mends import mend_aiokafka
from .security import security_of
from .timestamps import KeptTimestamps
from .tokens import TokenRefused

log = logging.getLogger(__name__)

RETRY_SECONDS = 0.5
_BROKER_DEFAULT = -1
_CONNECT_TIMEOUT_MS = 10_000
# Event Hubs drops a connection without a word after 240 s.
_MAX_IDLE_MS = 180_000
_METADATA_AGE_MS = 60_000
# The most that a broker allows by default.
_MAX_TRANSACTION_SECONDS = 900
_BACKOFF_MS = 100
# The broker turns a transaction away for the few milliseconds in which it ends the one before.
_TRANSACTION_BACKOFF_MS = 20
_TOPIC_WAIT_SECONDS = 5
_ASK_SECONDS = 2
_REFUSALS = (errors.SaslAuthenticationFailed, errors.UnsupportedSaslMechanismError, errors.IllegalSaslStateError)


class Unreachable(DurulaError):
    """No broker answered, which time may mend."""


def is_passing(error: errors.KafkaError) -> bool:
    return bool(error.retriable) or isinstance(error, errors.KafkaTimeoutError)


class Cluster:
    """The brokers, and the credentials that consumer, producer and admin client all use."""

    def __init__(self, settings: KafkaSettings) -> None:
        mend_aiokafka(settings.max_record_bytes)
        self.settings = settings
        self._security = security_of(settings)
        # For each topic that is written to.
        self.kept_timestamps: defaultdict[str, KeptTimestamps] = defaultdict(KeptTimestamps)

    @property
    def client_options(self) -> dict[str, Any]:
        return {
            "bootstrap_servers": self.settings.brokers.split(","),
            "client_id": "durula",
            "connections_max_idle_ms": _MAX_IDLE_MS,
            "metadata_max_age_ms": _METADATA_AGE_MS,
            **self._security,
        }

    async def start_producer(self, transactional_id: str | None = None) -> AIOKafkaProducer:
        settings = self.settings
        producer = AIOKafkaProducer(
            **self.client_options,
            acks="all",
            enable_idempotence=settings.idempotence,
            compression_type=None if settings.compression == "none" else settings.compression,
            max_batch_size=settings.max_message_bytes,
            transactional_id=transactional_id,
            retry_backoff_ms=_TRANSACTION_BACKOFF_MS if transactional_id else _BACKOFF_MS,
            transaction_timeout_ms=int(min(settings.delivery_timeout, _MAX_TRANSACTION_SECONDS) * 1000),
        )
        try:
            await producer.start()
        except BaseException:
            await producer.stop()
            raise
        return producer

    async def reach(self) -> None:
        (await self._connect()).close()

    async def wait_until_prepared(self, settings: WorkerSettings) -> None:
        """Wait for a broker for as long as it takes, then see to the topics."""
        written = (settings.output_topic, settings.dead_letter_topic)
        while True:
            try:
                await self.reach()
                counts = [await self.ensure_topic(topic, settings.partitions) for topic in settings.input_topic]
                for topic in written:
                    await self.ensure_topic(topic, max(counts))
                await self.learn_timestamps(written)
            except errors.IncompatibleBrokerVersion as error:
                raise DurulaError(f"the broker lacks a request that the worker needs: {error}") from None
            except (Unreachable, errors.KafkaError, TimeoutError) as error:
                log.warning("Waiting for the broker: %s", error)
                await asyncio.sleep(2 * RETRY_SECONDS)
            else:
                return

    async def missing_topics(self, topics: Iterable[str]) -> AsyncIterator[list[str]]:
        """Ask every other second, on a connection that nothing else holds up. Yields at each answer."""
        while True:
            with suppress(errors.KafkaError, TimeoutError):
                async with self._admin() as admin:
                    while True:
                        described = await asyncio.wait_for(admin.describe_topics(list(topics)), 2 * _ASK_SECONDS)
                        yield [topic["topic"] for topic in described if not topic["partitions"]]
                        await asyncio.sleep(_ASK_SECONDS)
            await asyncio.sleep(RETRY_SECONDS)

    async def topics(self) -> set[str]:
        async with self._admin() as admin:
            return set(await admin.list_topics())

    async def ensure_topic(self, topic: str, partitions: int, config: dict[str, str] | None = None) -> int:
        """Create a topic if it is missing and that is allowed, and count its partitions."""
        config = config or {}
        async with self._admin() as admin:
            if topic in await admin.list_topics():
                outcome = "the broker lists it with an error"
            elif self.settings.create_topics:
                outcome = await self._create(admin, topic, partitions, config)
            else:
                raise _missing(topic, partitions, config, "DURULA_CREATE_TOPICS is false")
            if count := await _count_partitions(admin, topic):
                return count
        raise _missing(topic, partitions, config, outcome)

    async def learn_timestamps(self, topics: Iterable[str]) -> None:
        """Read which timestamps these topics keep."""
        async with self._admin() as admin:
            for topic in topics:
                if config := await _config_of(admin, topic):
                    self.kept_timestamps[topic] = KeptTimestamps.of_topic(config)
                elif topic not in self.kept_timestamps:
                    self.kept_timestamps[topic] = KeptTimestamps()
                    message = "Cannot read the retention of %s, so timestamps over an hour old give way to the present"
                    log.warning(message, topic, extra={"unthrottled": True})

    async def _connect(self) -> AIOKafkaConnection:
        """Connect once. aiokafka's clients report a refused password just as they do a broker that is down."""
        cause = ""
        for host, port, _ in collect_hosts(self.settings.brokers):
            try:
                return await create_conn(host, port, request_timeout_ms=_CONNECT_TIMEOUT_MS, **self._security)
            except ssl.SSLError as error:
                raise DurulaError(f"TLS with {host}:{port} failed; check the DURULA_TLS settings: {error}") from None
            except (*_REFUSALS, errors.IncompatibleBrokerVersion) as error:
                raise DurulaError(
                    f"{host}:{port} refused the login; check the DURULA_SASL settings ({type(error).__name__})"
                ) from None
            except TokenRefused as error:
                raise DurulaError(error.args[0]) from None
            except (errors.KafkaError, ConnectionResetError):
                cause = "it closed the connection, as a broker does that wants TLS, a client certificate or SASL"
            except OSError as error:
                cause = str(error) or "no answer"
        raise Unreachable(f"cannot reach Kafka at {self.settings.brokers}: {cause}")

    @asynccontextmanager
    async def _admin(self) -> AsyncIterator[AIOKafkaAdminClient]:
        admin = AIOKafkaAdminClient(**self.client_options)
        try:
            await admin.start()
            yield admin
        finally:
            await admin.close()

    async def _create(self, admin: AIOKafkaAdminClient, topic: str, partitions: int, config: dict[str, str]) -> str:
        """Ask for a topic, and give the answer. A refusal may not matter: another worker may have created it."""
        cluster = await admin.describe_cluster()
        if cluster["controller_id"] not in [broker["node_id"] for broker in cluster["brokers"]]:
            # Such a broker may still create a topic that it is asked about.
            connection = await self._connect()
            try:
                await connection.send(MetadataRequest([topic], allow_auto_topic_creation=True))
            finally:
                connection.close()
            return "the cluster names no controller to create it"
        # aiokafka lets the default replication through only beside a replica assignment, though an empty one.
        wanted = NewTopic(topic, partitions, _BROKER_DEFAULT, replica_assignments={}, topic_configs=config)
        answer = errors.for_code((await admin.create_topics([wanted])).topic_errors[0][1])
        if answer is errors.NoError:
            log.info("Created topic %s with %d partitions", topic, partitions)
        return f"the broker answered {answer.__name__}"


async def _config_of(admin: AIOKafkaAdminClient, topic: str) -> dict[str, str | None]:
    """Give nothing where the user may not see a topic's settings, or the broker has none to tell."""
    try:
        (response,) = await admin.describe_configs([ConfigResource(ConfigResourceType.TOPIC, topic)])
    except errors.IncompatibleBrokerVersion:
        return {}
    ((code, *_, entries),) = response.resources
    if (error := errors.for_code(code)).retriable:
        raise error(topic)
    return {name: value for name, value, *_ in entries}


async def _count_partitions(admin: AIOKafkaAdminClient, topic: str) -> int:
    """A new topic takes a moment to reach every broker's metadata."""
    for _ in range(int(_TOPIC_WAIT_SECONDS / RETRY_SECONDS)):
        (description,) = await admin.describe_topics([topic])
        if description["partitions"] and not description["error_code"]:
            return len(description["partitions"])
        if errors.for_code(description["error_code"]) is errors.TopicAuthorizationFailedError:
            break
        await asyncio.sleep(RETRY_SECONDS)
    return 0


def _missing(topic: str, partitions: int, config: dict[str, str], cause: str) -> DurulaError:
    options = "".join(f" --config {name}={value}" for name, value in config.items())
    return DurulaError(
        f"topic {topic} is missing, or hidden from this user ({cause}); create it: "
        f"kafka-topics.sh --bootstrap-server HOST:PORT --create --topic {topic} --partitions {partitions}{options}"
    )
