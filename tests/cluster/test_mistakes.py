"""One mistake with a store, a disk, a file or a command erases nothing."""

import json
import shutil
import time

import pytest
from consuming import QUICK_GROUPS
from harness import Ledger, holds_for, on_every_store, wait_until
from harness.librdkafka import Producer

RECORDS = [f"record {number}" for number in range(100)]
OLD_STORE = "is an old copy, or one that the cluster has moved away from"


def store_folders(cluster):
    found = [cluster.dir / "metadata", cluster.dir / "zookeeper" / "data"]
    return [each for each in found if each.exists()] + list(cluster.dir.glob("*/*/regent-quorum"))


def replace_folder(folder, source):
    shutil.rmtree(folder)
    shutil.copytree(source, folder)


def codes(cluster):
    return {each["code"] for each in cluster.doctor(code=None)["findings"]}


@on_every_store
def test_an_old_copy_of_the_store_is_refused(cluster, store, tmp_path):
    cluster.down()
    folders = store_folders(cluster)
    for number, folder in enumerate(folders):
        shutil.copytree(folder, tmp_path / f"old-{number}")
    cluster.up()
    cluster.create_topic("later")
    cluster.produce("later", RECORDS)
    cluster.down()
    for number, folder in enumerate(folders):
        shutil.copytree(folder, tmp_path / f"new-{number}")
        replace_folder(folder, tmp_path / f"old-{number}")

    assert OLD_STORE in cluster.local("up", code=1).stderr

    cluster.down()
    for number, folder in enumerate(folders):
        replace_folder(folder, tmp_path / f"new-{number}")
    cluster.up()
    assert cluster.consume("later") == RECORDS


def add_line(cluster, broker, line):
    with cluster.properties(broker).open("a") as file:
        file.write(line + "\n")


def name_store(cluster, broker, folder):
    add_line(cluster, broker, f"regent.metadata.dir={cluster.dir / folder}")


def restart_on(cluster, broker, *log_dirs):
    add_line(cluster, broker, "log.dirs=" + ",".join(map(str, log_dirs)))
    cluster.restart(broker)


@pytest.mark.parametrize("ran_on_the_new_store", [True, False])
def test_a_retired_store_is_refused(cluster, tmp_path, ran_on_the_new_store):
    cluster.create_topic("orders")
    cluster.produce("orders", RECORDS)
    cluster.down()
    moving = ["--config", cluster.properties(1), "--file", tmp_path / "move.metadata"]
    cluster.regent("metadata", "export", *moving)
    for broker in (1, 2, 3):
        name_store(cluster, broker, "new-store")
    cluster.regent("metadata", "import", *moving)
    for broker in (1, 2, 3) if ran_on_the_new_store else (1, 2):
        cluster.start(broker)
    cluster.stop(3)
    name_store(cluster, 3, "metadata")

    refused = cluster.local("start", "--broker", 3, code=1).stderr
    assert (OLD_STORE if ran_on_the_new_store else "is retired") in refused

    name_store(cluster, 3, "new-store")
    cluster.start(3)
    cluster.wait_in_sync()
    assert cluster.consume("orders") == RECORDS


def test_a_missing_log_directory_is_a_lost_disk_until_it_returns(make_cluster, tmp_path):
    cluster = make_cluster(settings={"min.insync.replicas": 1})
    second = {broker: tmp_path / f"second-{broker}" for broker in (1, 2, 3)}
    for broker, folder in second.items():
        restart_on(cluster, broker, cluster.log_dir(broker), folder)
    cluster.create_topic("orders", assignment="3:1:2,3:1:2,3:1:2")
    for partition in (0, 1):
        cluster.produce("orders", RECORDS, partition)
    cluster.wait_in_sync()
    for broker in (1, 2, 3):
        cluster.stop(broker)
    (away,) = second[3].glob("orders-*")
    index = int(away.name[-1])
    second[3].rename(tmp_path / "unmounted")

    for broker in (3, 1, 2):
        cluster.start(broker)
    cluster.wait_for_partition("orders", 1 - index, isr={1, 2, 3})
    holds_for(1, lambda: cluster.partition("orders", index)["leader"] == -1)
    assert "disk_lost" in codes(cluster)

    cluster.stop(3)
    replace_folder(second[3], tmp_path / "unmounted")
    cluster.start(3)
    cluster.wait_in_sync()
    assert [cluster.consume("orders", partition) for partition in (0, 1)] == [RECORDS, RECORDS]


