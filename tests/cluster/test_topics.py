"""`regent topics` and kafka-topics.sh."""

import re

import pytest

TWIN = "kafka-topics.sh"
TWIN_ERROR = "Error while executing topic command : "


def names(cluster, pattern):
    return cluster.regent("topics", "--list", "--topic", pattern).stdout.split()


def layout(cluster):
    snapshot = cluster.snapshot()
    return snapshot["topics"], [(p["topic"], p["replicas"]) for p in snapshot["partitions"]]


def test_the_handbook_lines_run_word_for_word(store, cluster):
    server = f"localhost:{cluster.ports.base}"
    created = cluster.run(
        *f"kafka-topics.sh --create --bootstrap-server {server} --replication-factor 3"
        " --partitions 1 --topic replicated-topic".split()
    )
    assert created.stdout == "Created topic replicated-topic.\n"
    assert created.stderr == f"Acting on cluster {cluster.cluster_id}.\n"
    described = cluster.run(
        *f"kafka-topics.sh --describe --bootstrap-server {server} --topic replicated-topic".split()
    )
    match = re.fullmatch(
        r"Topic: replicated-topic\tTopicId: [\w-]{22}\tPartitionCount: 1\tReplicationFactor: 3"
        r"\tConfigs: min.insync.replicas=2\n"
        r"\tTopic: replicated-topic\tPartition: 0\tLeader: (\d)\tReplicas: (\1,\d,\d)\tIsr: \2"
        r"\tElr: \tLastKnownElr: \n",
        described.stdout,
    )
    assert match, described.stdout
    assert sorted(match[2].split(",")) == ["1", "2", "3"]


def test_a_topic_is_created_grown_and_deleted(shared_cluster):
    cluster = shared_cluster
    topic = ["--topic", "life"]
    create = ["--create", *topic, "--replica-assignment", "1:2, 2:3", "--config", "flush.ms=5"]
    assert cluster.json("topics", *create)["topics"][0]["assignment"] == [[1, 2], [2, 3]]
    assert cluster.json("topics", *create, "--if-not-exists")["topics"] == []
    cluster.produce("life", ["kept"])

    grow = ["--alter", *topic, "--partitions", 3, "--replica-assignment", "1:2,2:3,3:1"]
    assert cluster.twin(TWIN, *grow).stdout == ""
    [described] = cluster.json("topics", "--describe", *topic)["topics"]
    assert [each["replicas"] for each in described["partitions"]] == [[1, 2], [2, 3], [3, 1]]
    assert described["configs"] == {"flush.ms": "5", "min.insync.replicas": "2"}
    by_id = cluster.json("topics", "--describe", f"--topic-id={described['id']}")
    assert by_id["topics"] == [described]
    assert cluster.consume("life") == ["kept"]

    assert cluster.json("topics", "--delete", *topic, "--yes")["topics"][0]["id"] == described["id"]
    assert cluster.twin(TWIN, "--list", *topic).stdout == "\n"
    assert cluster.twin(TWIN, "--delete", *topic, "--if-exists").stdout == ""


def test_a_pattern_deletes_more_than_its_name_only_with_yes(shared_cluster):
    cluster = shared_cluster
    for topic in ("aYb", "a.b", "aXb"):
        cluster.create_topic(topic)
    assert names(cluster, "a(.)b") == ["a.b", "aXb", "aYb"]

    error = cluster.json("topics", "--delete", "--topic", "a(.)b", code=4)["error"]
    assert error["code"] == "confirmation_required"
    assert "a.b, aXb, aYb" in error["message"]
    cluster.regent("topics", "--delete", "--topic", r"a\.b")
    assert names(cluster, "a.b") == ["aXb", "aYb"]
    cluster.regent("topics", "--delete", "--topic", "aX.", "--yes")
    assert "Warning: As a pattern" in cluster.twin(TWIN, "--delete", "--topic", "a.b").stderr
    assert names(cluster, "a.b") == []


def test_dry_runs_change_nothing(shared_cluster):
    cluster = shared_cluster
    cluster.create_topic("dry")
    before = layout(cluster)
    for words, first_line in [
        ("--create --topic wet --partitions 2", "Would create topic wet."),
        ("--alter --topic dry --partitions 2", "Would grow topic dry from 1 to 2 partitions."),
        ("--delete --topic dr.*", "Would delete topic dry."),
    ]:
        assert cluster.regent("topics", *words.split(), "--dry-run").stdout.startswith(first_line)
        assert cluster.json("topics", *words.split(), "--dry-run")["dry_run"]
    assert layout(cluster) == before


