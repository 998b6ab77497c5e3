from harness import Ledger, wait_until

LAYOUT = [[1, 2, 3], [2, 3, 1], [3, 1, 2], [1, 2, 4]]


def replicas(cluster, topic="orders"):
    return [each["replicas"] for each in cluster.partitions(topic)]


def broker_ids(cluster):
    return [each["id"] for each in cluster.snapshot()["brokers"]]


def test_a_live_broker_is_emptied_stopped_and_forgotten_under_writes(make_cluster):
    cluster = make_cluster(5)
    cluster.create_topic("orders", assignment=LAYOUT)
    planned = cluster.json("decommission", "--broker", 3, "--dry-run")
    assert (planned["state"], planned["summary"]["copies"]) == ("planned", 3)
    assert replicas(cluster) == LAYOUT

    with Ledger(cluster.bootstrap, "orders", partitions=4) as ledger:
        assert cluster.json("decommission", "--broker", 3, "--to", 5, "--wait")["state"] == "done"
        ledger.wait_for_more()
    ledger.verify()
    assert [set(each) for each in replicas(cluster)] == [{1, 2, 5}] * 3 + [{1, 2, 4}]
    assert broker_ids(cluster) == [1, 2, 4, 5]
    cluster.wait_for_exit(3)

    assert "already" in cluster.regent("decommission", "--broker", 3, "--wait").stdout
    cluster.regent("decommission", "--broker", 33, code=2)


def test_new_topics_avoid_a_broker_that_is_being_emptied(make_cluster):
    cluster = make_cluster(4)
    cluster.create_topic("orders", assignment=LAYOUT)
    assert cluster.json("decommission", "--broker", 3)["cordoned"]
    cluster.create_topic("later", partitions=8)
    assert all(3 not in each for each in replicas(cluster, "later"))
    named = ["--create", "--topic", "named", "--replica-assignment", "1:2:3"]
    assert "cordoned" in cluster.json("topics", *named, code=2)["error"]["message"]


def test_a_dead_broker_goes_in_several_runs_and_another_dead_one_is_left_alone(make_cluster):
    cluster = make_cluster(5, settings={"min.insync.replicas": 1})
    cluster.create_topic("orders", assignment=[[1, 2, 3]])
    values = [f"{number:01000}" for number in range(8000)]
    cluster.produce("orders", values, settings={"batch.size": 16_000})
    cluster.kill(2, 3)
    cluster.wait_for_partition("orders", isr=[1])

    words = ["decommission", "--broker", 3, "--to", 4]
    started = cluster.json(*words, "--throttle", 20_000)
    assert started["state"] == "moving"
    waited = cluster.json(*words, "--wait", "--timeout", "1s", code=3, schema="decommission")
    assert (waited["state"], waited["job_id"]) == ("moving", started["job_id"])
    assert 3 in broker_ids(cluster)

    assert cluster.json(*words, "--wait", "--throttle", "1GB")["state"] == "done"
    assert replicas(cluster) == [[1, 2, 4]]
    assert broker_ids(cluster) == [1, 2, 4, 5]
    cluster.kill(1)
    cluster.wait_for_partition("orders", leader=4)
    assert cluster.consume("orders") == values


def test_it_refuses_to_give_up_an_only_copy_or_to_lower_a_replication_factor(cluster):
    cluster.create_topic("everywhere", replicas=3)
    assert "nowhere to go" in cluster.regent("decommission", "--broker", 3, code=4).stderr
    cluster.regent("topics", "--delete", "--topic", "everywhere")

    cluster.create_topic("single", assignment=[[3]])
    cluster.produce("single", ["precious"])
    cluster.kill(3)
    cluster.wait_for_partition("single", leader=-1)
    refused = cluster.json("decommission", "--broker", 3, "--wait", code=4, schema="decommission")
    assert refused["stranded"] == [{"topic": "single", "partition": 0}]
    assert "only complete copy" in refused["error"]["message"]
    assert replicas(cluster, "single") == [[3]]

    cluster.start(3)
    cluster.wait_for_partition("single", leader=3)
    cluster.regent("decommission", "--broker", 3, "--wait")
    assert cluster.consume("single") == ["precious"]


def test_a_cancelled_move_keeps_the_broker(cluster):
    cluster.create_topic("orders", assignment=[[1, 3]])
    cluster.produce("orders", ["x" * 1000] * 8000, settings={"batch.size": 16_000})
    waiting = cluster.spawn("regent", "decommission", "--broker", 3, "--throttle", 20_000, "--wait")
    wait_until(lambda: cluster.partition("orders")["adding"] == [2], "the move to start")
    plan = '{"partitions": [{"topic": "orders", "partition": 0, "replicas": [1, 2]}]}'
    cluster.regent("reassign", "--cancel", "--reassignment-json-file", "-", stdin=plan)
    assert waiting.wait(60) == 1
    assert "was cancelled" in waiting.stderr.read()
    assert replicas(cluster) == [[1, 3]]
    assert cluster.pid(3)
