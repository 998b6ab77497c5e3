"""Diagnosing and restarting an Apache Kafka cluster."""

import json
import re
import shutil

import pytest
from apache_kafka import CONTROLLER_ID
from harness import Ledger, wait_until
from kafka_node import has_kraft, release
from managed_kafka import placement, start_together


def only_critical_finding(cluster, *flags):
    findings = cluster.doctor(*flags, code=4)["findings"]
    (critical,) = [each for each in findings if each["severity"] == "critical"]
    return critical


def test_doctor_explains_a_leaderless_partition_by_kafkas_rules(kafka, make_cluster, tmp_path):
    kafka.create_topic("stuck", assignment="1:2:3", configs={"min.insync.replicas": 1})
    for broker, values in (2, range(5)), (3, range(5, 10)), (1, range(10, 15)):
        kafka.produce("stuck", values)
        kafka.stop(broker)
    kafka.wait_for_live_brokers()
    start_together(kafka, 2, 3)
    kafka.wait_for_partition(
        "stuck", leader=-1, where=lambda state: len(state.get("logs", [])) == 2
    )

    finding = only_critical_finding(kafka)
    assert (finding["code"], finding["brokers"]) == ("in_sync_replicas_down", [1])
    assert finding["since"] is None and "does not tell when or how" in str(finding["evidence"])
    assert "broker 2 for stuck-0, though broker 3 has more" in str(finding["evidence"])
    restart, elect = finding["options"]
    assert restart["lossless"] and "Restart broker 1" in restart["description"]
    assert not elect["lossless"] and elect["records_lost"] is None
    assert kafka.json("decommission", "--broker", 1, code=4)["error"]["code"] == "unsafe"

    # The same from a file, and on a copy of the cluster.
    saved = tmp_path / "snapshot.json"
    saved.write_text(kafka.regent("snapshot").stdout)
    assert only_critical_finding(kafka, "--snapshot", saved)["evidence"] == finding["evidence"]
    assert only_critical_finding(make_cluster(snapshot=saved))["summary"] == finding["summary"]

    unclean = ["elect", "--election-type", "unclean", "--topic", "stuck"]
    (foreseen,) = kafka.json(*unclean, "--dry-run")["partitions"]
    ends = [(each["broker"], each["log"]["end_offset"]) for each in foreseen["candidates"]]
    assert (foreseen["leader"], foreseen["records_lost"], ends) == (2, None, [(3, 10), (2, 5)])
    kafka.json(*unclean, code=4)
    assert placement(kafka, "stuck")[0][0] == -1
    kafka.run("sh", "-c", elect["command"])
    assert placement(kafka, "stuck")[0][0] == 2
    assert kafka.consume("stuck") == [str(number) for number in range(5)]


def test_whatif_foresees_what_kafka_then_does(kafka):
    kafka.create_topic("trios", assignment="4:3:1,4:1:2,1:4:2")
    kafka.create_topic("pairs", assignment=[[3, 4]] * 5)
    foreseen = kafka.json("whatif", "--lose-brokers", 4, code=4)
    kafka.stop(4)
    kafka.wait_for_live_brokers()
    leaders = [leader for leader, _ in placement(kafka, "trios")]
    assert [move["to"] for move in foreseen["leader_moves"]] + [1] == leaders
    short = kafka.tool("kafka-topics.sh", "--describe", "--under-min-isr-partitions").stdout
    assert short.count("Topic: pairs") == len(short.splitlines()) == len(foreseen["under_min_isr"])
    if release() >= (4, 0):
        # They are on three pages.
        assert [each.get("elr") for each in kafka.partitions("pairs")] == [[4]] * 5
    dead = kafka.json("configs", "--describe", "--broker", 4, code=4)
    assert dead["error"]["code"] == "broker_down"


