"""export, diff and apply on a live cluster. Also run on Apache Kafka."""

import pytest
from consuming import QUICK_GROUPS, commit
from desired import (
    MIN_ISR,
    apply,
    diff,
    exported_documents,
    kafka_topic,
    kafka_user,
    outline,
    rule,
    text_of,
    topic_configs,
    topicctl_topic,
)
from guarded import OPEN_AUTHORIZER, GuardedCluster
from harness import BIN, Cluster, Ledger, wait_until
from reassigning import CRAWL, fill

PAUSED = 1024  # The rate at which the automatic throttle leaves moves that it has paused.


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("site"), settings=QUICK_GROUPS | OPEN_AUTHORIZER) as made:
        yield made


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    with GuardedCluster(tmp_path_factory.mktemp("guarded")) as made:
        yield made


def replica_lists(site, topic):
    return [each["replicas"] for each in site.partitions(topic)]


def test_nothing_changes_without_a_yes_or_with_one_fault(site):
    good = kafka_topic("checked")
    refusal = site.json("apply", "--file", "-", stdin=text_of(good), code=4)
    assert refusal["error"]["code"] == "confirmation_required"
    refusal = apply(site, good, kafka_topic("wrong", config={"retension.ms": 1}), code=2)
    assert "<stdin>:17: " in refusal["error"]["message"]
    assert "did you mean retention.ms?" in refusal["error"]["message"]
    assert outline(apply(site, good, flags=["--dry-run"]))[0][0] == "planned"
    assert site.partitions("checked") == []


def test_a_shorter_retention_is_priced_and_only_prune_removes(site):
    apply(site, kafka_topic("priced", 1, 3, {"flush.ms": 5}), kafka_topic("priced-old"))
    site.produce("priced", range(200))
    commit(site, "billing", "priced", [60])
    shorter = kafka_topic("priced", 1, 3, {"retention.ms": 7})
    (item,) = diff(site, shorter)["changes"][0]["price"]
    assert (item["records"], item["unread"]) == (200, {"billing": 140})
    shown = site.regent("diff", "--file", "-", stdin=text_of(shorter), code=4).stdout
    assert "billing (140)" in shown and "--prune config:priced/flush.ms" in shown

    apply(site, shorter)
    assert topic_configs(site, "priced") == {"flush.ms": "5", "retention.ms": "7"}
    assert site.partitions("priced-old")
    apply(site, shorter, flags=["--prune", "priced.*", "--prune", "config:priced"])
    assert topic_configs(site, "priced") == {"retention.ms": "7"}
    assert site.partitions("priced-old") == []
    assert not diff(site, shorter, code=0)["drift"]


def test_a_factor_is_raised_and_lowered_under_load_with_the_ledger_intact(site):
    site.create_topic("busy", assignment=[[1], [2], [3]], configs={MIN_ISR: 2})
    raised = kafka_topic("busy", 4, 3, {MIN_ISR: 3})
    lowered = kafka_topic("busy", 4, 2, {MIN_ISR: 2})
    with Ledger(site.bootstrap, "busy", partitions=3, size=500) as ledger:
        ledger.wait_for_more()
        report = apply(site, raised, flags=["--wait"])
        assert {change["state"] for change in report["changes"]} == {"done"}
        assert report["moves"]["copies"] == 6 and report["moves"]["bytes"] > 0
        assert [len(each) for each in replica_lists(site, "busy")] == [3] * 4
        assert topic_configs(site, "busy") == {MIN_ISR: "3"}
        ledger.wait_for_more()
        assert apply(site, lowered, flags=["--throttle", "50MiB", "--wait"])["price"]["items"]
        ledger.wait_for_more()
    ledger.verify()
    assert diff(site, lowered, code=0)["changes"] == []


