#!/usr/bin/python3
"""What `regent serve` costs beside a large Apache Kafka, and how soon it notices a lost leader."""

import argparse
import contextlib
import itertools
import json
import signal
import statistics
import tempfile
import threading
import time
from pathlib import Path

from large_cluster import KAFKA_SETTINGS, PARTITIONS_PER_GROUP, PARTITIONS_PER_TOPIC, fill, frozen
from process_usage import allow_all_open_files, cpu_seconds, resident_bytes

# isort: split
from apache_kafka import ApacheKafka
from consuming import commit
from harness import wait_until
from harness.librdkafka import Producer
from harness.serve import Serve

# It holds only the partition whose leader is lost.
SPARE_BROKER = 4
SCRAPE_INTERVAL = 15
CHURN_INTERVAL = 30
REPORT_INTERVAL = 300
TOPICS_REORDERED = 10


class Traffic(threading.Thread):
    """Writes to every partition in turn, 500 records a second, and commits for a group a second."""

    def __init__(self, kafka, options):
        super().__init__(daemon=True)
        self.kafka, self.options = kafka, options
        self.stopping = threading.Event()
        self.start()

    def run(self):
        topics = self.options.partitions // PARTITIONS_PER_TOPIC
        producer = Producer({"bootstrap.servers": self.kafka.bootstrap, "log_level": 0})
        places = itertools.cycle(itertools.product(range(topics), range(PARTITIONS_PER_TOPIC)))
        for second in itertools.count():
            if self.stopping.wait(1):
                return
            for topic, partition in itertools.islice(places, 500):
                producer.produce(f"topic-{topic}", "x" * 100, partition=partition)
            producer.poll(0)
            group = second % self.options.groups
            half_read = 1 + second * 250 // self.options.partitions
            offsets = [half_read] * PARTITIONS_PER_GROUP
            commit(self.kafka, f"group-{group}", f"topic-{group % topics}", offsets)

    def close(self):
        self.stopping.set()
        self.join()


def megabytes(serve, field="VmRSS"):
    return resident_bytes(f"/proc/{serve.process.pid}", field) / 1e6


