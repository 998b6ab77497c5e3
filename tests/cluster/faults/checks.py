"""What must hold besides the producer's ledger."""

import subprocess

from harness import wait_until
from harness.segments import stored_bytes


class LiveReader:
    """A librdkafka consumer that follows the topic through every fault, taking notes."""

    def __init__(self, bed, topic):
        self._notes = bed.dir / "consumed.txt"
        self._errors = bed.dir / "consumer.log"
        settings = {
            # Losing its place must show, not be mended.
            "auto.offset.reset": "error",
            "check.crcs": "true",
            "socket.timeout.ms": 3000,
            "reconnect.backoff.max.ms": 500,
            "topic.metadata.refresh.interval.ms": 1000,
        }
        words = ["kcat", "-C", "-E", "-u", "-q", "-b", bed.bootstrap, "-t", topic]
        words += ["-o", "beginning", "-f", r"%p %o %s\n"]
        words += [f"-X{key}={value}" for key, value in settings.items()]
        with self._notes.open("w") as notes, self._errors.open("w") as errors:
            self._process = subprocess.Popen(
                words, stdin=subprocess.DEVNULL, stdout=notes, stderr=errors
            )

    def close(self):
        self._process.kill()
        self._process.wait()

    def check_running(self):
        assert self._process.poll() is None, f"the consumer quit: {self._errors.read_text()[-999:]}"

    def verify(self, records):
        """It was given exactly `records`, the final (partition, offset, value)s, each in turn."""
        self.check_running()
        wait_until(lambda: len(self._lines()) >= len(records), "the consumer to reach the end")
        # The sort is stable, so it keeps each partition in the order of delivery.
        given = sorted(self._lines(), key=lambda line: int(line.split()[0]))
        expected = ["{} {} {}".format(*record) for record in sorted(records)]
        for got, wanted in zip(given, expected, strict=False):
            assert got == wanted, f"the consumer got {got[:30]!r} in place of {wanted[:30]!r}"
        assert len(given) == len(expected), f"the consumer got {len(given)} of {len(expected)}"

    def _lines(self):
        return self._notes.read_text().split("\n")[:-1]


def wait_replicas_agree(bed, whole):
    """Compares the segment files byte for byte: `whole`, or as far as each pair both reach."""

    def agree():
        for partition in bed.snapshot()["partitions"]:
            name = "{topic}-{partition}".format(**partition)
            logs = {n: stored_bytes(bed.brokers[n].log_dir, name) for n in partition["replicas"]}
            longest = max(logs, key=lambda broker: len(logs[broker]))
            for broker, log in logs.items():
                same = log == logs[longest] if whole else logs[longest].startswith(log)
                assert log and same, (
                    f"{name}: broker {broker} ({len(log)} bytes) differs from broker {longest} "
                    f"({len(logs[longest])} bytes) at byte {_first_difference(log, logs[longest])}"
                )
        return True

    wait_until(agree, "identical replicas")


def check_no_risky_election(bed):
    """At most one copy was ever damaged, so no election should have had to risk a loss."""
    events = bed.json("history")["events"]
    assert events, "the history is empty"
    risky = [event for event in events if event["possible_loss"]]
    assert not risky, f"elections that may have lost records: {risky[:3]}"


def _first_difference(one, other):
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))
