"""What follows when the broker fails."""

import time

import pytest

from tests.worker.brokers import JOIN_GROUP, OFFSET_COMMIT, PRODUCE, Tansu, wait_until
from tests.worker.pipelines import SHORT_SESSION, SLOW_DURULA, Pipeline

NOT_LEADER, NOT_ENOUGH_REPLICAS, TOPIC_AUTHORIZATION_FAILED, GROUP_AUTHORIZATION_FAILED = 6, 19, 29, 30
INVALID_SESSION_TIMEOUT = 26


def test_broker_paused_for_30_seconds(pausable):
    worker = pausable.start().wait_until_ready()
    pausable.send_numbered(10_000)
    with pausable.broker.paused():
        paused_at = time.monotonic()
        worker.wait_for_status("/readyz", 503)
        while time.monotonic() - paused_at < 30:
            assert worker.get("/healthz")[0] == 200
            assert worker.metric("durula_ready") == 0
            time.sleep(1)
    worker.wait_until_ready()
    pausable.send_numbered(500)

    pausable.assert_all_arrive()
    assert worker.terminate() == 0


def test_broker_absent_at_start(tmp_path):
    tansu = Tansu()
    with Pipeline(tansu, tmp_path, SHORT_SESSION) as pipeline:
        worker, impatient = pipeline.start(partitions=2), pipeline.start()
        worker.wait_for_log("Waiting for the broker")
        assert worker.get("/healthz")[0] == 200
        assert worker.get("/readyz") == (503, "no answer from the broker\n")
        impatient.wait_for_log("Waiting for the broker")
        assert impatient.terminate() == 0

        with tansu:
            worker.wait_until_ready()
            pipeline.partitions = 2
            pipeline.send_numbered(100)
            assert pipeline.assert_all_arrive() == 0


def test_broker_down_and_up_again(faulty):
    faulty.create_topics().send_numbered(200)
    worker = faulty.start()
    faulty.assert_all_arrive()
    with faulty.broker.down():
        worker.wait_for_status("/readyz", 503)
        # The clients retry ten times a second.
        assert len(worker.log.splitlines()) < 40
    worker.wait_until_ready()
    faulty.send_numbered(200)
    faulty.assert_all_arrive()


def test_rejected_produce_ends_the_worker_with_nothing_committed(faulty):
    faulty.create_topics(1).send_numbered(100)
    faulty.broker.answer(PRODUCE, TOPIC_AUTHORIZATION_FAILED)
    worker = faulty.start()

    assert worker.exit_status() == 1
    assert f"the broker refused records for {faulty.output}" in worker.log
    assert faulty.committed() == 0
    faulty.start()
    assert faulty.assert_all_arrive() == 0


@pytest.mark.parametrize("refused", [JOIN_GROUP, OFFSET_COMMIT], ids=["join", "commit"])
def test_refused_group_ends_the_worker(faulty, refused):
    faulty.create_topics(1).send_numbered(10)
    faulty.broker.answer(refused, *[GROUP_AUTHORIZATION_FAILED] * 10)
    worker = faulty.start()

    assert worker.exit_status() == 1
    assert "Stopping: [Error 30] GroupAuthorizationFailedError" in worker.log


def test_refused_session_timeout_names_the_setting(faulty):
    faulty.create_topics(1).broker.answer(JOIN_GROUP, *[INVALID_SESSION_TIMEOUT] * 10)
    worker = faulty.start()

    assert worker.exit_status() == 1
    assert "DURULA_SESSION_TIMEOUT" in worker.log


def test_passing_produce_errors_are_retried_in_order(faulty):
    faulty.create_topics().send_numbered(3000)
    faulty.broker.answer(PRODUCE, 0, NOT_LEADER, NOT_ENOUGH_REPLICAS, 0, NOT_ENOUGH_REPLICAS)
    worker = faulty.start()
    assert faulty.assert_all_arrive() == 0
    assert "retrying" in worker.log


def test_produce_rejected_after_sigterm_is_no_clean_stop(faulty):
    faulty.create_topics(1).send_numbered(100)
    faulty.broker.answer(PRODUCE, *[NOT_ENOUGH_REPLICAS] * 25, TOPIC_AUTHORIZATION_FAILED)
    worker = faulty.start()
    worker.wait_for_log("retrying")

    assert worker.terminate() == 1
    assert worker.log.index("Stopping on a signal") < worker.log.index("the broker refused records")
    assert faulty.committed() == 0


def test_delivery_has_a_deadline(faulty):
    faulty.create_topics(1).send_numbered(100)
    faulty.broker.answer(PRODUCE, *[NOT_ENOUGH_REPLICAS] * 2000)
    worker = faulty.start(delivery_timeout=2)

    assert worker.exit_status() == 1
    assert "confirmed no delivery within 2 s" in worker.log
    assert faulty.committed() == 0


@pytest.mark.parametrize("batch_seconds", [2, 7])
def test_sigterm_in_an_outage_ends_the_process_with_nothing_unsent_committed(pausable, batch_seconds):
    worker = pausable.spawn(SLOW_DURULA)
    pausable.send({"text": f"wait {batch_seconds}"})
    worker.wait_for_log("holding a batch")
    with pausable.broker.paused():
        assert worker.terminate() == 1
    assert "the next worker reads it again" in worker.log
    assert pausable.committed() == 0


def test_work_in_flight_is_bounded_while_the_broker_confirms_nothing(faulty):
    faulty.create_topics().send_numbered(20_000)
    faulty.broker.answer(PRODUCE, *[NOT_ENOUGH_REPLICAS] * 30)
    worker = faulty.start()
    worker.wait_for_log("retrying")

    def check():
        processed, delivered = (
            sample.value
            for sample in worker.samples("durula_stage_duration_seconds_count")
            if sample.labels["stage"] in ("read", "deliver")
        )
        assert processed - delivered <= 1
        return delivered

    worker.wait_for_metric("durula_lag_records", 5000)
    wait_until(check, "the broker to confirm a batch")
    assert faulty.assert_all_arrive() == 0


def test_broker_without_idempotence_gets_a_hint(pausable):
    pausable.send_numbered(10)
    worker = pausable.start(idempotence=True)
    assert worker.exit_status() == 1
    assert "set DURULA_IDEMPOTENCE=false" in worker.log
