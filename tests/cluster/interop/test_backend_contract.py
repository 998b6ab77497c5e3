"""What every backend does alike. Each test runs on Regent's brokers and on Apache Kafka's."""

import pytest
from harness import Cluster, wait_until
from managed_kafka import placement
from reassigning import CRAWL, FILE, execute, filled_topic, finish, lists_in, plan_of, verify

pytestmark = pytest.mark.parametrize("kind", ["regent", "apache_kafka"])


@pytest.fixture(scope="module")
def four_regent_brokers(tmp_path_factory):
    settings = {"auto.leader.rebalance.enable": "false"}
    folder = tmp_path_factory.mktemp("regent")
    with Cluster(folder, 4, settings=settings, racks=["a", "b"]) as started:
        yield started


@pytest.fixture
def cluster(kind, request):
    if kind == "apache_kafka":
        return request.getfixturevalue("kafka")
    regent = request.getfixturevalue("four_regent_brokers")
    regent.expected_findings = ["rack_not_survivable"]  # It has two racks.
    regent.regent("topics", "--delete", "--topic", ".*", "--yes", "--if-exists")
    return regent


def refusal(cluster, *words, code=2, **options):
    return cluster.json(*words, code=code, **options)["error"]["code"]


def test_a_snapshot_has_the_brokers_topics_and_logs(cluster, kind):
    cluster.create_topic("seen", assignment="1:2:3,4:3:2", configs={"retention.ms": 86400000})
    cluster.produce("seen", range(7), partition=1)
    snapshot = cluster.json("snapshot")
    assert (snapshot["kind"], snapshot["cluster_id"]) == (kind, cluster.cluster_id)
    assert not snapshot["stale"] and snapshot["unreachable"] == [] and snapshot["controller"] > 0
    assert [(b["id"], b["rack"], b["state"]) for b in snapshot["brokers"]] == [
        (1, "a", "live"),
        (2, "b", "live"),
        (3, "a", "live"),
        (4, "b", "live"),
    ]
    assert snapshot["configs"]["min.insync.replicas"] == "2"
    assert snapshot["topics"][0]["configs"] == {"retention.ms": "86400000"}
    empty, written = snapshot["partitions"]
    assert (written["leader"], written["replicas"], set(written["isr"])) == (
        4,
        [4, 3, 2],
        {2, 3, 4},
    )
    assert empty["size_bytes"] == 0 and written["size_bytes"] > 0
    assert {log["broker"]: log["end_offset"] for log in written["logs"]} == {2: 7, 3: 7, 4: 7}
    assert cluster.doctor()["findings"] == []
    elsewhere = ["topics", "--list", "--expect-cluster-id", "other"]
    assert refusal(cluster, *elsewhere, code=4) == "wrong_cluster"


def test_topics_are_created_grown_and_deleted(cluster):
    def names():
        return [topic["name"] for topic in cluster.json("topics", "--list")["topics"]]

    create = ["topics", "--create", "--topic", "life", "--partitions", 2]
    cluster.json(*create, "--dry-run")
    assert names() == []
    made = cluster.json(*create)["topics"][0]["assignment"]
    assert made == [each["replicas"] for each in cluster.partitions("life")]
    assert [len(replicas) for replicas in made] == [3, 3]
    assert refusal(cluster, *create) == "topic_exists"
    cluster.json(*create, "--if-not-exists")

    grown = cluster.json("topics", "--alter", "--topic", "life", "--partitions", 3)
    assert grown["topics"][0]["assignment"][:2] == made and len(cluster.partitions("life")) == 3
    cluster.json("topics", "--delete", "--topic", "life", "--dry-run")
    assert names() == ["life"]
    cluster.json("topics", "--delete", "--topic", "life")
    assert names() == []


