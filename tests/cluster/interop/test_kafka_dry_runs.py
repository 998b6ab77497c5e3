"""A dry run passes what Apache Kafka takes, and refuses what it refuses."""

import pytest
from kafka_node import has_kraft
from managed_kafka import overrides

# On either side of the limits that Kafka's keys have.
PROBES = ["-2", "-1", "0", "1", "13", "1000", "2000000", "0.5", "true", "nonsense"]


def described_keys(kafka, *entity):
    listing = kafka.tool("kafka-configs.sh", "--describe", "--all", *entity).stdout
    return [line.split("=")[0].strip() for line in listing.splitlines() if line.startswith("  ")]


def disagreement(kafka, entity, key, value):
    """Puts back what was there. A dry run that says it cannot judge the value has not erred."""
    words = ["configs", "--alter", *entity, "--add-config", f"{key}={value}", "--force"]
    foreseen = kafka.regent(*words, "--dry-run", code=None)
    if "judge" in foreseen.stderr:
        return None
    taken = kafka.regent(*words, code=None).returncode == 0
    if taken:
        kafka.regent("configs", "--alter", *entity, "--delete-config", key, "--force")
    if taken != (foreseen.returncode == 0):
        return f"{key}={value}: Kafka {'takes' if taken else 'refuses'} it"
    return None


def test_every_topic_key_is_judged_as_kafka_judges_it(kafka):
    kafka.create_topic("probed", assignment="1:2:3")
    entity = ["--topic", "probed"]
    keys = described_keys(kafka, *entity)
    assert len(keys) > 20
    wrong = [disagreement(kafka, entity, key, value) for key in keys for value in PROBES]
    assert list(filter(None, wrong)) == []


@pytest.mark.parametrize(
    "setting",
    [
        "auto.create.topics.enable=false",
        "log.retention.hours=100",
        "log.retention.ms=999999999",
        "log.cleaner.threads=2",
        "log.cleaner.threads=5",
        "log.cleaner.threads=0",
        "num.io.threads=4",
        "num.io.threads=5",
        "min.insync.replicas=1",
    ],
)
def test_a_brokers_keys_are_judged_as_kafka_judges_them(kafka, setting):
    assert disagreement(kafka, ["--broker", 1], *setting.split("=")) is None
    assert "1" not in overrides(kafka, "brokers")


@pytest.mark.skipif(not has_kraft(), reason="under ZooKeeper it would make them all")
@pytest.mark.parametrize("partitions", [10000, 50000])
def test_too_many_partitions_at_once_are_foreseen(kafka, partitions):
    words = ["--create", "--topic", "huge", "--partitions", partitions, "--replication-factor", 1]
    kafka.json("topics", *words, "--dry-run", code=2)
    kafka.tool("kafka-topics.sh", *words, code=1)
