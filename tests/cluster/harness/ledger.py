import itertools
import logging
import threading
import time
from collections import Counter

from harness.client import Client
from harness.librdkafka import KafkaException, Producer
from harness.waiting import DEADLINE, wait_until


class Ledger:
    """Writes numbered records in the background, and remembers which were acknowledged.

    The producer is idempotent and uses acks=all. It sends `rate` records a second, dealt over the
    first `partitions` of a topic that nothing else writes to. `settings` are librdkafka's.

        with Ledger(cluster.bootstrap, "orders") as ledger:
            cluster.kill(1)
            ledger.wait_for_more()
        ledger.verify()
    """

    def __init__(self, bootstrap, topic, partitions=1, rate=200, size=0, settings=None):
        self.topic = topic
        self.acknowledged = {}  # number -> (partition, offset)
        self.failures = []  # (number, error)
        self.longest_wait = 0.0  # seconds from a write to its acknowledgement
        self._bootstrap = bootstrap
        self._partitions = partitions
        self._rate = rate
        self._size = size
        self._sent = 0
        self._newest_acknowledged = [-1] * partitions
        self._stopping = threading.Event()
        self._producer = Producer(
            {
                "bootstrap.servers": bootstrap,
                "acks": "all",
                "enable.idempotence": True,
                "message.timeout.ms": int(DEADLINE * 1000),
                "reconnect.backoff.max.ms": 500,
                "topic.metadata.refresh.interval.ms": 1000,
                "logger": logging.getLogger("ledger"),
            }
            | (settings or {})
        )
        self._thread = threading.Thread(target=self._write, daemon=True)

    def __enter__(self):
        return self.start()

    def __exit__(self, error_type, *_):
        self.stop(flush=error_type is None)
        if error_type is not None:
            # A failure's traceback would keep it alive, to create its topic in a later cluster.
            del self._producer

    def start(self):
        """Returns once every partition has acknowledged a record."""
        self._thread.start()
        try:
            self.wait_for_more(1)
        except BaseException:
            self.stop(flush=False)
            raise
        return self

    def wait_for_more(self, count=20):
        """Waits until each partition has acknowledged `count` records sent from now on."""
        goal = self._sent + (count - 1) * self._partitions

        def reached():
            assert min(self._newest_acknowledged) >= goal, (
                f"{len(self.acknowledged)} of {self._sent} acknowledged; {self.failures[:3]}"
            )
            return True

        wait_until(reached, f"writes to {self.topic}")

    def stop(self, flush=True):
        self._stopping.set()
        self._thread.join()
        if flush:
            unsettled = self._producer.flush(DEADLINE + 5)
            assert unsettled == 0, f"{unsettled} writes were neither acknowledged nor failed"

    def verify(self):
        """Stops, reads the topic, and asserts: nothing lost, nothing twice, all in order."""
        self.stop()
        assert not self.failures, f"writes failed: {self.failures[:5]}"
        assert self.acknowledged, "nothing was acknowledged"
        records = self._read(Client(self._bootstrap))
        places = {number: (partition, offset) for partition, offset, number in records}

        lost = sorted(set(self.acknowledged) - set(places))
        assert not lost, f"{len(lost)} acknowledged records are lost: {lost[:10]}"
        repeated = [n for n, count in Counter(n for _, _, n in records).items() if count > 1]
        assert not repeated, f"{len(repeated)} records are there twice: {repeated[:10]}"
        # A retry that the broker recognises late is acknowledged without an offset.
        moved = [n for n, at in self.acknowledged.items() if at[1] >= 0 and places[n] != at]
        assert not moved, f"records are not at their acknowledged offsets: {moved[:10]}"
        for before, after in itertools.pairwise(sorted(records)):
            assert before[0] != after[0] or before[2] < after[2], f"out of order: {before} {after}"

    def _read(self, client):
        def attempt():
            return [(p, o, int(value.rstrip("."))) for p, o, value in client.records(self.topic)]

        # A new leader may take a moment to raise its high watermark to what was acknowledged.
        deadline = time.monotonic() + DEADLINE / 4
        records = attempt()
        while self.acknowledged.keys() - {n for _, _, n in records} and time.monotonic() < deadline:
            records = attempt()
        return records

    def _write(self):
        began = time.monotonic()
        while not self._stopping.is_set():
            self._producer.poll(0.005)
            due = (time.monotonic() - began) * self._rate
            try:
                while self._sent <= due:
                    self._send(self._sent)
                    self._sent += 1
            except BufferError:
                continue
            except KafkaException as error:
                self.failures.append((self._sent, error))
                return

    def _send(self, number):
        partition = number % self._partitions
        sent_at = time.monotonic()

        def settled(error, message):
            if error:
                self.failures.append((number, error))
                return
            offset = message.offset()
            self.acknowledged[number] = (partition, -1 if offset is None else offset)
            self._newest_acknowledged[partition] = number
            self.longest_wait = max(self.longest_wait, time.monotonic() - sent_at)

        value = str(number).ljust(self._size, ".")
        self._producer.produce(self.topic, value, partition=partition, on_delivery=settled)
