"""Streams and share groups on Apache Kafka, with real members, and groups that cannot be read."""

import contextlib
import json
import subprocess
from pathlib import Path

import pytest
from apache_kafka import ApacheKafka
from consuming import KEEP, commit, committed, fill
from harness import Client, wait_until
from harness.kafka_proxy import KafkaProxy
from java_tools import JARS, JAVA

MEMBER = Path(__file__).with_name("clients") / "GroupMember.java"
TWIN = "kafka-consumer-groups.sh"
KINDS = ["streams", "share"]
LIST_GROUPS, STREAMS_GROUP_DESCRIBE, SHARE_GROUP_DESCRIBE, SHARE_GROUP_OFFSETS = 16, 89, 77, 90
SETTINGS = {
    "share.coordinator.state.topic.replication.factor": 1,
    "share.coordinator.state.topic.min.isr": 1,
    "share.coordinator.state.topic.num.partitions": 1,
    "group.share.heartbeat.interval.ms": 500,
    "group.share.min.heartbeat.interval.ms": 500,
    "group.streams.heartbeat.interval.ms": 500,
    "group.streams.min.heartbeat.interval.ms": 500,
    "group.streams.initial.rebalance.delay.ms": 0,
    "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
    "allow.everyone.if.no.acl.found": "true",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with ApacheKafka(tmp_path_factory.mktemp("kinds"), 1, settings=SETTINGS) as started:
        yield started


class Group:
    """A group, and a topic of the same name with 3 and 5 records in its two partitions."""

    def __init__(self, site, kind, name):
        self.site, self.kind, self.name = site, kind, name
        site.create_topic(name, partitions=2, configs=KEEP)
        fill(site, name, [3, 5])
        if kind == "share":
            from_the_start = ["--add-config", "share.auto.offset.reset=earliest"]
            site.tool("kafka-configs.sh", "--alter", "--group", name, *from_the_start)

    @contextlib.contextmanager
    def running(self, *other_topics):
        """Gives a list, which afterwards holds the values that the member has read."""
        words = [self.kind, self.site.bootstrap, self.name, self.site.dir / "state", self.name]
        java = [*JAVA, "-cp", f"{JARS}/*", MEMBER]
        member = self.site.spawn(*java, *words, *other_topics, stdin=subprocess.PIPE)
        values = []
        try:
            yield values
        finally:
            read, errors = member.communicate(timeout=60)
        assert member.returncode == 0, errors
        values += sorted(read.split())
        wait_until(lambda: self.described()["state"] == "Empty", "the member to leave")

    def wait_until_caught_up(self):
        def caught_up():
            group = self.described()
            return group["state"] == "Stable" and group["lag"] == 0 and group["partitions"]

        wait_until(caught_up, f"{self.name} to catch up")

    def fall_behind(self):
        """Leaves it stopped at offsets 3 and 5, with 4 and 2 records to go."""
        with self.running():
            self.wait_until_caught_up()
        if self.kind == "share":
            # The start offsets that Kafka has stored trail what was acknowledged.
            to_the_end = ["--reset-offsets", "--topic", self.name, "--to-latest", "--execute"]
            self.site.tool("kafka-share-groups.sh", "--group", self.name, *to_the_end)
        fill(self.site, self.name, [4, 2])
        return self

    def json(self, *words, **options):
        return self.site.json("groups", "--group", self.name, *words, **options)

    def regent(self, *words, **options):
        return self.site.regent("groups", "--group", self.name, *words, **options)

    def described(self):
        [group] = self.json("--describe")["groups"]
        return group

    def offsets(self):
        """In its own topic, as librdkafka or Kafka's tool has them."""
        if self.kind == "streams":
            return committed(self.site, self.name, self.name, 2)
        table = self.site.tool("kafka-share-groups.sh", "--describe", "--group", self.name).stdout
        rows = [line.split() for line in table.splitlines()]
        starts = {row[2]: row[3] for row in rows if row[:2] == [self.name, self.name]}
        return [None if starts.get(index, "-") == "-" else int(starts[index]) for index in "01"]


@pytest.fixture(scope="module", params=KINDS)
def stopped(site, request):
    """Shared by the tests that leave it as it is."""
    return Group(site, request.param, f"stopped-{request.param}").fall_behind()


def deletion_of(tools, topic, offsets, *words, **options):
    entries = [{"topic": topic, "partition": i, "offset": each} for i, each in enumerate(offsets)]
    words = ["--offset-json-file", "-", "--dry-run", *words]
    return tools.json(
        "delete-records", *words, stdin=json.dumps({"partitions": entries}), **options
    )


def timeless(group):
    """Without its lag in time, which grows from one command to the next."""
    partitions = [each | {"lag_ms": None} for each in group["partitions"]]
    return group | {"lag_ms": None, "partitions": partitions}


def test_a_stopped_group_is_listed_described_and_counted(site, stopped):
    listed = site.json("groups", "--list", "--type", stopped.kind)["groups"]
    assert {"name": stopped.name, "state": "Empty", "type": stopped.kind} in listed
    assert {each["type"] for each in listed} == {stopped.kind}

    group = stopped.described()
    assert (group["type"], group["members"], group["lag"]) == (stopped.kind, [], 6)
    own = [(p["committed"], p["lag"]) for p in group["partitions"] if p["topic"] == stopped.name]
    assert own == [(3, 4), (5, 2)] and stopped.offsets() == [3, 5]
    every_group = site.json("groups", "--describe", "--all-groups")["groups"]
    assert timeless(group) in map(timeless, every_group)

    deletion = deletion_of(site, stopped.name, [-1, 6])
    assert (deletion["unread"], deletion["gaps"]) == ({stopped.name: 5}, [])
    assert deletion["upper_bounds"] == ([stopped.name] if stopped.kind == "share" else [])
    assert deletion_of(site, stopped.name, [3, 5])["unread"] == {}


def test_the_stand_in_prints_what_kafkas_script_does(site, stopped):
    group, topic = ["--group", stopped.name], ["--topic", f"{stopped.name}:0"]
    for words in ["--list"], ["--list", "--type"], ["--describe", *group]:
        ours, theirs = site.twin(TWIN, *words).stdout, site.tool(TWIN, *words).stdout
        assert sorted(ours.splitlines()) == sorted(theirs.splitlines())
    assert f"is a {stopped.kind} group" in site.twin(TWIN, "--describe", *group).stderr
    for scope in topic, ["--all-topics"]:
        words = ["--reset-offsets", *group, *scope, "--to-earliest", "--export"]
        ours, theirs = site.twin(TWIN, *words).stdout, site.tool(TWIN, *words).stdout
        assert sorted(ours.splitlines()) == sorted(theirs.splitlines())

    if stopped.kind == "share":
        for change in ["--reset-offsets", "--to-earliest", "--execute"], ["--delete-offsets"]:
            for run in site.tool, site.twin:
                assert "Error: " in run(TWIN, *change, *group, *topic).stdout
    assert stopped.offsets() == [3, 5]


def test_a_group_that_cannot_be_read_is_unknown_and_left_alone(site, stopped, cleanup):
    proxy = cleanup.enter_context(contextlib.closing(KafkaProxy([site.bootstrap])))
    tools = Client(proxy.bootstrap)
    group = ["--group", stopped.name, "--timeout", "500ms"]

    def assert_unknown(cause):
        [gap] = tools.json("groups", "--describe", *group, code=4)["gaps"]
        assert cause in gap["message"]
        topic = ["--topic", stopped.name]
        reset = ["--reset-offsets", *topic, "--to-latest", "--execute"]
        for change in reset, ["--delete"], ["--delete-offsets", *topic]:
            assert cause in tools.regent("groups", *change, *group, code=6).stderr
        assert cause in tools.twin(TWIN, *reset, "--group", stopped.name).stdout
        assert stopped.offsets() == [3, 5]

    proxy.limit_versions(
        dict.fromkeys([STREAMS_GROUP_DESCRIBE, SHARE_GROUP_DESCRIBE, SHARE_GROUP_OFFSETS])
    )
    assert_unknown(f"lists it as a {stopped.kind} group")
    if stopped.kind == "share":
        assert stopped.name in deletion_of(tools, stopped.name, [-1, -1])["unknown_groups"]

    # A later Kafka, with a kind of its own. Strings follow their length plus one.
    def renamed(_, forward):
        return forward().replace(b"\x08streams", b"\x07future").replace(b"\x06share", b"\x07future")

    proxy.handlers[LIST_GROUPS] = renamed
    listed = tools.json("groups", "--list")["groups"]
    assert {"name": stopped.name, "state": "Empty", "type": "future"} in listed
    assert_unknown("does not know its kind, 'future'")
    deletion = deletion_of(tools, stopped.name, [-1, -1])
    assert stopped.name in deletion["unknown_groups"] and deletion["gaps"]


@pytest.mark.parametrize("kind", KINDS)
def test_an_active_group_shows_its_members_and_is_protected(site, kind):
    group = Group(site, kind, f"active-{kind}")
    narrow = f"narrow-{kind}"
    site.create_topic(narrow, configs=KEEP)
    fill(site, narrow, [1])
    with group.running(narrow):
        group.wait_until_caught_up()
        described = group.described()
        [member] = described["members"]
        held = [(each["topic"], each["partition"]) for each in member["assignment"]]
        inputs = [(group.name, 0), (group.name, 1), (narrow, 0)]
        assert [each for each in held if "repartition" not in each[0]] == inputs
        assert (len(held) > len(inputs)) == (kind == "streams")
        assert all(each["members"] == [member["id"]] for each in described["partitions"])
        assert member["id"] in group.regent("--describe", "--members", "--verbose").stdout

        topic, before = ["--topic", group.name], group.offsets()
        reset = ["--reset-offsets", *topic, "--to-offset", 1, "--execute"]
        for change in reset, ["--delete"], ["--delete-offsets", *topic]:
            assert (
                "is active (Stable) with 1 member: reader" in group.regent(*change, code=4).stderr
            )
        for run in site.tool, site.twin:
            assert "Error: Executing" in run(TWIN, "--group", group.name, *reset).stdout
        assert group.offsets() == before and None not in before


@pytest.mark.parametrize("kind", KINDS)
def test_a_group_is_reset_rolled_back_and_deleted(site, kind, tmp_path):
    group = Group(site, kind, f"reset-{kind}").fall_behind()
    topic, rollback = ["--topic", group.name], tmp_path / "rollback.csv"
    reset = ["--reset-offsets", *topic, "--to-offset", 4]
    [planned] = group.json(*reset)["groups"]
    moves = [(p["from"], p["to"], p["skipped"], p["replayed"]) for p in planned["partitions"]]
    assert moves == [(3, 4, 1, 0), (5, 4, 0, 1)] and group.offsets() == [3, 5]

    assert "creates it" not in group.regent(*reset, "--execute", "--save-rollback", rollback).stderr
    assert group.offsets() == [4, 4] and group.described()["type"] == kind
    group.regent("--reset-offsets", "--from-file", rollback, "--execute")
    assert group.offsets() == [3, 5]

    group.regent(*reset, "--execute")
    with group.running() as values:
        group.wait_until_caught_up()
    assert values == sorted(["1", "2", "3"] + ["4", "0", "1"])

    read_to = group.offsets()
    assert min(read_to) >= 4
    if kind == "share":
        refused = group.regent("--delete-offsets", "--topic", f"{group.name}:0", code=2)
        assert "only for whole topics" in refused.stderr and group.offsets() == read_to
    for before in read_to, [None, None]:
        [deleted] = group.json("--delete-offsets", *topic, "--yes")["groups"]
        assert [each["committed"] for each in deleted["partitions"]] == before
        assert group.offsets() == [None, None]
    group.regent("--delete", "--yes")
    assert "there is no group" in group.regent("--describe", code=2).stderr


def test_records_finished_beyond_a_share_groups_start_offset_are_not_unread(site):
    group = Group(site, "share", "finished")
    with group.running():
        group.wait_until_caught_up()
    beyond = 8 - sum(group.offsets())
    assert beyond > 0
    assert deletion_of(site, "finished", [-1, -1])["unread"] == {}
    planned = group.regent("--reset-offsets", "--all-topics", "--to-current")
    assert f"has finished {beyond} record" in planned.stderr

    everything = [{"topic": "finished", "partition": index, "offset": -1} for index in (0, 1)]
    words = ["delete-records", "--offset-json-file", "-", "--yes"]
    site.regent(*words, stdin=json.dumps({"partitions": everything}))
    assert "deleted before" not in group.regent("--describe").stderr


def test_a_share_partition_without_a_start_offset_is_unknown(site):
    group = Group(site, "share", "idle")
    site.tool(
        "kafka-configs.sh",
        "--alter",
        "--group",
        "idle",
        "--delete-config",
        "share.auto.offset.reset",
    )
    with group.running():
        wait_until(lambda: group.described()["members"][0]["assignment"], "an assignment")
    assert group.offsets() == [None, None]

    described = group.described()
    assert described["lag"] is None and len(described["partitions"]) == 2
    assert deletion_of(site, "idle", [-1, -1])["unknown_groups"] == ["idle"]
    assert deletion_of(site, "idle", [0, 0])["gaps"] == []
    group.regent("--reset-offsets", "--all-topics", "--to-current", "--execute", code=2)
    assert group.offsets() == [None, None]
    group.regent("--reset-offsets", "--all-topics", "--to-earliest", "--execute")
    assert group.offsets() == [0, 0]


def test_a_share_group_that_gets_no_answer_spares_the_other_groups(site, cleanup):
    group = Group(site, "share", "a-silent").fall_behind()
    commit(site, "b-plain", group.name, [1, 1])
    proxy = cleanup.enter_context(contextlib.closing(KafkaProxy([site.bootstrap])))
    proxy.handlers[SHARE_GROUP_OFFSETS] = lambda *_: None
    deletion = deletion_of(Client(proxy.bootstrap), group.name, [-1, -1], "--timeout", "500ms")
    assert deletion["unread"] == {"b-plain": 12} and group.name in deletion["unknown_groups"]
    assert "cannot read the offsets of group 'a-silent'" in deletion["gaps"][0]["message"]


def test_groups_that_acls_deny_or_hide_are_not_taken_to_have_read_everything(site, cleanup):
    site.create_topic("guarded", configs=KEEP)
    fill(site, "guarded", [3])
    commit(site, "secret", "guarded", [1])
    assert deletion_of(site, "guarded", [-1])["unread"] == {"secret": 2}
    everyone = "User:ANONYMOUS"
    allow = ["--allow-principal", everyone, "--operation", "All"]
    deny = ["--deny-principal", everyone, "--operation", "Describe"]

    def denied():
        return deletion_of(site, "guarded", [-1])["unknown_groups"] == ["secret"]

    def hidden():
        deletion = deletion_of(site, "guarded", [-1])
        causes = [gap["message"] for gap in deletion["gaps"]]
        return not deletion["unknown_groups"] and "Kafka hides the groups" in "".join(causes)

    cleanup.callback(site.tool, "kafka-acls.sh", "--remove", "--force", *deny, "--cluster")
    cleanup.callback(site.tool, "kafka-acls.sh", "--remove", "--force", *deny, "--group", "secret")
    site.tool("kafka-acls.sh", "--add", *deny, "--group", "secret")
    wait_until(denied, "the group to be denied")
    site.tool("kafka-acls.sh", "--add", *allow, "--cluster")
    site.tool("kafka-acls.sh", "--add", *deny, "--cluster")
    wait_until(hidden, "the group to be hidden")
