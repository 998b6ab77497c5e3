"""A change that cannot be undone shows what goes, and needs a yes. Also run on Apache Kafka."""

import json
import re

import pytest

RECORDS = [f"record {number}" for number in range(200)]
READ = 60


@pytest.fixture
def topic(site, request):
    """It has RECORDS, of which the group of the same name has read READ."""
    name = re.sub(r"\W+", "-", request.node.name.removeprefix("test_").replace("_", "-"))[:60]
    site.create_topic(name, replicas=3)
    site.produce(name, RECORDS)
    reset = ["--reset-offsets", "--group", name, "--topic", name, "--to-offset", READ, "--execute"]
    site.regent("groups", *reset)
    return name


def price_of(site, *words, **options):
    refusal = site.json(*words, code=4, **options)
    assert refusal["error"]["code"] == "confirmation_required"
    (item,) = refusal["price"]["items"]
    return item


def run_advice(site, stderr, beginning):
    site.run("sh", "-c", re.search(f"{beginning}: (.*)", stderr)[1])


def overrides(site, topic):
    return next(each for each in site.snapshot()["topics"] if each["name"] == topic)["configs"]


def committed(site, group):
    words = ["--reset-offsets", "--group", group, "--topic", group, "--to-earliest"]
    return site.json("groups", *words)["groups"][0]["partitions"][0]["from"]


def altering(topic, *settings):
    return ["configs", "--alter", "--topic", topic, "--add-config", ",".join(settings)]


def test_a_lowered_retention_is_priced(site, topic):
    item = price_of(site, *altering(topic, "retention.ms=7"))
    assert (item["kind"], item["records"]) == ("records_expire", len(RECORDS))
    assert item["unread"] == {topic: len(RECORDS) - READ}
    assert item["bytes"] > sum(map(len, RECORDS))
    assert overrides(site, topic) == {}
    shown = site.regent(*altering(topic, "retention.ms=7"), "--dry-run").stderr
    assert "loses up to 200 records" in shown and f"{topic} (140)" in shown


def test_a_lowered_size_limit_is_priced_in_proportion(site, topic):
    size = site.partition(topic)["size_bytes"]
    item = price_of(site, *altering(topic, f"retention.bytes={size // 2}"))
    assert item["records"] in (100, 101)


def test_a_lowered_retention_for_every_topic_is_priced(site, topic):
    words = ["--alter", "--broker-defaults", "--add-config", "log.retention.ms=7", "--dry-run"]
    items = site.json("configs", *words)["price"]["items"]
    assert [each["records"] for each in items if each["topic"] == topic] == [len(RECORDS)]


def test_a_harmless_change_asks_nothing_and_prints_its_undoing(site, topic):
    site.regent(*altering(topic, "retention.ms=86400000"))
    done = site.regent(*altering(topic, "retention.ms=172800000", "retention.bytes=1000000000"))
    run_advice(site, done.stderr, "To restore the old values")
    assert overrides(site, topic) == {"retention.ms": "86400000"}


def test_changing_the_cleanup_policy_is_priced_both_ways(site, topic):
    compacting = altering(topic, "cleanup.policy=compact")
    assert price_of(site, *compacting)["kind"] == "records_compacted"
    site.regent(
        *altering(topic, "cleanup.policy=compact", "min.compaction.lag.ms=86400000"), "--yes"
    )
    assert price_of(site, *altering(topic, "min.compaction.lag.ms=0"))["records"] == len(RECORDS)
    item = price_of(
        site, "configs", "--alter", "--topic", topic, "--delete-config", "cleanup.policy"
    )
    assert (item["kind"], item["records"]) == ("records_expire", len(RECORDS))


def test_a_stand_in_goes_ahead_and_prints_the_price(site, topic):
    done = site.twin("kafka-topics.sh", "--delete", "--topic", topic)
    assert done.stdout == "" and f"Deleting {topic} takes 200 records" in done.stderr
    assert topic not in site.regent("topics", "--list").stdout.split()


def test_deleting_or_growing_a_topic_with_records_is_priced(site, topic):
    item = price_of(site, "topics", "--delete", "--topic", topic)
    assert (item["records"], item["unread"]) == (len(RECORDS), {topic: len(RECORDS) - READ})
    growth = price_of(site, "topics", "--alter", "--topic", topic, "--partitions", 2)
    assert growth["kind"] == "partitions_added"
    offsets = price_of(site, "topics", "--delete", "--topic", "__consumer_offsets")
    assert "committed offsets" in offsets["summary"]
    assert len(site.partitions(topic)) == 1 and site.consume(topic) == RECORDS


def test_a_name_that_is_a_topics_means_that_topic_alone(site):
    for name in ("app.logs", "appXlogs"):
        site.create_topic(name)
    site.regent("topics", "--alter", "--topic", "app.logs", "--partitions", 5)
    assert len(site.partitions("appXlogs")) == 1
    site.regent("topics", "--alter", "--topic", "app.log.", "--partitions", 6, code=4)
    site.regent("topics", "--delete", "--topic", "app.logs")
    assert site.regent("topics", "--list", "--topic", "app.*").stdout.split() == ["appXlogs"]


def test_a_plan_that_cuts_copies_is_priced(site, topic):
    replicas = site.partition(topic)["replicas"]
    plan = {
        "version": 1,
        "partitions": [{"topic": topic, "partition": 0, "replicas": replicas[:2]}],
    }
    words = ["reassign", "--execute", "--reassignment-json-file", "-", "--wait"]
    assert "from 3 copies to 2" in price_of(site, *words, stdin=json.dumps(plan))["summary"]
    assert site.partition(topic)["replicas"] == replicas
    site.regent(*words, "--yes", stdin=json.dumps(plan))
    site.wait_for_partition(topic, replicas=replicas[:2])


@pytest.mark.parametrize("action", ["--delete", "--delete-offsets"])
def test_deleting_offsets_is_priced_and_can_be_undone(site, topic, action):
    words = ["groups", action, "--group", topic]
    words += ["--topic", topic] if action == "--delete-offsets" else []
    assert "with 140 records yet to read" in site.regent(*words, code=4).stderr
    assert committed(site, topic) == READ
    done = site.regent(*words, "--yes")
    assert committed(site, topic) is None
    run_advice(site, done.stderr, "To restore the old offsets")
    assert committed(site, topic) == READ
