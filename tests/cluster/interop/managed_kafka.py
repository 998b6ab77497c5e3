"""The Apache Kafka cluster that Regent's tools are tried on, of whichever release is asked for."""

import contextlib
import re
import types

from apache_kafka import CONTROLLER_ID, ApacheKafka
from harness import ZooKeeper
from kafka_node import has_kraft, release

RATES = ["leader.replication.throttled.rate", "follower.replication.throttled.rate"]
CORDON = "cordoned.log.dirs"
SECRET = "correct-horse-battery"

_SETTINGS = {
    "auto.leader.rebalance.enable": "false",  # Only the tools restore preferred leaders.
    "max.request.partition.size.limit": 2,  # Replies come in many pages.
    "allow.everyone.if.no.acl.found": "true",
    "ssl.key.password": SECRET,
    "sasl.oauthbearer.token.endpoint.url": f"https://user:{SECRET}@localhost/token",
}
_KRAFT_KEYS = ("controller.", "process.roles", "metadata.", "listener.security.protocol.map")


class KafkaUnderZooKeeper(ApacheKafka):
    """A ZooKeeper takes the place of the controller of its own."""

    def _add(self, node_id, role, listener, rack=None):
        if node_id == CONTROLLER_ID:
            port = int(self.controller_address.rpartition(":")[2])
            self.zookeeper = ZooKeeper(self.dir / "zookeeper", port)
            return types.SimpleNamespace(launch=self.zookeeper.start)
        settings = self._settings | self._storage(node_id)
        shared = {k: v for k, v in settings.items() if not k.startswith(_KRAFT_KEYS)}
        own = {"broker.id": node_id, "listeners": listener, "broker.rack": rack}
        store = {"zookeeper.connect": self.controller_address, "zookeeper.session.timeout.ms": 6000}
        node = self.node(node_id)
        node.configure(shared | own | store)
        return node


def start_kafka(folder, brokers, settings, racks=None, **options):
    """Under KRaft or ZooKeeper, as the environment asks."""
    kind = ApacheKafka if has_kraft() else KafkaUnderZooKeeper
    kafka = kind(folder, brokers, settings, racks, **options)
    kafka.env["XDG_STATE_HOME"] = kafka.dir / "state"
    return kafka


def start_managed_kafka(folder):
    """Brokers 1 and 3 are in rack a, and 2 and 4 in rack b."""
    authorizer = "kafka.security.authorizer.AclAuthorizer"
    if has_kraft():
        authorizer = "org.apache.kafka.metadata.authorizer.StandardAuthorizer"
    features = {"eligible.leader.replicas.version": 1} if release() >= (4, 0) else None
    settings = _SETTINGS | {"authorizer.class.name": authorizer}
    kafka = start_kafka(folder, 4, settings, ["a", "b"], features=features)
    kafka.expected_findings = ["rack_not_survivable"]
    if not has_kraft():
        kafka.cluster_id = kafka.snapshot()["cluster_id"]
    return kafka


def start_together(kafka, *brokers):
    for node in [kafka.node(broker).launch() for broker in brokers]:
        node.wait_until_ready()
    kafka.wait_for_live_brokers()


def put_in_order(kafka):
    """Undoes whatever an earlier test has left."""
    if down := [broker for broker in kafka.broker_ids() if not kafka.pid(broker)]:
        start_together(kafka, *down)
    snapshot = kafka.wait_for_snapshot(lambda s: not s["unreachable"], "every broker to answer")
    left = kafka.json("acls", "--list")["acls"]
    assert not left, f"an earlier test left ACLs, which would change what later ones see: {left}"
    if snapshot["topics"]:
        kafka.regent("reassign", "--cancel", "--all", code=(0, 3))
        # A restarted broker gives a deleted topic's configs to a later topic of the same name, as
        # ConfigurationsDelta misses those that were set earlier in the same replay.
        for topic, configs in overrides(kafka, "topics").items():
            if left := ",".join(key for key in configs if ".throttled." not in key):
                kafka.tool("kafka-configs.sh", "--alter", "--topic", topic, "--delete-config", left)
        kafka.regent("topics", "--delete", "--topic", ".*", "--yes")
    for broker in snapshot["brokers"]:
        if broker["state"] == "drained":
            kafka.regent("undrain", "--broker", broker["id"])
    for broker, configs in overrides(kafka, "brokers").items():
        if broker and (left := [key for key in configs if key in [*RATES, CORDON]]):
            kafka.regent(
                "configs", "--alter", "--broker", broker, "--delete-config", ",".join(left)
            )


@contextlib.contextmanager
def denied(kafka, resource, *operations):
    """Everything else on the resource stays allowed. Afterwards it has no ACLs."""
    allow = ["--allow-principal", "User:ANONYMOUS", "--operation", "All", *resource]
    deny = ["--deny-principal", "User:ANONYMOUS", *resource]
    deny += [word for operation in operations for word in ("--operation", operation)]
    for words in allow, deny:
        kafka.tool("kafka-acls.sh", "--add", *words)
    kafka.wait_for_brokers_to_catch_up()
    try:
        yield
    finally:
        # The denial goes first, since removing ACLs may need what it denies.
        for words in deny, allow:
            kafka.tool("kafka-acls.sh", "--remove", "--force", *words)
        kafka.wait_for_brokers_to_catch_up()


def overrides(kafka, entity_type):
    """{name: {key: value}} of the topics or brokers that have any, by Kafka's own tool."""
    found = {}
    listing = kafka.tool("kafka-configs.sh", "--describe", "--entity-type", entity_type).stdout
    for line in listing.splitlines():
        if heading := re.match(r"(Dynamic configs for \w+ (\S+)|Default configs .*) are:", line):
            name = heading[2]
        elif name and (setting := re.match(r"  (\S+?)=(\S*) sensitive", line)):
            found.setdefault(name, {})[setting[1]] = setting[2]
    return found


def throttles(kafka, entity_type):
    """Those of overrides() that are throttles."""
    kept = {
        name: {key: value for key, value in configs.items() if ".throttled." in key}
        for name, configs in overrides(kafka, entity_type).items()
    }
    return {name: configs for name, configs in kept.items() if configs}


def throttled_brokers(kafka):
    return sorted(map(int, throttles(kafka, "brokers")))


def placement(kafka, topic):
    """[(leader, replicas)] of a topic, by kcat."""
    listed = next(each for each in kafka.metadata()["topics"] if each["topic"] == topic)
    partitions = sorted(listed["partitions"], key=lambda each: each["partition"])
    return [(each["leader"], [r["id"] for r in each["replicas"]]) for each in partitions]
