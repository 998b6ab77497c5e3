"""How the tools speak to Apache Kafka when the conversation goes wrong.

Regent's brokers play the part, behind a proxy that hides their admin URL and spoils replies.
interop/ has the tests on the real thing.
"""

import contextlib
import itertools
import socket
import struct

import pytest
from consuming import ONE_COORDINATOR, commit
from harness import Client, wait_until
from harness.kafka_proxy import API_VERSIONS, METADATA, KafkaProxy
from harness.wire import text
from reassigning import execute, plan_of

CREATE_TOPICS, DELETE_TOPICS, DESCRIBE_CONFIGS, ALTER_CONFIGS = 19, 20, 32, 44
ALTER_REASSIGNMENTS, LIST_REASSIGNMENTS = 45, 46
TOPIC_AUTHORIZATION_FAILED, NOT_CONTROLLER, THROTTLING_QUOTA_EXCEEDED = 29, 41, 89


@pytest.fixture
def proxy(shared_cluster, cleanup):
    made = cleanup.enter_context(
        contextlib.closing(KafkaProxy(shared_cluster.bootstrap.split(",")))
    )
    made.handlers[DESCRIBE_CONFIGS] = lambda _, forward: forward().replace(
        b"regent.admin.url", b"nothing.of.notes"
    )
    # The last versions with the plain encoding, in which the tests write replies.
    made.limit_versions({METADATA: (0, 8), CREATE_TOPICS: (2, 4), DELETE_TOPICS: (1, 3)})
    return made


@pytest.fixture
def tools(proxy):
    return Client(proxy.bootstrap)


def creation_refused(topic, error, throttle_ms=0):
    return struct.pack(">ii", throttle_ms, 1) + text(topic) + struct.pack(">hh", error, -1)


def test_a_broker_without_an_admin_url_is_taken_for_kafka(tools, shared_cluster):
    snapshot = tools.json("snapshot")
    assert (snapshot["kind"], snapshot["capabilities"]) == ("apache_kafka", [])
    assert snapshot["cluster_id"] == shared_cluster.cluster_id
    refused = tools.json("snapshot", "--expect-cluster-id", "other", code=4)
    assert refused["error"]["code"] == "wrong_cluster"


def test_dead_and_frozen_bootstrap_servers_are_passed_over(proxy, ports, cleanup):
    frozen = cleanup.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
    tools = Client(f"127.0.0.1:{frozen},127.0.0.1:{ports.take()},{proxy.bootstrap}")
    assert len(tools.json("snapshot")["brokers"]) == 3


def test_a_command_that_needs_one_broker_connects_once(tools, proxy):
    tools.regent("users", "--list")
    assert len(proxy.sent(API_VERSIONS)) == 1


def test_the_highest_common_version_is_used(tools, proxy, shared_cluster):
    shared_cluster.create_topic("unnumbered")
    topics = tools.json("snapshot")["topics"]
    assert {request.version for request in proxy.sent(METADATA)} == {8}
    assert topics and not any("id" in topic for topic in topics), "version 8 has no ids"


@pytest.mark.parametrize(
    "ranges, words",
    [
        ({LIST_REASSIGNMENTS: None}, "2.4 or later"),
        ({METADATA: (0, 3)}, "the broker is too old"),  # It would create whatever is asked about.
        ({METADATA: (90, 99)}, "this Regent is too old"),
    ],
)
def test_no_common_version_is_unsupported(tools, proxy, ranges, words):
    proxy.limit_versions(ranges)
    assert words in tools.json("topics", "--list", code=6)["error"]["message"]
    assert all(request.version >= 4 for request in proxy.sent(METADATA))


def test_an_old_broker_is_not_asked_about_an_internal_topic_that_it_lacks(make_cluster, cleanup):
    """Kafka 2.4 would create it, even when told not to."""
    cluster = make_cluster(settings=ONE_COORDINATOR | {"offsets.topic.replication.factor": 1})
    old = cleanup.enter_context(contextlib.closing(KafkaProxy(cluster.bootstrap.split(","))))
    old.limit_versions({METADATA: (0, 9)})
    tools = Client(old.bootstrap)
    describe = ["groups", "--describe", "--group", "readers"]
    assert tools.json(*describe, code=2)["error"]["code"] == "unknown_group"
    for topic in ("__consumer_offsets", "__transaction_state"):
        assert tools.json("offsets", "--topic", topic, code=2)["error"]["code"] == "unknown_topic"
        assert not any(topic.encode() in request.frame for request in old.sent(METADATA))

    cluster.create_topic("orders")
    commit(cluster, "readers", "orders", [0])
    # Two of the three hold no replica of it.
    for address in old.bootstrap.split(","):
        wait_until(lambda at=address: Client(at).json(*describe)["groups"], "the group to show")


