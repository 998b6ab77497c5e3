"""Reassignment jobs while brokers die."""

import json

from harness import BIN, Ledger, on_every_store, wait_for_line
from reassigning import (
    CRAWL,
    FILE,
    execute,
    fill,
    filled_topic,
    finish,
    plan_of,
    verify,
    wait_for_progress,
    wait_until_deleted,
)


@on_every_store
def test_a_job_and_its_wait_outlive_the_controller_and_a_full_restart(store, cluster):
    (values,) = filled_topic(cluster, "orders", [1, 2])
    plan = plan_of("orders", [3, 2])
    job = execute(cluster, plan, "--throttle", CRAWL)["job_id"]
    cluster.down()
    cluster.up()
    assert [each["throttle"] for each in verify(cluster, plan, code=3)["jobs"]] == [CRAWL]

    waiting = cluster.spawn(BIN / "regent", "reassign", "--verify", "--job", job, "--wait")
    wait_for_line(waiting, waiting.stderr, "^")
    controller = cluster.controller()
    cluster.kill(controller)
    cluster.wait_for_snapshot(lambda s: s["controller"] not in (-1, controller), "a new controller")
    cluster.start(controller)
    assert finish(cluster, plan)["job_id"] == job
    assert waiting.wait(60) == 0
    cluster.wait_for_partition("orders", replicas=[3, 2], leader=3)
    assert cluster.consume("orders") == values


def test_a_dead_broker_is_replaced_and_drops_its_copies_when_it_returns(make_cluster):
    cluster = make_cluster(4)
    values, _ = filled_topic(cluster, "orders", [4, 1, 2], [1, 2, 3])
    cluster.kill(4)
    cluster.wait_for_broker(4, "down")
    flags = ["--all-topics", "--broker-list", "1,2,3", "--balance", "none"]
    made = cluster.json("reassign", "--generate", *flags)
    assert made["summary"]["copies"] == 1 and made["summary"]["bytes"] > 1_000_000

    execute(cluster, json.dumps(made["proposed"]), "--throttle", "20MiB", "--wait")
    cluster.wait_for_partition("orders", replicas=[3, 1, 2], isr={1, 2, 3}, leader=3)
    assert cluster.consume("orders") == values
    assert list(cluster.log_dir(4).glob("orders-0*"))
    cluster.start(4)
    wait_until_deleted(cluster, 4, "orders")


def test_a_dead_target_blocks_its_move_until_it_returns(cluster):
    (values,) = filled_topic(cluster, "orders", [1, 2])
    plan = plan_of("orders", [3, 2])
    execute(cluster, plan, "--throttle", CRAWL)
    cluster.kill(3)
    cluster.wait_for_broker(3, "down")
    progress = verify(cluster, plan, code=3)
    assert progress["state"] == "blocked" and progress["time_left_ms"] is None
    assert progress["partitions"][0]["blocked_by"]["brokers"] == [3]
    assert (
        "orders-0: target broker 3 is down" in cluster.regent("reassign", "--list", code=3).stderr
    )
    more = fill(cluster, "orders", kibibytes=10)

    cluster.start(3)
    finish(cluster, plan)
    assert cluster.consume("orders") == values + more


def test_a_move_does_not_take_a_partition_below_min_isr(make_cluster):
    cluster = make_cluster(4)
    cluster.create_topic("orders", assignment=[[1, 2, 3]])
    cluster.kill(3)
    cluster.wait_for_partition("orders", isr={1, 2})
    plan = plan_of("orders", [4, 3])
    execute(cluster, plan, "--yes")
    cluster.wait_for_partition("orders", isr={1, 2, 4})
    assert verify(cluster, plan, code=3)["partitions"][0]["blocked_by"]["brokers"] == [3]
    values = fill(cluster, "orders", kibibytes=10)

    cluster.start(3)
    verify(cluster, plan, "--wait")
    assert cluster.consume("orders") == values


def test_growing_to_five_brokers_and_back_under_writes_and_crashes(cluster, tmp_path):
    def move_to(brokers, target):
        path = tmp_path / "plan.json"
        flags = ["--all-topics", "--broker-list", brokers, "--save-plan", path]
        cluster.regent("reassign", "--generate", *flags)
        cluster.regent("reassign", "--execute", FILE, path, "--throttle", CRAWL)
        plan = path.read_text()
        wait_for_progress(cluster, plan, lambda p: p["bytes_done"], "the copies to begin")
        for victim in (cluster.controller(), target):
            cluster.kill(victim)
            cluster.wait_for_broker(victim, "down")
            cluster.start(victim)
            ledger.wait_for_more(5)
            # A second crash is safe only once the first broker is back in sync.
            cluster.wait_for_snapshot(
                lambda s: all(
                    set(p["replicas"]) - set(p["adding"]) <= set(p["isr"]) for p in s["partitions"]
                ),
                "the old replicas to be in sync",
            )
        finish(cluster, plan)
        return cluster.partitions("orders")

    cluster.create_topic("orders", partitions=10)
    with Ledger(cluster.bootstrap, "orders", partitions=10, rate=400, size=1024) as ledger:
        cluster.start(4)
        cluster.start(5)
        ledger.wait_for_more(30)
        grown = move_to("1,2,3,4,5", target=5)
        assert sorted(b for each in grown for b in each["replicas"]) == sorted([1, 2, 3, 4, 5] * 6)
        assert sorted(each["leader"] for each in grown) == [1, 1, 2, 2, 3, 3, 4, 4, 5, 5]
        shrunk = move_to("1,2,3", target=2)
        assert all(sorted(each["replicas"]) == [1, 2, 3] for each in shrunk)
    ledger.verify()

    snapshot = cluster.snapshot()
    assert [job["state"] for job in snapshot["jobs"]] == ["done", "done"]
    assert "throttled" not in json.dumps(snapshot)
    for broker in (4, 5):
        wait_until_deleted(cluster, broker, "orders")
