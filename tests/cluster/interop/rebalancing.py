"""Rebalances Apache Kafka under skewed writes and reads, and judges it by Kafka's own counters."""

import contextlib
import json
import random
import time
import zipfile
from pathlib import Path

from harness import Ledger, programs, wait_until
from java_tools import JAVA
from loading import reading
from managed_kafka import start_kafka, throttles

BAND = 0.09
RECORD_BYTES = 2000
# Each topic's records a second, and the number of groups that read it.
TOPICS = {
    "clicks": (160, 1),
    "orders": (100, 3),
    "logs": (70, 0),
    "payments": (40, 2),
    "users": (20, 1),
    "audit": (10, 0),
}


class BrokerCounters:
    """Kafka's BrokerTopicMetrics, which owe nothing to Regent's estimates."""

    def __init__(self, kafka):
        self._kafka = kafka
        self._dir = kafka.dir / "counters"
        self._jar = self._dir / "agent.jar"
        programs.run("javac", "-d", self._dir, Path(__file__).with_name("BrokerCounters.java"))
        with zipfile.ZipFile(self._jar, "w") as jar:
            jar.writestr("META-INF/MANIFEST.MF", "Agent-Class: BrokerCounters\n")
            jar.write(self._dir / "BrokerCounters.class", "BrokerCounters.class")

    def rates(self, seconds):
        """{measure: {broker: bytes a second}} over the coming seconds."""
        first = self._read()
        time.sleep(seconds)
        rates = {"in": {}, "out": {}, "from producers": {}}
        for broker, last in self._read().items():
            span, *counts = (b - a for a, b in zip(first[broker], last, strict=True))
            produced, fetched, consumed, replicated = (count * 1e9 / span for count in counts)
            rates["in"][broker] = produced + fetched
            rates["out"][broker] = consumed + replicated
            rates["from producers"][broker] = produced
        return rates

    def _read(self):
        pids = {broker: self._kafka.pid(broker) for broker in self._kafka.broker_ids()}
        programs.run(
            *JAVA, "-cp", self._jar, "BrokerCounters", self._jar, self._dir, *pids.values()
        )
        lines = {broker: (self._dir / str(pid)).read_text() for broker, pid in pids.items()}
        return {broker: list(map(int, line.split())) for broker, line in lines.items()}


def furthest(loads):
    """How far the furthest broker is from the mean, as a fraction of it."""
    mean = sum(loads.values()) / len(loads)
    return max(abs(load / mean - 1) for load in loads.values())


def skewed_lists(chooser, brokers, partitions, hot):
    """Hot topics favour the first brokers and cold ones the last, so the counts look fair."""
    order = brokers if hot else brokers[::-1]
    weights = {broker: 0.55**place for place, broker in enumerate(order)}
    return [
        sorted(brokers, key=lambda broker: chooser.expovariate(weights[broker]))[:3]
        for _ in range(partitions)
    ]


def start_load(kafka, stack, chooser, partitions):
    ledgers = []
    for topic, (rate, _) in TOPICS.items():
        lists = skewed_lists(chooser, kafka.broker_ids(), partitions, hot=rate > 50)
        kafka.create_topic(topic, assignment=lists)
        ledger = Ledger(kafka.bootstrap, topic, partitions, rate, RECORD_BYTES)
        ledgers.append(stack.enter_context(ledger))
    # Not kcat: without leader epochs, it goes on reading from a replica that no longer leads.
    for topic, (_, readers) in TOPICS.items():
        for number in range(readers):
            stack.enter_context(reading(kafka, f"group-{topic}-{number}", topic))

    def all_commit():
        listed = kafka.tool("kafka-consumer-groups.sh", "--describe", "--all-groups").stdout
        rows = [line.split() for line in listed.splitlines() if line.startswith("group-")]
        expected = partitions * sum(readers for _, readers in TOPICS.values())
        return sum(row[3].isdigit() for row in rows) == expected

    wait_until(all_commit, "every group to commit")
    return ledgers


def rebalance_under_load(folder, brokers, partitions, seconds, seed):
    """Returns the figures. Fails on a failed write, a lost record or a throttle left behind."""
    settings = {"auto.leader.rebalance.enable": "false"}
    with start_kafka(folder, brokers, settings) as kafka, contextlib.ExitStack() as stack:
        counters = BrokerCounters(kafka)
        ledgers = start_load(kafka, stack, random.Random(seed), partitions)
        before = counters.rates(seconds)
        command = ["rebalance", "--window", f"{seconds}s", "--yes"]
        began = time.monotonic()
        done = kafka.json(*command, timeout=600)
        took = time.monotonic() - began
        for ledger in ledgers:
            ledger.wait_for_more(1)
        after = counters.rates(seconds)
        second = json.loads(kafka.regent(*command[:-1], "--output", "json").stdout)
        assert throttles(kafka, "topics") == {} and throttles(kafka, "brokers") == {}
        for ledger in ledgers:
            ledger.stop()
        for ledger in ledgers:
            ledger.verify()
    return {
        "before": before,
        "after": after,
        "rebalance": done,
        "second run": second,
        "seconds": took,
        "records": sum(len(ledger.acknowledged) for ledger in ledgers),
        "longest write": max(ledger.longest_wait for ledger in ledgers),
    }
