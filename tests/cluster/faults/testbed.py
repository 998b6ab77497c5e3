"""Brokers started one by one, so that each can have its own disk and network."""

import contextlib

from harness import BrokerProcess, Client, Ports, wait_until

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


class Testbed(Client):
    """`sandboxed` says that this process runs behind sandbox.entrance()."""

    __test__ = False

    def __init__(self, folder, store, sandboxed=False, zookeepers=3, settings=None):
        self.dir = folder
        self._cleanup = contextlib.ExitStack()
        ports = self._cleanup.enter_context(contextlib.closing(Ports()))
        self.network = Network(folder / "namespaces", BROKERS) if sandboxed else None
        if self.network:
            self._cleanup.callback(self.network.close)
        kafka_ports = {broker: ports.take(2) for broker in BROKERS}
        if store == "embedded":
            self.store = EmbeddedStore(folder)
        elif store == "quorum":
            host = self.network.host if sandboxed else lambda _: "127.0.0.1"
            self.store = Quorum({n: f"{host(n)}:{kafka_ports[n]}" for n in BROKERS[:3]})
        else:
            hub = Network.HUB if sandboxed else "127.0.0.1"
            self.store = Ensemble(folder, ports, hub, zookeepers)
        self._cleanup.callback(self.store.close)

        self.disks = {}
        self.brokers = {}
        for broker in BROKERS:
            own = _SETTINGS | self.store.settings | (settings or {})
            self._add(broker, kafka_ports[broker], own | {"broker.id": broker})
        super().__init__(",".join(each.address for each in self.brokers.values()))

    def __enter__(self):
        try:
            self.store.start()
            self.start(*BROKERS)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.close()
        self._cleanup.close()

    def start(self, *brokers):
        for broker in brokers:
            self.brokers[broker].start(wait=False)
        for broker in brokers:
            self.brokers[broker].wait_until_ready()

    def kill(self, *brokers):
        for broker in brokers:
            self.brokers[broker].process.kill()
        for broker in brokers:
            self.brokers[broker].wait_for_exit()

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

    def segments(self, broker, partition="*"):
        """Oldest first within a partition, which is named as in "orders-0"."""
        return sorted(self.brokers[broker].log_dir.glob(f"{partition}/*.log"))

    def _add(self, broker, port, settings):
        folder = self.dir / f"broker-{broker}"
        log_dir = folder / "data"
        options = {}
        if self.network:
            options = {"host": self.network.host(broker), "prefix": self.network.prefix(broker)}
            if broker in _ON_SMALL_DISKS:
                self.disks[broker] = SmallDisk(folder / "disk")
                self._cleanup.callback(self.disks[broker].unmount)
                log_dir = folder / "disk" / "data"
        server = BrokerProcess(folder, port, settings | {"log.dirs": log_dir}, **options)
        server.log_dir = log_dir
        self.brokers[broker] = self._cleanup.enter_context(contextlib.closing(server))
