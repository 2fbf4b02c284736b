"""`durula replay`."""

import json

import pytest

from tests.worker.brokers import free_port
from tests.worker.pipelines import environment


@pytest.fixture
def replay(durula):
    def run(pipeline):
        done = durula("replay", env=environment(pipeline.settings))
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_dead_letters_go_back_once_as_they_came(pipeline, replay):
    pipeline.create_topics().send_numbered(300)
    pipeline.send({"id": "300", "text": "slm"}, key=b"user-7", headers=[("trace", b"abc")], partition=2)
    pipeline.sent += 1
    mistaken = pipeline.start(text_field="body")
    pipeline.dead_letters(301)
    assert mistaken.terminate() == 0

    assert replay(pipeline) == f"301 sent back to {pipeline.input}\n"
    pipeline.start()
    assert pipeline.assert_all_arrive() == 0
    (message,) = [message for message in pipeline.reader(pipeline.output).messages if message.key() == b"user-7"]
    assert (message.headers(), message.partition()) == ([("trace", b"abc")], 2)
    assert replay(pipeline) == f"0 sent back to {pipeline.input}\n"


def test_replay_stops_at_the_end_that_it_saw_though_its_letters_die_again(faulty, replay):
    faulty.create_topics().send_numbered(3000)
    worker = faulty.start(text_field="body")
    faulty.dead_letters(3000)

    assert replay(faulty) == f"3000 sent back to {faulty.input}\n"
    worker.wait_for_metric("durula_dead_letters_total", 6000)
    assert [name for name, _ in faulty.dead_letters(6000)[-1].headers()].count("durula.reason") == 1


def test_records_that_cannot_go_back_are_counted(faulty, replay):
    faulty.create_topics(1).send(b"x" * 5000)
    faulty.start(max_message_bytes=2000)
    (bare,) = faulty.dead_letters(1)
    foreign = dict(bare.headers()) | {"durula.origin.topic": b"elsewhere"}
    faulty.producer.produce(faulty.dead, json.dumps({"text": "slm"}), headers=foreign)
    faulty.producer.produce(faulty.dead, b"a stray record")
    faulty.producer.flush()

    assert replay(faulty).splitlines() == [
        f"0 sent back to {faulty.input}",
        "1 skipped: too large to have kept their content",
        "1 skipped: from another input topic",
        "1 skipped: not Durula's dead letters",
    ]


def test_replay_without_its_topic_or_its_broker_fails_in_one_line(pipeline, durula):
    for settings, message in [({}, "there is no topic"), ({"brokers": f"127.0.0.1:{free_port()}"}, "cannot reach")]:
        done = durula("replay", env=environment(pipeline.settings | settings))
        assert done.returncode == 2
        assert done.stderr.startswith(f"durula: {message}")
        assert done.stderr.count("\n") == 1


def test_replay_to_the_wrong_topic_uses_up_no_dead_letter(faulty, durula, replay):
    faulty.create_topics(1).send_numbered(5)
    faulty.start(text_field="body")
    faulty.dead_letters(5)
    faulty.producer.produce(faulty.dead, b"a stray record")
    faulty.producer.flush()

    mistaken = durula("replay", env=environment(faulty.settings | {"input_topic": faulty.output}))
    assert "5 skipped: from another input topic" in mistaken.stdout
    assert replay(faulty).startswith(f"5 sent back to {faulty.input}\n")
