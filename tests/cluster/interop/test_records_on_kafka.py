"""The commands that speak the Kafka protocol pass the same tests on Apache Kafka as on Regent."""

import pytest
from consuming import KEEP, fill
from harness import programs, wait_until
from java_tools import JARS, JAVA

# ruff: noqa: F401
from test_groups import (
    name,
    test_a_commit_past_the_end_is_pointed_out,
    test_a_reset_is_made_and_rolled_back,
    test_describe_shows_lag_members_and_state,
    test_every_reset_shows_its_cost_and_changes_nothing_without_execute,
    test_exported_offsets_start_a_new_group,
    test_mistakes_are_named_and_change_nothing,
    test_no_commit_is_not_shown_as_no_lag,
    test_offsets_and_groups_are_deleted,
    test_one_active_group_stops_the_whole_change,
)
from test_prices import (
    test_a_harmless_change_asks_nothing_and_prints_its_undoing,
    test_a_lowered_retention_for_every_topic_is_priced,
    test_a_lowered_retention_is_priced,
    test_a_lowered_size_limit_is_priced_in_proportion,
    test_a_name_that_is_a_topics_means_that_topic_alone,
    test_a_plan_that_cuts_copies_is_priced,
    test_a_stand_in_goes_ahead_and_prints_the_price,
    test_changing_the_cleanup_policy_is_priced_both_ways,
    test_deleting_offsets_is_priced_and_can_be_undone,
    test_deleting_or_growing_a_topic_with_records_is_priced,
    topic,
)
from test_records import (
    test_a_dead_broker_leaves_gaps_that_are_named,
    test_deleting_records_shows_the_loss_first,
    test_log_dirs_gives_the_sizes_on_disk,
    test_offsets_are_found_by_place_and_by_time,
)


@pytest.fixture
def site(shared_kafka):
    return shared_kafka


@pytest.fixture
def make_site(make_kafka):
    return make_kafka


def test_a_group_of_the_newer_protocol_is_described_and_protected(site):
    site.create_topic("newer", partitions=2, configs=KEEP)
    fill(site, "newer", [3, 5])
    client = [*JAVA, "-cp", f"{programs.BUILD}/clients:{JARS}/*", "WithJava"]
    member = site.spawn(*client, "consume", site.bootstrap, "newer", "consumer")
    describing = ["--describe", "--group", "newer"]

    def caught_up():
        [group] = site.json("groups", *describing)["groups"]
        return (group["type"], group["state"], group["lag"]) == ("consumer", "Stable", 0)

    wait_until(caught_up, "the group to catch up")
    for view in "--offsets", "--members", "--state":
        words = ["kafka-consumer-groups.sh", *describing, view, "--verbose"]
        ours, theirs = site.twin(*words).stdout, site.tool(*words).stdout
        assert sorted(ours.splitlines()) == sorted(theirs.splitlines())
    resetting = [
        "--reset-offsets",
        "--group",
        "newer",
        "--all-topics",
        "--to-earliest",
        "--execute",
    ]
    assert "is active (Stable)" in site.regent("groups", *resetting, code=4).stderr
    member.kill()
