"""A broker that hangs, or is not there."""

import time

import pytest

from tests.worker.pipelines import SLOW_DURULA


def test_broker_paused_for_longer_than_the_session(pipeline):
    worker = pipeline.create_topics().spawn().wait_until_ready()
    pipeline.send_numbered(10_000)
    with pipeline.broker.paused():
        worker.wait_for_status("/readyz", 503)
        time.sleep(3)
        assert worker.get("/healthz")[0] == 200
        assert worker.metric("durula_ready") == 0
    worker.wait_until_ready()
    pipeline.send_numbered(500)

    pipeline.assert_all_arrive()
    assert worker.terminate() == 0


def test_broker_that_restarts_and_is_absent_at_start(pipeline):
    running = pipeline.create_topics().spawn(delivery="exactly-once").wait_until_ready()
    pipeline.send_numbered(10_000)
    pipeline.broker.node.stop()
    try:
        waiting, impatient = pipeline.start(delivery="exactly-once"), pipeline.start()
        waiting.wait_for_log("Waiting for the broker")
        assert waiting.get("/healthz")[0] == 200
        assert waiting.get("/readyz") == (503, "no answer from the broker\n")
        assert impatient.terminate() == 0
        running.wait_for_status("/readyz", 503)
        # The clients retry ten times a second.
        assert len(running.log.splitlines()) < 60
    finally:
        pipeline.broker.node.start().wait_until_up()
    for worker in (running, waiting):
        worker.wait_until_ready()
    pipeline.send_numbered(500)
    assert pipeline.assert_all_arrive() == 0


@pytest.mark.parametrize("batch_seconds", [2, 7])
def test_sigterm_in_an_outage_ends_the_process_with_nothing_unsent_committed(pipeline, batch_seconds):
    worker = pipeline.create_topics().spawn(SLOW_DURULA)
    pipeline.send({"text": f"wait {batch_seconds}"})
    worker.wait_for_log("holding a batch")
    with pipeline.broker.paused():
        assert worker.terminate() == 1
    assert "the next worker reads it again" in worker.log
    assert pipeline.committed() == 0
