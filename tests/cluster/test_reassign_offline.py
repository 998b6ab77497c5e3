"""`regent reassign` on a snapshot file, without brokers."""

import json

import pytest
from harness import regent, twin, validate
from reassigning import FILE, TWIN, lists_in, plan_of


@pytest.fixture
def snapshot(tmp_path):
    """Six partitions of 1 GiB on brokers 1 to 3; broker 4 is new and broker 5 is down."""
    brokers = [{"id": n, "state": "down" if n == 5 else "live"} for n in range(1, 6)]
    partitions = json.loads(plan_of("orders", *[[1, 2, 3], [2, 3, 1], [3, 1, 2]] * 2))["partitions"]
    path = tmp_path / "snapshot.json"
    sized = [line | {"size_bytes": 2**30} for line in partitions]
    path.write_text(json.dumps({"brokers": brokers, "partitions": sized}))
    return ["--snapshot", path]


def generate(snapshot, brokers, *flags, **options):
    words = ["--generate", "--all-topics", "--broker-list", brokers]
    return regent("reassign", *snapshot, *words, *flags, **options)


def test_generate_prints_kafkas_lines_and_the_cost(snapshot, tmp_path):
    saved = tmp_path / "plan.json"
    done = generate(snapshot, "1, 2, 3, 4", "--throttle", "64MiB", "--save-plan", saved)
    heading, current, blank, second_heading, proposed = done.stdout.splitlines()
    assert (heading, blank) == ("Current partition replica assignment", "")
    assert second_heading == "Proposed partition reassignment configuration"
    assert current.startswith(
        '{"version":1,"partitions":[{"topic":"orders","partition":0,"replicas":[1,2,3],'
        '"log_dirs":["any","any","any"]},'
    )
    assert saved.read_text() == proposed + "\n"
    assert "4 copies (4.0 GiB)" in done.stderr and "about 1m4s" in done.stderr
    assert "4       ............  ########....  0 -> 4" in done.stderr

    document = json.loads(generate(snapshot, "4,3,2,1", "--output", "json").stdout)
    assert validate(document, "reassign")["proposed"] == json.loads(proposed)


def test_too_few_brokers_are_refused_with_a_way_out_that_works(snapshot):
    refusal = generate(snapshot, "1,2", code=2)
    assert refusal.stdout == "" and "orders (3 replicas)" in refusal.stderr
    assert "--replication-factor 2 --allow-decrease" in refusal.stderr
    assert "--allow-decrease" in generate(snapshot, "1,2", "--replication-factor", 2, code=4).stderr
    done = generate(
        snapshot, "1,2", "--replication-factor", 2, "--allow-decrease", "--output", "json"
    )
    assert json.loads(done.stdout)["summary"]["copies"] == 0


def test_a_dead_target_is_refused_but_left_out_by_the_twin(snapshot):
    assert "broker 5 is down" in generate(snapshot, "1,2,3,5", code=4).stderr
    done = twin(TWIN, *snapshot, "--generate", "--topic", "orders", "--broker-list", "1,2,3,5")
    assert "not live: 5" in done.stderr
    assert all(5 not in each for each in lists_in(json.loads(done.stdout.splitlines()[-1])))


def test_a_dry_run_checks_a_plan_as_the_controller_would(snapshot):
    words = ["reassign", *snapshot, "--execute", FILE, "-"]
    good = plan_of("orders", [4, 2])
    done = regent(*words, "--dry-run", "--output", "json", stdin=good)
    document = validate(json.loads(done.stdout), "reassign")
    assert "job_id" not in document and lists_in(document["current"]) == [[1, 2, 3]]
    assert document["warnings"] == ["the plan lowers the replication factor of orders-0 (3 to 2)"]
    regent(*words, "--dry-run", stdin=plan_of("orders", [5, 2, 3]), code=4)
    regent(*words, "--dry-run", "--disallow-replication-factor-change", stdin=good, code=2)
    regent(*words, stdin=good, code=2)


def test_verify_tells_done_from_mismatched_except_under_kafkas_name(snapshot):
    words = [*snapshot, "--verify", FILE, "-"]
    regent("reassign", *words, stdin=plan_of("orders", [1, 2, 3]))
    plan = plan_of("orders", [1, 2, 3], [1, 2, 3])
    lines = [
        "Status of partition reassignment:",
        "Reassignment of partition orders-0 is completed.",
        "There is no active reassignment of partition orders-1, but replica set is 2,3,1 rather "
        "than 1,2,3.",
        "",
    ]
    assert regent("reassign", *words, stdin=plan, code=4).stdout.splitlines() == lines
    assert twin(TWIN, *words, stdin=plan).stdout.splitlines() == [
        *lines,
        "Clearing broker-level throttles on brokers 1,2,3,4",
        "Clearing topic-level throttles on topic orders",
    ]


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ([], "--generate"),
        (["--list", "--verify"], "--list"),
        (["--generate", "--all-topics"], "--broker-list"),
        (["--generate", "--broker-list", "1"], "--all-topics"),
        (["--execute"], FILE),
        (["--list", "--throttle", "1MB"], "--throttle does not go with --list"),
        (["--list", "--wait"], "--wait"),
        (["--rollback", "7", "--dry-run"], "no job 7"),
    ],
)
def test_bad_usage_names_what_is_wrong(snapshot, words, named):
    assert named in regent("reassign", *snapshot, *words, code=2).stderr


def test_no_broker_has_its_own_exit_code(ports):
    regent("reassign", "--list", "--bootstrap-server", f"127.0.0.1:{ports.take()}", code=5)
