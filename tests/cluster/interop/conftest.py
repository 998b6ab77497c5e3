"""Fixtures for Apache Kafka. A cluster is costly to start, so share one where the tests allow."""

import contextlib
import itertools

import pytest
from apache_kafka import ApacheKafka
from harness import Client
from harness.kafka_proxy import KafkaProxy
from managed_kafka import put_in_order, start_managed_kafka


@pytest.fixture
def make_kafka(tmp_path, cleanup):
    """Starts an ApacheKafka, taking its arguments after the folder."""
    numbers = itertools.count(1)

    def make(brokers=3, **options):
        folder = tmp_path / f"kafka-{next(numbers)}"
        return cleanup.enter_context(ApacheKafka(folder, brokers, **options))

    return make


@pytest.fixture(scope="module")
def shared_kafka(tmp_path_factory):
    """Three brokers for a whole file. Use names of your own, and start any broker you stop."""
    with ApacheKafka(tmp_path_factory.mktemp("kafka")) as started:
        yield started


@pytest.fixture(scope="session")
def managed_kafka(tmp_path_factory):
    with start_managed_kafka(tmp_path_factory.mktemp("managed")) as started:
        yield started


@pytest.fixture
def kafka(managed_kafka):
    """Four brokers with no topics or throttles. A test may stop them, and leave what it likes."""
    put_in_order(managed_kafka)
    return managed_kafka


@pytest.fixture
def proxy(kafka, cleanup):
    return cleanup.enter_context(contextlib.closing(KafkaProxy(kafka.bootstrap.split(","))))


@pytest.fixture
def proxied(proxy, cleanup, tmp_path):
    """The tools, reaching the cluster through the proxy."""
    tools = Client(proxy.bootstrap, {"XDG_STATE_HOME": tmp_path})
    return cleanup.enter_context(contextlib.closing(tools))
