"""doctor's early warnings on Regent's brokers. interop/ has the same and more on Apache Kafka."""

import os

import pytest
import slow_troubles
from harness import Cluster, programs
from secured import SecuredCluster
from slow_troubles import QUICK_CLEANER, fake_clock, found, wait_for_warning, wait_until_cleared
from staging import examine


@pytest.fixture(scope="module")
def racked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("racked")
    with Cluster(folder, 4, racks=["a", "b", "c"], settings=QUICK_CLEANER) as started:
        yield started


def test_single_copies(racked):
    slow_troubles.stage_single_copies(racked)


def test_a_rack_that_cannot_be_lost(racked):
    slow_troubles.stage_a_rack_that_cannot_be_lost(racked)


def test_future_timestamps(racked):
    slow_troubles.stage_future_timestamps(racked)


def test_a_stalled_cleaner(racked):
    slow_troubles.stage_a_stalled_cleaner(racked)


def test_transactions_say_that_there_are_none(racked):
    assert "have no transactions" in racked.regent("transactions", "list", code=6).stderr
    assert "have no transactions" in racked.twin("kafka-transactions.sh", "list", code=1).stderr


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ("broker_down:orders", "not about a topic"),
        ("single_copy:", "names no topic"),
        ("single_copy:*", "write .*"),
        ("single_cpy:orders", "'single_cpy' is not a finding code"),
    ],
)
def test_a_wrong_ignore_is_refused_before_connecting(value, words):
    assert words in programs.regent("doctor", "--ignore", value, code=2).stderr


@pytest.mark.skipif("TSAN_OPTIONS" in os.environ, reason="TSan hangs at start under libfaketime")
def test_a_wrong_clock_is_found_but_not_the_administrators_own(cluster, tmp_path):
    offset = tmp_path / "offset"
    environment = fake_clock(offset)
    cluster.stop(2)
    cluster.local("start", "--broker", 2, env=environment)
    for text, words in ("+10m", "10m ahead"), ("-10m", "10m behind"):
        offset.write_text(text)
        finding = wait_for_warning(cluster, "clock_skew")
        assert finding["brokers"] == [2] and words in finding["summary"]
        offset.write_text("+0")
        wait_until_cleared(cluster, "clock_skew")

    own = tmp_path / "own"
    environment = fake_clock(own)
    own.write_text("-3h")
    cluster.create_topic("orders", configs={"retention.ms": 3_600_000})
    cluster.produce("orders", ["now"])
    assert cluster.doctor(env=environment)["findings"] == []


def test_a_certificate_that_expires_is_found_and_renewed(tmp_path, cleanup):
    secured = cleanup.enter_context(SecuredCluster(tmp_path, brokers=1))
    admin = secured.acting_as("admin")
    assert examine(admin)["findings"] == []
    for days, severity in (20, "note"), (5, "warning"), (90, None):
        secured.brokers[1].stop()
        slow_troubles.issue_aged(secured.authority, "b1", days)
        secured.start(1)
        if severity:
            (finding,) = found(admin, "certificate_expiring", severity=severity)
            assert finding["bites_in_ms"] == pytest.approx(days * slow_troubles.DAY_MS, rel=0.01)
            assert "CN=b1" in finding["evidence"][0]
    assert examine(admin)["findings"] == []


def test_an_outage_is_answered_without_the_early_warnings(cluster):
    cluster.create_topic("lone", assignment="1", configs={"min.insync.replicas": 1})
    cluster.kill(1)
    cluster.wait_for_partition("lone", leader=-1)
    report = examine(cluster)
    assert [each["code"] for each in report["findings"]] == ["single_copy_down"]
    skipped = {"code": "future_timestamps", "reason": "left until nothing is critical"}
    assert skipped in report["not_checked"]
    report = examine(cluster, "--ignore", "single_copy_down:lone")
    assert [each["code"] for each in report["findings"]] == ["broker_down"]
    assert report["ignored"] == 1 and skipped not in report["not_checked"]