def test_a_listener_that_demands_sasl_is_named(tools, proxy):
    proxy.handlers[DESCRIBE_CONFIGS] = lambda *_: None
    assert "SASL" in tools.json("snapshot", code=5)["error"]["message"]


def test_a_moved_controller_and_a_spent_quota_are_waited_out(tools, proxy, shared_cluster):
    refusals = [
        creation_refused("moved", NOT_CONTROLLER),
        creation_refused("moved", THROTTLING_QUOTA_EXCEEDED, throttle_ms=700),
    ]
    proxy.handlers[CREATE_TOPICS] = lambda _, forward: refusals.pop(0) if refusals else forward()
    tools.create_topic("moved")
    assert len(shared_cluster.partitions("moved")) == 1
    _, throttled, accepted = proxy.sent(CREATE_TOPICS)
    assert accepted.time - throttled.time >= 0.7


def test_a_throttled_connection_is_left_alone_for_that_long(tools, proxy):
    proxy.handlers[METADATA] = lambda _, forward: struct.pack(">i", 300) + forward()[4:]
    tools.json("snapshot")
    in_order = sorted(proxy.requests, key=lambda request: (request.connection, request.time))
    pauses = [
        later.time - earlier.time
        for earlier, later in itertools.pairwise(in_order)
        if earlier.key == METADATA and earlier.connection == later.connection
    ]
    assert pauses and min(pauses) >= 0.3


def test_a_change_whose_reply_is_lost_is_not_sent_again(tools, proxy, shared_cluster):
    proxy.handlers[CREATE_TOPICS] = lambda _, forward: forward() and None
    error = tools.json("topics", "--create", "--topic", "once", code=1)["error"]
    assert error["code"] == "outcome_unknown" and len(proxy.sent(CREATE_TOPICS)) == 1
    assert shared_cluster.partitions("once")


def test_a_deletion_that_is_half_refused_says_which_half(tools, proxy):
    for name in "half-a", "half-b":
        tools.create_topic(name)
    allowed, denied = (
        text("half-b") + struct.pack(">h", e) for e in (0, TOPIC_AUTHORIZATION_FAILED)
    )
    proxy.handlers[DELETE_TOPICS] = lambda _, forward: forward().replace(allowed, denied)
    message = tools.json("topics", "--delete", "--topic", "half-a,half-b", code=1)["error"][
        "message"
    ]
    assert "'half-b': permission denied" in message and message.endswith("did delete half-a")


def test_a_reply_that_is_cut_short_is_an_error(tools, proxy):
    proxy.handlers[METADATA] = lambda _, forward: forward()[:20]
    assert "malformed Metadata" in tools.json("snapshot", code=5)["error"]["message"]


def test_a_move_is_not_started_if_its_target_cannot_be_throttled(tools, proxy, shared_cluster):
    shared_cluster.create_topic("held", assignment="1:2")
    disguise = proxy.handlers[DESCRIBE_CONFIGS]
    broker_3 = b"\x04\x023"  # A resource's type and name.
    proxy.handlers[DESCRIBE_CONFIGS] = lambda request, forward: (
        None if broker_3 in request.frame else disguise(request, forward)
    )
    error = execute(tools, plan_of("held", [3, 2]), "--throttle", "1MB", code=4)["error"]
    assert "broker 3" in error["message"] and "nothing was started" in error["message"]
    assert not proxy.sent(ALTER_CONFIGS) and not proxy.sent(ALTER_REASSIGNMENTS)


def test_a_value_too_long_for_the_protocol_is_not_cut_short(tools, proxy, shared_cluster):
    shared_cluster.create_topic("long")
    setting = f"leader.replication.throttled.replicas=[{','.join(['0:1'] * 9000)}]"
    error = tools.json("configs", "--alter", "--topic", "long", "--add-config", setting, code=2)
    assert "Kafka allows 32767" in error["error"]["message"] and not proxy.sent(ALTER_CONFIGS)
