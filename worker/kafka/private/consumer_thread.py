"""Faust's consumer thread, which keeps the heartbeat going while a batch is normalized."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Coroutine, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any, TypeVar

from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, TopicPartition, errors
from aiokafka.consumer.subscription_state import Assignment
from faust.transport.drivers import aiokafka as driver

from ...batch import Offsets, Slices, fetch_into
from ..cluster import is_passing
from .epochs import start_of_leaders_writes

if TYPE_CHECKING:
    from .faust_slices import SliceApp, SliceConsumer

log = logging.getLogger(__name__)
T = TypeVar("T")


def run_on(loop: asyncio.AbstractEventLoop, call: Coroutine[Any, Any, T]) -> Awaitable[T]:
    """Await a call on another thread's loop."""
    return asyncio.wrap_future(asyncio.run_coroutine_threadsafe(call, loop))


@dataclass(slots=True)
class Fetch:
    """What one poll gave, and aiokafka's assignment at that moment: each rebalance makes a new one."""

    assignment: Assignment | None = None
    slices: Slices = field(default_factory=dict)
    # Where each partition stands after these slices.
    positions: Offsets = field(default_factory=dict)


class SliceThread(driver.AIOKafkaConsumerThread):
    """Holds the aiokafka consumer. A partition is paused from its assignment until `start_at` has placed it."""

    app: "SliceApp"
    consumer: "SliceConsumer"
    mundane_level = "debug"

    def _create_worker_consumer(self, _transport: driver.Transport) -> AIOKafkaConsumer:
        settings = self.app.settings
        self._rebalance_listener = _Rebalances(self)
        return AIOKafkaConsumer(
            **self.app.cluster.client_options,
            group_id=settings.group,
            enable_auto_commit=False,
            # We reset offsets ourselves, so that a loss to retention is seen.
            auto_offset_reset="none",
            isolation_level="read_committed",
            fetch_max_wait_ms=settings.fetch_wait_ms,
            session_timeout_ms=int(settings.session_timeout * 1000),
            heartbeat_interval_ms=int(min(settings.session_timeout / 6, 3) * 1000),
            # The group must wait out a batch in flight, or it would be written after the next owner's results.
            rebalance_timeout_ms=int((settings.session_timeout + settings.delivery_timeout) * 1000),
            # A request to join is answered only when the whole group has. One that times out is sent again.
            request_timeout_ms=int((settings.session_timeout + 30) * 1000),
            max_poll_interval_ms=int((settings.delivery_timeout + 600) * 1000),
        )

    @property
    def kafka(self) -> AIOKafkaConsumer:
        return self._ensure_consumer()

    def run(self, call: Coroutine[Any, Any, T]) -> Awaitable[T]:
        return run_on(self.thread_loop, call)

    def current_assignment(self) -> Assignment | None:
        """Give aiokafka's assignment, or None from the moment that a rebalance begins."""
        state = self.kafka._subscription
        return None if state.reassignment_in_progress else state.subscription.assignment

    def rejoin(self) -> None:
        self.thread_loop.call_soon_threadsafe(self.kafka._coordinator.request_rejoin)

    def fetched_at(self, assignment: Assignment, partition: TopicPartition) -> float:
        """Give the time of the last good fetch, or the present while its records still wait to be taken."""
        if partition in self.kafka._fetcher._records:
            return time.time()
        return float(assignment.state_value(partition).timestamp or 0) / 1000

    async def poll(self) -> Fetch:
        slices: Slices = {}
        out_of_range: Offsets = {}
        try:
            await fetch_into(slices, self.kafka)
        except errors.NoOffsetForPartitionError:
            pass  # `start_at` is about to place it
        except errors.OffsetOutOfRangeError as error:
            out_of_range = error.args[0]
        # Before anything is awaited, so that no rebalance comes between the slices and their assignment.
        if (assignment := self.current_assignment()) is None:
            return Fetch()
        states = {partition: assignment.state_value(partition) for partition in assignment.tps}
        placed = {each: state for each, state in states.items() if state.has_valid_position and not state.paused}
        fetch = Fetch(assignment, slices, {partition: state.position for partition, state in placed.items()})
        for partition, offset in out_of_range.items():
            try:
                await self._return_into_range(assignment, partition, offset)
            except errors.KafkaError as error:
                if not is_passing(error):  # else the next fetch finds the same
                    raise
        return fetch

    async def committed(self, partitions: list[TopicPartition]) -> Offsets:
        found = await self.kafka._coordinator.fetch_committed_offsets(partitions)
        return {partition: committed.offset for partition, committed in found.items()}

    async def first_offsets(self, partitions: list[TopicPartition]) -> Offsets:
        """Give the offsets that `start_at` names, for partitions that the group has not committed."""
        start = self.app.settings.start_at
        ask = self.kafka.beginning_offsets if start == "earliest" else self.kafka.end_offsets
        offsets: Offsets = await ask(partitions)
        if isinstance(start, datetime):
            later = await self.kafka.offsets_for_times(dict.fromkeys(partitions, max(start.timestamp() * 1000, 0)))
            offsets |= {partition: found.offset for partition, found in later.items() if found}
        return offsets

    async def start_at(self, assignment: Assignment, offsets: Offsets) -> None:
        if assignment is self.current_assignment():
            for partition, offset in offsets.items():
                self.kafka.seek(partition, offset)
                self.kafka.resume(partition)

    async def _return_into_range(self, assignment: Assignment, partition: TopicPartition, wanted: int) -> None:
        offset = earliest = (await self.kafka.beginning_offsets([partition]))[partition]
        # A topic that was made anew has no committed offset, and all in it is unread.
        if earliest <= wanted and await self.committed([partition]):
            offset = max(earliest, await start_of_leaders_writes(self.kafka, partition))
        if assignment is not self.current_assignment():
            return  # the partition's next owner finds the same, and counts it
        self.kafka.seek(partition, offset)
        if earliest > wanted:
            self.app.metrics.offsets_lost.labels(partition.topic).inc(earliest - wanted)
            message = "Retention deleted offsets %d to %d of partition %d of %s before they were read"
            log.error(message, wanted, earliest - 1, partition.partition, partition.topic, extra={"unthrottled": True})
        else:
            message = "Offset %d is past the end of partition %d of %s, which is read on from %d"
            log.warning(message, wanted, partition.partition, partition.topic, offset, extra={"unthrottled": True})


class _Rebalances(ConsumerRebalanceListener):  # type: ignore[misc]
    """Stands in for Faust's listener, which serves tables and drops the events in flight."""

    def __init__(self, thread: SliceThread) -> None:
        self._thread = thread

    async def on_partitions_revoked(self, _revoked: Iterable[TopicPartition]) -> None:
        thread = self._thread
        try:
            await run_on(thread.parent_loop, thread.consumer.hand_over())
        except Exception as error:  # noqa: BLE001 - aiokafka would log it and go on
            thread.parent_loop.call_soon_threadsafe(thread.consumer.report, error)

    def on_partitions_assigned(self, assigned: Iterable[TopicPartition]) -> None:
        """This returns at once, since aiokafka sends no heartbeat until it has."""
        thread = self._thread
        thread.kafka.pause(*assigned)
        thread.parent_loop.call_soon_threadsafe(thread.consumer.take_over, thread.current_assignment())
