"""doctor's warnings on real brokers, its exit codes, and --fix."""

import json

from harness import Client, regent
from harness.client import IGNORE_OWN_DISK
from staging import examine, option, paste, wait_for_finding, wait_until_gone

QUIET = ("doctor", "--quiet", *IGNORE_OWN_DISK)


def test_a_standalone_broker_is_all_clear_and_a_dead_one_exits_5(make_broker):
    broker = make_broker().start()
    client = Client(broker.address)
    client.create_topic("orders", 12)
    assert examine(client)["findings"] == []
    broker.kill()
    assert client.json("doctor", code=5)["error"]["code"] == "unreachable"


def test_a_dead_broker_is_one_finding_and_fix_mends_what_is_left(cluster):
    cluster.create_topic("orders", 30)
    cluster.create_topic("payments", 3)
    assert examine(cluster)["findings"] == []
    assert cluster.regent("doctor", *IGNORE_OWN_DISK).stdout.startswith("All clear")

    cluster.kill(2)
    finding = wait_for_finding(cluster, "broker_down", lambda f: len(f["partitions"]) == 33)
    assert len(examine(cluster)["findings"]) == 1
    assert len(examine(cluster, "--topic", "payments")["findings"][0]["partitions"]) == 3
    assert cluster.regent(*QUIET, code=4).stdout == ""
    cluster.regent(*QUIET, "--fail-on", "critical")
    cluster.regent(*QUIET, "--ignore", "broker_down")
    assert "broker_down" in cluster.regent("doctor", "--ignore", "broker_dwn", code=2).stderr
    assert "'orders'" in cluster.regent("doctor", "--topic", "ordres", code=2).stderr

    paste(cluster, finding["options"][0])
    cluster.wait_in_sync()
    cluster.regent("unclean", "on", "--topic", "orders", "--forever", "--yes")
    throttle = "follower.replication.throttled.rate=1000"
    cluster.regent("configs", "--alter", "--broker", 1, "--add-config", throttle)
    codes = ["unclean_election_on", "stale_throttle", "leaders_skewed"]
    rehearsed = examine(cluster, "--fix", "--dry-run")
    assert [(r["code"], r["applied"]) for r in rehearsed["remedies"]] == [(c, False) for c in codes]
    assert [each["code"] for each in examine(cluster)["findings"]] == codes
    fixed = examine(cluster, "--fix")
    assert [(r["code"], r["applied"]) for r in fixed["remedies"]] == [(c, True) for c in codes]
    assert fixed["findings"] == []


def test_placement_and_config_warnings_are_mended_by_their_commands(make_cluster):
    cluster = make_cluster(racks=["a", "a", "b"])
    cluster.create_topic("close", assignment="1:2", configs={"min.insync.replicas": 1})
    cluster.create_topic("lone", replicas=1)
    cluster.create_topic("pasted", assignment=[[1, 2, 3]] * 20)
    cluster.stop(3)
    cluster.start(3, {"num.partitions": 8})
    cluster.wait_in_sync()
    for code, words in [
        ("single_rack", "Spread"),
        ("min_isr_above_replication_factor", "Raise"),
        ("config_mismatch", "Override"),
        ("leaders_skewed", "Reorder"),
    ]:
        paste(cluster, option(wait_for_finding(cluster, code), words))
        wait_until_gone(cluster, code)


def test_a_blocked_move_a_slow_refill_and_a_flapping_broker(cluster):
    cluster.create_topic("orders", assignment="1:2", configs={"min.insync.replicas": 1})
    cluster.kill(2)
    cluster.wait_for_partition("orders", isr={1})
    cluster.produce("orders", ["x" * 10_000] * 400, settings={"batch.size": 20_000})
    throttle = "regent.refill.throttled.rate=1"
    cluster.regent("configs", "--alter", "--broker", 2, "--add-config", throttle)
    cluster.start(2)
    finding = wait_for_finding(cluster, "at_min_isr", lambda f: "records (" in f["evidence"][0])
    paste(cluster, option(finding, "Lift its throttle"))
    cluster.wait_in_sync()

    plan = {"partitions": [{"topic": "orders", "partition": 0, "replicas": [1, 3]}]}
    execute = ("reassign", "--execute", "--reassignment-json-file", "-", "--throttle", 1)
    cluster.regent(*execute, stdin=json.dumps(plan))
    cluster.kill(3)
    paste(cluster, option(wait_for_finding(cluster, "move_blocked"), "Roll job"))
    cluster.wait_for_partition("orders", replicas=[1, 2])

    for _ in range(2):
        cluster.start(3)
        cluster.kill(3)
    cluster.start(3)
    paste(cluster, option(wait_for_finding(cluster, "broker_flapping"), "Keep leadership off"))
    paste(cluster, wait_for_finding(cluster, "broker_drained")["options"][0])
    wait_until_gone(cluster, "broker_drained")


def test_an_advertised_address_that_nobody_listens_on(cluster, ports):
    wrong = f"127.0.0.1:{ports.take()}"
    follower = min({1, 2, 3} - {cluster.controller()})
    cluster.stop(follower)
    cluster.start(follower, {"advertised.listeners": f"PLAINTEXT://{wrong}"})
    others = ",".join(cluster.address(each) for each in {1, 2, 3} - {follower})
    finding = wait_for_finding(Client(others), "broker_unreachable")
    assert finding["brokers"] == [follower] and wrong in finding["summary"]
    assert option(finding, "Correct advertised.listeners")


def test_a_plan_is_a_snapshot_and_its_text_stays_text(tmp_path):
    saved = tmp_path / "plan.json"
    partitions = [{"topic": "orders", "partition": 0, "replicas": [1, 2]}]
    saved.write_text(json.dumps({"partitions": partitions}))
    assert "unknown" in regent("doctor", "--snapshot", saved).stdout
    racks = {1: "\x1b[2J", 2: "\x1b[2J", 3: "b"}
    brokers = [{"id": number, "rack": rack} for number, rack in racks.items()]
    saved.write_text(json.dumps({"brokers": brokers, "partitions": partitions}))
    text = regent("doctor", "--snapshot", saved, code=4).stdout
    assert "single_rack" in text and "\x1b" not in text
    regent("doctor", "--snapshot", saved, "--fix", code=2)
