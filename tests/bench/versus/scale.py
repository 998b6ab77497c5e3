"""An administrator's jobs on many partitions, each of which holds a record."""

import os
import time
from signal import SIGKILL, SIGTERM

from versus.contenders import BROKERS, Regent
from versus.traffic import GB, time_command

PARTITIONS_OF_A_TOPIC = 100
COMPARED = 10_000
IDLE_SECONDS = 10
DOCTOR_FINDS = 4


def _one_busy_partition(cluster, record, measure):
    # The first round is not counted: a virtual machine is slow to touch memory that has lain free.
    for _ in range(2):
        cluster.client("create", topic="busy")
        seconds = cluster.client("produce", topic="busy", records=GB // 2 // 1024)["seconds"]
        cluster.delete("busy")
    record(measure, GB / 2 / seconds)


def _at_rest(cluster, record, partitions):
    before = cluster.cpu_seconds()
    time.sleep(IDLE_SECONDS)
    used = max(
        after - earlier for earlier, after in zip(before, cluster.cpu_seconds(), strict=True)
    )
    record(f"idle cpu {partitions}", used / IDLE_SECONDS)
    record(f"idle memory {partitions}", cluster.resident_bytes())


def _jobs(cluster, record, partitions):
    many = {"topics": partitions // PARTITIONS_OF_A_TOPIC, "partitions": PARTITIONS_OF_A_TOPIC}
    is_regent = isinstance(cluster, Regent)
    if is_regent and partitions == COMPARED:
        _one_busy_partition(cluster, record, "busy alone")
    with record.seconds(f"create {partitions}"):
        cluster.client("create", **many)
        cluster.client("write-to-all", **many)
    os.sync()
    # Regent's doctor is compared with Kafka's plain describe.
    inspect = cluster.tool("doctor") if is_regent else cluster.describe_words()
    status = time_command(record, f"inspect {partitions}", inspect, also_fine=DOCTOR_FINDS)
    record(f"doctor warned {partitions}", status == DOCTOR_FINDS)
    if partitions == COMPARED:
        _at_rest(cluster, record, partitions)
        if is_regent:
            _one_busy_partition(cluster, record, "busy among many")

    controller = cluster.controller()
    victim = next(n for n in BROKERS if n != controller)
    many["via"] = [n for n in BROKERS if n != victim]
    with record.seconds(f"shutdown {partitions}"):
        cluster.signal(victim, SIGTERM)
        cluster.client("await-deposed", **many, broker=victim)
    with record.seconds(f"restart {partitions}"):
        cluster.launch(victim)
        cluster.client("await-in-sync", **many)
    with record.seconds(f"elect {partitions}"):
        cluster.client("elect", **many)
        cluster.client("write-to-all", **many)
    with record.seconds(f"fail over {partitions}"):
        cluster.signal(victim, SIGKILL)
        cluster.client("await-deposed", **many, broker=victim)
        cluster.client("write-to-all", **many)
    if is_regent:
        record(f"false alarms {partitions}", cluster.false_alarms())


def jobs(make_cluster, record, options, sizes=(COMPARED,)):
    for partitions in sizes:
        for _ in range(options.runs):
            with make_cluster() as cluster:
                cluster.start()
                cluster.warm_up()
                _jobs(cluster, record, partitions)
