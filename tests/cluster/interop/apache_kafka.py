"""A real Apache Kafka cluster on loopback, to compare Regent with and to point its tools at."""

import itertools
import json
import shlex
import shutil
import signal
import sys
import uuid
from base64 import b64encode
from pathlib import Path

import kafka_node
from harness import wait_until
from harness.owned_cluster import OwnedCluster
from java_tools import java_tool
from kafka_node import FRUGAL, KafkaNode, has_kraft

CONTROLLER_ID = 1000

# A dead broker is fenced after the session timeout, which a JVM on a loaded machine must not reach.
_QUICK = {
    "broker.heartbeat.interval.ms": 500,
    "broker.session.timeout.ms": 6000,
    "controller.quorum.fetch.timeout.ms": 10000,
    "replica.fetch.backoff.ms": 200,
    "group.initial.rebalance.delay.ms": 0,
    "offsets.topic.num.partitions": 3,
}


class ApacheKafka(OwnedCluster):
    """Brokers 1 to `brokers` in KRaft mode, and a controller of its own that outlives them all.

    Its methods are named as harness.Cluster's, and like that it defaults to replication factor 3
    and min ISR 2 from three brokers on. `settings` go into every server's file; None removes one.
    `racks` are dealt to the brokers in turn. `features` are levels to format with, such as
    {"eligible.leader.replicas.version": 1}. With several `disks`, each broker has that many log
    directories, and keeps the cluster's metadata apart from them.
    """

    def __init__(self, folder, brokers=3, settings=None, racks=None, features=None, disks=1):
        super().__init__(folder)
        self._disks = disks
        self.cluster_id = b64encode(uuid.uuid4().bytes, b"xy").decode().rstrip("=")
        self.controller_address = f"127.0.0.1:{self.ports.take()}"
        self._features = features
        self._addresses = {}
        self._settings = FRUGAL | _QUICK
        self._settings["controller.quorum.voters"] = f"{CONTROLLER_ID}@{self.controller_address}"
        self._settings["offsets.topic.replication.factor"] = min(brokers, 3)
        if brokers >= 3:
            self._settings |= {"default.replication.factor": 3, "min.insync.replicas": 2}
        self._settings |= settings or {}
        try:
            self._add(
                CONTROLLER_ID, "controller", f"CONTROLLER://{self.controller_address}"
            ).launch()
            dealt = zip(range(1, brokers + 1), itertools.cycle(racks or [None]))
            for node in [self._add_broker(broker, rack).launch() for broker, rack in dealt]:
                node.wait_until_ready()
            self.wait_for_live_brokers()
        except BaseException:
            self.close()
            raise

    def tool(self, script, *words, **options):
        """Kafka's own kafka-*.sh, with --bootstrap-server added. `twin` runs ours."""
        return java_tool(script, "--bootstrap-server", self.bootstrap, *words, **options)

    def start(self, broker, settings=None):
        """Returns once every running broker lists it."""
        node = self.node(broker)
        node.configure(settings or {})
        node.launch().wait_until_ready()
        self.wait_for_live_brokers()

    def stop(self, broker):
        """SIGTERM. Returns once the process has ended."""
        self.node(broker).stop()

    def kill(self, *brokers):
        """SIGKILL. They stay listed until their sessions expire: see wait_for_live_brokers()."""
        pids = [self.node(broker).send(signal.SIGKILL) for broker in brokers]
        assert None not in pids, f"not all of the brokers {brokers} were running"
        for broker in brokers:
            self.node(broker).stop(signal.SIGKILL)

    def wipe(self, broker):
        """Gives a stopped broker new, empty disks."""
        node = self.node(broker)
        for folder in [*self.log_dirs(broker), node.dir / "metadata"]:
            shutil.rmtree(folder, ignore_errors=True)
        if has_kraft():
            node.format(self.cluster_id, self._features)

    def restart_command(self):
        """For `regent roll`. Like a service manager, it returns before the broker is ready."""
        harness = Path(__file__).resolve().parents[1]
        words = ["env", f"PYTHONPATH={harness}", sys.executable, kafka_node.__file__]
        return shlex.join([*words, f"{self.dir}/node-"]) + "{id}"

    def metadata(self, broker=None):
        """What a broker tells clients, as `kcat -L -J` has it. It owes nothing to our tools."""
        address = self.address(broker) if broker else self.bootstrap
        return json.loads(self.run("kcat", "-E", "-b", address, "-L", "-J").stdout)

    def wait_for_live_brokers(self):
        """Until each running broker lists exactly the running ones."""
        running = {broker for broker in self._addresses if self.pid(broker)}
        for broker in running:
            wait_until(
                lambda asked=broker: {b["id"] for b in self.metadata(asked)["brokers"]} == running,
                f"broker {broker} to list {running}",
            )

    def wait_for_brokers_to_catch_up(self):
        """Until each running broker has heard of every change so far, which reach it in order."""
        running = [broker for broker in self._addresses if self.pid(broker)]
        marker = ["--topic", "marker"]
        self.tool("kafka-topics.sh", "--create", *marker, "--replica-assignment", running[0])
        self._wait_for_topic("marker", running, present=True)
        self.tool("kafka-topics.sh", "--delete", *marker)
        self._wait_for_topic("marker", running, present=False)

    def node(self, node_id):
        """A broker, or CONTROLLER_ID."""
        return KafkaNode(self.dir / f"node-{node_id}")

    def broker_ids(self):
        return sorted(self._addresses)

    def pid(self, broker):
        """None when it is down."""
        return self.node(broker).pid()

    def address(self, broker):
        return self._addresses[broker]

    def log_dir(self, broker):
        return self.node(broker).log_dir

    def log_dirs(self, broker):
        others = [self.node(broker).dir / f"data-{n}" for n in range(2, self._disks + 1)]
        return [self.log_dir(broker), *others]

    def _storage(self, node_id):
        if self._disks == 1:
            return {}
        folders = ",".join(map(str, self.log_dirs(node_id)))
        return {"log.dirs": folders, "metadata.log.dir": self.node(node_id).dir / "metadata"}

    def _add_broker(self, broker, rack):
        self._addresses[broker] = f"127.0.0.1:{self.ports.take()}"
        self.point_at(",".join(self._addresses.values()))
        return self._add(broker, "broker", f"PLAINTEXT://{self.address(broker)}", rack)

    def _add(self, node_id, role, listener, rack=None):
        node = self.node(node_id)
        own = {"node.id": node_id, "process.roles": role, "listeners": listener}
        node.configure(self._settings | own | self._storage(node_id) | {"broker.rack": rack})
        node.format(self.cluster_id, self._features)
        return node

    def _wait_for_topic(self, topic, brokers, present):
        def agree():
            listed = ([each["topic"] for each in self.metadata(b)["topics"]] for b in brokers)
            return all((topic in topics) == present for topics in listed)

        wait_until(agree, f"brokers {brokers} to catch up")
