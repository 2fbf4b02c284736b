"""Workers that are killed, stopped, frozen and joined, under both kinds of delivery."""

import signal

import pytest

from tests.worker.brokers import wait_until
from tests.worker.pipelines import SLOW_DURULA, Tally

both_deliveries = pytest.mark.parametrize("delivery", ["at-least-once", "exactly-once"])


@both_deliveries
def test_kill_9_loses_nothing(pipeline, delivery):
    pipeline.create_topics().send_numbered(12_000)
    first = pipeline.spawn(SLOW_DURULA, delivery=delivery)
    wait_until(pipeline.committed, "a first commit")
    first.kill()
    assert pipeline.committed() < pipeline.sent

    pipeline.start(delivery=delivery)
    assert pipeline.assert_all_arrive() < (1 if delivery == "exactly-once" else pipeline.sent)


@both_deliveries
def test_sigterm_drains_commits_and_leaves_no_duplicates(pipeline, delivery):
    pipeline.create_topics().send_numbered(12_000)
    first = pipeline.spawn(SLOW_DURULA, delivery=delivery)
    first.wait_for_metric("durula_posts_total", 1)
    assert first.terminate() == 0
    committed = pipeline.committed()
    assert 0 < committed < pipeline.sent
    assert len(pipeline.results(committed)) == committed

    second = pipeline.start(delivery=delivery)
    assert pipeline.assert_all_arrive() == 0
    assert second.terminate() == 0
    assert pipeline.committed() == pipeline.sent


@both_deliveries
def test_second_worker_joins_and_leaves(pipeline, delivery):
    # On a busy machine a short session could lapse, and an expelled member makes duplicates.
    settings = {"delivery": delivery, "session_timeout": 15}
    first = pipeline.create_topics().spawn(SLOW_DURULA, **settings).wait_until_ready()
    second = pipeline.spawn(SLOW_DURULA, **settings)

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


def test_rebalance_waits_for_a_batch_that_outlasts_the_session(pipeline):
    first = pipeline.create_topics(1).spawn(SLOW_DURULA).wait_until_ready()
    pipeline.send_numbered(1, text="wait 14")
    first.wait_for_log("holding a batch")
    pipeline.start()
    pipeline.send_numbered(10)

    first.wait_for_log("Reading partitions(?s:.*)Reading partitions")
    assert pipeline.assert_all_arrive() == 0


def test_rebalance_that_does_not_end_fails_readiness(pipeline):
    pipeline.create_topics(2)
    waiting = pipeline.start(session_timeout=3).wait_until_ready()
    frozen = pipeline.spawn(session_timeout=60)
    frozen.wait_for_partitions(1)
    frozen.process.send_signal(signal.SIGSTOP)
    pipeline.start()

    waiting.wait_for(lambda: waiting.get("/readyz") == (503, "the group's rebalance has not ended\n"), "unreadiness")
    assert waiting.get("/healthz")[0] == 200


def test_frozen_worker_is_fenced_when_it_wakes(pipeline):
    frozen = pipeline.create_topics(1).spawn(SLOW_DURULA, delivery="exactly-once").wait_until_ready()
    pipeline.send_numbered(1, text="wait 3")
    frozen.wait_for_log("holding a batch")
    frozen.process.send_signal(signal.SIGSTOP)
    second = pipeline.start(delivery="exactly-once")
    pipeline.send_numbered(100)
    assert pipeline.assert_all_arrive() == 0

    frozen.process.send_signal(signal.SIGCONT)
    frozen.wait_for_log("A transaction failed")
    assert second.terminate() == 0
    pipeline.send_numbered(100)
    assert pipeline.assert_all_arrive() == 0
    assert frozen.terminate() == 0


def test_worker_that_is_fenced_by_a_stranger_takes_its_partition_back(pipeline):
    worker = pipeline.create_topics(1).start(delivery="exactly-once").wait_until_ready()
    stranger = pipeline.broker.transactional_producer(f"{pipeline.group}:{pipeline.input}:0")
    stranger.begin_transaction()
    stranger.produce(pipeline.output, b'{"id": "999"}')
    stranger.flush()
    pipeline.send_numbered(100)

    assert pipeline.assert_all_arrive() == 0
    worker.wait_for_metric("durula_posts_total", 100)
    assert worker.metric("durula_posts_total") == 100


def test_results_and_dead_letters_of_a_failed_transaction_are_never_seen(pipeline):
    # The dead letter is too large for its topic even when it is bare, which the worker learns after the results left.
    pipeline.create_topics(1, dead={"max.message.bytes": 80}).send_numbered(100)
    pipeline.send(b"not json")
    failing = pipeline.start(delivery="exactly-once")
    assert failing.exit_status() == 1
    assert f"{pipeline.input} partition 0 offset 100" in failing.log.splitlines()[-1]
    pipeline.broker.read(pipeline.output, 100, **{"isolation.level": "read_uncommitted"})
    assert pipeline.committed() == 0

    pipeline.broker.configure(pipeline.dead, {"max.message.bytes": 100_000})
    pipeline.start(delivery="exactly-once")
    assert pipeline.assert_all_arrive() == 0
    assert len(pipeline.dead_letters(1)) == 1
    everything = Tally()
    everything.add(pipeline.broker.read(pipeline.output, 200, **{"isolation.level": "read_uncommitted"}))
    assert everything.duplicates == 100
