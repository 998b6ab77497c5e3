"""elect and its twins, unclean, history and logs."""

import json
from pathlib import Path

from harness import BIN, regent, wait_until
from staging import NEW, OLD, option, paste, strand_records, wait_for_finding

ORDERS = ("--topic", "orders", "--partition", 0)
UNCLEAN = ("--election-type", "unclean", *ORDERS)


def events(cluster, *words):
    return cluster.json("history", *words)["events"]


def test_the_handbooks_preferred_election_runs_word_for_word(store, cluster, tmp_path):
    cluster.create_topic("replicated-topic", assignment="1:2:3")
    (tmp_path / "preferred_replica_election.json").write_text(
        '{"partitions": [{"topic": "replicated-topic", "partition": 0}]}'
    )
    port = cluster.address(2).rpartition(":")[2]
    line = (
        f"kafka-preferred-replica-election.sh --bootstrap-server localhost:{port}"
        " --path-to-json-file preferred_replica_election.json"
    )

    def run_line(code=0):
        return cluster.run("sh", "-c", line, cwd=tmp_path, code=code).stdout.splitlines()[1:]

    cluster.stop(1)
    cluster.wait_for_partition("replicated-topic", leader=2)
    (failure,) = run_line(code=1)
    assert failure.startswith("Error completing preferred leader election for partition: replic")
    cluster.start(1)
    cluster.wait_in_sync()
    assert run_line() == [
        "Successfully completed preferred leader election for partitions replicated-topic-0"
    ]
    assert cluster.partition("replicated-topic")["leader"] == 1
    assert run_line() == ["Preferred replica already elected for partitions replicated-topic-0"]
    assert [
        (event["from"], event["to"], event["reason"], bool(event["requested_by"]))
        for event in events(cluster, "--topic", "replicated-topic", "--kind", "leader")[-2:]
    ] == [(1, 2, "controlled_shutdown", True), (2, 1, "manual_preferred_election", True)]


def test_preferred_election_waits_and_bad_input_changes_nothing(cluster):
    cluster.create_topic("orders", assignment="1:2:3,2:3:1")
    cluster.kill(1)
    cluster.wait_for_partition("orders", leader=2)
    assert (
        cluster.json("elect", *ORDERS, code=1)["partitions"][0]["result"] == "preferred_unavailable"
    )
    cluster.regent("elect", *ORDERS, "--wait", "--timeout", "300ms", code=3)
    waiting = cluster.spawn(
        BIN / "regent", "elect", "--topic", "orders", "--wait", "--output", "json"
    )
    cluster.start(1)
    outcomes = json.loads(waiting.communicate(timeout=90)[0])["partitions"]
    assert [(each["result"], each["leader"]) for each in outcomes] == [
        ("elected", 1),
        ("not_needed", 2),
    ]

    for words in [
        (),
        ("--partition", 0),
        ("--topic", "ordres"),
        ("--topic", "orders", "--partition", 2),
        ("--partitions", "orders"),
        (*ORDERS, "--broker", 2),
        (*ORDERS, "--all-topic-partitions"),
        ("--reset-empty", "--topic", "orders"),
        ("--path-to-json-file", "-"),
    ]:
        cluster.regent("elect", *words, code=2)

    def kafka(*words, **options):
        return cluster.twin("kafka-leader-election.sh", *words, **options).stdout

    assert kafka("--election-type", "PREFERRED", "--all-topic-partitions") == ""
    assert kafka(*UNCLEAN) == "Valid replica already elected for partitions orders-0\n"
    assert kafka(*ORDERS, code=1) == ""
    assert kafka(
        "--election-type", "preferred", "--topic", "x", "--partition", 0, code=1
    ).startswith("Error completing leader election (PREFERRED) for partition: x-0: ")


def test_unclean_election_shows_its_price_and_sets_the_lost_records_aside(cluster):
    strand_records(cluster)
    # The price must outlive the controller that heard the watermark.
    cluster.restart(cluster.controller())
    cluster.wait_for_snapshot(lambda s: s["controller"] != -1)
    assert (
        "at least 5 records (offsets 5-9), as of "
        in cluster.regent("elect", *UNCLEAN, "--dry-run").stdout
    )
    refused = cluster.json("elect", *UNCLEAN, code=4, schema="elect")
    assert refused["error"]["code"] == "confirmation_required"
    assert [(p["result"], p["records_lost"]) for p in refused["partitions"]] == [("would_elect", 5)]
    cluster.regent("elect", *UNCLEAN, "--broker", 1, "--yes", code=1)
    cluster.regent("elect", *UNCLEAN, "--reset-empty", "--yes", code=1)
    assert cluster.partition("orders")["leader"] == -1

    elected = paste(cluster, option(wait_for_finding(cluster, "in_sync_replicas_down"), "Elect"))
    assert (
        elected.stdout
        == "Successfully completed leader election (UNCLEAN) for partitions orders-0\n"
    )
    cluster.start(1)
    cluster.wait_in_sync()
    assert cluster.consume("orders") == OLD
    (aside,) = wait_until(lambda: events(cluster, *ORDERS, "--kind", "records_set_aside"))
    assert (aside["records"], aside["broker"]) == (5, 1)
    path = aside["detail"].partition(" are in ")[2]
    rows = [line.split("\t") for line in regent("dump-log", path).stdout.splitlines()]
    assert [(int(row[0]), row[3]) for row in rows] == list(enumerate(NEW, 5))
    assert regent("dump-log", "--values", Path(path).parent).stdout.split() == NEW

    cluster.down()
    cluster.up()
    text = cluster.regent("history", *ORDERS).stdout
    assert "leader none -> 2" in text and "lost at least 5 records" in text
    assert "5 records set aside" in text


