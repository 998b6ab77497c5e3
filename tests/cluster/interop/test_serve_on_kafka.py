"""The tools give the same answers through `regent serve` as on Apache Kafka's own ports."""

import json

import pytest
from harness import wait_until
from kafka_node import release
from managed_kafka import CORDON, SECRET, overrides, placement, start_together, throttles
from reassigning import CRAWL, FILE, execute, fill, plan_of

LISTS = [[1, 2, 3], [2, 3, 4], [3, 4, 1], [4, 1, 2]]
# What differs between two readings, or is known only to a server that has been watching.
UNSTEADY = {
    *("taken_at", "answered_by", "free_bytes", "usable_bytes", "silent_ms", "log", "capabilities"),
    *("remembered", "since", "since_at_least", "leader_since", "isr_since", "watermark"),
    *("leader_reason", "isr_reason", "previous_leader", "stop_reason", "start_reason"),
}
READINGS = [
    "snapshot --quick",
    "topics --describe",
    "topics --describe --under-replicated-partitions",
    "configs --describe --topic orders --all",
    "configs --describe --broker 2 --all",
    "configs --describe --broker-defaults",
    "whatif --lose-brokers 2",
    "shutdown --broker 2 --dry-run",
    "elect --all-topic-partitions --dry-run",
    "unclean status",
    "drain --broker 2 --dry-run",
    "decommission --broker 2 --dry-run",
    "roll --restart-command false-{id} --dry-run",
    "reassign --generate --all-topics --broker-list 1,2,3",
    "reassign --list",
    "topics --create --topic new --replica-assignment 1:2 --dry-run",
    "topics --create --topic new --config no.such.key=1 --dry-run",
    "topics --delete --topic orders --dry-run",
    "configs --alter --topic orders --add-config min.insync.replicas=4 --dry-run",
    "configs --alter --broker 2 --add-config min.insync.replicas=1 --dry-run",
    "offsets --topic orders",
    "log-dirs --describe",
    "logs --broker 2",
    "quorum add --broker 2 --dry-run",
    "topics --undelete --topic orders --dry-run",
]


def steady(value, place=""):
    """{place: value} for each plain value of a document, but for the unsteady ones."""
    if not value or not isinstance(value, dict | list):
        # Rates are measured afresh each time, so only whether they are known is compared.
        return {place: value is not None if place.endswith("_per_second") else value}
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    inner = [steady(each, f"{place}/{key}") for key, each in parts if key not in UNSTEADY]
    return {key: each for values in inner for key, each in values.items()}


def answer(tools, line):
    done = tools.regent(*line.split(), "--output", "json", code=None)
    text = done.stdout.replace(str(tools.env["XDG_STATE_HOME"]), "STATE")
    return {"exit code": done.returncode} | steady(json.loads(text))


def differences(kafka, serve, line):
    direct, served = answer(kafka, line), answer(serve.tools, line)
    pairs = [(key, direct.get(key, "absent"), served.get(key, "absent")) for key in direct | served]
    return [
        f"{line}: {key} is {one!r}, served {other!r}" for key, one, other in pairs if one != other
    ]


def assert_same_answers(kafka, serve):
    found = [each for line in READINGS for each in differences(kafka, serve, line)]
    assert not found, "\n".join(found)
    direct, served = (tools.doctor(code=(0, 4))["findings"] for tools in (kafka, serve.tools))
    assert [(f["code"], f["partitions"]) for f in served] == [
        (f["code"], f["partitions"]) for f in direct
    ]
    return served


@pytest.fixture
def serve(kafka, make_serve):
    started = make_serve(kafka.bootstrap, "--allow-changes").start()
    started.tools.expected_findings = kafka.expected_findings
    return started


