"""Each consumer or disk trouble is staged, found, remedied and gone. interop/ does so on Kafka."""

import shutil

import pytest
from consuming import QUICK_GROUPS, commit, committed, member_of
from harness import Cluster, wait_until
from loading import reading, write_history, writing

SHORT_MEMORY = {"offsets.retention.minutes": 1}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("site"), settings=QUICK_GROUPS | SHORT_MEMORY) as started:
        yield started


@pytest.fixture(scope="module", autouse=True)
def forgotten(site):
    """Groups that age while the other tests run: one has had a member, and one never did."""
    site.create_topic("ledger")
    write_history(site, "ledger", 100, 10)
    for group in "left", "never-joined":
        commit(site, group, "ledger", [40])
    with member_of(site, "left", "ledger"):
        pass


def findings(site, code, topic=None, *words):
    words = [*words, "--topic", topic] if topic else words
    report = site.json("doctor", *words, code=(0, 4))
    assert code not in [each["code"] for each in report["not_checked"]], report["not_checked"]
    return [each for each in report["findings"] if each["code"] == code]


def run_remedy(site, finding, start):
    [option] = [each for each in finding["options"] if each["description"].startswith(start)]
    print(finding["summary"], *finding["evidence"], option, sep="\n")
    site.run("bash", "-c", option["command"])


def test_a_group_about_to_lose_records_by_age(site):
    site.create_topic("clicks", configs={"retention.ms": 3_600_000})
    write_history(site, "clicks", 540, 30 * 60)
    commit(site, "slow-etl", "clicks", [50])
    [finding] = findings(site, "consumer_losing_records", "clicks")
    assert finding["summary"].startswith(
        "Group slow-etl will start losing unread records of clicks"
    )
    assert finding["bites_in_ms"] == pytest.approx(33 * 60_000, rel=0.1)
    assert (
        "490 records behind" in finding["evidence"][0]
        and "retention is 1h" in finding["evidence"][0]
    )
    assert finding["options"][0]["cost"].startswith("needs about")
    for name in "clicks", "slow-.*":
        ignoring = ["--ignore", f"consumer_losing_records:{name}"]
        assert findings(site, "consumer_losing_records", "clicks", *ignoring) == []
    run_remedy(site, finding, "Keep the records for longer")
    assert findings(site, "consumer_losing_records", "clicks") == []


def test_a_group_about_to_lose_records_by_size(site):
    site.create_topic("capped", configs={"retention.bytes": 2_000_000})
    write_history(site, "capped", 1500, 600)
    commit(site, "capped-reader", "capped", [0])
    [finding] = findings(site, "consumer_losing_records", "capped")
    assert finding["bites_in_ms"] == pytest.approx(200_000, rel=0.2)
    run_remedy(site, finding, "Keep the records for longer")
    assert findings(site, "consumer_losing_records", "capped") == []


def test_a_group_that_has_lost_records(site):
    site.create_topic("trimmed")
    write_history(site, "trimmed", 100, 60)
    commit(site, "overtaken", "trimmed", [10])
    plan = '{"partitions": [{"topic": "trimmed", "partition": 0, "offset": 60}]}'
    site.regent("delete-records", "--offset-json-file", "-", "--yes", stdin=plan)
    [finding] = findings(site, "consumer_losing_records", "trimmed")
    assert finding["summary"] == "Group overtaken has lost 50 unread records of trimmed"
    run_remedy(site, finding, "Move it to the oldest")
    assert findings(site, "consumer_losing_records", "trimmed") == []


def test_a_stalled_group_is_told_from_one_that_is_working_through_a_backlog(site):
    site.create_topic("orders")
    write_history(site, "orders", 5000, 20 * 60)
    for group in "hung", "nightly":
        commit(site, group, "orders", [100])
    with (
        writing(site, "orders", 4),
        reading(site, "busy", "orders", rate=20, auto_commit_interval_ms=2000),
    ):
        with member_of(site, "hung", "orders"):
            first = wait_until(lambda: committed(site, "busy", "orders", 1)[0], "a commit")
            wait_until(lambda: committed(site, "busy", "orders", 1)[0] > first, "another")
            [finding] = findings(site, "consumer_stalled", "orders")
            assert finding["summary"] == "Group hung has stopped reading orders"
            assert findings(site, "consumer_losing_records", "orders") == []
            run_remedy(site, finding, "See which consumers")
        run_remedy(site, finding, "If they fail on a record")
        assert committed(site, "hung", "orders", 1) == [101]
        with reading(site, "hung", "orders", auto_commit_interval_ms=200):
            wait_until(lambda: committed(site, "hung", "orders", 1)[0] > 101, "a commit")
            assert findings(site, "consumer_stalled", "orders") == []


def test_a_disk_that_will_fill(site):
    rate = shutil.disk_usage(site.dir).free / (12 * 3600)
    if rate > 20e6:
        pytest.skip("this disk is too large to be filled within a day")
    site.create_topic("firehose", replicas=1)
    with writing(site, "firehose", 50, size=int(rate / 50)):

        def is_timed():
            [finding] = findings(site, "disk_filling") or [{}]
            assert finding.get("bites_in_ms") == pytest.approx(12 * 3_600_000, rel=0.2)
            return finding

        finding = wait_until(is_timed, "the finding")
        assert finding["severity"] == "warning" and "firehose adds" in finding["evidence"][1]
        finding["options"][-1]["command"] += " --yes"
        run_remedy(site, finding, "Limit each partition of firehose")
        assert findings(site, "disk_filling") == []
    site.regent("topics", "--delete", "--topic", "firehose", "--yes")


def test_offsets_that_are_about_to_expire(site):
    def expiring():
        return findings(site, "offsets_expiring", "ledger")

    found = wait_until(lambda: len(both := expiring()) == 2 and both, "half the retention to pass")
    assert {each["severity"] for each in found} == {"warning"}
    assert "skip 60 unread records" in found[0]["evidence"][1]
    for finding in found:
        run_remedy(site, finding, "Save its offsets")
    assert expiring() == []
    assert committed(site, "left", "ledger", 1) == [40]


def test_a_rolling_restart_under_load_brings_none_of_these(site):
    site.create_topic("steady", partitions=3, configs={"retention.ms": 600_000})
    codes = {"consumer_stalled", "consumer_losing_records", "offsets_expiring", "disk_filling"}
    with writing(site, "steady", 20, partitions=3), reading(site, "steady", "steady"):
        for broker in site.broker_ids():
            for step in site.stop, site.start:
                step(broker)
                report = site.json("doctor", "--topic", "steady", code=(0, 4))
                assert not codes & {each["code"] for each in report["findings"]}
            site.wait_in_sync()
