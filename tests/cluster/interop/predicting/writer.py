import itertools
import threading
from collections import defaultdict

from harness.librdkafka import Producer
from harness.waiting import DEADLINE, wait_until

_INTERVAL = 0.2


class Writer:
    """Writes to partitions with acks=all until closed, and remembers what was acknowledged.

    Unlike harness.Ledger it expects writes to fail, since partitions go offline on purpose.
    """

    def __init__(self, bootstrap, names, kibibytes):
        self.names = names
        self._acknowledged = defaultdict(set)
        self._numbers = itertools.count()
        self._stopping = threading.Event()
        self._producer = Producer(
            {
                "bootstrap.servers": bootstrap,
                "acks": "all",
                "batch.size": 16384,
                "request.timeout.ms": 3000,
                "socket.timeout.ms": 4000,
                "message.timeout.ms": 10000,
                "reconnect.backoff.max.ms": 500,
                "topic.metadata.refresh.interval.ms": 1000,
                "log_level": 0,
            }
        )
        wait_until(lambda: self._fill(kibibytes), "the first records to be taken", 3 * DEADLINE)
        self._thread = threading.Thread(target=self._write, daemon=True)
        self._thread.start()

    def count(self):
        return sum(len(self._acknowledged[name]) for name in self.names)

    def check(self, client, name):
        """For a partition that takes writes, so that all it has acknowledged can be read."""
        acknowledged = self._acknowledged[name].copy()
        # Acknowledged after the others, so once it is, the high watermark is past them.
        client.produce(name[0], ["fence"], name[1], settings={"enable.idempotence": "false"})
        lost = acknowledged - {value.rstrip(".") for value in client.consume(*name)}
        assert not lost, f"{name} has lost {len(lost)} of {len(acknowledged)} acknowledged records"

    def close(self):
        self._stopping.set()
        self._thread.join()
        self._producer.purge()
        self._producer.flush(1)

    def _fill(self, kibibytes):
        """Brokers that have only just started may not take everything before it times out."""
        for name in self.names:
            for _ in range(kibibytes - len(self._acknowledged[name])):
                self._send(name, 1024)
        self._producer.flush(DEADLINE)
        return self.count() == kibibytes * len(self.names)

    def _write(self):
        while not self._stopping.wait(_INTERVAL):
            for name in self.names:
                self._send(name, 0)
            self._producer.poll(0)

    def _send(self, name, size):
        number = str(next(self._numbers))

        def settled(error, _):
            if not error:
                self._acknowledged[name].add(number)

        value = number.ljust(size, ".")
        self._producer.produce(name[0], value, partition=name[1], on_delivery=settled)
