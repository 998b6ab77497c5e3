"""Groups, offsets, transactions, load and findings of Apache Kafka, through `regent serve`."""

import contextlib
import time

import pytest
from apache_kafka import ApacheKafka
from consuming import commit
from harness import wait_until
from harness.serve import Serve
from harness.wire import one_record

# ruff: noqa: F401, F811
from test_api_records import (
    api,
    remote,
    same_both_ways,
    test_a_replica_moves_between_directories,
    test_a_script_reads_what_the_commands_print,
    test_a_scripts_changes_meet_the_commands_guards,
    test_changes_are_the_same_both_ways,
    test_load_and_findings_are_measured_by_the_server,
    test_readings_and_dry_runs_are_the_same_both_ways,
)
from test_api_records import test_a_dead_broker_leaves_the_same_gaps as check_gaps
from test_early_warnings_on_kafka import begin, send_batches

SETTINGS = {
    "transaction.state.log.num.partitions": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    # A stray write can then leave a transaction hanging.
    "transaction.partition.verification.enable": "false",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with ApacheKafka(tmp_path_factory.mktemp("kafka"), 2, SETTINGS, disks=2) as started:
        started.env["XDG_STATE_HOME"] = started.dir / "state"
        yield started


@pytest.fixture(scope="module")
def url(site):
    serve = Serve(site.dir / "serve", site.ports.take(), site.bootstrap, "--allow-changes")
    with contextlib.closing(serve):
        yield serve.start().url


def test_transactions_are_found_and_ended(site, remote, api):
    site.create_topic("held", assignment=[[1], [1]])
    site.produce("held", ["before"])
    stray = one_record(777, 0, 0, int(time.time() * 1000), transactional=True)
    send_batches(site, "held", [stray], "stray")
    site.produce("held", ["after"])
    producer = begin(site, "billing", "held", [1])
    commit(site, "held", "held", [1, 0])
    hanging = "--topic held --partition 0 --start-offset 1"
    for code, line in [
        (0, "list"),
        (0, "list --duration-filter 1h"),
        (0, "describe --transactional-id billing"),
        (2, "describe --transactional-id absent"),
        (0, "describe-producers --topic held --partition 1"),
        (4, "find-hanging --topic held"),
        (0, f"abort {hanging} --dry-run"),
        (4, "abort --topic held --partition 1 --start-offset 0 --yes"),
        (0, "forceTerminateTransaction --transactionalId billing --dry-run"),
    ]:
        assert same_both_ways(site, remote, f"transactions {line}")[0] == code, line
    _, described = same_both_ways(site, remote, "groups --describe --group held")
    assert described["groups"][0]["partitions"][0]["held_by"]["producer_id"] == 777

    def standings(query=""):
        return [each["standing"] for each in api(f"/v1/transactions/open{query}")["open"]]

    assert standings() == standings("?broker=1") == ["hanging", "running"]
    assert standings("?broker=2") == []
    assert api("/v1/transactions")["transactions"][0]["state"] == "Ongoing"
    assert api("/v1/transactions/describe?transactional_id=billing")["transaction"]["partitions"]
    assert api("/v1/producers?topic=held&partition=1")["producers"][0]["start_offset"] == 0
    running = {"topic": "held", "partition": 1, "start_offset": 0}
    assert "not hanging" in api("/v1/transactions/abort", running, status=409)["message"]
    api("/v1/transactions/abort", running | {"partition": 0, "start_offset": 1, "dry_run": True})
    api("/v1/transactions/terminate", {"transactional_id": "billing", "dry_run": True})
    assert standings() == ["hanging", "running"] and site.consume("held") == ["before"]

    remote.regent("transactions", "abort", *hanging.split(), "--yes")
    remote.regent(
        "transactions", "forceTerminateTransaction", "--transactionalId", "billing", "--yes"
    )
    wait_until(lambda: standings() == [], "both to end")
    assert site.consume("held") == ["before", "after"] and site.consume("held", 1) == []
    del producer


def test_serve_answers_from_what_it_has_watched(site, api):
    site.create_topic("watched", assignment=[[1]])
    site.produce("watched", ["a", "b", "c"])
    commit(site, "watcher", "watched", [1])

    def is_seen():
        load = api("/v1/load?by=groups")
        lags = {each["name"]: each["lag"] for each in load["groups"]}
        return load["window_ms"] < 900_000 and lags.get("watcher") == 2

    wait_until(is_seen, "the server's next reading")
    findings = api("/v1/findings")["findings"]
    assert "single_copy" in [each["code"] for each in findings]


def test_a_dead_broker_leaves_the_same_gaps(site, remote, api):
    """It comes last, since the broker stays down."""
    check_gaps(site, remote, api)
