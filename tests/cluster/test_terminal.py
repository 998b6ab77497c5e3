"""What a person sees on a terminal, and that pipes and the stand-ins see none of it."""

import json
import re

import pytest
from consuming import member_of
from harness import BIN, KAFKA_BIN, regent
from harness.terminal import on_terminal

RED, YELLOW, CYAN = "1;31", "1;33", "36"
HOSTS = [f"kafka-{number}.invalid" for number in (1, 2, 3, 4)]


@pytest.fixture(scope="module")
def ailing(tmp_path_factory):
    """A snapshot of Apache Kafka with a broker down, and with it the only copy of a topic."""
    partitions = [{"topic": "solo", "partition": 0, "replicas": [4], "isr": [4], "leader": -1}]
    partitions.append({"topic": "lone", "partition": 0, "replicas": [1]})
    for index in range(40):
        replicas = [1 + (index + step) % 4 for step in range(3)]
        partitions.append({"topic": "orders", "partition": index, "replicas": replicas})
    snapshot = {
        "cluster_id": "ZmFpbGVkLWRpc2stMDAwMQ",
        "kind": "apache_kafka",
        "kraft": {"voters": [0], "absent": []},
        "controller": 0,
        "capabilities": [],
        "configs": {"min.insync.replicas": "2"},
        "brokers": [
            {
                "id": n,
                "endpoint": {"host": host, "port": 9092},
                "state": "down" if n == 4 else "live",
            }
            for n, host in enumerate(HOSTS, 1)
        ],
        "partitions": [each | {"size_bytes": 5 << 30} for each in partitions],
    }
    file = tmp_path_factory.mktemp("ailing") / "kafka.json"
    file.write_text(json.dumps(snapshot))
    return file


def shown(*words, **options):
    return on_terminal(BIN / "regent", *words, **options)


def is_command(line):
    return line.lstrip().startswith(("regent ", "(on_cluster() "))


def too_long(lines, columns):
    """Only a command to paste may be longer than the terminal is wide."""
    return [line for line in lines if len(line) > columns and not is_command(line)]


@pytest.mark.parametrize("columns", [60, 80, 160])
@pytest.mark.parametrize("line", ["doctor", "whatif --lose-brokers 1"])
def test_prose_fits_and_commands_stay_whole(ailing, line, columns):
    words = [*line.split(), "--snapshot", ailing]
    piped = regent(*words, code=4).stdout
    seen = shown(*words, columns=columns, code=4)
    assert too_long(seen.lines, columns) == []
    commands = [each.strip() for each in piped.splitlines() if is_command(each)]
    assert commands and seen.painted(CYAN) == commands
    assert all(each.count(HOSTS[0]) == 1 for each in commands)
    # Every word is still there, in order.
    rest = iter(seen.text.split())
    assert all(word in rest for word in piped.split())


def test_severity_has_a_colour_unless_that_is_unwanted(ailing):
    doctor = ["doctor", "--snapshot", ailing]
    coloured = shown(*doctor, code=4)
    assert "CRITICAL" in coloured.painted(RED) and "WARNING" in coloured.painted(YELLOW)
    assert shown("doctor", "--snapshot", ailing.parent, code=2).painted(RED) == ["Error:"]
    for env in ({"NO_COLOR": "1"}, {"TERM": "dumb"}):
        assert shown(*doctor, env=env, code=4).raw == coloured.text
    assert "\x1b" not in regent(*doctor, code=4, env={"TERM": "xterm"}).stdout
    as_json = shown(*doctor, "--output", "json", columns=40, code=4).raw
    assert json.loads(as_json) == json.loads(regent(*doctor, "--output", "json", code=4).stdout)


def test_kafka_is_described_in_its_own_words(ailing):
    text = regent("doctor", "--snapshot", ailing, code=4).stdout
    text += regent("reassign", "--rollback", 1, "--dry-run", "--snapshot", ailing, code=6).stderr
    assert re.search(r"controller +0 is active; standby: none\n +metadata +KRaft\n", text)
    assert not re.search(r"capabilit|\bstore\b|voters", text)


def test_a_plan_is_a_short_table_on_a_terminal_and_json_in_a_pipe(ailing, tmp_path):
    generate = ["--generate", "--topic", "orders", "--broker-list", "1,2,3", "--snapshot", ailing]
    plan = tmp_path / "plan.json"
    seen = shown("reassign", *generate, "--save-plan", plan)
    assert "{" not in seen.text and len(seen.lines) < 35
    assert too_long([line for line in seen.lines if str(plan) not in line], 80) == []
    assert "And 20 more." in seen.lines and "  A full bar is 41 replicas." in seen.lines
    assert re.search(r"BROKER +BEFORE +AFTER +REPLICAS +LEADERS +SIZE\n", seen.text)

    piped = regent("reassign", *generate).stdout
    assert piped.splitlines()[-1] == plan.read_text().strip()
    assert piped in on_terminal(KAFKA_BIN / "kafka-reassign-partitions.sh", *generate).raw
    assert "A full bar is 205.0 GiB." in shown("reassign", *generate, "--balance", "bytes").text