@pytest.fixture(scope="module")
def two_topics(shared_cluster):
    shared_cluster.create_topic("have-1", partitions=1)
    shared_cluster.create_topic("have-4", partitions=4)
    return shared_cluster


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--create --topic have-1", "Topic 'have-1' already exists."),
        ("--create --topic ../up", "is invalid"),
        ("--create --topic x --replication-factor 4", "number of brokers, 3"),
        ("--create --topic x --partitions 0", "--partitions"),
        ("--create --topic x --replica-assignment 1:2,3", "partition 1 has 1 replica"),
        ("--create --topic x --replica-assignment 1:1", "broker 1 is listed twice"),
        ("--create --topic x --replica-assignment 1:9", "9"),
        ("--create --topic x --replica-assignment 1 --partitions 1", "cannot be used with"),
        ("--create --topic x --config min.insync.replica=2", "min.insync.replicas"),
        ("--create --topic x --config segment.bytes=big", "segment.bytes"),
        ("--create --topic x --config flush.ms", "is not KEY=VALUE"),
        ("--create --delete --topic x", "cannot be used together"),
        ("--alter --topic have-. --partitions 3", "'have-4' already has 4 partitions"),
        ("--alter --topic have-1 --partitions 3 --replica-assignment 1:2:3", "all 3 partitions"),
        ("--alter --topic have-1 --config flush.ms=1", "regent configs"),
        ("--delete --topic hvae-1", "did you mean 'have-1'?"),
        ("--delete --topic *", "write .* for any text"),
        ("--delete --topic have-1 --partitions 1", "--partitions cannot be used with --delete"),
        ("--delete", "--delete needs --topic"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(two_topics, words, cause):
    before = layout(two_topics)
    assert cause in two_topics.json("topics", *words.split(), code=2)["error"]["message"]
    two_topics.twin(TWIN, *words.split(), code=1)
    assert layout(two_topics) == before


def test_the_twin_prints_failures_where_kafka_does(two_topics):
    again = two_topics.twin(TWIN, "--create", "--topic", "have-1", code=1)
    assert again.stdout == f"{TWIN_ERROR}Topic 'have-1' already exists.\n"
    missing = two_topics.twin(TWIN, "--describe", "--topic", "nope", code=1)
    assert missing.stdout == f"{TWIN_ERROR}Topic 'Optional[nope]' does not exist as expected\n"
    for usage in (["--help"], ["--lst"], []):
        refused = two_topics.run(TWIN, *usage, code=1)
        assert refused.stdout == "" and "--list" in refused.stderr
    dotted = two_topics.twin(TWIN, "--create", "--topic", "b.c").stdout.splitlines()
    assert dotted[0].startswith("WARNING: Due to limitations in metric names")
    assert dotted[1:] == ["Created topic b.c."]


def test_filters_pick_the_partitions_in_trouble(cluster):
    cluster.create_topic("wide", assignment="1:2:3")
    cluster.create_topic("pair", assignment="1:3,1:2")
    cluster.create_topic("lone", assignment="3")
    cluster.kill(3)
    cluster.wait_for_partition("lone", leader=-1)
    cluster.wait_for_partition("pair", isr=[1])
    cluster.wait_for_partition("wide", isr={1, 2})

    def picked(*filters):
        lines = cluster.twin(TWIN, "--describe", *filters).stdout.splitlines()
        return ["-".join(re.match(r"\tTopic: (\w+)\tPartition: (\d)", x).groups()) for x in lines]

    assert picked("--unavailable-partitions") == ["lone-0"]
    assert picked("--under-replicated-partitions") == ["lone-0", "pair-0", "wide-0"]
    assert picked("--under-min-isr-partitions") == ["lone-0", "pair-0"]
    assert picked("--at-min-isr-partitions") == ["pair-1", "wide-0"]
    assert len(picked("--at-min-isr-partitions", "--unavailable-partitions")) == 3
    assert "\tLeader: none\t" in cluster.twin(TWIN, "--describe", "--topic", "lone").stdout