def watch_for(serve, seconds, each_churn_interval=None):
    """Scrapes as Prometheus would, and prints what the server used meanwhile."""
    folder = f"/proc/{serve.process.pid}"
    began, used = time.monotonic(), cpu_seconds(folder)
    scrapes, sizes = [], []
    for tick in range(max(1, seconds // SCRAPE_INTERVAL)):
        if each_churn_interval and tick % (CHURN_INTERVAL // SCRAPE_INTERVAL) == 0:
            each_churn_interval()
        time.sleep(max(0, began + (tick + 1) * SCRAPE_INTERVAL - time.monotonic()))
        asked = time.perf_counter()
        text = serve.text("/metrics")
        scrapes.append((time.perf_counter() - asked) * 1000)
        sizes.append(megabytes(serve))
    share = (cpu_seconds(folder) - used) / (time.monotonic() - began)
    print(
        f"{share:.1%} of a core; {statistics.median(sizes):.0f} MB, at most "
        f"{megabytes(serve, 'VmHWM'):.0f} MB so far; a scrape of {len(text) / 1e6:.1f} MB in "
        f"{statistics.median(scrapes):.0f} ms, at most {max(scrapes):.0f} ms",
        flush=True,
    )


def time_lost_leader(kafka, serve, asked_broker, meanwhile):
    """Seconds from when a broker first shows leader=-1 until /metrics does."""

    def kafka_knows():
        words = ["kcat", "-b", kafka.address(asked_broker), "-L", "-J", "-t", "probe"]
        return json.loads(kafka.run(*words).stdout)["topics"][0]["partitions"][0]["leader"] == -1

    def serve_counts(offline):
        return f"\nregent_offline_partitions {offline}\n" in serve.text("/metrics")

    if not kafka.pid(SPARE_BROKER):
        kafka.start(SPARE_BROKER)
    wait_until(lambda: serve_counts(0), "every partition to have a leader")
    with meanwhile:
        kafka.node(SPARE_BROKER).send(signal.SIGTERM)
        wait_until(kafka_knows, "Kafka to lose the leader")
        known = time.monotonic()
        wait_until(lambda: serve_counts(1), "serve to notice")
        delay = time.monotonic() - known
    kafka.stop(SPARE_BROKER)
    return delay


def churn(kafka):
    """Each call replaces a topic and a group, and moves the leaders of 1,000 partitions."""
    rounds = itertools.count()
    topics = {f"topic-{n}" for n in range(TOPICS_REORDERED)}
    plan = Path(kafka.dir, "plan.json")

    def one_round():
        number = next(rounds)
        kafka.create_topic(f"passing-{number}", assignment=[[1, 2, 3]] * 10)
        commit(kafka, f"passing-{number}", f"passing-{number}", [0] * 10)
        if number > 0:
            kafka.regent("groups", "--delete", "--group", f"passing-{number - 1}", "--yes")
            kafka.regent("topics", "--delete", "--topic", f"passing-{number - 1}", "--yes")
        lines = [
            {"topic": p["topic"], "partition": p["partition"], "replicas": p["replicas"][::-1]}
            for p in kafka.snapshot()["partitions"]
            if p["topic"] in topics
        ]
        plan.write_text(json.dumps({"version": 1, "partitions": lines}))
        kafka.regent("reassign", "--execute", "--reassignment-json-file", plan, code=None)
        kafka.regent("elect", "--election-type", "preferred", "--all-topic-partitions", code=None)

    return one_round


def measure(kafka, serve, options):
    print("steady: ", end="")
    watch_for(serve, options.seconds)
    if options.hour:
        one_round = churn(kafka)
        for second in range(0, options.hour, REPORT_INTERVAL):
            print(f"churn, from minute {second // 60}: ", end="")
            watch_for(serve, min(REPORT_INTERVAL, options.hour - second), one_round)
        print(f"events kept: {len(serve.get('/v1/history')['events'])}")
    for _ in range(options.trials):
        delay = time_lost_leader(kafka, serve, 2, contextlib.nullcontext())
        print(f"a lost leader is noticed after {delay:.1f} s", flush=True)
    # The server reads the first broker at first, so this freezes the one that it is reading.
    delay = time_lost_leader(kafka, serve, 2, frozen(kafka, 1))
    print(f"and with broker 1 frozen after {delay:.1f} s")
    print(f"at most {megabytes(serve, 'VmHWM'):.0f} MB in all")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--partitions", type=int, default=10_000)
    parser.add_argument("--replicas", type=int, default=3)
    parser.add_argument("--groups", type=int, default=500)
    parser.add_argument("--seconds", type=int, default=300, help="of steady traffic")
    parser.add_argument("--trials", type=int, default=5, help="of losing a leader")
    parser.add_argument(
        "--hour", type=int, nargs="?", const=3600, metavar="SECONDS", help="add an hour of churn"
    )
    options = parser.parse_args()
    allow_all_open_files()
    with (
        tempfile.TemporaryDirectory() as folder,
        ApacheKafka(Path(folder, "kafka"), SPARE_BROKER, KAFKA_SETTINGS) as kafka,
        contextlib.closing(
            Serve(Path(folder, "serve"), kafka.ports.take(), kafka.bootstrap)
        ) as serve,
    ):
        kafka.stop(SPARE_BROKER)
        kafka.wait_for_live_brokers()
        fill(kafka, options, TOPICS_REORDERED)
        kafka.start(SPARE_BROKER)
        kafka.create_topic("probe", assignment=[[SPARE_BROKER]], configs={"min.insync.replicas": 1})
        serve.start()
        with contextlib.closing(Traffic(kafka, options)):
            measure(kafka, serve, options)


if __name__ == "__main__":
    main()
