import json
import subprocess

from harness import programs
from harness.schemas import has_schema, validate
from harness.waiting import DEADLINE, wait_until

# For doctor: how full this machine's disk is has no bearing on a test.
IGNORE_OWN_DISK = ("--ignore", "disk_nearly_full,disk_filling")


class Client:
    """The tools and kcat, pointed at one cluster. Options are those of programs.run()."""

    def __init__(self, bootstrap, env=None):
        self.bootstrap = bootstrap
        self.env = {"REGENT_BOOTSTRAP_SERVER": bootstrap} | (env or {})
        self.expected_findings = []  # Codes that doctor() leaves out.
        self._spawned = []

    def point_at(self, bootstrap):
        self.bootstrap = self.env["REGENT_BOOTSTRAP_SERVER"] = bootstrap

    def run(self, *words, env=None, **options):
        """Any program or script, with $REGENT_BOOTSTRAP_SERVER set."""
        return programs.run(*words, env=self.env | (env or {}), **options)

    def regent(self, *words, **options):
        return self.run(programs.BIN / "regent", *words, **options)

    def json(self, command, *words, schema=None, **options):
        """Runs with --output json, and validates against the command's schema or the error's."""
        document = json.loads(self.regent(command, *words, "--output", "json", **options).stdout)
        schema = schema or ("error" if "error" in document else command)
        return validate(document, schema) if "." in schema or has_schema(schema) else document

    def doctor(self, *words, **options):
        """Its JSON report."""
        expected = [word for code in self.expected_findings for word in ("--ignore", code)]
        return self.json("doctor", *IGNORE_OWN_DISK, *expected, *words, **options)

    def twin(self, name, *words, **options):
        """A kafka-*.sh script, with --bootstrap-server added."""
        script = programs.KAFKA_BIN / name
        return self.run(script, "--bootstrap-server", self.bootstrap, *words, **options)

    def spawn(self, *words, env=None, stdin=subprocess.DEVNULL):
        """Starts a program and returns its Popen. It is killed when the client closes."""
        process = subprocess.Popen(
            [str(word) for word in words],
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            env=programs.environment(**(self.env | (env or {}))),
        )
        self._spawned.append(process)
        return process

    def close(self):
        for process in self._spawned:
            process.kill()
            process.wait()

    def create_topic(self, topic, partitions=1, replicas=None, assignment=None, configs=None):
        """`assignment` is Kafka's "1:2,2:3", or a list of replica lists."""
        if isinstance(assignment, list):
            assignment = ",".join(":".join(map(str, brokers)) for brokers in assignment)
        words = ["--replica-assignment", assignment] if assignment else ["--partitions", partitions]
        if replicas:
            words += ["--replication-factor", replicas]
        for key, value in (configs or {}).items():
            words += ["--config", f"{key}={value}"]
        self.regent("topics", "--create", "--topic", topic, *words)

    def snapshot(self):
        return json.loads(self.regent("snapshot", "--quick").stdout)

    def wait_for_snapshot(self, condition, what="the cluster", timeout=DEADLINE):
        """Returns the first snapshot that is not stale and satisfies `condition`."""

        def attempt():
            snapshot = self.snapshot()
            assert not snapshot["stale"] and condition(snapshot), _outline(snapshot)
            return snapshot

        return wait_until(attempt, what, timeout)

    def controller(self):
        """Waits until there is one."""
        return self.wait_for_snapshot(lambda s: s["controller"] != -1, "a controller")["controller"]

    def partitions(self, topic):
        return [each for each in self.snapshot()["partitions"] if each["topic"] == topic]

    def partition(self, topic, index=0):
        return _find_partition(self.snapshot(), topic, index)

    def wait_for_partition(self, topic, index=0, where=None, timeout=DEADLINE, **fields):
        """Waits for `where(partition)` and for fields such as leader=2; a set ignores order."""

        def matches(snapshot):
            state = _find_partition(snapshot, topic, index)
            return (where is None or where(state)) and all(
                (set(state[key]) if isinstance(value, set) else state[key]) == value
                for key, value in fields.items()
            )

        snapshot = self.wait_for_snapshot(matches, f"{topic}-{index} {fields or ''}", timeout)
        return _find_partition(snapshot, topic, index)

    def wait_for_broker(self, broker, state):
        self.wait_for_snapshot(
            lambda s: any(b["id"] == broker and b["state"] == state for b in s["brokers"]),
            f"broker {broker} to be {state}",
        )

    def wait_in_sync(self):
        """Until every partition has a leader and all its replicas in the ISR."""
        return self.wait_for_snapshot(
            lambda s: all(
                p["leader"] != -1 and set(p["isr"]) == set(p["replicas"]) for p in s["partitions"]
            ),
            "full ISRs",
        )

    def produce(self, topic, values, partition=0, acks="all", settings=None, **options):
        """Writes a record for each value with kcat. `settings` are librdkafka's."""
        settings = {"acks": acks, "message.timeout.ms": int(DEADLINE * 1000)} | (settings or {})
        if acks == "all":
            settings.setdefault("enable.idempotence", "true")
        lines = "".join(f"{value}\n" for value in values)
        return self._kcat(["-P", "-t", topic, "-p", partition], settings, stdin=lines, **options)

    def consume(self, topic, partition=0):
        """Every committed value of a partition, as text."""
        return [value for _, _, value in self.records(topic, partition)]

    def records(self, topic, partition=None):
        """(partition, offset, value) of every committed record, read with kcat."""
        words = ["-C", "-t", topic, "-o", "beginning", "-e", "-q", "-f", r"%p %o %s\n"]
        if partition is not None:
            words += ["-p", partition]
        output = self._kcat(words, {"fetch.wait.max.ms": 10}, timeout=DEADLINE).stdout
        fields = (line.split(" ", 2) for line in output.splitlines())
        return [(int(index), int(offset), value) for index, offset, value in fields]

    def _kcat(self, words, settings, **options):
        flags = [word for key, value in settings.items() for word in ("-X", f"{key}={value}")]
        # -E: carry on when a bootstrap broker is down.
        return self.run("kcat", "-E", "-b", self.bootstrap, *words, *flags, **options)


def _find_partition(snapshot, topic, index):
    for each in snapshot["partitions"]:
        if (each["topic"], each["partition"]) == (topic, index):
            return each
    raise AssertionError(f"there is no partition {topic}-{index}")


def _outline(snapshot):
    keys = ("topic", "partition", "leader", "replicas", "isr")
    return {
        "stale": snapshot["stale"],
        "controller": snapshot["controller"],
        "brokers": {each["id"]: each["state"] for each in snapshot["brokers"]},
        "partitions": [{key: each[key] for key in keys} for each in snapshot["partitions"][:20]],
    }