def test_bad_topic_requests_are_refused_and_change_nothing(cluster):
    cluster.create_topic("kept", 2)
    create = ["topics", "--create", "--topic"]
    for words, code in [
        ([*create, "a b"], "invalid_topic"),
        ([*create, "t", "--replication-factor", 5], "invalid_replication_factor"),
        ([*create, "t", "--replica-assignment", "1:9"], "unknown_broker"),
        ([*create, "t", "--config", "retention.ms=soon"], "invalid_config"),
        ([*create, "t", "--config", "retention.ms=soon", "--dry-run"], "invalid_config"),
        ([*create, "t", "--config", "no.such.key=1"], "invalid_config"),
        (["topics", "--alter", "--topic", "kept", "--partitions", 2], "invalid_partitions"),
        (["topics", "--describe", "--topic", "t"], "unknown_topic"),
        (["topics", "--delete", "--topic", "t"], "unknown_topic"),
        (["configs", "--describe", "--topic", "t"], "unknown_topic"),
        (["elect", "--topic", "kept", "--partition", 2], "unknown_partition"),
    ]:
        assert refusal(cluster, *words) == code, words
    assert [(p["topic"], p["partition"]) for p in cluster.snapshot()["partitions"]] == [
        ("kept", 0),
        ("kept", 1),
    ]


@pytest.mark.parametrize(
    "entity, key",
    [
        (["--topic", "tuned"], "max.message.bytes"),
        (["--broker", 2], "message.max.bytes"),
        (["--broker-defaults"], "message.max.bytes"),
    ],
)
def test_configs_are_set_and_removed(cluster, entity, key):
    def value():
        configs = cluster.json("configs", "--describe", *entity)["entities"][0]["configs"]
        return {each["key"]: each["value"] for each in configs}.get(key)

    cluster.create_topic("tuned")
    alter = ["configs", "--alter", *entity]
    cluster.json(*alter, "--add-config", f"{key}=2000000", "--dry-run")
    assert value() is None
    cluster.json(*alter, "--add-config", f"{key}=2000000")
    assert value() == "2000000"
    cluster.json(*alter, "--add-config", f"{key}=lots", code=2)
    misspelt = cluster.json(*alter, "--add-config", f"{key[:-1]}=1", code=(2, 4))
    assert f"did you mean {key}" in misspelt["error"]["message"] and value() == "2000000"
    for _ in range(2):
        cluster.json(*alter, "--delete-config", key)
        assert value() is None


def test_a_min_isr_that_cannot_be_met_is_refused(cluster):
    cluster.create_topic("pair", assignment="1:2")
    alter = ["configs", "--alter", "--topic", "pair", "--add-config", "min.insync.replicas=3"]
    assert refusal(cluster, *alter, code=4) == "unsafe"
    assert cluster.json(*alter, "--force")["warnings"]
    findings = cluster.doctor(code=4)["findings"]
    assert [each["code"] for each in findings] == ["min_isr_above_replication_factor"]


def test_unclean_election_is_switched_and_doctor_turns_it_off(cluster):
    def enabled():
        return cluster.json("unclean", "status", "--topic", "risky")["topics"][0]["enabled"]

    cluster.create_topic("risky", configs={"unclean.leader.election.enable": "false"})
    switch = ["unclean", "on", "--topic", "risky", "--forever"]
    assert refusal(cluster, *switch, code=4) == "confirmation_required" and not enabled()
    cluster.json(*switch, "--yes")
    assert enabled()
    assert cluster.doctor(code=4)["findings"][0]["code"] == "unclean_election_on"
    cluster.doctor("--fix")
    assert not enabled()


