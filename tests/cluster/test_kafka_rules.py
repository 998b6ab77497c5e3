"""Where Apache Kafka's rules differ from Regent's, shown on snapshots of such clusters."""

import json

import pytest
from harness import Client
from reassigning import FILE, lists_in, plan_of

KRAFT = {"voters": [1000], "absent": []}
MIN_ISR_2 = {"min.insync.replicas": 2}


def kafka_of(major, minor, **traits):
    return {"release": {"major": major, "minor": minor}} | traits


@pytest.fixture
def on(tmp_path):
    """Runs a command on four brokers that hold one partition, with these changes."""

    def run(*words, code=0, down=(), partition=None, own=None, stdin="", text=False, **head):
        state = {"topic": "t", "partition": 0, "replicas": [1, 2, 4]} | (partition or {})
        brokers = [
            {"id": n, "state": "down" if n in down else "live"} | (own or {}).get(n, {})
            for n in (1, 2, 3, 4)
        ]
        document = {"kind": "apache_kafka", "brokers": brokers, "partitions": [state]} | head
        saved = tmp_path / "snapshot.json"
        saved.write_text(json.dumps(document))
        if not text:
            return Client("").json(*words, "--snapshot", saved, code=code, stdin=stdin)
        done = Client("").regent(*words, "--snapshot", saved, code=code, stdin=stdin)
        return done.stdout + done.stderr

    return run


@pytest.fixture
def moving(on):
    """The dry run of giving that partition a target. Without `kraft`, under ZooKeeper."""

    def run(target, *flags, kraft=KRAFT, **options):
        words = ["reassign", "--execute", FILE, "-", "--dry-run", *flags]
        mode = {"kraft": kraft} if kraft else {}
        return on(*words, stdin=plan_of("t", target), **mode, **options)

    return run


def finding(report, code):
    return next(each for each in report["findings"] if each["code"] == code)


def test_brokers_that_are_controllers_too_must_keep_their_majority(on):
    whole = {"voters": [1, 2, 3], "absent": []}
    assert on("whatif", "--lose-brokers", "3,4", kraft=whole)["safe"]
    lost = on("whatif", "--lose-brokers", "2,3", kraft=whole, code=4)["quorum_lost"]
    assert (lost["left"], lost["majority"]) == ([1], 2)

    short = {"voters": [1, 2, 1000], "absent": [1000]}
    refused = on("shutdown", "--broker", 2, "--dry-run", kraft=short, code=4)
    assert refused["quorum_lost"]["waiting_for"] == [1000]
    assert on("roll", "--dry-run", kraft=short, code=4)["error"]["code"] == "unsafe"
    degraded = finding(on("doctor", kraft=short, code=4), "quorum_degraded")
    assert degraded["brokers"] == [1000] and "can spare no more" in degraded["summary"]


def test_only_under_zookeeper_does_a_move_wait_for_a_replica_that_stays(on):
    move = {"replicas": [3, 1, 2, 4], "adding": [3], "removing": [4], "isr": [1, 4], "leader": 1}
    kraft = {"voters": [1000], "absent": []}
    assert (
        on("reassign", "--list", down=[2], partition=move, kraft=kraft, code=3)["state"]
        == "running"
    )
    assert on("reassign", "--list", down=[2], partition=move, code=3)["state"] == "blocked"


def test_a_min_isr_that_kafka_does_not_cap_stops_writes(on):
    uncapped = {"replicas": [1], "min_isr": 2}
    report = on("doctor", partition=uncapped, configs={"min.insync.replicas": 2}, code=4)
    evidence = finding(report, "min_isr_above_replication_factor")["evidence"]
    assert evidence[0] == "Every acks=all write is refused."


def test_the_last_in_sync_replica_on_a_failed_disk_is_the_cause(on):
    logs = [{"broker": 1, "damaged": True}, {"broker": 2, "end_offset": 5, "size_bytes": 100}]
    lost = finding(
        on("doctor", partition={"leader": -1, "isr": [1], "logs": logs}, code=4), "disk_lost"
    )
    repair, elect = lost["options"]
    assert lost["brokers"] == [1] and repair["description"].startswith("Repair broker 1's disk")
    assert "--broker" not in elect["command"] and elect["records_lost"] is None


