"""One Apache Kafka server. As a program, it restarts the one in a folder: kafka_node.py FOLDER"""

import contextlib
import fcntl
import os
import re
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import Ports, programs, wait_until
from harness.processes import is_running, kill_servers_under, servers_under
from java_tools import JARS, JAVA, MAIN_CLASSES, java_tool

# The servers may be of another release than the tools: see docs/apache-kafka.md.
BROKER_JARS = Path(os.environ.get("KAFKA_BROKER_JARS") or JARS)
_CLASS_PATH = f"{BROKER_JARS}/*:/usr/share/java/slf4j-simple.jar"
# The classes that a server loads, already parsed and verified.
_ARCHIVE = BROKER_JARS / "server.jsa"
_LOGGING = {"defaultLogLevel": "warn", "showDateTime": "true", "log.kafka.server": "info"}
_READY = re.compile(r"Kafka Server started|\[KafkaServer id=\d+\] started")

FRUGAL = {
    "controller.listener.names": "CONTROLLER",
    "listener.security.protocol.map": "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT",
    "num.network.threads": 1,
    "num.io.threads": 2,
    "background.threads": 2,
    "log.cleaner.dedupe.buffer.size": 2 << 20,
    "metadata.max.idle.interval.ms": 0,
}


def release():
    """Such as (4, 0)."""
    name = next(BROKER_JARS.glob("kafka_2.*.jar")).name
    return tuple(map(int, re.search(r"-(\d+)\.(\d+)", name).groups()))


def has_kraft():
    return release() >= (4, 0) or os.environ.get("KAFKA_MODE") == "kraft"


class KafkaNode:
    """All it knows is in its folder, so another process can restart it."""

    def __init__(self, folder):
        self.dir = Path(folder)
        self.properties = self.dir / "server.properties"
        self.log_dir = self.dir / "data"
        self._log = self.dir / "broker.log"
        self._log_start = 0

    def configure(self, settings):
        """Adds to its file, where the last value of a key counts."""
        self.dir.mkdir(parents=True, exist_ok=True)
        if not self.properties.exists():
            settings = {"log.dirs": self.log_dir} | settings
        with self.properties.open("a") as file:
            file.writelines(f"{k}={v}\n" for k, v in settings.items() if v is not None)

    def format(self, cluster_id, features=None):
        flags = [f"--feature={name}={level}" for name, level in (features or {}).items()]
        words = ["format", "-t", cluster_id, "-c", self.properties, *flags]
        if BROKER_JARS == JARS:
            java_tool("kafka-storage.sh", *words)
        else:
            programs.run(*JAVA, "-cp", _CLASS_PATH, MAIN_CLASSES["kafka-storage.sh"], *words)

    def pid(self):
        """None when it is down."""
        return next(iter(servers_under(self.dir)), None)

    def launch(self, archive_flag=None):
        assert self.pid() is None, f"{self.dir.name} is running already"
        flags = [f"-Dorg.slf4j.simpleLogger.{key}={value}" for key, value in _LOGGING.items()]
        if has_kraft():
            flags += [archive_flag or f"-XX:SharedArchiveFile={_class_archive()}"]
        words = [*JAVA, *flags, "-cp", _CLASS_PATH, "kafka.Kafka", self.properties]
        with self._log.open("ab") as log:
            self._log_start = log.tell()
            quiet = dict(stdin=subprocess.DEVNULL, stdout=log, stderr=log)
            subprocess.run(["setsid", "--fork", *words], cwd=self.dir, check=True, **quiet)
        wait_until(lambda: self.pid() or self._latest_log(), f"{self.dir.name} to be launched")
        return self

    def wait_until_ready(self):
        pid = self.pid()
        wait_until(
            lambda: _READY.search(self._latest_log()) or not is_running(pid),
            f"{self.dir.name} to start",
            timeout=180,
        )
        assert is_running(pid), f"{self.dir.name} exited:\n{self._latest_log()[-4000:]}"

    def send(self, number):
        """Returns the pid, or None when it is down."""
        pid = self.pid()
        if pid:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)
        return pid

    def stop(self, number=signal.SIGTERM):
        """Returns once the process has ended."""
        pid = self.send(number)
        wait_until(lambda: not is_running(pid), f"{self.dir.name} to end", timeout=180)

    def _latest_log(self):
        return self._log.read_bytes()[self._log_start :].decode(errors="replace")


def _class_archive():
    with _ARCHIVE.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not _ARCHIVE.exists():
            _record_classes()
    return _ARCHIVE


def _record_classes():
    """Has a server that is both broker and controller write the archive as it exits."""
    unfinished = _ARCHIVE.with_suffix(".new")
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(Ports()) as ports:
        broker, controller = (f"127.0.0.1:{ports.take()}" for _ in range(2))
        node = KafkaNode(Path(folder).resolve())
        roles = {
            "process.roles": "broker,controller",
            "node.id": 1,
            "controller.quorum.voters": f"1@{controller}",
            "listeners": f"PLAINTEXT://{broker},CONTROLLER://{controller}",
        }
        node.configure(FRUGAL | roles)
        node.format("Q" * 22)
        try:
            node.launch(f"-XX:ArchiveClassesAtExit={unfinished}").wait_until_ready()
            java_tool("kafka-topics.sh", "--bootstrap-server", broker, "--create", "--topic", "t")
            node.stop()
        finally:
            kill_servers_under(node.dir)
    unfinished.rename(_ARCHIVE)


if __name__ == "__main__":
    restarted = KafkaNode(sys.argv[1])
    restarted.stop()
    restarted.launch()
