"""One small application, written on each client library, runs against Regent.

The programs in clients/ take an action and the bootstrap servers:

    produce BOOTSTRAP TOPIC CODEC     writes a record for each KEY:VALUE line of stdin, where an
                                      empty value is null; succeeds if all are acknowledged
    consume BOOTSTRAP TOPIC PROTOCOL  reads and commits in a group named after the topic, printing
                                      PARTITION OFFSET KEY VALUE headers, until it is killed
    transact BOOTSTRAP                starts a transactional producer
    acls BOOTSTRAP                    lists the ACLs, or adds one
"""

import contextlib
import itertools
import re
import subprocess
import threading
from collections import namedtuple
from pathlib import Path

import pytest
from consuming import ONE_COORDINATOR
from harness import Cluster, programs, wait_until
from harness.librdkafka import Consumer, TopicPartition
from harness.segments import CODECS, codecs_in
from harness.waiting import DEADLINE
from java_tools import JARS, JAVA, java_tool
from test_retention import EAGER_COMPACTION, PROMPT_CLEANING

SOURCES = Path(__file__).with_name("clients")
BUILT = programs.BUILD / "clients"
PROGRAMS = {
    "confluent-kafka": [BUILT / "bin/python", SOURCES / "with_confluent_kafka.py"],
    "kafka-python": [BUILT / "bin/python", SOURCES / "with_kafka_python.py"],
    "franz-go": [BUILT / "franz"],
    "java": [*JAVA, "-cp", f"{BUILT}:{JARS}/*", "WithJava"],
    "kcat": [SOURCES / "with_kcat.sh"],
}

Record = namedtuple("Record", "partition offset key value headers")


def key_of(number):
    """Long and repetitive, since some clients leave a batch uncompressed if it would not shrink."""
    return f"{number:0500}"


def parse(lines):
    return [Record(int(p), int(o), *rest) for p, o, *rest in map(str.split, lines)]


class Reader:
    """A client's consumer, running in the background."""

    def __init__(self, cluster, client, topic):
        self._topic = topic
        self._lines = []
        self._process = cluster.spawn(
            *PROGRAMS[client], "consume", cluster.bootstrap, topic, "classic"
        )
        threading.Thread(target=self._read, daemon=True).start()
        self._observer = Consumer(
            {"bootstrap.servers": cluster.bootstrap, "group.id": topic, "log_level": 0}
        )

    def wait_for(self, condition, what):
        """Returns the records read so far, once they satisfy `condition`."""

        def attempt():
            if self._process.poll() is not None:
                pytest.fail(f"the consumer exited:\n{self._process.stderr.read()}")
            records = parse(self._lines.copy())
            assert condition(records), f"{len(records)} records"
            return records

        return wait_until(attempt, what)

    def wait_for_commits(self, ends):
        partitions = [TopicPartition(self._topic, index) for index in range(len(ends))]
        wait_until(
            lambda: (
                [each.offset for each in self._observer.committed(partitions, DEADLINE)] == ends
            ),
            f"commits of {ends}",
        )

    def close(self):
        self._process.kill()
        self._observer.close()

    def _read(self):
        for line in self._process.stdout:
            self._lines.append(line)


class Writer:
    """A client's producer, fed with numbered records in the background."""

    def __init__(self, cluster, client, topic):
        self.sent = 0
        words = [*PROGRAMS[client], "produce", cluster.bootstrap, topic, "lz4"]
        self._process = cluster.spawn(*words, stdin=subprocess.PIPE)
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._feed, daemon=True)
        self._thread.start()

    def finish(self):
        """Returns once every record is acknowledged."""
        self.close()
        _, errors = self._process.communicate(timeout=DEADLINE)
        assert self._process.returncode == 0, errors

    def close(self):
        self._stopping.set()
        self._thread.join(DEADLINE)

    def _feed(self):
        with contextlib.suppress(BrokenPipeError):
            while not self._stopping.wait(0.01):
                print(f"{self.sent}:{'v' * 100}", file=self._process.stdin, flush=True)
                self.sent += 1


@pytest.fixture(scope="module")
def shared_cluster(tmp_path_factory):
    with Cluster(
        tmp_path_factory.mktemp("shared"), settings=ONE_COORDINATOR | PROMPT_CLEANING
    ) as started:
        yield started


@pytest.mark.parametrize("client", PROGRAMS)
def test_every_codec_with_headers_and_null_values(shared_cluster, cleanup, client):
    cluster, topic = shared_cluster, f"codecs-{client}"
    cluster.create_topic(topic, assignment=[[1, 2, 3]])
    numbers = itertools.count()
    batches = {c: [(key_of(next(numbers)), v) for v in ("first", "", "last")] for c in CODECS}
    for codec, batch in batches.items():
        lines = "".join(f"{key}:{value}\n" for key, value in batch)
        cluster.run(*PROGRAMS[client], "produce", cluster.bootstrap, topic, codec, stdin=lines)

    written = list(itertools.chain(*batches.values()))
    segment = cluster.log_dir(2) / f"{topic}-0" / f"{0:020}.log"
    assert codecs_in(segment.read_bytes()) == [
        codec for codec, batch in batches.items() for _ in batch
    ]
    dumped = cluster.regent("dump-log", segment).stdout.splitlines()
    assert [line.split("\t")[2] for line in dumped] == [key for key, _ in written]

    headers = "origin=test,nothing=" + ("" if client == "kafka-python" else "NULL")
    reader = cleanup.enter_context(contextlib.closing(Reader(cluster, client, topic)))
    assert reader.wait_for(lambda records: len(records) >= len(written), "the records") == [
        Record(0, offset, key, value or "NULL", headers)
        for offset, (key, value) in enumerate(written)
    ]
    reader.wait_for_commits([len(written)])


