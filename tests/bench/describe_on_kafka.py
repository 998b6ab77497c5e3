#!/usr/bin/python3
"""Times `regent topics --describe` beside `kcat -L` on Apache Kafka, as whole processes."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time

from large_cluster import KAFKA_SETTINGS
from process_usage import allow_all_open_files, children_cpu_seconds

# isort: split
from apache_kafka import ApacheKafka
from harness import BIN, wait_until


def timed(words):
    """The wall time and the CPU time of one run, in milliseconds."""
    cpu, began = children_cpu_seconds(), time.perf_counter()
    subprocess.run(words, stdout=subprocess.DEVNULL, check=True)
    return (time.perf_counter() - began) * 1000, (children_cpu_seconds() - cpu) * 1000


def fill(kafka, topics, options):
    for number in range(topics):
        words = ["--topic", f"topic-{number}", "--partitions", options.partitions // topics]
        kafka.regent("topics", "--create", *words, "--replication-factor", options.replicas)

    def in_sync():
        listed = [each for topic in kafka.metadata()["topics"] for each in topic["partitions"]]
        return [len(each["isrs"]) for each in listed] == [options.replicas] * options.partitions

    wait_until(in_sync, "every replica to be in sync", timeout=300)


def compare(kafka, options):
    commands = {"kcat -L": ["kcat", "-b", kafka.bootstrap, "-L"]}
    for program in options.programs:
        commands[str(program)] = [program, "topics", "--describe"]
        commands[str(program)] += ["--bootstrap-server", kafka.bootstrap]
    times = {name: [] for name in commands}
    for _ in range(options.warm_up + options.runs):
        for name, words in commands.items():
            times[name].append(timed(words))
    medians = {
        name: [statistics.median(column) for column in zip(*runs[options.warm_up :], strict=True)]
        for name, runs in times.items()
    }
    for name, (wall, cpu) in medians.items():
        ratio = wall / medians["kcat -L"][0]
        print(f"  {name}: {wall:.1f} ms, {ratio:.2f} times kcat's; its own CPU {cpu:.1f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", default=[BIN / "regent"], help="builds of regent")
    parser.add_argument("--partitions", type=int, default=2000)
    parser.add_argument("--topics", type=int, nargs="+", default=[20, 200])
    parser.add_argument("--replicas", type=int, default=3)
    parser.add_argument("--warm-up", type=int, default=300, help="runs for Kafka's JIT compiler")
    parser.add_argument("--runs", type=int, default=101)
    options = parser.parse_args()
    allow_all_open_files()
    for topics in options.topics:
        with (
            tempfile.TemporaryDirectory() as folder,
            ApacheKafka(folder, 3, KAFKA_SETTINGS) as kafka,
        ):
            fill(kafka, topics, options)
            print(f"{topics} topics of {options.partitions // topics} partitions:")
            compare(kafka, options)
            sys.stdout.flush()


if __name__ == "__main__":
    main()
