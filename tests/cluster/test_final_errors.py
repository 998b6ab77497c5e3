"""Errors that make a client give up or reset its position are given only when surely true."""

import socket
import struct

from harness.waiting import DEADLINE, wait_until
from harness.wire import one_record, produce_request, read_frame, write_frame

NONE, OUT_OF_RANGE, NOT_LEADER, TIMED_OUT, NOT_ENOUGH_REPLICAS, OUT_OF_ORDER = 0, 1, 6, 7, 19, 45
TOPIC = b"orders"


def connect(cluster, broker):
    host, port = cluster.address(broker).split(":")
    return socket.create_connection((host, int(port)), timeout=DEADLINE)


def produce(connection, sequence, timeout_ms=30_000):
    """Sends the record "x" from producer 7 in a version 3 request. Returns the error code."""
    batch = one_record(7, sequence=sequence)
    write_frame(connection, produce_request(TOPIC.decode(), batch, timeout_ms=timeout_ms))
    return error_code(connection, 18)


def send_fetch(connection, offset):
    """Version 4, which has no leader epoch. Its error code follows 22 bytes and the topic."""
    request = struct.pack(">hhihiiiibih", 1, 4, 1, -1, -1, 0, 0, 4096, 0, 1, len(TOPIC)) + TOPIC
    write_frame(connection, request + struct.pack(">iiqi", 1, 0, offset, 4096))


def error_code(connection, position):
    return struct.unpack_from(">h", read_frame(connection), position + len(TOPIC))[0]


def test_a_gap_that_the_broker_caused_is_retriable_and_a_real_one_is_not(cluster):
    cluster.create_topic("orders", assignment="1:2")
    cluster.produce("orders", ["first"])
    with connect(cluster, 1) as connection:
        assert produce(connection, 0) == NONE
        cluster.stop(2)
        cluster.wait_for_partition("orders", isr={1})
        assert produce(connection, 1) == NOT_ENOUGH_REPLICAS

        cluster.start(2)
        cluster.produce("orders", ["writable again"])
        assert [produce(connection, behind) for behind in (2, 3, 4, 5)] == [NOT_ENOUGH_REPLICAS] * 4
        assert produce(connection, 2) == OUT_OF_ORDER
        assert [produce(connection, retried) for retried in (1, 2)] == [NONE, NONE]
    assert cluster.consume("orders") == ["first", "x", "writable again", "x", "x"]


def test_a_leader_that_cannot_commit_does_not_judge_a_gap(cluster):
    """For all it knows, it has been deposed and the missing batches are with its successor."""
    leader = cluster.controller()
    follower = leader % 3 + 1
    cluster.create_topic("orders", assignment=[[leader, follower]])
    cluster.produce("orders", ["first"])
    with connect(cluster, leader) as connection:
        cluster.pause(follower)
        assert produce(connection, 0, timeout_ms=100) == TIMED_OUT
        assert produce(connection, 9, timeout_ms=100) == TIMED_OUT
        cluster.resume(follower)
        assert produce(connection, 9) == OUT_OF_ORDER


def test_a_batch_that_overtakes_a_retry_at_a_new_leader_may_be_sent_again(cluster):
    cluster.create_topic("orders", assignment="1:2:3")
    cluster.stop(1)
    cluster.wait_for_partition("orders", leader=2)
    cluster.produce("orders", ["first"])
    with connect(cluster, 2) as connection:
        assert [produce(connection, each) for each in (1, 0, 1)] == [NOT_LEADER, NONE, NONE]


def test_a_leader_that_wakes_deposed_does_not_make_a_consumer_reset(make_cluster):
    cluster = make_cluster(settings={"broker.session.timeout.ms": None})
    cluster.create_topic("orders", assignment="1:2:3")
    cluster.produce("orders", ["first"])
    leader = cluster.wait_in_sync()["partitions"][0]["leader"]
    with connect(cluster, leader) as connection:

        def fetch_beyond_the_end():
            send_fetch(connection, 2)
            return error_code(connection, 22)

        wait_until(lambda: fetch_beyond_the_end() == OUT_OF_RANGE, "a real one to be reported")
        cluster.pause(leader)
        send_fetch(connection, 2)
        cluster.wait_for_partition("orders", where=lambda state: state["leader"] != leader)
        cluster.resume(leader)
        assert error_code(connection, 22) == NOT_LEADER
