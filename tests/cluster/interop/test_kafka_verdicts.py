"""What the tools say of Apache Kafka when they cannot see everything, or it has quirks."""

import signal

import pytest
from apache_kafka import CONTROLLER_ID
from harness import Client, holds_for, wait_until
from harness.kafka_proxy import API_VERSIONS
from kafka_node import has_kraft, release
from managed_kafka import placement, start_together

ELECT_LEADERS = 43
UNCLEAN = "unclean.leader.election.enable"

needs_kraft = pytest.mark.skipif(not has_kraft(), reason="the controller is one of the brokers")
needs_eligible_replicas = pytest.mark.skipif(release() < (4, 0), reason="they came with 4.0")


def critical_findings(kafka):
    return [each for each in kafka.doctor(code=4)["findings"] if each["severity"] == "critical"]


@needs_kraft
def test_nothing_is_safe_without_a_controller(kafka):
    kafka.create_topic("orphan")
    controller = kafka.node(CONTROLLER_ID)
    controller.stop(signal.SIGKILL)
    try:
        verdict = kafka.json("whatif", "--lose-brokers", 1, code=4)
        assert not verdict["safe"] and "No controller" in verdict["doubts"][0]
    finally:
        controller.launch().wait_until_ready()


def test_nothing_is_safe_while_a_broker_is_silent(kafka):
    kafka.create_topic("hasty", assignment="2:3:1")
    kafka.kill(3)
    assert not kafka.json("shutdown", "--broker", 2, "--dry-run", code=4)["safe"]
    kafka.wait_for_live_brokers()


def test_min_isr_is_not_raised_on_the_strength_of_a_silent_broker(kafka):
    kafka.create_topic("raised", assignment="1:2:3")
    kafka.kill(3)
    change = ["--alter", "--topic", "raised", "--add-config", "min.insync.replicas=3"]
    assert kafka.json("configs", *change, code=4)["error"]["code"] == "unsafe"
    kafka.wait_for_live_brokers()


def take_offline(kafka, *topics):
    """On brokers 2 and 3, of which 3 stops first and stays eligible."""
    for topic in topics:
        kafka.create_topic(topic, assignment="2:3")
        kafka.produce(topic, range(10))
    kafka.stop(3)
    kafka.stop(2)
    kafka.wait_for_live_brokers()


@needs_eligible_replicas
def test_a_change_of_min_isr_that_would_erase_eligible_replicas_is_refused(make_kafka):
    # Its own cluster, since deleting a topic whose eligible replicas were erased harms Kafka.
    kafka = make_kafka(features={"eligible.leader.replicas.version": 1})
    take_offline(kafka, "kept", "erased")
    change = ["configs", "--alter", "--add-config", "min.insync.replicas=1"]
    assert "min.insync.replicas=1" not in str(kafka.doctor(code=4))
    for entity in ["--topic", "kept"], ["--broker-defaults"]:
        assert kafka.json(*change, *entity, code=4)["error"]["code"] == "unsafe"
    kafka.json(*change, "--topic", "erased", "--force")

    kafka.start(3)
    kafka.wait_for_partition("kept", leader=3)
    (stuck,) = critical_findings(kafka)
    assert stuck["partitions"] == [{"topic": "erased", "partition": 0}]
    assert "elects nobody by itself" in str(stuck["evidence"])
    kafka.start(2)
    holds_for(2, lambda: placement(kafka, "erased")[0][0] == -1, "its having no leader")


@needs_eligible_replicas
def test_doctor_is_right_about_a_last_replica_that_returns_wiped(kafka):
    take_offline(kafka, "wiped")
    kafka.wipe(2)
    kafka.start(2)
    holds_for(2, lambda: placement(kafka, "wiped")[0][0] == -1, "its having no leader")
    (finding,) = critical_findings(kafka)
    assert finding["brokers"] == [3] and "moments" not in str(finding)
    kafka.start(3)
    kafka.wait_for_partition("wiped", leader=3, isr={2, 3})
    wait_until(lambda: len(kafka.consume("wiped")) == 10, "every record")


@pytest.mark.skipif(not has_kraft() or release() < (3, 9), reason="it ignores the setting")
def test_unclean_election_in_the_controllers_file_is_not_taken_for_off(make_kafka):
    kafka = make_kafka(2)
    controller = kafka.node(CONTROLLER_ID)
    controller.stop()
    controller.configure({UNCLEAN: "true", "unclean.leader.election.interval.ms": 500})
    controller.launch().wait_until_ready()
    kafka.create_topic("guarded", assignment="1:2")
    assert kafka.json("unclean", "status", code=4)["default"]["enabled"] is None

    kafka.json("unclean", "off", "--all-topics")
    assert kafka.json("unclean", "status")["default"]["enabled"] is False
    kafka.stop(2)
    kafka.produce("guarded", ["only on broker 1"])
    kafka.stop(1)
    kafka.start(2)
    holds_for(3, lambda: placement(kafka, "guarded")[0][0] == -1, "its having no leader")
    # The file alone does elect the stale replica.
    kafka.tool("kafka-configs.sh", "--alter", "--broker-defaults", "--delete-config", UNCLEAN)
    wait_until(lambda: placement(kafka, "guarded")[0][0] == 2, "an unclean election")


def test_a_connection_that_a_proxy_resets_is_no_restart(kafka, proxy, proxied, tmp_path):
    greeted = set()

    def hang_up_on_the_second(request, forward):
        is_first = (request.connection, request.version) not in greeted
        greeted.symmetric_difference_update({(request.connection, request.version)})
        return forward() if is_first else None

    proxy.handlers[API_VERSIONS] = hang_up_on_the_second
    words = ["--state", tmp_path / "roll.json", "--restart-command", "true {id}", "--timeout", "3s"]
    assert proxied.json("roll", *words, code=3)["done"] == []


def test_a_server_without_elect_leaders_gets_no_verdict(kafka, proxy, proxied):
    kafka.create_topic("foreign")
    proxy.limit_versions({ELECT_LEADERS: None})
    assert proxied.regent("topics", "--list").stdout.split() == ["foreign"]
    verdict = proxied.regent("whatif", "--lose-brokers", 1, code=4).stdout
    assert "Cannot tell" in verdict and "not Apache Kafka" in verdict
    for line in "roll --dry-run", "decommission --broker 1 --dry-run":
        refused = proxied.regent(*line.split(), code=6)
        assert "not Apache Kafka" in refused.stderr


def test_a_broker_that_lacks_the_bootstrap_listener_is_not_called_dead(make_kafka):
    kafka = make_kafka(2)
    outside = f"127.0.0.1:{kafka.ports.take()}"
    kafka.stop(1)
    kafka.node(1).configure(
        {
            "listeners": f"PLAINTEXT://{kafka.address(1)},OUTSIDE://{outside}",
            "listener.security.protocol.map": ",".join(
                f"{name}:PLAINTEXT" for name in ("CONTROLLER", "PLAINTEXT", "OUTSIDE")
            ),
        }
    )
    start_together(kafka, 1)
    kafka.create_topic("hidden", assignment="2:1")
    (finding,) = Client(outside).doctor("--topic", "hidden", code=4)["findings"]
    assert (finding["code"], finding["brokers"]) == ("broker_unreachable", [2])
    assert "listener" in str(finding) and "unclean" not in str(finding)
