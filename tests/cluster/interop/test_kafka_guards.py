"""An Apache Kafka cluster is someone's production: what the tools refuse, hide and never send."""

import pytest
from harness import wait_until
from harness.client import IGNORE_OWN_DISK
from harness.kafka_proxy import METADATA
from kafka_node import has_kraft, release
from managed_kafka import SECRET, denied
from reassigning import FILE, plan_of

# ListOffsets, Metadata, ListGroups, ApiVersions, ListPartitionReassignments, ListTransactions and
# Describe*. FindCoordinator is not among them, since here it would create an internal topic.
READS = {2, 3, 16, 18, 46, 66, 32, 35, 55, 60, 61, 65, 75}


def test_reading_commands_and_dry_runs_send_only_reads(kafka, proxy, proxied, tmp_path):
    kafka.create_topic("quiet", assignment="1:2:3,2:3:4")
    kafka.produce("quiet", ["a record, so that doctor has something to measure"])
    plan = tmp_path / "plan.json"
    plan.write_text(plan_of("quiet", [4, 2, 3]))
    doctor = " ".join(["doctor", *IGNORE_OWN_DISK])
    for line, code in {
        "snapshot": 0,
        doctor: 0,
        f"{doctor} --fix --dry-run": 0,
        "doctor --topic absent": 2,
        "whatif --lose-brokers 1": 0,
        "topics --list": 0,
        "topics --describe --topic absent": 2,
        "topics --describe --topic __consumer_offsets": 2,
        "topics --create --topic absent --config retention.ms=1000 --dry-run": 0,
        "topics --alter --topic quiet --partitions 9 --dry-run": 0,
        "topics --delete --topic quiet --dry-run": 0,
        "configs --describe --entity-type brokers --all": 0,
        "configs --describe --topic absent": 2,
        "configs --alter --topic quiet --add-config retention.ms=1000 --dry-run": 0,
        "configs --alter --broker 1 --add-config log.cleaner.backoff.ms=20000 --dry-run": 0,
        "elect --all-topic-partitions --dry-run": 0,
        "elect --election-type unclean --topic quiet --dry-run": 0,
        "elect --topic absent --partition 0 --dry-run": 2,
        "unclean status": 4 if has_kraft() and release() >= (3, 9) else 0,
        "unclean on --all-topics --forever --dry-run": 0,
        "reassign --generate --all-topics --broker-list 1,2,3": 0,
        f"reassign --execute {FILE} {plan} --throttle 1MB --wait --dry-run": 0,
        f"reassign --verify {FILE} {plan}": 4,
        "reassign --list --wait": 0,
        "reassign --cancel --all --dry-run": 0,
        "shutdown --broker 1 --dry-run": 0,
        "decommission --broker 4 --throttle 1MB --wait --dry-run": 0,
        "roll --dry-run": 0,
        "log-dirs --describe": 0,
        "transactions list": 0 if release() >= (3, 0) else 6,
        "transactions find-hanging": 0 if release() >= (3, 0) else 6,
        "transactions describe --transactional-id absent": 2 if release() >= (3, 0) else 6,
        "quorum status": 0 if has_kraft() else 6,
        "offsets --topic quiet": 0,
        "offsets --topic absent": 2,
        "offsets --topic __transaction_state": 2,
        "groups --list": 0,
        "groups --describe --group absent": 2,
        "groups --reset-offsets --group absent --topic quiet --to-earliest --dry-run": 0,
    }.items():
        proxied.regent(*line.split(), code=code)
        assert {request.key for request in proxy.requests} <= READS, line
    # Each broker was reached through the proxy, so it has seen everything.
    assert {str(b["endpoint"]["port"]) for b in proxied.snapshot()["brokers"]} == {
        address.rpartition(":")[2] for address in proxy.bootstrap.split(",")
    }
    # A Metadata request ends in its flags, of which allow_auto_topic_creation is the first.
    assert all(request.frame.endswith(bytes(3)) for request in proxy.sent(METADATA))
    assert kafka.tool("kafka-topics.sh", "--list").stdout.split() == ["quiet"]


