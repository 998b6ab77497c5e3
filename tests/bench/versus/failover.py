"""What a producer sees when its leader goes, and whether a busy machine is taken for a failure."""

import contextlib
import json
import os
import random
import subprocess
import sys
import time
from signal import SIGCONT, SIGKILL, SIGSTOP, SIGTERM

from versus.contenders import BROKERS, Kafka


@contextlib.contextmanager
def _trickling(cluster, topic):
    """Yields a dict that gets the client's result once writes are acknowledged again."""
    words = cluster.client_words("trickle", topic=topic, patience="1h")
    client = cluster.spawn(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    client.stdout.readline()
    result = {}
    yield result
    client.stdin.close()
    result |= json.loads(client.stdout.readline())


def create_led_by_victim(cluster, topic, role, partitions=1):
    """Returns the broker that leads partition 0, which is the controller if `role` says so."""
    controller = cluster.controller()
    victim = controller if role == "controller" else next(n for n in BROKERS if n != controller)
    replicas = ",".join(map(str, [victim, *_others(victim)]))
    cluster.client("create", topic=topic, replicas=replicas, partitions=partitions)
    return victim


def bring_back(cluster, victim, how, topic, partitions=1):
    if how == SIGSTOP:
        cluster.signal(victim, SIGCONT)
    else:
        cluster.launch(victim)
    for witness in (*_others(victim), victim):
        cluster.client("await-in-sync", via=[witness], topic=topic, partitions=partitions)
    if how != SIGSTOP and isinstance(cluster, Kafka):
        cluster.warm_up(most_seconds=0)  # One round, for the new JVM.


def _others(victim):
    return [n for n in BROKERS if n != victim]


def _one_gap(cluster, record, topic, how, role):
    victim = create_led_by_victim(cluster, topic, role)
    with _trickling(cluster, topic) as seen:
        if how == SIGSTOP:
            # Heartbeats and ticks must not always be caught at the same point of their round.
            time.sleep(random.random())
            with record.seconds(f"new leader {role}"):
                cluster.signal(victim, how)
                cluster.client("await-deposed", _others(victim), topic=topic, broker=victim)
                cluster.client("write-to-all", _others(victim), topic=topic)
        else:
            cluster.signal(victim, how)
    bring_back(cluster, victim, how, topic)
    record(f"gap {how.name}-{role}", seen["gap_seconds"])
    record(f"failed writes {how.name}-{role}", seen["failed"])


def gaps(make_cluster, record, options):
    with make_cluster() as cluster:
        cluster.start()
        cluster.warm_up()
        for how in (SIGSTOP, SIGKILL, SIGTERM):
            for role in ("leader", "controller"):
                for run in range(options.failovers if how == SIGSTOP else options.runs):
                    _one_gap(cluster, record, f"{how.name}-{role}-{run}", how, role)


def _saturate(clusters, seconds):
    """Returns the time to the first election, if any, and each cluster's count of elections.

    The clusters run side by side, with two busy loops for each core and a producer each.
    """
    topic = {"topic": "calm", "partitions": 12}

    def leaders(cluster):
        return cluster.client("epochs", **topic)["epochs"], cluster.controller()

    for cluster in clusters:
        cluster.start()
        cluster.warm_up()
        cluster.client("create", **topic)
        cluster.client("write-to-all", **topic)
    before = now = [leaders(cluster) for cluster in clusters]
    with contextlib.ExitStack() as load:
        for cluster in clusters:
            load.enter_context(_trickling(cluster, "calm"))
        for _ in range(2 * os.cpu_count()):
            load.callback(clusters[0].spawn([sys.executable, "-c", "while True: pass"]).kill)
        began = time.monotonic()
        while now == before and time.monotonic() - began < seconds:
            time.sleep(1)
            now = [leaders(cluster) for cluster in clusters]
        lasted = min(seconds, round(time.monotonic() - began))
    return lasted, [b[0] - a[0] + (b[1] != a[1]) for a, b in zip(before, now, strict=True)]


def calm(makers, recorders, options):
    with contextlib.ExitStack() as stack:
        clusters = [stack.enter_context(make()) for make in makers]
        lasted, elections = _saturate(clusters, options.calm_seconds)
    for record, count in zip(recorders, elections, strict=True):
        record("calm seconds", lasted)
        record("calm elections", count)


def tune_kafka(record, options):
    """Finds the lowest of the timeouts with which a saturated Kafka holds no election."""
    for timeout in sorted(options.tuned_ms):
        with Kafka(timeout) as cluster:
            lasted, (elections,) = _saturate([cluster], options.calm_seconds)
        if not elections:
            break
        record("unstable ms", timeout)
    record("timeout ms", timeout)
    record("calm seconds", lasted)
    record("calm elections", elections)
