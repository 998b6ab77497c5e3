#!/usr/bin/python3
"""Times doctor on a large cluster with many groups, and then with brokers frozen."""

import argparse
import tempfile
import time

from large_cluster import KAFKA_SETTINGS, fill, frozen
from process_usage import allow_all_open_files

# isort: split
from apache_kafka import ApacheKafka
from harness import Cluster
from harness.client import IGNORE_OWN_DISK

RUNS = 5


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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["regent", "kafka"])
    parser.add_argument("--partitions", type=int, default=10_000)
    parser.add_argument("--replicas", type=int, default=3)
    parser.add_argument("--groups", type=int, default=500)
    options = parser.parse_args()
    allow_all_open_files()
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
