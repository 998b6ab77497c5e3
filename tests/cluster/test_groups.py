"""`regent groups` on a healthy cluster. interop/test_records_on_kafka.py repeats it on Kafka."""

import re

import pytest
from consuming import KEEP, QUICK_GROUPS, commit, committed, fill, member_of
from harness import wait_until


@pytest.fixture
def name(site, request):
    """Of a topic with 10 and 20 records, and of a group that has committed 4 and 15 in it."""
    unique = re.sub(r"\W|_", "-", request.node.name)[5:]
    site.create_topic(unique, partitions=2, configs=KEEP)
    fill(site, unique, [10, 20])
    commit(site, unique, unique, [4, 15])
    return unique


def reset(site, name, *words, **options):
    return site.json("groups", "--reset-offsets", "--group", name, *words, **options)


def columns(group, *keys):
    return [tuple(each[key] for key in keys) for each in group["partitions"]]


def test_describe_shows_lag_members_and_state(site, name):
    shown = site.regent("groups", "--describe", "--group", name)
    assert [line.split()[2:] for line in shown.stdout.splitlines()[2:]] == [
        ["0", "4", "10", "6", "-", "-", "-"],
        ["1", "15", "20", "5", "-", "-", "-"],
    ]
    assert f"Total lag of '{name}': 11." in shown.stderr

    with member_of(site, name, name, {"group.instance.id": "one"}):
        [group] = site.json("groups", "--describe", "--group", name)["groups"]
        [member] = group["members"]
        assert (group["state"], group["assignor"], group["lag"]) == ("Stable", "range", 11)
        assert (member["instance_id"], member["client_id"]) == ("one", "reader")
        assert [each["partition"] for each in member["assignment"]] == [0, 1]
        assert columns(group, "member") == [(member["id"],)] * 2
        members = site.regent("groups", "--describe", "--group", name, "--members", "--verbose")
        assert f"{name}:0,1" in members.stdout
        stable = site.json("groups", "--list", "--state", "stable")["groups"]
        assert {"name": name, "state": "Stable", "type": "classic"} in stable
        assert name not in site.regent("groups", "--list", "--state", "Empty").stdout.split()


def test_no_commit_is_not_shown_as_no_lag(site, name):
    with member_of(site, f"new-{name}", name):
        [group] = site.json("groups", "--describe", "--group", f"new-{name}")["groups"]
    assert group["lag"] is None
    assert columns(group, "committed", "log_end", "lag") == [(None, 10, None), (None, 20, None)]


def test_a_commit_past_the_end_is_pointed_out(site, name):
    commit(site, name, name, [50, 15])
    warning = site.regent("groups", "--describe", "--group", name).stderr
    assert f"committed past the log's end in {name}-0" in warning
    assert f"Total lag of '{name}': 5." in warning


def test_every_reset_shows_its_cost_and_changes_nothing_without_execute(site, name):
    expected = {  # to, skipped, replayed
        "--to-earliest": [(0, 0, 4), (0, 0, 15)],
        "--to-latest": [(10, 6, 0), (20, 5, 0)],
        "--to-current": [(4, 0, 0), (15, 0, 0)],
        "--to-offset 12": [(10, 6, 0), (12, 0, 3)],
        "--shift-by -5": [(0, 0, 4), (10, 0, 5)],
        "--shift-by 9223372036854775807": [(10, 6, 0), (20, 5, 0)],
        "--to-datetime 2025-01-01T00:11:30.000": [(10, 6, 0), (12, 0, 3)],
        "--to-datetime 2025-01-01T01:05:00+01:00": [(5, 1, 0), (5, 0, 10)],
        "--by-duration PT1M": [(10, 6, 0), (20, 5, 0)],
        "--by-duration P36500D": [(0, 0, 4), (0, 0, 15)],
    }
    for words, changes in expected.items():
        [group] = reset(site, name, "--all-topics", *words.split())["groups"]
        assert columns(group, "to", "skipped", "replayed") == changes, words
        assert not group["applied"]
    words = ["--reset-offsets", "--group", name, "--topic", name, "--to-offset", 12, "--dry-run"]
    told = site.regent("groups", *words).stderr
    assert "skips 6 records and reads 3 again" in told
    assert "12 is past the log's end" in told
    assert committed(site, name, name, 2) == [4, 15]


def test_a_reset_is_made_and_rolled_back(site, name, tmp_path):
    saved = tmp_path / "before.csv"
    words = ["--topic", f"{name}:1", "--to-earliest", "--execute", "--save-rollback", saved]
    told = site.regent("groups", "--reset-offsets", "--group", name, *words).stderr
    assert committed(site, name, name, 2) == [4, 0]
    site.run("sh", "-c", re.search("To go back: (.*)", told)[1])
    assert committed(site, name, name, 2) == [4, 15]

    told = site.regent("groups", "--reset-offsets", "--group", f"new-{name}", *words).stderr
    assert f"no offset to save in {name}-1" in told
    assert "To go back" not in told


