"""Rates, lag in time and `top`, against loads that are set. interop/ runs the same on Kafka."""

import contextlib
import json

import pytest
from consuming import QUICK_GROUPS, commit, committed
from harness import Cluster, validate, wait_until
from loading import RECORD_BYTES, now_ms, reading, write_history, writing

QUICK_CLEANUP = {"log.retention.check.interval.ms": 500, "log.cleaner.backoff.ms": 500}
RATE = 100
LOAD = RATE * RECORD_BYTES
MINUTE = 60_000
SMALL_SEGMENTS = {"segment.bytes": 1 << 20, "segment.ms": 2000, "file.delete.delay.ms": 0}
COMPACTED = SMALL_SEGMENTS | {"cleanup.policy": "compact", "min.cleanable.dirty.ratio": 0.01}
STUCK = now_ms()

# topic: (configs, timestamps)
WRITTEN = {
    "young": ({}, now_ms),
    "compacted": (COMPACTED, now_ms),
    "brief": (SMALL_SEGMENTS | {"retention.ms": 4000}, now_ms),
    "ahead": ({}, lambda: now_ms() + 30 * MINUTE),
    "behind": ({}, lambda: now_ms() - 120 * MINUTE),
    "constant": ({}, lambda: STUCK - 5 * MINUTE),
    "hasty": ({}, lambda: STUCK - 600 * MINUTE + (now_ms() - STUCK) * 20),
    "regrown": ({}, now_ms),
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("site"), settings=QUICK_GROUPS | QUICK_CLEANUP) as started:
        yield started


@pytest.fixture(scope="module")
def loaded(site):
    for topic, (configs, _) in WRITTEN.items():
        site.create_topic(topic, configs=configs)
    for topic in "old", "idle", "unwritten", "backlog":
        site.create_topic(topic)
    # The window's mean is LOAD, though the log has held records of another size for longer.
    write_history(site, "regrown", 2000, 3600, until=1000, size=10)
    write_history(site, "old", 3600, 3600)
    write_history(site, "idle", 100, 600, until=7200)
    write_history(site, "backlog", 20000, 3600, until=1800)
    commit(site, "stopped", "old", [1980])
    with contextlib.ExitStack() as stack:
        for topic, (_, stamp) in WRITTEN.items():
            stack.enter_context(writing(site, topic, RATE, stamp=stamp))
        stack.enter_context(writing(site, "old", 1))
        for group in "first", "second":
            stack.enter_context(reading(site, group, "young"))
        stack.enter_context(reading(site, "plodder", "backlog", rate=50))

        def has_settled():
            sizes = {each["topic"]: each["size_bytes"] for each in site.snapshot()["partitions"]}
            return max(sizes["brief"], sizes["compacted"]) < sizes["young"] * 0.8

        for group, topic in ("first", "young"), ("second", "young"), ("plodder", "backlog"):
            wait_until(lambda g=group, t=topic: committed(site, g, t, 1)[0], "a commit")
        wait_until(has_settled, "retention and compaction")
        yield site


def measure(site, *words):
    return validate(json.loads(site.regent("snapshot", *words).stdout), "snapshot")


def by_topic(snapshot):
    return {each["topic"]: each for each in snapshot["partitions"]}


def check_measured(site, expected, *words):
    """Gives a snapshot that agrees with `expected`, which is {(topic, key): value}.

    It tries again, since a busy machine disturbs the loads themselves.
    """

    def attempt():
        snapshot = measure(site, *words)
        found = {(topic, key): by_topic(snapshot)[topic].get(key) for topic, key in expected}
        print(found)
        assert found == pytest.approx(expected, rel=0.15)
        return snapshot

    return wait_until(attempt, "the rates")


