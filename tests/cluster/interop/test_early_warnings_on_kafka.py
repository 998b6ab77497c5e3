"""Troubles to come on Apache Kafka: each is staged, found, remedied and seen to clear."""

import contextlib
import json
import os
import re
import signal
import socket
import struct
import threading
import time
from unittest import mock

import pytest
import slow_troubles
from apache_kafka import CONTROLLER_ID, ApacheKafka
from consuming import commit
from harness import Client, regent, wait_until
from harness.kafka_proxy import KafkaProxy
from harness.librdkafka import Consumer, KafkaException, Producer, TopicPartition
from harness.security import Authority, write_properties
from harness.waiting import DEADLINE
from harness.wire import one_record, produce_request, read_frame, write_frame
from kafka_node import FRUGAL, KafkaNode
from managed_kafka import denied
from reassigning import FILE, plan_of
from slow_troubles import (
    QUICK_CLEANER,
    fake_clock,
    found,
    remedy,
    wait_for_warning,
    wait_until_cleared,
    write,
)
from staging import examine, option

SCRIPT = "kafka-transactions.sh"
FAKED_BROKER = 4
FIND_COORDINATOR, INIT_PRODUCER_ID, WRITE_TXN_MARKERS = 10, 22, 27
DESCRIBE_PRODUCERS, DESCRIBE_TRANSACTIONS, LIST_TRANSACTIONS = 61, 65, 66
# Fetch, ListOffsets, Metadata, OffsetFetch, FindCoordinator, ApiVersions, List* and Describe*.
READS = {1, 2, 3, 9, 10, 15, 16, 18, 29, 32, 35, 46, 55, 60, 61, 65, 66, 69, 75}
SETTINGS = QUICK_CLEANER | {
    "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
    "allow.everyone.if.no.acl.found": "true",
    "auto.leader.rebalance.enable": "false",
    "listener.security.protocol.map": FRUGAL["listener.security.protocol.map"] + ",SSL:SSL",
    "offsets.topic.num.partitions": 4,
    "offsets.topic.replication.factor": 1,
    "transaction.state.log.num.partitions": 2,
    # As before Kafka 3.6, a late or stray write can then leave a transaction hanging.
    "transaction.partition.verification.enable": "false",
}


class NodeWithFakeClock(KafkaNode):
    def launch(self, archive_flag=None):
        with mock.patch.dict(os.environ, fake_clock(self.dir / "clock")):
            return super().launch(archive_flag)


class TroubledKafka(ApacheKafka):
    """Each broker also listens with TLS, and broker 2's certificate has five days left."""

    def __init__(self, folder):
        self.authority = Authority(folder / "pki")
        self.tls_addresses = []
        super().__init__(folder / "kafka", 4, SETTINGS, ["a", "b", "c"])

    def node(self, node_id):
        kind = NodeWithFakeClock if node_id == FAKED_BROKER else KafkaNode
        return kind(self.dir / f"node-{node_id}")

    def _add(self, node_id, role, listener, rack=None):
        node = super()._add(node_id, role, listener, rack)
        if node_id != CONTROLLER_ID:
            self.tls_addresses.append(f"127.0.0.1:{self.ports.take()}")
            own = slow_troubles.issue_aged(self.authority, f"b{node_id}", 5 if node_id == 2 else 90)
            listeners = {"listeners": f"{listener},SSL://{self.tls_addresses[-1]}"}
            node.configure(self.authority.stores(own) | listeners)
        return node


@pytest.fixture(scope="module")
def kafka(tmp_path_factory):
    with TroubledKafka(tmp_path_factory.mktemp("troubled")) as started:
        yield started


@pytest.fixture(scope="module", autouse=True)
def forgotten(kafka):
    """A producer that left its transaction open. It ages while the other tests run."""
    kafka.create_topic("payments", assignment="1:2:3,2:3:1")
    kafka.produce("payments", ["before"])
    producer = begin(kafka, "forgotten", "payments", [0, 1])
    kafka.produce("payments", ["stuck"] * 2000)
    return producer


def transactional(kafka, name):
    settings = {"transactional.id": name, "transaction.timeout.ms": 900_000, "log_level": 0}
    producer = Producer({"bootstrap.servers": kafka.bootstrap} | settings)
    producer.init_transactions(DEADLINE)
    return producer