def test_partitions_show_their_state(ailing):
    describe = ["--describe", "--snapshot", ailing]
    seen = shown("topics", *describe)
    assert too_long(seen.lines, 80) == [] and "\t" not in seen.text
    assert seen.painted(RED) == ["offline"] and seen.painted(YELLOW) == ["under-replicated"] * 30
    piped = regent("topics", *describe).stdout
    assert on_terminal(KAFKA_BIN / "kafka-topics.sh", *describe).raw == piped


@pytest.mark.parametrize("words", [[], ["reassign"], ["contexts", "add"]])
def test_help_fits(words):
    seen = shown(*words, "--help")
    assert too_long(seen.lines, 80) == []
    assert seen.text.split() == regent(*words, "--help").stdout.split()


def test_a_live_clusters_views_fit(site):
    topic, note = "payments-settled-eu-west", "0:1, 0:2," + " 1:3," * 20 + " 2:1"
    site.create_topic(topic, 4, configs={"leader.replication.throttled.replicas": note})
    site.produce(topic, range(5))
    lines = [
        "log-dirs",
        "history",
        "logs --broker 1",
        "groups --describe --group billing",
        "groups --describe --group billing --members",
    ]
    with member_of(site, "billing", topic):
        for line in lines:
            seen = shown(*line.split(), env=site.env)
            # A path that is too long for any line is not cut.
            assert [each for each in too_long(seen.lines, 80) if " " in each.strip()] == [], line
            assert '{"' not in seen.text
        lag = ["groups", "--describe", "--group", "billing"]
        assert "CONSUMER-ID" in shown(*lag, env=site.env, columns=200).text

    assert str(site.log_dir(1)) in shown("log-dirs", env=site.env).text
    piped = site.regent("log-dirs", "--topic-list", topic).stdout
    script = [KAFKA_BIN / "kafka-log-dirs.sh", "--describe", "--topic-list", topic]
    assert '{"brokers"' in piped and on_terminal(*script, env=site.env).raw == piped
    value = site.json("topics", "--describe", "--topic", topic)["topics"][0]["configs"]
    configs = shown("configs", "--describe", "--topic", topic, env=site.env).text
    assert value["leader.replication.throttled.replicas"] in configs


def test_one_command_plans_and_moves(site):
    site.create_topic("grown", assignment=[[1]] * 12)
    words = ["--generate", "--topic", "grown", "--broker-list", "1,2", "--replication-factor", 2]
    words.append("--execute")
    assert "needs --wait" in site.regent("reassign", *words, code=2).stderr
    site.twin("kafka-reassign-partitions.sh", *words, "--wait", code=1)
    site.json("reassign", *words, "--dry-run")
    assert [each["replicas"] for each in site.partitions("grown")] == [[1]] * 12

    seen = shown("reassign", *words, "--wait", env=site.env | {"TERM": "dumb"})
    assert "\x1b" not in seen.raw and "\r" not in seen.raw and "{" not in seen.raw
    assert "Done: 12 partitions in place." in seen.lines
    assert [set(each["replicas"]) for each in site.partitions("grown")] == [{1, 2}] * 12


def test_a_rolls_log_has_times(make_cluster, tmp_path):
    cluster = make_cluster(1)
    restart = f"regent local restart --dir {cluster.dir} --broker {{id}}"
    log = cluster.regent("roll", "--restart-command", restart, "--state", tmp_path / "state").stderr
    assert re.search(r"^\d\d:\d\d:\d\d \[1/1\] Restarting broker 1", log, re.MULTILINE)
    assert re.search(r"^\d\d:\d\d:\d\d +broker 1 back and in sync", log, re.MULTILINE)


def test_a_long_rollback_plan_goes_into_a_file_where_no_job_keeps_it(make_cluster, tmp_path):
    original = tmp_path / "kafka.json"
    partitions = [{"topic": "t", "partition": index, "replicas": [1]} for index in range(12)]
    brokers = [{"id": 1}, {"id": 2}]
    kafka = {"kind": "apache_kafka", "capabilities": []}
    original.write_text(json.dumps(kafka | {"brokers": brokers, "partitions": partitions}))
    copy = make_cluster(snapshot=original)
    words = ["--generate", "--topic", "t", "--broker-list", 2, "--execute", "--wait"]
    seen = shown("reassign", *words, env=copy.env | {"XDG_STATE_HOME": tmp_path})
    [saved] = (tmp_path / "regent").glob("rollback-*.json")
    assert "{" not in seen.text and str(saved) in seen.text
    copy.regent("reassign", "--execute", "--reassignment-json-file", saved, "--wait")
    assert [each["replicas"] for each in copy.partitions("t")] == [[1]] * 12
