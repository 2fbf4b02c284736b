"""Topics that are missing at start."""


def test_missing_topic_that_may_not_be_created_is_named_with_its_command(faulty):
    faulty.broker.create_topic(faulty.input, 3)
    worker = faulty.start(create_topics=False)
    assert worker.exit_status() == 1
    assert f"--create --topic {faulty.output} --partitions 3" in worker.log
    assert faulty.broker.describe(faulty.output) is None


def test_broker_that_creates_topics_only_when_they_are_used(faulty):
    faulty.start().wait_until_ready()
    faulty.send({"text": "slm"})
    assert faulty.results(1)[0]["status"] == "normalized"


def test_topic_that_the_broker_refuses_is_named_with_its_command(faulty):
    topic_authorization_failed = 29
    faulty.broker.create_topic(faulty.input, 2)
    faulty.broker.refuse_topic(faulty.output, topic_authorization_failed)
    worker = faulty.start()
    assert worker.exit_status() == 1
    assert f"--create --topic {faulty.output} --partitions 2" in worker.log
