"""Three brokers, which restart and die under load."""

import threading
from contextlib import contextmanager

import pytest

from tests.worker.apache.cluster import Kafka
from tests.worker.brokers import wait_until
from tests.worker.pipelines import Pipeline

POSTS_AT_ONCE = 100


@pytest.fixture(scope="module")
def cluster():
    with Kafka(brokers=3) as running:
        yield running


@pytest.fixture
def pipelines(cluster, tmp_path):
    """One for each kind of delivery, so that both meet the same faults. The workers create the topics."""
    with Pipeline(cluster, tmp_path, 20) as at_least_once, Pipeline(cluster, tmp_path, 20) as exactly_once:
        for pipeline, delivery in [(at_least_once, "at-least-once"), (exactly_once, "exactly-once")]:
            pipeline.partitions = 3
            pipeline.worker = pipeline.spawn(delivery=delivery, partitions=3)
        for pipeline in (at_least_once, exactly_once):
            pipeline.worker.wait_until_ready()
        yield at_least_once, exactly_once


@contextmanager
def load_on(pipelines):
    done = threading.Event()

    def feed():
        while not done.wait(0.2):
            for pipeline in pipelines:
                pipeline.send_numbered(POSTS_AT_ONCE)

    feeder = threading.Thread(target=feed)
    feeder.start()
    try:
        for pipeline in pipelines:
            pipeline.worker.wait_for_metric("durula_posts_total", 1)
        yield
    finally:
        done.set()
        feeder.join()


def wait_until_in_sync(cluster):
    def are_in_sync():
        topics = cluster.admin.list_topics(timeout=30).topics.values()
        return all(len(each.isrs) == len(each.replicas) for topic in topics for each in topic.partitions.values())

    wait_until(are_in_sync, "all replicas to catch up")


def assert_nothing_is_lost(at_least_once, exactly_once):
    # A group error that read as "nothing committed" would repeat all posts so far.
    assert at_least_once.assert_all_arrive() < at_least_once.sent / 4
    assert exactly_once.assert_all_arrive() == 0
    assert (at_least_once.worker.status, exactly_once.worker.status) == (None, None)


def test_rolling_restart_and_a_killed_leader(cluster, pipelines):
    assert {len(partition.replicas) for partition in cluster.describe(pipelines[0].output).values()} == {3}
    with load_on(pipelines):
        for broker in cluster.brokers.values():
            broker.restart()
            wait_until_in_sync(cluster)
    assert_nothing_is_lost(*pipelines)

    with load_on(pipelines):
        leader = cluster.describe(pipelines[1].output)[0].leader
        cluster.brokers[leader].kill()
        wait_until(lambda: cluster.describe(pipelines[1].output)[0].leader not in {leader, -1}, "a new leader")
    assert_nothing_is_lost(*pipelines)
    cluster.brokers[leader].start().wait_until_up()
    wait_until_in_sync(cluster)


def test_unclean_election_repeats_nothing_and_loses_none_of_the_new_leaders_posts(cluster, tmp_path):
    ahead, behind = cluster.brokers[1], cluster.brokers[2]
    with Pipeline(cluster, tmp_path) as pipeline:
        risky = {"unclean.leader.election.enable": "true", "min.insync.replicas": 1}
        cluster.create_topic(pipeline.input, 1, risky, replica_assignment=[[1, 2]])
        for topic in (pipeline.output, pipeline.dead):
            cluster.create_topic(topic, 1, {"min.insync.replicas": 1}, replica_assignment=[[3]])
        pipeline.partitions = 1
        pipeline.send_numbered(50)
        behind.stop()
        pipeline.send_numbered(50)
        first = pipeline.start()
        assert pipeline.assert_all_arrive() == 0
        assert first.terminate() == 0

        ahead.stop()
        behind.start().wait_until_up()
        wait_until(lambda: cluster.describe(pipeline.input)[0].leader == 2, "the election")
        pipeline.send_numbered(10, producer=cluster.producer())
        second = pipeline.start()

        assert pipeline.assert_all_arrive() == 0
        assert f"Offset 100 is past the end of partition 0 of {pipeline.input}, which is read on from 50" in second.log
