"""Several listeners on each broker, each with its own security and advertised address."""

import json
import socket
import struct

import pytest
from harness import PATIENT, Client, wait_until
from harness.handmade_cluster import HandmadeCluster
from harness.security import PASSWORDS, Authority, jaas, login, write_properties
from harness.wire import read_frame, text, write_frame

SASL_INSIDE = {
    "listener.name.inside.sasl.enabled.mechanisms": "PLAIN",
    "listener.name.inside.plain.sasl.jaas.config": jaas("broker"),
}


class ThreeListeners(HandmadeCluster):
    """INSIDE is for brokers, OUTSIDE has TLS and SCRAM, and OPEN has nothing."""

    def __init__(self, folder, inside):
        super().__init__(folder)
        self.authority = Authority(folder / "pki")
        self.first_port = {broker: self.ports.take(4) for broker in (1, 2, 3)}
        for broker, port in self.first_port.items():
            outside = self.authority.stores(self.authority.issue(f"b{broker}", "DNS:localhost"))
            outside |= {
                "sasl.enabled.mechanisms": "SCRAM-SHA-256",
                "scram-sha-256.sasl.jaas.config": jaas("app", "SCRAM", others=["app", "admin"]),
            }
            settings = {
                "listeners": f"OUTSIDE://:{port + 2},INSIDE://:{port},OPEN://:{port + 3}",
                "advertised.listeners": f"INSIDE://127.0.0.1:{port},OPEN://127.0.0.1:{port + 3},"
                f"OUTSIDE://{self.outside(broker)}",
                "listener.security.protocol.map": f"INSIDE:{inside},OUTSIDE:SASL_SSL,"
                "OPEN:PLAINTEXT",
                "inter.broker.listener.name": "INSIDE",
                "super.users": "User:admin",
                "regent.metadata.dir": folder / "metadata",
                "group.initial.rebalance.delay.ms": 0,
                "offsets.topic.num.partitions": 3,
            }
            settings |= {f"listener.name.outside.{key}": value for key, value in outside.items()}
            self._add(broker, port, PATIENT | settings | (SASL_INSIDE if "SASL" in inside else {}))
        self.open = Client(f"127.0.0.1:{self.first_port[1] + 3}")

    def outside(self, broker):
        return f"localhost:{self.first_port[broker] + 2}"

    def tool(self, user, *words, **options):
        settings = login(user, "SCRAM-SHA-256") | self.authority.stores()
        file = write_properties(self.dir / f"{user}.properties", settings)
        return Client(self.outside(1)).regent(*words, "--command-config", file, **options)

    def kcat_outside(self, *words, **options):
        settings = {
            "security.protocol": "SASL_SSL",
            "ssl.ca.location": self.authority.certificate,
            "sasl.mechanism": "SCRAM-SHA-256",
            "sasl.username": "app",
            "sasl.password": PASSWORDS["app"],
            "broker.address.family": "v4",
        }
        return Client(self.outside(1))._kcat(list(words), settings, **options).stdout


def brokers_in(listing):
    return {each["id"]: each["name"] for each in json.loads(listing)["brokers"]}


@pytest.mark.parametrize("inside", ["PLAINTEXT", "SASL_PLAINTEXT"])
def test_each_listener_keeps_its_callers_and_their_roles(tmp_path, inside):
    with ThreeListeners(tmp_path, inside) as cluster:
        assert "no effect" not in cluster.brokers[1].log()
        create = ["topics", "--create", "--topic", "t", "--replica-assignment", "2:3:1"]
        assert "super.users" in cluster.tool("app", *create, code=4).stderr
        cluster.tool("admin", *create)

        outside = {broker: cluster.outside(broker) for broker in cluster.brokers}
        assert brokers_in(cluster.kcat_outside("-L", "-J")) == outside
        opened = {broker: f"127.0.0.1:{port + 3}" for broker, port in cluster.first_port.items()}
        assert brokers_in(cluster.open._kcat(["-L", "-J"], {}).stdout) == opened

        cluster.kcat_outside("-P", "-t", "t", "-X", "acks=all", stdin="a\n")
        cluster.kill(2)
        cluster.open.produce("t", ["b"])
        cluster.start(2)
        group = ["-G", "g", "-X", "auto.offset.reset=earliest", "-e", "-q", "t"]
        assert cluster.kcat_outside(*group).split() == ["a", "b"]
        assert cluster.tool("admin", "offsets", "--topic", "t").stdout == "t:0:2\n"


def test_a_listener_without_logins_gives_no_admin_rights(tmp_path):
    with ThreeListeners(tmp_path, "PLAINTEXT") as cluster:
        topic = text("t") + struct.pack(">ihii", 1, 1, 0, 0)
        create = struct.pack(">hhihi", 19, 2, 1, -1, 1) + topic + struct.pack(">i?", 30_000, False)
        with socket.create_connection(("127.0.0.1", cluster.first_port[1] + 3)) as connection:
            write_frame(connection, create)
            topic_authorization_failed = struct.pack(">h", 29)
            assert read_frame(connection)[12:17] == text("t") + topic_authorization_failed


def test_a_broker_that_lacks_a_listener_is_not_named_to_its_callers(tmp_path):
    cluster = ThreeListeners(tmp_path, "PLAINTEXT")
    file = cluster.brokers[3].properties
    port = cluster.first_port[3] + 3
    file.write_text(file.read_text().replace(f",OPEN://:{port}", ""))
    with cluster:
        cluster.tool("admin", "topics", "--create", "--topic", "t", "--replica-assignment", "3")

        def listed():
            listing = json.loads(cluster.open._kcat(["-L", "-J"], {}).stdout)
            return listing if listing["topics"] else None

        listing = wait_until(listed, "the topic")
        assert sorted(each["id"] for each in listing["brokers"]) == [1, 2]
        (partition,) = listing["topics"][0]["partitions"]
        assert partition["leader"] == -1 and "No matching listener" in partition["error"]
