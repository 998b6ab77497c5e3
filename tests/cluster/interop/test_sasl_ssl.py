"""One --command-config file serves Kafka's client and our tools, on either kind of cluster."""

import pytest
from harness import Client
from harness.security import MECHANISMS, Authority, login, write_properties
from java_tools import java_tool
from secured import SecuredCluster
from secured_kafka import add_sasl_ssl_listener


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_the_java_client_works_on_regent(tmp_path, mechanism):
    with SecuredCluster(tmp_path, brokers=1) as cluster:

        def topics(user, *words, **options):
            words += ("--command-config", cluster.client_file(user, mechanism))
            return java_tool(
                "kafka-topics.sh", "--bootstrap-server", cluster.bootstrap, *words, **options
            )

        topics("admin", "--create", "--topic", "t")
        assert "not in super.users" in topics("app", "--delete", "--topic", "t", code=1).stdout
        assert "Leader: 1" in topics("viewer", "--describe", "--topic", "t").stdout

        file = cluster.client_file("app", mechanism)
        java_tool(
            *("kafka-producer-perf-test.sh", "--topic", "t", "--num-records", 2000),
            *("--record-size", 1000, "--throughput", -1, "--command-config", file),
            *("--bootstrap-server", cluster.bootstrap),
        )
        read = java_tool(
            *("kafka-console-consumer.sh", "--bootstrap-server", cluster.bootstrap, "--topic", "t"),
            *("--partition", 0, "--offset", "earliest", "--max-messages", 2000),
            *("--command-config", file),
        )
        assert read.stdout.splitlines() == cluster.acting_as("app", mechanism).consume("t")
        assert len(read.stdout) == 2000 * 1001


def test_our_tools_work_on_apache_kafka(make_kafka, tmp_path, ports):
    authority = Authority(tmp_path / "pki")
    kafka = make_kafka(1)
    address = f"127.0.0.1:{ports.take()}"
    add_sasl_ssl_listener(kafka, address, authority.stores(authority.issue("kafka")))

    tools = Client(address)
    for mechanism in MECHANISMS:
        file = tmp_path / "admin.properties"
        write_properties(file, login("admin", mechanism) | authority.stores())
        tools.regent("topics", "--create", "--topic", mechanism, "--command-config", file)
        snapshot = tools.regent("snapshot", "--command-config", file).stdout
        assert kafka.cluster_id in snapshot
        assert "s3cret" not in snapshot

        write_properties(file, login("admin", mechanism, "guess") | authority.stores())
        refused = tools.regent("snapshot", "--command-config", file, code=4)
        assert "the login as admin was refused" in refused.stderr
    assert kafka.tool("kafka-topics.sh", "--list").stdout.split() == MECHANISMS