def begin(kafka, name, topic, partitions):
    producer = transactional(kafka, name)
    producer.begin_transaction()
    for partition in partitions:
        producer.produce(topic, "uncommitted", partition=partition)
    assert producer.flush(DEADLINE) == 0
    return producer


def send_batches(kafka, topic, batches, transactional_id=None):
    """Straight to broker 1, which must lead partition 0."""
    host, port = kafka.address(1).split(":")
    with socket.create_connection((host, int(port)), timeout=DEADLINE) as connection:
        for batch in batches:
            write_frame(connection, produce_request(topic, batch, transactional_id, acks=1))
            assert struct.unpack_from(">h", read_frame(connection), 18 + len(topic)) == (0,)


def leave_hanging(kafka, topic, producer_id, epoch=0, name="stray"):
    """Three records an hour old from offset 1 that no coordinator has heard of, and then 2,000."""
    kafka.create_topic(topic, assignment="1:2:3")
    kafka.produce(topic, ["before"])
    then = int(time.time() * 1000) - 3_600_000
    batches = [one_record(producer_id, epoch, n, then, transactional=True) for n in range(3)]
    send_batches(kafka, topic, batches, name)
    kafka.produce(topic, ["stuck"] * 2000)
    assert kafka.consume(topic) == ["before"]


def aborting(topic, offset=1):
    return ["abort", "--topic", topic, "--partition", 0, "--start-offset", offset]


@contextlib.contextmanager
def through_proxy(kafka):
    with contextlib.closing(KafkaProxy(kafka.bootstrap.split(","))) as proxy:
        yield proxy, Client(proxy.bootstrap)


def test_the_offsets_topic_on_a_single_copy(kafka):
    commit(kafka, "ledger-reader", "payments", [1, 0])
    finding = wait_for_warning(kafka, "single_copy", "__consumer_offsets")
    assert "neither join nor commit" in finding["evidence"][0]
    remedy(kafka, finding, "Raise __consumer_offsets to 3", "__consumer_offsets")


def test_single_copies(kafka):
    slow_troubles.stage_single_copies(kafka)


def test_a_rack_that_cannot_be_lost(kafka):
    slow_troubles.stage_a_rack_that_cannot_be_lost(kafka)


def test_future_timestamps(kafka):
    slow_troubles.stage_future_timestamps(kafka)


def test_a_stalled_cleaner(kafka):
    slow_troubles.stage_a_stalled_cleaner(kafka)


def test_a_flood_of_producers(kafka):
    kafka.create_topic("flooded", assignment="1:2:3")
    kafka.produce("flooded", ["first"])
    now = int(time.time() * 1000)
    send_batches(kafka, "flooded", [one_record(10**6 + n, timestamp=now) for n in range(1200)])
    finding = wait_for_warning(kafka, "producer_flood", "flooded")
    assert "1201 producer ids" in finding["evidence"][0] and finding["bites_in_ms"] > 0
    remedy(kafka, finding, "forget a producer", "flooded")


def test_a_certificate_that_expires(kafka, tmp_path):
    settings = {"security.protocol": "SSL"} | kafka.authority.stores()
    file = write_properties(tmp_path / "client.properties", settings)
    secured = Client(",".join(kafka.tls_addresses), {"REGENT_COMMAND_CONFIG": file})
    finding = wait_for_warning(secured, "certificate_expiring")
    assert finding["brokers"] == [2]
    assert finding["bites_in_ms"] == pytest.approx(5 * slow_troubles.DAY_MS, rel=0.01)
    renewed = f"listener.name.ssl.ssl.keystore.location={kafka.authority.issue('b2')}"
    kafka.tool("kafka-configs.sh", "--alter", "--broker", 2, "--add-config", renewed)
    wait_until_cleared(secured, "certificate_expiring")


