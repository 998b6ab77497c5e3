"""What top, doctor and rehearsals make of the load in a saved snapshot."""

import copy
import json
from datetime import datetime, timedelta

import pytest
from harness import regent, validate

NOW = datetime(2026, 3, 2, 9, 0)
MINUTE, HOUR, DAY = 60, 3600, 86400
GIB = 1 << 30
OWN_CODES = {"consumer_stalled", "consumer_losing_records", "offsets_expiring", "disk_filling"}


def ago(seconds):
    return f"{(NOW - timedelta(seconds=seconds)).isoformat()}Z"


def cluster(retention=7 * DAY, group=None, log=None, free=5000 * GIB, configs=None, **progress):
    """One partition that has had ten 1000-byte records a second for all of its retention.

    Its one group has no members, and is `behind` by so many seconds.
    """
    behind, end = progress.pop("behind", 0), 1_000_000_000
    partition = {"topic": "t", "partition": 0, "replicas": [1], "size_bytes": retention * 10_000}
    partition |= {"bytes_in_per_second": 10_000, "records_in_per_second": 10, "end_offset": end}
    partition |= {
        "start_offset": end - retention * 10,
        "first_write": ago(retention),
        "last_write": ago(0),
    }
    offset = {"topic": "t", "partition": 0, "committed": end - behind * 10, "lag": behind * 10}
    offset |= {"lag_ms": behind * 1000, "oldest_unread": ago(behind), "advancing": False}
    disk = {"path": "/data", "total_bytes": 2 * free, "free_bytes": free}
    return {
        "taken_at": ago(0),
        "brokers": [{"id": 1, "status": {"directories": [disk]}}],
        "topics": [{"name": "t", "configs": {"retention.ms": retention * 1000} | (configs or {})}],
        "groups": [
            {"name": "g", "state": "Empty", "members": 0, "offsets": [offset | progress]}
            | (group or {})
        ],
        "partitions": [partition | (log or {})],
    }


def run(snapshot, *words, **options):
    return regent(*words, "--snapshot", "-", stdin=json.dumps(snapshot), **options)


def warnings(snapshot, *words):
    report = json.loads(run(snapshot, "doctor", "--output", "json", *words, code=(0, 4)).stdout)
    found = validate(report, "doctor")["findings"]
    return {
        each["code"]: each
        for each in found
        if each["code"] in OWN_CODES and each["severity"] != "note"
    }


READING = {"group": {"state": "Stable", "members": 2}, "assigned": True}
FRESH = {"size_bytes": 36_000_000, "first_write": ago(HOUR)}
HELD = {"signals": {"transactions": [{"topic": "t", "start_offset": 1_000_000_000 - HOUR * 10}]}}
GAINING = {"advancing": True, "records_per_second": 30}
SLIPPING = {"advancing": True, "records_per_second": 5}