def test_what_was_withheld_stays_so_in_a_file(on):
    for part, words in (
        ("topic_configs", ["whatif", "--lose-brokers", 1]),
        ("reassignments", ["reassign", "--list"]),
    ):
        assert on(*words, withheld=[part], code=4)["error"]["code"] == "not_authorized"
    assert on("snapshot", withheld=["log_dirs"])["withheld"] == ["log_dirs"]


@pytest.mark.parametrize(
    "release, same_factor, fewer",
    [
        ((3, 7), "running", "running"),
        ((3, 8), "blocked", "blocked"),
        ((4, 2), "blocked", "blocked"),
        ((4, 3), "running", "blocked"),
    ],
)
def test_when_a_move_ends_depends_on_the_release(on, release, same_factor, fewer):
    cluster = dict(down=[2], kraft=KRAFT, kafka=kafka_of(*release), code=3)
    swap = {"replicas": [3, 1, 2, 4], "adding": [3], "removing": [4], "isr": [1, 4], "leader": 1}
    assert on("reassign", "--list", partition=swap, **cluster)["state"] == same_factor
    shrink = {"replicas": [1, 2, 3, 4], "removing": [4], "isr": [1, 3, 4], "leader": 1}
    listed = on("reassign", "--list", partition=shrink, **cluster)
    assert listed["state"] == fewer and (listed["time_left_ms"] is None) == (fewer == "blocked")


def test_a_move_that_would_raise_the_min_isr_in_force_is_refused(on, moving):
    single = dict(partition={"replicas": [1]}, configs=MIN_ISR_2)
    refusal = moving([2], code=4, **single)["error"]
    assert refusal["code"] == "unsafe" and "min.insync.replicas=1" in refusal["message"]
    assert on("decommission", "--broker", 1, "--dry-run", code=4, **single)["state"] == "refused"
    raising = finding(on("doctor", code=4, **single), "min_isr_above_replication_factor")
    steps = raising["options"][0]["command"].split(" && ")
    assert "min.insync.replicas=1" in steps[0] and "--delete-config" in steps[-1]
    moving([2], partition={"replicas": [1]})


def test_the_last_eligible_replicas_are_not_erased(on):
    short = {"replicas": [1, 2], "leader": -1, "isr": [], "elr": [1, 2]}
    cluster = dict(down=[1, 2], partition=short, configs=MIN_ISR_2, kraft=KRAFT)
    assert "min.insync.replicas=1" not in json.dumps(on("doctor", code=4, **cluster))


def test_one_of_two_eligible_replicas_is_not_promised_to_lead_after_a_crash(on):
    def costs(*eligible):
        short = {"replicas": [1, 2], "leader": -1, "isr": [], "elr": eligible}
        report = on("doctor", down=[1, 2], partition=short, configs=MIN_ISR_2, kraft=KRAFT, code=4)
        return [each["cost"] for each in finding(report, "all_replicas_down")["options"]]

    assert all("unless it was shut down cleanly, the other" in cost for cost in costs(1, 2)[:2])
    assert costs(1)[0] == "loses nothing if its machine stayed up"


def test_a_partition_that_kafka_has_given_up_on_is_not_said_to_recover(on):
    erased = {"replicas": [1, 2], "leader": -1, "isr": []}
    traits = kafka_of(4, 3, eligible_replicas=True)
    report = on("doctor", partition=erased, kraft=KRAFT, kafka=traits, code=4)
    stuck = finding(report, "no_leader")
    assert "elects nobody by itself" in str(stuck["evidence"]) and "moments" not in str(stuck)
    assert "--election-type unclean" in stuck["options"][-1]["command"]


