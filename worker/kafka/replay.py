"""Sends dead letters back to the input topic, once their cause is mended."""

import asyncio
import time
from collections import Counter
from dataclasses import replace

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition
from aiokafka.errors import KafkaError

from ...normalizer.errors import DurulaError
from ...schemas.dead_letters import DeadLetter, original_headers
from ..batch import Outgoing, Slices, batches_of, fetch_into
from ..settings import KafkaSettings
from .cluster import Cluster
from .publisher import Publisher

SENT = "sent back"
_NOT_A_LETTER = "skipped: not Durula's dead letters"
_OTHER_TOPIC = "skipped: from another input topic"


async def replay(settings: KafkaSettings) -> Counter[str]:
    """Replay what no earlier run has, up to the end seen now: a letter that dies again cannot make a loop.

    Gives the number of dead letters by what became of them.
    """
    cluster = Cluster(settings)
    await cluster.reach()
    publisher = Publisher(cluster, settings, _refuse_to_shrink)
    # The group holds only the offsets of past runs. It has no members, so there is no rebalance to wait for.
    consumer = AIOKafkaConsumer(
        **cluster.client_options,
        group_id=f"{settings.group}.replay",
        enable_auto_commit=False,
        auto_offset_reset="earliest",
        isolation_level="read_committed",
    )
    try:
        if missing := {settings.input_topic, settings.dead_letter_topic} - await cluster.topics():
            raise DurulaError(f"there is no topic {' or '.join(sorted(missing))}")
        await consumer.start()
        count = await cluster.count_partitions(settings.dead_letter_topic)
        partitions = [TopicPartition(settings.dead_letter_topic, number) for number in range(count)]
        consumer.assign(partitions)
        return await _send_back(consumer, publisher, await _ends(consumer, settings.delivery_timeout), settings)
    except KafkaError as error:
        raise DurulaError(f"Kafka failed: {error}") from None
    finally:
        await asyncio.wait([asyncio.create_task(consumer.stop()), asyncio.create_task(publisher.close())], timeout=5)


async def _ends(consumer: AIOKafkaConsumer, seconds: float) -> dict[TopicPartition, int]:
    """Take the ends from the first fetches. Asked for outright, Tansu gives the start of its last batch."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        ends = {partition: consumer.last_stable_offset(partition) for partition in consumer.assignment()}
        if None not in ends.values():
            return ends
        await asyncio.sleep(0.05)
    await consumer.getmany()  # raises the cause, if the broker gave one
    raise DurulaError(f"could not read the dead-letter topic within {seconds:g} s")


async def _send_back(
    consumer: AIOKafkaConsumer, publisher: Publisher, ends: dict[TopicPartition, int], settings: KafkaSettings
) -> Counter[str]:
    outcomes: Counter[str] = Counter()
    progress_at = time.monotonic()
    while unfinished := [partition for partition, end in ends.items() if await consumer.position(partition) < end]:
        fetched: Slices = {}
        await fetch_into(fetched, consumer, *unfinished)
        slices = {
            partition: [record for record in records if record.offset < ends[partition]]
            for partition, records in fetched.items()
        }
        for batch in batches_of(slices, time.perf_counter()):
            revived = [_revive(record, settings.input_topic) for record in batch.records]
            await publisher.publish([record for record in revived if isinstance(record, Outgoing)])
            if ends_of_ours := _ends_of_ours(batch.records, revived):
                await consumer.commit(ends_of_ours)
            outcomes.update(SENT if isinstance(record, Outgoing) else record for record in revived)
            progress_at = time.monotonic()
        if time.monotonic() - progress_at > settings.delivery_timeout:
            raise DurulaError(f"no dead letter came for {settings.delivery_timeout:g} s; run it again for the rest")
    return outcomes


def _ends_of_ours(records: list[ConsumerRecord], revived: list[Outgoing | str]) -> dict[TopicPartition, int]:
    """Progress goes by this input topic's letters alone, so that a run for the wrong topic uses none up."""
    return {
        TopicPartition(record.topic, record.partition): record.offset + 1
        for record, outcome in zip(records, revived, strict=True)
        if outcome not in (_NOT_A_LETTER, _OTHER_TOPIC)
    }


def _revive(record: ConsumerRecord, topic: str) -> Outgoing | str:
    """Give the record as it first came, or why it stays where it is."""
    letter = DeadLetter.from_headers(record.headers)
    if letter is None:
        return _NOT_A_LETTER
    if letter.origin["topic"] != topic:
        return _OTHER_TOPIC
    if letter.content_dropped:
        return "skipped: too large to have kept their content"
    source = replace(record, partition=letter.origin["partition"])
    return Outgoing(source, topic, record.key, record.value, original_headers(record.headers), SENT)


def _refuse_to_shrink(record: Outgoing) -> Outgoing:
    raise DurulaError(
        f"the dead letter at offset {record.source.offset} is too large for {record.topic}; "
        "raise DURULA_MAX_MESSAGE_BYTES or the topic's max.message.bytes"
    )
