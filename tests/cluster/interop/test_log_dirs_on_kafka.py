"""Plans that name log directories, on Apache Kafka and beside its own tool."""

import json

import pytest
from apache_kafka import ApacheKafka
from failed_disks import QUICK_TO_NOTICE, fail_disk
from harness import wait_until
from java_tools import java_tool
from reassigning import CRAWL, FILE, TWIN, execute, verify

# ruff: noqa: F401
from test_log_dir_moves import (
    large_topic,
    test_a_directory_is_emptied_and_the_disks_are_evened_again,
    test_a_plan_moves_under_writes_and_its_saved_rollback_undoes_it,
    test_a_slow_move_is_never_complete_early_and_can_be_cancelled,
    test_an_operators_own_throttle_is_put_back,
    test_an_unknown_directory_is_refused_before_anything_starts,
    test_waiting_on_the_list_takes_the_throttle_off,
)
from two_disks import THROTTLE, TwoDiskCluster, here_and_other, holders, plan_with_dirs, throttles


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    # Kafka forgets a burst only when its quota's window has passed, which by default takes 11 s.
    settings = QUICK_TO_NOTICE | {"alter.log.dirs.replication.quota.window.num": 3}
    with ApacheKafka(tmp_path_factory.mktemp("kafka"), disks=2, settings=settings) as started:
        yield started


def compare_with_kafkas_tool(site, tmp_path):
    large_topic(site, "beside", [1, 2])
    here, other = here_and_other(site, 1, "beside")
    stays, _ = here_and_other(site, 2, "beside")
    plan = tmp_path / "plan.json"
    plan.write_text(plan_with_dirs("beside", {1: other, 2: stays}))

    def theirs(*words):
        return java_tool(TWIN, "--bootstrap-server", site.bootstrap, *words).stdout

    def ours(*words):
        return site.twin(TWIN, *words).stdout

    def check_same(*words):
        assert ours(*words) == theirs(*words)

    check_same("--verify", FILE, plan)
    started, cancelled = [], []
    for tool in (theirs, ours):
        started.append(tool("--execute", FILE, plan, THROTTLE, CRAWL).splitlines())
        check_same("--verify", FILE, plan)
        check_same("--list")
        assert throttles(site)[1] == str(CRAWL)
        cancelled.append(tool("--cancel", FILE, plan, "--preserve-throttles"))
        assert "Clearing broker-level" in ours("--verify", FILE, plan)
        assert throttles(site) == {}
    # The rollback plans differ: Kafka's names every directory, and ours those that change.
    assert started[0][3:] == started[1][3:]
    assert cancelled[0].splitlines()[1] == cancelled[1].splitlines()[1]

    printed = theirs("--execute", FILE, plan).splitlines()[2]
    assert json.loads(printed)["partitions"][0]["log_dirs"] == [str(here), str(stays)]
    verify(site, plan.read_text(), "--wait")
    check_same("--verify", FILE, plan)
    assert holders(site, 1, "beside") == [other]
    assert execute(site, printed, "--wait")["state"] == "done"
    assert holders(site, 1, "beside") == [here]


def test_the_stand_in_prints_what_kafkas_tool_does(site, tmp_path):
    compare_with_kafkas_tool(site, tmp_path)


def test_kafkas_tool_moves_regents_replicas(tmp_path, cleanup):
    compare_with_kafkas_tool(cleanup.enter_context(TwoDiskCluster(tmp_path / "own", 2)), tmp_path)


def test_a_replica_changes_directory_through_serve(site, make_serve):
    tools = make_serve(site.bootstrap, "--allow-changes").start().tools
    large_topic(site, "served", [1, 2])
    here, other = here_and_other(site, 1, "served")
    stays, _ = here_and_other(site, 2, "served")
    plan = plan_with_dirs("served", {1: other, 2: stays})
    execute(tools, plan, THROTTLE, CRAWL)
    assert throttles(site) == {1: str(CRAWL)} and verify(tools, plan, code=3)["state"] == "running"
    tools.regent("reassign", "--cancel", FILE, "-", stdin=plan)
    wait_until(lambda: holders(site, 1, "served") == [here], "the copy to be dropped")
    assert execute(tools, plan, THROTTLE, "50MiB", "--wait")["state"] == "done"
    assert holders(site, 1, "served") == [other] and throttles(site) == {}


def test_cordoned_and_failed_directories_take_nothing(site):
    large_topic(site, "closed", [3])
    here, other = here_and_other(site, 3, "closed")
    staying, moving = (plan_with_dirs("closed", {3: each}) for each in (here, other))
    balancing = ["reassign", "--generate", "--balance", "disks", "--broker-list", 3]
    cordoning = ["configs", "--alter", "--broker", 3, "--add-config"]

    site.regent(*cordoning, f"cordoned.log.dirs={other}")
    assert "cordoned.log.dirs" in execute(site, moving, code=4)["error"]["message"]
    assert site.json(*balancing)["proposed"]["partitions"] == []

    site.regent(*cordoning, f"cordoned.log.dirs={here}")
    assert execute(site, staying, "--wait")["state"] == "done"
    execute(site, moving, THROTTLE, CRAWL)
    assert "cordoned" in site.regent("reassign", "--cancel", "--all", code=3).stderr
    assert "cordoned" in execute(site, staying, "--additional", code=4)["error"]["message"]
    assert throttles(site) == {3: str(CRAWL)}
    execute(site, moving, THROTTLE, -1, "--wait")
    site.regent(*balancing, "--empty-log-dir", here, "--execute", "--wait")
    assert holders(site, 3, "closed") == [other]

    site.regent("configs", "--alter", "--broker", 3, "--delete-config", "cordoned.log.dirs")
    fail_disk(site, 3, here)
    assert "has failed" in execute(site, staying, code=4)["error"]["message"]
    assert verify(site, moving)["state"] == "done"
