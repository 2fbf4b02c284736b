"""At-least-once delivery, in order for each key, through the failures of workers."""

import json
from collections import defaultdict

import pytest

from tests.worker.brokers import PATIENCE_SECONDS, wait_until
from tests.worker.pipelines import SLOW_DURULA
from tests.worker.stand_ins import BreaksTheWorkerOnSecrets


def test_kill_9_loses_nothing(pipeline):
    pipeline.create_topics().send_numbered(12_000)
    first = pipeline.spawn(SLOW_DURULA)
    wait_until(pipeline.committed, "a first commit")
    first.kill()
    assert pipeline.committed() < pipeline.sent

    pipeline.start()
    assert pipeline.assert_all_arrive() < pipeline.sent


def test_sigterm_drains_commits_and_leaves_no_duplicates(pipeline):
    pipeline.create_topics().send_numbered(12_000)
    first = pipeline.spawn(SLOW_DURULA)
    first.wait_for_metric("durula_posts_total", 1)
    assert first.terminate() == 0
    committed = pipeline.committed()
    assert 0 < committed < pipeline.sent
    assert len(pipeline.results(committed)) == committed

    second = pipeline.start()
    assert pipeline.assert_all_arrive() == 0
    assert second.terminate() == 0
    assert pipeline.committed() == pipeline.sent


def test_second_worker_joins_and_leaves(pipeline):
    pipeline.create_topics()
    # On a busy machine a rebalance could outlast a short session, and an expelled member makes duplicates.
    first = pipeline.spawn(SLOW_DURULA, session_timeout=6).wait_until_ready()
    second = pipeline.spawn(SLOW_DURULA, session_timeout=6)

    def feed_until(condition):
        def fed():
            if pipeline.sent - first.metric("durula_posts_total") < 5000:
                pipeline.send_numbered(300)
            return condition()

        first.wait_for(fed, "a rebalance")

    feed_until(lambda: second.metric("durula_posts_total") and len(first.samples("durula_lag_records")) == 2)
    assert second.terminate() == 0
    feed_until(lambda: len(first.samples("durula_lag_records")) == 4)
    pipeline.send_numbered(300)

    assert pipeline.assert_all_arrive() == 0
    assert first.metric("durula_rebalances_total") >= 3


def test_fatal_error_exits_non_zero_and_commits_nothing_unsent(faulty):
    faulty.create_topics().send_numbered(100)
    worker = faulty.start(BreaksTheWorkerOnSecrets)
    faulty.assert_all_arrive()
    faulty.send_numbered(50, text="gizli bilgi")

    assert worker.exit_status() == 1
    assert faulty.committed() == 100
    assert "in serialize" in worker.log.partition("Traceback")[2]
    assert worker.log.endswith("RuntimeError\n")
    assert "gizli" not in worker.log

    faulty.start()
    assert faulty.assert_all_arrive() == 0


def test_input_with_offset_gaps_is_committed_to_its_end(pipeline):
    pipeline.create_topics(1)
    producer = pipeline.broker.producer(**{"transactional.id": pipeline.group})
    producer.init_transactions(PATIENCE_SECONDS)
    for _ in range(5):
        producer.begin_transaction()
        pipeline.send_numbered(40, producer=producer)
        producer.commit_transaction(PATIENCE_SECONDS)
    worker = pipeline.start()

    assert pipeline.assert_all_arrive() == 0
    last = pipeline.results(200)[-1]["origin"]["offset"]
    assert last > 199, "the transactions' markers should have left gaps"
    wait_until(lambda: pipeline.committed() > last, "a commit past the last post")
    worker.wait_for_partitions(1)
    worker.wait_for(lambda: worker.metric("durula_lag_records") == 0, "no lag")
    assert worker.metric("durula_offsets_lost_total") == 0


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
    first = faulty.start()
    faulty.assert_all_arrive()
    assert first.terminate() == 0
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


def test_a_backlog_of_large_compressed_records_is_unpacked_a_little_at_a_time(pipeline):
    count, size = 600, 500_000
    producer = pipeline.broker.producer(**{"compression.type": "zstd", "linger.ms": 0})
    pipeline.create_topics(1).send_numbered(count, text="a" * size, producer=producer)
    worker = pipeline.spawn(compression="zstd")

    worker.wait_for_metric("durula_dead_letters_total", count)
    assert worker.megabytes("VmHWM") < count * size / 1e6
