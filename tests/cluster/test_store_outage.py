"""While the metadata store is unreachable, the data path does not notice."""

import pytest
from faults.testbed import BROKERS, Testbed
from harness import PATIENT, Ledger, wait_until


def refusal(bed, broker, topic):
    """The tool's own timeout is far longer, so a write that hung would give another error."""
    words = ["--create", "--topic", topic, "--bootstrap-server", bed.brokers[broker].address]
    return bed.json("topics", *words, code=1, timeout=20)["error"]


@pytest.mark.parametrize(
    ("kind", "frozen"), [("embedded", False), ("zookeeper", False), ("zookeeper", True)]
)
def test_leaders_serve_and_admin_writes_say_why_they_fail(kind, frozen, tmp_path):
    with Testbed(tmp_path, kind, zookeepers=1, settings=PATIENT) as bed:
        bed.create_topic("orders", partitions=4)
        bed.wait_recovered()
        with Ledger(bed.bootstrap, "orders", partitions=4) as ledger:
            if frozen:
                bed.store.servers[0].pause()
            else:
                bed.store.take_away()

            def check_outage():
                for broker in BROKERS:
                    wait_until(lambda b=broker: not bed.snapshot(b)["store"]["reachable"], "alarm")
                    error = refusal(bed, broker, "refused")
                    assert error["code"] == "store_unavailable", error
                    assert ("ZooKeeper" if kind == "zookeeper" else "has gone") in error["message"]
                ledger.wait_for_more()
                assert bed.records("orders")

            check_outage()
            if kind == "zookeeper":
                servers = bed.brokers.values()
                wait_until(lambda: all("has expired" in s.log() for s in servers), "expiries")
                check_outage()

            if frozen:
                bed.store.servers[0].resume()
            else:
                bed.store.bring_back()
            wait_until(lambda: bed.regent("topics", "--create", "--if-not-exists", "--topic", "ok"))
            assert bed.regent("topics", "--list").stdout.split() == ["ok", "orders"]
            bed.check_running()

            # The controller is whole again: it can replace a leader.
            bed.kill(bed.wait_recovered()["partitions"][0]["leader"])
            ledger.wait_for_more()
        ledger.verify()
