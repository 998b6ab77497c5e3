"""What clients name stays text in terminals and logs, and no --topic pattern hangs a tool."""

import pytest
from consuming import QUICK_GROUPS, commit, member_of
from harness import Cluster

# Clears the screen twice over, sets the window's title, and forges a line.
HOSTILE = "x\x1b[2J\x9b2J\x1b]0;title\x07\r\nforged"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("hostile"), 1, settings=QUICK_GROUPS) as started:
        started.create_topic("a" * 249)
        started.create_topic("orders")
        yield started


def assert_is_text(text):
    assert not set(text) & set("\x1b\x9b\x07\r") and "\nforged" not in text, repr(text)


def shown(site, *words, code=0):
    done = site.regent(*words, code=code)
    assert_is_text(done.stdout + done.stderr)
    return done.stdout + done.stderr


def test_group_names_and_client_ids_stay_text(site):
    commit(site, HOSTILE, "orders", [0])
    ids = {"client.id": HOSTILE, "group.instance.id": HOSTILE}
    with member_of(site, HOSTILE, "orders", ids):
        for words in (
            ["--list"],
            ["--list", "--state"],
            ["--describe", "--all-groups"],
            ["--describe", "--all-groups", "--members", "--verbose"],
            ["--describe", "--all-groups", "--state"],
        ):
            assert r"x\x1b[2J" in shown(site, "groups", *words)
        reset = ["--reset-offsets", "--all-topics", "--to-earliest"]
        for words in (["--delete"], reset):
            assert r"x\x1b[2J" in shown(site, "groups", "--group", HOSTILE, *words, code=None)
    assert_is_text(site.log(1))


def test_topic_names_and_config_values_stay_text(site):
    assert r"x\x1b[2J" in shown(site, "topics", "--create", "--topic", HOSTILE, code=2)
    for config in (f"retention.ms={HOSTILE}", f"{HOSTILE}=1"):
        words = ["topics", "--create", "--topic", "t", "--config", config]
        assert r"x\x1b[2J" in shown(site, *words, code=2)
    site.produce(HOSTILE, ["x"], settings={"message.timeout.ms": 1000}, code=None)
    shown(site, "history")
    assert_is_text(site.log(1))


@pytest.mark.parametrize(
    ("pattern", "code"),
    [
        ("(a*)*(a|aa)+(a+)+b", 0),
        ("(" * 20_000 + "b" + ")" * 20_000, (0, 2)),
        ("((b{1000}){1000}){1000}", 2),
        (r"\pL{1000}" * 1000, 2),
    ],
    ids=["backtracking", "nested", "repeated", "large"],
)
def test_a_pattern_ends_in_an_answer(site, pattern, code):
    assert site.regent("topics", "--list", "--topic", pattern, code=code).stdout.split() == []
