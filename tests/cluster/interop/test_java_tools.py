"""Apache Kafka's own tools, driving a Regent cluster over the Kafka protocol."""

import json

import pytest
from consuming import ONE_COORDINATOR, member_of
from harness import wait_until
from java_tools import java_tool


@pytest.fixture
def cluster(make_cluster):
    return make_cluster(settings=ONE_COORDINATOR)


@pytest.fixture
def kafka(cluster):
    """Runs a tool against the cluster, and gives its stdout. Words are split at blanks."""

    def run(tool, words, **options):
        words = ["--bootstrap-server", cluster.bootstrap, *words.split()]
        return java_tool(f"kafka-{tool}.sh", *words, **options).stdout

    return run


def test_topics(cluster, kafka):
    assert "Created topic t." in kafka("topics", "--create --topic t --config flush.ms=500")
    assert "already exists" in kafka("topics", "--create --topic t", code=1)
    kafka("topics", "--alter --topic t --partitions 5")

    ours = cluster.twin("kafka-topics.sh", "--describe", "--topic", "t").stdout.splitlines()
    assert len(ours) == 6
    theirs = kafka("topics", "--describe --topic t --partition-size-limit-per-response 2")
    assert theirs.splitlines()[1:] == ours[1:]
    assert "flush.ms=500" in theirs.splitlines()[0]

    kafka("topics", "--delete --topic t")
    assert cluster.snapshot()["topics"] == []


def test_configs(cluster, kafka):
    cluster.create_topic("t", configs={"segment.ms": 60000})
    kafka("configs", "--alter --topic t --add-config flush.messages=1 --delete-config segment.ms")
    assert cluster.snapshot()["topics"][0]["configs"] == {"flush.messages": "1"}
    kafka("configs", "--alter --broker-defaults --add-config num.partitions=4")
    for entity in ["--topic t", "--broker-defaults"]:
        ours = cluster.twin("kafka-configs.sh", "--describe", *entity.split()).stdout
        assert kafka("configs", f"--describe {entity}") == ours


def test_leader_election(cluster, kafka):
    cluster.create_topic("t", assignment=[[1, 2, 3]])
    election = "--election-type preferred --topic t --partition 0"
    cluster.stop(1)
    assert "PreferredLeaderNotAvailable" in kafka("leader-election", election, code=1)
    cluster.start(1)
    cluster.wait_in_sync()
    assert "Successfully completed leader election" in kafka("leader-election", election)
    assert cluster.partition("t")["leader"] == 1


def test_a_throttled_reassignment_is_cancelled_and_run_again(cluster, kafka, tmp_path):
    cluster.create_topic("t", assignment=[[1]])
    values = [f"{n:01000}" for n in range(300)]
    cluster.produce("t", values, settings={"batch.num.messages": 10})
    plan = tmp_path / "plan.json"
    plan.write_text(json.dumps({"partitions": [{"topic": "t", "partition": 0, "replicas": [2]}]}))
    file = f"--reassignment-json-file {plan}"

    kafka("reassign-partitions", f"--execute {file} --throttle 100")
    assert "t-0: replicas: 2,1. adding: 2. removing: 1." in kafka("reassign-partitions", "--list")
    assert "Successfully cancelled" in kafka("reassign-partitions", f"--cancel {file}")
    assert cluster.partition("t")["replicas"] == [1]

    kafka("reassign-partitions", f"--execute {file} --throttle 100000000")
    cluster.wait_for_partition("t", replicas=[2])
    assert "t-0 is completed" in kafka("reassign-partitions", f"--verify {file}")
    assert "replication.throttled" not in json.dumps(cluster.snapshot())
    assert cluster.consume("t") == values


def test_log_dirs_offsets_and_segments(cluster, kafka):
    cluster.create_topic("t", assignment=[[1]])
    cluster.produce("t", ["a", "b", "c"], settings={"compression.codec": "zstd"})
    segment = cluster.log_dir(1) / "t-0" / f"{0:020}.log"

    report = json.loads(kafka("log-dirs", "--describe --broker-list 1").splitlines()[-1])
    [directory] = report["brokers"][0]["logDirs"]
    assert directory["logDir"] == str(cluster.log_dir(1))
    assert [(p["partition"], p["size"]) for p in directory["partitions"]] == [
        ("t-0", segment.stat().st_size)
    ]
    assert kafka("get-offsets", "--topic t") == "t:0:3\n"
    dumped = java_tool("kafka-dump-log.sh", "--files", segment, "--print-data-log").stdout
    assert [line.split()[-1] for line in dumped.splitlines() if "payload" in line] == list("abc")