def test_a_killed_apply_is_finished_by_the_next(site, tmp_path):
    site.create_topic("slow", assignment=[[1], [2]], configs={MIN_ISR: 1})
    values = [fill(site, "slow", partition, kibibytes=3000) for partition in range(2)]
    wanted = kafka_topic("slow", 3, 3, {MIN_ISR: 2})
    (tmp_path / "slow.yaml").write_text(text_of(wanted))
    words = ["--file", tmp_path / "slow.yaml", "--yes", "--max-concurrent", 1]
    running = site.spawn(BIN / "regent", "apply", *words, "--throttle", CRAWL)
    wait_until(lambda: any(len(each) == 3 for each in replica_lists(site, "slow")), "a move")
    running.kill()
    running.wait()
    assert topic_configs(site, "slow")[MIN_ISR] == "1"

    site.json("export", "--dir", tmp_path / "midway")
    assert exported_documents(tmp_path / "midway")["topics/slow.yaml"]["spec"]["config"] == {
        MIN_ISR: 1
    }
    unfinished = site.json("apply", *words, "--throttle", CRAWL, "--timeout", "1s", code=3)
    assert ("planned", "change", "config", "slow", MIN_ISR) in outline(unfinished)
    site.json("apply", *words, "--throttle", "100MiB")
    assert topic_configs(site, "slow") == {MIN_ISR: "2"}
    assert diff(site, wanted, code=0)["changes"] == []
    assert [site.consume("slow", partition) for partition in range(2)] == values


def test_moves_that_were_left_paused_go_on(site):
    site.create_topic("paused", assignment=[[1, 2]])
    fill(site, "paused", kibibytes=3000)
    wanted = kafka_topic("paused", 1, 3)
    apply(site, wanted, flags=["--throttle", PAUSED, "--wait", "--timeout", "1s"], code=3)
    assert outline(diff(site, wanted, code=3))[0][0] == "under_way"
    assert outline(apply(site, wanted))[0][0] == "done"


def test_a_static_placement_is_made_and_changed(site):
    for lists in ([[3, 1], [2, 3]], [[1, 2], [3, 2], [2, 1]]):
        document = topicctl_topic("placed", len(lists), 2, "static", staticAssignments=lists)
        apply(site, document, flags=["--throttle", "50MiB", "--wait"])
        assert replica_lists(site, "placed") == lists


def test_export_keeps_the_users_files_and_follows_the_cluster(site, tmp_path):
    apply(site, *map(kafka_topic, ["edited", "gone", "own", "taken"]))
    topics = tmp_path / "topics"
    topics.mkdir()
    mine = {topics / "taken.yaml": "note: mine\n", tmp_path / "a.yaml": text_of(kafka_topic("own"))}
    for path, text in mine.items():
        path.write_text(text)
    site.json("export", "--dir", tmp_path)
    assert (topics / "taken_2.yaml").exists() and not (topics / "own.yaml").exists()
    assert site.json("export", "--dir", tmp_path)["written"] == []

    edited = topics / "edited.yaml"
    mine[edited] = edited.read_text().replace("partitions: 1", "partitions: 2")
    edited.write_text(mine[edited])
    site.regent("topics", "--delete", "--topic", "gone")
    report = site.json("export", "--dir", tmp_path, code=4)
    assert (report["removed"], report["differing"]) == ([str(topics / "gone.yaml")], ["edited"])
    assert {path: path.read_text() for path in mine} == mine


def test_a_user_is_onboarded_and_its_password_comes_from_outside(guarded, tmp_path):
    admin = guarded.acting_as("admin")
    rules = [rule("topic", "web", "Read", "Describe")]
    web = [kafka_topic("web"), kafka_user("web-app", *rules, login="scram-sha-512")]
    states = {(kind, state) for state, _, kind, *_ in outline(apply(admin, *web, code=3))}
    assert states == {("topic", "done"), ("acl", "done"), ("password", "needs_password")}

    def sees_topic(password):
        user = guarded.acting_as("web-app", "SCRAM-SHA-512", password)
        return "web" in user.regent("topics", "--list", code=(0, 4)).stdout.split()

    report = apply(admin, *web, env={"REGENT_PASSWORD_WEB_APP": "first-s3cret"})
    assert "s3cret" not in str(report) and sees_topic("first-s3cret")
    reference = {"secretKeyRef": {"name": "web", "key": "password"}}
    web[1]["spec"]["authentication"]["password"] = {"valueFrom": reference}
    (tmp_path / "web").mkdir()
    (tmp_path / "web/password").write_text("second-s3cret\n")
    assert apply(admin, *web, flags=["--passwords", tmp_path])["changes"] == []
    apply(admin, *web, flags=["--passwords", tmp_path, "--reset-password", "web-app"])
    assert sees_topic("second-s3cret") and not sees_topic("first-s3cret")


