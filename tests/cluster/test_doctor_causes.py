"""Each cause of leader=-1: staged, explained by doctor, and mended by the command it offers."""

import contextlib
import json
import os
import shutil
import signal
from datetime import datetime, timedelta

from harness import regent, wait_until
from staging import (
    NEW,
    OLD,
    examine,
    option,
    paste,
    strand_records,
    wait_for_finding,
    wait_until_gone,
)

ORDERS = [{"topic": "orders", "partition": 0}]


def test_in_sync_replica_down_and_a_restart_loses_nothing(cluster, tmp_path):
    strand_records(cluster)
    finding = wait_for_finding(cluster, "in_sync_replicas_down")
    assert (finding["severity"], finding["brokers"]) == ("critical", [1])
    assert finding["partitions"] == ORDERS
    restart, election = finding["options"]
    assert (restart["lossless"], election["lossless"]) == (True, False)
    assert election["records_lost"] == 5
    assert "(offsets 5-9)" in cluster.regent("doctor", code=4).stdout

    saved = tmp_path / "cluster.json"
    later = datetime.fromisoformat(finding["since"]) + timedelta(minutes=90)
    taken_at = later.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    saved.write_text(json.dumps(cluster.snapshot() | {"taken_at": taken_at}))
    from_file = regent("doctor", "--snapshot", saved, code=4).stdout
    assert "(offsets 5-9)" in from_file
    assert "(1h30m ago)" in from_file, "a file's ages count from when it was taken"

    assert examine(cluster, "--fix")["remedies"] == []
    assert cluster.partition("orders")["leader"] == -1
    paste(cluster, restart)
    cluster.wait_in_sync()
    assert cluster.consume("orders") == OLD + NEW
    assert examine(cluster)["findings"] == []


def test_every_replica_down(cluster):
    cluster.create_topic("orders", assignment="1:2", configs={"min.insync.replicas": 1})
    cluster.produce("orders", OLD)
    cluster.kill(2)
    cluster.wait_for_partition("orders", isr={1})
    cluster.kill(1)
    finding = wait_for_finding(cluster, "all_replicas_down")
    assert finding["brokers"] == [1]
    paste(cluster, finding["options"][0])
    cluster.wait_for_partition("orders", leader=1)
    assert cluster.consume("orders") == OLD


def test_single_copy_gone_for_good_is_reset_alone(cluster):
    cluster.create_topic("orders", assignment="1,2", configs={"min.insync.replicas": 1})
    cluster.produce("orders", OLD, partition=0)
    cluster.produce("orders", OLD, partition=1)
    cluster.kill(1)
    finding = wait_for_finding(cluster, "single_copy_down")
    codes = [each["code"] for each in examine(cluster)["findings"]]
    assert codes == ["single_copy_down", "single_copy"]
    reset = option(finding, "again empty")
    assert (reset["lossless"], reset["records_lost"]) == (False, None)
    paste(cluster, reset)
    cluster.produce("orders", NEW, partition=0)
    cluster.start(1)
    assert (cluster.consume("orders", 0), cluster.consume("orders", 1)) == (NEW, OLD)


def test_broker_back_under_a_new_id(cluster):
    cluster.create_topic("orders", assignment="1", configs={"min.insync.replicas": 1})
    cluster.produce("orders", OLD)
    cluster.kill(1)
    cluster.wait_for_broker(1, "down")
    cluster.start(4)
    finding = wait_for_finding(cluster, "broker_id_changed")
    assert finding["partitions"] == ORDERS and "new id, 4" in finding["summary"]
    paste(cluster, finding["options"][0])
    cluster.wait_for_partition("orders", leader=1)
    assert cluster.consume("orders") == OLD


def test_wiped_disk_does_not_lead(cluster):
    strand_records(cluster)
    shutil.rmtree(cluster.log_dir(1))
    cluster.start(1)
    finding = wait_for_finding(cluster, "disk_lost", lambda f: len(f["options"]) == 2)
    assert [(o["description"], o["records_lost"]) for o in finding["options"]] == [
        ("Elect broker 2", 5),
        ("Elect broker 1", 10),
    ]
    paste(cluster, finding["options"][0])
    cluster.wait_in_sync()
    assert cluster.consume("orders") == OLD


def test_recovery_after_a_total_crash_waits_for_a_named_broker(cluster):
    cluster.create_topic("orders", assignment="1:2:3")
    cluster.produce("orders", OLD)
    cluster.pause(1, 2, 3)
    cluster.kill(1, 2, 3)
    for broker in (1, 2, 3):
        # Without its notes a broker cannot vouch for its logs, as after a power cut.
        (cluster.log_dir(broker) / "regent.notes").unlink()
    cluster.start(3)
    wait_for_finding(cluster, "recovery_waiting", lambda f: f["brokers"])

    def start_whom_it_names():
        waiting = [f for f in examine(cluster)["findings"] if f["code"] == "recovery_waiting"]
        for finding in waiting:
            paste(cluster, option(finding, "Restart"))
        return cluster.partition("orders")["leader"] != -1

    wait_until(start_whom_it_names, "recovery")
    wait_for_finding(cluster, "possible_data_loss")
    cluster.wait_for_partition("orders", where=lambda p: len(p["isr"]) >= 2)
    assert cluster.consume("orders") == OLD


def test_frozen_controller_and_dead_broker(make_cluster):
    # So long a timeout that nobody takes the seat while the test looks.
    cluster = make_cluster(settings={"broker.session.timeout.ms": 120_000})
    cluster.create_topic("orders", 3)
    frozen = cluster.controller()
    dead, left = sorted({1, 2, 3} - {frozen})
    cluster.pause(frozen)
    cluster.kill(dead)
    finding = wait_for_finding(cluster, "no_controller")
    report = examine(cluster)
    assert (report["answered_by"], report["stale"]) == (left, True)
    assert set(report["unreachable"]) == {frozen, dead}
    paste(cluster, option(finding, f"Restart broker {frozen}"))
    paste(
        cluster,
        wait_for_finding(cluster, "broker_down", lambda f: f["brokers"] == [dead])["options"][0],
    )
    cluster.wait_in_sync()


@contextlib.contextmanager
def frozen_zookeeper(cluster):
    pid = cluster.zookeeper_pid()
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def test_store_slow_and_then_unreachable(make_cluster):
    cluster = make_cluster(store="zookeeper")
    cluster.create_topic("orders")

    def codes():
        return [each["code"] for each in examine(cluster)["findings"]]

    def stall_is_seen_as_slowness():
        # A stall counts as slowness from one second to three.
        wait_until_gone(cluster, "store_unreachable")
        with frozen_zookeeper(cluster):
            return wait_until(codes, "a finding") == ["store_slow"]

    wait_until(stall_is_seen_as_slowness, "store_slow")
    with frozen_zookeeper(cluster):
        finding = wait_for_finding(
            cluster, "store_unreachable", lambda f: f["severity"] == "critical"
        )
        assert "ZooKeeper" in finding["summary"]
        assert codes() == ["store_unreachable"]
        cluster.produce("orders", OLD)
    wait_until(lambda: codes() == [], "the all-clear")
