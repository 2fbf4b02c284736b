"""A Faust app whose events are batches of partition slices. It builds on Faust's and aiokafka's private API.

Stock Faust makes several tasks for each record, and commits offsets whose output was never delivered. Here the agent
gets one batch at a time, and the next only when it has acked that one. So what is acked has no holes, the work in
flight is bounded, and a rebalance or a shutdown has just one batch to wait for.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Coroutine, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

import faust
from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, TopicPartition, errors
from aiokafka.consumer.subscription_state import Assignment
from faust.app.base import BootStrategy
from faust.transport.drivers import aiokafka as driver
from faust.types import TP, ConsumerMessage, Message
from mode import ServiceT

from ...batch import Batch, Slices, batches_of, fetch_into
from ...monitoring.metrics import Metrics
from ...settings import WorkerSettings
from ..cluster import Cluster
from .group_leader import replace_departed_leaders

log = logging.getLogger(__name__)
T = TypeVar("T")


def _run_on(loop: asyncio.AbstractEventLoop, call: Coroutine[Any, Any, T]) -> Awaitable[T]:
    """Await a call on another thread's loop."""
    return asyncio.wrap_future(asyncio.run_coroutine_threadsafe(call, loop))


@dataclass(slots=True)
class Fetch:
    """What one poll gave, and aiokafka's assignment at that moment: each rebalance makes a new one."""

    assignment: Assignment | None = None
    slices: Slices = field(default_factory=dict)
    # Where each partition stands after these slices. That can be past their end, over transaction markers.
    positions: dict[TopicPartition, int] = field(default_factory=dict)

    def starts(self) -> dict[TopicPartition, int]:
        return {partition: records[0].offset for partition, records in self.slices.items()}


class SliceThread(driver.AIOKafkaConsumerThread):
    """Faust's consumer thread, which keeps the heartbeat going while a batch is normalized."""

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
            # A request to join is answered only when the whole group has.
            request_timeout_ms=int((settings.session_timeout + 30) * 1000),
            max_poll_interval_ms=int((settings.delivery_timeout + 600) * 1000),
        )

    async def on_start(self) -> None:
        await super().on_start()
        replace_departed_leaders(self._ensure_consumer()._coordinator)

    def current_assignment(self) -> Assignment | None:
        """Give aiokafka's assignment, or None from the moment that a rebalance begins."""
        state = self._ensure_consumer()._subscription
        return None if state.reassignment_in_progress else state.subscription.assignment

    async def poll(self) -> Fetch:
        slices: Slices = {}
        out_of_range: dict[TopicPartition, int] = {}
        try:
            await fetch_into(slices, self._ensure_consumer())
        except errors.NoOffsetForPartitionError:
            pass  # `start_new_partitions` is about to place it
        except errors.OffsetOutOfRangeError as error:
            out_of_range = error.args[0]
        # Before anything is awaited, so that no rebalance comes between the slices and their assignment.
        fetch = self._fetch_of(slices)
        for partition, offset in out_of_range.items():
            await self._skip_to_earliest(partition, offset)
        return fetch

    def _fetch_of(self, slices: Slices) -> Fetch:
        if (assignment := self.current_assignment()) is None:
            return Fetch()
        states = {partition: assignment.state_value(partition) for partition in assignment.tps}
        positions = {partition: state.position for partition, state in states.items() if state.has_valid_position}
        return Fetch(assignment, slices, positions)

    async def start_new_partitions(self, assigned: list[TopicPartition]) -> None:
        """A partition for which the group has committed nothing starts at its earliest offset."""
        kafka = self._ensure_consumer()
        committed = await asyncio.gather(*map(kafka.committed, assigned))
        if new := [partition for partition, offset in zip(assigned, committed, strict=True) if offset is None]:
            await kafka.seek_to_beginning(*new)

    async def _skip_to_earliest(self, partition: TopicPartition, wanted: int) -> None:
        kafka, assignment = self._ensure_consumer(), self.current_assignment()
        earliest = (await kafka.beginning_offsets([partition]))[partition]
        if assignment is None or assignment is not self.current_assignment():
            return  # the partition's next owner finds the same, and counts it
        kafka.seek(partition, earliest)
        if earliest > wanted:
            self.app.metrics.offsets_lost.inc(earliest - wanted)
            message = "Retention deleted offsets %d to %d of partition %d before they were read"
            log.error(message, wanted, earliest - 1, partition.partition, extra={"unthrottled": True})
        else:
            message = "Offset %d is past the end of partition %d, which is read again from %d"
            log.warning(message, wanted, partition.partition, earliest)


