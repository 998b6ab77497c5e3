"""What `topics --describe` asks of Apache Kafka, since each request costs it a round trip."""

import collections
import re

import pytest
from harness import wait_until
from harness.kafka_proxy import API_VERSIONS, METADATA
from kafka_node import has_kraft

DESCRIBE_CONFIGS, DESCRIBE_LOG_DIRS, LIST_REASSIGNMENTS = 32, 35, 46
pytestmark = pytest.mark.skipif(not has_kraft(), reason="ZooKeeper takes other requests")


def test_it_asks_only_for_what_it_shows_and_asks_the_brokers_meanwhile(kafka, proxy, proxied):
    kafka.create_topic("plain", 3, 3)
    kafka.create_topic("single", 2, 1)
    kafka.create_topic("tuned", 2, 3, configs={"retention.ms": 86_400_000})
    kafka.wait_for_brokers_to_catch_up()
    brokers = len(kafka.broker_ids())

    def about_brokers():
        return [it for it in proxy.sent(DESCRIBE_CONFIGS) if b"min.insync.replicas" in it.frame]

    def once_the_brokers_are_asked(_, forward):
        wait_until(lambda: len(about_brokers()) == brokers, "the brokers to be asked")
        return forward()

    proxy.handlers[LIST_REASSIGNMENTS] = once_the_brokers_are_asked
    described = proxied.regent("topics", "--describe")
    assert described.stderr == ""

    # Greetings are left out, since a slow machine tries a second address, and pings idle links.
    by_connection = collections.defaultdict(list)
    for request in proxy.requests:
        if request.key != API_VERSIONS and b"regent.admin.url" not in request.frame:
            by_connection[request.connection].append(request.key)
    assert sorted(keys[1:] for keys in by_connection.values() if keys != [METADATA]) == [
        # With an authorizer, the logs show whether it hides topics.
        *[[DESCRIBE_CONFIGS, DESCRIBE_LOG_DIRS]] * brokers,
        # The moves, the partitions, the cluster's configs and the topics'.
        [LIST_REASSIGNMENTS, METADATA, DESCRIBE_CONFIGS, DESCRIBE_CONFIGS],
    ]
    assert not any(b"listeners" in request.frame for request in about_brokers())

    def configs(text):
        found = re.findall(r"^Topic: (\S+).*Configs: (.*)$", text, re.MULTILINE)
        return {topic: set(listed.split(",")) for topic, listed in found}

    assert configs(described.stdout) == configs(kafka.tool("kafka-topics.sh", "--describe").stdout)
    # A whole snapshot gives the same text.
    saved = kafka.dir / "described.json"
    saved.write_text(kafka.regent("snapshot", "--quick").stdout)
    assert kafka.regent("topics", "--describe", "--snapshot", saved).stdout == described.stdout
