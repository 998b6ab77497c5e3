"""Moving replicas on Apache Kafka, with its own tools as the referee."""

import json

import pytest
from harness import BIN, Ledger, holds_for, wait_until
from kafka_node import release
from managed_kafka import RATES, placement, start_together, throttled_brokers, throttles
from reassigning import CRAWL, FILE, TWIN, execute, fill, finish, lists_in, plan_of, verify

LISTS = ["leader.replication.throttled.replicas", "follower.replication.throttled.replicas"]
ALTER_REASSIGNMENTS, LIST_REASSIGNMENTS = 45, 46


def filled(kafka, topic, lists, kibibytes=3000):
    """Kafka lets a first megabyte through whatever the throttle."""
    kafka.create_topic(topic, assignment=lists)
    return [fill(kafka, topic, index, kibibytes) for index in range(len(lists))]


def moving(kafka):
    """The partitions that Kafka's own tool lists."""
    lines = kafka.tool(TWIN, "--list").stdout.splitlines()
    return [line.partition(":")[0] for line in lines if "replicas:" in line]


def assert_no_throttle(kafka):
    assert throttles(kafka, "topics") == {} and throttles(kafka, "brokers") == {}


def test_a_throttled_scale_out_in_batches_that_kafka_verifies(kafka, tmp_path):
    values = filled(kafka, "orders", [[1, 2, 3], [2, 3, 1], [3, 1, 2], [1, 3, 2]])
    plan = tmp_path / "plan.json"
    goal = ["--topic", "orders", "--broker-list", "1,2,3,4", "--save-plan", plan]
    assert kafka.json("reassign", "--generate", *goal)["summary"]["copies"] == 3

    limits = ["--throttle", "1MiB", "--max-concurrent", 1, "--wait"]
    run = kafka.spawn(BIN / "regent", "reassign", "--execute", FILE, plan, *limits)
    wait_until(lambda: moving(kafka) and 4 in throttled_brokers(kafka), "a throttled move")
    seen = set()

    def has_ended():
        seen.add(len(moving(kafka)))
        return run.poll() is not None

    wait_until(has_ended, "the reassignment", timeout=120)
    assert run.returncode == 0, run.stderr.read()
    assert max(seen) == 1
    # Looked at before Kafka's --verify, which would remove them itself.
    assert_no_throttle(kafka)
    assert kafka.tool(TWIN, "--verify", FILE, plan).stdout.count("is completed.") == 4
    targets = lists_in(json.loads(plan.read_text()))
    assert placement(kafka, "orders") == [(replicas[0], replicas) for replicas in targets]
    assert [kafka.consume("orders", index) for index in range(4)] == values


def test_without_wait_verify_clears_its_throttles_and_no_others(kafka):
    filled(kafka, "shared", [[1, 2, 3]] * 2, kibibytes=100)
    kafka.create_topic("bystander", assignment="1:2:3", configs={LISTS[0]: "*"})
    for entity, setting in [
        (["--topic", "shared"], f"{LISTS[0]}=[0:2,1:3]"),
        (["--broker", 1], f"{RATES[0]}=70000000"),
    ]:
        kafka.regent("configs", "--alter", *entity, "--add-config", setting)
    before = throttles(kafka, "topics"), throttles(kafka, "brokers")

    plan = plan_of("shared", [4, 2, 3], [1, 2, 3])
    started = kafka.regent("reassign", "--execute", FILE, "-", "--throttle", 9000000, stdin=plan)
    assert "You must run --verify" in started.stdout
    assert throttles(kafka, "topics")["shared"] == {LISTS[0]: "0:1,0:2,0:3,1:3", LISTS[1]: "0:4"}
    assert throttled_brokers(kafka) == [1, 2, 3, 4]
    verify(kafka, plan, "--wait", "--preserve-throttles")
    assert throttled_brokers(kafka) == [1, 2, 3, 4]
    for _ in range(2):
        verify(kafka, plan)
        assert (throttles(kafka, "topics"), throttles(kafka, "brokers")) == before


def test_moves_begun_by_kafkas_tool_are_verified_and_cleared(kafka, tmp_path):
    filled(kafka, "theirs", [[1, 2, 3]] * 2, kibibytes=100)
    plan = tmp_path / "plan.json"
    plan.write_text(plan_of("theirs", [4, 2, 3], [3, 2, 1]))
    kafka.tool(TWIN, "--execute", FILE, plan, "--throttle", 9000000)
    wait_until(lambda: throttled_brokers(kafka) == [1, 2, 3, 4], "the throttle to arrive")
    wait_until(lambda: placement(kafka, "theirs")[0][1] == [4, 2, 3], "the move")
    ours = kafka.twin(TWIN, "--verify", FILE, plan)
    assert_no_throttle(kafka)
    assert ours.stdout == kafka.tool(TWIN, "--verify", FILE, plan).stdout


