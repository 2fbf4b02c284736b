"""One batch's output on its way: cut into Kafka batches, kept in order, and mended where a topic refuses it."""

import asyncio
import logging
import time
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from typing import Literal

from aiokafka import AIOKafkaProducer, TopicPartition, errors
from aiokafka.partitioner import DefaultPartitioner
from aiokafka.producer.message_accumulator import BatchBuilder

from ...normalizer.errors import DurulaError
from ..batch import Outgoing
from .cluster import Cluster
from .private.mends import TOO_LARGE, InvalidRecordError, send_batch

log = logging.getLogger(__name__)

Refusal = Literal["too large", "invalid"]
# Gives the record to send in place of one that its topic refuses, or raises.
StandIn = Callable[[Outgoing, Refusal], Outgoing]


class Shipment:
    """It has one batch in flight for each partition, so that no retry can change the order."""

    def __init__(self, records: Sequence[Outgoing], cluster: Cluster, stand_in: StandIn) -> None:
        self._cluster = cluster
        self._max_bytes = cluster.settings.max_message_bytes
        self._stand_in = stand_in
        self._unrouted = list(records)
        # For each partition, runs of records in the order in which they must arrive.
        self._queues: defaultdict[TopicPartition, deque[list[Outgoing]]] = defaultdict(deque)
        # With the stand-ins in place of the records that were refused.
        self.delivered: list[Outgoing] = []

    async def send(self, producer: AIOKafkaProducer) -> None:
        """Return when the broker has confirmed all. After a `KafkaError`, a new producer can go on with the rest."""
        while self._unrouted or any(self._queues.values()):
            await self._route(producer)
            sends = [self._send_batch(producer, *taken) for taken in self._take_request(producer)]
            for outcome in await asyncio.gather(*sends, return_exceptions=True):
                if outcome:
                    raise outcome

    async def _route(self, producer: AIOKafkaProducer) -> None:
        """A record keeps its partition number, unless the partition counts differ and it has a key to go by."""
        records = self._unrouted
        topics = {record.topic for record in records} | {record.source.topic for record in records}
        count_of = {topic: len(await producer.partitions_for(topic)) for topic in topics}
        runs: defaultdict[tuple[str, int], list[Outgoing]] = defaultdict(list)
        for record in records:
            count = count_of[record.topic]
            if record.key is None or count == count_of[record.source.topic]:
                partition = record.source.partition % count
            else:
                partition = DefaultPartitioner.__call__(record.key, range(count), ())
            runs[record.topic, partition].append(record)
        for destination, run in runs.items():
            self._queues[TopicPartition(*destination)].append(run)
        self._unrouted = []

    def _take_request(self, producer: AIOKafkaProducer) -> list[tuple[TopicPartition, BatchBuilder, list[Outgoing]]]:
        """Take the batches to send together. aiokafka joins them in one request, whatever its size."""
        taken: list[tuple[TopicPartition, BatchBuilder, list[Outgoing]]] = []
        room = self._max_bytes
        for destination, queue in self._queues.items():
            if not queue:
                continue
            batch, run = producer.create_batch(), queue[0]
            count = self._fill(batch, run, destination.topic)
            room -= batch.size()
            if room < 0 and taken:
                break
            queue.popleft()
            if count < len(run):
                queue.appendleft(run[count:])
            taken.append((destination, batch, run[:count]))
        return taken

    def _fill(self, batch: BatchBuilder, run: list[Outgoing], topic: str) -> int:
        """Add as many records as fit, and count them. The first goes in whatever its size."""
        oldest, newest = self._cluster.kept_timestamps[topic].bounds(time.time())
        append = batch.append
        for count, record in enumerate(run):
            if not oldest <= record.source.timestamp <= newest:
                record.stamp_anew()
            timestamp = record.source.timestamp if record.keeps_timestamp else None
            if append(timestamp=timestamp, key=record.key, value=record.value, headers=record.headers) is None:
                return count
        return len(run)

    async def _send_batch(
        self, producer: AIOKafkaProducer, destination: TopicPartition, batch: BatchBuilder, records: list[Outgoing]
    ) -> None:
        size = batch.size()
        if len(records) == 1 and size > self._max_bytes:
            self._narrow_down(destination, records, "too large")
            return
        try:
            await send_batch(producer, batch, destination)
        except TOO_LARGE:
            log.warning(
                "Topic %s refused %d bytes as too large; lower DURULA_MAX_MESSAGE_BYTES", destination.topic, size
            )
            self._narrow_down(destination, records, "too large")
        except InvalidRecordError:
            if any(record.key is None for record in records):
                mended = [self._stand_in(record, "invalid") if record.key is None else record for record in records]
                self._put_back(destination, mended)
            else:
                self._narrow_down(destination, records, "invalid")
        except errors.InvalidTimestampError:
            if not any(record.keeps_timestamp for record in records):
                raise DurulaError(f"topic {destination.topic} refuses the present time; check the clocks") from None
            for record in records:
                record.stamp_anew()
            self._put_back(destination, records)
        except errors.KafkaError:
            self._put_back(destination, records)
            raise
        else:
            self.delivered += records

    def _narrow_down(self, destination: TopicPartition, records: list[Outgoing], refusal: Refusal) -> None:
        """Halve a refused batch until the record at fault is alone."""
        if half := len(records) // 2:
            self._queues[destination].extendleft([records[half:], records[:half]])
        else:
            self._put_back(destination, [self._stand_in(records[0], refusal)])

    def _put_back(self, destination: TopicPartition, records: list[Outgoing]) -> None:
        """They keep their place in the queue, but for stand-ins that are meant for another topic."""
        self._unrouted += [record for record in records if record.topic != destination.topic]
        if staying := [record for record in records if record.topic == destination.topic]:
            self._queues[destination].appendleft(staying)
