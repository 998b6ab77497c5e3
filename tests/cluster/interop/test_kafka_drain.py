"""drain, undrain and --throttle auto on Apache Kafka, with kcat and its own tools as referees."""

import json
import signal

from harness import BIN, Ledger, wait_for_line, wait_until
from managed_kafka import placement, start_together, throttles
from reassigning import FILE, execute, fill, plan_of

LISTS = [[1, 2, 3], [2, 1, 4], [1, 4, 3], [3, 4, 1], [4, 3, 2], [1, 3, 2]]
DRAINED = [[2, 3, 1], [2, 4, 1], [4, 3, 1], [3, 4, 1], [4, 3, 2], [3, 2, 1]]


def led_by_first(lists):
    return [(replicas[0], replicas) for replicas in lists]


def finding(kafka, code):
    return next((f for f in kafka.doctor(code=(0, 4))["findings"] if f["code"] == code), None)


def test_a_drain_outlasts_elections_and_undrain_puts_back_what_nobody_changed(kafka):
    kafka.create_topic("orders", assignment=LISTS)
    kafka.create_topic("single", assignment="1", configs={"min.insync.replicas": 1})
    with Ledger(kafka.bootstrap, "orders", partitions=len(LISTS)) as ledger:
        foreseen = kafka.json("drain", "--broker", 1, "--dry-run")
        assert placement(kafka, "orders") == led_by_first(LISTS)
        drained = kafka.json("drain", "--broker", 1)
        assert drained | {"dry_run": True} == foreseen
        assert drained["left"] == [
            {"topic": "single", "partition": 0, "reason": "no_other_replica"}
        ]
        # Kafka's periodic election is this one.
        everywhere = ["--election-type", "preferred", "--all-topic-partitions"]
        kafka.tool("kafka-leader-election.sh", *everywhere)
        assert placement(kafka, "orders") == led_by_first(DRAINED)
        assert kafka.json("shutdown", "--broker", 1, "--dry-run", code=4)["leader_moves"] == []

        assert finding(kafka, "leaders_skewed") is None
        goal = ["--all-topics", "--broker-list", "1,2,3,4", "--balance", "leaders"]
        proposed = kafka.json("reassign", "--generate", *goal)["proposed"]["partitions"]
        assert all(line["replicas"][0] != 1 for line in proposed if line["topic"] == "orders")

        kafka.create_topic("later", assignment=[[1, 2, 3]])
        again = finding(kafka, "broker_drained")
        assert again["partitions"] == [{"topic": "later", "partition": 0}]
        kafka.run("bash", "-c", again["options"][0]["command"])
        assert placement(kafka, "later") == [(2, [2, 3, 1])]

        execute(kafka, plan_of("orders", [4, 3, 1]), "--wait")
        undrained = kafka.json("undrain", "--broker", 1)
        assert undrained["left"] == [{"topic": "orders", "partition": 0, "reason": "changed_since"}]
        ledger.wait_for_more()
    ledger.verify()
    assert placement(kafka, "orders") == led_by_first([[4, 3, 1], *LISTS[1:]])
    assert placement(kafka, "later") == [(1, [1, 2, 3])]
    assert finding(kafka, "broker_drained") is None
    assert "not drained" in kafka.regent("undrain", "--broker", 1).stdout


def test_a_colleague_without_the_record_gives_the_broker_its_share(kafka, tmp_path):
    kafka.create_topic("orders", assignment=LISTS)
    kafka.regent("drain", "--broker", 1)
    undrained = kafka.regent("undrain", "--broker", 1, env={"XDG_STATE_HOME": tmp_path})
    assert "no record of this drain" in undrained.stderr
    shared = placement(kafka, "orders")
    assert [leader for leader, _ in shared].count(1) == 2
    assert [set(replicas) for _, replicas in shared] == [set(replicas) for replicas in LISTS]
    assert "not drained" in kafka.regent("undrain", "--broker", 1).stdout
    assert placement(kafka, "orders") == shared


def test_auto_throttle_pauses_below_min_isr_and_leaves_nothing_after_a_rerun(kafka, tmp_path):
    kafka.create_topic("moving", assignment=[[1, 2]])
    kafka.create_topic("bystander", assignment=[[2, 3]])
    values = fill(kafka, "moving", kibibytes=5000)
    plan = tmp_path / "plan.json"
    plan.write_text(plan_of("moving", [4, 1]))
    words = ["reassign", "--execute", FILE, plan, "--throttle"]

    def rates():
        return {v for configs in throttles(kafka, "brokers").values() for v in configs.values()}

    kafka.regent(*words, 2048)
    kafka.stop(3)
    run = kafka.spawn(BIN / "regent", *words, "auto")
    wait_for_line(run, run.stderr, "Paused: bystander-0 is below min ISR")
    wait_until(lambda: rates() == {"1024"}, "the pause on every broker")
    run.send_signal(signal.SIGINT)
    run.wait(timeout=60)

    run = kafka.spawn(BIN / "regent", *words, "auto", "--output", "json")
    wait_for_line(run, run.stderr, "Paused")
    start_together(kafka, 3)
    done = json.loads(run.communicate(timeout=120)[0])
    assert run.returncode == 0 and done["state"] == "done"
    reasons = [change["reason"] for change in done["throttle_changes"]]
    assert reasons[:2] == ["below_min_isr", "recovered"]
    assert throttles(kafka, "topics") == {} and rates() == set()
    assert placement(kafka, "moving") == [(4, [4, 1])]
    assert kafka.consume("moving") == values
