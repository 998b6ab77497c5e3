"""The pause that five clients, left at their defaults, feel when a leader is killed.

Each producer of tests/bench/producers takes the brokers, a topic and a string of partition numbers,
and writes a record a millisecond to those partitions in turn. It prints the time in microseconds of
each acknowledgement from partition 0, and "failed" for each record that it gives up.
"""

import contextlib
import itertools
import time
from pathlib import Path
from signal import SIGKILL

from harness import wait_until
from harness.programs import BUILD

from versus.contenders import BROKERS, KAFKA_CLASS_PATH
from versus.failover import bring_back, create_led_by_victim

_SOURCES = Path(__file__).resolve().parents[1] / "producers"
_BUILT = BUILD / "test-bin"
_PYTHON = [BUILD / "clients/bin/python", _SOURCES / "python_producer.py"]
_JAVA = ["java", "-XX:TieredStopAtLevel=1", "-cp", f"{_BUILT}:{KAFKA_CLASS_PATH}", "JavaProducer"]
_EVERY_BROKER = "0102"
CLIENTS = {
    "librdkafka": ([*_PYTHON, "librdkafka"], _EVERY_BROKER),
    "Java": (_JAVA, _EVERY_BROKER),
    "sarama": ([_BUILT / "go_producer", "sarama"], _EVERY_BROKER),
    "franz-go": ([_BUILT / "go_producer", "franz-go"], _EVERY_BROKER),
    "kafka-python": ([*_PYTHON, "kafka-python"], _EVERY_BROKER),
    # It has no connection to a survivor, which changes what it does.
    "librdkafka, one partition": ([*_PYTHON, "librdkafka"], "0"),
}
# franz-go asks for metadata at most every 5 s, and does so twice as it starts.
_SETTLING_SECONDS = 10.5


class _Producer:
    def __init__(self, cluster, name, topic):
        words, partitions = CLIENTS[name]
        self._file = cluster.dir / f"{topic}-{name}.txt"
        bootstrap = ",".join(map(cluster.address, BROKERS))
        with self._file.open("wb") as out, self._file.with_suffix(".log").open("wb") as log:
            self._process = cluster.spawn(
                [*words, bootstrap, topic, partitions], stdout=out, stderr=log
            )

    def close(self):
        self._process.kill()

    def acknowledged(self):
        return [int(line) / 1e6 for line in self._lines() if line != "failed"]

    def failed(self):
        return self._lines().count("failed")

    def wait_for_writes_after(self, moment):
        def has_recovered():
            time.sleep(0.2)  # Reading often would take the cluster's CPU.
            return any(at > moment for at in self.acknowledged()[-1:])

        wait_until(has_recovered, f"writes in {self._file.name}")

    def _lines(self):
        return self._file.read_text().split("\n")[:-1]


def _one_kill(cluster, record, topic, role):
    victim = create_led_by_victim(cluster, topic, role, partitions=len(BROKERS))
    with contextlib.ExitStack() as stack:
        producers = {
            name: stack.enter_context(contextlib.closing(_Producer(cluster, name, topic)))
            for name in CLIENTS
        }
        for producer in producers.values():
            producer.wait_for_writes_after(0)
        time.sleep(_SETTLING_SECONDS)
        killed = time.time()
        cluster.signal(victim, SIGKILL)
        time.sleep(1.5)  # For a second pause to show too.
        for name, producer in producers.items():
            producer.wait_for_writes_after(killed + 1.4)
            spans = itertools.pairwise(producer.acknowledged())
            record(f"pause {name} {role}", max(end - start for start, end in spans if end > killed))
            record(f"given up {name} {role}", producer.failed())
    bring_back(cluster, victim, SIGKILL, topic, partitions=len(BROKERS))


def pauses(make_cluster, record, options):
    with make_cluster() as cluster:
        cluster.start()
        cluster.warm_up()
        for role in ("leader", "controller"):
            for run in range(options.failovers):
                _one_kill(cluster, record, f"{role}-{run}", role)