def test_consumer_groups(cluster, kafka):
    cluster.create_topic("t")
    cluster.produce("t", ["a", "b", "c"])
    assert (
        kafka("console-consumer", "--topic t --group g --from-beginning --max-messages 2")
        == "a\nb\n"
    )
    assert kafka("consumer-groups", "--list") == "g\n"
    described = kafka("consumer-groups", "--describe --group g").splitlines()[-1].split()
    assert described[:6] == ["g", "t", "0", "2", "3", "1"]

    kafka("consumer-groups", "--reset-offsets --group g --topic t --to-offset 1 --execute")
    assert kafka("console-consumer", "--topic t --group g --max-messages 1") == "b\n"

    leader = cluster.partition("__consumer_offsets")["leader"]
    segment = cluster.log_dir(leader) / "__consumer_offsets-0" / f"{0:020}.log"
    dumped = java_tool("kafka-dump-log.sh", "--files", segment, "--offsets-decoder").stdout
    assert '"offset":2' in dumped
    assert '"protocolType":"consumer"' in dumped

    assert "Successful" in kafka("consumer-groups", "--delete-offsets --group g --topic t")
    assert "was successful" in kafka("consumer-groups", "--delete --group g")
    assert kafka("consumer-groups", "--list").strip() == ""


def test_group_tables_match_ours_blank_for_blank(cluster, kafka):
    cluster.create_topic("t", partitions=11)
    with member_of(cluster, "g", "t", {"group.instance.id": "the-only-static-member"}):
        for view in ["--offsets", "--members", "--state"]:
            for words in [f"--describe --group g {view}", f"--describe --group g {view} --verbose"]:
                ours = cluster.twin("kafka-consumer-groups.sh", *words.split()).stdout
                # A deliberate difference: ours sorts an assignment's partitions as text.
                theirs = kafka("consumer-groups", words).replace(
                    "t:0,1,2,3,4,5,6,7,8,9,10", "t:0,1,10,2,3,4,5,6,7,8,9"
                )
                assert sorted(theirs.split("\n")) == sorted(ours.split("\n"))


def test_delete_records(cluster, kafka, tmp_path):
    cluster.create_topic("t")
    cluster.produce("t", ["a", "b", "c"])
    file = tmp_path / "offsets.json"
    file.write_text(json.dumps({"partitions": [{"topic": "t", "partition": 0, "offset": 2}]}))
    assert "t-0\tlow_watermark: 2" in kafka("delete-records", f"--offset-json-file {file}")
    assert cluster.consume("t") == ["c"]


def test_features(kafka):
    assert kafka("features", "describe").split()[:8] == [
        *("Feature:", "regent.version", "SupportedMinVersion:", "1"),
        *("SupportedMaxVersion:", "2", "FinalizedVersionLevel:", "2"),
    ]


def test_metadata_quorum(make_cluster):
    cluster = make_cluster(store="quorum")
    leader = cluster.controller()
    asked, lost = (each for each in (1, 2, 3) if each != leader)

    def describe(flag):
        words = ["--bootstrap-server", cluster.address(asked), "describe", flag]
        return java_tool("kafka-metadata-quorum.sh", *words).stdout.splitlines()

    def lags():
        head, *rows = (line.split() for line in describe("--replication"))
        return {int(row[0]): int(row[head.index("Lag")]) for row in rows}

    assert ["LeaderId:", str(leader)] in [line.split() for line in describe("--status")]
    wait_until(lambda: lags() == {1: 0, 2: 0, 3: 0}, "the voters to catch up")
    cluster.kill(lost)
    cluster.wait_for_broker(lost, "down")
    wait_until(lambda: (now := lags())[lost] > 0 and now[asked] == 0, "one voter to lag")


def test_a_quota_set_by_kafkas_tool_slows_kafkas_producer(cluster, kafka):
    cluster.create_topic("t")
    kafka("configs", "--alter --client slow --add-config producer_byte_rate=50000")
    settings = [f"bootstrap.servers={cluster.bootstrap}", "client.id=slow"]
    metrics = java_tool(
        *("kafka-producer-perf-test.sh", "--topic", "t", "--num-records", 150, "--print-metrics"),
        *("--record-size", 1000, "--throughput", -1, "--producer-props", *settings),
    ).stdout
    (line,) = (each for each in metrics.splitlines() if "produce-throttle-time-max" in each)
    assert float(line.rpartition(":")[2]) > 0
    assert len(cluster.consume("t")) == 150
