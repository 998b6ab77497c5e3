"""A rehearsal of Apache Kafka behaves as that Kafka does."""

import json

import pytest
from harness import wait_until
from reassigning import FILE, execute, plan_of, verify

FILES = {"num.partitions": "3", "log.retention.hours": "100"}


@pytest.fixture
def rehearse(make_cluster, tmp_path):
    """Four KRaft brokers with topic t on 2, 1 and 3, and these changes."""

    def run(release=(4, 4), own=None, partition=None):
        traits = {
            "release": dict(zip(("major", "minor"), release, strict=True)),
            "eligible_replicas": release >= (4, 1),
            "cordons": release >= (4, 3),
        }
        snapshot = {
            "kind": "apache_kafka",
            "kafka": traits,
            "kraft": {"voters": [1000], "absent": []},
            "controller": 1000,
            "capabilities": [],
            "configs": {"min.insync.replicas": "2"},
            "overridden": ["min.insync.replicas"],
            "brokers": [
                {"id": n, "file_configs": FILES} | (own or {}).get(n, {}) for n in (1, 2, 3, 4)
            ],
            "partitions": [
                {"topic": "t", "partition": 0, "replicas": [2, 1, 3]} | (partition or {})
            ],
        }
        file = tmp_path / "kafka.json"
        file.write_text(json.dumps(snapshot))
        return make_cluster(snapshot=file)

    return run


def codes(cluster):
    return [each["code"] for each in cluster.doctor(code=(0, 4))["findings"]]


def test_a_drain_is_carried_over_and_is_undone_by_reordering(rehearse, tmp_path):
    copy = rehearse(own={3: {"state": "drained"}})
    copy.env["XDG_STATE_HOME"] = tmp_path
    assert "broker_drained" in codes(copy)
    copy.regent("drain", "--broker", 2)
    copy.wait_for_partition("t", replicas=[1, 2, 3], leader=1)
    copy.regent("undrain", "--broker", 2)
    copy.wait_for_partition("t", replicas=[2, 1, 3], leader=2)
    copy.regent("undrain", "--broker", 3)
    assert "broker_drained" not in codes(copy)


def test_it_refuses_what_that_kafka_refuses(rehearse):
    copy = rehearse()
    copy.create_topic("single", assignment="1")
    for line, words in {
        "configs --alter --topic t --add-config segment.bytes=1000": "segment.bytes",
        "configs --alter --topic t --add-config log.retention.ms=1": "retention.ms?",
        "configs --alter --broker 1 --add-config min.insync.replicas=1": "for one broker",
        "configs --alter --broker-defaults --delete-config min.insync.replicas": "removed",
        "configs --alter --broker 1 --add-config auto.create.topics.enable=true": "auto.create",
        "topics --create --topic huge --partitions 50000": "at most 9999",
        f"reassign --execute {FILE} -": "would stop acks=all writes",
    }.items():
        for flags in ["--dry-run"], []:
            refused = copy.json(*line.split(), *flags, stdin=plan_of("single", [2]), code=(2, 4))
            assert words in refused["error"]["message"], line
            assert "local.retention" not in refused["error"]["message"]


def test_a_throttle_outlives_its_move(rehearse):
    copy, plan = rehearse(), plan_of("t", [2, 1, 4])
    execute(copy, plan, "--throttle", "1MiB")
    copy.wait_for_partition("t", replicas=[2, 1, 4])
    wait_until(lambda: codes(copy) == ["stale_throttle"], "the throttle to be left")
    verify(copy, plan)
    assert codes(copy) == []


def test_a_failed_disk_stays_failed_until_a_restart(rehearse):
    copy = rehearse(
        own={2: {"log_dirs": ["/a", "/b"], "failed_log_dirs": ["/b"]}},
        partition={"leader": 1, "isr": [1, 3], "logs": [{"broker": 2, "damaged": True}]},
    )
    (finding,) = copy.doctor(code=4)["findings"]
    assert finding["code"] == "log_dir_failed" and "/b" in finding["summary"]
    assert not copy.json("whatif", "--lose-brokers", 3, code=4)["waiting_helps"]
    (outcome,) = copy.json("elect", "--all-topic-partitions", "--dry-run", code=None)["partitions"]
    assert "log directory that has failed" in outcome["message"]
    copy.restart(2)
    copy.wait_in_sync()
    assert "log_dir_failed" not in codes(copy)


def test_a_decommissioned_broker_is_cordoned_and_then_forgotten(rehearse):
    copy = rehearse()
    report = copy.json("decommission", "--broker", 3, "--wait")
    assert (report["state"], report["cordoned"]) == ("emptied", True)
    copy.create_topic("later", partitions=8, replicas=3)
    assert all(3 not in each["replicas"] for each in copy.snapshot()["partitions"])
    copy.stop(3)
    assert copy.json("decommission", "--broker", 3, "--wait")["state"] == "done"
    assert [each["id"] for each in copy.snapshot()["brokers"]] == [1, 2, 4]


def test_a_broker_that_was_down_is_not_taken_to_differ(rehearse):
    copy = rehearse(own={4: {"state": "down", "file_configs": {}}})
    copy.start(4)
    assert "config_mismatch" not in codes(copy)


def test_kraft_before_3_9_never_elects_uncleanly_by_itself(rehearse):
    copy = rehearse(release=(3, 8))
    refused = copy.json("unclean", "on", "--all-topics", "--forever", "--yes", code=6)
    assert "elect" in refused["error"]["message"]


def test_a_move_waits_for_the_replicas_that_the_release_waits_for(rehearse):
    copy = rehearse(release=(4, 0), own={3: {"state": "down"}})
    plan = plan_of("t", [2, 4, 3])
    execute(copy, plan)
    copy.wait_for_partition("t", isr={1, 2, 4})
    assert verify(copy, plan, code=3)["state"] == "blocked"
    copy.start(3)
    assert verify(copy, plan, "--wait")["state"] == "done"