class _Rebalances(ConsumerRebalanceListener):  # type: ignore[misc]
    """Stands in for Faust's listener, which serves tables and drops the events in flight."""

    def __init__(self, thread: SliceThread) -> None:
        self._thread = thread

    async def on_partitions_revoked(self, _revoked: Iterable[TopicPartition]) -> None:
        await self._or_crash(_run_on(self._thread.parent_loop, self._thread.consumer.hand_over()))

    async def on_partitions_assigned(self, assigned: Iterable[TopicPartition]) -> None:
        partitions = sorted(assigned)
        await self._or_crash(self._thread.start_new_partitions(partitions))
        await self._or_crash(_run_on(self._thread.parent_loop, self._thread.consumer.take_over(partitions)))

    async def _or_crash(self, step: Awaitable[None]) -> None:
        try:
            await step
        except Exception as error:  # noqa: BLE001 - aiokafka would log it and go on, with the partitions stalled
            await _run_on(self._thread.parent_loop, self._thread.app.crash(error))


class SliceConsumer(driver.Consumer):
    """Hands batches to the agent in lockstep, and commits no further than the last that it acked."""

    app: "SliceApp"
    _thread: SliceThread
    mundane_level = "debug"

    def __init__(self, *args: Any, **kwargs: Any) -> None:  # noqa: ANN401 - passed on to Faust
        super().__init__(*args, **kwargs)
        self.joined = False
        self._retired = False
        self._owning = asyncio.Event()
        # Held from handing a batch to the agent until its ack.
        self._in_flight = asyncio.Lock()
        self._committing = asyncio.Lock()
        self._outcome: asyncio.Future[None] = asyncio.Future()
        self._delivered: dict[TopicPartition, int] = {}
        self._committed: dict[TopicPartition, int] = {}

    def _new_consumer_thread(self) -> SliceThread:
        return SliceThread(self, loop=self.loop, beacon=self.beacon)

    @property
    def rebalancing(self) -> bool:
        return not self._owning.is_set()

    @property
    def failure(self) -> BaseException | None:
        """What the agent raised on its last batch."""
        return self._outcome.exception() if self._outcome.done() else None

    async def pump(self) -> None:
        """Feed the agent until `retire` is called, or raise what the agent raised."""
        while not self._retired:
            fetch = await _run_on(self._thread.thread_loop, self._thread.poll())
            if not self._is_current(fetch):
                continue
            await self._owning.wait()
            if self._is_current(fetch):
                self._delivered = fetch.starts() | self._delivered
            for batch in batches_of(fetch.slices, time.perf_counter()):
                async with self._in_flight:
                    if not self._is_current(fetch):
                        break  # the rest is fetched again from the committed offset, by whoever owns it now
                    await self._run_agent_on(batch)
                    self._delivered.update(batch.ends)
            if self._is_current(fetch):
                self._delivered.update(fetch.positions)

    def _is_current(self, fetch: Fetch) -> bool:
        """Once false, this stays false for that fetch."""
        current = self._thread.current_assignment()
        return not self._retired and current is not None and fetch.assignment is current

    async def _run_agent_on(self, batch: Batch) -> None:
        first = batch.records[0]
        message = ConsumerMessage(first.topic, first.partition, first.offset, 0, 0, None, None, None, None)
        message.value = cast("bytes", batch)
        message.generation_id = self.app.consumer_generation_id
        self._outcome = asyncio.Future()
        await self.callback(message)
        await self._outcome

    def ack(self, _message: Message) -> bool:
        self._outcome.set_result(None)
        return True

    def fail(self, error: BaseException) -> None:
        """Leave the batch in flight unacked, and end `pump` with this error."""
        self._outcome.set_exception(error)

    async def commit(self, *_args: object, **_kwargs: object) -> bool:
        """Commit what was delivered. Faust calls this every second."""
        async with self._committing:
            offsets = dict(self._delivered.items() - self._committed.items())
            if not offsets:
                return False
            try:
                await _run_on(self._thread.thread_loop, self._thread._ensure_consumer().commit(offsets))
            except errors.CommitFailedError:
                log.warning("The group moved on before a commit, so some records may be delivered twice")
                return False
            self._committed.update(offsets)
            return True

    async def take_over(self, assigned: list[TopicPartition]) -> None:
        await self.app.topics.on_partitions_assigned({TP(*partition) for partition in assigned})
        self.app.flow_control.resume()
        self.joined = True
        self._owning.set()
        self.app.metrics.rebalances.inc()
        numbers = [partition.partition for partition in assigned]
        log.info("Reading partitions %s of %s", numbers, self.app.settings.input_topic, extra={"unthrottled": True})

    async def hand_over(self) -> None:
        """Start no more batches, wait for the one in flight and commit, so that the next owner repeats nothing."""
        self._owning.clear()
        async with self._in_flight:
            await self.commit()
            self._delivered.clear()
            self._committed.clear()

    async def retire(self) -> None:
        """Hand over for good: a rebalance that is under way must not start another batch."""
        self._retired = True
        await self.hand_over()

    async def leave(self) -> None:
        """Leave the group, which then need not wait for this member's session to time out."""
        await _run_on(self._thread.thread_loop, self._thread._ensure_consumer().stop())

    def lags(self) -> dict[int, int]:
        """Give each partition's offsets beyond the last delivered record, where the broker has told its end."""
        if (assignment := self._thread.current_assignment()) is None:
            return {}
        ends = {partition: assignment.state_value(partition).highwater for partition in assignment.tps}
        return {
            partition.partition: max(ends[partition] - offset, 0)
            for partition, offset in self._delivered.items()
            if ends.get(partition) is not None
        }

    def verify_event_path(self, now: float, tp: TP) -> None:
        """Faust's stall warnings go by single records. The delivery deadline and the lag stand in for them."""