def test_a_failed_log_directory_is_found(kafka):
    spare = kafka.dir / "spare-disk"
    spare.mkdir()
    identity = (kafka.log_dir(4) / "meta.properties").read_text()
    (spare / "meta.properties").write_text(re.sub(r"directory\.id=.*", "", identity))
    kafka.stop(4)
    try:
        kafka.start(4, {"log.dirs": f"{kafka.log_dir(4)},{spare}"})
        kafka.create_topic("disks", assignment=[[1, 2, 4]] * 2)
        wait_until(lambda: list(spare.glob("disks-*")), "a replica on the spare disk")
        # The next checkpoint fails.
        shutil.rmtree(spare)
        spare.write_text("not a directory")
        wait_until(
            lambda: "log_dir_failed" in kafka.regent("doctor", code=None).stdout, "the failure"
        )
        findings = kafka.doctor(code=4)["findings"]
        damage = next(each for each in findings if each["code"] == "log_dir_failed")
        assert damage["brokers"] == [4] and str(spare) in damage["summary"]
        assert "restart broker 4" in damage["options"][0]["description"]
        verdict = kafka.json("whatif", "--lose-brokers", 2, code=4)
        assert verdict["under_min_isr"][0]["obstacle"] == "log_dir_failed"
        assert str(spare) in kafka.json("roll", "--dry-run", code=4)["error"]["message"]
        logs = [log for each in kafka.partitions("disks") for log in each["logs"]]
        assert {"broker": 4, "damaged": True} in logs
    finally:
        kafka.stop(4)
        kafka.node(4).configure({"log.dirs": kafka.log_dir(4)})


def test_a_roll_under_load_loses_nothing(kafka, tmp_path):
    kafka.create_topic("rolled", assignment="1:2:3,2:3:4,3:4:1,4:1:2")
    before = placement(kafka, "rolled")
    restarts = tmp_path / "restarts"
    roll = ["roll", "--state", tmp_path / "state.json", "--restart-command"]
    with Ledger(kafka.bootstrap, "rolled", partitions=4, rate=50) as ledger:
        idle = kafka.json(*roll, "true {id}", "--timeout", "3s", code=3)
        assert idle["done"] == [] and "to stop" in idle["error"]["message"]

        # It stops the first broker and fails. The next run must begin by starting that one.
        first = idle["remaining"][0]
        stop = f"kill {kafka.pid(first)} && tail --pid={kafka.pid(first)} -f /dev/null; exit {{id}}"
        assert kafka.json(*roll, stop, code=3)["done"] == []
        command = f"echo {{id}} {{host}} >> {restarts} && {kafka.restart_command()}"
        done = kafka.json(*roll, command, timeout=600)
        ledger.wait_for_more()
    ledger.verify()
    assert done["done"][0] == first and sorted(done["done"]) == [1, 2, 3, 4]
    assert restarts.read_text().splitlines() == [f"{each} 127.0.0.1" for each in done["done"]]
    assert placement(kafka, "rolled") == before


def test_a_snapshot_comes_up_locally_with_the_same_placement(kafka, make_cluster, tmp_path):
    def outline(snapshot):
        return (
            [(each["id"], each["rack"]) for each in snapshot["brokers"]],
            [(each["name"], each["configs"]) for each in snapshot["topics"]],
            [
                (p["topic"], p["partition"], p["replicas"], p["leader"])
                for p in snapshot["partitions"]
            ],
            snapshot["configs"]["min.insync.replicas"],
        )

    kafka.create_topic("orders", 6, configs={"retention.ms": 3600000, "preallocate": "false"})
    kafka.create_topic("audit", 2, replicas=2)
    saved = tmp_path / "production.json"
    saved.write_text(kafka.regent("snapshot").stdout)
    copy = make_cluster(snapshot=saved)
    assert outline(copy.snapshot()) == outline(json.loads(saved.read_text()))
    assert [(p["leader"], p["replicas"]) for p in copy.partitions("orders")] == placement(
        kafka, "orders"
    )
    copy.produce("orders", ["it takes writes"])
    copy.regent("history", code=6)


@pytest.mark.skipif(not has_kraft(), reason="the controller is one of the brokers")
def test_without_a_controller_reads_are_marked_stale_and_changes_refused(kafka):
    kafka.create_topic("orphan")
    controller = kafka.node(CONTROLLER_ID)
    controller.stop()
    try:
        report = kafka.doctor(code=4)
        assert report["stale"] and report["findings"][0]["code"] == "no_controller"
        refused = kafka.json("elect", "--all-topic-partitions", code=1)
        assert refused["error"]["code"] == "no_controller"
    finally:
        controller.launch().wait_until_ready()
