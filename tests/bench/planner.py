#!/usr/bin/env python3
"""Times `regent reassign --generate` on made-up clusters of 105 brokers.

usage: planner.py [--regent PATH] [--partitions N] [CASE...]
"""

import argparse
import json
import os
import random
import subprocess
import tempfile
import time
from pathlib import Path

from skewed_clusters import skewed_cluster

UNEVEN_RACKS = (40, 30, 20, 10, 5)


def brokers_in(rack_sizes):
    racks = [f"rack-{rack}" for rack, size in enumerate(rack_sizes) for _ in range(size)]
    return [{"id": number, "rack": rack} for number, rack in enumerate(racks, 1)]


def regular(dice, count):
    """Topics of 210 partitions on 90 brokers in three racks, and five new brokers a rack."""
    partitions = [
        (
            f"topic-{topic}",
            index,
            dice.sample([1 + 35 * r + dice.randrange(30) for r in range(3)], 3),
        )
        for topic in range(-(-count // 210))
        for index in range(210)
    ]
    return brokers_in((35, 35, 35)), partitions


def irregular(
    dice, count, rack_sizes=UNEVEN_RACKS, widths=(1, 1, 3, 6, 12, 12, 24, 50, 64, 100, 360)
):
    """Mixed widths and factors, put at random on 90 of 105 brokers without regard to racks."""
    brokers = brokers_in(rack_sizes)
    old = [broker["id"] for broker in brokers if broker["id"] % 7 != 0]
    partitions = []
    while len(partitions) < count:
        topic, factor = f"topic-{len(partitions)}", dice.choice((1, 2, 2, 3, 3, 3, 3, 4, 5))
        partitions += [(topic, i, dice.sample(old, factor)) for i in range(dice.choice(widths))]
    return brokers, partitions


def with_sizes(make, **options):
    def snapshot(count):
        dice = random.Random(1)
        brokers, partitions = make(dice, count, **options)
        lines = [
            {
                "topic": t,
                "partition": i,
                "replicas": r,
                "size_bytes": int(dice.lognormvariate(19, 1.5)),
            }
            for t, i, r in partitions
        ]
        return {"version": 1, "brokers": brokers, "partitions": lines}

    return snapshot


def skewed(**options):
    return lambda count: skewed_cluster(1, 105, count, **options)


BY_LOAD = ["--balance", "load"]
CASES = {
    "regular": (with_sizes(regular), []),
    "irregular": (with_sizes(irregular), []),
    "no-racks": (with_sizes(irregular, rack_sizes=(105,)), []),
    "small-topics": (with_sizes(irregular, widths=(1, 2, 3, 6, 12)), []),
    "one-topic": (lambda count: with_sizes(irregular, widths=(count,))(count), []),
    "raise-factor": (with_sizes(irregular), ["--replication-factor", "5"]),
    "bytes": (with_sizes(irregular), ["--balance", "bytes"]),
    "skewed": (skewed(empty=15), []),
    "load": (skewed(empty=15), BY_LOAD),
    "load-limited": (skewed(empty=15), [*BY_LOAD, "--max-bytes", "10TiB"]),
    "load-irregular": (with_sizes(irregular), BY_LOAD),
}


def measure(regent, name, count, folder):
    make, flags = CASES[name]
    snapshot, output = folder / "snapshot.json", folder / "plan.json"
    # In a child, so that this process stays small: the planner's peak memory starts from ours.
    if os.fork() == 0:
        snapshot.write_text(json.dumps(make(count)))
        os._exit(0)
    os.wait()
    command = [regent, "reassign", "--generate", "--snapshot", snapshot, "--all-topics", *flags]
    command += ["--broker-list", ",".join(map(str, range(1, 106))), "--output", "json"]
    with output.open("w") as stdout:
        began = time.monotonic()
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=stdout).pid, 0)
        elapsed = time.monotonic() - began
    if status != 0:
        raise SystemExit(f"{name}: the planner failed")
    text = output.read_text()
    summary = json.loads("{" + text[text.index('"summary"') :])["summary"]
    print(
        f"{name:14} {summary['partitions']:7} partitions {summary['copies']:7} copies"
        f" {usage.ru_utime:5.1f} s user {elapsed:5.1f} s elapsed {usage.ru_maxrss // 1024:4} MiB",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--regent", default=Path(__file__).parents[2] / "build/bin/regent")
    parser.add_argument("--partitions", type=int, default=100_000)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.cases or CASES:
            measure(arguments.regent, name, arguments.partitions, Path(folder))


if __name__ == "__main__":
    main()