@pytest.mark.parametrize(
    "unknown, words",
    [
        ({"stale": True}, "No controller"),
        ({"unreachable": [2]}, "Broker 2 still counts as up"),
        ({"withheld": ["log_dirs"]}, "disks are unknown"),
    ],
)
def test_what_is_not_known_is_never_safe(on, unknown, words):
    assert on("whatif", "--lose-brokers", 1)["safe"]
    for command in ["whatif", "--lose-brokers", 1], ["shutdown", "--broker", 1, "--dry-run"]:
        verdict = on(*command, code=4, **unknown)
        assert not verdict["safe"] and words in verdict["doubts"][0]
    assert "Cannot tell" in on("whatif", "--lose-brokers", 1, code=4, text=True, **unknown)


def failed_disk(isr):
    logs = [{"broker": 2, "damaged": True}]
    return dict(
        partition={"leader": 1, "isr": isr, "logs": logs},
        own={2: {"log_dirs": ["/a", "/b"], "failed_log_dirs": ["/b"]}},
        configs=MIN_ISR_2,
        kraft=KRAFT,
    )


# Kafka leaves the replica in the ISR until it has lagged for replica.lag.time.max.ms.
@pytest.mark.parametrize("isr", [[1, 4], [1, 2, 4]])
def test_a_replica_on_a_failed_disk_is_not_counted_on(on, moving, isr):
    cluster = failed_disk(isr)
    verdict = on("whatif", "--lose-brokers", 4, code=4, **cluster)
    assert verdict["under_min_isr"][0]["obstacle"] == "log_dir_failed"
    assert not verdict["waiting_helps"]
    assert "/b" in on("roll", "--dry-run", code=4, **cluster)["error"]["message"]
    assert "/b" in finding(on("doctor", code=4, **cluster), "log_dir_failed")["summary"]
    assert moving([1, 2], code=4, **cluster)["error"]["code"] == "unsafe"
    goal = ["--generate", "--all-topics", "--broker-list", "1,2,3,4"]
    (line,) = on("reassign", *goal, **cluster)["proposed"]["partitions"]
    assert sorted(line["replicas"]) == [1, 3, 4]


@pytest.mark.parametrize("kind", ["apache_kafka", "regent"])
def test_losing_a_rack_is_part_of_the_price(on, kind):
    racks = {broker: {"rack": rack} for broker, rack in enumerate("abca", 1)}
    cluster = dict(partition={"replicas": [1, 2, 3]}, own=racks, configs=MIN_ISR_2, kind=kind)
    (warning,) = on("decommission", "--broker", 3, "--dry-run", **cluster)["warnings"]
    assert "rack a" in warning
    words = ["reassign", "--execute", FILE, "-", "--dry-run"]
    assert "rack a" in on(*words, stdin=plan_of("t", [1, 4, 2]), text=True, **cluster)


def test_a_cordoned_broker_is_given_nothing(on, moving):
    cluster = dict(own={3: {"configs": {"cordoned.log.dirs": "*"}}})
    assert "cordoned" in moving([1, 2, 3], code=(2, 4), **cluster)["error"]["message"]
    assert on("decommission", "--broker", 4, "--dry-run", code=(2, 4), **cluster)["moves"] == []
    assert finding(on("doctor", code=None, **cluster), "broker_cordoned")["brokers"] == [3]


def test_a_server_that_is_not_kafka_gets_no_verdict(on, moving):
    other = {"not_kafka_because": "its cluster id is Redpanda's"}
    assert "Redpanda" in on("whatif", "--lose-brokers", 1, kafka=other, code=4, text=True)
    assert on("roll", "--dry-run", kafka=other, code=6)["error"]["code"] == "unsupported"
    assert moving([1, 2, 3], kafka=other, code=6)["error"]["code"] == "unsupported"


def test_a_newer_release_gets_the_newest_rules_and_a_note(on):
    newer = kafka_of(4, 4, newer_than_known=True)
    assert "newer than 4.4" in on("whatif", "--lose-brokers", 1, kafka=newer, text=True)


def test_unclean_election_is_unknown_while_it_rests_on_the_controllers_file(on):
    status = on("unclean", "status", kraft=KRAFT, controller=1000, code=4)
    assert status["default"]["enabled"] is None
    off = {"unclean.leader.election.enable": "false"}
    known = on("unclean", "status", kraft=KRAFT, controller=1000, configs=off, overridden=list(off))
    assert known["default"]["enabled"] is False