@pytest.mark.parametrize(
    "line, ability",
    [
        ("history", "tell its history"),
        ("logs", "show a broker's log"),
        ("shutdown --broker 1", "stop a broker remotely"),
        ("unclean on --all-topics --for 10m --yes", "switch a setting off"),
        (
            "elect --election-type unclean --all-topic-partitions --broker 1",
            "let you choose the winner",
        ),
        ("elect --reset-empty --topic t --partition 0 --yes", "start one partition again"),
        ("reassign --rollback 1", "run a reassignment as a job"),
        (f"reassign --execute {FILE} - --max-concurrent 1", "run a reassignment as a job"),
    ],
)
def test_what_kafka_cannot_do_is_refused_in_words(managed_kafka, line, ability):
    managed_kafka.regent("topics", "--create", "--topic", "t", "--if-not-exists")
    error = managed_kafka.json(*line.split(), code=6, stdin=plan_of("t", [1, 2]))["error"]
    assert error["code"] == "unsupported" and f"cannot {ability}" in error["message"]
    assert "capability" not in error["message"]


def test_a_snapshot_holds_no_secret(kafka):
    assert SECRET in kafka.node(1).properties.read_text()
    snapshot = kafka.regent("snapshot").stdout
    assert "num.io.threads" in snapshot and SECRET not in snapshot and "password" not in snapshot
    listing = kafka.regent("configs", "--describe", "--broker", 1, "--all").stdout
    assert "  ssl.key.password=null sensitive=true" in listing


def wait_until_withheld(kafka, part):
    return kafka.wait_for_snapshot(lambda s: part in s.get("withheld", []), f"{part} to be denied")


def assert_denied(kafka, *words, **options):
    def attempt():
        error = kafka.json(*words, code=None, **options).get("error", {})
        assert error.get("code") == "not_authorized" and "permission denied" in error["message"]
        return True

    wait_until(attempt, f"{words} to be denied")


def test_denied_topics_are_never_taken_for_safe(kafka):
    kafka.create_topic("private", assignment="1:2:3")
    with denied(kafka, ["--topic", "private"], "DescribeConfigs", "Alter"):
        assert wait_until_withheld(kafka, "topic_configs")["partitions"]
        assert "lacks" in kafka.regent("topics", "--describe").stderr
        assert_denied(kafka, "whatif", "--lose-brokers", 1)
        assert_denied(kafka, "unclean", "status")
        assert_denied(kafka, "topics", "--alter", "--topic", "private", "--partitions", 2)
    with denied(kafka, ["--topic", "private"], "Describe"):
        kafka.wait_for_snapshot(lambda s: s.get("withheld") and not s["topics"], "a hidden topic")
        assert_denied(kafka, "topics", "--describe", "--topic", "private")
        assert_denied(kafka, "decommission", "--broker", 1, "--dry-run")
        assert_denied(kafka, "roll", "--dry-run")


def test_what_the_cluster_withholds_is_unknown_and_not_zero(kafka):
    kafka.create_topic("public", assignment="1:2")
    with denied(kafka, ["--cluster"], "Describe", "DescribeConfigs"):
        for part in "broker_configs", "reassignments":
            wait_until_withheld(kafka, part)
        snapshot = kafka.wait_for_snapshot(lambda s: s["partitions"][0]["size_bytes"] is None)
        assert "log_dirs" in snapshot["withheld"] and snapshot["unreachable"] == []
        assert "moves unknown" in kafka.regent("doctor", *IGNORE_OWN_DISK).stdout
        assert_denied(kafka, "reassign", "--list")
        # Min ISR still shows through the topic.
        assert kafka.json("whatif", "--lose-brokers", 1, code=4)["under_min_isr"]