def test_a_stale_log_on_a_directory_that_returns_late_is_not_elected(make_cluster, tmp_path):
    cluster = make_cluster(settings={"min.insync.replicas": 1})
    second = tmp_path / "second"
    restart_on(cluster, 3, second, cluster.log_dir(3))
    cluster.create_topic("orders", assignment="3:1:2")
    cluster.produce("orders", RECORDS[:50])
    cluster.stop(3)
    second.rename(tmp_path / "unmounted")
    cluster.start(3)
    cluster.produce("orders", RECORDS[50:])
    cluster.wait_in_sync()
    assert (second / "orders-0").exists()
    for broker in (1, 2, 3):
        cluster.stop(broker)
    replace_folder(second, tmp_path / "unmounted")
    for broker in (3, 1, 2):
        cluster.start(broker)

    holds_for(1, lambda: cluster.partition("orders")["leader"] == -1)
    cluster.regent("elect", "--election-type", "unclean", "--topic", "orders", "--yes")
    cluster.wait_in_sync()
    assert cluster.consume("orders") == RECORDS


def test_a_restored_backup_sets_aside_what_it_does_not_know(cluster, tmp_path):
    def delete(*action):
        cluster.regent("topics", *action, "--topic", "regretted", "--yes")

    cluster.produce("regretted", RECORDS)
    delete("--delete")
    cluster.regent("metadata", "export", "--file", tmp_path / "backup")
    delete("--undelete")
    cluster.produce("later", RECORDS)
    cluster.down()
    for broker in (1, 2, 3):
        name_store(cluster, broker, "new-store")
    importing = ["--config", cluster.properties(1), "--file", tmp_path / "backup", "--yes"]
    said = cluster.regent("metadata", "import", *importing).stderr
    assert "later-0" in said and "regretted-0" in said
    cluster.up()
    for broker in (1, 2, 3):
        kept = (cluster.log_dir(broker) / "regent-set-aside").glob("*/*.log")
        assert sorted(path.parent.name.split(".")[0] for path in kept) == ["later-0", "regretted-0"]


def test_decommissioning_the_last_holder_of_a_deleted_topic_is_priced(make_cluster):
    cluster = make_cluster(brokers=2)
    for topic, assignment in (("alone", "2"), ("shared", "1:2")):
        cluster.create_topic(topic, assignment=assignment)
        cluster.regent("topics", "--delete", "--topic", topic)
    items = cluster.json("decommission", "--broker", 2, code=4)["price"]["items"]
    assert [(each["kind"], each["topic"]) for each in items] == [("deleted_topics_purged", "alone")]


def test_a_directory_left_out_for_one_start_can_be_put_back(make_cluster, tmp_path):
    cluster = make_cluster()
    first = cluster.log_dir(1)
    both = [first, tmp_path / "second"]
    restart_on(cluster, 1, *both)
    cluster.create_topic("orders", partitions=2)
    for partition in (0, 1):
        cluster.produce("orders", RECORDS, partition)
    for log_dirs in ([first], both):
        restart_on(cluster, 1, *log_dirs)
        cluster.wait_in_sync()
    assert len(list((tmp_path / "second" / "regent-set-aside").iterdir())) == 1
    assert sorted(each.name for each in first.glob("orders-*")) == ["orders-0", "orders-1"]


def test_the_remedy_for_differing_retention_keeps_old_records(make_cluster):
    cluster = make_cluster(settings={"log.retention.check.interval.ms": 100})
    cluster.stop(3)
    cluster.start(3, {"log.retention.ms": -1})
    cluster.create_topic("archive", assignment="1:2:3")
    assert write_dated(cluster, "archive", days=-30) is None
    (finding,) = [f for f in cluster.doctor(code=4)["findings"] if f["code"] == "config_mismatch"]
    override, by_hand = finding["options"]
    assert override["lossless"] and not by_hand["lossless"]
    assert "archive has 1 record" in cluster.regent("decommission", "--broker", 3, code=4).stderr

    cluster.run("sh", "-c", override["command"])
    holds_for(1, lambda: cluster.consume("archive") == ["dated"])
    assert "config_mismatch" not in codes(cluster)


def write_dated(cluster, topic, days):
    """Gives the name of the error, if the record is refused."""
    errors = []
    producer = Producer({"bootstrap.servers": cluster.bootstrap})
    timestamp = int((time.time() + days * 86400) * 1000)
    producer.produce(topic, "dated", timestamp=timestamp, on_delivery=lambda e, _: errors.append(e))
    assert producer.flush(60) == 0
    return errors[0] and errors[0].name()


def test_timestamps_are_limited_as_in_kafka(shared_cluster):
    cluster = shared_cluster
    cluster.create_topic("usual")
    assert write_dated(cluster, "usual", days=365) == "INVALID_TIMESTAMP"
    assert write_dated(cluster, "usual", days=0.04) is None
    assert write_dated(cluster, "usual", days=-3) is None
    limits = {"message.timestamp.after.max.ms": 2**63 - 1, "message.timestamp.before.max.ms": 60000}
    cluster.create_topic("limited", configs=limits)
    assert write_dated(cluster, "limited", days=365) is None
    assert write_dated(cluster, "limited", days=-3) == "INVALID_TIMESTAMP"
    cluster.create_topic("stamped", configs={"message.timestamp.type": "LogAppendTime"})
    assert write_dated(cluster, "stamped", days=365) is None


