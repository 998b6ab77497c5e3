"""regent rebalance and --throttle auto, on Regent's brokers."""

import json
import re
import signal
from collections import Counter

import pytest
from harness import BIN, Ledger, wait_for_line, wait_until
from reassigning import CRAWL, FILE, execute, filled_topic, plan_of

LOPSIDED = [[1, 2, 3]] * 8


@pytest.fixture
def four(make_cluster, tmp_path):
    cluster = make_cluster(4)
    cluster.env["XDG_STATE_HOME"] = tmp_path / "state"
    return cluster


def assert_even(cluster):
    partitions = cluster.snapshot()["partitions"]
    held = Counter(id for each in partitions for id in each["replicas"])
    assert all(abs(held[id] / (len(partitions) * 3 / 4) - 1) < 0.1 for id in (1, 2, 3, 4)), held
    assert all(each["leader"] == each["replicas"][0] for each in partitions)
    assert {each["leader"] for each in partitions} == {1, 2, 3, 4}


def lists_of(cluster, topic):
    return [each["replicas"] for each in cluster.partitions(topic)]


def throttle_of_job(cluster):
    return cluster.json("reassign", "--list", code=3)["jobs"][0]["throttle"]


def test_it_plans_runs_under_writes_rests_and_rolls_back(four, tmp_path):
    four.create_topic("orders", assignment=LOPSIDED)
    with Ledger(four.bootstrap, "orders", partitions=8, size=1000) as ledger:
        ledger.wait_for_more(50)
        assert "Nothing was changed" in four.regent("rebalance").stdout
        assert four.json("rebalance", "--yes", "--dry-run")["state"] == "planned"
        assert four.json("rebalance", "--wait", code=4)["error"]["code"] == "confirmation_required"
        saved = tmp_path / "snapshot.json"
        saved.write_text(four.regent("snapshot").stdout)
        assert four.json("rebalance", "--snapshot", saved)["summary"]["copies"] == 6
        four.regent("rebalance", "--snapshot", saved, "--yes", code=2)
        assert four.json("rebalance", "--max-bytes", 0)["summary"]["copies"] == 0
        assert lists_of(four, "orders") == LOPSIDED

        done = four.json("rebalance", "--yes")
        assert done["state"] == "done"
        assert_even(four)
        assert four.json("rebalance", "--yes")["state"] == "balanced"
        four.regent("reassign", "--execute", FILE, done["rollback_file"], "--throttle", "auto")
        assert lists_of(four, "orders") == LOPSIDED
        ledger.wait_for_more()
    ledger.verify()


def test_a_second_run_takes_over_the_job_and_others_wait_for_it(four, tmp_path):
    values = filled_topic(four, "orders", *LOPSIDED)
    started = four.json("rebalance", "--yes", "--throttle", CRAWL)
    assert started["state"] == "running" and throttle_of_job(four) == CRAWL

    elsewhere = {"XDG_STATE_HOME": tmp_path / "elsewhere"}
    refused = four.json("rebalance", "--yes", env=elsewhere, code=4)
    assert refused["error"]["code"] == "reassignment_in_progress"
    four.regent("rebalance", "--yes", "--wait", "--timeout", "1s", env=elsewhere, code=3)

    done = four.json("rebalance", "--yes")
    assert len(done["under_way"]) == 6 and done["throttle_changes"][0]["reason"] == "start"
    assert_even(four)
    assert [four.consume("orders", index) for index in range(8)] == values

    four.kill(2)
    four.wait_for_broker(2, "down")
    assert "broker 2 is down" in four.regent("rebalance", "--yes", "--wait", code=4).stderr


def test_auto_throttle_pauses_a_job_while_another_partition_is_below_min_isr(four, tmp_path):
    values = filled_topic(four, "moving", [1, 2])
    four.create_topic("bystander", assignment=[[2, 3]], configs={"min.insync.replicas": 2})
    plan = tmp_path / "plan.json"
    plan.write_text(plan_of("moving", [4, 1]))
    execute(four, plan.read_text(), "--throttle", CRAWL)
    four.stop(3)
    words = [BIN / "regent", "reassign", "--execute", FILE, plan, "--throttle", "auto"]
    run = four.spawn(*words)
    wait_for_line(run, run.stderr, "Paused: bystander-0 is below min ISR")
    run.send_signal(signal.SIGINT)
    run.wait(timeout=60)
    assert throttle_of_job(four) == 1024

    run = four.spawn(*words, "--output", "json")
    wait_for_line(run, run.stderr, "Paused")
    assert re.findall(r"now has (\d+) B/s", four.regent("history").stdout) == ["1024"]
    four.start(3)
    done = json.loads(run.communicate(timeout=60)[0])
    assert [each["reason"] for each in done["throttle_changes"]] == ["below_min_isr", "recovered"]
    assert run.returncode == 0 and four.consume("moving") == values[0]

    gone = four.json("decommission", "--broker", 4, "--throttle", "auto")
    assert gone["state"] == "done"
    wait_until(lambda: not four.pid(4), "broker 4 to exit")