class _Transport(driver.Transport):
    Consumer = SliceConsumer


class _Undecoded(faust.Schema[Any, Any]):
    """Lets a `Batch` through as the event's value."""

    def loads_key(self, *_args: object, **_kwargs: object) -> None:
        return None

    def loads_value(self, app: object, message: Message, **_kwargs: object) -> object:  # noqa: ARG002 - Faust's name
        return message.value


class _ConsumerOnly(BootStrategy):
    def server(self) -> Iterable[ServiceT]:
        return [self.app.consumer, self.app.agents, self.app.topics]


class SliceApp(faust.App):
    """A Faust app with a consumer and one agent: no tables, web server, producer or data folder."""

    BootStrategy = _ConsumerOnly
    consumer: SliceConsumer
    mundane_level = "debug"

    def __init__(self, settings: WorkerSettings, cluster: Cluster, metrics: Metrics) -> None:
        self.settings = settings
        self.cluster = cluster
        self.metrics = metrics
        super().__init__(settings.group, broker_commit_interval=1, topic_disable_leader=True, store="memory://")
        self.posts = self.topic(settings.input_topic, schema=_Undecoded())

    async def _on_agent_error(self, _agent: object, error: BaseException) -> None:
        """Faust restarts the agent once this returns. The error is to end the process instead."""
        self.consumer.fail(error)
        await self.wait_until_stopped()

    async def on_first_start(self) -> None:
        self.tables._tables_registered.set()  # type: ignore[attr-defined]

    def _new_transport(self) -> _Transport:
        return _Transport(self.conf.broker_consumer, self)