def test_a_hanging_transaction_is_found_priced_and_aborted(kafka, tmp_path):
    leave_hanging(kafka, "hung", 77_000)
    finding = wait_for_warning(kafka, "open_transaction", "hung")
    assert "is hanging, and holds back 2003 records" in finding["summary"]
    assert finding["bites_in_ms"] == pytest.approx(167 * 3_600_000, rel=0.01)
    assert "at most 3 records" in option(finding, "Abort")["cost"]
    saved = tmp_path / "snapshot.json"
    saved.write_text(json.dumps(kafka.json("snapshot")))
    assert finding["summary"] in regent("doctor", "--snapshot", saved, code=4).stdout

    for scope in ["--topic", "hung"], ["--broker-id", 2]:
        theirs = kafka.tool(SCRIPT, "find-hanging", *scope).stdout
        assert "77000" in theirs
        assert kafka.twin(SCRIPT, "find-hanging", *scope).stdout == theirs
    (hanging,) = kafka.json("transactions", "find-hanging", code=4)["hanging"]
    assert (hanging["topic"], hanging["start_offset"]) == ("hung", 1)

    with through_proxy(kafka) as (proxy, proxied):
        assert "at most 3" in proxied.regent("transactions", *aborting("hung"), code=4).stderr
        assert proxied.json("transactions", *aborting("hung"), "--dry-run")["drops_at_most"] == 3
        wrong = proxied.regent("transactions", *aborting("hung", 2), "--yes", code=2)
        assert "producer 77000 (epoch 0) from offset 1" in wrong.stderr
        # A coordinator that is loading may yet turn out to know it.
        loading = b"\0" + struct.pack(">ih", 0, 14) + b"\1\1\0"
        proxy.handlers[LIST_TRANSACTIONS] = lambda *_: loading
        unsure = proxied.regent(
            "transactions", *aborting("hung"), "--yes", "--timeout", "1s", code=4
        )
        assert "cannot be told" in unsure.stderr
        assert proxy.sent(WRITE_TXN_MARKERS) == []

    remedy(kafka, finding, "Abort", "hung")
    assert kafka.consume("hung") == ["before"] + ["stuck"] * 2000
    assert "No transaction is hanging" in kafka.regent("transactions", "find-hanging").stdout


def test_a_group_that_a_transaction_holds_back_is_named(kafka):
    leave_hanging(kafka, "blocked", 78_000)
    commit(kafka, "waiting", "blocked", [1])
    commit(kafka, "past", "blocked", [100])
    finding = wait_for_warning(kafka, "open_transaction", "blocked")
    assert "Group waiting stands at or before it." in finding["evidence"]
    assert "producer 78000" in kafka.regent("groups", "--describe", "--group", "waiting").stderr
    described = kafka.json("groups", "--describe", "--group", "past", "--group", "waiting")
    past, waiting = (each["partitions"][0]["held_by"] for each in described["groups"])
    assert past is None and waiting["standing"] == "hanging"
    kafka.regent("transactions", *aborting("blocked"), "--yes")


def test_a_producer_that_could_join_a_hanging_transaction_is_fenced_first(kafka):
    producer = transactional(kafka, "late")
    known = kafka.json("transactions", "describe", "--transactional-id", "late")["transaction"]
    leave_hanging(kafka, "late", known["producer_id"], known["producer_epoch"], "late")
    assert kafka.json("transactions", *aborting("late"), "--dry-run")["fences"]
    done = kafka.twin(SCRIPT, *aborting("late"))
    assert done.stdout == "" and "fences 'late'" in done.stderr
    assert kafka.consume("late") == ["before"] + ["stuck"] * 2000
    producer.begin_transaction()
    with pytest.raises(KafkaException, match="(?i)fenced"):
        producer.produce("late", "zombie")
        producer.commit_transaction(DEADLINE)


