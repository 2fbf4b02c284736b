"""Where reading starts, what it skips, and what counts as lag."""

import time
from datetime import UTC, datetime

import pytest

from tests.worker.brokers import PATIENCE_SECONDS, wait_until
from tests.worker.raw_batches import batch_of, send_raw


@pytest.mark.parametrize("delivery", ["at-least-once", "exactly-once"])
def test_aborted_input_is_skipped_and_an_open_transaction_is_no_lag(pipeline, delivery):
    producer = pipeline.create_topics(1).broker.transactional_producer(pipeline.group)

    def send_unwanted():
        producer.begin_transaction()
        for _ in range(40):
            producer.produce(pipeline.input, b'{"id": "999", "text": "slm"}')
        producer.flush(PATIENCE_SECONDS)

    for _ in range(3):
        producer.begin_transaction()
        pipeline.send_numbered(40, producer=producer)
        producer.commit_transaction(PATIENCE_SECONDS)
        send_unwanted()
        producer.abort_transaction(PATIENCE_SECONDS)
    send_unwanted()
    worker = pipeline.start(delivery=delivery)

    assert pipeline.assert_all_arrive() == 0
    records_and_markers = 6 * 41
    wait_until(lambda: pipeline.committed() == records_and_markers, "a commit up to the open transaction")
    worker.wait_for_partitions(1)
    worker.wait_for(lambda: worker.metric("durula_lag_records") == 0, "no lag")
    assert worker.metric("durula_posts_total") == pipeline.sent


def test_header_name_in_cp1254_costs_one_record_and_is_mended_by_replay(pipeline, replay):
    good = b'{"id": "good", "text": "slm"}'
    pipeline.create_topics(1)
    send_raw(pipeline, batch_of([(good, []), (b'{"text": "slm"}', [("başlık".encode("cp1254"), b"1")]), (good, [])]))
    pipeline.start()

    assert [result["origin"]["offset"] for result in pipeline.results(2)] == [0, 2]
    (letter,) = pipeline.dead_letters(1)
    assert (dict(letter.headers())["durula.reason"], letter.value()) == (b"bad_header", b'{"text": "slm"}')
    replay(pipeline)
    assert pipeline.reader(pipeline.output).at_least(3)[2].headers() == [("ba\ufffdl\ufffdk", b"1")]


@pytest.mark.parametrize("delivery", ["at-least-once", "exactly-once"])
def test_latest_is_fixed_at_the_first_start(pipeline, delivery):
    pipeline.create_topics(2).send_numbered(10)
    assert pipeline.start(start_at="latest", delivery=delivery).wait_until_ready().terminate() == 0
    pipeline.send({"id": "new", "text": "slm"})
    pipeline.start(start_at="latest", delivery=delivery)
    assert [result["id"] for result in pipeline.results(1)] == ["new"]


def test_start_at_a_time_binds_only_partitions_that_are_not_committed(pipeline):
    now = int(time.time())
    pipeline.create_topics(3)
    for partition, hours_ago in [(0, 5), (0, 3), (0, 1), (1, 5), (2, 6), (2, 5)]:
        post = {"id": f"{partition}-{hours_ago}", "text": "slm"}
        pipeline.send(post, partition=partition, timestamp=(now - hours_ago * 3600) * 1000)
    pipeline.broker.commit(pipeline.group, pipeline.input, 2, 1)
    pipeline.start(start_at=datetime.fromtimestamp(now - 4 * 3600, UTC).isoformat())

    wait_until(lambda: pipeline.committed() == 6, "all to be committed")
    assert {result["id"] for result in pipeline.results(3)} == {"0-3", "0-1", "2-5"}


def test_offset_past_the_end_does_not_read_the_partition_again(pipeline):
    pipeline.create_topics(1).send_numbered(50)
    pipeline.broker.commit(pipeline.group, pipeline.input, 0, 80)
    pipeline.start().wait_for_log("past the end")
    pipeline.send({"id": "new", "text": "slm"})
    assert [result["id"] for result in pipeline.results(1)] == ["new"]


def test_missing_topics_are_created_with_the_partitions_of_the_input(pipeline):
    pipeline.broker.create_topic(pipeline.input, 3)
    pipeline.start().wait_until_ready()
    assert [len(pipeline.broker.describe(topic)) for topic in (pipeline.output, pipeline.dead)] == [3, 3]


def test_deleted_input_topic_stays_deleted_and_fails_readiness(pipeline):
    worker = pipeline.create_topics(1).start(create_topics=False).wait_until_ready()
    pipeline.broker.admin.delete_topics([pipeline.input])[pipeline.input].result(PATIENCE_SECONDS)

    worker.wait_for(lambda: worker.get("/readyz") == (503, f"topic {pipeline.input} is missing\n"), "unreadiness")
    time.sleep(3)
    assert pipeline.broker.describe(pipeline.input) is None


@pytest.mark.parametrize(
    ("count", "value", "headers", "most_megabytes"),
    [(600, b"a" * 500_000, [], 100), (1000, b"{}", [("a", b"a" * 900_000)], 100), (3, b"[" * 100_000_000, [], 500)],
    ids=["values", "headers", "huge"],
)
def test_large_compressed_records_are_unpacked_a_little_at_a_time(pipeline, count, value, headers, most_megabytes):
    worker = pipeline.create_topics(1).spawn(compression="zstd", max_message_bytes=100_000).wait_until_ready()
    before = worker.megabytes("VmHWM")
    send_raw(pipeline, *[batch_of([(value, headers)], compressed=True)] * count)

    worker.wait_for_metric("durula_dead_letters_total", count)
    assert worker.megabytes("VmHWM") - before < most_megabytes
