#!/usr/bin/python3
"""Measures how closely a job's copies keep to --throttle, on a local cluster of three brokers.

Rates are the growth of the targets' segment files, so they do not rest on what Regent reports.
"""

import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "cluster"))

from harness import Cluster
from reassigning import execute, finish, plan_of

MEBIBYTE = 2**20
PARTITIONS = 4
SECONDS = 8
TOLERANCE = 0.15


def load(cluster, topic, sources, mebibytes):
    """Writes with the producer's default batches of up to 1 MB, the hard case for a throttle."""
    cluster.create_topic(topic, assignment=[[sources[i % len(sources)]] for i in range(PARTITIONS)])
    for partition in range(PARTITIONS):
        cluster.produce(topic, ["x" * 1023] * (mebibytes * 1024 // PARTITIONS), partition)


def copied(folders, topic):
    return sum(log.stat().st_size for each in folders for log in each.glob(f"{topic}-*/*.log"))


def report(name, throttle, rate):
    error = rate / (throttle * MEBIBYTE) - 1
    print(f"{name:32} {throttle:3} MiB/s: {rate / MEBIBYTE:6.2f} MiB/s {error:+6.1%}", flush=True)
    return abs(error) <= TOLERANCE


def whole_job(cluster, name, sources, targets, throttle):
    """From just before the command until the job has ended."""
    load(cluster, name, sources, throttle * SECONDS)
    plan = plan_of(name, *[[targets[i % len(targets)]] for i in range(PARTITIONS)])
    began = time.monotonic()
    execute(cluster, plan, "--throttle", f"{throttle}MiB", "--wait")
    elapsed = time.monotonic() - began
    return report(name, throttle, copied(map(cluster.log_dir, targets), name) / elapsed)


def changed_midway(cluster, throttles):
    topic, folders = "changed-midway", [cluster.log_dir(2)]
    load(cluster, topic, [1], int(1.3 * SECONDS * sum(throttles)))
    plan = plan_of(topic, *[[2]] * PARTITIONS)
    held = []
    for throttle in throttles:
        execute(cluster, plan, "--throttle", f"{throttle}MiB")
        before, began = copied(folders, topic), time.monotonic()
        time.sleep(SECONDS)
        rate = (copied(folders, topic) - before) / (time.monotonic() - began)
        held.append(report(topic, throttle, rate))
    finish(cluster, plan)
    return all(held)


def main():
    with tempfile.TemporaryDirectory() as folder, Cluster(Path(folder, "cluster")) as cluster:
        held = [
            whole_job(cluster, "one-to-one-slow", [1], [2], 1),
            whole_job(cluster, "one-to-one-fast", [1], [2], 20),
            whole_job(cluster, "two-sources-one-target", [1, 2], [3], 4),
            whole_job(cluster, "one-source-two-targets", [1], [2, 3], 4),
            changed_midway(cluster, [2, 10, 3]),
        ]
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
