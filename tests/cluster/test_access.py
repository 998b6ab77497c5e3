"""regent acls, users and quotas. interop/test_access_on_kafka.py runs the same on Apache Kafka."""

import json
import shlex

import pexpect
import pytest
from consuming import member_of
from guarded import GuardedCluster
from harness import BIN, programs, wait_until
from harness.terminal import on_terminal

SUPER_USERS = "--super-users User:admin"


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    with GuardedCluster(tmp_path_factory.mktemp("guarded"), 2) as started:
        yield started


@pytest.fixture
def admin(guarded):
    """A super user. What a test leaves of ACLs, users and quotas is removed."""
    client = guarded.acting_as("admin")
    yield client
    for principal in {acl["principal"] for acl in acls_of(client)}:
        client.regent("acls", "--remove", "--principal", principal, "--yes")
    for user in {each["user"] for each in client.json("users", "--list")["credentials"]}:
        client.regent("users", "--remove", "--user", user, "--yes")
    for quota in client.json("quotas", "--list")["quotas"]:
        words = []
        for key, flag in (("user", "--user"), ("client_id", "--client"), ("ip", "--ip")):
            words += [flag, quota["entity"][key]] if quota["entity"][key] else []
            words += [f"{flag}-defaults"] if quota["entity"][f"default_{key}"] else []
        client.regent("quotas", "--remove", *words)


def say(client, line, **options):
    return client.regent(*shlex.split(line), **options)


def ask(client, line, **options):
    return client.json(*shlex.split(line), **options)


def acls_of(client):
    return client.json("acls", "--list")["acls"]


def summaries(document, kind):
    return [item["summary"] for item in document["price"]["items"] if item["kind"] == kind]


def can_log_in(guarded, user, mechanism, password):
    done = guarded.acting_as(user, mechanism, password).regent("users", "--list", code=(0, 4))
    return done.returncode == 0 or "permission denied" in done.stderr or "lacks" in done.stderr


def test_an_application_is_given_access_and_its_removal_is_priced(guarded, admin):
    admin.create_topic("orders", replicas=1)
    roles = "--allow-principal User:alice --producer --consumer --topic orders --group billing"
    assert len(ask(admin, f"acls --add {roles} --dry-run")["acls"]) == 5
    assert acls_of(admin) == []
    added = ask(admin, f"acls --add {roles}")["acls"]
    assert acls_of(admin) == added
    assert ask(admin, f"acls --add {roles}")["acls"] == []

    alice = guarded.acting_as("alice")
    alice.produce("orders", ["one"])
    with member_of(alice, "billing", "orders", alice.librdkafka):
        refused = ask(admin, "acls --remove --topic orders --operation Read", code=4)
        assert refused["error"]["code"] == "confirmation_required"
        assert summaries(refused, "access_lost") == ["User:alice loses Read on topic orders."]
        assert summaries(refused, "group_cut_off") == [
            "Group billing is reading orders now, and stops if it logs in as User:alice."
        ]
        harmless = ask(admin, "acls --remove --topic orders --operation Write --dry-run")
        assert summaries(harmless, "group_cut_off") == []
    assert acls_of(admin) == added

    removed = ask(admin, "acls --remove --principal User:alice --force")
    assert acls_of(admin) == []
    for command in removed["restore"]:
        admin.regent(*shlex.split(command)[1:])
    assert acls_of(admin) == added


def test_check_names_the_rule_and_its_doubts(admin):
    prefixed = "--topic app- --resource-pattern-type prefixed"
    say(admin, f"acls --add --allow-principal User:* --operation Write {prefixed}")
    denial = "--deny-principal User:bob --deny-host 10.0.0.0/8 --topic app-secret"
    say(admin, f"acls --add {denial} --yes")

    def check(words, code):
        (answer,) = ask(admin, f"acls --check {words}", code=code)["answers"]
        return answer

    describe = check("--principal User:bob --operation Describe --topic app-logs", 0)
    assert (describe["rule"], describe["acl"]["name"]) == ("allow_acl", "app-")
    secret = "--principal User:bob --operation Write --topic app-secret"
    assert check(secret, 6)["doubts"] == ["host"]
    assert check(f"{secret} --host 192.0.2.1", 0)["rule"] == "allow_acl"
    assert check(f"{secret} --host 10.1.2.3 {SUPER_USERS}", 4)["rule"] == "deny_acl"
    assert check(f"--principal User:bob --operation Read --topic x {SUPER_USERS}", 4)["rule"] == (
        "no_acls"
    )
    assert check("--principal User:admin --operation Read --topic x", 0)["rule"] == "super_user"
    assert "1 more ACL applies" in say(admin, "acls --list --topic app-secret").stderr


