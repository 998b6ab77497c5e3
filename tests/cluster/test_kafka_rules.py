"""Where Apache Kafka's rules differ from Regent's, shown on snapshots of such clusters."""

import json

import pytest
from harness import Client


@pytest.fixture
def on(tmp_path):
    """Runs a command on four brokers that hold one partition, with these changes."""

    def run(*words, code=0, down=(), partition=None, **head):
        state = {"topic": "t", "partition": 0, "replicas": [1, 2, 4]} | (partition or {})
        brokers = [{"id": n, "state": "down" if n in down else "live"} for n in (1, 2, 3, 4)]
        document = {"kind": "apache_kafka", "brokers": brokers, "partitions": [state]} | head
        saved = tmp_path / "snapshot.json"
        saved.write_text(json.dumps(document))
        return Client("").json(*words, "--snapshot", saved, code=code)

    return run


def finding(report, code):
    return next(each for each in report["findings"] if each["code"] == code)


def test_brokers_that_are_controllers_too_must_keep_their_majority(on):
    whole = {"voters": [1, 2, 3], "absent": []}
    assert on("whatif", "--lose-brokers", "3,4", kraft=whole)["safe"]
    lost = on("whatif", "--lose-brokers", "2,3", kraft=whole, code=4)["quorum_lost"]
    assert (lost["left"], lost["majority"]) == ([1], 2)

    short = {"voters": [1, 2, 1000], "absent": [1000]}
    refused = on("shutdown", "--broker", 2, "--dry-run", kraft=short, code=4)
    assert refused["quorum_lost"]["waiting_for"] == [1000]
    assert on("roll", "--dry-run", kraft=short, code=4)["error"]["code"] == "unsafe"
    degraded = finding(on("doctor", kraft=short, code=4), "quorum_degraded")
    assert degraded["brokers"] == [1000] and "can spare no more" in degraded["summary"]


def test_only_under_zookeeper_does_a_move_wait_for_a_replica_that_stays(on):
    move = {"replicas": [3, 1, 2, 4], "adding": [3], "removing": [4], "isr": [1, 4], "leader": 1}
    kraft = {"voters": [1000], "absent": []}
    assert (
        on("reassign", "--list", down=[2], partition=move, kraft=kraft, code=3)["state"]
        == "running"
    )
    assert on("reassign", "--list", down=[2], partition=move, code=3)["state"] == "blocked"


def test_a_min_isr_that_kafka_does_not_cap_stops_writes(on):
    uncapped = {"replicas": [1], "min_isr": 2}
    report = on("doctor", partition=uncapped, configs={"min.insync.replicas": 2}, code=4)
    evidence = finding(report, "min_isr_above_replication_factor")["evidence"]
    assert evidence[0] == "Every acks=all write is refused."


def test_the_last_in_sync_replica_on_a_failed_disk_is_the_cause(on):
    logs = [{"broker": 1, "damaged": True}, {"broker": 2, "end_offset": 5, "size_bytes": 100}]
    lost = finding(
        on("doctor", partition={"leader": -1, "isr": [1], "logs": logs}, code=4), "disk_lost"
    )
    repair, elect = lost["options"]
    assert lost["brokers"] == [1] and repair["description"].startswith("Repair broker 1's disk")
    assert "--broker" not in elect["command"] and elect["records_lost"] is None


def test_what_was_withheld_stays_so_in_a_file(on):
    for part, words in (
        ("topic_configs", ["whatif", "--lose-brokers", 1]),
        ("reassignments", ["reassign", "--list"]),
    ):
        assert on(*words, withheld=[part], code=4)["error"]["code"] == "not_authorized"
    assert on("snapshot", withheld=["log_dirs"])["withheld"] == ["log_dirs"]
