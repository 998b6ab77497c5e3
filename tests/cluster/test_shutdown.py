"""shutdown, drain and undrain."""

import json
import shutil

from harness import Ledger, holds_for, regent, wait_until

REFILL = "regent.refill.throttled.rate"


def names(partitions):
    return [f"{each['topic']}-{each['partition']}" for each in partitions]


def test_a_safe_shutdown_hands_over_waits_and_can_be_repeated(cluster):
    cluster.create_topic("orders", partitions=3)
    victim = cluster.controller()
    with Ledger(cluster.bootstrap, "orders", partitions=3) as ledger:
        checked = cluster.json("shutdown", "--broker", victim, "--dry-run")
        assert (checked["safe"], checked["offline"], checked["under_min_isr"]) == (True, [], [])
        assert cluster.pid(victim)

        assert cluster.json("shutdown", "--broker", victim)["state"] == "stopped"
        snapshot = cluster.snapshot()
        assert {b["id"]: b["state"] for b in snapshot["brokers"]}[victim] == "down"
        assert all(p["leader"] not in (victim, -1) for p in snapshot["partitions"])
        cluster.wait_for_exit(victim)
        ledger.wait_for_more()
    ledger.verify()
    assert cluster.controller() != victim
    assert cluster.json("shutdown", "--broker", victim)["state"] == "already_down"
    assert cluster.json("shutdown", "--broker", 9, code=2)["error"]["code"] == "unknown_broker"


def test_when_waiting_cannot_help_it_refuses_with_the_fix_until_forced(cluster, tmp_path):
    cluster.create_topic("single", assignment=[[2]])
    cluster.create_topic("tight", assignment=[[1, 2]])
    refused = cluster.json("shutdown", "--broker", 2, code=4, schema="shutdown")
    assert (refused["state"], refused["error"]["code"]) == ("refused", "unsafe")
    assert names(refused["offline"]) == ["single-0"]
    assert names(refused["under_min_isr"]) == ["tight-0"]
    assert not refused["waiting_helps"]
    assert "--replication-factor" in cluster.regent("shutdown", "--broker", 2, code=4).stderr
    cluster.produce("single", ["still serving"])

    saved = tmp_path / "snapshot.json"
    saved.write_text(json.dumps(cluster.snapshot()))
    offline = regent("shutdown", "--broker", 2, "--dry-run", "--snapshot", saved, code=4)
    assert "single-0" in offline.stdout

    assert cluster.json("shutdown", "--broker", 2, "--force")["state"] == "stopped"
    assert cluster.partition("single")["leader"] == -1
    for last in (1, 3):
        cluster.regent("shutdown", "--broker", last, "--force")
        cluster.wait_for_exit(last)


def test_it_waits_for_a_broker_that_refills_under_a_throttle_set_while_it_was_down(cluster):
    cluster.create_topic("orders", assignment=[[1, 2, 3]])
    values = [f"{number:01000}" for number in range(8000)]
    cluster.produce("orders", values, settings={"batch.size": 16_000})
    log_dir = cluster.log_dir(3)
    cluster.kill(3)
    cluster.wait_for_broker(3, "down")
    shutil.rmtree(log_dir)
    cluster.regent("configs", "--alter", "--broker", 3, "--add-config", f"{REFILL}=20000")
    cluster.start(3)

    waited = cluster.json("shutdown", "--broker", 2, "--timeout", "2s", code=3, schema="shutdown")
    assert (waited["state"], waited["waiting_helps"]) == ("waiting", True)
    assert waited["under_min_isr"][0]["waiting_for"] == [3]
    assert sum(file.stat().st_size for file in log_dir.rglob("*.log")) < 4_000_000

    waiting = cluster.spawn("regent", "shutdown", "--broker", 2)
    holds_for(0.5, lambda: waiting.poll() is None, "the shutdown waiting")
    cluster.regent("configs", "--alter", "--broker", 3, "--delete-config", REFILL)
    assert waiting.wait(60) == 0
    assert set(cluster.partition("orders")["isr"]) == {1, 3}
    cluster.regent("shutdown", "--broker", 1, "--force")
    assert cluster.consume("orders") == values


def test_of_two_administrators_at_once_only_one_gets_through(cluster):
    cluster.create_topic("orders", partitions=3)
    for pair in [(1, 2), (2, 3), (3, 1)]:
        cluster.wait_in_sync()
        racers = {id: cluster.spawn("regent", "shutdown", "--broker", id) for id in pair}
        codes = {id: racer.wait(60) for id, racer in racers.items()}
        assert sorted(codes.values()) == [0, 4]
        assert all(len(each["isr"]) == 2 for each in cluster.partitions("orders"))
        cluster.start(min(codes, key=codes.get))


def test_a_drain_outlasts_restarts_and_elections_until_undrain(cluster):
    cluster.create_topic("orders", assignment=[[1, 2, 3], [1, 3, 2]])
    cluster.create_topic("single", assignment=[[1]])

    def leaders():
        return [each["leader"] for each in cluster.snapshot()["partitions"]]

    assert len(cluster.json("drain", "--broker", 1, "--dry-run")["leader_moves"]) == 2
    assert leaders() == [1, 1, 1]
    drained = cluster.json("drain", "--broker", 1)
    assert names(drained["still_leading"]) == ["single-0"]
    assert leaders() == [2, 3, 1]
    assert "drained already" in cluster.regent("drain", "--broker", 1).stdout

    cluster.restart(1)
    cluster.wait_in_sync()
    cluster.regent("elect", "--election-type", "preferred", "--all-topic-partitions", code=None)
    cluster.wait_for_broker(1, "drained")
    assert leaders() == [2, 3, 1]

    assert len(cluster.json("undrain", "--broker", 1)["leader_moves"]) == 2
    wait_until(lambda: leaders() == [1, 1, 1], "broker 1 to lead again")
    assert "not drained" in cluster.regent("undrain", "--broker", 1).stdout
