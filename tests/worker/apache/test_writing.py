"""What a topic refuses or would delete, and what is written in its place."""

import json
import time

import pytest

from tests.worker.brokers import wait_until

both_deliveries = pytest.mark.parametrize("delivery", ["at-least-once", "exactly-once"])
ORIGINAL = "durula.origin.timestamp"
COMPACTED = {"cleanup.policy": "compact"}
FOR_EVER = {"retention.ms": -1, "message.timestamp.after.max.ms": 2**63 - 1}
POST = {"text": "slm"}


def days_ago(days):
    return int((time.time() - days * 86_400) * 1000)


def assert_stamped_anew(message, original):
    assert abs(message.timestamp()[1] - days_ago(0)) < 600_000
    assert [value for name, value in message.headers() if name == ORIGINAL] == [b"%d" % original]


def test_timestamp_is_kept_unless_it_would_expire_within_a_day_or_be_refused(pipeline):
    kept, expiring, expired, ahead = stamps = [days_ago(days) for days in (5.9, 6.1, 400, -1)]
    pipeline.create_topics(1, input=FOR_EVER)
    for stamp in stamps:
        pipeline.send(POST, b"not json", timestamp=stamp)
    pipeline.start()

    for topic in (pipeline.output, pipeline.dead):
        first, *others = pipeline.reader(topic).at_least(4)
        assert first.timestamp()[1] == kept
        assert ORIGINAL not in dict(first.headers() or ())
        for message, original in zip(others, (expiring, expired, ahead), strict=True):
            assert_stamped_anew(message, original)


def test_backfill_outlives_retention(pipeline):
    old = days_ago(400)
    pipeline.create_topics(1, input=FOR_EVER).send(POST, timestamp=old)
    worker = pipeline.start()
    worker.wait_for_metric("durula_posts_total", 1)
    # Once the broker has deleted this record, it has looked at the result too.
    pipeline.producer.produce(pipeline.dead, b"", timestamp=old)
    pipeline.producer.flush()
    wait_until(lambda: pipeline.broker.earliest(pipeline.dead) == 1, "retention to run")

    assert pipeline.broker.earliest(pipeline.output) == 0


def test_topic_that_keeps_all_keeps_an_old_timestamp(pipeline):
    pipeline.create_topics(1, input=FOR_EVER, output=FOR_EVER).send(POST, timestamp=(old := days_ago(400)))
    pipeline.start()
    assert pipeline.reader(pipeline.output).at_least(1)[0].timestamp()[1] == old


@both_deliveries
def test_timestamp_that_is_refused_unforeseen_gives_way(pipeline, delivery):
    pipeline.create_topics(1).start(delivery=delivery).wait_until_ready()
    pipeline.broker.configure(pipeline.output, {"message.timestamp.before.max.ms": 3_600_000})
    pipeline.send(POST, timestamp=(old := days_ago(1)))
    assert_stamped_anew(pipeline.reader(pipeline.output).at_least(1)[0], old)


@pytest.mark.parametrize("retention_ms", [-1, 86_400_000])
def test_replay_gives_back_the_first_timestamp_where_it_can_stay(pipeline, replay, retention_ms):
    pipeline.create_topics(1, input=FOR_EVER).send(b"not json", timestamp=(old := days_ago(400)))
    worker = pipeline.start()
    pipeline.dead_letters(1)
    assert worker.terminate() == 0
    pipeline.broker.configure(pipeline.input, {"retention.ms": retention_ms})
    replay(pipeline)

    again = pipeline.reader(pipeline.input).until(lambda found: found and found[-1].offset() == 1, "the letter")[-1]
    if retention_ms < 0:
        assert (again.timestamp()[1], again.headers()) == (old, None)
    else:
        assert_stamped_anew(again, old)


@both_deliveries
def test_keyless_record_for_compacted_topics_costs_that_record(pipeline, replay, shipped_schema, delivery):
    pipeline.create_topics(1, output=COMPACTED, dead=COMPACTED).send_numbered(50)
    pipeline.send(POST, POST)
    pipeline.send_numbered(50)
    worker = pipeline.start(delivery=delivery)

    assert pipeline.assert_all_arrive() == 0
    for letter, offset in zip(pipeline.dead_letters(2), (50, 51), strict=True):
        headers = {name: value.decode() for name, value in letter.headers()}
        shipped_schema("dead-letter").validate(headers)
        assert (headers["durula.reason"], json.loads(letter.value())) == ("result_refused", POST)
        assert letter.key().decode() == f"{pipeline.input} partition 0 offset {offset}"
    assert worker.terminate() == 0
    replay(pipeline)
    assert pipeline.reader(pipeline.input).at_least(104)[-1].key() is None


@both_deliveries
def test_topic_with_a_lower_size_limit_gets_every_post_in_order(pipeline, delivery):
    pipeline.create_topics(1, output={"max.message.bytes": 10_000}).send_numbered(100)
    pipeline.send_numbered(1, text="cok " * 500)
    pipeline.send({"text": "cok " * 5000})
    pipeline.send_numbered(100)
    worker = pipeline.start(delivery=delivery)

    assert pipeline.assert_all_arrive() == 0
    assert [result["omitted"] for result in pipeline.results(201) if "omitted" in result] == [["edits"]]
    assert dict(pipeline.dead_letters(1)[0].headers())["durula.reason"] == b"result_too_large"
    assert "lower DURULA_MAX_MESSAGE_BYTES" in worker.log


def test_no_request_is_larger_than_event_hubs_takes(pipeline):
    # One batch of 4 partitions, whose results have over half a megabyte for each.
    pipeline.create_topics(4).send_numbered(8, text="cok " * 3000)
    worker = pipeline.start()
    assert pipeline.assert_all_arrive() == 0
    assert sum(len(message.value()) for message in pipeline.reader(pipeline.output).messages) > 2_000_000
    assert "WARNING" not in worker.log.partition("Reading partitions")[2]
