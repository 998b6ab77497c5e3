"""`regent offsets`, `log-dirs` and `delete-records`, and what all say when a broker is down.

interop/test_records_on_kafka.py repeats these on Kafka.
"""

import json

import pytest
from consuming import EPOCH_MS, KEEP, QUICK_GROUPS, commit, committed, fill
from harness import wait_until


@pytest.fixture
def make_site(make_cluster):
    return make_cluster


def test_offsets_are_found_by_place_and_by_time(site):
    site.create_topic("found", partitions=11, configs=KEEP)
    fill(site, "found", [3, 0, 6])

    def lines(words):
        return site.regent("offsets", *words.split()).stdout.split()

    assert lines("--topic found") == ["found:0:3", "found:1:0", "found:2:6"] + [
        f"found:{index}:0" for index in range(3, 11)
    ]
    assert lines("--topic fo.nd --partitions 2,0 --time earliest") == ["found:0:0", "found:2:0"]
    assert lines("--topic-partitions found:-1,found:2-3 --time -3") == ["found:0:2", "found:2:5"]
    assert lines("--topic found --time 2025-01-01T00:03:30Z") == ["found:2:4"]
    found = site.json("offsets", "--topic-partitions", "found:0-3", "--time", EPOCH_MS + 1)
    assert [each["offset"] for each in found["partitions"]] == [1, None, 1]
    assert "did you mean 'found'?" in site.regent("offsets", "--topic", "fuond", code=2).stderr
    site.regent("offsets", "--topic", "found", "--partitions", 11, code=2)


def test_log_dirs_gives_the_sizes_on_disk(site):
    site.create_topic("sized", assignment=[[1], [2]], configs=KEEP)
    fill(site, "sized", [5, 9])
    brokers = site.json("log-dirs", "--topic-list", "sized")["brokers"]
    assert [each["id"] for each in brokers] == [1, 2, 3]
    for index, broker in enumerate(brokers[:2]):
        [directory] = broker["directories"]
        segment = site.log_dir(broker["id"]) / f"sized-{index}" / f"{0:020}.log"
        assert directory["path"] == str(site.log_dir(broker["id"]))
        assert 0 < directory["usable_bytes"] <= directory["total_bytes"]
        assert [(r["partition"], r["size_bytes"]) for r in directory["replicas"]] == [
            (index, segment.stat().st_size)
        ]
    assert "did you mean 'sized'?" in site.regent("log-dirs", "--topic-list", "size", code=2).stderr
    assert "that are up are 1,2,3" in site.regent("log-dirs", "--broker-list", "1,9", code=2).stderr


def test_deleting_records_shows_the_loss_first(site, tmp_path):
    site.create_topic("trimmed", partitions=2, configs=KEEP)
    fill(site, "trimmed", [10, 20])
    commit(site, "behind", "trimmed", [4, 20])

    def delete(offsets, *words, **options):
        entries = [dict(topic="trimmed", partition=n, offset=o) for n, o in enumerate(offsets)]
        (tmp_path / "offsets.json").write_text(json.dumps({"partitions": entries}))
        words = ["--offset-json-file", tmp_path / "offsets.json", *words]
        return site.json("delete-records", *words, schema=options.pop("schema", None), **options)

    assert "past the log's end, 20" in delete([7, 21], "--yes", code=2)["error"]["message"]
    refused = delete([7, -1], code=4, schema="delete-records")
    assert "This deletes 27 records" in refused["error"]["message"]
    assert refused["unread"] == {"behind": 3}
    assert [each["count"] for each in delete([7, -1], "--dry-run")["partitions"]] == [7, 20]
    assert len(site.records("trimmed")) == 30

    assert [each["low_watermark"] for each in delete([7, -1], "--yes")["partitions"]] == [7, 20]
    assert site.records("trimmed") == [(0, 7, "7"), (0, 8, "8"), (0, 9, "9")]
    warning = site.regent("groups", "--describe", "--group", "behind").stderr
    assert "3 records were deleted before 'behind' read them, in trimmed-0" in warning


def test_a_dead_broker_leaves_gaps_that_are_named(make_site):
    site = make_site(2, settings=QUICK_GROUPS | {"offsets.topic.num.partitions": 2})
    site.create_topic("__consumer_offsets", assignment=[[1], [2]])
    site.create_topic("orders", assignment=[[1], [2]], configs=KEEP)
    fill(site, "orders", [10, 20])
    safe, lost = "b", "a"  # Their names hash to partitions 0 and 1.
    for group in safe, lost:
        commit(site, group, "orders", [4, 15])
    site.kill(2)

    def gaps(document):
        return [each["message"] for each in document["gaps"]]

    # Kafka goes on naming a dead broker as the leader until its session ends.
    leaderless = ["orders-1: no leader; regent doctor says why"]
    wait_until(lambda: gaps(site.json("offsets", "--topic", "orders", code=4)) == leaderless)
    assert site.regent("offsets", "--topic", "orders", code=4).stdout == "orders:0:10\n"
    assert site.twin("kafka-get-offsets.sh", "--topic", "orders").stdout == "orders:0:10\n"

    disks = site.json("log-dirs", code=4)
    assert [each["directories"] is None for each in disks["brokers"]] == [False, True]
    assert gaps(disks) == ["broker 2 is down"]

    listed = site.json("groups", "--list", code=4)
    assert [each["name"] for each in listed["groups"]] == [safe]
    assert "kept in __consumer_offsets-1: no leader" in gaps(listed)[0]
    described = site.json("groups", "--describe", "--group", safe, "--group", lost, code=4)
    [group] = described["groups"]
    assert (group["lag"], [each["lag"] for each in group["partitions"]]) == (None, [6, None])
    assert f"group '{lost}' is kept in __consumer_offsets-1" in gaps(described)[0]
    assert gaps(described)[1:] == leaderless

    resetting = ["--reset-offsets", "--to-earliest", "--execute"]
    for scope in ["--group", safe, "--all-topics"], ["--all-groups", "--topic", "orders:0"]:
        assert "Nothing was changed" in site.regent("groups", *resetting, *scope, code=4).stderr
    assert committed(site, safe, "orders", 2) == [4, 15]
    site.regent("groups", *resetting, "--group", safe, "--topic", "orders:0")
    assert committed(site, safe, "orders", 2) == [0, 15]


def test_answers_are_whole_through_a_failover(make_cluster):
    cluster = make_cluster(settings=QUICK_GROUPS)
    cluster.create_topic("orders", partitions=3, configs=KEEP)
    fill(cluster, "orders", [1, 2, 3])
    commit(cluster, "readers", "orders", [0, 0, 0])
    describing = ["groups", "--describe", "--group", "readers", "--timeout", "60s"]
    cluster.pause(cluster.json(*describing)["groups"][0]["coordinator"])
    assert cluster.json(*describing)["groups"][0]["lag"] == 6
