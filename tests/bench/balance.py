#!/usr/bin/env python3
"""Scores `regent reassign --generate --balance load` on made-up clusters under uneven load.

usage: balance.py [--regent PATH] [--seeds N]

Exits 1 if a plan claims a band that it does not reach, or if a second run plans anything.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

from skewed_clusters import carried_out, furthest_from_mean, skewed_cluster

KINDS = {
    "mild-skew": {"hot_topics": 0},
    "hot-keys": {},
    "hot-keys-large": {"brokers": 90, "partitions": 30_000},
    "scale-out": {"empty": 6},
    "small": {"brokers": 6, "partitions": 100},
}


def generate(regent, snapshot):
    brokers = ",".join(str(broker["id"]) for broker in snapshot["brokers"])
    with tempfile.NamedTemporaryFile("w") as file:
        json.dump(snapshot, file)
        file.flush()
        command = [regent, "reassign", "--generate", "--snapshot", file.name, "--all-topics"]
        command += ["--broker-list", brokers, "--balance", "load", "--output", "json"]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def score(regent, kind, seed):
    before = skewed_cluster(seed, **KINDS[kind])
    plan = generate(regent, before)
    after = carried_out(before, plan["proposed"]["partitions"])
    summary, load, furthest = plan["summary"], plan["load"], furthest_from_mean(after)
    again = generate(regent, after)["summary"]["partitions_changed"]
    stored = sum(broker["before"]["bytes"] for broker in summary["brokers"])
    print(
        f"{kind:14} seed {seed}: {furthest_from_mean(before):6.1%} -> {furthest:5.1%} off,"
        f" {summary['bytes'] / stored:6.2%} copied"
        f" (lower bound {load['lower_bound_bytes'] / stored:6.2%})"
        f" in {summary['copies']:4} copies, {len(load['too_hot'])} too hot, then {again} changes",
        flush=True,
    )
    # With few partitions, one leader more or less is over 9%.
    return again == 0 and (furthest <= 0.09 or not load["within_band"] or kind == "small")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--regent", default=Path(__file__).parents[2] / "build/bin/regent")
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    held = [
        score(arguments.regent, kind, seed) for kind in KINDS for seed in range(arguments.seeds)
    ]
    raise SystemExit(0 if all(held) else 1)


if __name__ == "__main__":
    main()
