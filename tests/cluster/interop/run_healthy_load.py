#!/usr/bin/python3
"""Runs doctor through a healthy mixed load and a rolling restart. An early warning fails it."""

import argparse
import collections
import contextlib
import itertools
import json
import shutil
import sys
import tempfile
import threading
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from apache_kafka import ApacheKafka  # noqa: E402
from consuming import commit  # noqa: E402
from harness import BIN, ROOT, wait_until  # noqa: E402
from harness.librdkafka import Consumer, KafkaException, Producer  # noqa: E402
from harness.waiting import DEADLINE  # noqa: E402
from slow_troubles import write  # noqa: E402

PARTITIONS = 6
TICK = 0.05
VALUE = "x" * 1000


def early_warnings():
    """The codes under that heading of the manual."""
    section = (ROOT / "docs/findings.md").read_text().split("\n## Early warnings\n")[1]
    lines = section.split("\n## ")[0].splitlines()
    return {line.removeprefix("### ") for line in lines if line.startswith("### ")}


class Load:
    """Producers and consumers, each on a thread of its own, that count what they get done."""

    def __init__(self, kafka):
        self._client = {"bootstrap.servers": kafka.bootstrap, "log_level": 0}
        self._over = threading.Event()
        self.done = collections.Counter()
        self.failures = []
        jobs = [
            (self._produce, "clicks", None),
            (self._produce, "profiles", 500),
            (self._transact, "orders"),
            (self._consume, "analytics", "clicks"),
            (self._consume, "cache", "profiles"),
            (self._consume, "billing", "orders"),
            (self._consume, "watchman", "idle"),
        ]
        self._threads = [threading.Thread(target=self._run, args=job) for job in jobs]
        for thread in self._threads:
            thread.start()

    def close(self):
        self._over.set()
        for thread in self._threads:
            thread.join()

    def _run(self, job, *arguments):
        try:
            job(*arguments)
        except KafkaException as error:
            self.failures.append(f"{job.__name__}{arguments}: {error}")

    def _produce(self, topic, keys):
        producer = Producer(self._client | {"enable.idempotence": True})
        numbers = itertools.count()
        while not self._over.wait(TICK):
            for number in itertools.islice(numbers, 10):
                producer.produce(topic, VALUE, key=str(number % keys if keys else number))
            producer.poll(0)
            self.done[f"written to {topic}"] += 10
        producer.flush(DEADLINE)

    def _transact(self, topic):
        producer = Producer(self._client | {"transactional.id": "checkout"})
        producer.init_transactions(DEADLINE)
        for number in itertools.count():
            producer.begin_transaction()
            for partition in range(PARTITIONS):
                producer.produce(topic, VALUE, partition=partition)
            is_last = self._over.wait(0.5)
            try:
                producer.commit_transaction() if number % 10 else producer.abort_transaction()
            except KafkaException as error:
                if not error.args[0].txn_requires_abort():
                    raise
                producer.abort_transaction()
            self.done["transactions"] += 1
            if is_last:
                return

    def _consume(self, group, topic):
        settings = {"group.id": group, "auto.offset.reset": "earliest"}
        with contextlib.closing(Consumer(self._client | settings)) as consumer:
            consumer.subscribe([topic])
            while not self._over.is_set():
                self.done[f"read by {group}"] += len(consumer.consume(1000, 0.2))


def prepare(kafka):
    for topic in "idle", "clicks", "orders":
        kafka.create_topic(
            topic, PARTITIONS, configs={"retention.bytes": 64 << 20, "segment.bytes": 16 << 20}
        )
    compacted = {"cleanup.policy": "compact", "segment.bytes": 1 << 20}
    kafka.create_topic("profiles", PARTITIONS, configs=compacted)
    write(kafka, "idle", 100)
    # It has read nothing of tonight's records, and has a week of retention in which to do so.
    commit(kafka, "nightly", "clicks", [0] * PARTITIONS)


def watch(kafka, seconds):
    """Returns the wrong warnings, and how often each code was seen at any severity."""
    watched, wrong, seen, times = early_warnings(), [], collections.Counter(), []
    start, roll = time.monotonic(), None
    while time.monotonic() - start < seconds or roll is None or roll.poll() is None:
        if roll is None and time.monotonic() - start >= seconds * 0.4:
            print("The rolling restart begins.", flush=True)
            restart = ["--restart-command", kafka.restart_command()]
            roll = kafka.spawn(BIN / "regent", "roll", *restart)
        began = time.monotonic()
        report = kafka.doctor(code=(0, 4))
        times.append(time.monotonic() - began)
        skipped = any(
            each["code"] == "open_transaction" and each["reason"].startswith("left")
            for each in report["not_checked"]
        )
        seen["runs cut short by an outage" if skipped else "whole runs"] += 1
        for finding in report["findings"]:
            seen[f"{finding['severity']} {finding['code']}"] += 1
            if finding["code"] in watched and finding["severity"] != "note":
                wrong.append(finding)
                print(f"At {began - start:.0f} s: {json.dumps(finding)}", flush=True)
        time.sleep(1)
    assert roll.returncode == 0, roll.communicate()
    print(f"doctor took {sorted(times)[len(times) // 2]:.1f} s, and at most {max(times):.1f} s.")
    return wrong, seen


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    options = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="regent-healthy-"))
    settings = {"transaction.state.log.num.partitions": 3}
    with ApacheKafka(folder, 3, settings, ["a", "b", "c"]) as kafka:
        kafka.env["XDG_STATE_HOME"] = folder / "state"
        prepare(kafka)
        with contextlib.closing(Load(kafka)) as load:
            wait_until(lambda: load.done["read by billing"], "the load to begin")
            wrong, seen = watch(kafka, options.minutes * 60)
    for what, count in [*sorted(load.done.items()), *sorted(seen.items())]:
        print(f"{count:8} {what}")
    if wrong or load.failures or not seen["whole runs"]:
        sys.exit(
            f"{len(wrong)} false warnings, and the clients' failures: {load.failures}. See {folder}"
        )
    print("There was no early warning.")
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
