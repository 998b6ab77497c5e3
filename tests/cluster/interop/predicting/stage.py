"""The cluster on which predictions are tried, and all that is done to it without Regent."""

import shutil
import signal
from dataclasses import dataclass

from apache_kafka import CONTROLLER_ID
from failed_disks import QUICK_TO_NOTICE, copies_in, mend_disks
from harness import Client, wait_until
from java_tools import java_tool
from kafka_node import has_kraft
from managed_kafka import RATES, start_kafka

from predicting import witness

BROKERS = [1, 2, 3, 4, 5]
_HELD_LIST = "follower.replication.throttled.replicas"
_SETTINGS = QUICK_TO_NOTICE | {
    "auto.leader.rebalance.enable": "false",
    "auto.create.topics.enable": "false",
    # A throttled follower still gets one fetch in each quota window.
    "replica.fetch.max.bytes": 16384,
    "replica.fetch.wait.max.ms": 100,
    "num.io.threads": 4,  # Each request that waits for a dead ZooKeeper holds one.
    "replica.lag.time.max.ms": 6000,
}


@dataclass
class Scene:
    """The cluster at rest."""

    placements: dict
    moves: dict
    writable: set

    def leaders(self):
        return {name: each.leader for name, each in self.placements.items()}


class Stage:
    """Five brokers with two disks each. A new replica that is `held` hardly copies at all."""

    def __init__(self, folder, checked):
        self.kafka = start_kafka(folder, len(BROKERS), _SETTINGS, "abcab", disks=2)
        self.frozen = set()
        self.held = set()  # (partition, broker)
        self.scene = None
        self.checked = checked  # A Counter of the comparisons made, by kind.

    def close(self):
        self.kafka.close()

    def running(self):
        return [each for each in BROKERS if self.kafka.pid(each) and each not in self.frozen]

    def with_failed_disk(self):
        return [b for b in BROKERS if any(each.is_file() for each in self.kafka.log_dirs(b))]

    def bootstrap(self):
        return ",".join(map(self.kafka.address, self.running()))

    def client(self):
        """One that does not wait on frozen brokers."""
        return Client(self.bootstrap())

    def tool(self, script, *words, **options):
        return java_tool(script, "--bootstrap-server", self.bootstrap(), *words, **options)

    def configure(self, entity, *words, **options):
        return self.tool("kafka-configs.sh", "--alter", *entity, *words, **options)

    def copies(self, broker):
        """Those on its working disks."""
        return {k: v for disk in self.kafka.log_dirs(broker) for k, v in copies_in(disk).items()}

    def freeze(self, broker):
        self.kafka.node(broker).send(signal.SIGSTOP)
        self.frozen.add(broker)

    def revive(self, *brokers, wiped=False):
        """Thaws, or mends and starts, whatever is wrong with them."""
        starting = []
        for broker in brokers:
            node = self.kafka.node(broker)
            if broker in self.frozen:
                node.send(signal.SIGCONT)
                self.frozen.remove(broker)
                # It may have been unregistered, and then only a new process can join.
                if all(broker not in each.replicas for each in self.scene.placements.values()):
                    node.stop(signal.SIGKILL)
            if broker in self.with_failed_disk() or wiped:
                node.stop()
            if not node.pid():
                self._prepare_disks(broker, wiped)
                starting.append(node)
        self._wait_until_unlisted({int(node.dir.name.rpartition("-")[2]) for node in starting})
        for node in [node.launch() for node in starting]:
            node.wait_until_ready()

    def stop_controller(self):
        if has_kraft():
            self.kafka.node(CONTROLLER_ID).stop(signal.SIGKILL)
        else:
            self.kafka.zookeeper.kill()

    def start_controller(self):
        if has_kraft():
            self.kafka.node(CONTROLLER_ID).launch().wait_until_ready()
        else:
            self.kafka.zookeeper.start()

    def hold(self, held):
        """Replaces the set of held replicas."""
        held = set(held)
        for broker in {broker for _, broker in held - self.held}:
            self.configure(["--broker", broker], "--add-config", f"{RATES[1]}=1")
        for topic in {name[0] for name, _ in held ^ self.held}:
            listed = ",".join(f"{name[1]}:{b}" for name, b in held if name[0] == topic)
            change = ["--add-config", f"{_HELD_LIST}=[{listed}]"]
            self.configure(
                ["--topic", topic],
                *(change if listed else ["--delete-config", _HELD_LIST]),
                code=None,
            )
        self.held = held

    def settle(self):
        """Waits until Kafka has done all that it is going to, and looks."""
        seen = [None]

        def at_rest():
            earlier, seen[0] = seen[0], None
            seen[0] = self._look()
            assert seen[0] == earlier, "it is still changing"
            return seen[0]

        placements, moves = wait_until(at_rest, "the cluster to come to rest", timeout=120)
        self.hold(
            (name, broker)
            for name, broker in self.held
            if name in moves and broker in moves[name].target - placements[name].isr
        )
        led = [name for name, each in placements.items() if each.leader != -1]
        self.scene = Scene(placements, moves, witness.writable(self.bootstrap(), led))
        return self.scene

    def _look(self):
        running = self.running()
        views = [witness.listing(self.kafka.address(broker)) for broker in running]
        assert all(view == views[0] for view in views), "the brokers disagree"
        listed, placements = views[0]
        assert listed == set(running), f"{listed} are listed, and {running} run"
        failed = {broker: set(self.copies(broker)) for broker in self.with_failed_disk()}
        for name, each in placements.items():
            able = {b for b in each.replicas if b in running and name in failed.get(b, [name])}
            if each.leader == -1:
                assert not able & each.isr, f"{name} is about to get a leader: {each}"
                continue
            due = {broker for broker in able if (name, broker) not in self.held}
            assert each.leader in able and due <= each.isr <= able, f"{name} is {each}"
        moves = witness.moves(self.bootstrap())
        for name, move in moves.items():
            each = placements[name]
            assert each.leader == -1 or not move.target <= each.isr, f"{name} is about to arrive"
        return placements, moves

    def _wait_until_unlisted(self, brokers):
        """A broker cannot start under an id whose session has yet to expire."""
        for other in self.running()[:1]:
            address = self.kafka.address(other)
            wait_until(lambda at=address: not witness.listing(at)[0] & brokers, "sessions to end")

    def _prepare_disks(self, broker, wiped):
        mend_disks(self.kafka, broker)
        if wiped:
            self.kafka.wipe(broker)
        # Under ZooKeeper a copy that was moved away meanwhile stays, and would defeat a hold.
        for name, copy in self.copies(broker).items():
            placed = self.scene.placements.get(name)
            if not has_kraft() and (placed is None or broker not in placed.replicas):
                shutil.rmtree(copy)
