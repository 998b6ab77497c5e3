"""Every runbook and sample of examples/runbooks, on real brokers. Each runbook is run twice."""

import shutil
from collections import Counter

import pytest
from harness import ROOT, wait_for_line, wait_until

RUNBOOKS = ROOT / "examples" / "runbooks"
VALUES = [f"{number:01000}" for number in range(4000)]


def run_twice(cluster, script, *words, **options):
    cluster.run(RUNBOOKS / script, *words, **options)
    before = [each["replicas"] for each in cluster.snapshot()["partitions"]]
    cluster.run(RUNBOOKS / script, *words, **options)
    assert [each["replicas"] for each in cluster.snapshot()["partitions"]] == before


def test_replace_a_dead_broker_under_its_old_id_and_then_under_a_new_one(cluster):
    script = "replace-dead-broker.sh"
    cluster.create_topic("orders", assignment=[[3, 1, 2]])
    cluster.produce("orders", VALUES)
    cluster.run(RUNBOOKS / script, 3, 1, code=4)

    log_dir = cluster.log_dir(3)
    cluster.kill(3)
    cluster.wait_for_broker(3, "down")
    shutil.rmtree(log_dir)
    waiting = cluster.spawn(RUNBOOKS / script, 3)
    wait_for_line(waiting, waiting.stdout, "Start the new machine")
    assert "refill" in cluster.regent("configs", "--describe", "--broker", 3).stdout
    cluster.start(3)
    assert waiting.wait(60) == 0, waiting.stderr.read()
    cluster.run(RUNBOOKS / script, 3)
    assert cluster.partition("orders")["leader"] == 3
    assert "refill" not in cluster.regent("configs", "--describe", "--broker", 3).stdout

    cluster.kill(3)
    cluster.wait_for_broker(3, "down")
    cluster.start(4)
    run_twice(cluster, script, 3, 4)
    cluster.wait_for_partition("orders", replicas=[4, 1, 2], leader=4)
    assert [each["id"] for each in cluster.snapshot()["brokers"]] == [1, 2, 4]
    assert cluster.consume("orders") == VALUES


def test_rolling_restart(cluster, tmp_path):
    cluster.create_topic("orders", partitions=3)
    command = 'regent local restart --dir "$CLUSTER" --broker {id}'
    env = {"CLUSTER": cluster.dir, "XDG_STATE_HOME": tmp_path}
    run_twice(cluster, "rolling-restart.sh", command, env=env)
    assert [cluster.log(id).count("Kafka Server started") for id in (1, 2, 3)] == [3, 3, 3]


def test_scale_out_interrupted_midway(cluster):
    script = "scale-out.sh"
    cluster.create_topic("orders", partitions=4)
    cluster.create_topic("__consumer_offsets", partitions=4)
    for partition in range(4):
        cluster.produce("orders", VALUES, partition, settings={"batch.size": 16_000})
    cluster.run(RUNBOOKS / script, 4, code=2)

    cluster.start(4)
    slow = cluster.spawn("timeout", 60, RUNBOOKS / script, 4, env={"THROTTLE": 20_000})
    wait_until(lambda: any(each["adding"] for each in cluster.partitions("orders")), "a move")
    slow.terminate()
    slow.communicate(timeout=60)
    run_twice(cluster, script, 4)
    for topic in ("orders", "__consumer_offsets"):
        partitions = cluster.partitions(topic)
        held = Counter(id for each in partitions for id in each["replicas"])
        assert held == dict.fromkeys([1, 2, 3, 4], 3)
    leaders = Counter(each["leader"] for each in cluster.snapshot()["partitions"])
    assert leaders == dict.fromkeys([1, 2, 3, 4], 2)


def test_even_out_load_within_a_limit_and_then_without(make_cluster, tmp_path):
    script, cluster = "even-out-load.sh", make_cluster(4)
    cluster.env["XDG_STATE_HOME"] = tmp_path
    cluster.create_topic("orders", assignment=[[1, 2, 3]] * 4)
    for partition in range(4):
        cluster.produce("orders", VALUES, partition)

    def on_broker_4():
        return sum(4 in each["replicas"] for each in cluster.partitions("orders"))

    assert "still outside the band" in cluster.run(RUNBOOKS / script, "5MB").stdout
    assert on_broker_4() == 1
    run_twice(cluster, script)
    assert on_broker_4() == 3


def test_raise_the_replication_factor_of_the_offsets_topic(cluster):
    topic = "__consumer_offsets"
    cluster.create_topic(topic, partitions=50, replicas=1, configs={"min.insync.replicas": 1})
    run_twice(cluster, "raise-replication-factor.sh")
    partitions = cluster.partitions(topic)
    assert all(len(each["isr"]) == 3 for each in partitions)
    assert sorted(Counter(each["leader"] for each in partitions).values()) == [16, 17, 17]
    assert (
        "min.insync.replicas=2" in cluster.regent("configs", "--describe", "--topic", topic).stdout
    )


def test_recover_offline_partitions(cluster):
    script = RUNBOOKS / "recover-offline-partitions.sh"
    cluster.create_topic("orders", assignment=[[1, 2]], configs={"min.insync.replicas": 1})
    cluster.create_topic("single", assignment=[[1]])
    cluster.produce("orders", ["kept"])
    cluster.stop(2)
    cluster.produce("orders", ["lost"])
    cluster.kill(1)
    cluster.start(2)
    cluster.wait_for_partition("orders", leader=-1)

    assert "orders-0" in cluster.run(script, code=4).stdout
    assert cluster.partition("orders")["leader"] == -1
    assert "single-0" in cluster.run(script, "--accept-loss", code=4).stdout
    assert cluster.consume("orders") == ["kept"]

    cluster.start(1)
    cluster.wait_for_partition("single", leader=1)
    run_twice(cluster, script, "--accept-loss")


def test_sample_plans(make_cluster):
    cluster = make_cluster(4)
    plans = RUNBOOKS / "plans"
    cluster.create_topic("orders", assignment=[[1, 2, 3], [2, 3, 1]])
    topics = ["--topics-to-move-json-file", plans / "topics-to-move.json"]
    generated = cluster.regent("reassign", "--generate", *topics, "--broker-list", "2,3,4")
    assert "Proposed" in generated.stdout
    plan = ["--reassignment-json-file", plans / "move-orders.json"]
    cluster.regent("reassign", "--execute", *plan, "--wait")
    elect = ["--election-type", "preferred", "--path-to-json-file", plans / "elect-orders.json"]
    cluster.regent("elect", *elect)
    assert [each["leader"] for each in cluster.partitions("orders")] == [4, 2]


@pytest.mark.parametrize("name", ["one-machine", "across-machines"])
def test_sample_properties_start_a_broker(name, request, make_broker, tmp_path):
    lines = (RUNBOOKS / "properties" / f"{name}.properties").read_text().splitlines()
    settings = dict(line.split("=", 1) for line in lines if line and not line.startswith("#"))
    for placed_by_the_harness in ("listeners", "log.dirs", "regent.admin.listener"):
        settings.pop(placed_by_the_harness, None)
    if "zookeeper.connect" in settings:
        settings["zookeeper.connect"] = f"{request.getfixturevalue('zookeeper').address}/regent"
    else:
        settings["regent.metadata.dir"] = tmp_path / "metadata"
    broker = make_broker(settings).start()
    assert "unknown" not in broker.log().lower()