def test_locking_oneself_out_is_said_first(guarded, admin):
    alice = guarded.acting_as("alice")
    say(alice, "acls --check --principal User:bob --cluster", code=6)
    grant = "--allow-principal User:alice --cluster --operation Alter"
    say(admin, f"acls --add {grant} --operation DescribeConfigs")
    say(admin, "acls --add --allow-principal User:bob --cluster --operation Describe")
    say(guarded.acting_as("bob"), f"acls --remove {grant} --dry-run", code=4)

    refused = ask(alice, f"acls --remove {grant}", code=4)
    assert summaries(refused, "own_access_lost") == [
        "This client, User:alice, loses Alter and Describe on the cluster, "
        "and then cannot undo this."
    ]
    say(alice, f"acls --remove {grant} --yes")
    say(alice, "acls --list", code=4)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("acls --add --allow-principal alice --topic t", "write User:alice"),
        ("acls --add --allow-principal user:alice --topic t", "in just that case"),
        ("acls --add --allow-principal User:a --topic app-*", "--resource-pattern-type prefixed"),
        ("acls --add --allow-principal User:a --topic a,b", "once for each topic"),
        ("acls --add --deny-principal User:a --deny-host db1 --topic t", "is an IP address"),
        ("acls --add --deny-principal User:a --deny-host ::1 --topic t", "0:0:0:0:0:0:0:1"),
        ("acls --add --allow-principal User:a --operation Write --group g", "which takes Read"),
        ("acls --add --allow-principal User:a --producer --topic t --group g", "needs nothing on"),
        ("acls --remove --producer --topic t --yes", "needs --allow-principal"),
        ("acls --remove --yes", "name a resource"),
        ("users --add --user User:a --password-env HOME", "without User:"),
        ("users --add --user a", "--password-env or --password-file"),
        ("users --add --user a --password-env hunter2", "without $"),
        ("users --add --user a --password=hunter2", "unknown option --password"),
        ("users --add --user a --password-env HOME --iterations 1", "from 4096"),
        ("users --remove --user nobody", "no SCRAM user"),
        ("quotas --add --user a --quota producer_bytes_rate=1", "did you mean producer_byte_rate"),
        ("quotas --add --user a --quota producer_byte_rate=0", "to lift a quota, remove it"),
        ("quotas --add --user a --quota producer_byte_rate=nan", "more than 0"),
        ("quotas --add --ip db1 --quota connection_creation_rate=1", "not an IP address"),
    ],
)
def test_a_mistake_is_named(guarded, words, cause):
    said = say(guarded.acting_as("admin"), words, code=2).stderr
    assert cause in said and "hunter2" not in said


def test_a_password_is_set_replaced_and_removed(guarded, admin, tmp_path):
    first, second = "pä ss,=1", "second-s3cret"
    added = ask(admin, "users --add --user dan --password-env PW", env={"PW": first})
    assert [each["mechanism"] for each in added["credentials"]] == [
        "scram_sha_256",
        "scram_sha_512",
    ]
    wait_until(lambda: can_log_in(guarded, "dan", "SCRAM-SHA-512", first), "the password to work")

    file = tmp_path / "secret"
    file.write_bytes(f"{second}\r\n  \r\n".encode("utf-16"))
    replace = f"users --add --user dan --password-file {file}"
    assert summaries(ask(admin, replace, code=4), "login_changed")
    assert can_log_in(guarded, "dan", "SCRAM-SHA-256", first)
    say(admin, f"{replace} --yes")
    for mechanism in ("SCRAM-SHA-256", "SCRAM-SHA-512"):
        wait_until(lambda: can_log_in(guarded, "dan", mechanism, second), "the new password")  # noqa: B023
        assert not can_log_in(guarded, "dan", mechanism, first)

    say(admin, "acls --add --allow-principal User:dan --cluster --operation Alter")
    dan = guarded.acting_as("dan", "SCRAM-SHA-512", second)
    assert summaries(ask(dan, "users --remove --user dan", code=4), "own_access_lost")
    assert "It still has 1 ACL" in say(admin, "users --remove --user dan --yes").stderr
    assert ask(admin, "users --list")["credentials"] == []