def test_commands_answer_alike_in_health_and_with_a_broker_down(kafka, serve):
    configs = {"cleanup.policy": "delete,compact", "min.cleanable.dirty.ratio": "0.50"}
    serve.tools.create_topic("keyed", assignment="1:2:3", configs=configs)
    serve.tools.create_topic("orders", assignment=LISTS)
    kafka.produce("orders", range(10))
    kafka.wait_for_brokers_to_catch_up()
    assert assert_same_answers(kafka, serve) == []
    direct, served = (answer(tools, "quorum status") for tools in (kafka, serve.tools))
    assert served["exit code"] == direct["exit code"] and served.keys() == direct.keys()
    assert SECRET not in serve.text("/v1/snapshot")

    kafka.stop(4)
    kafka.wait_for_live_brokers()
    kafka.wait_for_brokers_to_catch_up()
    findings = assert_same_answers(kafka, serve)
    commands = [each["command"] for f in findings for each in f["options"] if each["command"]]
    ours = [command for command in commands if "regent " in command]
    assert ours and all(serve.url in it and "--bootstrap-server" not in it for it in ours)

    start_together(kafka, 4)
    kafka.wait_in_sync()
    serve.regent("elect", "--all-topic-partitions")
    assert placement(kafka, "orders") == [(replicas[0], replicas) for replicas in LISTS]


def test_a_broker_is_drained_throttled_off_and_cordoned(kafka, serve):
    tools = serve.tools
    tools.create_topic("orders", assignment=LISTS)
    tools.json("drain", "--broker", 1)
    assert 1 not in [leader for leader, _ in placement(kafka, "orders")]
    tools.json("undrain", "--broker", 1)
    assert placement(kafka, "orders") == [(replicas[0], replicas) for replicas in LISTS]

    values = fill(kafka, "orders", kibibytes=4000)
    plan = plan_of("orders", [4, 2, 3])
    execute(tools, plan, "--throttle", CRAWL)
    move = {"topic": "orders", "partition": 0, "replicas": [4, 2, 3]}
    serve.post("/v1/throttles/set", {"partitions": [move], "throttle": 4321})
    wait_until(lambda: set(throttles(kafka, "brokers")["4"].values()) == {"4321"}, "the new rate")
    tools.json("reassign", "--cancel", FILE, "-", stdin=plan)
    wait_until(lambda: throttles(kafka, "brokers") == {}, "the throttle to go")

    assert tools.json("decommission", "--broker", 44, code=2)["error"]["code"] == "unknown_broker"
    done = tools.json("decommission", "--broker", 1, "--throttle", "50MiB", "--wait")
    assert done["state"] == "emptied"
    assert done["cordoned"] == (CORDON in overrides(kafka, "brokers").get("1", {}))
    assert done["cordoned"] == (release() >= (4, 3))
    assert all(1 not in replicas for _, replicas in placement(kafka, "orders"))
    wait_until(lambda: throttles(kafka, "topics") == {}, "the throttle to go")
    assert kafka.consume("orders") == values


def test_a_roll_counts_only_a_real_restart(kafka, serve, tmp_path):
    serve.tools.create_topic("orders", assignment=LISTS)
    roll = ["roll", "--state", tmp_path / "state.json", "--restart-command"]
    idle = serve.tools.json(*roll, "true {id}", "--timeout", "3s", code=3)
    assert idle["done"] == [] and "to stop" in idle["error"]["message"]

    # One restart shows as much as four, so the command fails for every broker but the first.
    first = idle["remaining"][0]
    before = kafka.pid(first)
    stopped = serve.tools.json(*roll, f"test {{id}} = {first} && {kafka.restart_command()}", code=3)
    assert stopped["done"] == [first] and kafka.pid(first) not in (None, before)
    assert placement(kafka, "orders") == [(replicas[0], replicas) for replicas in LISTS]


def test_what_kafka_withholds_is_said_to_every_caller(kafka, serve):
    kafka.create_topic("private", assignment="1:2:3")
    acl = ["--topic", "private", "--allow-principal", "User:ANONYMOUS", "--operation", "Describe"]
    kafka.tool("kafka-acls.sh", "--add", *acl)
    try:
        kafka.wait_for_brokers_to_catch_up()
        for tools in (kafka, serve.tools, serve.tools):
            said = tools.regent("topics", "--describe").stderr
            assert said.count("lacks Describe or DescribeConfigs") == 1
        assert differences(kafka, serve, "whatif --lose-brokers 1") == []
    finally:
        kafka.tool("kafka-acls.sh", "--remove", "--force", *acl)
        kafka.wait_for_brokers_to_catch_up()
