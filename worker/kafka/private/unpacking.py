"""Turns fetched bytes into records. aiokafka's own way raises on what it cannot parse, at every start anew."""

import logging
import struct
from collections.abc import Iterable, Iterator
from typing import Any

from aiokafka import errors
from aiokafka.consumer.fetcher import PartitionRecords
from aiokafka.record.control_record import ABORT_MARKER, ControlRecord
from aiokafka.record.default_records import DefaultRecord, DefaultRecordBatch, _DefaultRecordBatchPy
from aiokafka.record.memory_records import MemoryRecords

from ....schemas.dead_letters import DeadLetter
from ...batch import NO_TIMESTAMP, Record

log = logging.getLogger(__name__)

_BASE_OFFSET_AND_LENGTH = struct.Struct(">qi")


class FetchedBytes:
    """Stands in for `MemoryRecords`, which does not give a batch's bytes for a second look."""

    def __init__(self, data: bytes | None) -> None:
        self._data = memoryview(data or b"")

    def __iter__(self) -> Iterator[tuple[int, memoryview]]:
        """Give each whole batch, with its first offset. The broker may cut the last one short."""
        rest = self._data
        while len(rest) >= _BASE_OFFSET_AND_LENGTH.size:
            base_offset, length = _BASE_OFFSET_AND_LENGTH.unpack_from(rest)
            end = _BASE_OFFSET_AND_LENGTH.size + length
            if length <= 0 or end > len(rest):
                return
            yield base_offset, rest[:end]
            rest = rest[end:]

    def has_next(self) -> bool:
        return any(self)

    def size_in_bytes(self) -> int:
        return len(self._data)


class Unpacker(PartitionRecords):  # type: ignore[misc]
    """Gives a `Record` for each committed offset of one partition's fetch, and never raises."""

    next_fetch_offset: int

    def __init__(self, max_record_bytes: int, *arguments: object) -> None:
        self._max_record_bytes = max_record_bytes
        super().__init__(*arguments)

    def _unpack_records(self) -> Iterator[Record]:
        for base_offset, data in self._records:
            try:
                yield from self._unpack_batch(bytes(data))
            except Exception as error:  # noqa: BLE001 - each codec has errors of its own
                # The batch's own count of records may be what is damaged, so we step by one and fetch again.
                record = Record(self._tp.topic, self._tp.partition, max(base_offset, self.next_fetch_offset))
                detail = f"its batch cannot be unpacked ({type(error).__name__})"
                log.error("Setting %s aside without its content: %s", record, detail)
                record.letter = DeadLetter("corrupt_batch", detail, record.origin, content_dropped=True)
                self.next_fetch_offset = record.offset + 1
                yield record
                return

    def _unpack_batch(self, data: bytes) -> Iterator[Record]:
        batch = MemoryRecords(data).next_batch()
        if not batch.validate_crc():
            raise errors.CorruptRecordException
        if self._is_committed_data(batch):
            try:
                yield from self._records_of(batch)
            except UnicodeDecodeError:
                yield from map(_with_mended_header_names, self._records_of(_lenient_batch(data)))
        self.next_fetch_offset = batch.next_offset

    def _is_committed_data(self, batch: DefaultRecordBatch) -> bool:
        if batch.producer_id is None:  # the formats before Kafka 0.11
            return True
        self._consume_aborted_up_to(batch.base_offset)
        if not batch.is_control_batch:
            return not (batch.is_transactional and batch.producer_id in self._aborted_producers)
        # Kafka's cleaner can leave a control batch with no marker in it.
        if any(ControlRecord.parse(marker.key) == ABORT_MARKER for marker in batch):
            self._aborted_producers.discard(batch.producer_id)
        return False

    def _records_of(self, batch: Iterable[DefaultRecord]) -> Iterator[Record]:
        topic, partition = self._tp
        for parsed in batch:
            if (offset := parsed.offset) < self.next_fetch_offset:
                continue
            key, value, headers, timestamp = parsed.key, parsed.value, parsed.headers, parsed.timestamp
            size = len(key or b"") + len(value or b"")
            for name, content in headers:
                size += len(name) + len(content or b"")
            timestamp = NO_TIMESTAMP if timestamp is None else timestamp
            if size <= self._max_record_bytes:
                record = Record(topic, partition, offset, timestamp, key, value, headers, size)
            else:
                record = Record(topic, partition, offset, timestamp)
                detail = f"the record has {size:,} bytes, and the limit is {self._max_record_bytes:,}"
                record.letter = DeadLetter("record_too_large", detail, record.origin, content_dropped=True)
            self.next_fetch_offset = offset + 1
            yield record


class _LenientBytes(bytearray):
    """Its slices decode whatever they hold, with a surrogate for each byte that is not UTF-8."""

    def __getitem__(self, index: Any) -> Any:  # noqa: ANN401 - a byte or a slice
        found = super().__getitem__(index)
        return _LenientBytes(found) if isinstance(index, slice) else found

    def decode(self, *_arguments: object) -> str:
        return super().decode(errors="surrogateescape")


def _lenient_batch(data: bytes) -> Iterable[DefaultRecord]:
    batch: Any = iter(_DefaultRecordBatchPy(data))
    batch._buffer = _LenientBytes(batch._buffer)
    return list(batch)


def _with_mended_header_names(record: Record) -> Record:
    headers = [
        (name.encode(errors="surrogateescape").decode(errors="replace"), value) for name, value in record.headers
    ]
    if headers != record.headers:
        record.headers = headers
        record.letter = DeadLetter("bad_header", "the name of a header is not UTF-8", record.origin)
    return record
