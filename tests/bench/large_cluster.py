"""A cluster of many partitions and groups. Importing this puts the tests' harness on the path."""

import contextlib
import os
import signal
import sys
from pathlib import Path

CLUSTER_TESTS = Path(__file__).resolve().parents[1] / "cluster"
sys.path[:0] = [str(CLUSTER_TESTS), str(CLUSTER_TESTS / "interop")]

from consuming import commit  # noqa: E402
from harness.librdkafka import Producer  # noqa: E402
from java_tools import JAVA  # noqa: E402

PARTITIONS_PER_TOPIC = 100
PARTITIONS_PER_GROUP = 20
# Each replica of Kafka's maps two indexes, and a slow start must not fence its broker.
KAFKA_SETTINGS = {"log.index.size.max.bytes": 4096, "broker.session.timeout.ms": 60_000}
# The tests' small heap and quick compiler do not carry 10,000 partitions. The last flag counts.
JAVA += ["-Xmx2g", "-XX:TieredStopAtLevel=4"]


def fill(cluster, options, replicated_topics=0):
    """The first `replicated_topics` have three replicas, whatever the others have."""
    topics = [f"topic-{n}" for n in range(options.partitions // PARTITIONS_PER_TOPIC)]
    for n, topic in enumerate(topics):
        replicas = 3 if n < replicated_topics else options.replicas
        cluster.create_topic(topic, PARTITIONS_PER_TOPIC, replicas)
    producer = Producer(
        {"bootstrap.servers": cluster.bootstrap, "enable.idempotence": True, "log_level": 0}
    )
    for topic in topics:
        for partition in range(PARTITIONS_PER_TOPIC):
            for _ in range(2):
                producer.produce(topic, "x" * 100, partition=partition)
    assert producer.flush(300) == 0
    for group in range(options.groups):
        commit(cluster, f"group-{group}", topics[group % len(topics)], [1] * PARTITIONS_PER_GROUP)


@contextlib.contextmanager
def frozen(cluster, *brokers):
    pids = [cluster.pid(broker) for broker in brokers]
    for pid in pids:
        os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        for pid in pids:
            os.kill(pid, signal.SIGCONT)
