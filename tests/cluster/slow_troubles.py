"""Troubles that both kinds of cluster can have. Each is staged, found, remedied and seen to go."""

import glob
import os
import time
from unittest import mock

from harness import wait_until
from harness.librdkafka import Producer
from harness.waiting import DEADLINE
from staging import examine, option, paste

DAY_MS = 86_400_000
# The cleaner looks for work often, so that a healthy one is never far behind.
QUICK_CLEANER = {"log.cleaner.backoff.ms": 200}


def fake_clock(file):
    """The environment of a process whose clock is off by what `file` says, such as "+10m"."""
    file.write_text("+0\n")
    (library,) = glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")
    return {
        "LD_PRELOAD": library,
        "FAKETIME_TIMESTAMP_FILE": str(file),
        "FAKETIME_CACHE_DURATION": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        "FAKETIME_FORCE_MONOTONIC_FIX": "0",
    }


def issue_aged(authority, name, days_left):
    """A certificate that was issued 300 days ago."""
    clock = authority.dir / "clock"
    with mock.patch.dict(os.environ, fake_clock(clock)):
        clock.write_text("-300d")
        return authority.issue(name, days=300 + days_left)


def found(cluster, code, topic=None, *flags, severity="warning"):
    """The findings with this code and severity, about `topic` if one is given."""
    return [
        each
        for each in examine(cluster, *flags)["findings"]
        if (each["code"], each["severity"]) == (code, severity)
        and (topic is None or topic in [name["topic"] for name in each["partitions"]])
    ]


def wait_for_warning(cluster, code, topic=None, timeout=DEADLINE):
    return wait_until(lambda: found(cluster, code, topic), f"the warning {code}", timeout)[0]


def wait_until_cleared(cluster, code, topic=None):
    """A check that was not made clears nothing."""

    def cleared():
        report = examine(cluster)
        assert not [each for each in report["not_checked"] if each["reason"].startswith("left")]
        return not found(cluster, code, topic)

    wait_until(cleared, f"{code} to clear")


def remedy(cluster, finding, words, topic=None):
    paste(cluster, option(finding, words))
    wait_until_cleared(cluster, finding["code"], topic)


def write(cluster, topic, count, value="x", **record):
    producer = Producer({"bootstrap.servers": cluster.bootstrap, "log_level": 0})
    failures = []
    for _ in range(count):
        producer.produce(topic, value, on_delivery=lambda e, _: e and failures.append(e), **record)
    assert producer.flush(DEADLINE) == 0 and not failures, failures


def stage_single_copies(cluster):
    for topic in "scratch.1", "scratch-1", "ledger":
        cluster.create_topic(topic, replicas=1, configs={"min.insync.replicas": 1})
    cluster.produce("ledger", ["entry"] * 100)
    assert len(wait_for_warning(cluster, "single_copy", "ledger")["partitions"]) == 3

    def left_by(pattern):
        (finding,) = found(cluster, "single_copy", "ledger", "--ignore", f"single_copy:{pattern}")
        assert all("scratch.1" not in each["description"] for each in finding["options"])
        return [each["topic"] for each in finding["partitions"]]

    assert left_by("scratch.1") == ["ledger", "scratch-1"]
    assert left_by("scratch.*") == left_by("scratch.1,scratch-1") == ["ledger"]
    cluster.regent("topics", "--delete", "--topic", "scratch.*", "--yes")
    finding = wait_for_warning(cluster, "single_copy", "ledger")
    assert "copies" in option(finding, "Raise ledger to 3")["cost"]
    remedy(cluster, finding, "Raise ledger", "ledger")
    assert cluster.consume("ledger") == ["entry"] * 100


def stage_a_rack_that_cannot_be_lost(cluster):
    """Brokers 1 and 4 are in rack a, 2 in b, and 3 in c."""
    cluster.create_topic("lopsided", assignment="1:4:2,1:2:3")
    finding = wait_for_warning(cluster, "rack_not_survivable", "lopsided")
    assert finding["partitions"] == [{"topic": "lopsided", "partition": 0}]

    def stopped_by_rack_a():
        verdict = cluster.json("whatif", "--lose-rack", "a", code=(0, 4))
        return [each for each in verdict["under_min_isr"] if each["topic"] == "lopsided"]

    assert len(stopped_by_rack_a()) == 1
    remedy(cluster, finding, "Spread lopsided", "lopsided")
    assert stopped_by_rack_a() == []


def stage_future_timestamps(cluster):
    lenient = {"message.timestamp.after.max.ms": 1000 * DAY_MS, "retention.ms": DAY_MS}
    cluster.create_topic("dated", assignment="1:2:3", configs=lenient)
    write(cluster, "dated", 5)
    write(cluster, "dated", 1, timestamp=int(time.time() * 1000) + 30 * 60_000)
    assert "future_timestamps" not in [each["code"] for each in examine(cluster)["findings"]]
    for days in 30, 401:
        write(cluster, "dated", 1, timestamp=int(time.time() * 1000) + days * DAY_MS)
    finding = wait_for_warning(cluster, "future_timestamps", "dated")
    assert "400d ahead" in finding["summary"] and "offset 6" in finding["evidence"][0]
    paste(cluster, option(finding, "refuse more"))
    remedy(cluster, finding, "by size", "dated")
    assert len(cluster.consume("dated")) == 8


def stage_a_stalled_cleaner(cluster):
    compacted = {"cleanup.policy": "compact", "segment.bytes": 1 << 20}
    cluster.create_topic("table", assignment="1:2:3", configs=compacted)
    asleep = f"log.cleaner.backoff.ms={DAY_MS}"
    cluster.regent("configs", "--alter", "--broker", 2, "--add-config", asleep)
    write(cluster, "table", 300, "x" * 100_000, key="same")
    finding = wait_for_warning(cluster, "cleaner_stalled", "table")
    assert finding["brokers"] == [2]
    remedy(cluster, finding, "look for work", "table")
