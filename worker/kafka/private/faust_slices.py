"""A Faust app whose events are batches of partition slices. It builds on Faust's and aiokafka's private API.

Stock Faust makes several tasks for each record, and commits offsets whose output was never delivered. Here the agent
gets one batch at a time, and the next only when it has acked that one. So what is acked has no holes, the work in
flight is bounded, and a rebalance or a shutdown has just one batch to wait for.
"""

import asyncio
import logging
import time
from collections.abc import Iterable
from typing import Any, cast

import faust
from aiokafka import TopicPartition, errors
from aiokafka.consumer.subscription_state import Assignment
from faust.app.base import BootStrategy
from faust.transport.drivers import aiokafka as driver
from faust.types import TP, ConsumerMessage, Message
from mode import ServiceT

from ...batch import Batch, Offsets, batches_of
from ...monitoring.metrics import WorkerMetrics
from ...settings import WorkerSettings
from ..cluster import RETRY_SECONDS, Cluster, is_passing
from ..publisher import Delivery
from .consumer_thread import Fetch, SliceThread

log = logging.getLogger(__name__)


class SliceConsumer(driver.Consumer):
    """Hands batches to the agent in lockstep, and commits no further than the last that it acked."""

    app: "SliceApp"
    _thread: SliceThread
    mundane_level = "debug"

    def __init__(self, *args: Any, **kwargs: Any) -> None:  # noqa: ANN401 - passed on to Faust
        super().__init__(*args, **kwargs)
        self.joined = False
        self._retired = False
        self._taking_over: asyncio.Task[None] | None = None
        # The assignment whose records may be worked on.
        self._owned: Assignment | None = None
        # Held from handing a batch to the agent until its ack.
        self._in_flight = asyncio.Lock()
        self._committing = asyncio.Lock()
        self._outcome: asyncio.Future[None] = asyncio.Future()
        # What went wrong where no one waits: in a commit on Faust's timer, or in a rebalance.
        self._background_errors: asyncio.Queue[Exception] = asyncio.Queue()
        self._delivered: Offsets = {}
        self._committed: Offsets = {}
        self._fetched_at: dict[TopicPartition, float] = {}

    def _new_consumer_thread(self) -> SliceThread:
        return SliceThread(self, loop=self.loop, beacon=self.beacon)

    @property
    def rebalancing(self) -> bool:
        return self._owned is None

    @property
    def failure(self) -> BaseException | None:
        """What the agent raised on its last batch."""
        return self._outcome.exception() if self._outcome.done() else None

    async def pump(self) -> None:
        """Feed the agent until `retire` is called, or raise what the agent raised."""
        while not self._retired:
            fetch = await self._thread.run(self._thread.poll())
            for batch in self._batches_of(fetch):
                async with self._in_flight:
                    if not self._owns(fetch.assignment):
                        break  # the rest is fetched again from the committed offset, by whoever owns it now
                    await self._run_agent_on(batch)
                    self._delivered.update(batch.ends)

    def _batches_of(self, fetch: Fetch) -> list[Batch]:
        """The last batch ends where the fetch does, and is empty if only transaction markers were passed."""
        now = time.perf_counter()
        batches = list(batches_of(fetch.slices, now))
        reached = self._delivered | {partition: records[-1].offset + 1 for partition, records in fetch.slices.items()}
        if beyond := dict(fetch.positions.items() - reached.items()):
            batches = batches or [Batch(now)]
            batches[-1].ends.update(beyond)
        return batches

    def _owns(self, assignment: Assignment | None) -> bool:
        return assignment is not None and assignment is self._owned is self._thread.current_assignment()

    async def _run_agent_on(self, batch: Batch) -> None:
        (topic, partition), end = next(iter(batch.ends.items()))
        message = ConsumerMessage(topic, partition, end, 0, 0, None, None, None, None)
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

    def start_over(self) -> None:
        """Drop all that was fetched, and go on from the committed offsets of whatever the group assigns next."""
        self._owned = None
        self._thread.rejoin()

    def report(self, error: Exception) -> None:
        self._background_errors.put_nowait(error)

    async def watch_background(self) -> None:
        """Raise the first error that is reported. To crash Faust instead would take the consumer from the drain."""
        raise await self._background_errors.get()

    async def commit(self, *_args: object, **_kwargs: object) -> bool:
        """Faust calls this every second."""
        try:
            return await self._commit_delivered()
        except errors.KafkaError as error:
            self.report(error)
            return False

    async def _commit_delivered(self) -> bool:
        """Commit what was delivered, unless its transaction has."""
        async with self._committing:
            offsets = dict(self._delivered.items() - self._committed.items())
            if not offsets or self.app.delivery.commits_offsets:
                return False
            try:
                await self._thread.run(self._thread.kafka.commit(offsets))
            except errors.CommitFailedError:
                log.warning("The group moved on before a commit, so some records may be delivered twice")
                return False
            self._committed.update(offsets)
            return True

    def take_over(self, assignment: Assignment) -> None:
        if not self._retired:
            self._taking_over = asyncio.create_task(self._take_over(assignment))

    async def _take_over(self, assignment: Assignment) -> None:
        partitions = sorted(assignment.tps)
        try:
            while (offsets := await self._try_to_claim(partitions)) is None:  # noqa: ASYNC110 - it asks the broker
                await asyncio.sleep(RETRY_SECONDS)
            await self.app.topics.on_partitions_assigned({TP(*partition) for partition in partitions})
            self.app.flow_control.resume()
            self._owned, self.joined = assignment, True
            self._fetched_at = dict.fromkeys(partitions, time.time())
            await self._thread.run(self._thread.start_at(assignment, offsets))
        except Exception as error:  # noqa: BLE001 - no one awaits this task
            self.report(error)
            return
        self.app.metrics.rebalances.inc()
        for topic in self.app.settings.input_topic:
            numbers = [partition.partition for partition in partitions if partition.topic == topic]
            log.info("Reading partitions %s of %s", numbers, topic)

    async def _try_to_claim(self, partitions: list[TopicPartition]) -> Offsets | None:
        """Give the offsets to start from. Earlier owners are fenced first, so that these cannot move any more."""
        thread, delivery = self._thread, self.app.delivery
        try:
            await delivery.take_over(partitions)
            committed = await thread.run(thread.committed(partitions))
            first = await thread.run(thread.first_offsets([each for each in partitions if each not in committed]))
            # The first offsets are committed at once, or `latest` would move on with each restart.
            await delivery.deliver([], first)
        except errors.KafkaError as error:
            if not is_passing(error):
                raise
            log.warning("Taking over partitions failed, and is tried again: %s", error)
            return None
        self._committed, self._delivered = committed, committed | first
        await self._commit_delivered()
        return dict(self._delivered)

    async def hand_over(self) -> None:
        """Start no more batches, wait for the one in flight and commit, so that the next owner repeats nothing."""
        self._owned = None
        if self._taking_over:
            self._taking_over.cancel()
        async with self._in_flight:
            await self._commit_delivered()
            self._delivered, self._committed = {}, {}

    async def retire(self) -> None:
        """Hand over for good: a rebalance that is under way must not start another batch."""
        self._retired = True
        await self.hand_over()

    async def leave(self) -> None:
        """Leave the group, which then need not wait for this member's session to time out."""
        await self._thread.run(self._thread.kafka.stop())

    def lags(self) -> Offsets:
        """Give each partition's readable offsets beyond the last delivered record, where the broker has told them."""
        if (owned := self._owned) is None:
            return {}
        # Records of a transaction that is still open lie past the last stable offset, and cannot be read yet.
        ends = {partition: owned.state_value(partition).lso for partition in owned.tps}
        return {each: max(end - self._delivered[each], 0) for each, end in ends.items() if end is not None}

    def seconds_without_a_fetch(self) -> float:
        """Give the longest that a partition has gone without a good fetch. An empty one counts."""
        if (owned := self._owned) is None:
            return 0
        self._fetched_at = {
            each: max(at, self._thread.fetched_at(owned, each)) for each, at in self._fetched_at.items()
        }
        now = time.time()
        return now - min(self._fetched_at.values(), default=now)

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

    def __init__(self, settings: WorkerSettings, cluster: Cluster, delivery: Delivery, metrics: WorkerMetrics) -> None:
        self.settings = settings
        self.cluster = cluster
        self.delivery = delivery
        self.metrics = metrics
        super().__init__(settings.group, broker_commit_interval=1, topic_disable_leader=True, store="memory://")
        self.posts = self.topic(*settings.input_topic, schema=_Undecoded())

    async def _on_agent_error(self, _agent: object, error: BaseException) -> None:
        """Faust restarts the agent once this returns. The error is to end the process instead."""
        self.consumer.fail(error)
        await self.wait_until_stopped()

    async def on_first_start(self) -> None:
        self.tables._tables_registered.set()  # type: ignore[attr-defined]

    def _new_transport(self) -> _Transport:
        return _Transport(self.conf.broker_consumer, self)
