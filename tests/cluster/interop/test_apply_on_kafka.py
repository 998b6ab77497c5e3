"""The tests of export, diff and apply on Apache Kafka, and a move from there to Regent."""

import pytest
from consuming import member_of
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
)
from guarded import OPEN_AUTHORIZER
from guarded_kafka import GuardedKafka
from harness import BIN, wait_until
from java_tools import java_tool
from managed_kafka import throttles
from reassigning import fill

# ruff: noqa: F401
from test_apply import (
    test_a_factor_is_raised_and_lowered_under_load_with_the_ledger_intact,
    test_a_killed_apply_is_finished_by_the_next,
    test_a_shorter_retention_is_priced_and_only_prune_removes,
    test_a_static_placement_is_made_and_changed,
    test_a_team_manages_its_own_topics_and_no_others,
    test_a_user_is_onboarded_and_its_password_comes_from_outside,
    test_access_goes_only_by_prune_and_never_the_callers_own,
    test_export_keeps_the_users_files_and_follows_the_cluster,
    test_moves_that_were_left_paused_go_on,
    test_nothing_changes_without_a_yes_or_with_one_fault,
)

EVERYTHING = [f"--prune={kind}:.*" for kind in ("topic", "config", "user", "quota")]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with GuardedKafka(tmp_path_factory.mktemp("kafka"), brokers=3) as started:
        started.env["XDG_STATE_HOME"] = started.dir / "state"
        yield started


@pytest.fixture
def guarded(site):
    return site


def test_a_throttle_that_outlived_a_killed_apply_is_lifted(site, tmp_path):
    site.create_topic("left", assignment=[[1, 2]])
    fill(site, "left", kibibytes=3000)
    wanted = kafka_topic("left", 1, 3)
    (tmp_path / "left.yaml").write_text(text_of(wanted))
    running = site.spawn(BIN / "regent", "apply", "--file", tmp_path, "--yes", "--throttle", "2KiB")
    wait_until(lambda: len(site.partition("left")["replicas"]) == 3, "the move")
    running.kill()
    running.wait()
    assert outline(diff(site, wanted, code=3))[0][0] == "under_way"
    for broker in site.broker_ids():
        rates = [f"{side}.replication.throttled.rate=100000000" for side in ("leader", "follower")]
        site.regent("configs", "--alter", "--broker", broker, "--add-config", ",".join(rates))
    site.wait_for_partition("left", isr={1, 2, 3})
    assert "left" in throttles(site, "topics")
    apply(site, wanted)
    assert "left" not in throttles(site, "topics")


def test_access_taken_from_an_active_group_is_priced(site):
    reading = [rule("topic", "read", "Read"), rule("group", "readers", "Read")]
    apply(site, kafka_topic("read", 1, 3), kafka_user("carol", *reading))
    carol = site.acting_as("carol")
    with member_of(carol, "readers", "read", carol.librdkafka):
        report = diff(site, kafka_user("carol", reading[1]), flags=["--prune", "acl:carol"])
    (item,) = [each for each in report["price"]["items"] if each["kind"] == "group_cut_off"]
    assert "readers" in item["summary"] and item in report["changes"][0]["price"]


def test_an_export_of_kafka_makes_a_regent_that_lacks_only_passwords(site, make_cluster, tmp_path):
    site.tool(
        *("kafka-topics.sh", "--create", "--topic", "Orders_EU", "--partitions", 4),
        *("--config", "cleanup.policy=compact,delete", "--config", f"retention.ms={2**63 - 1}"),
        *("--config", "min.cleanable.dirty.ratio=0.10", "--config", f"{MIN_ISR}=2"),
    )
    for words in [
        ["--allow-principal", "User:shop", "--producer", "--topic", "Orders_EU"],
        ["--allow-principal", "User:*", "--operation", "Describe", "--topic", "*"],
        ["--deny-principal", "User:CN=x,O=y", "--deny-host", "10.0.0.7", "--group", 'é "g"'],
        ["--allow-principal", "User:CN=shop", "--operation", "Write", "--transactional-id", "t"],
        [
            "--allow-principal",
            "User:shop",
            "--operation",
            "CreateTokens",
            "--user-principal",
            "U:x",
        ],
    ]:
        site.tool("kafka-acls.sh", "--add", *words)
    for config, *entity in [
        ["SCRAM-SHA-512=[password=shop-s3cret]", "--user", "shop"],
        ["SCRAM-SHA-256=[password=shop-s3cret]", "--user", "shop"],
        ["producer_byte_rate=5000000000,request_percentage=12.5", "--user", "shop"],
        ["consumer_byte_rate=2048000", "--user", "shop"],
        ["consumer_byte_rate=9000000000", "--user-defaults", "--client", "web"],
        ["connection_creation_rate=1000", "--ip-defaults"],
    ]:
        site.tool("kafka-configs.sh", "--alter", *entity, "--add-config", config)
    site.wait_for_brokers_to_catch_up()

    folder = tmp_path / "export"
    site.json("export", "--dir", folder)
    documents = exported_documents(folder)
    assert "s3cret" not in str(documents)
    assert documents["users/shop.yaml"]["spec"]["quotas"] == {"consumerByteRate": 2048000}
    assert site.json("apply", "--file", folder, *EVERYTHING)["changes"] == []

    regent = make_cluster(settings=OPEN_AUTHORIZER)
    regent.json("apply", "--file", folder, "--yes", code=3)
    left = outline(regent.json("diff", "--file", folder, *EVERYTHING, code=4))
    assert {(state, kind) for state, _, kind, *_ in left} == {("needs_password", "password")}
    assert topic_configs(regent, "Orders_EU")["retention.ms"] == str(2**63 - 1)

    def acl_lines(listing):
        return sorted(line.strip() for line in listing.stdout.splitlines() if line.strip())

    theirs = acl_lines(site.tool("kafka-acls.sh", "--list"))
    asked = ["--bootstrap-server", regent.bootstrap, "--list"]
    assert acl_lines(java_tool("kafka-acls.sh", *asked)) == theirs

    users = {name.removeprefix("User:") for _, _, _, name, _ in left}
    (tmp_path / "passwords").write_text("".join(f"{user}=new-s3cret\n" for user in users))
    regent.json("apply", "--file", folder, "--passwords", tmp_path / "passwords", "--yes")
    assert regent.json("diff", "--file", folder, *EVERYTHING)["changes"] == []
    assert regent.json("export", "--dir", folder, code=4)["error"]["code"] == "wrong_cluster"