def test_a_transaction_that_may_be_committed_is_never_aborted_in_part(kafka):
    kafka.create_topic("atomic", assignment="1:2:3,2:3:1")
    producer = begin(kafka, "secret-1", "atomic", [0, 1])
    words = aborting("atomic", 0)
    assert not found(kafka, "open_transaction", "atomic")
    assert "may still commit" in kafka.regent("transactions", *words, "--yes", code=4).stderr
    assert "may still commit" in kafka.twin(SCRIPT, *words, code=1).stderr
    hidden = ["--transactional-id", "secret-", "--resource-pattern-type", "prefixed"]
    with denied(kafka, hidden, "Describe"):
        assert "secret-1" not in kafka.regent("transactions", "list").stdout
        assert "lacks Describe" in kafka.regent("transactions", *words, "--yes", code=4).stderr
        search = kafka.json("transactions", "find-hanging", "--topic", "atomic", code=4)
        assert search["hanging"] == [] and len(search["gaps"]) == 2
    with denied(kafka, ["--topic", "atomic"], "Read"):
        skipped = {
            c["code"]: c["reason"] for c in examine(kafka, "--topic", "atomic")["not_checked"]
        }
        assert "lacks Read" in skipped["open_transaction"]

    # A real commit is over too soon to be caught.
    with through_proxy(kafka) as (proxy, proxied):
        proxy.handlers[DESCRIBE_TRANSACTIONS] = lambda _, forward: forward().replace(
            b"\x08Ongoing", b"\x0ePrepareCommit"
        )
        assert "is ending it" in proxied.regent("transactions", *words, "--yes", code=4).stderr
        assert proxy.sent(WRITE_TXN_MARKERS) == proxy.sent(INIT_PRODUCER_ID) == []
    producer.commit_transaction(DEADLINE)
    wait_until(lambda: len(kafka.records("atomic")) == 2, "both records to be committed")


def test_the_stand_in_prints_what_kafkas_script_prints(kafka):
    def both(*words, code=0):
        return [run(SCRIPT, *words, code=code).stdout for run in (kafka.tool, kafka.twin)]

    kafka.create_topic("compared", assignment="1:2:3")
    producer = begin(kafka, "compared-é", "compared", [0])
    partition = ["--topic", "compared", "--partition", 0]
    for words in (
        ["list"],
        ["list", "--duration-filter", 3_600_000],
        ["list", "--duration-filter", -1, "--transactional-id-pattern", "forg.*"],
        ["describe-producers", *partition],
        ["describe-producers", *partition, "--broker-id", 1],
        ["find-hanging", *partition, "--max-transaction-timeout", 0],
    ):
        theirs, ours = both(*words)
        assert ours == theirs and theirs, words
    described = both("describe", "--transactional-id", "compared-é")
    theirs, ours = (re.sub(r"\t\d+ *(\tcompared-0)", r"\1", each) for each in described)
    assert ours == theirs and "Ongoing" in ours
    for words in (
        ["describe", "--transactional-id", "absent"],
        ["find-hanging"],
        ["find-hanging", "--broker-id", 1, "--partition", 0],
        ["abort", *partition],
        ["abort", *partition, "--start-offset", 99],
    ):
        assert both(*words, code=1) == ["", ""], words
    assert kafka.json("transactions", "describe-producers", *partition)["producers"]
    assert kafka.json("transactions", "list")["transactions"]

    assert (
        kafka.twin(SCRIPT, "forceTerminateTransaction", "--transactionalId", "compared-é").stdout
        == ""
    )
    theirs, ours = both("describe", "--transactional-id", "compared-é")
    assert "Empty" in ours and ours.split()[:15] == theirs.split()[:15]
    with pytest.raises(KafkaException):
        producer.commit_transaction(DEADLINE)
    assert kafka.consume("compared") == []


def test_quorum_status_agrees_with_kafkas_tool(kafka):
    status = kafka.json("quorum", "status")
    theirs = kafka.tool("kafka-metadata-quorum.sh", "describe", "--status").stdout
    assert status["leader"] == CONTROLLER_ID == int(re.search(r"LeaderId:\s*(\d+)", theirs)[1])
    assert status["term"] == int(re.search(r"LeaderEpoch:\s*(\d+)", theirs)[1])
    assert [each["broker"] for each in status["observers"]] == [1, 2, 3, 4]
    assert (status["majority"], status["spare"]) == (1, 0)
    assert "Controller 1000 leads" in kafka.regent("quorum", "status").stdout
    assert "kafka-metadata-quorum.sh" in kafka.regent("quorum", "add", "--broker", 1, code=6).stderr


