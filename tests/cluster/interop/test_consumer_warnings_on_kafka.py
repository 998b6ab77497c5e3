"""The warnings about consumers and filling disks, on Apache Kafka."""

import json

import pytest
from apache_kafka import ApacheKafka
from consuming import commit, committed, member_of
from harness import wait_until
from loading import reading, write_history, writing

# ruff: noqa: F401
from test_consumer_warnings import (
    SHORT_MEMORY,
    findings,
    forgotten,
    test_a_disk_that_will_fill,
    test_a_group_about_to_lose_records_by_age,
    test_a_group_about_to_lose_records_by_size,
    test_a_group_that_has_lost_records,
    test_a_stalled_group_is_told_from_one_that_is_working_through_a_backlog,
    test_offsets_that_are_about_to_expire,
)

ACLS = {
    "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
    "allow.everyone.if.no.acl.found": "true",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with ApacheKafka(tmp_path_factory.mktemp("kafka"), 1, SHORT_MEMORY | ACLS) as started:
        yield started


def test_without_read_on_the_offsets_topic_groups_are_watched_instead(site):
    rule = ["--add", "--topic", "__consumer_offsets", "--operation"]
    site.tool("kafka-acls.sh", *rule, "All", "--allow-principal", "User:*")
    site.tool("kafka-acls.sh", *rule, "Read", "--deny-principal", "User:*")
    site.create_topic("watched")
    write_history(site, "watched", 5000, 20 * 60)
    commit(site, "asleep", "watched", [100])
    with (
        writing(site, "watched", 4),
        reading(site, "awake", "watched", rate=20),
        member_of(site, "asleep", "watched"),
    ):
        wait_until(lambda: committed(site, "awake", "watched", 1) != [None], "a commit")
        found = findings(site, "consumer_stalled", "watched")
        assert {each["severity"] for each in found} == {"note"}
        assert "Group asleep seems to have stopped reading watched" in [f["summary"] for f in found]

        def is_measured():
            snapshot = json.loads(site.regent("snapshot", "--topic", "watched").stdout)
            assert {group["idle_since"] for group in snapshot["groups"]} == {None}
            groups = {group["name"]: group["offsets"] for group in snapshot["groups"]}
            assert groups["asleep"][0]["bytes_per_second"] is None
            rate = groups["awake"][0]["bytes_per_second"]
            print(rate)
            return rate == pytest.approx(20_000, rel=0.15)

        wait_until(is_measured, "the rate of reading")
