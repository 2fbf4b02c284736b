"""At-least-once delivery, in order for each key."""

import json
from collections import defaultdict

import pytest

from tests.worker.brokers import PATIENCE_SECONDS
from tests.worker.stand_ins import BreaksTheBatchOnSecrets


def test_fatal_error_exits_non_zero_and_commits_nothing_unsent(faulty):
    faulty.create_topics().send_numbered(100)
    worker = faulty.start(BreaksTheBatchOnSecrets)
    faulty.assert_all_arrive()
    faulty.send_numbered(50, text="gizli bilgi")

    assert worker.exit_status() == 1
    assert faulty.committed() == 100
    assert "in counting_usage" in worker.log.partition("Traceback")[2]
    assert worker.log.endswith("RuntimeError\n")
    assert "gizli" not in worker.log


def test_output_topic_with_another_partition_count(faulty):
    faulty.create_topics(4, output_partitions=3).send_numbered(400)
    for partition in range(4):
        faulty.send({"id": str(400 + partition), "text": "slm"}, partition=partition)
    # librdkafka shows where Kafka's default partitioner puts each key.
    faulty.broker.create_topic("reference", 3)
    producer = faulty.broker.producer(partitioner="murmur2")
    for number in range(20):
        producer.produce("reference", b"", b"key-%d" % number)
    producer.flush(PATIENCE_SECONDS)
    expected = {message.key(): {message.partition()} for message in faulty.reader("reference").at_least(20)}
    faulty.start()

    found = defaultdict(set)
    for message in faulty.reader(faulty.output).at_least(404):
        if message.key() is None:
            assert message.partition() == json.loads(message.value())["origin"]["partition"] % 3
        else:
            found[message.key()].add(message.partition())
    assert found == expected


def test_offsets_lost_to_retention_are_logged_and_counted(faulty):
    faulty.create_topics(1).send_numbered(10)
    faulty.broker.commit(faulty.group, faulty.input, 0, 10)
    # This broker keeps about 5 MB of a partition.
    for number in range(10, 26):
        faulty.send({"id": str(number), "text": "slm", "padding": "x" * 400_000})
    earliest = faulty.reader(faulty.input).at_least(1)[0].offset()
    assert earliest > 10

    second = faulty.start()
    second.wait_for_metric("durula_posts_total", 26 - earliest)
    assert second.metric("durula_offsets_lost_total") == earliest - 10
    assert f"Retention deleted offsets 10 to {earliest - 1} of partition 0" in second.log


@pytest.mark.parametrize("codec", ["gzip", "snappy", "lz4", "zstd"])
def test_compressed_input_is_read_and_output_is_compressed(faulty, codec):
    faulty.create_topics(1).send_numbered(500, producer=faulty.broker.producer(**{"compression.type": codec}))
    faulty.start(compression=codec)
    assert faulty.assert_all_arrive() == 0
    plain_bytes = sum(len(message.value()) for message in faulty.reader(faulty.output).messages)
    assert faulty.broker.bytes_to_read(faulty.output, 500) < plain_bytes / 3
