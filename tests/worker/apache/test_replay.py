"""`durula replay`."""

import json

from tests.worker.brokers import PATIENCE_SECONDS, free_port
from tests.worker.pipelines import environment


def test_dead_letters_go_back_once_as_they_came(pipeline, replay):
    pipeline.create_topics().send_numbered(300)
    pipeline.send({"id": "300", "text": "slm"}, key=b"user-7", headers=[("trace", b"abc")], partition=2)
    pipeline.sent += 1
    mistaken = pipeline.start(text_field="body")
    pipeline.dead_letters(301)
    assert mistaken.terminate() == 0

    assert replay(pipeline) == f"301 sent back to {pipeline.input}\n"
    sent = [
        (each.partition(), each.key(), each.value(), each.headers())
        for each in pipeline.broker.read(pipeline.input, 602)
    ]
    for partition in range(4):
        own = [record for record in sent if record[0] == partition]
        assert own[: len(own) // 2] == own[len(own) // 2 :]
    assert replay(pipeline) == f"0 sent back to {pipeline.input}\n"


def test_replay_stops_at_the_end_that_it_saw_though_its_letters_die_again(pipeline, replay):
    pipeline.create_topics().send_numbered(3000)
    worker = pipeline.start(text_field="body")
    pipeline.dead_letters(3000)

    assert replay(pipeline) == f"3000 sent back to {pipeline.input}\n"
    worker.wait_for_metric("durula_dead_letters_total", 6000)
    assert [name for name, _ in pipeline.dead_letters(6000)[-1].headers()].count("durula.reason") == 1


def test_records_that_cannot_go_back_are_counted(pipeline, replay):
    pipeline.create_topics(1).send(b"x" * 5000)
    pipeline.start(max_message_bytes=2000)
    (bare,) = pipeline.dead_letters(1)
    foreign = dict(bare.headers()) | {"durula.origin.topic": b"elsewhere"}
    pipeline.producer.produce(pipeline.dead, json.dumps({"text": "slm"}), headers=foreign)
    pipeline.producer.produce(pipeline.dead, b"a stray record")
    pipeline.producer.flush()

    assert replay(pipeline).splitlines() == [
        f"0 sent back to {pipeline.input}",
        "1 skipped: their content was not kept",
        "1 skipped: from another input topic",
        "1 skipped: not Durula's dead letters",
    ]


def test_replay_without_its_topic_or_its_broker_fails_in_one_line(pipeline, durula):
    for settings, message in [({}, "there is no topic"), ({"brokers": f"127.0.0.1:{free_port()}"}, "cannot reach")]:
        done = durula("replay", env=environment(pipeline.settings | settings))
        assert done.returncode == 2
        assert done.stderr.startswith(f"durula: {message}")
        assert done.stderr.count("\n") == 1


def test_each_letter_returns_to_its_own_topic_in_whichever_runs(pipeline, replay):
    other = f"{pipeline.input}.other"
    pipeline.create_topics(1).broker.create_topic(other, 1)
    worker = pipeline.start(input_topic=f"{pipeline.input}, {other}")
    for count, topic in enumerate([other, pipeline.input, other], 1):
        pipeline.send(topic.encode(), topic=topic)
        pipeline.dead_letters(count)
    assert worker.terminate() == 0

    assert replay(pipeline).startswith(f"1 sent back to {pipeline.input}\n")
    both = replay(pipeline, input_topic=f"{pipeline.input},{other}")
    assert both == f"0 sent back to {pipeline.input}\n2 sent back to {other}\n"
    assert [message.value() for message in pipeline.reader(other).at_least(4)] == [other.encode()] * 4


def test_replay_outlives_the_offsets_of_its_group(pipeline, replay):
    pipeline.create_topics(1).send_numbered(10)
    mistaken = pipeline.start(text_field="body")
    pipeline.dead_letters(10)
    assert mistaken.terminate() == 0
    # As release 0.1.1 left it, after it had replayed four.
    group = f"{pipeline.group}.replay"
    pipeline.broker.commit(group, pipeline.dead, 0, 4)

    assert replay(pipeline) == f"6 sent back to {pipeline.input}\n"
    pipeline.broker.admin.delete_consumer_groups([group])[group].result(PATIENCE_SECONDS)
    assert replay(pipeline) == f"0 sent back to {pipeline.input}\n"
    assert pipeline.broker.config_of(f"{pipeline.dead}.replayed")["cleanup.policy"] == "compact"


def test_letter_of_release_0_1_1_goes_back_whole(pipeline, replay):
    headers = [
        ("trace", b"abc"),
        ("durula.reason", b"no_text"),
        ("durula.detail", b"the text field 'text' is missing or null"),
        ("durula.origin.topic", pipeline.input.encode()),
        ("durula.origin.partition", b"0"),
        ("durula.origin.offset", b"7"),
    ]
    pipeline.create_topics(1).send(b'{"body": "slm"}', topic=pipeline.dead, key=b"7", headers=headers)
    replay(pipeline)
    (message,) = pipeline.reader(pipeline.input).at_least(1)
    assert (message.key(), message.value(), message.headers()) == (b"7", b'{"body": "slm"}', headers[:1])