def test_the_most_complete_log_wins_unless_a_broker_is_named(make_cluster):
    cluster = make_cluster(4)
    for topic in ("best", "named"):
        cluster.create_topic(topic, assignment="1:2:3", configs={"min.insync.replicas": 1})
    for dying, isr, values in [(2, {1, 3}, OLD), (3, {1}, NEW)]:
        cluster.kill(dying)
        for topic in ("best", "named"):
            cluster.wait_for_partition(topic, isr=isr)
            cluster.produce(topic, values)
    cluster.kill(1)
    cluster.wait_for_partition("named", leader=-1)
    cluster.start(2)
    cluster.start(3)
    words = ("--election-type", "unclean", "--partition", 0)
    warned = cluster.twin("kafka-leader-election.sh", *words, "--topic", "best")
    assert "Warning: An unclean election of best-0 loses" in warned.stderr
    named = cluster.json("elect", *words, "--topic", "named", "--broker", 2, "--yes", "--wait")
    assert [each["broker"] for each in named["partitions"][0]["candidates"]] == [3, 2]
    assert [cluster.partition(topic)["leader"] for topic in ("best", "named")] == [3, 2]


def test_timed_toggle_elects_and_expires_across_a_controller_change(cluster):
    def setting():
        return cluster.json("unclean", "status", "--topic", "orders")["topics"][0]

    strand_records(cluster)
    on = ("unclean", "on", "--topic", "orders")
    cluster.regent(*on, "--yes", code=2)
    cluster.regent("unclean", "on", "--for", "1m", "--yes", code=2)
    assert "would elect broker 2" in cluster.regent(*on, "--for", "1m", code=4).stderr
    assert cluster.json(*on, "--for", "1m", "--dry-run")["would_elect"][0]["records_lost"] == 5
    assert (setting()["enabled"], setting()["source"]) == (False, "built_in")

    cluster.regent(*on, "--forever", "--yes")
    cluster.wait_for_partition("orders", leader=2)
    controller = cluster.controller()
    timed = cluster.json(*on, "--for", "5s", "--yes")["topics"][0]
    cluster.kill(controller)
    assert timed["enabled"] and timed["source"] == "topic" and timed["expires"]
    wait_until(lambda: not setting()["enabled"], "the toggle to expire")
    assert cluster.controller() != controller
    last_two = [each for each in events(cluster) if each["kind"] in ("controller", "config")][-2:]
    assert (last_two[0]["kind"], last_two[1]["reason"]) == ("controller", "config_expiry")

    cluster.regent("unclean", "on", "--all-topics", "--forever", "--yes")
    assert (setting()["enabled"], setting()["source"]) == (True, "cluster")
    assert not cluster.json("unclean", "off")["default"]["enabled"]
    assert "already off" in cluster.regent("unclean", "off").stdout


def test_logs_and_history_of_a_crash(cluster):
    cluster.create_topic("orders", assignment="3:1:2")
    cluster.kill(3)
    cluster.wait_for_partition("orders", leader=1)
    crash = events(cluster, "--broker", 3, "--since", "1h", "--kind", "broker")[-1]
    assert (crash["reason"], crash["detail"]) == ("crash", "down")
    assert events(cluster, "--topic", "other") == []

    merged = cluster.json("logs")
    assert {line["broker"] for line in merged["lines"]} == {1, 2} and merged["unreachable"] == [3]
    assert "Kafka Server started" in cluster.regent("logs", "--broker", 2).stdout
    assert cluster.json("logs", "--topic", "order")["lines"] == []
    assert cluster.json("logs", "--broker", 3, code=None)["error"]["code"] == "broker_down"
    cluster.regent("logs", "--broker", 9, code=2)


def test_dump_log_reads_compressed_batches_and_stops_at_damage(cluster, tmp_path):
    cluster.create_topic("orders", assignment="1")
    cluster.produce("orders", OLD * 50, settings={"compression.codec": "zstd"})
    cluster.produce("orders", ["a\x1b[2J"])
    (segment,) = (cluster.log_dir(1) / "orders-0").glob("*.log")
    assert regent("dump-log", segment).stdout.endswith("\t(null)\ta\\x1b[2J\n")
    whole, copy = segment.read_bytes(), tmp_path / "copy.log"
    for damaged, fault in [(whole[:-1], "cut short"), (whole[:-1] + b"!", "checksum")]:
        copy.write_bytes(damaged)
        partial = regent("dump-log", "--values", copy, code=1)
        assert partial.stdout.split() == OLD * 50 and fault in partial.stderr
    assert "no segment file" in regent("dump-log", tmp_path, code=2).stderr
    assert "No such file" in regent("dump-log", tmp_path / "absent", code=2).stderr