def test_a_typed_password_is_not_shown(guarded, admin):
    words = ["users", "--add", "--user", "erin", "--mechanism", "SCRAM-SHA-512"]
    with pexpect.spawn(str(BIN / "regent"), words, env=programs.environment(**admin.env)) as child:
        shown = b""
        for prompt in ("Password for erin: ", "The same again: "):
            child.expect_exact(prompt, timeout=60)
            shown += child.before
            child.sendline("typed-s3cret")
        child.expect(pexpect.EOF, timeout=60)
        assert b"s3cret" not in shown + child.before
    wait_until(lambda: can_log_in(guarded, "erin", "SCRAM-SHA-512", "typed-s3cret"), "the login")


def test_quotas_are_set_explained_and_undone(admin):
    say(admin, "quotas --add --user-defaults --quota producer_byte_rate=1MiB,consumer_byte_rate=9")
    say(admin, "quotas --add --user alice --client etl --quota producer_byte_rate=10MB")
    say(admin, "quotas --add --ip-defaults --quota connection_creation_rate=2000")
    before = ask(admin, "quotas --list")

    def limits(words):
        applied = ask(admin, f"quotas --check {words}")["applied"]
        return [quota and quota["limit"] for quota in applied.values()]

    assert limits("--user alice --client etl") == [10_000_000, 9, None, None]
    assert limits("--user alice") == [1 << 20, 9, None, None]
    assert limits("--ip 10.0.0.1") == [2000]
    table = on_terminal(BIN / "regent", "quotas", "--list", "--user", "alice", env=admin.env)
    assert "user alice with client id etl  producer_byte_rate  9.5 MiB/s" in table.text

    change = (
        "quotas --add --user alice --client etl --quota producer_byte_rate=5,request_percentage=7.5"
    )
    ask(admin, f"{change} --dry-run")
    assert ask(admin, "quotas --list") == before
    for command in ask(admin, change)["restore"]:
        admin.regent(*shlex.split(command)[1:])
    assert json.dumps(ask(admin, "quotas --list")) == json.dumps(before)


def test_thousands_of_acls_go_in_one_command(admin):
    topics = [word for number in range(700) for word in ("--topic", f"bulk-{number}")]
    admin.regent("acls", "--add", "--allow-principal", "User:alice", "--producer", *topics)
    assert admin.regent("acls", "--list").stdout.count("principal=User:alice") == 2100
    assert "Removed 2100 ACLs" in say(admin, "acls --remove --principal User:alice --yes").stdout
    assert acls_of(admin) == []


def test_the_first_acl_on_an_open_cluster_asks(tmp_path):
    with GuardedCluster(tmp_path, settings={"allow.everyone.if.no.acl.found": "true"}) as cluster:
        alice = cluster.acting_as("alice")
        refused = ask(alice, "acls --add --allow-principal User:bob --cluster", code=4)
        kinds = [item["kind"] for item in refused["price"]["items"]]
        assert kinds == ["own_access_lost", "resource_closed"]
        say(alice, "acls --add --allow-principal User:bob --topic t --yes")
        assert summaries(ask(alice, "acls --remove --topic t", code=4), "resource_opened")


def test_without_an_authorizer_there_are_no_acls(shared_cluster):
    for words in ("--list", "--add --allow-principal User:a --topic t"):
        assert "No Authorizer" in say(shared_cluster, f"acls {words}", code=6).stderr
    checked = say(shared_cluster, "acls --check --principal User:a --operation Read --topic t")
    assert "no authorizer" in checked.stdout


def test_regent_configs_takes_no_password(shared_cluster):
    words = "--entity-type users --entity-name u --add-config SCRAM-SHA-512=[password=hunter2]"
    said = say(shared_cluster, f"configs --alter {words}", code=6).stderr
    assert "see regent users" in said and "hunter2" not in said
