"""/metrics and the status page of `regent serve`, through an outage of Apache Kafka.

The screenshots are left in the build's screenshots/.
"""

import contextlib
import re

from apache_kafka import CONTROLLER_ID
from browsing import Browser
from consuming import commit, member_of
from harness import ROOT, validate, wait_until
from loading import write_history
from scraping import Scrape
from selenium.webdriver import Keys

MANUAL = (ROOT / "docs/monitoring.md").read_text()
RULES = (ROOT / "examples/monitoring/alerts.yml").read_text()
HOSTILE = '"} 1\n<img src=x>'
# The tests' disks may be nearly full, and their quorum has one voter.
BACKGROUND = {"RegentDiskNearlyFull", "RegentQuorumAtRisk", "RegentFinding"}


def scrape_when(serve, condition, what):
    def attempt():
        now = Scrape(serve.url)
        return now if condition(now) else None

    return wait_until(attempt, what).checked()


def look(page, serve, name):
    validate(serve.get("/v1/overview"), "overview")
    for route in ("dashboard", "trend"):
        validate(serve.get(f"/v1/{route}"), f"overview.schema.json#/$defs/{route}")
    for width, scheme, suffix in ((390, "dark", "-phone"), (1280, "light", "")):
        page.prefer(scheme)
        page.resize(width, 900)
        assert page.run("return document.documentElement.scrollWidth") <= width
        page.screenshot(f"kafka-{name}{suffix}", whole=True)
    assert not re.search(r"1970|1 Jan 00:00|null|undefined|NaN|\(none\)", page.text("body"))


def check_healthy_scrape(kafka, now):
    """Against what Kafka tells another client."""
    listed = kafka.metadata()
    assert now("kafka_brokers") == now("brokers", state="live") == 3
    for broker in listed["brokers"]:
        assert now("kafka_broker_info", id=str(broker["id"]), address=broker["name"]) == 1
    for topic in listed["topics"]:
        assert now("kafka_topic_partitions", topic=topic["topic"]) == len(topic["partitions"])
        for each in topic["partitions"]:
            name = {"topic": topic["topic"], "partition": str(each["partition"])}
            assert now("kafka_topic_partition_leader", **name) == each["leader"]
            assert now("kafka_topic_partition_replicas", **name) == len(each["replicas"])
            assert now("kafka_topic_partition_in_sync_replica", **name) == len(each["isrs"])
    assert now("kafka_topic_partition_current_offset", topic="orders") == 600
    assert now("kafka_topic_partition_oldest_offset", topic="orders") == 0
    billing = {"consumergroup": "billing", "topic": "orders"}
    assert now("kafka_consumergroup_current_offset_sum", **billing) == 300
    assert now("kafka_consumergroup_lag", partition="0", **billing) == 300
    assert now("kafka_consumergroup_members", consumergroup="live") == 1
    assert now("kafka_consumergroup_lag_sum", consumergroup='"} 1\\x0a<img src=x>') == 6
    assert now("group_lag_records", group="billing") == 300
    # The oldest unread record was stamped 299 s before the last.
    assert 295 < now("group_lag_seconds", group="billing") < 600

    section = re.search(r"(?s)\n## Metrics of regent serve.*?(?=\n## )", MANUAL)[0]
    assert now.families == set(re.findall(r"`((?:regent|kafka)_\w+)`", section)) - {
        "kafka_exporter"
    }
    assert set(re.findall(r"regent_(?:serve_|finding)\w*", RULES)) <= now.families


def test_an_outage_as_it_happens(make_kafka, make_serve, tmp_path, cleanup):
    kafka = make_kafka(racks=["east", "north", "west"])
    kafka.create_topic("orders", 12)
    kafka.create_topic("scratch", assignment=[[3], [1]], configs={"min.insync.replicas": 1})
    kafka.wait_in_sync()
    write_history(kafka, "orders", 600, 600)
    write_history(kafka, "scratch", 10, 10)
    commit(kafka, "billing", "orders", [300])
    commit(kafka, HOSTILE, "scratch", [4])
    with member_of(kafka, "live", "orders"):
        serve = make_serve(kafka.bootstrap).start()
        now = scrape_when(
            serve,
            lambda it: it("group_lag_seconds", group="billing") and not it("serve_stale"),
            "everything to be read",
        )
    check_healthy_scrape(kafka, now)
    assert now.alerts(tmp_path) - BACKGROUND == set()
    page = cleanup.enter_context(contextlib.closing(Browser(tmp_path / "browser")))
    page.open(serve.url)
    page.wait_for("#groups", "billing no members")
    assert f"Controller node {CONTROLLER_ID}" in page.text("#summary")
    look(page, serve, "healthy")

    kafka.kill(3)
    now = scrape_when(
        serve,
        lambda it: it("offline_partitions") and it("group_lag_records", topic="scratch") is None,
        "the lost leader",
    )
    assert now("finding", code="single_copy_down", topic="scratch", brokers="3") == 1
    assert now("kafka_topic_partition_leader", topic="scratch", partition="0") is None
    assert now("kafka_consumergroup_lag", topic="scratch") is None
    firing = {"RegentPartitionsOffline", "RegentPartitionsUnderReplicated", "RegentBrokerDown"}
    assert now.alerts(tmp_path) - BACKGROUND - {"RegentServeStale"} == firing
    page.wait_for("#timeline", "scratch-0 left without a leader (inferred")
    page.element("#filter").send_keys("scratch-0")
    page.wait_for("#partition", "No leader since")
    page.element("#filter").send_keys(Keys.BACKSPACE * 9)
    page.wait_for(".chart:nth-child(2)", "1 offline")
    look(page, serve, "broker-down")

    kafka.kill(1, 2)
    now = scrape_when(serve, lambda it: it("serve_stale", part="metadata"), "the outage")
    assert now("registered") == 0
    assert now("brokers", state="live") is now("kafka_consumergroup_lag") is None
    assert now.alerts(tmp_path) >= firing | {"RegentClusterUnreachable"}
    page.wait_for("#notice", "regent serve cannot read the cluster. This is the cluster as it was")
    page.wait_for("#timeline", "Nothing is known since")
    page.wait_for("#topics", "Nothing newer could be read")
    assert "Brokers up unknown" in page.wait_for("#summary", "Cluster unreachable")
    look(page, serve, "unreachable")

    # A server that starts during the outage has its history, and claims nothing of the present.
    serve.kill()
    page.wait_for("#notice", "regent serve does not answer")
    serve.start(ready=False)
    page.wait_for("#notice", "It has had no answer since it started")
    assert f"Kafka cluster {kafka.cluster_id}" in page.text("#source")
    assert Scrape(serve.url).checked()("offline_partitions") is None
    page.wait_for("#timeline", "scratch-0 left without a leader")
    look(page, serve, "restarted")

    for broker in (1, 2, 3):
        kafka.node(broker).launch()
    page.wait_for("#summary", "Brokers up 3 of 3")
    page.wait_for("#timeline", "Nothing is known from")
    scrape_when(serve, lambda it: it("offline_partitions") == 0, "the recovery")
    look(page, serve, "recovered")
    assert page.run("return document.images.length") == 0
    assert page.complaints() == []