@pytest.mark.parametrize("where", ["file_configs", "configs"])
def test_drift_is_found_in_any_key_and_at_run_time(on, where):
    own = {n: {"file_configs": {"num.replica.fetchers": "1"}} for n in (1, 2, 3, 4)}
    own[3][where] = {"num.replica.fetchers": "4"}
    drift = finding(on("doctor", own=own, code=4), "config_mismatch")
    assert drift["brokers"] == [3] and "num.replica.fetchers" in drift["summary"]


def test_a_rolls_dry_run_shows_every_brokers_obstacles(on):
    cluster = dict(partition={"replicas": [1, 2]}, configs=MIN_ISR_2)
    impacts = on("roll", "--dry-run", code=4, **cluster)["impacts"]
    assert sorted(each["brokers"] for each in impacts) == [[1], [2]]


def test_leaders_are_skewed_only_as_far_as_reordering_mends_it(on):
    def skew(lists, code):
        lines = [{"topic": "t", "partition": n, "replicas": each} for n, each in enumerate(lists)]
        racks = {broker: {"rack": rack} for broker, rack in enumerate("abca", 1)}
        return on("doctor", partitions=lines, own=racks, code=code), lines

    # Brokers 1 and 4 share a rack, and so hold half as many replicas as the others.
    even = [[1, 2, 3], [4, 2, 3], [2, 3, 1], [3, 2, 4]] * 22
    assert skew(even, 0)[0]["findings"] == []
    report, lines = skew([[2, 3, 1], [2, 3, 4]] * 44, 4)
    assert "--balance leaders" in finding(report, "leaders_skewed")["options"][0]["command"]
    goal = ["--all-topics", "--balance", "leaders", "--broker-list", "1,2,3,4"]
    plan = on("reassign", "--generate", *goal, partitions=lines)
    assert plan["summary"]["copies"] == 0
    assert skew(lists_in(plan["proposed"]), 0)[0]["findings"] == []


@pytest.mark.parametrize("kraft", [KRAFT, None], ids=["kraft", "zookeeper"])
@pytest.mark.parametrize(
    "cluster",
    [
        dict(partition={"leader": -1, "isr": [1], "logs": [{"broker": 1, "damaged": True}]}),
        dict(partition={"leader": -1, "isr": [1]}, down=[1]),
        dict(partition={"leader": 1, "isr": [1]}, unreachable=[1]),
    ],
    ids=["failed disk", "down", "silent"],
)
def test_the_working_copies_are_not_dropped_for_one_that_is_only_listed(moving, cluster, kraft):
    assert moving([1], kraft=kraft, code=4, **cluster)["error"]["code"] == "unsafe"


def test_under_zookeeper_a_new_copy_that_leads_is_not_deleted(moving):
    move = {"replicas": [3, 4, 1, 2], "adding": [3, 4], "removing": [1, 2]}
    led = move | {"leader": 3, "isr": [1, 2, 3]}
    assert moving([4, 1], "--additional", partition=led, kraft=None, code=4)["error"]
    moving([4, 1], "--additional", partition=led | {"leader": 1}, kraft=None)
    moving([2, 1], "--additional", partition=led, kraft=None)


def test_a_failed_disk_with_the_only_complete_copy_is_not_to_be_replaced(on):
    led = {"leader": 1, "isr": [1], "logs": [{"broker": 1, "damaged": True}]}
    failed = finding(on("doctor", partition=led, code=4), "log_dir_failed")
    assert failed["severity"] == "critical" and "replace" not in str(failed["options"])


def test_a_broker_that_the_quorum_needs_is_not_decommissioned(on):
    words = ["decommission", "--broker", 2, "--dry-run"]
    assert (
        "controller" in on(*words, kraft={"voters": [2], "absent": []}, code=4)["error"]["message"]
    )
    assert "voter" in on(*words, kraft={"voters": [1, 2, 3], "absent": []})["warnings"][0]
