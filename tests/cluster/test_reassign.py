"""Reassignment jobs on healthy brokers."""

import json
import pty
import re
import shlex
import subprocess

import pytest
from harness import BIN, Ledger, environment
from harness.programs import COMMAND_TIMEOUT
from reassigning import (
    CRAWL,
    FILE,
    TWIN,
    execute,
    fill,
    filled_topic,
    finish,
    lists_in,
    plan_of,
    verify,
    wait_for_progress,
    wait_until_deleted,
)


@pytest.fixture
def idle(shared_cluster):
    """The file's cluster, without a job before or after the test."""
    yield shared_cluster
    shared_cluster.regent("reassign", "--cancel", "--all", "--wait")


def test_kafkas_commands_run_word_for_word(store, cluster, tmp_path):
    def kafka(words):
        return cluster.twin(TWIN, *shlex.split(words), cwd=tmp_path).stdout.splitlines()

    (values,) = filled_topic(cluster, "orders", [3, 2])
    (tmp_path / "topics.json").write_text('{"version":1,"topics":[{"topic":"orders"}]}')
    generated = kafka('--generate --broker-list "1,2" --topics-to-move-json-file topics.json')
    (tmp_path / "reassignment.json").write_text(generated[-1])
    assert lists_in(json.loads(generated[-1])) == [[1, 2]]
    assert kafka("--execute --reassignment-json-file reassignment.json") == [
        "Current partition replica assignment",
        "",
        generated[1],
        "",
        "Save this to use as the --reassignment-json-file option during rollback",
        "Successfully started partition reassignment for orders-0",
    ]
    cluster.wait_for_partition("orders", replicas=[1, 2], leader=1)
    assert kafka("--verify --reassignment-json-file reassignment.json")[:2] == [
        "Status of partition reassignment:",
        "Reassignment of partition orders-0 is completed.",
    ]
    assert kafka("--list") == ["No partition reassignments found."]
    assert cluster.consume("orders") == values
    wait_until_deleted(cluster, 3, "orders")


def test_a_plan_is_accepted_whole_or_not_at_all(idle, tmp_path):
    idle.create_topic("whole", assignment=[[1], [1]])
    good = plan_of("whole", [2], [3])
    assert execute(idle, plan_of("whole", [2], [9]), code=2)["error"]["code"] == "unknown_broker"
    refusal = execute(idle, good, "--save-rollback", tmp_path / "no" / "back.json", code=1)
    assert "was not started" in refusal["error"]["message"]
    trial = execute(idle, good, "--dry-run", "--save-rollback", tmp_path / "back.json")
    assert trial["summary"]["copies"] == 2 and not list(tmp_path.iterdir())
    assert [each["replicas"] for each in idle.partitions("whole")] == [[1], [1]]


def test_a_job_is_undone_by_its_id_or_by_its_saved_rollback(idle, tmp_path):
    (values,) = filled_topic(idle, "undone", [1, 2])
    plan, saved = plan_of("undone", [3, 2]), tmp_path / "back.json"
    job = execute(idle, plan, "--save-rollback", saved, "--wait")["job_id"]
    assert idle.partition("undone")["leader"] == 3
    execute(idle, plan, "--save-rollback", saved, "--wait")
    assert lists_in(json.loads(saved.read_text())) == [[1, 2]], "a second run must not spoil it"

    idle.regent("reassign", "--rollback", job, "--wait")
    idle.regent("reassign", "--verify", FILE, saved)
    assert idle.consume("undone") == values


def test_a_running_job_is_shown_limited_and_reattached_to(idle):
    filled_topic(idle, "limited", [1], [1], [1])
    plan = plan_of("limited", [2], [2], [3, 1])
    job = execute(idle, plan, "--throttle", CRAWL, "--max-concurrent", 1)["job_id"]
    progress = wait_for_progress(idle, plan, lambda p: p["time_left_ms"], "a measured gain")
    assert progress["state"] == "running", "writes from before the move do not block it"
    assert [move["queued"] for move in progress["partitions"]] == [False, True, False]
    left = progress["bytes_total"] - progress["bytes_done"]
    assert progress["bytes_total"] > 3_000_000 and progress["time_left_ms"] >= 1000 * left // CRAWL

    listed = idle.regent("reassign", "--list", code=3)
    assert listed.stdout.splitlines() == [
        "Current partition reassignments:",
        "limited-0: replicas: 2,1. adding: 2. removing: 1.",
        "limited-1: replicas: 2,1. adding: 2. removing: 1.",
        "limited-2: replicas: 3,1. adding: 3.",
    ]
    assert re.search(r"Progress: \d+%, .* of 3\.0 MiB, 3 moves to go, \w+ left", listed.stderr)
    assert "limited-0 is still in progress" in idle.twin(TWIN, "--verify", "--job", job).stdout
    assert verify(idle, plan, "--wait", "--timeout", "300ms", code=3)["state"] == "running"

    other = plan_of("limited", [3])
    assert execute(idle, other, code=4)["error"]["code"] == "reassignment_in_progress"
    busy = idle.twin(TWIN, "--execute", FILE, "-", stdin=other, code=1)
    assert busy.stdout.startswith("Cannot execute because there is an existing partition")
    done = finish(idle, plan)
    assert done["job_id"] == job and done["bytes_done"] == progress["bytes_total"]


