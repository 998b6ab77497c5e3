"""SCRAM users from the metadata, beside those of the JAAS configuration."""

import json

import pytest
from authorizing import AuthorizingCluster, acl, salted


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    with AuthorizingCluster(tmp_path_factory.mktemp("guarded")) as cluster:
        cluster.grant(acl("alice", "alter"))
        yield cluster


def set_password(cluster, user, password, by="admin", **options):
    return cluster.http(by, "/v1/users/alter", {"set": [salted(user, password, **options)]})[0]


def logs_in(cluster, user, password, mechanism="SCRAM-SHA-256"):
    """Whether the Kafka port lets it in. With SCRAM, the admin API must agree."""
    tools = cluster.acting_as(user, mechanism, password)
    said = tools.regent("topics", "--list", code=None)
    refused = "wrong username or password for" in said.stderr
    assert refused or said.returncode == 0, said.stderr
    if mechanism == "SCRAM-SHA-256":
        assert (cluster.http(user, "/v1/cluster", password=password)[0] == 401) == refused
    return not refused


def test_a_password_is_set_changed_and_removed_without_a_restart(guarded):
    assert not logs_in(guarded, "dave", "one")
    assert set_password(guarded, "dave", "one", by="alice", iterations=5000) == 200
    assert logs_in(guarded, "dave", "one")
    assert not logs_in(guarded, "dave", "one", "SCRAM-SHA-512")
    assert not logs_in(guarded, "dave", "one", "PLAIN")

    set_password(guarded, "dave", "two")
    set_password(guarded, "dave", "three", bits=512)
    assert not logs_in(guarded, "dave", "one")
    assert logs_in(guarded, "dave", "two") and logs_in(guarded, "dave", "three", "SCRAM-SHA-512")

    guarded.ask("/v1/users/alter", {"remove": [{"user": "dave", "mechanism": "scram_sha_256"}]})
    assert not logs_in(guarded, "dave", "two")


@pytest.mark.parametrize("user", ["broker", "admin", "bob"])
def test_the_jaas_configuration_wins(guarded, user):
    assert set_password(guarded, user, "stored", by="alice") == 403
    assert set_password(guarded, user, "stored") == 200
    assert not logs_in(guarded, user, "stored")
    assert logs_in(guarded, user, f"{user}-s3cret")


def test_only_a_super_user_gives_a_super_user_its_password(tmp_path):
    with AuthorizingCluster(tmp_path) as cluster:
        cluster.grant(acl("alice", "alter"))
        assert set_password(cluster, "root", "taken", by="alice") == 403
        assert set_password(cluster, "root", "given") == 200
        assert cluster.http("root", "/v1/metadata/copy", {}, password="given")[0] == 200

        # These names get their roles only after somebody has taken them.
        for user in ("ops", "peer"):
            assert set_password(cluster, user, "taken", by="alice") == 200
        cluster.brokers[1].stop()
        cluster.configure(
            {"super.users": "User:admin;User:ops", "regent.broker.users": "User:peer"}
        )
        cluster.up()
        assert not logs_in(cluster, "ops", "taken") and not logs_in(cluster, "peer", "taken")
        assert "a super user must set its password" in cluster.brokers[1].log()
        for user in ("ops", "peer"):
            set_password(cluster, user, "given")
        assert logs_in(cluster, "ops", "given") and not logs_in(cluster, "peer", "given")


def test_credentials_reach_only_a_super_users_copy_of_the_metadata(guarded):
    sent = salted("erin", "erin-s3cret")
    reply = guarded.http("admin", "/v1/users/alter", {"set": [sent]})[1]
    values = guarded.ask("/v1/metadata/copy", {})["values"]
    (record,) = (json.loads(it["value"])["credential"] for it in values if "/erin," in it["key"])
    assert sent["salted_password"] not in json.dumps(values)
    assert guarded.http("viewer", "/v1/metadata/copy", {})[0] == 403

    reads = ("/v1/snapshot", "/v1/history", "/v1/logs", "/v1/overview", "/metrics")
    shown = reply + "".join(guarded.http("admin", path)[1] for path in reads)
    shown += guarded.http("admin", "/v1/users/list", {})[1] + guarded.brokers[1].log()
    assert "SCRAM-SHA-256 password of erin set" in shown
    for secret in (
        sent["salted_password"],
        *(record[it] for it in ("salt", "stored_key", "server_key")),
    ):
        assert secret not in shown
