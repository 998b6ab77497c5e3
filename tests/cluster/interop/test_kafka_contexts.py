"""Contexts, and the commands to paste, on Apache Kafka."""

import json

import pytest
from harness import regent
from harness.client import IGNORE_OWN_DISK
from kafka_node import release
from managed_kafka import overrides


def test_a_context_is_named_by_changes_alone_and_refuses_another_cluster(kafka, tmp_path):
    def run(line, **options):
        return regent(*line.split(), env={"XDG_CONFIG_HOME": tmp_path}, **options)

    run(f"contexts add prod --bootstrap-server {kafka.bootstrap}")
    run("contexts use prod")
    created = run("topics --create --topic named --partitions 2")
    assert created.stderr.count(f"Acting on cluster prod ({kafka.cluster_id}).") == 1
    doctor = " ".join(["doctor", *IGNORE_OWN_DISK])
    for line in (doctor, "log-dirs", "groups --list", "topics --delete --topic named --dry-run"):
        assert "Acting" not in run(line, code=(0, 4)).stderr, line

    file = tmp_path / "regent/contexts.json"
    saved = json.loads(file.read_text())
    saved["contexts"][0]["cluster_id"] = "a-cluster-that-was-here"
    file.write_text(json.dumps(saved))
    assert kafka.cluster_id in run("topics --delete --topic named --yes", code=4).stderr
    assert len(kafka.partitions("named")) == 2


@pytest.mark.skipif(release() < (3, 7), reason="such a topic never takes acks=all writes")
def test_a_remedy_of_three_steps_gives_the_address_once_and_works(kafka):
    kafka.create_topic("single", assignment=[[1]])
    kafka.produce("single", ["kept"])
    findings = {each["code"]: each for each in kafka.doctor(code=4)["findings"]}
    command = findings["min_isr_above_replication_factor"]["options"][0]["command"]
    assert command.count(" && ") == 2 and command.count(kafka.bootstrap) == 1
    kafka.run("sh", "-c", command, env={"REGENT_BOOTSTRAP_SERVER": "not an address"})
    kafka.wait_for_partition("single", where=lambda it: len(it["isr"]) == 3)
    assert "single" not in overrides(kafka, "topics") and kafka.consume("single") == ["kept"]