def test_whatif_and_the_shutdown_check_agree(cluster):
    cluster.create_topic("spread", assignment="1:2:3,2:4:3")
    assert cluster.json("shutdown", "--broker", 1, "--dry-run")["safe"]
    moved = cluster.json("whatif", "--lose-brokers", 2)["leader_moves"]
    assert [(each["partition"], each["to"]) for each in moved] == [(1, 4)]
    rack = cluster.json("whatif", "--lose-rack", "a", code=4)
    assert [each["partition"] for each in rack["under_min_isr"]] == [0] and not rack["offline"]
    cluster.create_topic("lonely", assignment="4", configs={"min.insync.replicas": 1})
    for words in ["whatif", "--lose-brokers", 4], ["shutdown", "--broker", 4, "--dry-run"]:
        assert [each["topic"] for each in cluster.json(*words, code=4)["offline"]] == ["lonely"]


def test_a_plan_is_run_waited_for_and_rolled_back(cluster, tmp_path):
    values = filled_topic(cluster, "moved", [1, 2, 3])[0]
    plan = plan_of("moved", [4, 3, 2])
    execute(cluster, plan, "--dry-run")
    assert verify(cluster, plan, code=4)["state"] == "mismatch"
    assert execute(cluster, plan_of("moved", [9, 2, 3]), code=2)["error"]
    done = execute(cluster, plan, "--wait", "--save-rollback", tmp_path / "back.json")
    assert done["state"] == "done" and lists_in(done["current"]) == [[1, 2, 3]]
    cluster.wait_for_partition("moved", replicas=[4, 3, 2], leader=4)
    assert verify(cluster, plan)["state"] == "done"
    cluster.regent("reassign", "--execute", FILE, tmp_path / "back.json", "--wait")
    cluster.wait_for_partition("moved", replicas=[1, 2, 3], leader=1)
    assert cluster.consume("moved") == values


def test_a_running_move_is_listed_guarded_cancelled_and_reattached_to(cluster):
    cluster.create_topic("slow", assignment="1:2:3")
    cluster.create_topic("other", assignment="1:2:3")
    cluster.produce("slow", ["." * 1024] * 4000, settings={"batch.size": 16384})
    plan = plan_of("slow", [4, 2, 3])
    execute(cluster, plan, "--throttle", CRAWL)
    (listed,) = cluster.json("reassign", "--list", code=3)["partitions"]
    assert (listed["state"], listed["adding"], listed["removing"]) == ("running", [4], [1])
    busy = execute(cluster, plan_of("other", [4, 2, 3]), code=4)
    assert busy["error"]["code"] == "reassignment_in_progress"
    assert [each["code"] for each in cluster.doctor()["findings"]] == ["move_running"]

    cancelled = cluster.json("reassign", "--cancel", FILE, "-", stdin=plan)["cancelled"]
    assert cancelled == [{"topic": "slow", "partition": 0}]
    cluster.wait_for_partition("slow", replicas={1, 2, 3}, adding=[])
    assert "stale_throttle" not in cluster.regent("doctor", code=None).stdout

    execute(cluster, plan, "--throttle", CRAWL)
    finish(cluster, plan)
    cluster.wait_for_partition("slow", replicas=[4, 2, 3], leader=4)
    assert cluster.doctor()["findings"] == []


def test_a_preferred_election_says_what_it_did(cluster, kind):
    cluster.create_topic("led", assignment="1:2:3,2:3:1")
    if kind == "regent":
        cluster.restart(1)
    else:
        execute(cluster, plan_of("led", [2, 1, 3]), "--wait")
        execute(cluster, plan_of("led", [1, 2, 3]))
        wait_until(lambda: placement(cluster, "led")[0] == (2, [1, 2, 3]), "the new order")
    cluster.wait_for_partition("led", leader=2, isr={1, 2, 3})

    def results(*flags):
        outcomes = cluster.json("elect", "--topic", "led", *flags)["partitions"]
        return [(each["result"], each["leader"]) for each in outcomes]

    assert results("--dry-run") == [("would_elect", 1), ("not_needed", 2)]
    assert cluster.partition("led")["leader"] == 2
    assert results() == [("elected", 1), ("not_needed", 2)]
    assert results() == [("not_needed", 1), ("not_needed", 2)]
