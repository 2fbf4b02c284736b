"""Where aiokafka and Kafka disagree. It has no hooks for these, so they change it for the whole process."""

from collections.abc import Awaitable
from functools import partial
from typing import Any

import aiokafka.admin.client
import aiokafka.client
from aiokafka import AIOKafkaProducer, TopicPartition, errors
from aiokafka.conn import OAuthAuthenticator
from aiokafka.consumer import fetcher
from aiokafka.consumer.group_coordinator import GroupCoordinator
from aiokafka.producer.message_accumulator import BatchBuilder
from aiokafka.protocol.commit import OffsetFetchRequest
from aiokafka.protocol.metadata import MetadataRequest

from .unpacking import FetchedBytes, Unpacker


class InvalidRecordError(errors.BrokerResponseError):  # type: ignore[misc]
    errno = 87
    message = "INVALID_RECORD"
    description = "The topic does not take this record, as a compacted one takes none that has no key."


TOO_LARGE = (errors.MessageSizeTooLargeError, errors.RecordListTooLargeError)
# The answers that refuse what a batch holds, and leave the log as it was.
REFUSALS = (*TOO_LARGE, InvalidRecordError, errors.InvalidTimestampError)

_send_to_coordinator = GroupCoordinator._send_req
_oauth_step = OAuthAuthenticator.step


def mend_aiokafka(max_record_bytes: int) -> None:
    errors.kafka_errors[InvalidRecordError.errno] = InvalidRecordError
    fetcher.MemoryRecords = FetchedBytes
    fetcher.PartitionRecords = partial(Unpacker, max_record_bytes)
    GroupCoordinator._send_req = _send_and_check_offsets
    OAuthAuthenticator.step = _step_or_refuse
    # Asking about a topic must not create it.
    for module in (aiokafka.client, aiokafka.admin.client):
        module.MetadataRequest = partial(MetadataRequest, allow_auto_topic_creation=False)


async def _send_and_check_offsets(coordinator: GroupCoordinator, request: object) -> Any:  # noqa: ANN401 - any response
    """Raise the errors of an answer about committed offsets, which aiokafka reads as "nothing is committed"."""
    response = await _send_to_coordinator(coordinator, request)
    if not isinstance(request, OffsetFetchRequest):
        return response
    codes = [code for _, partitions in response.topics for *_, code in partitions]
    if code := getattr(response, "error_code", 0) or next(filter(None, codes), 0):
        error = errors.for_code(code)
        if error in (errors.NotCoordinatorForGroupError, errors.GroupCoordinatorNotAvailableError):
            coordinator.coordinator_dead()
        raise error(coordinator.group_id)
    return response


async def _step_or_refuse(authenticator: OAuthAuthenticator, answer: bytes | None) -> object:
    """Kafka refuses a token with a challenge, which aiokafka takes for a welcome."""
    if answer:
        raise errors.SaslAuthenticationFailed
    return await _oauth_step(authenticator, answer)


async def send_batch(producer: AIOKafkaProducer, batch: BatchBuilder, partition: TopicPartition) -> None:
    """Send a partition's only batch in flight, and wait for the answer.

    After one of `REFUSALS` the producer is still good, and so is its transaction: the batch's sequence numbers are
    taken back, or Kafka would refuse all that follows the hole. After any other error it must be replaced.
    """
    confirmation: Awaitable[object] = await producer.send_batch(batch, partition.topic, partition=partition.partition)
    queued = producer._message_accumulator._batches[partition][-1]
    try:
        await confirmation
    except REFUSALS:
        if sequences := producer._txn_manager:
            if queued.retry_count > 1:  # an earlier try may have been written, and have used the numbers
                raise errors.OutOfOrderSequenceNumber from None
            sequences.increment_sequence_number(partition, -batch.record_count())
        raise
