#!/usr/bin/python3
"""Times export, diff and apply as a cluster grows to many topics, with a file for each."""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from large_cluster import KAFKA_SETTINGS
from process_usage import allow_all_open_files

# isort: split
from apache_kafka import ApacheKafka
from desired import kafka_topic, text_of
from harness import Cluster
from harness.librdkafka import admin

RUNS = 5
CHANGES = 50
BATCH = 250
CONFIG = {"retention.ms": "86400000", "cleanup.policy": "delete"}


def write_topics(folder, numbers, flush_ms=1000):
    config = CONFIG | {"flush.ms": flush_ms}
    for number in numbers:
        document = kafka_topic(f"topic-{number}", 1, 1, config)
        (folder / f"topic-{number}.yaml").write_text(text_of(document))


def timed(cluster, *words):
    began = time.monotonic()
    cluster.regent(*words)
    return time.monotonic() - began


def create_in_bulk(cluster, numbers):
    client = admin.AdminClient({"bootstrap.servers": cluster.bootstrap, "log_level": 0})
    config = CONFIG | {"flush.ms": "1000"}
    for start in range(0, len(numbers), BATCH):
        batch = [admin.NewTopic(f"topic-{n}", 1, 1, config=config) for n in numbers[start:][:BATCH]]
        for created in client.create_topics(batch, request_timeout=300).values():
            created.result()


def measure(cluster, folder, had, size):
    files = folder / "files"
    files.mkdir(exist_ok=True)
    applying = ["apply", "--file", files, "--yes"]
    create_in_bulk(cluster, range(had, size - CHANGES))
    cluster.wait_for_snapshot(lambda s: len(s["topics"]) == size - CHANGES, "the topics", 600)
    write_topics(files, range(had, size))
    print(f"{size} topics", flush=True)
    print(f"  apply, creating {CHANGES}: {timed(cluster, *applying):.2f} s", flush=True)
    times = [timed(cluster, "diff", "--file", files) for _ in range(RUNS)]
    print(f"  diff: {statistics.median(times):.2f} s, and at most {max(times):.2f} s")
    print(f"  export: {timed(cluster, 'export', '--dir', folder / f'export-{size}'):.2f} s")
    for changes in (0, CHANGES // 10, CHANGES):
        write_topics(files, range(changes), flush_ms=size + changes)
        print(f"  apply, changing {changes}: {timed(cluster, *applying):.2f} s", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["regent", "kafka"])
    parser.add_argument("--topics", type=int, default=5000)
    options = parser.parse_args()
    allow_all_open_files()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        is_kafka = options.kind == "kafka"
        home = folder / "cluster"
        with ApacheKafka(home, 3, KAFKA_SETTINGS) if is_kafka else Cluster(home) as cluster:
            measure(cluster, folder, 0, options.topics // 10)
            measure(cluster, folder, options.topics // 10, options.topics)


if __name__ == "__main__":
    main()
