"""Real brokers, tools and clients for the tests. conftest.py makes fixtures of them."""

from harness.client import Client
from harness.cluster import PATIENT, Cluster, on_every_store
from harness.ledger import Ledger
from harness.ports import Ports
from harness.programs import BIN, KAFKA_BIN, ROOT, environment, regent, run, twin
from harness.schemas import validate
from harness.servers import BrokerProcess, ZooKeeper
from harness.waiting import holds_for, wait_for_line, wait_until

__all__ = [
    "BIN",
    "KAFKA_BIN",
    "PATIENT",
    "ROOT",
    "BrokerProcess",
    "Client",
    "Cluster",
    "Ledger",
    "Ports",
    "ZooKeeper",
    "environment",
    "holds_for",
    "on_every_store",
    "regent",
    "run",
    "twin",
    "validate",
    "wait_for_line",
    "wait_until",
]