def write_and_compact(cluster, topic):
    """Leaves thinned batches, emptied ones and tombstones in every codec. Gives what is left."""
    cluster.create_topic(topic, assignment=[[1]], configs=EAGER_COMPACTION)
    batches = ["a:old b:kept c:doomed", "d:old", "a:new c: d:new"]
    latest, offsets = {}, itertools.count()
    for codec, batch in itertools.product(CODECS, batches):
        pairs = [f"{codec}{key_of(0)}{word}".split(":") for word in batch.split()]
        latest |= {key: (next(offsets), key, value or "NULL") for key, value in pairs}
        lines = "".join(f"{key}:{value}\n" for key, value in pairs)
        cluster.run(*PROGRAMS["kcat"], "produce", cluster.bootstrap, topic, codec, stdin=lines)
    wait_until(lambda: len(cluster.records(topic)) == len(latest), "compaction")
    return sorted(latest.values())


@pytest.mark.parametrize("client", PROGRAMS)
def test_a_compacted_topic_is_read_in_every_codec(shared_cluster, cleanup, client):
    topic = f"compacted-{client}"
    left = write_and_compact(shared_cluster, topic)
    reader = cleanup.enter_context(contextlib.closing(Reader(shared_cluster, client, topic)))
    read = reader.wait_for(lambda records: len(records) >= len(left), "the records")
    assert [(each.offset, each.key, each.value) for each in read] == left


def test_kafka_dumps_compacted_segments(shared_cluster):
    left = write_and_compact(shared_cluster, "dumped")

    def dumps_what_is_left():
        files = shared_cluster.segments(1, "dumped")
        words = ["--files", ",".join(map(str, files)), "--print-data-log"]
        dumped = java_tool("kafka-dump-log.sh", *words).stdout
        assert "isvalid: false" not in dumped and "invalid bytes" not in dumped
        assert {f"compresscodec: {codec}" for codec in CODECS} <= set(
            re.findall(r"compresscodec: \w+", dumped)
        )
        return [int(n) for n in re.findall(r"\| offset: (\d+)", dumped)] == [n for n, _, _ in left]

    # The cleaner may still be swapping files.
    wait_until(dumps_what_is_left, "the dump")


@pytest.mark.parametrize("client", PROGRAMS)
def test_nothing_is_lost_when_a_leader_and_the_coordinator_die(make_cluster, cleanup, client):
    cluster = make_cluster(settings=ONE_COORDINATOR)
    cluster.create_topic("orders", assignment=[[1, 2, 3], [2, 3, 1], [3, 1, 2]])
    reader = cleanup.enter_context(contextlib.closing(Reader(cluster, client, "orders")))
    writer = cleanup.enter_context(contextlib.closing(Writer(cluster, client, "orders")))

    def wait_for_new_records():
        sent = writer.sent
        reader.wait_for(
            lambda records: len({r.partition for r in records if int(r.key) > sent}) == 3,
            "new records on every partition",
        )

    wait_for_new_records()
    cluster.kill(cluster.partition("__consumer_offsets")["leader"])
    wait_for_new_records()
    writer.finish()

    # A consumer may see a record again, but the log holds each once, and in the order it was sent.
    read = reader.wait_for(lambda records: len({r.key for r in records}) == writer.sent, "them all")
    stored = sorted({(each.partition, each.offset, int(each.key)) for each in read})
    partitions = [[key for at, _, key in stored if at == index] for index in range(3)]
    assert sorted(itertools.chain(*partitions)) == list(range(writer.sent))
    assert all(keys == sorted(keys) for keys in partitions)
    assert len(cluster.records("orders")) == writer.sent
    reader.wait_for_commits([len(keys) for keys in partitions])


# What each client says. One that retried instead would end with a timeout, or never.
REFUSALS = [
    ("java", "transact", "TransactionalIdAuthorizationException"),
    ("java", "acls", "SecurityDisabledException"),
    ("java", "consume", "group.protocol=classic"),
    ("confluent-kafka", "transact", "Regent does not offer transactions"),
    ("confluent-kafka", "acls", "SECURITY_DISABLED"),
    ("confluent-kafka", "consume", "ConsumerGroupHeartbeat fatal error"),
    ("kafka-python", "transact", "TransactionalIdAuthorizationFailedError"),
    ("kafka-python", "acls", "SecurityDisabledError"),
    ("franz-go", "transact", "TRANSACTIONAL_ID_AUTHORIZATION_FAILED"),
    ("franz-go", "acls", "SECURITY_DISABLED"),
    ("kcat", "transact", "Regent does not offer transactions"),
]


@pytest.mark.parametrize(
    ("client", "action", "words"), REFUSALS, ids=[f"{c}-{a}" for c, a, _ in REFUSALS]
)
def test_what_is_not_offered_is_refused_in_words(shared_cluster, client, action, words):
    operands = ["new-protocol", "consumer"] if action == "consume" else []
    command = [*PROGRAMS[client], action, shared_cluster.bootstrap, *operands]
    assert words in shared_cluster.run(*command, code=1, timeout=DEADLINE).stderr