def test_a_throttle_spares_in_sync_replicas_and_other_throttles(idle):
    filled_topic(idle, "spared", [1, 2])
    filled_topic(idle, "beside", [1])
    own = ["configs", "--alter", "--broker", 3]
    idle.regent(*own, "--add-config", "follower.replication.throttled.rate=12345")
    slow = plan_of("spared", [1, 3])
    execute(idle, slow, "--throttle", CRAWL)
    fill(idle, "spared")  # With acks=all, this would take minutes if broker 2 were held back.
    execute(idle, plan_of("beside", [3]), "--additional", "--throttle", "50MiB", "--wait")

    assert [job["throttle"] for job in verify(idle, slow, code=3)["jobs"]] == [CRAWL]
    assert "throttled.rate=12345" in idle.regent("configs", "--describe", "--broker", 3).stdout
    idle.regent(*own, "--delete-config", "follower.replication.throttled.rate")


def test_a_throttle_below_the_write_rate_is_named_with_a_cure(idle):
    idle.create_topic("busy", assignment=[[1, 2]])
    plan = plan_of("busy", [1, 3])
    with Ledger(idle.bootstrap, "busy", size=1024) as ledger:
        ledger.wait_for_more(100)
        execute(idle, plan, "--throttle", CRAWL)
        progress = wait_for_progress(idle, plan, lambda p: p["state"] == "blocked", "a blockage")
        assert progress["partitions"][0]["blocked_by"]["cause"] == "throttle_too_low"
        cure = re.search("Raise it: regent (.*)", idle.regent("reassign", "--list", code=3).stderr)
        idle.regent(*shlex.split(cure[1]), "--wait")
    ledger.verify()


def test_cancel_restores_the_original_replicas(idle):
    filled_topic(idle, "cancelled", [1, 2], [2, 1])
    plan = plan_of("cancelled", [3, 1], [2, 1, 3])
    execute(idle, plan, "--throttle", CRAWL)
    wait_for_progress(idle, plan, lambda p: p["bytes_done"], "some bytes")
    words = ["reassign", "--cancel", FILE, "-"]
    assert len(idle.json(*words, "--dry-run", stdin=plan)["cancelled"]) == 2
    assert idle.regent(*words, stdin=plan).stdout == (
        "Successfully cancelled partition reassignments for: cancelled-0,cancelled-1\n"
    )
    assert [each["replicas"] for each in idle.partitions("cancelled")] == [[1, 2], [2, 1]]
    assert verify(idle, plan, code=4)["state"] == "mismatch"
    assert "None of the specified" in idle.regent(*words, stdin=plan).stdout
    wait_until_deleted(idle, 3, "cancelled")


def test_a_new_plan_or_a_rollback_retargets_a_running_move(idle):
    (values,) = filled_topic(idle, "turned", [1])
    first = execute(idle, plan_of("turned", [2]), "--throttle", CRAWL)["job_id"]
    idle.regent("reassign", "--rollback", first, "--wait")
    assert idle.partition("turned")["replicas"] == [1]

    execute(idle, plan_of("turned", [2]), "--throttle", CRAWL)
    done = execute(idle, plan_of("turned", [3]), "--additional", "--wait")
    assert lists_in(done["current"]) == [[1]]
    assert idle.consume("turned") == values
    wait_until_deleted(idle, 1, "turned")
    wait_until_deleted(idle, 2, "turned")


def test_wait_draws_a_bar_on_a_terminal_and_lines_in_a_log(idle):
    idle.create_topic("watched", assignment=[[1]])
    words = ["reassign", "--execute", FILE, "-", "--wait"]
    logged = idle.regent(*words, stdin=plan_of("watched", [2])).stderr
    assert re.search(r"^\d\d:\d\d:\d\d 100%", logged, re.MULTILINE) and "\x1b" not in logged

    ours, theirs = pty.openpty()
    with open(ours, "rb", buffering=0) as terminal:
        # With this end closed, reading past the output fails instead of waiting for more.
        with open(theirs, "wb") as stderr:
            subprocess.run(
                [BIN / "regent", *words],
                input=plan_of("watched", [3]).encode(),
                stdout=subprocess.DEVNULL,
                stderr=stderr,
                env=environment(**idle.env),
                check=True,
                timeout=COMMAND_TIMEOUT,
            )
        drawn = b""
        while b"Done" not in drawn:
            more = terminal.read(4096)
            assert more, drawn
            drawn += more
    assert b"\r[##############] 100%" in drawn
