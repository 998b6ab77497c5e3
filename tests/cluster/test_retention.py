"""Disks stay bounded: retention and compaction on real brokers."""

import pytest
from harness import wait_until
from harness.librdkafka import Consumer, KafkaError, Producer, TopicPartition

PROMPT_CLEANING = {"log.retention.check.interval.ms": 100, "log.cleaner.backoff.ms": 100}
EAGER_COMPACTION = {"cleanup.policy": "compact", "max.compaction.lag.ms": 200}
ONE_BY_ONE = {"batch.num.messages": 1}
OFFSETS = "__consumer_offsets"


@pytest.fixture
def cluster(make_cluster):
    return make_cluster(settings=PROMPT_CLEANING)


def wait_for_replicas(cluster, topic, condition, what):
    brokers = cluster.partition(topic)["replicas"]
    wait_until(lambda: all(condition(cluster.stored(each, topic)) for each in brokers), what)


def write(cluster, topic, pairs):
    """Gives the error of each (key, value) that was refused."""
    errors = []
    producer = Producer({"bootstrap.servers": cluster.bootstrap, "enable.idempotence": True})
    for key, value in pairs:
        producer.produce(topic, value, key, on_delivery=lambda error, _: errors.append(error))
    assert producer.flush(60) == 0
    return [error.code() for error in errors if error]


def test_retention_by_size_bounds_every_replica_and_one_left_behind_recovers(cluster):
    limits = {"segment.bytes": 10_000, "retention.bytes": 30_000}
    cluster.create_topic("t", assignment=[[1, 2, 3]], configs=limits)
    values = [f"{number:01000}" for number in range(200)]
    cluster.produce("t", values[:5], settings=ONE_BY_ONE)
    cluster.stop(3)
    cluster.produce("t", values[5:], settings=ONE_BY_ONE)
    wait_until(lambda: len(cluster.stored(1, "t")) <= 40_000, "the leader to delete")

    cluster.start(3)
    cluster.wait_in_sync()
    assert "the leader no longer has offset 5" in cluster.log(3)
    wait_for_replicas(cluster, "t", lambda log: 30_000 <= len(log) <= 60_000, "bounded logs")
    cluster.stop(1)
    cluster.stop(2)
    cluster.wait_for_partition("t", leader=3)
    left = cluster.records("t")
    assert len(left) >= 28
    assert [(offset, value) for _, offset, value in left] == list(enumerate(values))[-len(left) :]


def test_a_short_retention_purges_a_topic_and_offsets_go_on(cluster):
    cluster.create_topic("t")
    cluster.produce("t", ["a", "b"])
    cluster.regent("configs", "--alter", "--topic", "t", "--add-config", "retention.ms=0", "--yes")
    wait_for_replicas(cluster, "t", lambda log: log == b"", "empty logs")
    cluster.regent("configs", "--alter", "--topic", "t", "--delete-config", "retention.ms")

    cluster.down()
    cluster.up()
    cluster.produce("t", ["c"])
    assert cluster.records("t") == [(0, 2, "c")]


def test_compaction_keeps_the_latest_values_and_then_drops_tombstones(cluster):
    cluster.create_topic("t", configs=EAGER_COMPACTION | {"delete.retention.ms": 200})
    assert write(cluster, "t", [(f"key{n % 3}", f"old{n}") for n in range(90)]) == []
    assert write(cluster, "t", [("key0", "new0"), ("key1", None), ("key2", "new2")]) == []
    wait_for_replicas(cluster, "t", lambda log: b"old" not in log, "the old values to go")
    assert write(cluster, "t", [("key3", "new3")]) == []
    wait_for_replicas(cluster, "t", lambda log: b"key1" not in log, "the tombstone to go")

    cluster.kill(cluster.partition("t")["leader"])
    assert cluster.records("t") == [(0, 90, "new0"), (0, 92, "new2"), (0, 93, "new3")]
    assert write(cluster, "t", [(None, "keyless")]) == [KafkaError.INVALID_RECORD]


def test_the_offsets_topic_is_compacted_and_keeps_the_last_commit(make_cluster):
    small = {"offsets.topic.num.partitions": 1, "offsets.topic.segment.bytes": 2000}
    cluster = make_cluster(settings=PROMPT_CLEANING | small)
    cluster.create_topic("t", partitions=2)
    settings = {"bootstrap.servers": cluster.bootstrap, "group.id": "g", "log_level": 0}
    consumer = Consumer(settings)
    consumer.committed([TopicPartition("t", 0)], 60)  # Finds the coordinator.
    consumer.commit(offsets=[TopicPartition("t", 1, 7)], asynchronous=False)
    for offset in range(1, 501):
        consumer.commit(offsets=[TopicPartition("t", 0, offset)], asynchronous=False)
    consumer.close()
    wait_for_replicas(cluster, OFFSETS, lambda log: len(log) < 6000, "a compacted offsets topic")

    cluster.down()
    cluster.up()
    consumer = Consumer(settings)
    committed = consumer.committed([TopicPartition("t", 0), TopicPartition("t", 1)], 60)
    consumer.close()
    assert [each.offset for each in committed] == [500, 7]
