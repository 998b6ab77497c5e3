"""regent acls, users and quotas on Apache Kafka, and their stand-ins beside Kafka's scripts."""

from pathlib import Path

import pytest
from consuming import ONE_COORDINATOR
from guarded import GuardedCluster
from guarded_kafka import GuardedKafka

# ruff: noqa: F401, F811
from test_access import (
    admin,
    ask,
    say,
    test_a_password_is_set_replaced_and_removed,
    test_an_application_is_given_access_and_its_removal_is_priced,
    test_check_names_the_rule_and_its_doubts,
    test_locking_oneself_out_is_said_first,
    test_quotas_are_set_explained_and_undone,
    test_thousands_of_acls_go_in_one_command,
)
from test_differential import Side, compare_script


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    with GuardedKafka(tmp_path_factory.mktemp("kafka"), settings=ONE_COORDINATOR) as started:
        yield started


def test_a_denial_is_in_doubt_while_kafka_hides_its_super_users(admin):
    checked = ask(admin, "acls --check --principal User:bob --operation Read --topic t", code=6)
    assert checked["answers"][0]["doubts"] == ["super_users"]
    assert checked["authorizer"]["allow_everyone"] is False


def test_the_commands_work_through_regent_serve(guarded, admin, make_serve):
    serve = make_serve(guarded.bootstrap, "--allow-changes").start()
    say(serve.tools, "acls --add --allow-principal User:dan --operation Read --topic t")
    say(serve.tools, "users --add --user dan --password-env PW", env={"PW": "dan-s3cret"})
    say(serve.tools, "quotas --add --user dan --quota producer_byte_rate=1MB")
    for command in ("acls", "users", "quotas"):
        assert "dan" in say(admin, f"{command} --list").stdout
        assert ask(serve.tools, f"{command} --list") == ask(admin, f"{command} --list")
    assert ask(serve.tools, "acls --remove --topic t", code=4)["price"]["items"]


def test_our_scripts_on_regent_match_kafkas_on_kafka(guarded, admin, tmp_path, cleanup):
    regent = cleanup.enter_context(GuardedCluster(tmp_path / "regent")).acting_as("admin")

    def catch_up():
        """Changes reach the broker in order, and these commands wait until theirs have."""
        for action in ("--add", "--remove"):
            say(guarded, f"acls {action} --allow-principal User:marker --group marker --yes")

    sides = (
        Side(guarded, guarded.tool, tmp_path, cleanup),
        Side(regent, regent.twin, tmp_path, cleanup),
    )
    compare_script(Path(__file__).with_name("access_script.txt"), sides, catch_up)
