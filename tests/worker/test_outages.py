"""What follows when the broker fails."""

import asyncio

import pytest
from aiokafka import TopicPartition
from aiokafka.consumer.group_coordinator import GroupCoordinator
from aiokafka.errors import GroupLoadInProgressError
from aiokafka.protocol.commit import OffsetFetchResponse_v3

from durula.worker.kafka.cluster import Cluster
from durula.worker.settings import KafkaSettings
from tests.worker.brokers import FETCH, JOIN_GROUP, OFFSET_COMMIT, OFFSET_FETCH, PRODUCE, wait_until

COORDINATOR_LOADING, COORDINATOR_NOT_AVAILABLE, NOT_COORDINATOR = 14, 15, 16
UNKNOWN_SERVER_ERROR, BROKER_NOT_AVAILABLE, OUT_OF_ORDER_SEQUENCE, UNKNOWN_PRODUCER_ID = -1, 8, 45, 59
NOT_LEADER, NOT_ENOUGH_REPLICAS, TOPIC_AUTHORIZATION_FAILED, GROUP_AUTHORIZATION_FAILED = 6, 19, 29, 30
INVALID_SESSION_TIMEOUT = 26


@pytest.mark.parametrize("code", [COORDINATOR_LOADING, COORDINATOR_NOT_AVAILABLE, NOT_COORDINATOR])
def test_error_about_committed_offsets_never_reads_as_nothing_committed(faulty, code):
    faulty.create_topics(1).send_numbered(100)
    faulty.broker.commit(faulty.group, faulty.input, 0, 99)
    faulty.broker.answer(OFFSET_FETCH, *[code] * 4)
    faulty.start()
    assert faulty.results(1)[0]["id"] == "99"


def test_error_that_comes_with_no_partitions_is_raised():
    """That is how Kafka answers. The embedded broker repeats the error for each partition."""

    class Client:
        async def send(self, *_request, **_options):
            return OffsetFetchResponse_v3(0, [], COORDINATOR_LOADING)

    Cluster(KafkaSettings())
    coordinator = object.__new__(GroupCoordinator)
    vars(coordinator).update(_client=Client(), coordinator_id=1, group_id="durula")
    with pytest.raises(GroupLoadInProgressError):
        asyncio.run(coordinator._do_fetch_commit_offsets([TopicPartition("posts", 0)]))


def test_failing_fetches_fail_readiness(faulty):
    worker = faulty.create_topics(1).start().wait_until_ready()
    with faulty.broker.failing(FETCH, BROKER_NOT_AVAILABLE):
        worker.wait_for(lambda: worker.get("/readyz") == (503, "fetches are failing\n"), "unreadiness")
        assert worker.metric("durula_fetch_age_seconds") > 8
    worker.wait_until_ready()


@pytest.mark.parametrize("code", [OUT_OF_ORDER_SEQUENCE, UNKNOWN_PRODUCER_ID])
def test_producer_that_the_broker_lost_track_of_is_replaced(faulty, code):
    faulty.create_topics(1).send_numbered(100)
    faulty.broker.answer(PRODUCE, code)
    faulty.start()
    assert faulty.assert_all_arrive() == 0


def test_idle_connections_are_closed_before_event_hubs_drops_them():
    assert Cluster(KafkaSettings()).client_options["connections_max_idle_ms"] < 240_000


def test_rejected_produce_ends_the_worker_with_nothing_committed(faulty):
    faulty.create_topics(1).send_numbered(100)
    faulty.broker.answer(PRODUCE, TOPIC_AUTHORIZATION_FAILED)
    worker = faulty.start()

    assert worker.exit_status() == 1
    assert f"the broker refused records for {faulty.output}" in worker.log
    assert faulty.committed() == 0


@pytest.mark.parametrize("refused", [JOIN_GROUP, OFFSET_COMMIT], ids=["join", "commit"])
def test_refused_group_ends_the_worker(faulty, refused):
    faulty.create_topics(1).send_numbered(10)
    faulty.broker.answer(refused, *[GROUP_AUTHORIZATION_FAILED] * 100)
    worker = faulty.start()

    assert worker.exit_status() == 1
    assert "Stopping: [Error 30] GroupAuthorizationFailedError" in worker.log


def test_commit_refused_after_the_start_ends_the_worker(faulty):
    worker = faulty.create_topics(1).start().wait_until_ready()
    faulty.broker.answer(OFFSET_COMMIT, *[GROUP_AUTHORIZATION_FAILED] * 100)
    faulty.send_numbered(10)

    assert worker.exit_status() == 1
    assert "GroupAuthorizationFailedError" in worker.log.splitlines()[-1]
    assert "Traceback" not in worker.log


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
    faulty.broker.answer(PRODUCE, *[NOT_ENOUGH_REPLICAS] * 15, TOPIC_AUTHORIZATION_FAILED)
    worker = faulty.start()
    worker.wait_for_log("retrying")

    assert worker.terminate() == 1
    assert worker.log.index("Stopping on a signal") < worker.log.index("the broker refused records")
    assert faulty.committed() == 0


def test_delivery_has_a_deadline(faulty):
    faulty.create_topics(1).send_numbered(100)
    faulty.broker.answer(PRODUCE, *[NOT_ENOUGH_REPLICAS] * 2000)
    worker = faulty.start(delivery_timeout=1)

    assert worker.exit_status() == 1
    assert "confirmed no delivery within 1 s" in worker.log
    assert faulty.committed() == 0


def test_work_in_flight_is_bounded_while_the_broker_confirms_nothing(faulty):
    faulty.create_topics().send_numbered(8000)
    faulty.broker.answer(PRODUCE, *[NOT_ENOUGH_REPLICAS] * 20)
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


def test_broker_without_idempotence_gets_a_hint(faulty):
    faulty.create_topics(1).send_numbered(10)
    faulty.broker.answer(PRODUCE, UNKNOWN_SERVER_ERROR)
    worker = faulty.start()
    assert worker.exit_status() == 1
    assert "set DURULA_IDEMPOTENCE=false" in worker.log.splitlines()[-1]
