"""The faults. Each breaks something, holds it broken, and mends it; the caller awaits recovery."""

import itertools
import json
import os
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from harness import wait_until
from harness.segments import segment_files

from faults.sandbox import SmallDisk
from faults.stores import Ensemble
from faults.testbed import BROKERS

_TAIL_BYTES = 2000
_JOURNAL_FIRST_RECORD = 16


@dataclass(frozen=True)
class Fault:
    inject: Callable
    store: str | None  # The only store that it applies to.
    needs_sandbox: bool


FAULTS = {}


def fault(store=None, needs_sandbox=False):
    def register(inject):
        FAULTS[inject.__name__] = Fault(inject, store, needs_sandbox)
        return inject

    return register


def schedule(kinds, seed):
    """Rounds that each hold every kind once."""
    shuffler = Random(seed)
    while kinds:
        yield from shuffler.sample(kinds, len(kinds))


def end_of_records(journal):
    """Each record is a size, a checksum and that many bytes. Reserved space reads as zeros."""
    end = _JOURNAL_FIRST_RECORD
    while size := int.from_bytes(journal[end : end + 4], "big"):
        if end + 8 + size > len(journal):
            break
        end += 8 + size
    return end


class Nemesis:
    """`random` makes every choice. `snapshot` is of the recovered cluster before the fault."""

    def __init__(self, bed, ledger, random, snapshot, say):
        self.bed = bed
        self.ledger = ledger
        self.random = random
        self.snapshot = snapshot
        self.say = say

    def victim(self):
        """The controller half of the time."""
        broker = self.random.choice(BROKERS)
        if self.random.random() < 1 / 3:
            broker = self.snapshot["controller"]
        role = ", the controller" if broker == self.snapshot["controller"] else ""
        self.say(f"broker {broker}{role}")
        return broker

    def other_than(self, broker):
        return self.random.choice([each for each in BROKERS if each != broker])

    def voters(self):
        return [each["broker"] for each in self.snapshot["store"]["quorum"]["voters"]]

    def voter(self):
        broker = self.random.choice(self.voters())
        self.say(f"voter {broker}{', the leader' if broker == self.snapshot['controller'] else ''}")
        return broker

    def journal(self, broker):
        return self.bed.brokers[broker].log_dir / "regent-quorum" / "journal"

    def linger(self, longest):
        """How long a fault lasts is part of the fault, so this is the one place that sleeps."""
        time.sleep(self.random.uniform(0, longest))

    def expect_writes(self):
        self.ledger.wait_for_more(3)

    def restart_after(self, broker, damage):
        """Kills it, and brings it back either at once or after the others have taken over."""
        self.bed.kill(broker)
        damage()
        if self.random.random() < 0.5:
            self.expect_writes()
        self.bed.start(broker)

    def tail_of(self, broker):
        """One partition's newest segment, and a position near its end."""
        files = segment_files(self.bed.brokers[broker].log_dir, "*")
        newest = {each.parent: each for each in files if each.stat().st_size}
        segment = self.random.choice(list(newest.values()))
        position = max(0, segment.stat().st_size - self.random.randint(1, _TAIL_BYTES))
        self.say(f"{segment.parent.name}/{segment.name} at {position}")
        return segment, position

    @fault()
    def kill(self):
        self.restart_after(self.victim(), lambda: None)

    @fault()
    def kill_controller(self):
        self.restart_after(self.snapshot["controller"], self.expect_writes)

    @fault()
    def kill_two(self):
        first = self.victim()
        second = self.other_than(first)
        self.bed.kill(first)
        self.linger(0.3)
        self.bed.kill(second)
        self.linger(1)
        self.bed.start(first, second)

    @fault()
    def kill_all(self):
        self.bed.kill(*BROKERS)
        for broker in self.random.sample(BROKERS, len(BROKERS)):
            self.linger(0.3)
            self.bed.brokers[broker].start(wait=False)
        for server in self.bed.brokers.values():
            server.wait_until_ready()

    @fault()
    def stop(self):
        server = self.bed.brokers[self.victim()]
        assert server.stop() == 0, f"a controlled shutdown failed:\n{server.log()[-2000:]}"
        self.expect_writes()
        server.start()

    @fault()
    def pause(self):
        """Until the others have taken over, so that it wakes as a zombie."""
        broker = self.victim()
        self.bed.brokers[broker].pause()
        self.bed.wait_out_of_sync(broker)
        self.expect_writes()
        self.bed.brokers[broker].resume()

    @fault()
    def pause_briefly(self):
        """For about as long as it takes to be noticed."""
        server = self.bed.brokers[self.victim()]
        server.pause()
        self.linger(2.5)
        server.resume()

    @fault()
    def wipe(self):
        broker = self.victim()
        self.restart_after(broker, lambda: shutil.rmtree(self.bed.brokers[broker].log_dir))

    @fault()
    def truncate_tail(self):
        broker = self.victim()
        self.restart_after(broker, lambda: os.truncate(*self.tail_of(broker)))

    @fault()
    def corrupt_tail(self):
        broker = self.victim()

        def flip_a_bit():
            segment, position = self.tail_of(broker)
            with segment.open("r+b") as file:
                byte = os.pread(file.fileno(), 1, position)[0] ^ (1 << self.random.randrange(8))
                os.pwrite(file.fileno(), bytes([byte]), position)

        self.restart_after(broker, flip_a_bit)

    @fault()
    def kill_during_move(self):
        """Partition 0 trades one replica for the broker that lacks it."""
        partition = self.snapshot["partitions"][0]
        replicas = list(partition["replicas"])
        replicas[self.random.randrange(len(replicas))] = min(set(BROKERS) - set(replicas))
        move = {"topic": partition["topic"], "partition": 0, "replicas": replicas}
        plan = self.bed.dir / "plan.json"
        plan.write_text(json.dumps({"version": 1, "partitions": [move]}))
        # Executing a plan again reattaches to it, so a change of controller may be retried.
        words = ["reassign", "--execute", "--reassignment-json-file", plan]
        wait_until(lambda: self.bed.regent(*words, cwd=self.bed.dir), "the move to start")
        self.kill()
        self.bed.wait_for_partition(partition["topic"], replicas=replicas)

    @fault(needs_sandbox=True)
    def full_disk(self):
        broker = self.random.choice(list(self.bed.disks))
        self.say(f"broker {broker}")
        self.bed.disks[broker].fill()
        self.bed.wait_out_of_sync(broker)
        self.expect_writes()
        if self.random.random() < 0.3:
            self.say("restarted while full")
            self.restart_after(broker, lambda: None)
        self.bed.wait_out_of_sync(broker)  # Still.
        self.bed.disks[broker].free()

    @fault(needs_sandbox=True)
    def isolate(self):
        """From the other brokers and ZooKeeper, but not from the clients."""
        broker = self.victim()
        for pair in itertools.permutations(BROKERS, 2):
            if broker in pair:
                self.bed.network.drop(*pair)
        if self.bed.store.ports:
            self.bed.network.drop_from_ports(self.bed.store.ports, broker)
        self.bed.wait_out_of_sync(broker)
        self.expect_writes()
        self.bed.network.heal()

    @fault(needs_sandbox=True)
    def cut_link(self):
        """Between two brokers, in one direction or both."""
        pair = [self.victim()]
        pair.insert(self.random.randrange(2), self.other_than(pair[0]))
        both_ways = self.random.random() < 0.5
        self.say(f"{pair[0]} {'<->' if both_ways else '->'} {pair[1]}")
        self.bed.network.drop(*pair)
        if both_ways:
            self.bed.network.drop(*reversed(pair))
        self.linger(3)
        self.expect_writes()
        self.bed.network.heal()

    @fault(needs_sandbox=True)
    def cut_all_links(self):
        """No broker reaches another. A store outside them lets each take the seat."""
        for pair in itertools.permutations(BROKERS, 2):
            self.bed.network.drop(*pair)
        self.linger(5)
        self.bed.network.heal()

    @fault(store="embedded")
    def store_moved_away(self):
        self.bed.store.take_away()
        self.linger(2)
        self.bed.store.bring_back()

    @fault(store="embedded", needs_sandbox=True)
    def kill_with_store_full(self):
        """Every commit starts as a draft, so a full disk in that folder is a full store."""
        disk = SmallDisk(self.bed.store.dir / "drafts")
        disk.fill()
        broker = self.victim()
        self.bed.kill(broker)
        self.linger(2)
        disk.unmount()
        self.expect_writes()
        self.bed.start(broker)

    @fault(store="zookeeper")
    def zookeeper_restart(self):
        self.bed.store.take_away()
        self.linger(Ensemble.SESSION_SECONDS)
        self.bed.store.bring_back()

    @fault(store="zookeeper")
    def zookeeper_leader_lost(self):
        """A broker dies in the same moment, so the failover has to write through the election."""
        self.bed.store.leader().kill()
        self.restart_after(self.victim(), self.expect_writes)
        self.bed.store.start()

    @fault(store="quorum")
    def wipe_journal(self):
        """A voter loses its part of the quorum, and keeps its partitions."""
        broker = self.voter()
        self.restart_after(broker, lambda: shutil.rmtree(self.journal(broker).parent))

    @fault(store="quorum")
    def tear_journal(self):
        """It ends in part of a record, as after a power cut in the middle of a write."""
        broker = self.voter()
        garbage = self.random.randbytes(self.random.randint(1, _TAIL_BYTES))

        def tear():
            with self.journal(broker).open("r+b") as file:
                file.seek(end_of_records(file.read()))
                file.write(garbage)

        self.restart_after(broker, tear)

    @fault(store="quorum")
    def pause_majority(self):
        """Two voters, for long enough that the third gives up."""
        frozen = [self.bed.brokers[each] for each in self.random.sample(self.voters(), 2)]
        for server in frozen:
            server.pause()
        self.linger(5)
        for server in frozen:
            server.resume()

    @fault(store="quorum")
    def replace_voter(self):
        """The broker without a vote takes a voter's, and a broker is killed halfway."""
        (newcomer,) = set(BROKERS) - set(self.voters())
        leaving = self.voter()
        wait_until(lambda: self.bed.regent("quorum", "add", "--broker", newcomer), "a new voter")
        self.kill()
        wait_until(lambda: self.bed.regent("quorum", "remove", "--broker", leaving), "its removal")
