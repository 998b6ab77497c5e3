"""The jobs and timed configs of `regent serve --allow-changes`, with Kafka's tools as referee."""

import re

import pytest
from harness import BIN, Ledger, holds_for, wait_until
from managed_kafka import RATES, overrides, placement, throttles
from reassigning import CRAWL, FILE, TWIN, execute, fill, plan_of, verify

UNCLEAN = "unclean.leader.election.enable"
FAST = "100MiB"


@pytest.fixture
def start_serve(kafka, make_serve):
    return lambda: make_serve(kafka.bootstrap, "--allow-changes").start()


def filled(kafka, topic, lists, kibibytes=3000):
    """Kafka lets a first megabyte through whatever the throttle."""
    kafka.create_topic(topic, assignment=lists)
    return [fill(kafka, topic, index, kibibytes) for index in range(len(lists))]


def moving(kafka):
    lines = kafka.tool(TWIN, "--list").stdout.splitlines()
    return sorted(line.partition(":")[0] for line in lines if "replicas:" in line)


def all_throttles(kafka):
    return throttles(kafka, "topics") | throttles(kafka, "brokers")


def rate_into_4(kafka):
    return int(throttles(kafka, "brokers").get("4", {}).get(RATES[1], 0))


def unclean_of(kafka, topic):
    return overrides(kafka, "topics").get(topic, {}).get(UNCLEAN)


def told(serve, kind):
    events = serve.tools.json("history")["events"]
    return [event["detail"] for event in events if event["kind"] == kind]


def test_a_job_under_load_outlasts_a_kill_and_ends_clean(kafka, start_serve):
    serve = start_serve()
    kafka.create_topic("orders", assignment=[[1, 2, 3]] * 3)
    plan = plan_of("orders", *[[4, 1, 2]] * 3)
    with Ledger(kafka.bootstrap, "orders", partitions=3, rate=150, size=20000) as ledger:
        ledger.wait_for_more(150)
        assert execute(serve.tools, plan, "--throttle", CRAWL, "--max-concurrent", 1)["job_id"] == 1
        assert moving(kafka) == ["orders-0"] and rate_into_4(kafka) == CRAWL
        listed = serve.tools.json("reassign", "--list", code=3)
        assert [move["queued"] for move in listed["partitions"]] == [False, True, True]
        assert listed["jobs"][0]["throttle"] == CRAWL

        serve.kill()
        serve.words.remove("--allow-changes")
        assert "job 1 is unfinished" in serve.start().log()
        serve.kill()
        serve.words.append("--allow-changes")
        serve.start()
        serve.regent("reassign", "--execute", "--job", 1, "--throttle", "20MiB")
        # This time nobody asks for anything after the restart.
        serve.kill()
        wait_until(lambda: not moving(kafka), "Kafka to finish the move that had begun")
        assert placement(kafka, "orders")[2][1] == [1, 2, 3] and all_throttles(kafka)
        serve.start()
        wait_until(lambda: "job 1 done" in serve.log(), "the job to end")
        assert all_throttles(kafka) == {}
        assert placement(kafka, "orders") == [(4, [4, 1, 2])] * 3
        ledger.wait_for_more()
    ledger.verify()
    assert serve.tools.json("reassign", "--verify", "--job", 1)["state"] == "done"
    jobs = [line for line in told(serve, "job") if line.startswith("job ")]
    assert "job 1 started" in jobs[0] and "now has" in jobs[1] and jobs[2:] == ["job 1 done"]


def test_jobs_are_cancelled_rolled_back_and_paced_as_on_regent(kafka, start_serve):
    tools = start_serve().tools
    values = filled(kafka, "undone", [[1, 2, 3]] * 2)
    plan = plan_of("undone", [4, 2, 1], [4, 2, 1])
    slowly = ["--throttle", CRAWL, "--max-concurrent", 1]
    execute(tools, plan, *slowly)
    refused = execute(tools, plan_of("undone", [3, 2, 1]), code=4)
    assert refused["error"]["code"] == "reassignment_in_progress"
    assert len(tools.json("reassign", "--cancel", "--job", 1)["cancelled"]) == 2
    assert not moving(kafka) and all_throttles(kafka) == {}
    assert placement(kafka, "undone") == [(1, [1, 2, 3])] * 2

    assert execute(tools, plan, *slowly)["job_id"] == 2
    assert tools.json("reassign", "--rollback", 2, "--wait")["state"] == "done"
    assert placement(kafka, "undone") == [(1, [1, 2, 3])] * 2 and all_throttles(kafka) == {}

    paced = execute(tools, plan, "--throttle", "auto")
    assert paced["state"] == "done" and paced["job_id"] == 4 and paced["throttle_changes"]
    assert placement(kafka, "undone") == [(4, [4, 2, 1])] * 2 and all_throttles(kafka) == {}

    emptied = tools.json("decommission", "--broker", 4, "--throttle", FAST, "--yes", code=(0, 3))
    assert (
        tools.json("reassign", "--verify", "--job", emptied["job_id"], "--wait")["state"] == "done"
    )
    assert all(4 not in replicas for _, replicas in placement(kafka, "undone"))
    assert all_throttles(kafka) == {}
    assert [kafka.consume("undone", index) for index in range(2)] == values


