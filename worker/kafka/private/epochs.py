"""Finds where a partition's present leader began to write, with two requests that aiokafka lacks."""

from aiokafka import AIOKafkaConsumer, TopicPartition, errors
from aiokafka.protocol.api import Request, RequestStruct, Response
from aiokafka.protocol.offset import OffsetResponse_v4
from aiokafka.protocol.types import Array, Int8, Int16, Int32, Int64, Schema, String

_A_CONSUMER = _ANY_EPOCH = _LATEST = -1
_READ_COMMITTED = 1


def _by_partition(*fields: tuple[str, object]) -> tuple[str, Array]:
    return "topics", Array(("topic", String("utf-8")), ("partitions", Array(*fields)))


class _ListOffsets(RequestStruct):  # type: ignore[misc]
    API_KEY, API_VERSION, RESPONSE_TYPE = 2, 4, OffsetResponse_v4
    SCHEMA = Schema(
        ("replica_id", Int32),
        ("isolation_level", Int8),
        _by_partition(("partition", Int32), ("current_epoch", Int32), ("timestamp", Int64)),
    )


class _EndOfEpochAnswer(Response):  # type: ignore[misc]
    API_KEY, API_VERSION = 23, 2
    SCHEMA = Schema(
        ("throttle_time_ms", Int32),
        _by_partition(("error_code", Int16), ("partition", Int32), ("epoch", Int32), ("end_offset", Int64)),
    )


class _EndOfEpoch(RequestStruct):  # type: ignore[misc]
    API_KEY, API_VERSION, RESPONSE_TYPE = 23, 2, _EndOfEpochAnswer
    SCHEMA = Schema(_by_partition(("partition", Int32), ("current_epoch", Int32), ("epoch", Int32)))


class _OneVersion(Request[_ListOffsets]):  # type: ignore[misc]
    API_KEY = _ListOffsets.API_KEY

    def __init__(self, request: RequestStruct) -> None:
        self._request = request

    def prepare(self, versions: dict[int, tuple[int, int]]) -> RequestStruct:
        oldest, newest = versions.get(self._request.API_KEY, (0, -1))
        if not oldest <= self._request.API_VERSION <= newest:
            raise errors.IncompatibleBrokerVersion
        return self._request

    def build(self, _kind: type[RequestStruct]) -> RequestStruct:
        return self._request


async def start_of_leaders_writes(consumer: AIOKafkaConsumer, partition: TopicPartition) -> int:
    """Give the offset before which the last election changed nothing: the end, if no election is known."""
    client, (topic, number) = consumer._client, partition
    leader = client.cluster.leader_for_partition(partition)

    async def ask(request: RequestStruct) -> tuple[int, ...]:
        ((_, (answer,)),) = (await client.send(leader, _OneVersion(request))).topics
        return tuple(answer)

    end: int = (await consumer.end_offsets([partition]))[partition]
    try:
        _, code, _, _, epoch = await ask(
            _ListOffsets(_A_CONSUMER, _READ_COMMITTED, [(topic, [(number, _ANY_EPOCH, _LATEST)])])
        )
        start = end
        if not code and epoch > 0:
            code, _, _, start = await ask(_EndOfEpoch([(topic, [(number, _ANY_EPOCH, epoch - 1)])]))
    except errors.IncompatibleBrokerVersion:
        return end
    if code:
        raise errors.StaleMetadata(partition)
    return start if 0 <= start < end else end