CALM = {
    "an idle topic": cluster(**READING, log={"last_write": ago(6 * DAY), "bytes_in_per_second": 0}),
    "a trailing marker": cluster(**READING, behind=6 * DAY, lag=1),
    "a nightly batch": cluster(behind=23 * HOUR),
    "a nightly batch with half a day to spare": cluster(36 * HOUR, behind=23 * HOUR),
    "a rebalancing group": cluster(
        group={"state": "PreparingRebalance", "members": 2}, behind=HOUR, assigned=True
    ),
    "a group that may commit seldom": cluster(
        group=READING["group"] | {"briefly_watched": True}, assigned=True, behind=HOUR
    ),
    "a sink that commits with each hourly file": cluster(
        group=READING["group"] | {"name": "connect-archive"}, assigned=True, behind=HOUR
    ),
    "a short pause": cluster(**READING, behind=2 * MINUTE),
    "a backlog that is shrinking": cluster(HOUR, **READING, **GAINING, behind=50 * MINUTE),
    "a group that was not watched for long enough": cluster(**READING, behind=HOUR, advancing=None),
    "a topic that the group no longer reads": cluster(HOUR, READING["group"], behind=50 * MINUTE),
    "a group behind a transaction": cluster(**READING, behind=HOUR) | HELD,
    "a short retention that is kept up with": cluster(10, **READING, behind=5, advancing=None),
    "a console consumer": cluster(HOUR, {"name": "console-consumer-1"}, behind=50 * MINUTE),
    "a group abandoned days ago": cluster(HOUR, behind=3 * DAY),
    "a compacted topic": cluster(HOUR, configs={"cleanup.policy": "compact"}, behind=50 * MINUTE),
    "a replay of old records": cluster(365 * DAY, behind=30 * DAY),
    "an old offset that was just committed": cluster(
        365 * DAY, {"idle_since": ago(HOUR)}, behind=6 * DAY
    ),
    "a disk whose logs have levelled off": cluster(
        free=GIB // 2, configs={"segment.ms": HOUR * 1000}
    ),
    "a disk that retention saves in time": cluster(
        2 * HOUR, log=FRESH, free=GIB // 10, configs={"segment.bytes": 1 << 20}
    ),
    "a daily peak": cluster(
        DAY,
        log={"bytes_in_per_second": 15_000},
        free=370_000_000,
        configs={"segment.ms": HOUR * 1000},
    ),
    "a burst that has ended": cluster(log=FRESH | {"last_write": ago(10 * MINUTE)}, free=GIB // 10),
}
TROUBLED = [
    ("consumer_stalled", 0, cluster(**READING, behind=10 * MINUTE)),
    ("consumer_losing_records", 33 * MINUTE, cluster(HOUR, behind=27 * MINUTE)),
    ("consumer_losing_records", 33 * MINUTE, cluster(HOUR, **READING, behind=27 * MINUTE)),
    ("consumer_losing_records", HOUR, cluster(HOUR, **READING, **SLIPPING, behind=30 * MINUTE)),
    ("consumer_losing_records", 0, cluster(HOUR, behind=2 * HOUR)),
    (
        "consumer_losing_records",
        HOUR,
        cluster(behind=HOUR, configs={"retention.bytes": 72_000_000}),
    ),
    ("offsets_expiring", DAY, cluster(365 * DAY, behind=6 * DAY)),
    (
        "offsets_expiring",
        HOUR,
        cluster(365 * DAY, {"idle_since": ago(7 * DAY - HOUR)}, behind=30 * DAY),
    ),
    (
        "consumer_losing_records",
        33 * MINUTE,
        cluster(HOUR, {"state": "PreparingRebalance", "members": 2}, behind=27 * MINUTE),
    ),
    (
        "disk_filling",
        10 * HOUR,
        cluster(log=FRESH | {"last_write": ago(4 * MINUTE)}, free=360_000_000),
    ),
    ("disk_filling", 10 * HOUR, cluster(log=FRESH, free=360_000_000)),
]


@pytest.mark.parametrize("case", CALM)
def test_no_wolf_is_cried(case):
    assert warnings(CALM[case]) == {}


@pytest.mark.parametrize(("code", "seconds", "snapshot"), TROUBLED)
def test_a_trouble_is_one_finding_with_its_time(code, seconds, snapshot):
    found = warnings(snapshot)
    assert list(found) == [code]
    assert found[code]["bites_in_ms"] == pytest.approx(seconds * 1000, rel=0.01)
    assert code not in warnings(snapshot, "--ignore", f"{code}:t")


def test_keeping_records_longer_is_priced_by_the_write_rate():
    finding = warnings(cluster(HOUR, behind=27 * MINUTE))["consumer_losing_records"]
    assert finding["options"][0]["cost"].startswith("needs about 34.3 MiB more")
    assert "retention.ms=7200000" in finding["options"][0]["command"]


def test_checks_without_their_figures_are_listed_as_not_made():
    bare = {"partitions": [{"topic": "t", "partition": 0, "replicas": [1]}]}
    for snapshot in bare, cluster() | {"withheld": ["topic_configs"], "group_gaps": ["denied"]}:
        report = json.loads(run(snapshot, "doctor", "--output", "json", code=(0, 4)).stdout)
        assert {each["code"] for each in report["not_checked"]} >= OWN_CODES


def test_top_never_shows_unknown_as_zero():
    snapshot = cluster()
    snapshot["partitions"] += [{"topic": "t", "partition": 1, "replicas": [1]}]
    snapshot["partitions"] += [{"topic": "u", "partition": 0, "replicas": [1]}]
    t, u = validate(json.loads(run(snapshot, "top", "topics", "--output", "json").stdout), "top")[
        "topics"
    ]
    assert t["bytes_in_per_second"] == 10_000 and "bytes_in_per_second" in t["lower_bounds"]
    assert (t["bytes_out_per_second"], u["bytes_in_per_second"], u["size_bytes"]) == (None,) * 3
    lines = run(snapshot, "top", "topics").stdout.splitlines()
    assert ">9.8 KiB/s" in lines[1] and lines[2].split()[2:7] == ["?"] * 5


@pytest.mark.parametrize(
    ("words", "change", "complaint"),
    [
        (["top", "topics", "--window", "1m"], {}, "--window cannot change the rates in a file"),
        (["top", "topics", "--watch"], {}, "--watch"),
        (["top", "brokers", "--sort", "lag"], {}, "--sort"),
        (["top", "partitions", "--topic", "tt"], {}, "did you mean 't'"),
        (["top", "groups"], {"groups": None}, "the snapshot has no groups"),
        (["top", "groups"], {"groups": [{"name": "g"}, {"name": "g"}]}, "'g' is listed twice"),
        (["top", "groups"], {"groups": [{"offsets": [{"lag": "x"}]}]}, "groups[0].offsets[0].lag"),
    ],
)
def test_mistakes_are_named(words, change, complaint):
    assert complaint in run(cluster() | change, *words, code=2).stderr


def test_a_saved_snapshot_keeps_its_load():
    once = run(cluster(behind=HOUR), "snapshot").stdout
    assert (
        validate(json.loads(once), "snapshot")["groups"][0]["offsets"][0]["lag_ms"] == HOUR * 1000
    )
    assert regent("snapshot", "--snapshot", "-", stdin=once).stdout == once


def skewed_cluster(kind):
    snapshot = cluster(HOUR, behind=27 * MINUTE) | {"kind": kind}
    [broker], [first] = snapshot["brokers"], snapshot["partitions"]
    snapshot["brokers"] = [copy.deepcopy(broker) | {"id": number} for number in (1, 2, 3)]
    snapshot["brokers"][2]["status"]["directories"][0]["total_bytes"] *= 2
    snapshot["partitions"] = [
        first
        | {"partition": n, "replicas": [1, 2], "size_bytes": (n % 5 + 1) * GIB}
        | {"bytes_in_per_second": (n % 7 + 1) << 20, "bytes_out_per_second": (n % 3) << 20}
        for n in range(36)
    ]
    return snapshot


@pytest.mark.parametrize("kind", ["regent", "apache_kafka"])
def test_a_rehearsal_makes_the_plans_of_the_original(kind, make_cluster, tmp_path):
    original = skewed_cluster(kind)
    (tmp_path / "prod.json").write_text(json.dumps(original))
    rehearsal = make_cluster(snapshot=tmp_path / "prod.json")
    rehearsal.wait_in_sync()
    for balance in "bytes", "load":
        goal = [
            "reassign",
            "--generate",
            "--all-topics",
            "--broker-list",
            "1,2,3",
            "--balance",
            balance,
        ]
        plan = rehearsal.regent(*goal).stdout
        assert plan == run(original, *goal).stdout
    [finding] = [each for each in rehearsal.doctor(code=4)["findings"] if each["code"] in OWN_CODES]
    assert finding["code"] == "consumer_losing_records"
    assert finding["bites_in_ms"] == pytest.approx(33 * MINUTE * 1000, rel=0.01)

    def brokers():
        return rehearsal.json("top", "brokers", "--sort", "name")["brokers"]

    before = brokers()
    rehearsal.regent("reassign", "--execute", "--reassignment-json-file", "-", "--wait", stdin=plan)
    after = brokers()
    assert before[2]["size_bytes"] == 0 < after[2]["size_bytes"]
    for key in "size_bytes", "free_bytes", "bytes_in_per_second":
        assert sum(each[key] for each in after) == sum(each[key] for each in before)
    assert after[2]["free_bytes"] == before[2]["free_bytes"] - after[2]["size_bytes"]
    assert rehearsal.json(*goal)["summary"]["copies"] == 0

    rehearsal.regent("topics", "--delete", "--topic", "t", "--yes")
    rehearsal.create_topic("t")
    assert rehearsal.json("top", "topics")["topics"][0]["size_bytes"] == 0