def test_exported_offsets_start_a_new_group(site, name, tmp_path):
    words = ["--reset-offsets", "--group", name, "--all-topics", "--to-current", "--export"]
    exported = tmp_path / "offsets.csv"
    exported.write_text(site.regent("groups", *words).stdout)
    copy = f'a copy, "of" {name}'
    [group] = reset(site, copy, "--from-file", exported, "--execute")["groups"]
    assert group["applied"]
    assert columns(group, "from", "to", "skipped") == [(None, 4, None), (None, 15, None)]
    assert committed(site, copy, name, 2) == [4, 15]

    exported.write_text(site.regent("groups", *words, "--group", copy).stdout)
    commit(site, copy, name, [0, 0])
    reset(site, copy, "--group", name, "--from-file", exported, "--execute")
    assert committed(site, copy, name, 2) == [4, 15]


def test_the_stand_in_reads_its_own_export_with_kafkas_warnings_in_it(site, name, tmp_path):
    script = ["kafka-consumer-groups.sh", "--reset-offsets", "--group", name]
    export = site.twin(*script, "--all-topics", "--to-datetime", "2200-01-01", "--export").stdout
    assert "Warn: Partition 0" in export
    (tmp_path / "export.csv").write_text(export)
    site.twin(*script, "--from-file", tmp_path / "export.csv", "--execute")
    assert committed(site, name, name, 2) == [10, 20]


def test_one_active_group_stops_the_whole_change(site, name):
    idle = f"idle-{name}"
    commit(site, idle, name, [1, 1])
    both = ["--group", idle, "--group", name]
    with member_of(site, name, name):
        for words in [
            ["--reset-offsets", *both, "--all-topics", "--to-latest", "--execute"],
            ["--reset-offsets", *both, "--all-topics", "--to-latest", "--dry-run"],
            ["--delete", *both],
            ["--delete-offsets", "--group", name, "--topic", name],
        ]:
            refusal = site.json("groups", *words, code=4)["error"]
            assert refusal["code"] == "unsafe"
            assert "is active (Stable) with 1 member: reader on 127.0.0.1" in refusal["message"]
    assert committed(site, name, name, 2) == [4, 15]
    assert committed(site, idle, name, 2) == [1, 1]


def test_mistakes_are_named_and_change_nothing(site, name, tmp_path):
    file = tmp_path / "offsets.csv"
    file.write_text(f"{name},0,1\n{name},7,1\n")
    resetting = f"--reset-offsets --execute --group {name}"
    mistakes = {
        f"--describe --group {name}x": f"did you mean '{name}'?",
        f"--delete --group {name} --group {name}x": f"there is no group '{name}x'",
        f"{resetting}x --all-topics --to-latest": f"did you mean '{name}'?",
        f"{resetting} --topic {name}x --to-latest": f"did you mean '{name}'?",
        f"{resetting} --topic {name}:0,2 --to-latest": "the topic has 2 partitions",
        f"{resetting} --from-file {file}": f"there is no partition {name}-7",
        f"{resetting} --to-latest": "needs --topic or --all-topics",
        f"{resetting} --all-topics --to-latest --to-earliest": "cannot be used together",
        f"{resetting} --all-topics --to-latest --dry-run": "cannot be used together",
        f"{resetting} --all-topics --to-datetime 2025-02-30T00:00:00": "is not a time such as",
        f"{resetting}-new --topic {name} --shift-by 1": f"no offset in {name}-0 to shift from",
        f"--delete-offsets --group {name} --topic {name} --topic nothing": "no topic 'nothing'",
        "--list --state sleepy": "'sleepy' is not one of Stable, Empty",
        "--list --members": "--members",
    }
    for words, cause in mistakes.items():
        assert cause in site.json("groups", *words.split(), code=2)["error"]["message"], words
    assert committed(site, name, name, 2) == [4, 15]


def test_offsets_and_groups_are_deleted(site, name):
    first = ["--delete-offsets", "--group", name, "--topic", f"{name}:0"]
    assert columns(site.json("groups", *first, "--dry-run")["groups"][0], "committed") == [(4,)]
    site.json("groups", "--delete", "--group", name, "--dry-run")
    assert committed(site, name, name, 2) == [4, 15]

    site.json("groups", *first, "--yes")
    assert committed(site, name, name, 2) == [None, 15]
    assert site.json("groups", "--delete", "--group", name, "--yes")["groups"] == [
        {"name": name, "error": None}
    ]
    wait_until(lambda: name not in site.regent("groups", "--list").stdout.split(), "it to go")


def test_deleting_every_group_needs_yes(make_cluster):
    cluster = make_cluster(1, settings=QUICK_GROUPS)
    assert cluster.json("groups", "--list")["groups"] == []
    cluster.regent("groups", "--describe", "--group", "first", code=2)
    assert cluster.snapshot()["topics"] == [], "reading created the offsets topic"

    cluster.create_topic("orders")
    reset(cluster, "first", "--topic", "orders", "--to-earliest", "--execute")
    assert "1 group: first" in cluster.regent("groups", "--delete", "--all-groups", code=4).stderr
    assert committed(cluster, "first", "orders", 1) == [0]
    cluster.regent("groups", "--delete", "--all-groups", "--yes")
    assert cluster.json("groups", "--list")["groups"] == []