def test_access_goes_only_by_prune_and_never_the_callers_own(guarded):
    admin, alice = guarded.acting_as("admin"), guarded.acting_as("alice")
    own = [rule("cluster", "kafka-cluster", "All"), rule("topic", "*", "All")]
    own.append(rule("group", "*", "Describe"))
    reader = kafka_user("reader", rule("topic", "t", "Read"), login="tls")
    apply(admin, kafka_user("alice", *own), reader)
    quota = {"producerByteRate": 1024}
    bare = [kafka_user("alice"), kafka_user("reader", login="tls", quotas=quota)]
    assert [each[0] for each in outline(apply(alice, *bare))] == ["kept"] * 4 + ["done"]
    report = apply(alice, *bare, flags=["--prune", "acl:alice", "--prune", "acl:CN=reader"])
    assert {(state, name) for state, _, _, name, _ in outline(report)} == {
        ("kept", "User:alice"),
        ("done", "User:CN=reader"),
    }
    denial = rule("cluster", "kafka-cluster", "Alter", type="deny")
    refusal = apply(alice, kafka_user("alice", *own, denial), kafka_topic("unmade"), code=4)
    assert "own access" in refusal["error"]["message"] and admin.partitions("unmade") == []


def test_an_acl_that_can_match_nothing_is_pointed_out(site):
    report = diff(site, kafka_user("starry", rule("topic", "app-*", "Read")))
    assert "add `patternType: prefix`" in report["warnings"][0]


def test_a_team_manages_its_own_topics_and_no_others(guarded, tmp_path):
    admin, bob = guarded.acting_as("admin"), guarded.acting_as("bob")
    prefixed = rule("topic", "team-", "Create", "Describe", "DescribeConfigs", "AlterConfigs")
    prefixed["resource"]["patternType"] = "prefix"
    apply(admin, kafka_user("bob", prefixed), kafka_topic("secret"), kafka_topic("team-a"))
    mine = [kafka_topic("team-a", config={"flush.ms": 1}), kafka_topic("team-b")]
    refusal = apply(bob, *mine, kafka_topic("secret"), code=4)
    assert "may not see topic secret" in refusal["error"]["message"]
    refusal = apply(bob, kafka_topic("team-a", 2), mine[1], code=4)
    assert "lacks Alter on topic team-a" in refusal["error"]["message"]
    assert admin.partitions("team-b") == []
    apply(bob, *mine)
    assert diff(bob, *mine, code=0)["changes"] == []
    assert bob.json("export", "--dir", tmp_path, code=4)["gaps"]
    assert sorted(exported_documents(tmp_path)) == ["topics/team-a.yaml", "topics/team-b.yaml"]


def test_rights_are_checked_first_behind_an_admin_url_too(guarded):
    admin, carol = guarded.acting_as("admin"), guarded.acting_as("carol")
    rules = [rule("topic", name, "Describe", "DescribeConfigs") for name in ("first", "second")]
    apply(admin, kafka_user("carol", *rules, rule("topic", "first", "Create")))
    url = ["--admin-url", admin.snapshot()["brokers"][0]["admin_url"]]
    refusal = apply(carol, kafka_topic("first"), kafka_topic("second"), flags=url, code=4)
    assert refusal["error"]["code"] == "not_authorized" and admin.partitions("first") == []
