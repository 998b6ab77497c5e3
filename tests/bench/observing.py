#!/usr/bin/python3
"""How long snapshot, top and doctor take on Apache Kafka with 10,000 partitions and 500 groups.

Each topic has 20 partitions, half an hour of records, steady writes and one group. Four groups in
five commit the end every 5 s. The others are 20 minutes behind, and ten of those have a member that
reads nothing. Needs what `tests/run --interop` fetches. TMPDIR=/dev/shm makes the topics sooner.
"""

import argparse
import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cluster"))
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cluster/interop"))

from apache_kafka import ApacheKafka
from consuming import member_of
from harness import BIN, environment, wait_until
from harness.librdkafka import Producer, TopicPartition, admin
from java_tools import JAVA
from loading import now_ms, repeating, settings_for

# isort: split
from confluent_kafka import ConsumerGroupTopicPartitions

WIDTH = 20
INTERVAL = 20  # Seconds between two records of a partition.
HISTORY = 1800 // INTERVAL
VALUE = b"x" * 200
HUNG_GROUPS = 10
SETTINGS = {
    "log.index.size.max.bytes": 4096,
    "offsets.topic.num.partitions": 50,
    "num.io.threads": 4,
    "broker.session.timeout.ms": 60000,
    "controller.quorum.fetch.timeout.ms": 60000,
}
COMMANDS = [["snapshot", "--quick"], ["snapshot", "--window", "15m"], ["top", "topics"], ["doctor"]]


def create_topics(kafka, client, topics):
    for at in range(0, len(topics), 50):
        wanted = [admin.NewTopic(topic, WIDTH, 1) for topic in topics[at : at + 50]]
        for created in client.create_topics(wanted, request_timeout=300).values():
            created.result()
        # Each batch is left to be made, so that the brokers go on heartbeating.
        for topic in topics[at : at + 50]:
            wait_until(lambda name=topic: has_logs(kafka, name), "the logs", timeout=300)


def has_logs(kafka, topic):
    folders = [kafka.log_dir(broker) for broker in kafka.broker_ids()]
    return all(any((f / f"{topic}-{n}").exists() for f in folders) for n in range(WIDTH))


def write_history(producer, partitions):
    now = now_ms()
    for place, (topic, index) in enumerate(partitions):
        phase = place * INTERVAL * 1000 // len(partitions)
        for left in range(HISTORY, 0, -1):
            stamp = now - left * INTERVAL * 1000 + phase
            producer.produce(topic, VALUE, partition=index, timestamp=stamp)
        producer.poll(0)
    assert producer.flush(600) == 0
    return now


def commit(client, topic, offsets):
    partitions = [TopicPartition(topic, index, offset) for index, offset in enumerate(offsets)]
    request = ConsumerGroupTopicPartitions(f"reader-of-{topic}", partitions)
    return client.alter_consumer_group_offsets([request], request_timeout=120)[request.group_id]


def is_committed(client, topic):
    answer = commit(client, topic, [HISTORY // 3] * WIDTH).result()
    errors = [each.error for each in answer.topic_partitions if each.error]
    assert not errors, errors[0]
    return True


def say(what):
    print(time.strftime("%X"), what, file=sys.stderr, flush=True)


@contextlib.contextmanager
def under_load(kafka, topics):
    client = admin.AdminClient(settings_for(kafka))
    say("making topics")
    create_topics(kafka, client, topics)
    say("writing their history")
    partitions = [(topic, index) for topic in topics for index in range(WIDTH)]
    producer = Producer(settings_for(kafka, linger_ms=200, queue_buffering_max_messages=0))
    began = write_history(producer, partitions)
    stopped, moving = topics[::5], [topic for at, topic in enumerate(topics) if at % 5]
    ends, done = Counter(dict.fromkeys(partitions, HISTORY)), Counter()

    def step(elapsed):
        while (due := began + done["writes"] * INTERVAL * 1000 // len(partitions)) < now_ms():
            topic, index = partitions[done["writes"] % len(partitions)]
            producer.produce(topic, VALUE, partition=index, timestamp=due)
            ends[topic, index] += 1
            done["writes"] += 1
        producer.poll(0)
        while done["commits"] < elapsed / 5 * len(moving):
            topic = moving[done["commits"] % len(moving)]
            commit(client, topic, [ends[topic, index] for index in range(WIDTH)])
            done["commits"] += 1

    say("starting groups")
    for topic in stopped:
        wait_until(lambda name=topic: is_committed(client, name), "a commit")
    with contextlib.ExitStack() as stack:
        stack.enter_context(repeating(step))
        for topic in stopped[:HUNG_GROUPS]:
            stack.enter_context(member_of(kafka, f"reader-of-{topic}", topic))
        wait_until(lambda: done["commits"] > 2 * len(moving), "two rounds of commits")
        yield


def timed(kafka, words):
    """Gives (seconds, the tool's processor seconds, its peak megabytes, its JSON)."""
    began = time.monotonic()
    command = [BIN / "regent", *words, "--output", "json"]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, env=environment(**kafka.env))
    output = process.stdout.read()
    _, status, used = os.wait4(process.pid, 0)
    seconds = time.monotonic() - began
    assert os.waitstatus_to_exitcode(status) in (0, 4), output[:2000]
    return seconds, used.ru_utime + used.ru_stime, used.ru_maxrss / 1000, json.loads(output)


def describe(words, document):
    if words == ["doctor"]:
        found = Counter(each["code"] for each in document["findings"])
        return f"found {dict(found)}; not checked {document['not_checked']}"
    if "--window" not in words:
        return ""
    own = [each for each in document["partitions"] if each["topic"].startswith("t-")]
    # A record takes about 10 bytes beside its value.
    errors = [
        abs(each["bytes_in_per_second"] * INTERVAL / (len(VALUE) + 10) - 1)
        for each in own
        if "bytes_in_per_second" in each
    ]
    lags = [each["lag_ms"] for group in document["groups"] for each in group["offsets"]]
    return (
        f"{len(errors)} of {len(own)} rates known, {sum(error <= 0.15 for error in errors)} within "
        f"15%; {len(lags) - lags.count(None)} of {len(lags)} lags in time known"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--groups", type=int, default=500, help=f"each with {WIDTH} partitions")
    parser.add_argument("--brokers", type=int, default=1)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    JAVA[-1] = "-Xmx2g"
    topics = [f"t-{number:04}" for number in range(options.groups)]
    with (
        tempfile.TemporaryDirectory() as folder,
        ApacheKafka(folder, options.brokers, SETTINGS | {"min.insync.replicas": 1}) as kafka,
        under_load(kafka, topics),
    ):
        print(f"{len(topics) * WIDTH} partitions, {len(topics)} groups; medians of {options.runs}")
        for words in COMMANDS:
            *figures, documents = zip(
                *(timed(kafka, words) for _ in range(options.runs)), strict=True
            )
            seconds, cpu, megabytes = map(statistics.median, figures)
            print(
                f"{' '.join(words):22} {seconds:5.1f} s, {cpu:4.1f} s of it the tool's CPU, "
                f"{megabytes:.0f} MB  {describe(words, documents[-1])}",
                flush=True,
            )


if __name__ == "__main__":
    main()
