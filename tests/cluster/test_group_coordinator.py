"""Consumer groups, with librdkafka as the client."""

import contextlib

import pytest
from consuming import ONE_COORDINATOR
from harness import wait_until
from harness.librdkafka import Consumer, TopicPartition

OFFSETS = "__consumer_offsets"


class Member:
    def __init__(self, cluster, settings):
        self.records = []
        self.revoked = 0
        self.consumer = Consumer(
            {
                "bootstrap.servers": cluster.bootstrap,
                "group.id": "readers",
                "auto.offset.reset": "earliest",
                "enable.auto.commit": False,
                "heartbeat.interval.ms": 100,
                "session.timeout.ms": 30000,
                "log_level": 0,
                **settings,
            }
        )
        self.consumer.subscribe(["orders"], on_revoke=self._count_revoked)

    def _count_revoked(self, _, partitions):
        self.revoked += len(partitions)

    def poll(self):
        self.records += [m.value().decode() for m in self.consumer.consume(100, 0.02)]
        return self

    def partitions(self):
        return {assigned.partition for assigned in self.poll().consumer.assignment()}

    def close(self):
        with contextlib.suppress(RuntimeError):
            self.consumer.close()


@pytest.fixture
def cluster(make_cluster):
    started = make_cluster(settings=ONE_COORDINATOR | {"group.min.session.timeout.ms": 100})
    started.create_topic("orders", partitions=4)
    return started


@pytest.fixture
def join(cluster, cleanup):
    return lambda settings=None: cleanup.enter_context(
        contextlib.closing(Member(cluster, settings or {}))
    )


def await_shares(members, shares):
    def settled():
        held = [member.partitions() for member in members]
        return [len(some) for some in held] == shares and len(set().union(*held)) == 4

    wait_until(settled, f"shares of {shares}")


def read_and_commit(member, expected):
    wait_until(lambda: len(member.poll().records) >= len(expected), "the records")
    assert member.records == expected
    member.consumer.commit(asynchronous=False)


def test_commits_and_membership_survive_the_coordinator(cluster, join):
    cluster.produce("orders", ["a", "b"])
    first = join()
    read_and_commit(first, ["a", "b"])

    coordinator = cluster.partition(OFFSETS)["leader"]
    cluster.kill(coordinator)
    cluster.produce("orders", ["c"])
    read_and_commit(first, ["a", "b", "c"])
    assert first.revoked == 0
    first.close()

    cluster.start(coordinator)
    cluster.down()
    cluster.up()
    cluster.produce("orders", ["d"])
    read_and_commit(join(), ["d"])


def test_a_cooperative_rebalance_takes_only_what_moves(join):
    cooperative = {"partition.assignment.strategy": "cooperative-sticky"}
    first = join(cooperative)
    await_shares([first], [4])
    second = join(cooperative)
    await_shares([first, second], [2, 2])
    assert first.revoked == 2
    second.close()
    await_shares([first], [4])


def test_a_static_member_restarts_without_a_rebalance(join):
    steady = join({"group.instance.id": "steady"})
    restarting = join({"group.instance.id": "restarting"})
    await_shares([steady, restarting], [2, 2])
    held, revoked = restarting.partitions(), steady.revoked

    restarting.close()
    restarted = join({"group.instance.id": "restarting"})
    await_shares([steady, restarted], [2, 2])
    assert (restarted.partitions(), steady.revoked) == (held, revoked)


def test_a_recreated_topic_has_no_committed_offsets(cluster, join):
    cluster.produce("orders", ["old"])
    member = join()
    read_and_commit(member, ["old"])
    assert member.consumer.committed([TopicPartition("orders", 0)], 30)[0].offset == 1
    member.close()

    cluster.regent("topics", "--delete", "--topic", "orders", "--yes")
    cluster.create_topic("orders", partitions=4)
    cluster.produce("orders", ["new", "newer"])
    read_and_commit(join(), ["new", "newer"])


def test_doctor_names_the_groups_that_a_leaderless_offsets_partition_blocks(cluster, join):
    cluster.create_topic(OFFSETS, assignment=[[1, 2]], configs={"min.insync.replicas": 1})
    cluster.produce("orders", ["a"])
    member = join()
    read_and_commit(member, ["a"])
    member.close()
    cluster.stop(2)
    cluster.kill(1)
    cluster.start(2)
    blocked = "these consumer groups cannot join or commit: readers"
    wait_until(lambda: blocked in cluster.regent("doctor", code=4).stdout, "the group to be named")


def test_a_single_broker_serves_groups_without_configuration(make_cluster):
    alone = make_cluster(1, settings={"group.initial.rebalance.delay.ms": 0})
    alone.produce("orders", ["only"])
    with contextlib.closing(Member(alone, {})) as member:
        read_and_commit(member, ["only"])
    assert [len(p["replicas"]) for p in alone.partitions(OFFSETS)] == [1] * 50
