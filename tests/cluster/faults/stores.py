"""The metadata stores, as things that can fail."""

from harness import ZooKeeper, wait_until


class EmbeddedStore:
    def __init__(self, folder):
        self.dir = folder / "metadata"
        self.settings = {"regent.metadata.dir": self.dir}
        self.ports = []
        self._elsewhere = folder / "metadata-elsewhere"

    def take_away(self):
        self.dir.rename(self._elsewhere)

    def bring_back(self):
        assert not self.dir.exists(), "a broker made the metadata directory anew"
        self._elsewhere.rename(self.dir)

    def start(self):
        """The first broker creates it."""

    def close(self):
        """It has no process."""


class Quorum:
    """It lives in the brokers. `addresses` are those of the first voters, by id."""

    def __init__(self, addresses):
        self.ports = []
        self.settings = {
            "controller.quorum.voters": ",".join(f"{n}@{at}" for n, at in addresses.items()),
            # So that a voter that was away often needs a snapshot.
            "metadata.log.max.record.bytes.between.snapshots": 32 * 1024,
        }

    def start(self):
        """The voters found it."""

    def close(self):
        """It has no process of its own."""


class Ensemble:
    """ZooKeeper servers. A single one runs standalone."""

    # Short, so that sessions expire in some outages and survive others.
    SESSION_SECONDS = 4

    def __init__(self, folder, ports, host, size):
        self.ports = [ports.take(3) for _ in range(size)]
        peers = [f"server.{n}={host}:{p + 1}:{p + 2}\n" for n, p in enumerate(self.ports, 1)]
        self.servers = [
            _Peer(folder / f"zookeeper-{number}", host, port, number, peers if size > 1 else [])
            for number, port in enumerate(self.ports, 1)
        ]
        self.settings = {
            "zookeeper.connect": ",".join(each.address for each in self.servers) + "/faults",
            "zookeeper.session.timeout.ms": self.SESSION_SECONDS * 1000,
        }

    def start(self):
        """Starts the servers that are down, and waits until all of them serve."""
        for server in self.servers:
            if server.process is None or server.process.poll() is not None:
                server.launch()
        # Three JVMs start slowly on a busy machine.
        wait_until(lambda: all(each.mode() for each in self.servers), "ZooKeeper to serve", 240)

    def close(self):
        for server in self.servers:
            server.kill()

    take_away = close
    bring_back = start

    def leader(self):
        def find():
            return next((each for each in self.servers if each.mode() == "leader"), None)

        return wait_until(find, "ZooKeeper to have a leader")


class _Peer(ZooKeeper):
    _MAIN = "org.apache.zookeeper.server.quorum.QuorumPeerMain"

    def __init__(self, folder, host, port, number, peers):
        super().__init__(folder, port, host)
        (self.dir / "data").mkdir()
        (self.dir / "data" / "myid").write_text(str(number))
        with (self.dir / "zoo.cfg").open("a") as config:
            config.writelines(["initLimit=100\nsyncLimit=50\npreAllocSize=1024\n", *peers])
