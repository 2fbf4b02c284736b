"""Record batches as bytes, for what no well-behaved client would write."""

import asyncio
import struct

from aiokafka.conn import create_conn
from aiokafka.protocol.produce import ProduceRequest
from aiokafka.record.default_records import DefaultRecordBatch, _DefaultRecordBatchBuilderPy
from aiokafka.record.util import calc_crc32c

CHECKSUM, CHECKED = slice(17, 21), slice(21, None)
TRANSACTIONAL_CONTROL = 0x30


class _RawName(str):
    """Stands for a header's name that is already bytes."""

    __slots__ = ()

    def encode(self, _encoding):
        return super().encode("latin-1")


def batch_of(records, *, compressed=False):
    """Each record is a value and its headers, whose names may be bytes."""
    codec = DefaultRecordBatch.CODEC_ZSTD if compressed else DefaultRecordBatch.CODEC_NONE
    builder = _DefaultRecordBatchBuilderPy(2, codec, 0, -1, -1, -1, 2**30)
    for offset, (value, headers) in enumerate(records):
        named = [(_RawName(name.decode("latin-1")) if isinstance(name, bytes) else name, v) for name, v in headers]
        builder.append(offset, None, None, value, named)
    return bytes(builder.build())


def empty_control_batch():
    """What Kafka's cleaner leaves of a transaction's marker. It covers one offset."""
    batch = bytearray(batch_of([]))
    struct.pack_into(">h", batch, CHECKED.start, TRANSACTIONAL_CONTROL)
    batch[CHECKSUM] = calc_crc32c(bytes(batch[CHECKED])).to_bytes(4)
    return bytes(batch)


def at_offset(offset, batch):
    return offset.to_bytes(8) + batch[8:]


def send_raw(pipeline, *batches):
    """Append batches to the first partition of the input, on a cluster of one broker."""

    async def send():
        host, port = pipeline.broker.address.split(":")
        connection = await create_conn(host, int(port))
        for batch in batches:
            answer = await connection.send(ProduceRequest(None, -1, 30_000, [(pipeline.input, [(0, batch)])]))
            ((_, ((_, error_code, *_),)),) = answer.topics
            assert error_code == 0
        connection.close()

    asyncio.run(send())
