"""The metadata quorum, through the tools. test_faults.py breaks it at random."""

import shutil

import pytest
from harness import Ledger, holds_for, wait_until


@pytest.fixture
def store():
    return "quorum"


def states(cluster, code=0):
    return {v["broker"]: v["state"] for v in cluster.json("quorum", "status", code=code)["voters"]}


def wait_for_states(cluster, expected, code=0):
    def reached():
        assert states(cluster, code) == expected
        return True

    wait_until(reached, "the voters' states")


def finding(cluster, code):
    def attempt():
        found = cluster.json("doctor", code=4)["findings"]
        return next((each for each in found if each["code"] == code), None)

    return wait_until(attempt, code)


def test_the_leader_is_the_controller_and_hands_both_over(store, cluster):
    status = cluster.json("quorum", "status")
    first = status["leader"]
    assert first == cluster.controller()
    assert (status["majority"], status["spare"]) == (2, 1)
    assert f"Broker {first} leads" in cluster.regent("quorum", "status").stdout

    cluster.create_topic("orders", partitions=3)
    with Ledger(cluster.bootstrap, "orders", partitions=3) as ledger:
        cluster.regent("shutdown", "--broker", first)
        ledger.wait_for_more()
    ledger.verify()
    second = cluster.controller()
    assert second == cluster.json("quorum", "status")["leader"] != first
    cluster.wait_for_exit(first)
    assert f"broker {second} leads the metadata quorum" in cluster.log(first), "only after it left"


def test_without_a_majority_leaders_serve_and_the_tools_name_who_must_return(store, make_cluster):
    cluster = make_cluster(5)
    cluster.create_topic("orders", assignment="3:4:5")
    cluster.kill(1)
    cluster.wait_for_broker(1, "down")
    assert finding(cluster, "quorum_degraded")["brokers"] == [1]
    # No partition needs broker 2, so only the quorum stands in the way.
    for words in (["whatif", "--lose-brokers", 2], ["shutdown", "--broker", 2]):
        verdict = cluster.json(*words, code=4, schema=words[0])
        assert not verdict["safe"] and verdict["offline"] == verdict["under_min_isr"] == []
        assert verdict["quorum_lost"]["waiting_for"] == [1]
    saved = cluster.dir / "snapshot.json"
    saved.write_text(cluster.regent("snapshot").stdout)
    assert (
        "needs 2"
        in cluster.regent("whatif", "--snapshot", saved, "--lose-brokers", 2, code=4).stdout
    )
    roll = [
        "roll",
        "--restart-command",
        "false {id}",
        "--skip-down",
        "--state",
        cluster.dir / "roll",
    ]
    assert "without a majority" in cluster.regent(*roll, code=4).stderr
    assert "no majority" in cluster.regent("quorum", "remove", "--broker", 2, code=4).stderr

    with Ledger(cluster.bootstrap, "orders") as ledger:
        cluster.kill(2)
        wait_for_states(cluster, {1: "unreachable", 2: "unreachable", 3: "voting"}, code=4)
        lost = finding(cluster, "quorum_lost")
        assert lost["summary"].endswith("broker 1 or 2 must return") and lost["brokers"] == [1, 2]
        for broker in (3, 4):
            # The tool's own timeout is far longer, so a write that hung would give another error.
            words = [
                "--create",
                "--topic",
                "refused",
                "--bootstrap-server",
                cluster.address(broker),
            ]
            error = cluster.json("topics", *words, code=1, timeout=20)["error"]
            assert error["code"] == "store_unavailable"
            assert "broker 1 does not answer and broker 2 does not answer" in error["message"]
        ledger.wait_for_more()

        cluster.run("sh", "-c", lost["options"][0]["command"])
        cluster.create_topic("accepted")
    ledger.verify()
    assert cluster.regent("topics", "--list").stdout.split() == ["accepted", "orders"]


