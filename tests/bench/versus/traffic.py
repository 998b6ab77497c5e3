"""Starting, writing, reading and moving records on twelve partitions."""

import os
import subprocess
import time

from process_usage import children_cpu_seconds
from versus import machine

GB = 10**9
TOPIC = {"topic": "load", "partitions": 12}
# Bytes of a record, and of a run.
LOADS = {1024: GB, 100: GB // 2}
LATENCY_SECONDS = 10


def time_command(record, measure, words, also_fine=0):
    """Returns the exit status, which is 0 or `also_fine`."""
    with record.seconds(measure):
        ended = subprocess.run(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    if ended.returncode != also_fine:
        ended.check_returncode()
    return ended.returncode


def start(make_cluster, record, options):
    for _ in range(options.runs):
        with make_cluster() as cluster:
            with record.seconds("cold start"):
                cluster.start()
            time.sleep(5)
            record("idle memory", cluster.resident_bytes())
            time_command(record, "describe", cluster.describe_words())


def _flat_out(cluster, record, command, size):
    total = LOADS[size]
    brokers_before, client_before = sum(cluster.cpu_seconds()), children_cpu_seconds()
    seconds = cluster.client(command, **TOPIC, size=size, records=total // size)["seconds"]
    record(f"{command} {size}", total / seconds)
    record(f"{command} {size} cpu", (sum(cluster.cpu_seconds()) - brokers_before) * GB / total)
    record(f"{command} {size} client cpu", (children_cpu_seconds() - client_before) * GB / total)


def throughput(make_cluster, record, options):
    with make_cluster() as cluster:
        cluster.start()
        record("compiling", cluster.warm_up(most_seconds=300))
        for _ in range(options.runs):
            machine.measure(cluster.dir, record)
            cluster.forget_peak_memory()
            for size in LOADS:
                cluster.client("create", **TOPIC)
                _flat_out(cluster, record, "produce", size)
                os.sync()
                _flat_out(cluster, record, "consume", size)
                cluster.delete(TOPIC["topic"])
            record("loaded memory", cluster.resident_bytes("VmHWM"))
        peak = record.results.median("kafka", "produce 1024")
        if peak is None:
            return
        rate = round(peak / 2 / 1024, -3)
        record("p99 rate", rate)
        for _ in range(options.runs):
            cluster.client("create", **TOPIC)
            paced = {"rate": int(rate), "records": int(rate * LATENCY_SECONDS)}
            record("p99", cluster.client("produce", **TOPIC, **paced)["p99_seconds"])
            cluster.delete(TOPIC["topic"])


def move(make_cluster, record, options):
    """One copy of 2 GB goes to and fro between broker 3 and a fourth. The first move warms up."""
    with make_cluster() as cluster:
        cluster.configure(4)
        cluster.launch(4)
        cluster.start()
        cluster.client("create", topic="fourth", replicas="4,1,2")
        cluster.client("create", **TOPIC)
        cluster.client("produce", **TOPIC, records=2 * GB // 1024)
        for run in range(options.runs + 1):
            time.sleep(3)  # For the old copy to be deleted.
            os.sync()
            moved = cluster.client("move", **TOPIC, replicas=("1,2,4", "1,2,3")[run % 2])
            if run > 0:
                record("move", moved["seconds"])