def test_a_rebalance_is_left_to_the_server(kafka, start_serve):
    tools = start_serve().tools
    kafka.create_topic("skewed", assignment=[[1, 2]] * 8)
    for index in range(8):
        fill(kafka, "skewed", index, 200)
    started = tools.json("rebalance", "--throttle", FAST, "--yes", code=(0, 3))
    assert started["state"] == "running"
    tools.regent("reassign", "--verify", "--job", started["job_id"], "--wait")
    assert {leader for leader, _ in placement(kafka, "skewed")} == {1, 2, 3, 4}
    assert all_throttles(kafka) == {}


def test_a_timed_toggle_ends_though_the_server_was_down_when_it_was_due(kafka, start_serve):
    serve = start_serve()
    for topic in "due", "changed":
        kafka.create_topic(topic, assignment="1:2:3")
    serve.regent("unclean", "on", "--topic", "changed", "--for", "1h", "--yes")
    assert serve.tools.json("unclean", "status", "--topic", "changed")["topics"][0]["expires"]
    serve.regent("unclean", "off", "--topic", "changed")
    serve.regent("unclean", "on", "--topic", "changed", "--forever", "--yes")
    serve.regent("unclean", "on", "--all-topics", "--for", "1h", "--yes")
    serve.regent("unclean", "on", "--topic", "due", "--for", "1h", "--yes")
    serve.kill()
    # The hour passes while the server is down.
    timers = serve.state_dir / "jobs" / "timed-configs.json"
    timers.write_text(re.sub(r'"at":"\d{4}', '"at":"2020', timers.read_text()))
    assert unclean_of(kafka, "due") == "true"

    serve.words.remove("--allow-changes")
    assert f"{UNCLEAN}=true on topic 'due' was to end at" in serve.start().log()
    assert not serve.tools.json("unclean", "status", "--topic", "due")["topics"][0]["expires"]
    serve.kill()
    serve.words.append("--allow-changes")
    serve.start()
    wait_until(lambda: unclean_of(kafka, "due") == "false", "the toggle to end")
    assert kafka.json("unclean", "status")["default"]["enabled"] is False
    assert unclean_of(kafka, "changed") == "true"
    wait_until(
        lambda: sum("ended late" in line for line in told(serve, "config")) == 2, "the events"
    )
    kafka.regent("configs", "--alter", "--broker-defaults", "--delete-config", UNCLEAN)


def test_two_servers_and_a_command_share_the_brokers_rates(kafka, start_serve, tmp_path):
    first, second = start_serve(), start_serve()
    values = filled(kafka, "shared", [[1, 2, 3]] * 3, kibibytes=9000)
    kafka.regent("configs", "--alter", "--broker", 1, "--add-config", f"{RATES[0]}=70000000")
    standing = all_throttles(kafka)
    plans = [
        f'{{"partitions": [{{"topic": "shared", "partition": {n}, "replicas": [1, 2, 4]}}]}}'
        for n in range(3)
    ]
    execute(first.tools, plans[0], "--throttle", 2 * CRAWL)
    execute(second.tools, plans[1], "--throttle", CRAWL, "--additional")
    (tmp_path / "plan.json").write_text(plans[2])
    words = ["reassign", "--execute", FILE, tmp_path / "plan.json", "--additional", "--wait"]
    command = kafka.spawn(BIN / "regent", *words, "--throttle", 3 * CRAWL)
    wait_until(lambda: len(moving(kafka)) == 3, "all three moves")
    holds_for(3, lambda: rate_into_4(kafka) == CRAWL, "the lowest rate")

    second.regent("reassign", "--cancel", "--job", 1)
    wait_until(lambda: rate_into_4(kafka) == 2 * CRAWL, "the next lowest rate")
    holds_for(2, lambda: rate_into_4(kafka) == 2 * CRAWL, "the next lowest rate")
    # What Kafka's own --verify does to everyone's throttles.
    kafka.tool("kafka-configs.sh", "--alter", "--broker", 4, "--delete-config", RATES[1])
    wait_until(lambda: rate_into_4(kafka) == 2 * CRAWL, "the lower of their rates to be set")
    first.regent("reassign", "--execute", "--job", 1, "--throttle", -1)
    assert verify(first.tools, plans[0], "--wait")["state"] == "done"
    wait_until(lambda: rate_into_4(kafka) == 3 * CRAWL, "the command's rate")
    assert moving(kafka) == ["shared-2"]
    kafka.tool(TWIN, "--cancel", FILE, tmp_path / "plan.json", "--preserve-throttles")
    assert command.wait(60) == 4
    wait_until(lambda: all_throttles(kafka) == standing, "only the standing rate to be left")

    for serve, period in (first, "3s"), (second, "5s"):
        serve.regent("unclean", "on", "--topic", "shared", "--for", period, "--yes")
    wait_until(lambda: unclean_of(kafka, "shared") == "false", "the toggles to end")
    holds_for(2, lambda: unclean_of(kafka, "shared") == "false", "unclean election off")
    assert [kafka.consume("shared", index) for index in range(3)] == values
