"""What Kafka's own clients and tools see of a cluster. It owes nothing to Regent."""

import json
import re
from dataclasses import dataclass

from harness import programs
from harness.librdkafka import KafkaError, Producer
from harness.waiting import wait_until
from java_tools import java_tool

_MOVE = re.compile(
    r"(\S+)-(\d+): replicas: ([\d,]+)\.(?: adding: ([\d,]+)\.)?(?: removing: ([\d,]+))?"
)


@dataclass(frozen=True)
class Placement:
    leader: int  # -1 for none
    replicas: tuple
    isr: frozenset


@dataclass(frozen=True)
class Move:
    target: frozenset
    adding: frozenset


def listing(address):
    """(the brokers listed, {(topic, partition): Placement}) by one broker."""
    told = json.loads(programs.run("kcat", "-b", address, "-L", "-J", "-m", 3).stdout)
    placements = {
        (topic["topic"], each["partition"]): Placement(
            each["leader"],
            tuple(replica["id"] for replica in each["replicas"]),
            frozenset(replica["id"] for replica in each["isrs"]),
        )
        for topic in told["topics"]
        for each in topic["partitions"]
    }
    return {broker["id"] for broker in told["brokers"]}, placements


def moves(bootstrap):
    """{(topic, partition): Move}"""
    listed = java_tool("kafka-reassign-partitions.sh", "--bootstrap-server", bootstrap, "--list")
    return {
        (topic, int(index)): Move(_ids(replicas) - _ids(removing), _ids(adding))
        for topic, index, replicas, adding, removing in _MOVE.findall(listed.stdout)
    }


def _ids(text):
    return frozenset(map(int, filter(None, text.split(","))))


def writable(bootstrap, names):
    """Those of these partitions, which all have leaders, that take an acks=all write now."""
    answers = {}

    def note(error, message):
        if not error or error.code() == KafkaError.NOT_ENOUGH_REPLICAS:
            answers[message.topic(), message.partition()] = not error

    def attempt():
        producer = Producer(
            {
                "bootstrap.servers": bootstrap,
                "acks": "all",
                "retries": 0,
                "message.timeout.ms": 5000,
                "log_level": 0,
            }
        )
        for topic, index in set(names) - set(answers):
            producer.produce(topic, "probe", partition=index, on_delivery=note)
        producer.flush(10)
        assert set(answers) == set(names), f"no answer for {set(names) - set(answers)}"
        return True

    wait_until(attempt, "every leader to take or refuse a write")
    return {name for name, taken in answers.items() if taken}