def test_an_interrupted_run_is_picked_up_from_the_cluster(kafka, tmp_path):
    values = filled(kafka, "resumed", [[1, 2, 3]] * 3)
    plan, rollback = tmp_path / "plan.json", tmp_path / "rollback.json"
    plan.write_text(plan_of("resumed", [3, 2, 1], [4, 3, 2], [2, 4, 3]))
    words = ["reassign", "--execute", FILE, plan, "--save-rollback", rollback, "--wait"]
    words += ["--max-concurrent", 1]
    run = kafka.spawn(BIN / "regent", *words, "--throttle", CRAWL)
    wait_until(lambda: moving(kafka) == ["resumed-1"], "the first copy")
    run.kill()
    assert kafka.json(*words, "--timeout", "2s", code=3)["state"] == "running"
    assert moving(kafka) == ["resumed-1"] and 4 in throttled_brokers(kafka)

    # With nothing of the first run's on this machine.
    elsewhere = {"XDG_STATE_HOME": tmp_path / "elsewhere"}
    done = kafka.json(*words, "--throttle", "100MiB", env=elsewhere)
    assert done["reattached"] and done["state"] == "done" and "job_id" not in done
    assert placement(kafka, "resumed") == [(3, [3, 2, 1]), (4, [4, 3, 2]), (2, [2, 4, 3])]
    assert_no_throttle(kafka)
    assert lists_in(json.loads(rollback.read_text())) == [[1, 2, 3]] * 3
    assert [kafka.consume("resumed", index) for index in range(3)] == values


def test_a_cancelled_move_stops_the_batches_to_come(kafka, tmp_path):
    filled(kafka, "halted", [[1, 2, 3]] * 2)
    plan = tmp_path / "plan.json"
    plan.write_text(plan_of("halted", [4, 2, 3], [4, 2, 3]))
    limits = ["--throttle", CRAWL, "--max-concurrent", 1, "--wait"]
    run = kafka.spawn(BIN / "regent", "reassign", "--execute", FILE, plan, *limits)
    wait_until(lambda: moving(kafka) == ["halted-0"], "the first copy")
    kafka.tool(TWIN, "--cancel", FILE, plan, "--preserve-throttles")
    assert run.wait(60) == 4 and "halted-0, halted-1" in run.stderr.read()
    holds_for(1, lambda: not moving(kafka), "nothing moving")
    assert_no_throttle(kafka)


@pytest.mark.parametrize(
    ("topic", "targets"),
    [("swapped", [[4, 2, 3]] * 2), ("grown", [[1, 2, 3, 4]] * 2), ("last", [[1, 2, 3, 4]])],
)
def test_a_cancelled_move_that_a_broker_still_shows_is_not_taken_for_done(
    kafka, proxy, proxied, tmp_path, topic, targets
):
    filled(kafka, topic, [[1, 2, 3]] * len(targets))
    plan = tmp_path / "plan.json"
    plan.write_text(plan_of(topic, *targets))
    limits = ["--throttle", CRAWL, "--max-concurrent", 1, "--wait"]
    run = proxied.spawn(BIN / "regent", "reassign", "--execute", FILE, plan, *limits)
    wait_until(lambda: moving(kafka) == [f"{topic}-0"], "the first copy")
    proxy.lag_metadata()
    readings = len(proxy.sent(LIST_REASSIGNMENTS))
    wait_until(lambda: len(proxy.sent(LIST_REASSIGNMENTS)) >= readings + 2, "a whole reading")
    # Not by Kafka's tool, which in 4.0.0 passes over a move that only adds replicas.
    cancel = kafka.json("reassign", "--cancel", FILE, plan, "--preserve-throttles")
    assert cancel["cancelled"] == [{"topic": topic, "partition": 0}]
    assert run.wait(60) == 4
    names = ", ".join(f"{topic}-{index}" for index in range(len(targets)))
    assert f"nor on the way there: {names}." in run.stderr.read()
    assert len(proxy.sent(ALTER_REASSIGNMENTS)) == 1
    assert_no_throttle(kafka)


