"""Sends dead letters back to their input topics, once their cause is mended."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator
from dataclasses import replace

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import KafkaError

from ...normalizer.errors import DurulaError
from ...schemas.dead_letters import TIMESTAMP, DeadLetter, original_headers
from ..batch import Batch, Offsets, Outgoing, Record, Slices, batches_of, fetch_into
from ..settings import KafkaSettings
from .cluster import Cluster
from .publisher import Publisher
from .shipment import Refusal

_STOP_SECONDS = 5

# For each input topic and partition of the dead-letter topic, the first offset that no run has dealt with.
Progress = dict[tuple[str, int], int]


async def replay(settings: KafkaSettings) -> Counter[str]:
    """Replay what no earlier run has, up to the end seen now: a letter that dies again cannot make a loop.

    Gives the number of dead letters by what became of them.
    """
    cluster = Cluster(settings)
    await cluster.reach()
    publisher = Publisher(cluster, _refuse)
    # It never joins this group, and only reads from it how far release 0.1.1 had come.
    consumer = AIOKafkaConsumer(
        **cluster.client_options,
        group_id=f"{settings.group}.replay",
        enable_auto_commit=False,
        auto_offset_reset="earliest",
        isolation_level="read_committed",
    )
    try:
        if missing := {*settings.input_topic, settings.dead_letter_topic} - await cluster.topics():
            raise DurulaError(f"there is no topic {' or '.join(sorted(missing))}")
        await cluster.learn_timestamps(settings.input_topic)
        await consumer.start()
        return await _Replay(cluster, consumer, publisher).run()
    except KafkaError as error:
        raise DurulaError(f"Kafka failed: {error}") from None
    finally:
        stops = [asyncio.create_task(consumer.stop()), asyncio.create_task(publisher.close())]
        await asyncio.wait(stops, timeout=_STOP_SECONDS)


class _Replay:
    """Progress is kept in a compacted topic, since Kafka forgets the offsets of a group that has no members."""

    def __init__(self, cluster: Cluster, consumer: AIOKafkaConsumer, publisher: Publisher) -> None:
        self._cluster = cluster
        self._settings = cluster.settings
        self._consumer = consumer
        self._publisher = publisher
        self._progress_topic = f"{self._settings.dead_letter_topic}.replayed"

    async def run(self) -> Counter[str]:
        topics, dead = self._settings.input_topic, self._settings.dead_letter_topic
        await self._cluster.ensure_topic(self._progress_topic, 1, {"cleanup.policy": "compact"})
        marks = await self._read_marks()
        ends = await self._assign(dead, await self._cluster.ensure_topic(dead, 1))
        progress: Progress = {}
        for partition, end in ends.items():
            for topic in topics:
                mark = marks.get(self._key(topic, partition))
                offset = int(mark or await self._consumer.committed(partition) or 0)
                # Past the end, it is that of an earlier topic of the same name.
                progress[topic, partition.partition] = offset if offset <= end else 0
            self._consumer.seek(partition, min(progress[topic, partition.partition] for topic in topics))

        outcomes = Counter({f"sent back to {topic}": 0 for topic in topics})
        async for batch in self._read_until(ends):
            revived = [outcome for record in batch.records if (outcome := _revive(record, progress))]
            await self._publisher.deliver([outcome for outcome in revived if isinstance(outcome, Outgoing)])
            await self._publisher.deliver(self._new_marks(batch.ends, progress))
            outcomes.update(outcome.status if isinstance(outcome, Outgoing) else outcome for outcome in revived)
        return outcomes

    def _key(self, topic: str, partition: TopicPartition) -> bytes:
        return f"{self._settings.group}:{topic}:{partition.partition}".encode()

    async def _read_marks(self) -> dict[bytes | None, bytes | None]:
        ends = await self._assign(self._progress_topic, 1)
        await self._consumer.seek_to_beginning()
        return {record.key: record.value async for batch in self._read_until(ends) for record in batch.records}

    def _new_marks(self, ends: Offsets, progress: Progress) -> list[Outgoing]:
        first_partition = Record(self._progress_topic, 0, 0)
        return [
            Outgoing(first_partition, self._progress_topic, self._key(topic, partition), b"%d" % end, [], "mark")
            for partition, end in ends.items()
            for topic in self._settings.input_topic
            if end > progress[topic, partition.partition]
        ]

    async def _assign(self, topic: str, count: int) -> Offsets:
        """Read this topic from now on, and give its ends."""
        partitions = [TopicPartition(topic, number) for number in range(count)]
        self._consumer.assign(partitions)
        return dict(await self._consumer.end_offsets(partitions))

    async def _read_until(self, ends: Offsets) -> AsyncIterator[Batch]:
        consumer, patience = self._consumer, self._settings.delivery_timeout
        progress_at = time.monotonic()
        while unfinished := [partition for partition, end in ends.items() if await consumer.position(partition) < end]:
            fetched: Slices = {}
            await fetch_into(fetched, consumer, *unfinished)
            slices = {
                partition: [record for record in records if record.offset < ends[partition]]
                for partition, records in fetched.items()
            }
            for batch in batches_of(slices, time.perf_counter()):
                yield batch
                progress_at = time.monotonic()
            if time.monotonic() - progress_at > patience:
                raise DurulaError(f"nothing came from {unfinished[0].topic} for {patience:g} s; run it again")


def _revive(record: Record, progress: Progress) -> Outgoing | str | None:
    """Give the record as it first came, or why it stays where it is, or None if an earlier run has dealt with it."""
    if record.letter:
        return f"skipped: {record.letter.reason}"
    letter = DeadLetter.from_headers(record.headers)
    if letter is None:
        return "skipped: not Durula's dead letters"
    topic = letter.origin["topic"]
    if (topic, record.partition) not in progress:
        return "skipped: from another input topic"
    if record.offset < progress[topic, record.partition]:
        return None
    if letter.content_dropped:
        return "skipped: their content was not kept"
    source = replace(record, topic=topic, partition=letter.origin["partition"], offset=letter.origin["offset"])
    headers = original_headers(record.headers)
    if (original := dict(headers).get(TIMESTAMP)) and original.isdigit():
        source.timestamp = int(original)
        headers = [header for header in headers if header[0] != TIMESTAMP]
    key = None if letter.key_added else record.key
    return Outgoing(source, topic, key, record.value, headers, f"sent back to {topic}")


def _refuse(record: Outgoing, refusal: Refusal) -> Outgoing:
    advice = "; raise DURULA_MAX_MESSAGE_BYTES or the topic's max.message.bytes" if refusal == "too large" else ""
    raise DurulaError(f"the dead letter from {record.source} is {refusal} for its topic{advice}")
