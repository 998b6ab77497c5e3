"""Three brokers of Regent or of Apache Kafka, behind the same methods."""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from harness import BIN, Ports, ZooKeeper
from harness.programs import BUILD

from process_usage import cpu_seconds, exact_cpu_seconds, resident_bytes

BROKERS = (1, 2, 3)
_CLIENT = BUILD / "test-bin" / "bench_client"
# docs/performance.md says how to measure beside another release than the tests' own.
_KAFKA_JARS = Path(os.environ.get("KAFKA_BENCH_JARS") or BUILD / "kafka-jars").resolve()
KAFKA_CLASS_PATH = f"{_KAFKA_JARS}/*:/usr/share/java/slf4j-simple.jar"

_COMMON = {
    "default.replication.factor": 3,
    "min.insync.replicas": 2,
    # Or an election that is being timed could be held by the cluster itself.
    "auto.leader.rebalance.enable": "false",
}
# What Kafka's own scripts give a JVM.
_JAVA = [
    *("java", "-server", "-XX:+UseG1GC", "-XX:MaxGCPauseMillis=20"),
    *("-XX:InitiatingHeapOccupancyPercent=35", "-XX:+ExplicitGCInvokesConcurrent"),
    *("-XX:MaxInlineLevel=15", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"),
    *("-cp", KAFKA_CLASS_PATH),
]


class Contender:
    """Brokers 1 to 3 are configured but not launched. Closing ends them and deletes their data."""

    keep_in = None

    def __init__(self):
        self._cleanup = contextlib.ExitStack()
        self.dir = Path(tempfile.mkdtemp(prefix="regent-bench-", dir=self.keep_in)).resolve()
        if not self.keep_in:
            self._cleanup.callback(shutil.rmtree, self.dir)
        self.ports = self._cleanup.enter_context(contextlib.closing(Ports()))
        self._first_ports = {broker: self.ports.take(2) for broker in (*BROKERS, 4)}
        self._processes = {}

    def __enter__(self):
        with contextlib.ExitStack() as failure:
            failure.push(self)
            self._prepare()
            for broker in BROKERS:
                self.configure(broker)
            failure.pop_all()
        return self

    def __exit__(self, *_):
        self._cleanup.close()
        os.sync()

    def address(self, broker, second_port=False):
        return f"127.0.0.1:{self._first_ports[broker] + second_port}"

    def configure(self, broker):
        settings = _COMMON | {"log.dirs": self.dir / f"data-{broker}"} | self._settings(broker)
        self._file(broker).write_text("".join(f"{k}={v}\n" for k, v in settings.items()))

    def launch(self, *brokers):
        for broker in brokers:
            with (self.dir / f"{broker}.log").open("ab") as log:
                self._processes[broker] = self.spawn(self._command(broker), stdout=log, stderr=log)

    def start(self):
        """Launches the brokers, and returns when they have acknowledged a write to `first`."""
        self.launch(*BROKERS)
        self.client("create", topic="first")
        self.client("write-to-all", topic="first")

    def warm_up(self, most_seconds=30):
        """Writes and reads until a JVM's compilers take under a tenth of the brokers' CPU.

        Returns their share in the last round, which for Regent is also the first.
        """
        while True:
            began = time.monotonic()
            compiling, running = self._compiler_seconds(), sum(self.cpu_seconds())
            topic = {"topic": "warm", "partitions": 12}
            self.client("create", **topic)
            self.client("produce", **topic, records=200_000)
            self.client("produce", **topic, records=500_000, size=100)
            self.client("produce", **topic, records=40_000, rate=20_000)
            self.client("consume", **topic, records=740_000)
            share = (self._compiler_seconds() - compiling) / (sum(self.cpu_seconds()) - running)
            most_seconds -= time.monotonic() - began
            self.delete("warm")
            if share < 0.1 or most_seconds <= 0:
                return share

    def delete(self, topic):
        """Also waits for the files to go and the disk to rest, which would slow what follows."""
        self.client("delete", topic=topic)
        deadline = time.monotonic() + 60
        doomed = f"data-*/{topic}-[0-9]*", "data-*/*.deleted"
        while any(any(self.dir.glob(each)) for each in doomed) and time.monotonic() < deadline:
            time.sleep(0.1)
        os.sync()

    def signal(self, broker, number):
        """Returns when the process has ended, if the signal ends it."""
        self._processes[broker].send_signal(number)
        if number in (signal.SIGKILL, signal.SIGTERM):
            self._processes.pop(broker).wait()

    def controller(self, via=BROKERS):
        return self.client("controller", via)["controller"]

    def client(self, command, via=BROKERS, **flags):
        """Runs tests/bench/client. Its admin requests go to the first of `via`."""
        words = self.client_words(command, via, **flags)
        return json.loads(subprocess.run(words, check=True, stdout=subprocess.PIPE).stdout)

    def client_words(self, command, via=BROKERS, **flags):
        flags["brokers"] = ",".join(map(self.address, via))
        return [_CLIENT, *(f"-{name}={value}" for name, value in flags.items()), command]

    def spawn(self, words, **options):
        """The process is killed when the contender closes."""
        process = subprocess.Popen([str(word) for word in words], cwd=self.dir, **options)
        self._cleanup.callback(process.wait)
        self._cleanup.callback(process.kill)
        return process

    def cpu_seconds(self):
        """Of each running broker."""
        return [exact_cpu_seconds(self._processes[broker].pid) for broker in BROKERS]

    def resident_bytes(self, field="VmRSS"):
        """Of the largest broker. VmHWM is the peak."""
        return max(resident_bytes(self._proc(broker), field) for broker in BROKERS)

    def forget_peak_memory(self):
        for broker in BROKERS:
            (self._proc(broker) / "clear_refs").write_text("5")

    def _compiler_seconds(self):
        threads = (thread for broker in BROKERS for thread in self._proc(broker).glob("task/*"))
        seconds = 0
        for thread in threads:
            with contextlib.suppress(OSError):
                if "CompilerThre" in (thread / "comm").read_text():
                    seconds += cpu_seconds(thread)
        return seconds

    def _proc(self, broker):
        return Path(f"/proc/{self._processes[broker].pid}")

    def _file(self, broker):
        return self.dir / f"{broker}.properties"

    def _prepare(self):
        """Starts what the brokers need."""


class Regent(Contender):
    def __init__(self, store):
        super().__init__()
        self._store = store

    def tool(self, *words):
        return [BIN / "regent", *words, "--bootstrap-server", self.address(1)]

    def describe_words(self):
        return self.tool("topics", "--describe")

    def false_alarms(self):
        """How often a running broker was marked down, or a running controller replaced."""
        return len(re.findall(r"missed_heartbeats|no longer the controller", self._logs()))

    def late_ticks(self):
        """In seconds, each time that a broker's loop was held up for over a heartbeat interval."""
        return [int(ms) / 1000 for ms in re.findall(r"loop was held up for (\d+) ms", self._logs())]

    def _logs(self):
        return "".join(file.read_text() for file in self.dir.glob("?.log"))

    def _prepare(self):
        if self._store == "zookeeper":
            server = ZooKeeper(self.dir / "zookeeper", self.ports.take())
            self._cleanup.callback(server.close)
            self._store_settings = {"zookeeper.connect": server.start().address}
        elif self._store == "quorum":
            voters = ",".join(f"{broker}@{self.address(broker)}" for broker in BROKERS)
            self._store_settings = {"controller.quorum.voters": voters}
        else:
            self._store_settings = {"regent.metadata.dir": self.dir / "metadata"}

    def _settings(self, broker):
        return self._store_settings | {
            "broker.id": broker,
            "listeners": f"PLAINTEXT://{self.address(broker)}",
            "regent.admin.listener": self.address(broker, second_port=True),
        }

    def _command(self, broker):
        return [BIN / "regent-broker", self._file(broker)]


class Kafka(Contender):
    """KRaft, with brokers 1 to 3 as the controllers too."""

    def __init__(self, session_timeout_ms=None):
        super().__init__()
        self._detection = {}
        if session_timeout_ms:
            self._detection = {
                "broker.session.timeout.ms": session_timeout_ms,
                "broker.heartbeat.interval.ms": session_timeout_ms // 5,
                "controller.quorum.fetch.timeout.ms": session_timeout_ms,
                "controller.quorum.request.timeout.ms": session_timeout_ms,
                "controller.quorum.election.timeout.ms": session_timeout_ms // 2,
                "controller.quorum.election.backoff.max.ms": session_timeout_ms // 2,
                "replica.fetch.backoff.ms": 100,
            }

    def describe_words(self):
        tool = [*_JAVA, "-Xmx256m", "org.apache.kafka.tools.TopicCommand"]
        return [*tool, "--describe", "--bootstrap-server", self.address(1)]

    def configure(self, broker):
        super().configure(broker)
        tool = [*_JAVA, "-XX:TieredStopAtLevel=1", "kafka.tools.StorageTool"]
        words = [*tool, "format", "-t", "Q" * 22, "-c", self._file(broker)]
        subprocess.run(words, check=True, stdout=subprocess.DEVNULL)

    def _settings(self, broker):
        listeners = f"PLAINTEXT://{self.address(broker)}"
        if broker in BROKERS:
            listeners += f",CONTROLLER://{self.address(broker, second_port=True)}"
        voters = ",".join(f"{n}@{self.address(n, second_port=True)}" for n in BROKERS)
        return self._detection | {
            "node.id": broker,
            "process.roles": "broker,controller" if broker in BROKERS else "broker",
            "listeners": listeners,
            "controller.listener.names": "CONTROLLER",
            "controller.quorum.voters": voters,
            # So that a deleted topic is gone before the next run.
            "log.segment.delete.delay.ms": 1000,
            "log.initial.task.delay.ms": 1000,
        }

    def _command(self, broker):
        return [*_JAVA, "-Xmx1G", "-Xms1G", "kafka.Kafka", self._file(broker)]
