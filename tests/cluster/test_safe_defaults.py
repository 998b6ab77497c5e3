"""What brokers do when their files say little, or say what Regent cannot honour."""

import socket
import struct

import pytest
from harness import BIN, PATIENT, run
from harness.handmade_cluster import HandmadeCluster
from harness.wire import read_frame, text, write_frame


class BareCluster(HandmadeCluster):
    """Three brokers whose files only say where they and their store are."""

    def __init__(self, folder):
        super().__init__(folder)
        for broker in (1, 2, 3):
            settings = PATIENT | {"log.dirs": "data", "regent.metadata.dir": "../metadata"}
            self._add(broker, self.ports.take(2), settings)
        self._point_at_brokers()


@pytest.fixture
def bare(tmp_path, cleanup):
    return cleanup.enter_context(BareCluster(tmp_path))


def copies(cluster, topic):
    described = cluster.json("topics", "--describe", "--topic", topic)["topics"][0]
    return [(len(each["replicas"]), each["min_isr"]) for each in described["partitions"]]


def test_a_new_topic_has_three_copies_and_min_isr_2_unless_told_otherwise(bare):
    bare.create_topic("usual")
    bare.create_topic("pair", replicas=2)
    assert (copies(bare, "usual"), copies(bare, "pair")) == ([(3, 2)], [(2, 1)])
    defaults = ["configs", "--alter", "--broker-defaults", "--add-config"]
    bare.regent(*defaults, "min.insync.replicas=3", "--force")
    assert copies(bare, "usual") == [(3, 3)]
    bare.regent(*defaults, "min.insync.replicas=1")
    assert copies(bare, "usual") == [(3, 1)]


def test_topics_are_created_and_grown_whole_while_a_broker_is_down(bare):
    bare.kill(3)
    bare.wait_for_broker(3, "down")
    bare.create_topic("created")
    bare.regent("topics", "--alter", "--topic", "created", "--partitions", 2)
    bare.produce("on-demand", ["taken"])
    assert copies(bare, "created") + copies(bare, "on-demand") == [(3, 2)] * 3
    bare.start(3)
    bare.wait_in_sync()


def test_what_a_broker_stores_is_private(bare):
    bare.produce("orders", ["secret"])
    stored = [*bare.dir.glob("*/data/**/*"), *bare.dir.glob("metadata/**/*")]
    assert any(path.suffix == ".log" for path in stored)
    assert [path for path in stored if path.stat().st_mode & 0o077] == []


def test_brokers_that_are_being_decommissioned_take_no_replicas(make_cluster):
    cluster = make_cluster(brokers=5)
    cluster.create_topic("orders", partitions=10)
    for broker in (4, 5):
        cluster.regent("decommission", "--broker", broker)
    cluster.create_topic("later", partitions=10)
    cluster.wait_for_snapshot(
        lambda s: all(set(p["replicas"]) == {1, 2, 3} for p in s["partitions"])
    )


def test_electing_everywhere_leaves_a_drained_broker_alone(bare):
    bare.create_topic("orders", assignment="1:2:3")
    bare.regent("drain", "--broker", 1)
    bare.regent("elect", "--all-topic-partitions")
    assert "drained" in bare.regent("elect", "--topic", "orders", code=1).stdout


def test_an_election_in_mid_move_tells_how_far_the_copy_is(bare):
    bare.create_topic("orders", assignment="1")
    bare.produce("orders", ["x" * 1000] * 500, settings={"batch.size": 2000})
    plan = '{"version":1,"partitions":[{"topic":"orders","partition":0,"replicas":[2]}]}'
    moving = ["--execute", "--reassignment-json-file", "-", "--throttle", 1000]
    bare.regent("reassign", *moving, stdin=plan)
    said = bare.regent("elect", "--all-topic-partitions", code=1).stdout
    assert "is still being given its copy: " in said and "Exception" not in said


@pytest.mark.parametrize(
    ("key", "version", "entry", "ending"),
    [
        (19, 2, text("again") + struct.pack(">ihii", 1, 1, 0, 0), b"\0"),
        (37, 0, text("twice") + struct.pack(">ii", 5, -1), b"\0"),
        (20, 1, text("twice"), b""),
    ],
    ids=["CreateTopics", "CreatePartitions", "DeleteTopics"],
)
def test_a_topic_named_twice_in_a_request_is_left_alone(make_cluster, key, version, entry, ending):
    cluster = make_cluster(1)
    cluster.create_topic("twice")
    host, port = cluster.bootstrap.split(":")
    header = struct.pack(">hhi", key, version, 1) + text("test")
    body = struct.pack(">i", 2) + 2 * entry + struct.pack(">i", 5000) + ending
    with socket.create_connection((host, int(port)), timeout=60) as connection:
        write_frame(connection, header + body)
        answers, _, error = struct.unpack_from(">i7sh", read_frame(connection), 8)
    assert (answers, error) == (1, 42), "one INVALID_REQUEST"
    assert [each["topic"] for each in cluster.snapshot()["partitions"]] == ["twice"]


def test_compaction_lags_must_be_in_order(shared_cluster):
    shared_cluster.create_topic("lagging", configs={"max.compaction.lag.ms": 1000})
    for words in (
        ["configs", "--alter", "--topic", "lagging", "--add-config"],
        ["topics", "--create", "--topic", "new", "--config", "max.compaction.lag.ms=1", "--config"],
    ):
        refusal = shared_cluster.regent(*words, "min.compaction.lag.ms=2000", code=2).stderr
        assert "would be above max.compaction.lag.ms" in refusal


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("authorizer.class.name=kafka.security.authorizer.AclAuthorizer", "read every topic"),
        ("create.topic.policy.class.name=com.example.Policy", "Java class"),
        ("listener.name.a.plain.sasl.server.callback.handler.class=x.Y", "Java class"),
        ("broker.rack=${env:ZONE}", "config provider"),
        ("port=31040", "set listeners instead"),
        ("log.cleaner.enable=false", "turns compaction off"),
        ("log.retention.hour=-1", "write log.retention.hours"),
        ("retention.ms=-1", "write log.retention.ms"),
        ("min.insync.replica=2", "write min.insync.replicas"),
    ],
)
def test_a_key_that_it_would_be_dangerous_to_ignore_stops_startup(tmp_path, line, said):
    file = tmp_path / "server.properties"
    file.write_text(f"log.dirs={tmp_path / 'data'}\n{line}\n")
    refusal = run(BIN / "regent-broker", file, code=1, timeout=30).stderr
    assert f"server.properties:2: {line.split('=')[0]} " in refusal and said in refusal
    assert not (tmp_path / "data").exists()


def test_log_dirs_must_be_given():
    assert "log.dirs must name" in run(BIN / "regent-broker", "/dev/null", code=1).stderr
