"""Steady writers and readers, whose rates a test sets."""

import contextlib
import threading
import time

from harness import wait_until
from harness.librdkafka import Consumer, KafkaException, Producer, TopicPartition
from harness.waiting import DEADLINE

RECORD_BYTES = 1000


def now_ms():
    return int(time.time() * 1000)


def settings_for(cluster, **more):
    own = {key.replace("_", "."): value for key, value in more.items()}
    return {"bootstrap.servers": cluster.bootstrap, "log_level": 0} | own


@contextlib.contextmanager
def repeating(step):
    """Calls `step(seconds since it began)` in a thread, twenty times a second."""
    stopping, failures = threading.Event(), []

    def loop():
        began = time.monotonic()
        try:
            while not stopping.wait(0.05):
                step(time.monotonic() - began)
        except Exception as error:
            failures.append(error)

    thread = threading.Thread(target=loop)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()
    assert not failures


@contextlib.contextmanager
def writing(
    cluster, topic, rate, partitions=1, stamp=now_ms, size=RECORD_BYTES, transactions=False
):
    """Writes `rate` records a second to each partition, under ten keys. `stamp` gives the time."""
    own = {"transactional_id": topic} if transactions else {"enable_idempotence": True}
    producer = Producer(settings_for(cluster, **own))
    if transactions:
        producer.init_transactions(DEADLINE)
    producer.list_topics(topic, DEADLINE)
    value, sent = b"x" * size, 0

    def step(elapsed):
        nonlocal sent
        due = range(sent, int(elapsed * rate))
        if transactions and due:
            producer.begin_transaction()
        for number in due:
            for partition in range(partitions):
                producer.produce(topic, value, str(number % 10), partition, timestamp=stamp())
        if transactions and due:
            producer.commit_transaction(DEADLINE)
        sent += len(due)
        producer.poll(0)

    with repeating(step):
        yield
    assert producer.flush(DEADLINE) == 0


def write_history(cluster, topic, count, seconds, until=0, size=RECORD_BYTES, partition=0):
    """Records stamped evenly over the `seconds` that ended `until` seconds ago."""
    producer = Producer(settings_for(cluster, enable_idempotence=True, batch_num_messages=20))
    first = now_ms() - (seconds + until) * 1000
    for number in range(count):
        stamp = first + (number + 1) * seconds * 1000 // count
        producer.produce(topic, b"h" * size, partition=partition, timestamp=stamp)
    assert producer.flush(DEADLINE) == 0


@contextlib.contextmanager
def reading(cluster, group, topic, rate=None, **settings):
    """A member that commits every 5 s, as clients do by default. `rate` limits its records."""
    own = {"group_id": group, "auto_offset_reset": "earliest"} | settings
    with contextlib.closing(Consumer(settings_for(cluster, **own))) as consumer:
        consumer.subscribe([topic])
        taken, first = 0, None

        def step(elapsed):
            nonlocal taken, first
            due = 1 if first is None else int((elapsed - first) * (rate or 1e9)) - taken
            records = consumer.consume(min(due, 10000), 0.01) if due > 0 else []
            taken += len(records)
            if records and first is None:
                first = elapsed

        with repeating(step):
            yield


def commit_many(cluster, group, partitions, offset):
    """Commits `offset` in each (topic, partition), without joining."""
    offsets = [TopicPartition(topic, index, offset) for topic, index in partitions]
    with contextlib.closing(Consumer(settings_for(cluster, group_id=group))) as consumer:

        def attempt():
            with contextlib.suppress(KafkaException):
                return consumer.commit(offsets=offsets, asynchronous=False)

        wait_until(attempt, "the coordinator")