@on_every_store
def test_a_deleted_topic_comes_back_with_its_configs_and_offsets(make_cluster, store):
    cluster = make_cluster(settings=QUICK_GROUPS)
    cluster.create_topic("orders", partitions=2, configs={"retention.ms": -1})
    cluster.produce("orders", RECORDS)
    reset = ["--reset-offsets", "--group", "billing", "--topic", "orders:0"]
    cluster.regent("groups", *reset, "--to-offset", 40, "--execute")
    before = cluster.json("topics", "--describe", "--topic", "orders")["topics"][0]
    assert "--undelete" in cluster.regent("topics", "--delete", "--topic", "orders", "--yes").stderr
    cluster.down()
    cluster.up()
    (listed,) = cluster.json("topics", "--list", "--deleted")["topics"]
    assert (listed["name"], listed["id"]) == ("orders", before["id"])
    cluster.produce("orders", ["from a producer that was still running"])
    cluster.regent("groups", *reset, "--to-offset", 1, "--execute")

    assert "new topic" in cluster.regent("topics", "--undelete", "--topic", "orders", code=4).stderr
    cluster.json("topics", "--undelete", "--topic", "orders", "--yes")

    cluster.wait_in_sync()
    after = cluster.json("topics", "--describe", "--topic", "orders")["topics"][0]
    assert (after["id"], after["configs"]) == (before["id"], before["configs"])
    assert cluster.consume("orders") == RECORDS
    (group,) = cluster.json("groups", *reset, "--to-earliest")["groups"]
    assert group["partitions"][0]["from"] == 40
    assert codes(cluster) <= {"leaders_skewed"}


def test_every_removal_of_a_log_is_logged(make_cluster):
    cluster = make_cluster(settings={"regent.deleted.topic.retention.ms": 0})
    for topic in ("moved", "deleted"):
        cluster.create_topic(topic, assignment="1")
        cluster.produce(topic, RECORDS)
    plan = {"version": 1, "partitions": [{"topic": "moved", "partition": 0, "replicas": [2]}]}
    cluster.regent("reassign", "--execute", "--reassignment-json-file", "-", stdin=json.dumps(plan))
    cluster.regent("topics", "--delete", "--topic", "deleted", "--yes")
    wait_until(lambda: not list(cluster.log_dir(1).glob("*/*.log")), "the logs to go")
    removals = [line for line in cluster.log(1).splitlines() if "offsets 0 to 100" in line]
    assert sorted(line.rsplit(": ", 1)[1] for line in removals) == [
        "its topic was deleted",
        "the replica has moved to another broker",
    ]


def test_planned_handovers_keep_records_written_with_acks_1(cluster):
    cluster.create_topic("orders", partitions=3)
    settings = {"acks": 1, "enable.idempotence": False, "linger.ms": 0}
    with Ledger(cluster.bootstrap, "orders", partitions=3, rate=5000, settings=settings) as ledger:
        for broker in [1, 2, 3] * 5:
            for command in ("drain", "undrain"):
                cluster.wait_in_sync()
                cluster.regent(command, "--broker", broker)
                ledger.wait_for_more()
        for broker in (1, 2, 3):
            cluster.restart(broker)
            cluster.regent("elect", "--all-topic-partitions", "--wait")
            ledger.wait_for_more()

    def lost():
        return ledger.acknowledged.keys() - {int(value) for *_, value in cluster.records("orders")}

    wait_until(lambda: not lost(), "every acknowledged record", timeout=15)


def test_two_sources_that_name_different_clusters_are_refused(make_cluster, tmp_path):
    production, staging = make_cluster(brokers=1), make_cluster(brokers=1)
    production.create_topic("orders")
    file = tmp_path / "staging.properties"
    deleting = ["topics", "--delete", "--topic", "orders", "--yes", "--command-config", file]
    file.write_text(f"bootstrap.servers={staging.bootstrap}\n")
    for flag in ([], ["--bootstrap-server", production.bootstrap]):
        refusal = production.regent(*deleting, *flag, code=4).stderr
        assert production.cluster_id in refusal and staging.cluster_id in refusal
    staging.down()
    assert "do not answer" in production.regent(*deleting, code=4).stderr
    assert production.partitions("orders")

    # Another address of the same cluster is no conflict.
    file.write_text(f"bootstrap.servers={production.bootstrap.replace('127.0.0.1', 'localhost')}\n")
    production.regent(*deleting)
