"""Sends records and returns only when the broker has confirmed them all."""

import asyncio
import logging
from collections import defaultdict, deque
from collections.abc import Callable, Sequence

from aiokafka import AIOKafkaProducer, errors
from aiokafka.partitioner import DefaultPartitioner
from aiokafka.producer.message_accumulator import BatchBuilder

from ...normalizer.errors import DurulaError
from ..batch import Outgoing
from ..settings import KafkaSettings
from .cluster import Cluster

log = logging.getLogger(__name__)

# Gives a smaller record to send in place of one that is too large, or raises.
Shrink = Callable[[Outgoing], Outgoing]
# The topic and the partition.
Destination = tuple[str, int]
# For each destination, runs of records in the order in which they must arrive.
Queues = defaultdict[Destination, deque[list[Outgoing]]]

_RETRY_SECONDS = 0.5
_TOO_LARGE = (errors.MessageSizeTooLargeError, errors.RecordListTooLargeError)


class Publisher:
    """An `acks=all` producer with one batch in flight for each partition, so that no retry can change the order."""

    def __init__(self, cluster: Cluster, settings: KafkaSettings, shrink: Shrink) -> None:
        self._cluster = cluster
        self._settings = settings
        self._shrink = shrink
        self._producer: AIOKafkaProducer | None = None

    async def publish(self, records: Sequence[Outgoing]) -> list[Outgoing]:
        """Deliver the records or raise. Gives those that were delivered, with stand-ins for the ones too large."""
        deadline = self._settings.delivery_timeout
        try:
            async with asyncio.timeout(deadline):
                return await self._deliver(records)
        except TimeoutError:
            raise DurulaError(
                f"the broker confirmed no delivery within {deadline:g} s (DURULA_DELIVERY_TIMEOUT)"
            ) from None

    async def close(self) -> None:
        producer, self._producer = self._producer, None
        if producer:
            await producer.stop()

    async def _deliver(self, records: Sequence[Outgoing]) -> list[Outgoing]:
        queues: Queues = defaultdict(deque)
        delivered: list[Outgoing] = []
        producer = await self.connect({record.topic for record in records})
        self._enqueue(producer, records, queues)
        while waiting := [destination for destination, queue in queues.items() if queue]:
            too_large: list[Outgoing] = []
            sends = (self._send_next(producer, place, queues[place], delivered, too_large) for place in waiting)
            if not all(await asyncio.gather(*sends)):
                # A failed batch leaves a hole in an idempotent producer's sequence, and Kafka refuses all that follows.
                await self.close()
            stand_ins = [self._shrink(record) for record in too_large]
            producer = await self.connect({record.topic for record in stand_ins})
            self._enqueue(producer, stand_ins, queues)
        return delivered

    async def _send_next(
        self,
        producer: AIOKafkaProducer,
        destination: Destination,
        queue: deque[list[Outgoing]],
        delivered: list[Outgoing],
        too_large: list[Outgoing],
    ) -> bool:
        """Send one batch from the front of a queue. False if it failed in a way that another round can mend."""
        topic, partition = destination
        batch, records = _take_batch(producer, queue)
        if len(records) == 1 and batch.size() > self._settings.max_message_bytes:
            too_large += records
            return True
        try:
            await (await producer.send_batch(batch, topic, partition=partition))
        except _TOO_LARGE:
            log.warning("Topic %s refused %d bytes as too large; lower DURULA_MAX_MESSAGE_BYTES", topic, batch.size())
            if half := len(records) // 2:
                queue.extendleft([records[half:], records[:half]])
            else:
                too_large += records
            return False
        except errors.KafkaError as error:
            await self._wait_to_retry(error, topic)
            queue.appendleft(records)
            return False
        delivered += records
        return True

    async def connect(self, topics: set[str]) -> AIOKafkaProducer:
        """Give a started producer that knows the partitions of the input topic and of `topics`."""
        while True:
            try:
                if self._producer is None:
                    self._producer = self._new_producer()
                    await self._producer.start()
                for topic in (self._settings.input_topic, *topics):
                    await self._producer.partitions_for(topic)
            except errors.KafkaError as error:
                await self.close()
                await self._wait_to_retry(error, ", ".join(topics) or "Kafka")
            else:
                return self._producer

    def _new_producer(self) -> AIOKafkaProducer:
        settings = self._settings
        return AIOKafkaProducer(
            **self._cluster.client_options,
            acks="all",
            enable_idempotence=settings.idempotence,
            compression_type=None if settings.compression == "none" else settings.compression,
            max_batch_size=settings.max_message_bytes,
        )

    async def _wait_to_retry(self, error: errors.KafkaError, target: str) -> None:
        if error.retriable or isinstance(error, errors.KafkaTimeoutError):
            log.warning("Sending to %s failed, and is tried again: %s", target, error)
            await asyncio.sleep(_RETRY_SECONDS)
            return
        hint = ""
        # aiokafka has no name for INVALID_RECORD either.
        if isinstance(error, errors.UnknownError):
            hint = "; a topic may find a record invalid, as a compacted one does if it has no key"
            if self._settings.idempotence:
                hint += "; if the broker lacks idempotent producers, set DURULA_IDEMPOTENCE=false"
        raise DurulaError(f"the broker refused records for {target}: {error}{hint}") from None

    def _enqueue(self, producer: AIOKafkaProducer, records: Sequence[Outgoing], queues: Queues) -> None:
        """A record keeps its partition number, unless the partition counts differ and it has a key to go by."""
        count_of = {
            topic: len(producer.client.cluster.partitions_for_topic(topic))
            for topic in {self._settings.input_topic, *(record.topic for record in records)}
        }
        input_count = count_of[self._settings.input_topic]
        runs: defaultdict[Destination, list[Outgoing]] = defaultdict(list)
        for record in records:
            count = count_of[record.topic]
            if count == input_count or record.key is None:
                partition = record.source.partition % count
            else:
                partition = DefaultPartitioner.__call__(record.key, range(count), ())
            runs[record.topic, partition].append(record)
        for destination, run in runs.items():
            queues[destination].append(run)


def _take_batch(producer: AIOKafkaProducer, queue: deque[list[Outgoing]]) -> tuple[BatchBuilder, list[Outgoing]]:
    """Take as much of the first run as fits in a batch. The first record goes in whatever its size."""
    batch = producer.create_batch()
    append = batch.append
    run = queue.popleft()
    for count, record in enumerate(run):
        if (
            append(timestamp=record.source.timestamp, key=record.key, value=record.value, headers=record.headers)
            is None
        ):
            queue.appendleft(run[count:])
            return batch, run[:count]
    return batch, run
