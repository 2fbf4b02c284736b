"""The first contact with Kafka: reach a broker, and see that the topics are there."""

import asyncio
import logging
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from aiokafka import errors
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.conn import collect_hosts, create_conn

from ...normalizer.errors import DurulaError
from ..settings import KafkaSettings, WorkerSettings
from .security import security_of

log = logging.getLogger(__name__)

_BROKER_DEFAULT = -1
_CONNECT_TIMEOUT_MS = 10_000
_TOPIC_WAIT_SECONDS = 5
_REFUSALS = (errors.SaslAuthenticationFailed, errors.UnsupportedSaslMechanismError, errors.IllegalSaslStateError)


class Unreachable(DurulaError):
    """No broker answered, which time may mend."""


class Cluster:
    """The brokers, and the credentials that consumer, producer and admin client all use."""

    def __init__(self, settings: KafkaSettings) -> None:
        self._brokers = settings.brokers
        self._security = security_of(settings)

    @property
    def client_options(self) -> dict[str, Any]:
        return {"bootstrap_servers": self._brokers.split(","), "client_id": "durula", **self._security}

    async def reach(self) -> None:
        """Connect once. aiokafka's clients report a refused password just as they do a broker that is down."""
        cause = ""
        for host, port, _ in collect_hosts(self._brokers):
            try:
                connection = await create_conn(host, port, request_timeout_ms=_CONNECT_TIMEOUT_MS, **self._security)
            except ssl.SSLError as error:
                raise DurulaError(f"TLS with {host}:{port} failed; check the DURULA_TLS settings: {error}") from None
            except (*_REFUSALS, errors.IncompatibleBrokerVersion) as error:
                raise DurulaError(
                    f"{host}:{port} refused the login; check the DURULA_SASL settings ({type(error).__name__})"
                ) from None
            except (errors.KafkaError, ConnectionResetError):
                cause = "it closed the connection, as a broker does that wants TLS, a client certificate or SASL"
            except OSError as error:
                cause = str(error) or "no answer"
            else:
                connection.close()
                return
        raise Unreachable(f"cannot reach Kafka at {self._brokers}: {cause}")

    async def wait_until_prepared(self, settings: WorkerSettings) -> None:
        """Wait for a broker for as long as it takes, then see to the topics."""
        while True:
            try:
                await self.reach()
                await self._prepare_topics(settings)
            except errors.IncompatibleBrokerVersion as error:
                raise DurulaError(f"the broker lacks a request that the worker needs: {error}") from None
            except (Unreachable, errors.KafkaError, TimeoutError) as error:
                log.warning("Waiting for the broker: %s", error)
                await asyncio.sleep(1)
            else:
                return

    async def answers(self, topic: str) -> AsyncIterator[None]:
        """Ask about a topic every other second, on a connection that nothing else holds up. Yields at each answer."""
        while True:
            with suppress(errors.KafkaError, TimeoutError):
                async with self._admin() as admin:
                    while True:
                        await admin.describe_topics([topic])
                        yield
                        await asyncio.sleep(2)
            await asyncio.sleep(1)

    async def topics(self) -> set[str]:
        async with self._admin() as admin:
            return set(await admin.list_topics())

    async def count_partitions(self, topic: str) -> int:
        async with self._admin() as admin:
            return await _count_partitions(admin, topic)

    @asynccontextmanager
    async def _admin(self) -> AsyncIterator[AIOKafkaAdminClient]:
        admin = AIOKafkaAdminClient(**self.client_options)
        try:
            await admin.start()
            yield admin
        finally:
            await admin.close()

    async def _prepare_topics(self, settings: WorkerSettings) -> None:
        existing = await self.topics()
        partitions = settings.partitions
        async with self._admin() as admin:
            for topic in (settings.input_topic, settings.output_topic, settings.dead_letter_topic):
                if topic in existing:
                    outcome = "the broker lists it with an error"
                elif settings.create_topics:
                    outcome = await _create(admin, topic, partitions)
                else:
                    raise _missing(topic, partitions, "DURULA_CREATE_TOPICS is false")
                count = await _count_partitions(admin, topic)
                if not count:
                    raise _missing(topic, partitions, outcome)
                if topic == settings.input_topic:
                    partitions = count


async def _create(admin: AIOKafkaAdminClient, topic: str, partitions: int) -> str:
    """Ask for a topic, and give the answer. A refusal may not matter: another worker or the broker may create it."""
    cluster = await admin.describe_cluster()
    if cluster["controller_id"] not in [broker["node_id"] for broker in cluster["brokers"]]:
        return "the cluster names no controller to create it"
    # aiokafka lets the default replication through only beside a replica assignment, though an empty one.
    response = await admin.create_topics([NewTopic(topic, partitions, _BROKER_DEFAULT, replica_assignments={})])
    answer = errors.for_code(response.topic_errors[0][1])
    if answer is errors.NoError:
        log.info("Created topic %s with %d partitions", topic, partitions)
    return f"the broker answered {answer.__name__}"


async def _count_partitions(admin: AIOKafkaAdminClient, topic: str) -> int:
    """A new topic takes a moment to reach every broker's metadata."""
    for _ in range(_TOPIC_WAIT_SECONDS * 4):
        (description,) = await admin.describe_topics([topic])
        if description["partitions"] and not description["error_code"]:
            return len(description["partitions"])
        await asyncio.sleep(0.25)
    return 0


def _missing(topic: str, partitions: int, cause: str) -> DurulaError:
    return DurulaError(
        f"topic {topic} is missing, or hidden from this user ({cause}); create it: "
        f"kafka-topics.sh --bootstrap-server HOST:PORT --create --topic {topic} --partitions {partitions}"
    )
