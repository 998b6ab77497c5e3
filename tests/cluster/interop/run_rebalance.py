#!/usr/bin/python3
"""Runs `regent rebalance --yes` on Apache Kafka under skewed load, and prints Kafka's counters."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from kafka_node import release  # noqa: E402
from rebalancing import BAND, furthest, rebalance_under_load  # noqa: E402


def print_figures(figures):
    for measure in figures["before"]:
        for moment in "before", "after":
            loads = figures[moment][measure]
            rates = "".join(f"{load / 1024:7.0f}" for load in loads.values())
            print(f"{measure:15}{moment:7}{rates} KiB/s, furthest {furthest(loads):6.1%}")
    done = figures["rebalance"]
    summary = done["summary"]
    stored = sum(broker["before"]["bytes"] for broker in summary["brokers"])
    print(
        f"Changed {summary['partitions_changed']} of {summary['partitions']} partitions in "
        f"{figures['seconds']:.0f} s, with {summary['copies']} copies of "
        f"{summary['bytes'] / stored:.1%} of the stored bytes."
    )
    for change in done["throttle_changes"]:
        print(f"Throttle {change['rate'] / 2**20:.1f} MiB/s: {change['message']}.")
    print(f"A second run: {figures['second run']['state']}.")
    print(
        f"All {figures['records']} records were acknowledged and read back; the slowest write took "
        f"{figures['longest write']:.1f} s. No throttle is left."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--brokers", type=int, default=6)
    parser.add_argument("--partitions", type=int, default=24, help="of each of six topics")
    parser.add_argument("--seconds", type=int, default=30, help="of each measurement")
    parser.add_argument("--seed", type=int, default=1, help="chooses the first placement")
    options = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="regent-rebalance-"))
    print("Kafka {}.{}".format(*release()), f"with {options.brokers} brokers, in {folder}")
    figures = rebalance_under_load(folder, **vars(options))
    print_figures(figures)
    shutil.rmtree(folder)
    if max(map(furthest, figures["after"].values())) > BAND:
        sys.exit(f"A broker is still more than {BAND:.0%} from the mean.")


if __name__ == "__main__":
    main()
