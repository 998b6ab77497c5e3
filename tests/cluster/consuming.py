"""Sets up records and consumer groups with librdkafka, and checks them with it."""

import contextlib
import threading

from harness import wait_until
from harness.librdkafka import Consumer, KafkaException, Producer, TopicPartition
from harness.waiting import DEADLINE

QUICK_GROUPS = {"group.initial.rebalance.delay.ms": 0, "offsets.topic.num.partitions": 3}
# With one partition, whose leader coordinates every group.
ONE_COORDINATOR = QUICK_GROUPS | {"offsets.topic.num.partitions": 1}
# Record N of a partition is stamped N minutes after this, which is 2025-01-01T00:00:00Z.
EPOCH_MS = 1_735_689_600_000
# Records with such stamps would be deleted at once.
KEEP = {"retention.ms": -1}


def fill(cluster, topic, counts):
    """Writes counts[i] records to partition i, each in a batch of its own."""
    producer = Producer(_settings(cluster) | {"enable.idempotence": True, "batch.num.messages": 1})
    failures = []
    for partition, count in enumerate(counts):
        for number in range(count):
            producer.produce(
                topic,
                str(number),
                partition=partition,
                timestamp=EPOCH_MS + number * 60_000,
                on_delivery=lambda error, _: error and failures.append(error),
            )
    assert producer.flush(DEADLINE) == 0 and not failures, failures


def commit(cluster, group, topic, offsets):
    """Commits offsets[i] in partition i, without joining."""
    partitions = [TopicPartition(topic, index, offset) for index, offset in enumerate(offsets)]
    _commit(cluster, group, partitions)


def commit_in_all(cluster, group, topics, offset):
    """Commits in partition 0 of each topic."""
    _commit(cluster, group, [TopicPartition(topic, 0, offset) for topic in topics])


def _commit(cluster, group, partitions):
    with contextlib.closing(Consumer(_settings(cluster, group))) as consumer:
        _until_answered(lambda: consumer.commit(offsets=partitions, asynchronous=False))


def committed(cluster, group, topic, partitions):
    """The offsets of the first so many partitions; None where there is none."""
    asked = [TopicPartition(topic, index) for index in range(partitions)]
    with contextlib.closing(Consumer(_settings(cluster, group))) as consumer:
        answers = _until_answered(lambda: consumer.committed(asked, DEADLINE))
    return [each.offset if each.offset >= 0 else None for each in answers]


@contextlib.contextmanager
def member_of(cluster, group, topic, settings=None):
    """A member that has been assigned its partitions, and commits nothing."""
    own = {"client.id": "reader", "enable.auto.commit": False} | (settings or {})
    assigned, leaving = threading.Event(), threading.Event()
    with contextlib.closing(Consumer(_settings(cluster, group) | own)) as consumer:
        consumer.subscribe([topic], on_assign=lambda *_: assigned.set())

        def keep_polling():
            while not leaving.is_set():
                consumer.poll(0.05)

        thread = threading.Thread(target=keep_polling)
        thread.start()
        try:
            assert assigned.wait(DEADLINE), f"no assignment in group {group}"
            yield
        finally:
            leaving.set()
            thread.join()


def _settings(cluster, group=None):
    return {"bootstrap.servers": cluster.bootstrap, "log_level": 0} | (
        {"group.id": group} if group else {}
    )


def _until_answered(call):
    def attempt():
        try:
            return call()
        except KafkaException as error:
            raise AssertionError(error) from error

    return wait_until(attempt, "the coordinator")