# With --wait, the first reading is only to check the plan.
@pytest.mark.parametrize(("topic", "flags", "lag"), [("polled", [], 1), ("awaited", ["--wait"], 2)])
def test_a_finished_move_that_a_broker_still_shows_is_verified(
    kafka, proxy, proxied, topic, flags, lag
):
    filled(kafka, topic, [[1, 2, 3]])
    plan = plan_of(topic, [4, 2, 3])
    execute(kafka, plan, "--throttle", CRAWL)
    proxy.lag_metadata(lag)
    assert verify(proxied, plan, code=3)["state"] == "running"
    finish(kafka, plan)
    assert verify(proxied, plan, *flags)["state"] == "done"
    # The same look, but of a plan that was never run.
    assert verify(kafka, plan_of(topic, [4, 2]), *flags, code=4)["state"] == "mismatch"


def test_a_running_move_is_given_another_target(kafka):
    (values,) = filled(kafka, "turned", [[1, 2]])
    execute(kafka, plan_of("turned", [4, 2]), "--throttle", CRAWL)
    execute(kafka, plan_of("turned", [3, 2]), "--additional", "--throttle", "100MiB", "--wait")
    assert placement(kafka, "turned") == [(3, [3, 2])] and kafka.consume("turned") == values
    assert_no_throttle(kafka)


def half_moved(kafka, topic, configs=None):
    """On its way from [1, 2] to [3, 4], with 3 in sync and 4 held back. Gives its records."""
    kafka.create_topic(topic, assignment="1:2", configs=configs)
    values = fill(kafka, topic, 0, 8000)
    kafka.regent("configs", "--alter", "--broker", 4, "--add-config", f"{RATES[1]}=1")
    kafka.regent("configs", "--alter", "--topic", topic, "--add-config", f"{LISTS[1]}=0:4")
    execute(kafka, plan_of(topic, [3, 4]))
    kafka.wait_for_partition(topic, isr={1, 2, 3})
    return values


def log_files(kafka, broker, topic):
    return {each.stat().st_ino for each in kafka.log_dir(broker).glob(f"{topic}-0/*.log")}


@pytest.mark.parametrize("name", ["regent", "twin"])
def test_retargeting_keeps_a_new_copy_that_the_partition_depends_on(kafka, name):
    values = half_moved(kafka, name)
    kafka.stop(2)
    kafka.wait_for_partition(name, isr={1, 3})
    copy = log_files(kafka, 3, name)
    words = ["--execute", FILE, "-", "--additional"]
    run, first = (kafka.twin, TWIN) if name == "twin" else (kafka.regent, "reassign")

    refused = run(first, *words, stdin=plan_of(name, [3, 2]), code=(1, 4))
    assert f"{name}-0" in refused.stdout + refused.stderr
    run(first, *words, stdin=plan_of(name, [3, 4, 1]))
    assert log_files(kafka, 3, name) == copy
    kafka.stop(1)
    kafka.wait_for_partition(name, leader=3)
    kafka.start(1)
    wait_until(lambda: kafka.consume(name) == values, "every record")


def test_retargeting_never_deletes_the_only_live_copy(kafka):
    values = half_moved(kafka, "last", {"unclean.leader.election.enable": "true"})
    kafka.stop(2)
    kafka.stop(1)
    kafka.wait_for_partition("last", leader=3, isr=[3])
    copy = log_files(kafka, 3, "last")
    assert kafka.json("reassign", "--cancel", "--all", code=3)["cancelled"] == []
    execute(kafka, plan_of("last", [1, 2]), "--additional", code=4)
    execute(kafka, plan_of("last", [3, 4, 1]), "--additional")
    assert log_files(kafka, 3, "last") == copy
    start_together(kafka, 1, 2)
    kafka.wait_for_partition("last", isr={1, 2, 3})
    wait_until(lambda: kafka.consume("last") == values, "every record")


def crawl_by_kafkas_tool(kafka, tmp_path, plan):
    file = tmp_path / "plan.json"
    file.write_text(plan)
    kafka.tool(TWIN, "--execute", FILE, file, "--throttle", CRAWL)


def blocker_of(kafka):
    listed = kafka.json("reassign", "--list", code=3)
    assert listed["state"] == "blocked" and listed["time_left_ms"] is None, listed
    return listed["partitions"][0]["blocked_by"]


