"""A quorum's voters, and the rounds of SIGSTOP and SIGKILL that run_quorum_rounds.py deals them."""

import contextlib
import random
import time

from harness import BIN, BrokerProcess, Ports, wait_until

from faults.stores import Quorum


class Voters:
    """Brokers that are all voters. `awake` are those that are neither stopped nor killed.

    Each start runs the broker in one of the folders `releases`, chosen at random.
    """

    def __init__(self, folder, count, releases=(BIN,)):
        self._releases = releases
        self._cleanup = contextlib.ExitStack()
        ports = self._cleanup.enter_context(contextlib.closing(Ports()))
        taken = {broker: ports.take(2) for broker in range(1, count + 1)}
        settings = Quorum({n: f"127.0.0.1:{port}" for n, port in taken.items()}).settings
        self.servers = {
            n: BrokerProcess(folder / f"broker-{n}", port, settings | {"broker.id": n})
            for n, port in taken.items()
        }
        self.awake = frozenset()
        for server in self.servers.values():
            self._cleanup.callback(server.close)

    def close(self):
        self._cleanup.close()

    def pick(self):
        awake = self.awake
        return self.servers[random.choice(list(awake))] if awake else None

    def start(self, *brokers):
        for broker in brokers:
            self.servers[broker].bin = random.choice(self._releases)
            self.servers[broker].start(wait=False)
        self.awake |= set(brokers)

    def kill(self, *brokers):
        self.awake -= set(brokers)
        for broker in brokers:
            assert self.servers[broker].process.poll() is None, self.servers[broker].log()[-2000:]
            self.servers[broker].process.kill()
        for broker in brokers:
            self.servers[broker].wait_for_exit()

    def pause(self, *brokers):
        self.awake -= set(brokers)
        for broker in brokers:
            self.servers[broker].pause()

    def resume(self, *brokers):
        for broker in brokers:
            self.servers[broker].resume()
        self.awake |= set(brokers)

    def wait_whole(self):
        """Until every broker has started and votes. Returns the leader."""
        for server in self.servers.values():
            server.wait_until_ready()

        def leader():
            _, snapshot = self.servers[1].call("GET", "/v1/snapshot?statuses=false")
            assert isinstance(snapshot, dict) and not snapshot["stale"], snapshot
            quorum = snapshot["store"]["quorum"]
            assert [each["state"] for each in quorum["voters"]] == ["voting"] * len(self.servers)
            return quorum["leader"]

        return wait_until(leader, "every voter to vote")


class Round:
    """Each public method breaks something and mends it. `chooser` makes every choice."""

    def __init__(self, voters, ledger, chooser):
        self._voters = voters
        self._ledger = ledger
        self._chooser = chooser
        self._leader = voters.wait_whole()
        self._followers = [each for each in voters.servers if each != self._leader]
        chooser.shuffle(self._followers)
        self._minority = len(voters.servers) // 2
        self._linger(0.1)

    def _linger(self, longest, shortest=0):
        """How long a fault lasts is part of the fault, so this is the one place that sleeps."""
        time.sleep(self._chooser.uniform(shortest, longest))

    def kill_leader(self):
        self._voters.kill(self._leader)
        if self._chooser.random() < 0.5:
            self._ledger.wait_for_more()
        self._voters.start(self._leader)

    def kill_followers(self):
        """For long enough, at times, that they need a snapshot."""
        victims = self._followers[: self._minority]
        self._voters.kill(*victims)
        self._linger(1.5)
        self._voters.start(*victims)

    def kill_all(self):
        brokers = [*self._followers]
        brokers.insert(self._chooser.randrange(len(brokers) + 1), self._leader)
        self._voters.kill(*brokers)
        for broker in brokers:
            self._linger(0.2)
            self._voters.start(broker)

    def kill_during_election(self):
        self._voters.kill(self._leader)
        self._linger(0.06)
        self._voters.kill(self._followers[0])
        self._voters.start(self._leader, self._followers[0])

    def stop_leader(self):
        """It wakes as a zombie, or is killed in its sleep."""
        self._voters.pause(self._leader)
        self._ledger.wait_for_more()
        if self._chooser.random() < 0.7:
            self._voters.resume(self._leader)
        else:
            self._voters.kill(self._leader)
            self._voters.start(self._leader)

    def stop_any_briefly(self):
        """For about as long as it takes to be noticed."""
        victims = self._chooser.sample(
            [self._leader, *self._followers], self._chooser.randint(1, 2)
        )
        self._voters.pause(*victims)
        self._linger(2.5)
        self._voters.resume(*victims)

    def strand_entries_and_stop(self):
        self._strand_entries(self._voters.pause, self._voters.resume)

    def strand_entries_and_kill(self):
        self._strand_entries(self._voters.kill, self._voters.start)

    def _strand_entries(self, take_away, bring_back):
        """The leader is left with entries that nobody else has, and must later cut them off."""
        self._voters.pause(*self._followers)
        self._linger(0.4, shortest=0.1)
        take_away(self._leader)
        self._voters.kill(*self._followers)
        self._voters.start(*self._followers)
        self._ledger.wait_for_more()
        bring_back(self._leader)


ROUNDS = [name for name in vars(Round) if not name.startswith("_")]
