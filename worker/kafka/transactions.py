"""Exactly-once delivery: a slice's results, dead letters and offset are written in one transaction.

aiokafka commits a transaction's offsets without the group's generation, so the group cannot turn away a worker that
it has expelled. Each input partition therefore has a transactional id of its own. Whoever starts a producer under it
shuts out all earlier ones, and must read the committed offset after that and before it sends anything.
"""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress

from aiokafka import AIOKafkaProducer, TopicPartition, errors

from ...normalizer.errors import DurulaError
from ..batch import Offsets, Outgoing
from .cluster import Cluster
from .publisher import delivery_deadline
from .shipment import Shipment, StandIn

log = logging.getLogger(__name__)

_MOST_FAILURES_IN_A_ROW = 10
_HINT_BY_LASTING_ERROR = {
    errors.TopicAuthorizationFailedError: "",
    errors.GroupAuthorizationFailedError: "",
    errors.TransactionalIdAuthorizationFailed: "; allow this user the transactional ids that begin with the group",
    errors.InvalidTransactionTimeout: "; lower DURULA_DELIVERY_TIMEOUT to the broker's transaction.max.timeout.ms",
    errors.IncompatibleBrokerVersion: "; it lacks what DURULA_DELIVERY=exactly-once needs",
}


class TransactionFailed(errors.KafkaError):  # type: ignore[misc]
    """Only the committed offsets can tell what was written. The partitions must be taken over anew."""

    retriable = True

    def __init__(self, cause: BaseException, committed: list[Outgoing]) -> None:
        super().__init__(str(cause))
        # The records of the batch's other transactions.
        self.committed = committed


class Transactions:
    """A transactional producer for each input partition that this worker owns."""

    commits_offsets = True

    def __init__(self, cluster: Cluster, stand_in: StandIn) -> None:
        self._cluster = cluster
        self._stand_in = stand_in
        self._producers: dict[TopicPartition, AIOKafkaProducer] = {}
        self._stopping: set[asyncio.Task[None]] = set()
        self._failures_in_a_row = 0

    async def take_over(self, partitions: list[TopicPartition]) -> None:
        """When this returns, the earlier owners are fenced, and what they left open is settled."""
        while self._producers:
            # One whose broker is away may take long to stop.
            task = asyncio.create_task(self._producers.popitem()[1].stop())
            self._stopping.add(task)
            task.add_done_callback(self._stopping.discard)
        self._raise_any(await asyncio.gather(*map(self._fence, partitions), return_exceptions=True), [])

    async def deliver(self, records: Sequence[Outgoing], ends: Offsets) -> list[Outgoing]:
        slices: dict[tuple[str, int], list[Outgoing]] = {partition: [] for partition in ends}
        for record in records:
            slices[record.source.topic, record.source.partition].append(record)
        committed: list[Outgoing] = []
        async with delivery_deadline(self._cluster.settings.delivery_timeout):
            commits = [self._commit(partition, slices[partition], end, committed) for partition, end in ends.items()]
            outcomes = await asyncio.gather(*commits, return_exceptions=True)
        if outcomes:
            self._failures_in_a_row = self._failures_in_a_row + 1 if any(outcomes) else 0
        self._raise_any(outcomes, committed)
        return committed

    async def _fence(self, partition: TopicPartition) -> None:
        # No name can have a colon, so no two partitions share an id.
        transactional_id = f"{self._cluster.settings.group}:{partition.topic}:{partition.partition}"
        self._producers[partition] = await self._cluster.start_producer(transactional_id)

    async def _commit(
        self, partition: TopicPartition, records: list[Outgoing], end: int, committed: list[Outgoing]
    ) -> None:
        producer, shipment = self._producers[partition], Shipment(records, self._cluster, self._stand_in)
        await producer.begin_transaction()
        offset = asyncio.create_task(
            producer.send_offsets_to_transaction({partition: end}, self._cluster.settings.group)
        )
        try:
            # aiokafka would commit even after a send had failed, so each is awaited.
            await shipment.send(producer)
        except errors.IllegalOperation:
            # The transaction had already failed, and the offset's request knows why.
            await offset
            raise errors.InvalidTxnState from None
        except BaseException:
            offset.cancel()
            with suppress(asyncio.CancelledError, errors.KafkaError):
                await offset
            raise
        await offset
        await producer.commit_transaction()
        committed += shipment.delivered

    def _raise_any(self, outcomes: Sequence[BaseException | None], committed: list[Outgoing]) -> None:
        failures = [outcome for outcome in outcomes if outcome]
        for error in failures:
            if not isinstance(error, errors.KafkaError):
                raise error
            # aiokafka's sender wraps the errors that it does not expect.
            cause = error.__cause__ if isinstance(error.__cause__, errors.KafkaError) else error
            hint = _HINT_BY_LASTING_ERROR.get(type(cause))
            if hint is not None or self._failures_in_a_row >= _MOST_FAILURES_IN_A_ROW:
                raise DurulaError(f"the broker refused a transaction: {cause}{hint or ''}") from None
        if failures:
            raise TransactionFailed(failures[0], committed)
