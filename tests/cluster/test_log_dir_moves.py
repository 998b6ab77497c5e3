"""Plans that name log directories. interop/ runs the tests that take `site` on Apache Kafka too."""

import json
import sys

import pytest
from faults.sandbox import entrance
from harness import ROOT, Ledger, run, wait_until
from reassigning import CRAWL, FILE, TWIN, execute, fill, verify, wait_for_progress
from two_disks import (
    THROTTLE,
    THROTTLE_KEY,
    TwoDiskCluster,
    here_and_other,
    holders,
    plan_with_dirs,
    throttles,
)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with TwoDiskCluster(tmp_path_factory.mktemp("disks")) as started:
        yield started


def large_topic(site, topic, *lists):
    """Kafka copies a mebibyte before it looks at the throttle, so these hold several."""
    site.create_topic(topic, assignment=list(lists), configs={"min.insync.replicas": 1})
    return [fill(site, topic, partition, 4000) for partition in range(len(lists))]


def test_a_plan_moves_under_writes_and_its_saved_rollback_undoes_it(site, tmp_path):
    site.create_topic("both", assignment=[[1, 2], [1, 2]])
    rollback = tmp_path / "rollback.json"
    with Ledger(site.bootstrap, "both", partitions=2, size=1000) as ledger:
        was = {(b, p): here_and_other(site, b, "both", p) for b in (1, 2) for p in (0, 1)}
        # A leader changes directory, a follower is in place, and new replicas go to either disk.
        new = site.log_dirs(3)
        plan = plan_with_dirs(
            "both", {1: was[1, 0][1], 2: was[2, 0][0], 3: new[1]}, {1: "any", 3: f"{new[1]}/"}
        )
        flags = ["--save-rollback", rollback, THROTTLE, "10MiB", "--wait"]
        done = execute(site, plan, *flags)
        assert done["state"] == "done" and done["log_dir_summary"]["moves"] == 1
        assert holders(site, 1, "both") == [was[1, 0][1]]
        assert holders(site, 3, "both", 0) == holders(site, 3, "both", 1) == [new[1]]
        assert throttles(site) == {}
        saved = json.loads(rollback.read_text())
        assert saved == done["current"]
        assert [line["log_dirs"] for line in saved["partitions"]] == [
            [str(was[1, 0][0]), "any"],
            ["any", str(was[2, 1][0])],
        ]
        assert execute(site, plan, *flags)["log_dir_summary"]["moves"] == 0
        assert json.loads(rollback.read_text()) == saved
        ledger.wait_for_more()
        assert execute(site, rollback.read_text(), "--wait", "--yes")["state"] == "done"
        for (broker, partition), (here, _) in was.items():
            assert holders(site, broker, "both", partition) == [here]
        ledger.wait_for_more()
    ledger.verify()


def test_a_slow_move_is_never_complete_early_and_can_be_cancelled(site):
    [values] = large_topic(site, "slow", [1, 2])
    here, other = here_and_other(site, 2, "slow")
    plan = plan_with_dirs("slow", {1: "any", 2: other})
    assert verify(site, plan, code=4)["log_dirs"][0]["log_dir"] == str(here)
    execute(site, plan, "--dry-run", THROTTLE, CRAWL)
    assert site.json("reassign", "--list")["log_dirs"] == [] and throttles(site) == {}

    execute(site, plan, THROTTLE, CRAWL)
    wait_for_progress(site, plan, lambda p: p["log_dirs"][0]["bytes_done"] > 0, "some copying")
    waited = site.regent(
        "reassign", "--verify", FILE, "-", "--wait", "--timeout", "1s", stdin=plan, code=3
    )
    assert "100%" not in waited.stderr
    [move] = verify(site, plan, code=3)["log_dirs"]
    assert (move["state"], move["future_log_dir"]) == ("running", str(other))
    assert site.twin(TWIN, "--verify", FILE, "-", stdin=plan).stdout.splitlines()[1:] == [
        "Reassignment of partition slow-0 is completed.",
        "Reassignment of replica slow-0-2 is still in progress.",
    ]
    assert throttles(site) == {2: str(CRAWL)}
    assert f"slow-0 on broker 2: from {here} to {other}." in (
        site.regent("reassign", "--list", code=3).stdout
    )
    [log] = [each for each in site.partition("slow")["logs"] if each["broker"] == 2]
    assert (log["log_dir"], log["future_log_dir"]) == (str(here), str(other))
    found = site.doctor(code=(0, 4))["findings"]
    assert {each["code"] for each in found} & {"move_running", "stale_throttle"} == {"move_running"}
    back = plan_with_dirs("slow", {1: "any", 2: here})
    assert execute(site, back, code=4)["error"]["code"] == "reassignment_in_progress"

    cancelled = site.json("reassign", "--cancel", "--all")
    assert cancelled["cancelled_log_dirs"] == [{"topic": "slow", "partition": 0, "broker": 2}]
    assert verify(site, back)["state"] == "done" and throttles(site) == {}
    assert holders(site, 2, "slow") == [here]

    site.twin(TWIN, "--execute", FILE, "-", THROTTLE, "50MiB", stdin=plan)
    assert verify(site, plan, "--wait")["state"] == "done"
    assert holders(site, 2, "slow") == [other] and throttles(site) == {}
    assert site.consume("slow") == values


