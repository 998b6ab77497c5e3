"""Single servers, for tests that `regent local` cannot set up."""

import contextlib
import http.client
import json
import signal
import socket
import subprocess
from pathlib import Path

from harness import programs
from harness.waiting import DEADLINE, wait_until


class _Server:
    def __init__(self, folder, log_name):
        self.dir = Path(folder)
        self.dir.mkdir(parents=True, exist_ok=True)
        self.process = None
        self._log = self.dir / log_name
        self._log_start = 0

    def log(self):
        """What the latest run has printed."""
        return self._log.read_bytes()[self._log_start :].decode(errors="replace")

    def wait_for_exit(self):
        return self.process.wait(DEADLINE)

    def stop(self):
        """SIGTERM. Returns the exit code."""
        self.process.terminate()
        return self.wait_for_exit()

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    close = kill

    def pause(self):
        self.process.send_signal(signal.SIGSTOP)

    def resume(self):
        self.process.send_signal(signal.SIGCONT)

    def _launch(self, words, env=None):
        with self._log.open("ab") as log:
            self._log_start = log.tell()
            self.process = subprocess.Popen(
                [str(word) for word in words],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self.dir,
                env=programs.environment(**(env or {})),
            )

    def _wait_for(self, ready):
        wait_until(lambda: self.process.poll() is not None or ready(), f"{self.dir.name} to start")
        assert self.process.poll() is None, f"{self.dir.name} exited:\n{self.log()}"
        return self


class BrokerProcess(_Server):
    """One regent-broker with its file and data in `folder`.

    It listens on `port`, and on `port + 1` for the admin API. `prefix` goes before the command, and
    must exec it.
    """

    READY = "Kafka Server started"

    def __init__(self, folder, port, settings=None, host="127.0.0.1", prefix=()):
        super().__init__(folder, "broker.log")
        self.address = f"{host}:{port}"
        self.admin_url = f"http://{host}:{port + 1}"
        self.properties = self.dir / "server.properties"
        self.bin = programs.BIN
        self._prefix = list(prefix)
        settings = {
            "listeners": f"PLAINTEXT://{self.address}",
            "regent.admin.listener": f"{host}:{port + 1}",
            "log.dirs": self.dir / "data",
        } | (settings or {})
        self.log_dir = self.dir / settings["log.dirs"]
        self.properties.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))

    def start(self, *words, wait=True, env=None):
        self._launch([*self._prefix, self.bin / "regent-broker", self.properties, *words], env)
        return self.wait_until_ready() if wait else self

    def wait_until_ready(self):
        return self._wait_for(lambda: self.READY in self.log())

    def call(self, method, path, body=None, timeout=10):
        """(status, document) from the admin API, or (None, why it did not answer)."""
        address = self.admin_url.removeprefix("http://")
        headers = {"Content-Type": "application/json"} if body else {}
        try:
            with contextlib.closing(http.client.HTTPConnection(address, timeout=timeout)) as link:
                link.request(method, path, body and json.dumps(body), headers)
                response = link.getresponse()
                return response.status, json.loads(response.read())
        except (OSError, http.client.HTTPException) as error:
            return None, error


def start_together(brokers):
    """None is waited for until all are launched, since they may need each other to get ready."""
    for broker in [each.start(wait=False) for each in brokers]:
        broker.wait_until_ready()


class ZooKeeper(_Server):
    """A ZooKeeper server from Debian's package."""

    _MAIN = "org.apache.zookeeper.server.ZooKeeperServerMain"

    def __init__(self, folder, port, host="127.0.0.1"):
        super().__init__(folder, "zookeeper.log")
        self.address = f"{host}:{port}"
        self._endpoint = (host, port)
        (self.dir / "zoo.cfg").write_text(
            f"dataDir={self.dir / 'data'}\nclientPortAddress={host}\nclientPort={port}\n"
            "admin.enableServer=false\ntickTime=100\nmaxSessionTimeout=60000\nmaxClientCnxns=0\n"
        )

    def start(self):
        self.launch()
        return self._wait_for(self.mode)

    def launch(self):
        flags = ["-Xmx128m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"]
        jar = "/usr/share/java/zookeeper.jar"
        self._launch(["java", *flags, "-cp", jar, self._MAIN, self.dir / "zoo.cfg"])

    def mode(self):
        """One of "leader", "follower" and "standalone", or None while it does not serve."""
        try:
            with socket.create_connection(self._endpoint, timeout=2) as connection:
                connection.sendall(b"srvr")
                lines = connection.makefile().read().splitlines()
        except OSError:
            return None
        return next((line.split()[1] for line in lines if line.startswith("Mode:")), None)
