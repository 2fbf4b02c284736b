"""Rebalances that do not end by themselves."""

from confluent_kafka import Consumer

from tests.worker.brokers import wait_until
from tests.worker.pipelines import SHORT_SESSION


def lose_the_leader(pipeline):
    """One member leaves, which starts a rebalance, and the leader leaves before that has ended."""
    config = {"group.id": pipeline.group, "partition.assignment.strategy": "roundrobin", "enable.auto.commit": False}
    config |= {"session.timeout.ms": SHORT_SESSION * 1000, "heartbeat.interval.ms": 1000}
    members = []

    def all_are_assigned():
        for member in members:
            member.poll(0)
        return all(len(member.assignment()) == pipeline.partitions // len(members) for member in members)

    for _ in range(2):
        members.append(Consumer(pipeline.broker.client_config | config))
        members[-1].subscribe([pipeline.input])
        wait_until(all_are_assigned, "an assignment")
    for member in reversed(members):
        member.close()


def test_workers_go_on_in_a_group_whose_leader_has_left(pausable):
    lose_the_leader(pausable)
    workers = [pausable.start(), pausable.start()]
    for worker in workers:
        worker.wait_for_partitions(2)
    pausable.send_numbered(500)

    assert pausable.assert_all_arrive() == 0
    assert any("leader that has left" in worker.log for worker in workers)