def test_a_roll_keeps_the_majority(store, cluster, tmp_path):
    cluster.create_topic("orders", partitions=3)
    restart = f"regent local restart --dir {cluster.dir} --broker {{id}}"
    with Ledger(cluster.bootstrap, "orders", partitions=3) as ledger:
        cluster.regent("roll", "--restart-command", restart, "--state", tmp_path / "roll.json")
    ledger.verify()
    for broker in (1, 2, 3):
        assert "quorum is unavailable" not in cluster.log(broker)


def test_every_voter_can_be_replaced(store, make_cluster):
    cluster = make_cluster(5)
    cluster.create_topic("orders", assignment="4:5")
    cluster.produce("orders", ["kept"])
    assert "would become" in cluster.regent("quorum", "add", "--broker", 4, "--dry-run").stdout
    assert list(states(cluster)) == [1, 2, 3]
    assert cluster.json("quorum", "add", "--broker", 9, code=2)["error"]["code"] == "unknown_broker"

    # A dead one is removed first, and a live one, here the leader, last.
    leader = cluster.controller()
    dead, third = sorted({1, 2, 3} - {leader})
    cluster.kill(dead)
    assert cluster.json("quorum", "remove", "--broker", dead)["spare"] == 0
    assert cluster.json("quorum", "add", "--broker", 4)["spare"] == 1
    assert "a voter already" in cluster.regent("quorum", "add", "--broker", 4).stdout
    cluster.regent("quorum", "add", "--broker", 5)
    cluster.regent("quorum", "remove", "--broker", leader)
    assert cluster.controller() != leader

    cluster.kill(third)
    cluster.create_topic("later", assignment="4:5")
    assert states(cluster) == {third: "unreachable", 4: "voting", 5: "voting"}
    assert cluster.consume("orders") == ["kept"]
    details = [each["detail"] for each in cluster.json("history", "--broker", 4)["events"]]
    assert "added to the quorum" in details


def test_a_wiped_voter_has_no_vote_until_a_majority_has_readmitted_it(store, cluster):
    cluster.kill(3)
    cluster.create_topic("only-on-1-and-2", assignment="1")
    cluster.kill(1, 2)
    shutil.rmtree(cluster.log_dir(2))
    for broker in (2, 3):
        cluster.local("start", "--broker", broker, "--timeout", "200ms", code=3)

    stuck = {1: "unreachable", 2: "wiped", 3: "voting"}
    wait_for_states(cluster, stuck, code=4)
    holds_for(2, lambda: cluster.json("quorum", "status", code=4)["leader"] is None, "no leader")
    assert finding(cluster, "quorum_lost")["summary"].endswith("broker 1 must return")

    cluster.start(1)
    wait_for_states(cluster, dict.fromkeys((1, 2, 3), "voting"))
    cluster.kill(1)
    wait_until(
        lambda: cluster.regent(
            "topics", "--create", "--if-not-exists", "--topic", "later", "--replica-assignment", 2
        )
    )
    assert cluster.regent("topics", "--list").stdout.split() == ["later", "only-on-1-and-2"]


def test_a_damaged_journal_stops_its_broker_and_says_what_to_do(store, cluster):
    cluster.stop(3)
    folder = cluster.log_dir(3) / "regent-quorum"
    with (folder / "journal").open("r+b") as journal:
        journal.seek(60)
        journal.write(b"damage")
    assert f"{folder}/journal is damaged" in cluster.local("start", "--broker", 3, code=1).stderr
    folder.rename(cluster.dir / "damaged")
    cluster.start(3)
    wait_until(lambda: "voter 3 is back with an empty journal" in cluster.log(1) + cluster.log(2))
    wait_for_states(cluster, dict.fromkeys((1, 2, 3), "voting"))


def test_other_stores_have_no_quorum(make_cluster):
    cluster = make_cluster(1)
    for words in (["status"], ["add", "--broker", 1]):
        assert "its store is embedded" in cluster.regent("quorum", *words, code=6).stderr
