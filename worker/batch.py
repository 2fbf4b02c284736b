"""What flows through the worker: batches of input records, and the records to send for them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from aiokafka import AIOKafkaConsumer, TopicPartition

from ..schemas.dead_letters import TIMESTAMP, DeadLetter, Header, LetterReason
from ..schemas.records import Origin

# The event loop waits while a batch is normalized, so these two bound latency, memory and the time to stop.
MAX_BATCH_RECORDS = 2000
MAX_BATCH_BYTES = 256 * 1024
_MAX_FETCH_BYTES = 16 * MAX_BATCH_BYTES
_RECORDS_AT_ONCE = 25
NO_TIMESTAMP = -1

Offsets = dict[TopicPartition, int]


@dataclass(slots=True, repr=False)
class Record:
    """A record as it was fetched. One that could not be taken whole comes with the `letter` that it must become."""

    topic: str
    partition: int
    offset: int
    timestamp: int = NO_TIMESTAMP
    key: bytes | None = None
    value: bytes | None = None
    headers: list[Header] = field(default_factory=list)
    # Of the key, the value and the headers together.
    size: int = 0
    letter: DeadLetter | None = None

    @property
    def origin(self) -> Origin:
        return {"topic": self.topic, "partition": self.partition, "offset": self.offset}

    def __str__(self) -> str:
        return f"{self.topic} partition {self.partition} offset {self.offset}"


Slices = dict[TopicPartition, list[Record]]


@dataclass(slots=True)
class Batch:
    """One Faust event: a slice of each of one or more partitions, in order."""

    # On the `perf_counter` clock.
    fetched_at: float
    # Faust logs the events that it holds, and posts must stay out of logs.
    records: list[Record] = field(default_factory=list, repr=False)
    # Where each partition stands after this batch. That can be past its last record, over transaction markers.
    ends: Offsets = field(default_factory=dict)


async def fetch_into(slices: Slices, consumer: AIOKafkaConsumer, *partitions: TopicPartition) -> None:
    """Wait up to a second for records. They are unpacked a few at a time, since a compressed megabyte can hold a lot.

    If this raises, the consumer has still moved past what is in `slices`.
    """
    size = 0
    for step in range(MAX_BATCH_RECORDS // _RECORDS_AT_ONCE):
        taken = await consumer.getmany(*partitions, timeout_ms=0 if step else 1000, max_records=_RECORDS_AT_ONCE)
        for partition, records in taken.items():
            slices.setdefault(partition, []).extend(records)
            size += sum([record.size for record in records])
        if not taken or size > _MAX_FETCH_BYTES:
            return


def batches_of(slices: Slices, fetched_at: float) -> Iterator[Batch]:
    """Cut a fetch into batches of bounded size. A record that is larger than the bound goes alone."""
    batch, size = Batch(fetched_at), 0
    for partition, records in slices.items():
        for record in records:
            size += record.size
            if size > MAX_BATCH_BYTES and batch.records:
                yield batch
                batch, size = Batch(fetched_at), record.size
            batch.records.append(record)
            batch.ends[partition] = record.offset + 1
    if batch.records:
        yield batch


@dataclass(slots=True, repr=False)
class Outgoing:
    """The one record to send for `source`, whose partition it keeps."""

    source: Record
    topic: str
    key: bytes | None
    value: bytes | None
    headers: list[Header]
    status: str
    letter: DeadLetter | None = None
    # False once the record is to get the present time in place of its source's.
    keeps_timestamp: bool = True

    def stamp_anew(self) -> None:
        """Give up the source's timestamp to a header, unless one from an earlier round holds the original."""
        self.keeps_timestamp = False
        if self.source.timestamp != NO_TIMESTAMP and all(name != TIMESTAMP for name, _ in self.headers):
            self.headers = [*self.headers, (TIMESTAMP, b"%d" % self.source.timestamp)]


class Unusable(Exception):
    """A record that is to become a dead letter. The detail never quotes it."""

    def __init__(self, reason: LetterReason, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason
        self.detail = detail


def letter_to_send(source: Record, topic: str, letter: DeadLetter) -> Outgoing:
    key, value, headers = (None, b"", []) if letter.content_dropped else (source.key, source.value, source.headers)
    if letter.key_added:
        key = str(source).encode()
    return Outgoing(source, topic, key, value, letter.headers(headers), "dead_letter", letter)


def dead_letter(source: Record, topic: str, reason: LetterReason, detail: str) -> Outgoing:
    return letter_to_send(source, topic, DeadLetter(reason, detail, source.origin))
