"""Leaders and controllers come and go, on both stores, and no acknowledged record does."""

import json
import re

import pytest
from harness import Ledger, holds_for, on_every_store, wait_until
from secured import SecuredCluster

# No wait of a test lasts as long as this session timeout.
ONLY_FREEZES = {"broker.session.timeout.ms": 600_000, "regent.freeze.timeout.ms": 2000}


def test_records_survive_two_kills_and_a_move(make_cluster, store, tmp_path):
    cluster = make_cluster(5)
    controller = cluster.controller()
    leader, second, third, spare = (b for b in cluster.broker_ids() if b != controller)
    cluster.create_topic("orders", assignment=[[leader, second, third]])
    cluster.produce("orders", range(100))

    cluster.kill(leader)
    cluster.produce("orders", range(100, 200))
    assert cluster.partition("orders")["leader"] == second

    cluster.kill(controller)
    cluster.produce("orders", range(200, 300))
    cluster.wait_for_snapshot(lambda s: s["controller"] not in (-1, controller), "a new controller")

    cluster.start(leader)
    cluster.start(controller)
    cluster.wait_in_sync()
    assert all(list(cluster.log_dir(b).glob("orders-0/*.log")) for b in (second, third))
    target = [spare, controller]
    plan = tmp_path / "plan.json"
    plan.write_text(
        json.dumps({"partitions": [{"topic": "orders", "partition": 0, "replicas": target}]})
    )
    cluster.regent("reassign", "--execute", "--reassignment-json-file", plan, "--wait", "--yes")
    cluster.wait_for_partition("orders", replicas=target, leader=spare, isr=set(target))
    cluster.produce("orders", range(300, 400))

    assert cluster.consume("orders") == [str(number) for number in range(400)]
    for removed in map(cluster.log_dir, (leader, second, third)):
        wait_until(lambda d=removed: not list(d.rglob("*orders*")), f"{removed} to be emptied")
        wait_until(lambda d=removed: not list(d.rglob("*.log")), f"{removed} to be emptied")


@on_every_store
def test_sigterm_hands_over_every_leadership_first(cluster, store):
    cluster.create_topic("orders", partitions=6)
    stopped = cluster.controller()
    led = {p["partition"] for p in cluster.partitions("orders") if p["leader"] == stopped}
    assert led

    with Ledger(cluster.bootstrap, "orders", partitions=6) as ledger:
        cluster.stop(stopped)
        ledger.wait_for_more()
    ledger.verify()

    cluster.wait_for_broker(stopped, "down")
    events = cluster.json("history", "--topic", "orders")["events"]
    handovers = [e for e in events if e["kind"] == "leader"]
    assert {e["partition"] for e in handovers} == led
    assert {e["reason"] for e in handovers} == {"controlled_shutdown"}
    assert all(stopped not in p["isr"] for p in cluster.partitions("orders"))


def test_leadership_returns_periodically_once_that_is_switched_on(make_cluster, store):
    cluster = make_cluster(
        settings={
            "leader.imbalance.check.interval.seconds": 1,
            "auto.leader.rebalance.enable": "false",
        }
    )
    cluster.create_topic("orders", assignment="1:2:3")
    cluster.restart(1)
    cluster.wait_for_partition("orders", leader=2, isr={1, 2, 3})
    holds_for(1.5, lambda: cluster.partition("orders")["leader"] == 2, "broker 2's leadership")

    cluster.regent(
        "configs",
        "--alter",
        "--broker-defaults",
        "--add-config",
        "auto.leader.rebalance.enable=true",
    )
    state = cluster.wait_for_partition("orders", leader=1)
    assert state["leader_reason"] == "periodic_preferred_election"


def test_a_partition_waits_for_its_last_in_sync_replica(cluster, store):
    cluster.create_topic("orders", assignment="1:2", configs={"min.insync.replicas": 1})
    cluster.kill(2)
    cluster.produce("orders", ["only on broker 1"])
    cluster.kill(1)
    cluster.start(2)
    cluster.wait_for_partition("orders", leader=-1)
    holds_for(1, lambda: cluster.partition("orders")["leader"] == -1, "leader=-1")

    cluster.start(1)
    cluster.wait_for_partition("orders", leader=1, isr={1, 2})
    assert cluster.consume("orders") == ["only on broker 1"]


@on_every_store
@pytest.mark.parametrize("role", ["leader", "controller"])
def test_a_frozen_process_is_replaced_without_the_session_timeout(make_cluster, store, role):
    cluster = make_cluster(settings=ONLY_FREEZES)
    controller = cluster.controller()
    others = [broker for broker in cluster.broker_ids() if broker != controller]
    frozen, *rest = [controller, *others] if role == "controller" else [*others, controller]
    cluster.create_topic("orders", assignment=[[frozen, *rest]])
    cluster.produce("orders", ["before"])

    cluster.pause(frozen)
    cluster.wait_for_partition("orders", leader=rest[0], leader_reason="missed_heartbeats")
    cluster.resume(frozen)
    cluster.wait_in_sync()
    cluster.produce("orders", ["after"])
    assert cluster.consume("orders") == ["before", "after"]


def test_a_broker_logs_how_long_its_loop_was_held_up(cluster):
    frozen, *rest = sorted(cluster.broker_ids(), key=lambda broker: broker == cluster.controller())
    cluster.create_topic("orders", assignment=[[rest[0], frozen, rest[1]]])
    # Twice, since the first tick after a start is never reported.
    for _ in range(2):
        cluster.pause(frozen)
        cluster.wait_for_partition("orders", isr=set(rest))
        cluster.resume(frozen)
        cluster.wait_in_sync()
    wait_until(
        lambda: re.search(r"the event loop was held up for \d{3,} ms", cluster.log(frozen)),
        "the pause to be logged",
    )


def test_process_heartbeats_pass_tls_and_a_login(tmp_path):
    cluster = SecuredCluster(tmp_path)
    for broker in cluster.brokers.values():
        with broker.properties.open("a") as file:
            file.writelines(f"{key}={value}\n" for key, value in ONLY_FREEZES.items())
    with cluster:
        admin = cluster.acting_as("admin")
        controller = admin.controller()
        frozen, other = (broker for broker in cluster.brokers if broker != controller)
        admin.create_topic("orders", assignment=[[frozen, other, controller]])
        cluster.acting_as("app").produce("orders", ["before"])
        cluster.brokers[frozen].pause()
        admin.wait_for_partition("orders", leader=other)
