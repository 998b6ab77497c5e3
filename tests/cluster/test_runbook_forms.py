"""Commands as runbooks write them, and files as people save them."""

import json

import pytest
from harness import KAFKA_BIN, regent, run, twin, validate

DESCRIBED = """\
$ kafka-topics.sh --describe
Topic: clicks  PartitionCount: 3  ReplicationFactor: 2  Configs: min.insync.replicas=1
    Topic: clicks  Partition: 0  Leader: 0  Replicas: 0,1  Isr: 0,1
    Topic: clicks  Partition: 1  Leader: none  Replicas: 100,2  Isr: 100
    Topic: clicks  Partition: 2  Leader: 1  Replicas: 1,0  Isr: 1,0
"""


@pytest.fixture
def paste(tmp_path):
    (tmp_path / "paste.txt").write_text(DESCRIBED)
    return ["--snapshot", tmp_path / "paste.txt"]


def test_a_stand_in_runs_however_a_runbook_calls_it(shared_cluster, tmp_path):
    shared_cluster.create_topic("called")
    script = KAFKA_BIN / "kafka-topics.sh"
    (tmp_path / "a link").symlink_to(script)
    words = ["-list", "-bootstrap-server", shared_cluster.bootstrap, "-topic=called"]
    for call in [
        ["bash", script],
        ["sh", script],
        ["bash", "kafka-topics.sh"],
        ["kafka-topics"],
        [tmp_path / "a link"],
        ["regent", "kafka-topics.sh"],
        ["regent", "kafka-topics"],
    ]:
        assert run(*call, *words, cwd=tmp_path).stdout == "called\n", call
    assert run("sh", "kafka-topics.sh", *words, cwd=KAFKA_BIN).stdout == "called\n"


def test_a_single_dash_does_not_make_a_flag_a_value():
    done = twin("kafka-topics.sh", "-delete", "-topic", "-if-exists", code=1)
    assert "--topic needs a value" in done.stderr


def test_config_values_take_units(shared_cluster):
    cluster = shared_cluster
    create = ["--create", "--topic", "units", "--config", "retention.ms=7d"]
    cluster.regent("topics", *create)
    alter = ["--alter", "--topic", "units", "--add-config"]
    cluster.twin("kafka-configs.sh", *alter, "segment.bytes=1GiB,segment.ms=12 hours")
    for value, cause in [("retention.ms=6M", "minutes or months"), ("segment.bytes=1G", "size")]:
        assert cause in cluster.regent("configs", *alter, value, code=2).stderr
    [topic] = cluster.json("configs", "--describe", "--topic", "units")["entities"]
    assert {each["key"]: each["value"] for each in topic["configs"]} == {
        "retention.ms": "604800000",
        "segment.bytes": "1073741824",
        "segment.ms": "43200000",
    }


def test_doctor_reads_a_paste_and_claims_no_more_than_it_shows(paste):
    report = json.loads(regent("doctor", *paste, "--output", "json", code=4).stdout)
    findings = {each["code"]: each for each in validate(report, "doctor")["findings"]}
    assert findings["in_sync_replicas_down"]["brokers"] == [100]
    assert findings["broker_down"]["summary"] == "Broker 2 is down or behind"
    assert not {"all_replicas_down", "no_controller"} & findings.keys()
    saved = validate(json.loads(regent("snapshot", *paste).stdout), "snapshot")
    assert saved["described"] == {"presumed_down": [2], "without_min_isr": []}
    assert {each["size_bytes"] for each in saved["partitions"]} == {None}


def test_whatif_on_a_paste_finds_harm_but_never_says_safe(paste):
    assert "2 partitions would go offline" in (
        regent("whatif", *paste, "--lose-brokers", "0,1", code=4).stdout
    )
    harmless = regent("whatif", *paste, "--lose-brokers", "0", code=4).stdout
    assert harmless.startswith("Cannot tell")
    assert "No partition in the text would go offline" in harmless


def test_the_planner_takes_a_paste_and_a_broker_that_it_cannot_show(paste):
    words = ["--generate", "--all-topics", "--broker-list", "0,1,7", "--output", "json"]
    done = regent("reassign", *paste, *words)
    plan = json.loads(done.stdout)
    assert {b for each in plan["proposed"]["partitions"] for b in each["replicas"]} == {0, 1, 7}
    assert "broker 7, so it is taken to be up and empty" in done.stderr
    assert any("racks" in warning for warning in plan["warnings"])