def test_the_doctor_only_reads_and_lists_what_an_old_release_cannot_tell(kafka):
    with through_proxy(kafka) as (proxy, proxied):
        examine(proxied)
        proxied.regent("transactions", "find-hanging")
        proxied.regent("transactions", "describe", "--transactional-id", "forgotten")
        assert {LIST_TRANSACTIONS} <= {request.key for request in proxy.requests} <= READS
        # The key's type follows the header, and 1 would ask for a transaction's coordinator.
        assert all(request.frame[17] == 0 for request in proxy.sent(FIND_COORDINATOR))
        proxy.limit_versions({61: None, 65: None, 66: None})
        skipped = {each["code"] for each in examine(proxied)["not_checked"]}
        assert {"open_transaction", "producer_flood"} <= skipped
        assert "from 3.0" in proxied.regent("transactions", "list", code=6).stderr


def test_a_long_transaction_is_found_and_ended_everywhere(kafka, forgotten):
    finding = wait_for_warning(kafka, "open_transaction", "payments", timeout=2 * DEADLINE)
    assert "Transaction 'forgotten' has been open" in finding["summary"]
    assert "2002 records in 2 partitions" in finding["summary"]
    assert not found(kafka, "open_transaction", "payments", "--ignore", "open_transaction:payments")
    remedy(kafka, finding, "Abort all", "payments")
    assert sorted(value for *_, value in kafka.records("payments")) == ["before"] + ["stuck"] * 2000
    with pytest.raises(KafkaException):
        forgotten.commit_transaction(DEADLINE)


@contextlib.contextmanager
def committing_everywhere(kafka):
    """Keeps four groups committing, one in each partition of the offsets topic."""
    done = threading.Event()

    def keep_committing(group):
        settings = {"bootstrap.servers": kafka.bootstrap, "group.id": group, "log_level": 0}
        with contextlib.closing(Consumer(settings)) as consumer:
            while not done.wait(0.05):
                with contextlib.suppress(KafkaException):
                    consumer.commit(offsets=[TopicPartition("ticks", 0, 1)], asynchronous=False)

    threads = [threading.Thread(target=keep_committing, args=[group]) for group in "abcd"]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        done.set()
        for thread in threads:
            thread.join()


def test_a_brokers_wrong_clock(kafka, tmp_path):
    kafka.create_topic("ticks", assignment="1:2:3", configs={"min.insync.replicas": 1})
    write(kafka, "ticks", 1)
    commit(kafka, "a", "ticks", [1])
    plan = tmp_path / "plan.json"
    plan.write_text(plan_of("__consumer_offsets", [1, 2, 3], [2, 3, 4], [3, 4, 2], [4, 2, 3]))
    kafka.regent("reassign", "--execute", FILE, plan, "--wait", "--yes")
    clock = kafka.node(FAKED_BROKER).dir / "clock"
    with committing_everywhere(kafka):
        wait_until(
            lambda: "clock_skew" not in [each["code"] for each in examine(kafka)["not_checked"]],
            "every clock to be read",
        )
        assert not found(kafka, "clock_skew")
        for text, words in ("-10m", "behind"), ("+10m", "ahead"):
            clock.write_text(text)
            finding = wait_for_warning(kafka, "clock_skew")
            assert finding["brokers"] == [FAKED_BROKER] and words in finding["summary"]
            clock.write_text("+0")
            wait_until_cleared(kafka, "clock_skew")


def test_a_broker_that_falls_silent_over_the_signals_is_given_up(kafka):
    released = threading.Event()
    with through_proxy(kafka) as (proxy, proxied):
        proxy.handlers[DESCRIBE_PRODUCERS] = lambda *_: released.wait(DEADLINE) and None
        try:
            skipped = {each["code"]: each["reason"] for each in examine(proxied)["not_checked"]}
        finally:
            released.set()
        assert "does not answer" in skipped["producer_flood"]
        assert len(proxy.sent(DESCRIBE_PRODUCERS)) <= len(kafka.broker_ids())


def test_a_frozen_broker_is_reported_without_waiting_for_the_early_warnings(kafka):
    with through_proxy(kafka) as (proxy, proxied):
        kafka.node(3).send(signal.SIGSTOP)
        try:
            report = examine(proxied)
        finally:
            kafka.node(3).send(signal.SIGCONT)
        assert report["unreachable"] == [3] and proxy.sent(LIST_TRANSACTIONS) == []
        assert {"code": "open_transaction", "reason": "left until broker 3 answers"} in report[
            "not_checked"
        ]