@pytest.mark.skipif(release() < (3, 7), reason="such a topic never takes acks=all writes")
def test_a_move_that_would_stop_writes_is_refused_and_diagnosed(kafka, tmp_path):
    filled(kafka, "single", [[1]], kibibytes=8000)
    plan = plan_of("single", [2])
    assert "min.insync.replicas=1" in execute(kafka, plan, code=4)["error"]["message"]
    assert kafka.json("decommission", "--broker", 1, code=4)["error"]["code"] == "unsafe"
    assert not moving(kafka)

    crawl_by_kafkas_tool(kafka, tmp_path, plan)
    kafka.wait_for_partition("single", replicas={1, 2})
    once = {"enable.idempotence": "false", "retries": 0}
    assert "Not enough" in kafka.produce("single", ["x"], settings=once, code=None).stderr
    stopped = kafka.doctor(code=4)["findings"][0]
    assert (stopped["code"], stopped["severity"]) == ("under_min_isr", "critical")
    kafka.run("sh", "-c", stopped["options"][0]["command"])
    kafka.produce("single", ["x"])
    assert moving(kafka) == ["single-0"]


@pytest.mark.skipif(release() < (3, 8), reason="KRaft's rule came with 3.8")
def test_a_move_that_waits_for_a_dead_replica_has_no_time_left(kafka):
    filled(kafka, "shrunk", [[1, 2, 3, 4]], kibibytes=10)
    kafka.stop(3)
    kafka.wait_for_partition("shrunk", isr={1, 2, 4})
    execute(kafka, plan_of("shrunk", [1, 2, 3]), "--yes")
    assert moving(kafka) == ["shrunk-0"]
    assert (blocker_of(kafka)["cause"], blocker_of(kafka)["brokers"]) == ("target_down", [3])


def test_a_move_that_writes_outrun_is_blocked(kafka):
    filled(kafka, "starved", [[1, 2]], kibibytes=8000)
    with Ledger(kafka.bootstrap, "starved", rate=200, size=1000):
        execute(kafka, plan_of("starved", [1, 3]), "--throttle", "50KiB")
        assert wait_until(lambda: blocker_of(kafka))["cause"] == "throttle_too_low"
        assert "move_blocked" in [each["code"] for each in kafka.doctor(code=4)["findings"]]


@pytest.mark.skipif(release() < (4, 3), reason="cordons came with 4.3")
def test_a_decommissioned_broker_is_cordoned_and_given_nothing(kafka):
    filled(kafka, "old", [[4, 1, 2], [1, 2, 3]], kibibytes=10)
    assert kafka.json("decommission", "--broker", 4, "--wait")["cordoned"]
    kafka.tool("kafka-topics.sh", "--create", "--topic", "new", "--partitions", 8)
    wait_until(lambda: len(kafka.partitions("new")) == 8, "the topic")
    assert all(4 not in replicas for _, replicas in placement(kafka, "new"))
    assert "cordoned" in execute(kafka, plan_of("old", [4, 1, 2]), code=2)["error"]["message"]
    assert kafka.json("decommission", "--broker", 3, "--dry-run", code=None)["moves"] == []


def test_a_dead_broker_is_decommissioned_under_load(kafka):
    kafka.create_topic("busy", assignment="4:1:2,1:4:3,2:3:4,1:2:3")
    words = ["decommission", "--broker", 4, "--throttle", "20MiB", "--wait"]
    with Ledger(kafka.bootstrap, "busy", partitions=4, rate=50) as ledger:
        kafka.kill(4)
        kafka.wait_for_live_brokers()
        (finding,) = kafka.doctor(code=4)["findings"]
        assert finding["code"] == "broker_down" and "decommission" in str(finding["options"])
        starving = execute(kafka, plan_of("busy", [4, 1]), code=4)
        assert starving["error"]["code"] == "unsafe"

        done = kafka.json(*words)
        assert (done["state"], done["job_id"], len(done["moves"])) == ("done", None, 3)
        ledger.wait_for_more()
    ledger.verify()
    assert all(sorted(replicas) == [1, 2, 3] for _, replicas in placement(kafka, "busy"))
    assert [broker["id"] for broker in kafka.snapshot()["brokers"]] == [1, 2, 3]
    assert kafka.doctor()["findings"] == []
    assert_no_throttle(kafka)
    assert kafka.json(*words)["state"] == "done"
    assert kafka.json("decommission", "--broker", 44, code=2)["error"]["code"] == "unknown_broker"


def test_a_live_broker_is_emptied_but_left_running(kafka):
    filled(kafka, "leaving", [[4, 1, 2]], kibibytes=100)
    words = ["decommission", "--broker", 4, "--throttle", "20MiB"]
    assert kafka.json(*words)["state"] == "moving"
    wait_until(lambda: not moving(kafka), "the move")
    kafka.wait_for_partition("leaving", replicas={1, 2, 3})
    assert kafka.json(*words, "--wait")["state"] == "emptied" and kafka.pid(4)
    assert_no_throttle(kafka)
