"""Brokers started one by one, so that each can have its own disk and network."""

from harness import wait_until
from harness.handmade_cluster import HandmadeCluster

from faults.sandbox import Network, SmallDisk
from faults.stores import EmbeddedStore, Ensemble, Quorum

# One more than the replicas, so that a move has a target.
BROKERS = (1, 2, 3, 4)
_ON_SMALL_DISKS = (2, 4)
_SETTINGS = {
    "default.replication.factor": 3,
    "min.insync.replicas": 2,
    "auto.create.topics.enable": "false",
    "regent.allow.unauthenticated": "true",  # In namespaces of the run's own.
    "replica.lag.time.max.ms": 3000,
    # Leadership returns, and segments roll, in the middle of the faults.
    "leader.imbalance.check.interval.seconds": 1,
    "log.segment.bytes": 64 * 1024,
}


class Testbed(HandmadeCluster):
    """`sandboxed` says that this process runs behind sandbox.entrance()."""

    __test__ = False

    def __init__(self, folder, store, sandboxed=False, zookeepers=3, settings=None):
        super().__init__(folder)
        self.network = self._own(Network(folder / "namespaces", BROKERS)) if sandboxed else None
        kafka_ports = {broker: self.ports.take(2) for broker in BROKERS}
        if store == "embedded":
            self.store = EmbeddedStore(folder)
        elif store == "quorum":
            host = self.network.host if sandboxed else lambda _: "127.0.0.1"
            self.store = Quorum({n: f"{host(n)}:{kafka_ports[n]}" for n in BROKERS[:3]})
        else:
            hub = Network.HUB if sandboxed else "127.0.0.1"
            self.store = Ensemble(folder, self.ports, hub, zookeepers)
        self._own(self.store)

        self.disks = {}
        common = _SETTINGS | self.store.settings | (settings or {})
        for broker in BROKERS:
            self._place(broker, kafka_ports[broker], common)
        self._point_at_brokers()

    def up(self):
        self.store.start()
        super().up()

    def snapshot(self, broker=BROKERS[0]):
        """Straight from the admin API, which is cheaper to poll than the tool."""
        status, document = self.brokers[broker].call("GET", "/v1/snapshot")
        assert status == 200, f"broker {broker} gave no snapshot: {document}"
        return document

    def wait_recovered(self):
        """Until every broker is live, every ISR full, no move running and every voter voting.

        Returns the snapshot.
        """

        def recovered(snapshot):
            if quorum := snapshot["store"]["quorum"]:
                assert [each["state"] for each in quorum["voters"]] == ["voting"] * 3, quorum
            return all(each["state"] == "live" for each in snapshot["brokers"]) and all(
                each["leader"] != -1 and len(each["isr"]) == len(each["replicas"]) == 3
                for each in snapshot["partitions"]
            )

        return self.wait_for_snapshot(recovered, "the cluster to recover")

    def wait_out_of_sync(self, broker):
        """Until the others have taken `broker` out of an ISR."""
        witness = next(each for each in BROKERS if each != broker)

        def left():
            partitions = self.snapshot(witness)["partitions"]
            return any(broker in p["replicas"] and broker not in p["isr"] for p in partitions)

        wait_until(left, f"broker {broker} to leave an ISR")

    def check_running(self):
        for broker, server in self.brokers.items():
            code = server.process.poll()
            assert code is None, f"broker {broker} exited with {code}:\n{server.log()[-2000:]}"

    def _place(self, broker, port, settings):
        options = {}
        if self.network:
            options = {"host": self.network.host(broker), "prefix": self.network.prefix(broker)}
            if broker in _ON_SMALL_DISKS:
                disk = self.disks[broker] = SmallDisk(self._folder_of(broker) / "disk")
                self._cleanup.callback(disk.unmount)
                settings = settings | {"log.dirs": disk.path / "data"}
        self._add(broker, port, settings, **options)
