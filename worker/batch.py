"""What flows through the worker: batches of input records, and the records to send for them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition

from ..schemas import Reason
from ..schemas.dead_letters import DeadLetter, Header
from ..schemas.records import Origin

# The event loop waits while a batch is normalized, so these two bound latency, memory and the time to stop.
MAX_BATCH_RECORDS = 1000
MAX_BATCH_BYTES = 256 * 1024
_MAX_FETCH_BYTES = 16 * MAX_BATCH_BYTES
_RECORDS_AT_ONCE = 25

Slices = dict[TopicPartition, list[ConsumerRecord]]


@dataclass(slots=True)
class Batch:
    """One Faust event: a slice of each of one or more partitions, in order."""

    # On the `perf_counter` clock.
    fetched_at: float
    # Faust logs the events that it holds, and posts must stay out of logs.
    records: list[ConsumerRecord] = field(default_factory=list, repr=False)
    # For each slice, the offset that follows it.
    ends: dict[TopicPartition, int] = field(default_factory=dict)


async def fetch_into(slices: Slices, consumer: AIOKafkaConsumer, *partitions: TopicPartition) -> None:
    """Wait up to a second for records. They are unpacked a few at a time, since a compressed megabyte can hold a lot.

    If this raises, the consumer has still moved past what is in `slices`.
    """
    size = 0
    for step in range(MAX_BATCH_RECORDS // _RECORDS_AT_ONCE):
        taken = await consumer.getmany(*partitions, timeout_ms=0 if step else 1000, max_records=_RECORDS_AT_ONCE)
        for partition, records in taken.items():
            slices.setdefault(partition, []).extend(records)
            size += sum([record.serialized_value_size for record in records])
        if not taken or size > _MAX_FETCH_BYTES:
            return


def batches_of(slices: Slices, fetched_at: float) -> Iterator[Batch]:
    """Cut a fetch into batches of bounded size. A record that is larger than the bound goes alone."""
    batch, size = Batch(fetched_at), 0
    for partition, records in slices.items():
        for record in records:
            size += record.serialized_value_size
            if size > MAX_BATCH_BYTES and batch.records:
                yield batch
                batch, size = Batch(fetched_at), record.serialized_value_size
            batch.records.append(record)
            batch.ends[partition] = record.offset + 1
    if batch.records:
        yield batch


def origin_of(record: ConsumerRecord) -> Origin:
    return {"topic": record.topic, "partition": record.partition, "offset": record.offset}


@dataclass(slots=True, repr=False)
class Outgoing:
    """The one record to send for `source`, whose partition and timestamp it keeps."""

    source: ConsumerRecord
    topic: str
    key: bytes | None
    value: bytes | None
    headers: list[Header]
    status: str
    letter: DeadLetter | None = None


def dead_letter(
    source: ConsumerRecord, topic: str, reason: Reason, detail: str, *, content_dropped: bool = False
) -> Outgoing:
    letter = DeadLetter(reason, detail, origin_of(source), content_dropped)
    if content_dropped:
        return Outgoing(source, topic, None, b"", letter.headers(), "dead_letter", letter)
    return Outgoing(source, topic, source.key, source.value, letter.headers(source.headers), "dead_letter", letter)
