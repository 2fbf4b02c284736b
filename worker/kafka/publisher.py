"""At-least-once delivery, and what it shares with the transactional kind."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Protocol

from aiokafka import AIOKafkaProducer, TopicPartition, errors

from ...normalizer.errors import DurulaError
from ..batch import Offsets, Outgoing
from .cluster import RETRY_SECONDS, Cluster, is_passing
from .shipment import Shipment, StandIn

log = logging.getLogger(__name__)

# The broker has lost track of a producer, as after an unclean election or a long silence.
_MENDED_BY_A_NEW_PRODUCER = (errors.OutOfOrderSequenceNumber, errors.UnknownProducerId, errors.ProducerFenced)


class Delivery(Protocol):
    """How a batch's output reaches Kafka."""

    # Whether `deliver` commits the batch's offsets itself.
    commits_offsets: bool

    async def take_over(self, partitions: list[TopicPartition]) -> None:
        """Get ready for the records of these input partitions, before their committed offsets are read."""

    async def deliver(self, records: Sequence[Outgoing], ends: Offsets) -> list[Outgoing]:
        """Return when the broker has confirmed the records, and give them, with stand-ins for those refused."""


@asynccontextmanager
async def delivery_deadline(seconds: float) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        raise DurulaError(f"the broker confirmed no delivery within {seconds:g} s (DURULA_DELIVERY_TIMEOUT)") from None


class Publisher:
    """One `acks=all` producer, which is replaced after an error."""

    commits_offsets = False

    def __init__(self, cluster: Cluster, stand_in: StandIn) -> None:
        self._cluster = cluster
        self._stand_in = stand_in
        self._producer: AIOKafkaProducer | None = None

    async def take_over(self, partitions: list[TopicPartition]) -> None:
        """Connect now, so that the first posts need not wait for it."""
        producer = await self._connected()
        for topic in {*self._cluster.kept_timestamps, *(partition.topic for partition in partitions)}:
            await producer.partitions_for(topic)

    async def deliver(self, records: Sequence[Outgoing], ends: Offsets | None = None) -> list[Outgoing]:  # noqa: ARG002
        shipment = Shipment(records, self._cluster, self._stand_in)
        async with delivery_deadline(self._cluster.settings.delivery_timeout):
            while True:
                try:
                    await shipment.send(await self._connected())
                except errors.KafkaError as error:
                    self._check_is_worth_retrying(error, records)
                    await self.close()
                    await asyncio.sleep(RETRY_SECONDS)
                else:
                    return shipment.delivered

    async def close(self) -> None:
        producer, self._producer = self._producer, None
        if producer:
            await producer.stop()

    async def _connected(self) -> AIOKafkaProducer:
        self._producer = self._producer or await self._cluster.start_producer()
        return self._producer

    def _check_is_worth_retrying(self, error: errors.KafkaError, records: Sequence[Outgoing]) -> None:
        topics = " or ".join(sorted({record.topic for record in records}))
        if is_passing(error) or isinstance(error, _MENDED_BY_A_NEW_PRODUCER):
            log.warning("Sending to %s failed, and is tried again: %s", topics, error)
            return
        hint = ""
        if isinstance(error, errors.UnknownError) and self._cluster.settings.idempotence:
            hint = "; if the broker lacks idempotent producers, set DURULA_IDEMPOTENCE=false"
        first = f", from {records[0].source} on" if records else ""
        raise DurulaError(f"the broker refused records for {topics}{first}: {error}{hint}") from None