@pytest.fixture(scope="module")
def measured(loaded):
    """A snapshot whose rates are within 15%, whatever the topic and the clock."""
    bytes_in = dict.fromkeys(WRITTEN.keys() - {"regrown"}, LOAD)
    bytes_in |= {"old": RECORD_BYTES, "idle": 0, "unwritten": 0, "backlog": 0}
    bytes_out = {"young": 2 * LOAD, "backlog": 50 * RECORD_BYTES, "old": 0, "ahead": 0}
    expected = {(topic, "bytes_in_per_second"): rate for topic, rate in bytes_in.items()}
    expected |= {(topic, "bytes_out_per_second"): rate for topic, rate in bytes_out.items()}
    return check_measured(loaded, expected, "--window", "15m")


def test_the_window_decides_the_mean(loaded, measured):
    check_measured(
        loaded, {("regrown", "bytes_in_per_second"): LOAD}, "--window", "5s", "--topic", "regrown"
    )
    long = by_topic(measured)["regrown"]
    # The rate also counts what was written while the log was watched, after its end was read.
    written = (long["end_offset"] - 2000) * RECORD_BYTES
    assert written / 900 <= long["bytes_in_per_second"] <= (written + 30 * LOAD) / 900


def test_groups_come_with_their_lag_in_time(loaded, measured):
    groups = {each["name"]: each for each in measured["groups"]}
    [stopped], [plodder] = (groups[name]["offsets"] for name in ("stopped", "plodder"))
    assert (groups["stopped"]["state"], groups["stopped"]["members"]) == ("Empty", 0)
    assert (groups["first"]["state"], groups["first"]["members"]) == ("Stable", 1)
    assert (stopped["committed"], stopped["assigned"], stopped["advancing"]) == (1980, False, False)
    assert (plodder["assigned"], plodder["advancing"]) == (True, True)
    # A record was written each second.
    assert stopped["lag_ms"] == pytest.approx(stopped["lag"] * 1000, rel=0.06)

    described = loaded.json("groups", "--describe", "--group", "stopped")["groups"][0]
    assert described["lag_ms"] == described["partitions"][0]["lag_ms"]
    assert described["lag_ms"] == pytest.approx(described["lag"] * 1000, rel=0.06)
    words = ["--describe", "--group", "stopped", "--verbose"]
    shown = loaded.regent("groups", *words)
    assert shown.stdout.splitlines()[1].split()[-1] == "LAG-TIME"
    assert "Its oldest unread record has waited" in shown.stderr
    assert "LAG-TIME" not in loaded.twin("kafka-consumer-groups.sh", *words).stdout


def test_top_says_what_is_big_hot_unused_and_lagging(loaded, measured, tmp_path):
    file = tmp_path / "load.json"
    file.write_text(json.dumps(measured))

    def top(kind, *words):
        rows = loaded.json("top", kind, "--snapshot", file, *words)[kind]
        return [row for row in rows if not str(row.get("name")).startswith("__")]

    assert top("topics", "--sort", "size", "--limit", 1)[0]["name"] == "backlog"
    assert [row["name"] for row in top("topics", "--sort", "idle")[:2]] == ["unwritten", "idle"]
    assert top("topics", "--sort", "out")[0]["readers"] == ["first", "second"]
    assert top("partitions", "--sort", "lag")[0]["topic"] == "backlog"
    assert [row["name"] for row in top("groups")[:2]] == ["plodder", "stopped"]
    produced = sum(each.get("bytes_in_per_second", 0) for each in measured["partitions"])
    assert sum(row["leader_bytes_in_per_second"] or 0 for row in top("brokers")) == produced
    for kind in "topics", "brokers", "partitions", "groups":
        shown = loaded.regent("top", kind, "--snapshot", file, "--limit", 1)
        assert len(shown.stdout.splitlines()) == 2 and "means over 15m" in shown.stderr

    watcher = loaded.spawn(
        "regent", "top", "topics", "--topic", "unwritten", "--watch", "1s", "--output", "json"
    )
    first, second = (validate(json.loads(watcher.stdout.readline()), "top") for _ in range(2))
    watcher.kill()
    assert first["taken_at"] < second["taken_at"] and second["topics"][0]["readers"] == []


def test_a_quick_snapshot_measures_nothing(site):
    quick = site.regent("snapshot", "--quick").stdout
    assert "_in_per_second" not in quick and '"groups"' not in quick
