"""The tools on an Apache Kafka that ends every SASL session after a second or two."""

import collections
import contextlib
import json
import time

import pytest
from apache_kafka import ApacheKafka
from harness import Client, wait_until
from harness.kafka_proxy import KafkaProxy
from harness.security import PASSWORDS, jaas, login, write_properties
from kafka_node import FRUGAL

PROTOCOL_MAP = "listener.security.protocol.map"
LIST_OFFSETS, SASL_HANDSHAKE, DELETE_RECORDS = 2, 17, 21
# With one second, a session is due for renewal sooner than Kafka allows one.
LIFETIMES_MS = {"PLAIN": 1000, "SCRAM-SHA-256": 2000}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Two brokers. Each has a SASL listener too, at its address in `sasl_addresses`."""
    with ApacheKafka(tmp_path_factory.mktemp("sessions"), 2) as kafka:
        credential = f"SCRAM-SHA-256=[password={PASSWORDS['admin']}]"
        kafka.tool("kafka-configs.sh", "--alter", "--user", "admin", "--add-config", credential)
        kafka.sasl_addresses = []
        for broker in kafka.broker_ids():
            kafka.sasl_addresses.append(address := f"127.0.0.1:{kafka.ports.take()}")
            settings = {
                "listeners": f"PLAINTEXT://{kafka.address(broker)},SASL_PLAINTEXT://{address}",
                PROTOCOL_MAP: f"{FRUGAL[PROTOCOL_MAP]},SASL_PLAINTEXT:SASL_PLAINTEXT",
                "sasl.enabled.mechanisms": ",".join(LIFETIMES_MS),
            }
            for mechanism, lifetime in LIFETIMES_MS.items():
                prefix = f"listener.name.sasl_plaintext.{mechanism.lower()}"
                settings[f"{prefix}.sasl.jaas.config"] = jaas("broker", mechanism, others=["admin"])
                settings[f"{prefix}.connections.max.reauth.ms"] = lifetime
            kafka.stop(broker)
            kafka.start(broker, settings)
        yield kafka


@pytest.fixture
def proxy(site, cleanup):
    return cleanup.enter_context(contextlib.closing(KafkaProxy(site.sasl_addresses)))


def tools_at(bootstrap, mechanism, folder):
    file = folder / "admin.properties"
    write_properties(file, login("admin", mechanism) | {"security.protocol": "SASL_PLAINTEXT"})
    return Client(bootstrap, {"REGENT_COMMAND_CONFIG": file, "XDG_STATE_HOME": folder})


@pytest.mark.parametrize("mechanism", LIFETIMES_MS)
def test_a_long_wait_renews_its_sessions_and_loses_no_request(site, proxy, tmp_path, mechanism):
    site.create_topic(mechanism, assignment=[[1]] * 3)
    for partition in range(3):
        site.produce(mechanism, ["x" * 1000] * 3000, partition)
    unanswered = []

    def watched(request, forward):
        unanswered.append(request)
        reply = forward()
        unanswered.remove(request)
        return reply

    proxy.handlers = dict.fromkeys(range(100), watched)
    moves = [{"topic": mechanism, "partition": index, "replicas": [2]} for index in range(3)]
    tools_at(proxy.bootstrap, mechanism, tmp_path).regent(
        *("reassign", "--execute", "--reassignment-json-file", "-", "--wait"),
        *("--throttle", "1MiB", "--max-concurrent", 1),
        stdin=json.dumps({"version": 1, "partitions": moves}),
    )
    assert [each["replicas"] for each in site.partitions(mechanism)] == [[2]] * 3
    # Kafka hangs up on a request of an expired session. The client of a lost race hangs up too,
    # but Kafka still answers that one's request.
    wait_until(lambda: not unanswered, "Kafka to have answered every request", timeout=5)
    logins = collections.Counter(request.connection for request in proxy.sent(SASL_HANDSHAKE))
    assert max(logins.values()) >= 3


def test_a_failed_renewal_leaves_no_outcome_unknown(site, proxy, tmp_path):
    site.create_topic("trimmed", assignment=[[1]])
    site.produce("trimmed", ["a", "b"])
    due_for_renewal, refused = set(), []

    def slow_to_tell_the_end(request, forward):
        """The deletion is the next request on this connection, which has only just answered."""
        reply = forward()
        if len(proxy.sent(LIST_OFFSETS)) == 2:
            time.sleep(LIFETIMES_MS["PLAIN"] / 1000)
            due_for_renewal.add(request.connection)
        return reply

    def hang_up_on_its_renewal(request, forward):
        if request.connection in due_for_renewal:
            due_for_renewal.clear()
            refused.append(request)
            return None
        return forward()

    proxy.handlers = {LIST_OFFSETS: slow_to_tell_the_end, SASL_HANDSHAKE: hang_up_on_its_renewal}
    tools_at(proxy.bootstrap, "PLAIN", tmp_path).regent(
        *("delete-records", "--offset-json-file", "-", "--yes"),
        stdin=json.dumps({"partitions": [{"topic": "trimmed", "partition": 0, "offset": 1}]}),
    )
    assert len(refused) == 1 and len(proxy.sent(DELETE_RECORDS)) == 1
    assert site.consume("trimmed") == ["b"]


def test_roll_does_not_take_an_expired_session_for_a_restart(site, tmp_path):
    tools = tools_at(",".join(site.sasl_addresses), "SCRAM-SHA-256", tmp_path)
    for topic in site.tool("kafka-topics.sh", "--list").stdout.split():
        site.regent("topics", "--delete", "--topic", topic, "--yes")
    roll = tools.json("roll", "--restart-command", "true {id}", "--timeout", "5s", code=3)
    assert roll["done"] == []
