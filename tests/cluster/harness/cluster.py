import json
import os
import signal
from pathlib import Path

import pytest

from harness import programs
from harness.owned_cluster import OwnedCluster
from harness.processes import is_running, servers_under
from harness.segments import segment_files, stored_bytes
from harness.waiting import wait_until

# A loaded machine can stall a broker for longer than the default session timeout.
PATIENT = {"broker.session.timeout.ms": 6000}

on_every_store = pytest.mark.parametrize("store", ["embedded", "zookeeper", "quorum"])


class Cluster(OwnedCluster):
    """A cluster of `regent local up`. Brokers are named by id.

    `settings` go into every broker's file, on top of PATIENT; None removes one. `racks` are dealt
    to the brokers in turn. `snapshot` is a file to rehearse.
    """

    def __init__(
        self, folder, brokers=3, store="embedded", settings=None, racks=None, snapshot=None
    ):
        super().__init__(folder, {"REGENT_STOP_UNDER": Path(folder).resolve()})
        words = ["--base-port", self.ports.base, "--metadata", store]
        words += ["--from-snapshot", snapshot] if snapshot else ["--brokers", brokers]
        if racks:
            words += ["--racks", ",".join(racks)]
        try:
            self.up(*words, *_set_flags(PATIENT | (settings or {})))
        except BaseException:
            self.close()
            raise

    def local(self, action, *words, **options):
        """Runs `regent local ACTION --dir DIR ...`."""
        return programs.regent("local", action, "--dir", self.dir, *words, **options)

    def status(self):
        return json.loads(self.local("status", "--output", "json").stdout)

    def up(self, *words):
        self.local("up", *words)
        self._refresh()

    def down(self):
        self.local("down")

    def start(self, broker, settings=None, rack=None):
        """Returns once it is registered. A new id adds a broker."""
        words = _set_flags(settings or {}) + (["--rack", rack] if rack else [])
        self.local("start", "--broker", broker, *words)
        self._refresh()

    def stop(self, broker):
        """SIGTERM. Returns once the process has ended."""
        self.local("stop", "--broker", broker)

    def restart(self, broker):
        self.local("restart", "--broker", broker)

    def kill(self, *brokers):
        """SIGKILL, to all of them at once. Returns once the processes have ended."""
        pids = self._signal(brokers, signal.SIGKILL)
        wait_until(lambda: not any(map(is_running, pids)), "killed brokers to end")

    def pause(self, *brokers):
        self._signal(brokers, signal.SIGSTOP)

    def resume(self, *brokers):
        self._signal(brokers, signal.SIGCONT)

    def broker_ids(self):
        return [each["id"] for each in self.status()["brokers"]]

    def pid(self, broker):
        """None when it is down."""
        return self._broker(broker)["pid"]

    def wait_for_exit(self, broker):
        """The process outlives its ports by a moment, and only those can be seen from outside."""
        wait_until(lambda: self.pid(broker) is None, f"broker {broker}'s process to end")

    def zookeeper_pid(self):
        return next(iter(servers_under(self.dir / "zookeeper")), None)

    def address(self, broker):
        """host:port of its Kafka listener."""
        return self._broker(broker)["address"]

    def admin_url(self, broker):
        return self._broker(broker)["admin_url"]

    def log_dir(self, broker):
        return Path(self._broker(broker)["log_dir"])

    def segments(self, broker, topic):
        """The files of the topic's partition 0, oldest first."""
        return segment_files(self.log_dir(broker), f"{topic}-0")

    def stored(self, broker, topic):
        """The bytes of those files."""
        return stored_bytes(self.log_dir(broker), f"{topic}-0")

    def properties(self, broker):
        return self.dir / f"broker-{broker}" / "server.properties"

    def log(self, broker):
        """What the broker has printed, over all its runs."""
        return (self.dir / f"broker-{broker}" / "broker.log").read_text(errors="replace")

    def _refresh(self):
        status = self.status()
        self.cluster_id = status["cluster_id"]
        self.point_at(status["bootstrap_server"])

    def _broker(self, broker):
        return {each["id"]: each for each in self.status()["brokers"]}[broker]

    def _signal(self, brokers, number):
        pids = [self.pid(broker) for broker in brokers]
        assert None not in pids, f"not all of the brokers {brokers} are running"
        for pid in pids:
            os.kill(pid, number)
        return pids


def _set_flags(settings):
    pairs = [f"{key}={value}" for key, value in settings.items() if value is not None]
    return [word for pair in pairs for word in ("--set", pair)]