def test_waiting_on_the_list_takes_the_throttle_off(site):
    large_topic(site, "listed", [1])
    _, other = here_and_other(site, 1, "listed")
    execute(site, plan_with_dirs("listed", {1: other}), THROTTLE, "3MiB")
    assert throttles(site) == {1: str(3 << 20)}
    assert site.json("reassign", "--list", "--wait")["state"] == "done"
    assert holders(site, 1, "listed") == [other] and throttles(site) == {}


def test_a_late_verify_of_the_job_takes_the_throttle_off(site):
    large_topic(site, "late", [1])
    _, other = here_and_other(site, 1, "late")
    job = execute(site, plan_with_dirs("late", {1: other}), THROTTLE, "50MiB")["job_id"]
    wait_until(lambda: not site.json("reassign", "--list", code=(0, 3))["log_dirs"], "the move")
    assert throttles(site) == {1: str(50 << 20)}
    site.regent("reassign", "--verify", "--job", job)
    assert throttles(site) == {}


def test_an_operators_own_throttle_is_put_back(site):
    site.create_topic("kept", assignment=[[3]], configs={"min.insync.replicas": 1})
    fill(site, "kept", kibibytes=10)
    here, other = here_and_other(site, 3, "kept")
    setting = ["configs", "--alter", "--broker", 3]
    site.regent(*setting, "--add-config", f"{THROTTLE_KEY}=7000000")
    for directory, flags in ((here, []), (other, [THROTTLE, "20MiB"]), (here, [])):
        plan = plan_with_dirs("kept", {3: directory})
        execute(site, plan, *flags)
        for _ in range(2):
            verify(site, plan, "--wait")
            assert throttles(site) == {3: "7000000"}
    site.regent(*setting, "--delete-config", THROTTLE_KEY)


def test_an_unknown_directory_is_refused_before_anything_starts(site):
    site.create_topic("unknown", assignment=[[1, 2]])
    plan = plan_with_dirs("unknown", {3: site.log_dirs(3)[0], 2: "/no/such"})
    message = execute(site, plan, code=2)["error"]["message"]
    assert 'broker 2 has no log directory "/no/such"' in message
    assert str(site.log_dirs(2)[1]) in message
    site.twin(TWIN, "--execute", FILE, "-", stdin=plan, code=1)
    assert site.partition("unknown")["replicas"] == [1, 2]


def test_a_directory_is_emptied_and_the_disks_are_evened_again(site):
    site.create_topic("even", assignment=[[1]] * 10, configs={"min.insync.replicas": 1})
    values = [fill(site, "even", partition, 1000) for partition in range(10)]
    first, second = site.log_dirs(1)
    balancing = ["reassign", "--generate", "--balance", "disks", "--broker-list", 1]

    site.regent(*balancing, "--empty-log-dir", second, "--execute", "--wait")
    assert not [each for each in second.glob("*-[0-9]") if each.is_dir()]
    assert site.json(*balancing, "--empty-log-dir", second)["proposed"]["partitions"] == []

    done = site.json(*balancing, "--band", "15%", "--execute", "--wait")
    assert done["state"] == "done"
    sizes = [sum(f.stat().st_size for f in d.glob("*-[0-9]/*.log")) for d in (first, second)]
    assert max(sizes) <= 1.15 * sum(sizes) / 2
    assert done["log_dir_summary"]["bytes"] == sizes[1]
    assert site.json(*balancing, "--band", "15%")["proposed"]["partitions"] == []
    assert [site.consume("even", partition) for partition in range(10)] == values


def test_a_move_outlasts_kills_and_ends_with_its_topic(tmp_path, cleanup):
    site = cleanup.enter_context(TwoDiskCluster(tmp_path / "cluster", 1))
    site.create_topic("only", configs={"segment.bytes": 100_000})
    with Ledger(site.bootstrap, "only", size=2000) as ledger:
        ledger.wait_for_more(300)
        here, other = here_and_other(site, 1, "only")
        plan = plan_with_dirs("only", {1: other})
        execute(site, plan, THROTTLE, 50_000)
        for _ in range(2):
            wait_for_progress(site, plan, lambda p: p["log_dirs"][0]["bytes_done"], "some copying")
            site.kill(1)
            site.start(1)
            assert verify(site, plan, code=3)["log_dirs"][0]["log_dir"] == str(here)
        assert execute(site, plan, THROTTLE, -1, "--wait")["state"] == "done"
        site.kill(1)
        site.start(1)
        ledger.wait_for_more()
    ledger.verify()
    assert holders(site, 1, "only") == [other] and throttles(site) == {}
    assert "may have been lost" not in site.log(1)

    execute(site, plan_with_dirs("only", {1: here}), THROTTLE, CRAWL)
    assert list(here.glob("*.moving"))
    site.regent("topics", "--delete", "--topic", "only", "--yes")
    wait_until(lambda: not list(here.glob("*.moving")), "the copy to go")


def test_the_doctors_remedy_ends_a_full_disk(tmp_path):
    prefix, obstacle = entrance()
    if obstacle:
        pytest.skip(obstacle)
    run(*prefix, sys.executable, ROOT / "tests/cluster/full_disk.py", tmp_path, timeout=300)
