"""What a producer sees when its leader goes, and whether a busy machine is taken for a failure."""

import contextlib
import json
import os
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


def _one_gap(cluster, topic, how, of_controller):
    controller = cluster.controller()
    victim = controller if of_controller else next(n for n in BROKERS if n != controller)
    others = [n for n in BROKERS if n != victim]
    cluster.client("create", topic=topic, replicas=",".join(map(str, [victim, *others])))
    with _trickling(cluster, topic) as seen:
        cluster.signal(victim, how)
    if how == SIGSTOP:
        cluster.signal(victim, SIGCONT)
    else:
        cluster.launch(victim)
    for witness in (*others, victim):
        cluster.client("await-in-sync", via=[witness], topic=topic)
    if how != SIGSTOP and isinstance(cluster, Kafka):
        cluster.warm_up(most_seconds=0)  # One round, for the new JVM.
    return seen


def gaps(make_cluster, record, options):
    with make_cluster() as cluster:
        cluster.start()
        cluster.warm_up()
        for how in (SIGSTOP, SIGKILL, SIGTERM):
            for role in ("leader", "controller"):
                for run in range(options.runs):
                    name = f"{how.name}-{role}"
                    seen = _one_gap(cluster, f"{name}-{run}", how, role == "controller")
                    record(f"gap {name}", seen["gap_seconds"])
                    record(f"failed writes {name}", seen["failed"])


def calm(makers, recorders, options):
    """The clusters run side by side, with two busy loops for each core and a producer each."""
    topic = {"topic": "calm", "partitions": 12}
    with contextlib.ExitStack() as stack:
        clusters = [stack.enter_context(make()) for make in makers]
        for cluster in clusters:
            cluster.start()
            cluster.warm_up()
            cluster.client("create", **topic)
        epochs = [cluster.client("epochs", **topic)["epochs"] for cluster in clusters]
        controllers = [[cluster.controller()] for cluster in clusters]
        with contextlib.ExitStack() as load:
            seen = [load.enter_context(_trickling(cluster, "calm")) for cluster in clusters]
            for _ in range(2 * os.cpu_count()):
                load.callback(clusters[0].spawn([sys.executable, "-c", "while True: pass"]).kill)
            deadline = time.monotonic() + options.calm_seconds
            while time.monotonic() < deadline:
                time.sleep(1)
                for cluster, in_turn in zip(clusters, controllers, strict=True):
                    if (controller := cluster.controller()) != in_turn[-1]:
                        in_turn.append(controller)
        for n, record in enumerate(recorders):
            elections = clusters[n].client("epochs", **topic)["epochs"] - epochs[n]
            record("calm elections", elections + len(controllers[n]) - 1)
            record("calm gap", seen[n]["gap_seconds"])
            record("calm seconds", options.calm_seconds)
