#!/usr/bin/python3
"""Times doctor on a large cluster with many groups, and then with brokers frozen."""

import argparse
import contextlib
import os
import resource
import signal
import sys
import tempfile
import time
from pathlib import Path

CLUSTER_TESTS = Path(__file__).resolve().parents[1] / "cluster"
sys.path[:0] = [str(CLUSTER_TESTS), str(CLUSTER_TESTS / "interop")]

from apache_kafka import ApacheKafka  # noqa: E402
from consuming import commit  # noqa: E402
from harness import Cluster  # noqa: E402
from harness.client import IGNORE_OWN_DISK  # noqa: E402
from harness.librdkafka import Producer  # noqa: E402
from java_tools import JAVA  # noqa: E402

PARTITIONS_PER_TOPIC = 100
PARTITIONS_PER_GROUP = 20
RUNS = 5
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


def time_doctor(cluster, state):
    times = []
    for _ in range(RUNS):
        began = time.monotonic()
        done = cluster.regent("doctor", *IGNORE_OWN_DISK, code=(0, 4, 5))
        times.append(time.monotonic() - began)
    print(f"{state}: {sorted(times)[RUNS // 2]:.2f} s, and at most {max(times):.2f} s", flush=True)
    print(
        "".join(f"  {line}\n" for line in done.stdout.splitlines() if "not checked" in line), end=""
    )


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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["regent", "kafka"])
    parser.add_argument("--partitions", type=int, default=10_000)
    parser.add_argument("--replicas", type=int, default=3)
    parser.add_argument("--groups", type=int, default=500)
    options = parser.parse_args()
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with tempfile.TemporaryDirectory() as folder:
        is_kafka = options.kind == "kafka"
        with ApacheKafka(folder, 3, KAFKA_SETTINGS) if is_kafka else Cluster(folder) as cluster:
            fill(cluster, options)
            time_doctor(cluster, "healthy")
            with frozen(cluster, 1):
                time_doctor(cluster, "one broker frozen")
                with frozen(cluster, 2, 3):
                    time_doctor(cluster, "every broker frozen")


if __name__ == "__main__":
    main()
