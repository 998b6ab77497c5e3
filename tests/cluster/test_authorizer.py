"""ACLs on Regent's broker. interop/test_acl_verdicts.py compares each request with Kafka's."""

import contextlib
import json
import socket
import struct
import threading

import pytest
from authorizing import AuthorizingCluster, acl, salted
from guarded import STANDARD_AUTHORIZER, password_of
from harness import ROOT, wait_until
from harness.wire import one_record, produce_request, read_frame, text, write_frame

TOPIC_REFUSED = 29
OPENAPI = json.loads((ROOT / "schemas/openapi.json").read_text())["paths"]


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    with AuthorizingCluster(tmp_path_factory.mktemp("guarded")) as cluster:
        for topic in ("app-orders", "payroll"):
            cluster.admin.create_topic(topic, configs={"retention.ms": 987654321})
            cluster.admin.produce(topic, ["first"])
            commit = ("--reset-offsets", "--to-earliest", "--topic", topic, "--execute")
            cluster.admin.regent("groups", "--group", f"{topic}-readers", *commit)
        yield cluster


@pytest.fixture
def guarded(started):
    started.revoke_all()
    return started


class Connection:
    def __init__(self, server, user):
        host, port = server.address.split(":")
        self.socket = socket.create_connection((host, int(port)), timeout=60)
        self.ask(17, 1, text("PLAIN"))
        token = f"\0{user}\0{password_of(user)}".encode()
        assert self.ask(36, 0, struct.pack(">i", len(token)) + token)[4:6] == b"\0\0"

    def close(self):
        self.socket.close()

    def send(self, key, version, body):
        write_frame(self.socket, struct.pack(">hhi", key, version, 1) + text("test") + body)

    def ask(self, key, version, body):
        self.send(key, version, body)
        return read_frame(self.socket)

    def produce(self, topic, acks=-1):
        write_frame(self.socket, produce_request(topic, one_record(-1, -1, -1), acks=acks))
        return struct.unpack_from(">h", read_frame(self.socket), 18 + len(topic))[0]


@pytest.fixture
def connect(cleanup):
    return lambda *arguments: cleanup.enter_context(contextlib.closing(Connection(*arguments)))


def test_an_open_connection_follows_the_acls_at_once(guarded, connect):
    alice = connect(guarded.brokers[1], "alice")
    assert alice.produce("app-orders") == alice.produce("app-missing") == TOPIC_REFUSED
    guarded.grant(acl("alice", "write", "topic", "app-"))
    assert (alice.produce("app-orders"), alice.produce("payroll")) == (0, TOPIC_REFUSED)
    guarded.grant(acl("*", "all", "topic", "app-orders", "deny"))
    assert alice.produce("app-orders") == TOPIC_REFUSED
    with pytest.raises(EOFError):
        alice.produce("app-orders", acks=0)
    assert "User:alice from 127.0.0.1 lacks Write on topic payroll" in guarded.brokers[1].log()


def test_a_waiting_fetch_gets_nothing_written_after_its_acl_went(guarded, connect):
    guarded.admin.create_topic("late")
    guarded.grant(acl("alice", "read", "topic", "late"))
    alice = connect(guarded.brokers[1], "alice")
    wanted = struct.pack(">i", 1) + text("late") + struct.pack(">iiqi", 1, 0, 0, 1000)
    alice.send(1, 4, struct.pack(">iiiib", -1, 60_000, 1, 1000, 0) + wanted)
    guarded.revoke_all()
    guarded.admin.produce("late", ["confidential"])
    answer = read_frame(alice.socket)
    assert struct.unpack_from(">h", answer, 26)[0] == TOPIC_REFUSED
    assert b"confidential" not in answer


def test_an_application_works_within_its_prefix(guarded):
    guarded.grant(acl("alice", "all", "topic", "app-"), acl("alice", "all", "group", "app-"))
    alice = guarded.acting_as("alice")
    alice.create_topic("app-new")
    alice.produce("app-new", ["mine"])
    assert alice.consume("app-new") == ["mine"]
    listed = alice.regent("topics", "--list")
    assert "app-new" in listed.stdout and "payroll" not in listed.stdout
    assert "ACLs hide some topics" in listed.stderr
    assert alice.regent("groups", "--list").stdout.split() == ["app-orders-readers"]
    refused = alice.regent("topics", "--create", "--topic", "theirs", code=None)
    assert refused.returncode and "User:alice from 127.0.0.1 lacks" in refused.stderr
    alice.regent("topics", "--delete", "--topic", "app-new", "--yes")


def test_a_refusal_does_not_tell_what_exists(guarded, connect):
    # Anyone may ask a broker for this key, but not a topic.
    alice, one = connect(guarded.brokers[1], "alice"), struct.pack(">i", 1)
    for topic in ("payroll", "paytoll"):
        asked = one + b"\2" + text(topic) + one + text("regent.admin.url") + b"\0"
        assert struct.unpack_from(">h", alice.ask(32, 1, asked), 12)[0] == TOPIC_REFUSED

    guarded.grant(acl("alice", "all", "topic", "payrol"))
    for path in ("/v1/snapshot?topic=", "/v1/configs?scope=topic&name=", "/v1/history?topic="):
        there, missing = (guarded.http("alice", path + name) for name in ("payroll", "paytoll"))
        assert there == (403, missing[1].replace("paytoll", "payroll"))
    status, said = guarded.http("alice", "/v1/topics/delete", {"topics": ["payrol"]})
    assert status == 404 and "payroll" not in said


@pytest.mark.parametrize("granted", [[], ["describe"], ["describe", "describe_configs"]])
def test_no_read_names_a_hidden_topic_or_its_settings(guarded, granted):
    on_cluster = [acl("alice", operation) for operation in granted]
    guarded.grant(acl("alice", "describe", "topic", "app-"), *on_cluster)
    hidden = guarded.http("admin", "/v1/snapshot")[1] + guarded.http("admin", "/metrics")[1]
    assert "payroll" in hidden and "987654321" in hidden
    for path in (it for it, methods in OPENAPI.items() if "get" in methods):
        # As on Kafka, Describe on the cluster lists every group and every log directory's contents.
        if granted and path == "/v1/log-dirs":
            continue
        said = guarded.http("alice", path)[1].replace(
            "payroll-readers", "" if granted else "payroll"
        )
        assert "payroll" not in said and "987654321" not in said, path

    snapshot = guarded.ask("/v1/snapshot", user="alice")
    assert "app-orders" in {each["name"] for each in snapshot["topics"]}
    assert ("log_dirs" in snapshot["withheld"]) == ("describe" not in granted)
    assert ("broker_configs" in snapshot["withheld"]) == ("describe_configs" not in granted)
    assert guarded.http("alice", "/metrics")[0] == (200 if granted else 403)
    kinds = {each["kind"] for each in guarded.ask("/v1/history", user="alice")["events"]}
    assert "topic" in kinds and ("access" in kinds) == ("describe_configs" in granted)


def test_groups_and_offsets_over_http_follow_the_callers_acls(guarded):
    guarded.grant(acl("alice", "read", "topic", "app-"), acl("alice", "read", "group", "app-"))
    # The admin's answers come first, and must not be served again.
    for path in ("/v1/groups", "/v1/groups/describe", "/v1/groups/offsets", "/v1/load"):
        assert "payroll" in json.dumps(guarded.ask(path)), path
        said = json.dumps(guarded.ask(path, user="alice"))
        assert "app-orders" in said and "payroll" not in said, path

    def reset(topic):
        body = {"group": f"{topic}-readers", "topics": [topic], "to": "earliest"}
        return guarded.http("alice", "/v1/groups/reset-offsets", body)[0]

    assert (reset("app-orders"), reset("payroll")) == (200, 403)
    said = guarded.http("alice", "/v1/groups/delete", {"groups": ["app-orders-readers"]})[1]
    assert "not_authorized" in said
    assert "app-orders-readers" in json.dumps(guarded.ask("/v1/groups"))


BROKER = {"broker": 9}
CHANGES = [
    ("/v1/topics/create", {"topic": "t", "dry_run": True}, acl("bob", "create")),
    ("/v1/topics/create", {"topic": "t", "dry_run": True}, acl("bob", "create", "topic", "t")),
    (
        "/v1/topics/add-partitions",
        {"topic": "t", "partitions": 2},
        acl("bob", "alter", "topic", "t"),
    ),
    ("/v1/topics/delete", {"topics": ["t"]}, acl("bob", "delete", "topic", "t")),
    ("/v1/topics/undelete", {"topic": "t"}, acl("bob", "all", "topic", "t")),
    (
        "/v1/configs/alter",
        {"scope": "topic", "name": "t"},
        acl("bob", "alter_configs", "topic", "t"),
    ),
    ("/v1/configs/alter", {"scope": "broker", "name": "9"}, acl("bob", "alter_configs")),
    ("/v1/leaders/elect", {"type": "preferred"}, acl("bob", "alter")),
    ("/v1/reassignments/start", {"partitions": []}, acl("bob", "alter")),
    ("/v1/reassignments/cancel", {}, acl("bob", "alter")),
    ("/v1/brokers/stop", {"brokers": [9]}, acl("bob", "alter")),
    ("/v1/brokers/drain", BROKER, acl("bob", "alter")),
    ("/v1/brokers/forget", BROKER, acl("bob", "alter")),
    ("/v1/quorum/add", BROKER, acl("bob", "alter")),
    ("/v1/quorum/remove", BROKER, acl("bob", "alter")),
    ("/v1/acls/list", {}, acl("bob", "describe")),
    ("/v1/acls/alter", {}, acl("bob", "alter")),
    ("/v1/users/list", {}, acl("bob", "describe")),
    ("/v1/users/alter", {}, acl("bob", "alter")),
    ("/v1/quotas/list", {}, acl("bob", "describe_configs")),
    ("/v1/quotas/alter", {"changes": []}, acl("bob", "alter_configs")),
    ("/v1/logs", None, acl("bob", "alter")),
]


@pytest.mark.parametrize(("path", "body", "needed"), CHANGES, ids=[it[0] for it in CHANGES])
def test_a_route_needs_its_acl(guarded, path, body, needed):
    guarded.grant(acl("bob", "read", "topic", "*"), acl("bob", "cluster_action"))
    assert guarded.http("bob", path, body)[0] == 403
    guarded.grant(needed)
    assert guarded.http("bob", path, body)[0] == guarded.http("admin", path, body)[0] != 403


def test_no_acl_makes_a_broker_or_copies_the_metadata(guarded, connect):
    guarded.grant(acl("bob", "all"), acl("bob", "all", "topic", "*"))
    assert guarded.http("bob", "/v1/metadata/copy", {})[0] == 403
    status_query, act_for_admin = b"\x7d\0\0\1\4\0\0\0\0", b"\x7d\1\0\1\0\0\0\6\x0aadmin"
    for frame in (status_query, act_for_admin):
        bob = connect(guarded.brokers[1], "bob")
        write_frame(bob.socket, frame)
        with pytest.raises(EOFError):
            read_frame(bob.socket)


def test_a_read_only_user_describes_without_acls_and_writes_with_none(guarded, connect):
    viewer = guarded.acting_as("viewer")
    assert "payroll" in viewer.regent("topics", "--list").stdout
    assert "payroll-readers" in viewer.regent("groups", "--list").stdout
    refused = viewer.run(
        *("kcat", "-b", guarded.bootstrap, "-C", "-t", "payroll", "-p", 0, "-e"),
        *(word for item in viewer.librdkafka.items() for word in ("-X", "=".join(item))),
        code=1,
    )
    assert "authorization failed" in refused.stderr
    guarded.grant(acl("viewer", "all", "topic", "*"), acl("viewer", "all"))
    assert viewer.consume("payroll") == ["first"]
    assert connect(guarded.brokers[1], "viewer").produce("payroll") == TOPIC_REFUSED
    assert guarded.http("viewer", "/v1/acls/alter", {})[0] == 403
    asked = ("--check", "--principal", "User:viewer", "--topic", "payroll")
    answers = guarded.admin.json("acls", *asked, code=4)["answers"]
    allowed = {it["question"]["operation"] for it in answers if it["verdict"] == "allowed"}
    assert allowed == {"read", "describe", "describe_configs"}


def test_one_broker_with_the_authorizer_turns_it_on_for_all(tmp_path, connect):
    with AuthorizingCluster(tmp_path, 2, {"authorizer.class.name": ""}) as cluster:
        cluster.admin.create_topic("t", assignment="1")
        alice = connect(cluster.brokers[1], "alice")
        assert alice.produce("t") == 0
        assert cluster.http("alice", "/v1/cluster")[0] == 403
        asked = ("--check", "--principal", "User:viewer", "--operation", "Write", "--topic", "t")
        assert cluster.admin.json("acls", *asked, code=6)["verdict"] == "cannot_tell"
        assert "No Authorizer" in cluster.http("admin", "/v1/acls/alter", {})[1]

        cluster.brokers[2].stop()
        cluster.configure({"authorizer.class.name": STANDARD_AUTHORIZER}, 2)
        cluster.start(2)
        wait_until(lambda: alice.produce("t") == TOPIC_REFUSED, "broker 1 to enforce ACLs")
        findings = cluster.admin.doctor(code=None)["findings"]
        assert any("authorizer.class.name" in json.dumps(each) for each in findings)
        cluster.brokers[2].stop()
        assert alice.produce("t") == TOPIC_REFUSED


def test_a_broker_without_metadata_judges_nobody(tmp_path, cleanup, connect):
    cluster = AuthorizingCluster(tmp_path, 1, {"allow.everyone.if.no.acl.found": "true"})
    cleanup.callback(cluster.close)
    server = cluster.brokers[1]
    voters = f"1@{server.address},2@127.0.0.1:{cluster.ports.take()}"
    cluster.configure({"controller.quorum.voters": voters})
    server.start(wait=False)
    wait_until(lambda: server.call("GET", "/healthz")[0] == 200, "the admin API")
    with pytest.raises(EOFError):
        connect(server, "alice").produce("t")
    assert cluster.http("alice", "/v1/snapshot")[0] == cluster.http("dave", "/v1/cluster")[0] == 503
    assert cluster.http("admin", "/v1/snapshot")[0] == 200


class Relay:
    """Passes TCP connections on to a local port, while `is_open` is set."""

    def __init__(self, port, target):
        self.is_open = threading.Event()
        self.is_open.set()
        self._listener = socket.create_server(("127.0.0.1", port))
        threading.Thread(target=self._accept, args=(target,), daemon=True).start()

    def close(self):
        self.is_open.set()
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self, target):
        with contextlib.suppress(OSError):
            while near := self._listener.accept()[0]:
                far = socket.create_connection(("127.0.0.1", target))
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._copy, args=ends, daemon=True).start()

    def _copy(self, source, sink):
        with contextlib.suppress(OSError), sink:
            while data := source.recv(65536):
                self.is_open.wait()
                sink.sendall(data)


def test_a_broker_that_is_left_behind_does_not_go_by_its_old_acls(tmp_path, cleanup, connect):
    cluster = AuthorizingCluster(tmp_path, 2)
    cleanup.callback(cluster.close)
    controller, other = cluster.brokers.values()
    port = cluster.ports.take()
    relay = Relay(port, int(controller.address.split(":")[1]))
    cleanup.callback(relay.close)
    cluster.configure({"advertised.listeners": f"SASL_PLAINTEXT://127.0.0.1:{port}"}, 1)
    cluster.configure({"broker.session.timeout.ms": 2000}, 2)
    cluster.start(1)
    cluster.start(2)
    cluster.ask("/v1/topics/create", {"topic": "t", "assignment": [[2]]}, broker=2)
    cluster.grant(acl("alice", "write", "topic", "t"), broker=2)
    alice = connect(other, "alice")
    assert alice.produce("t") == 0

    relay.is_open.clear()
    cluster.revoke_all()
    wait_until(lambda: cluster.http("alice", "/v1/cluster", broker=2)[0] == 503, "no verdict")
    with pytest.raises(EOFError):
        alice.produce("t")
    relay.is_open.set()
    wait_until(lambda: cluster.http("alice", "/v1/cluster", broker=2)[0] == 200, "its return")
    assert connect(other, "alice").produce("t") == TOPIC_REFUSED


def test_acls_are_not_offered_where_anyone_can_be_a_broker(make_broker):
    broker = make_broker({"authorizer.class.name": STANDARD_AUTHORIZER}).start(wait=False)
    assert broker.wait_for_exit() != 0
    assert "needs logins on the inter-broker listener" in broker.log()


def test_access_survives_failover_restart_and_a_move_to_each_store(tmp_path, zookeeper):
    with AuthorizingCluster(tmp_path / "cluster", 3) as cluster:
        cluster.admin.create_topic("app-orders", replicas=3)
        cluster.grant(acl("dave", "all", "topic", "app-"))
        cluster.ask("/v1/users/alter", {"set": [salted("dave", password_of("dave"))]})
        quota = {
            "entity": {"user": "dave"},
            "set": {"producer_byte_rate": 10_000_000},
            "remove": [],
        }
        cluster.ask("/v1/quotas/alter", {"changes": [quota]})
        dave = cluster.acting_as("dave", mechanism="SCRAM-SHA-256")

        def listed(broker):
            kinds = ("acls", "users", "quotas")
            return [cluster.ask(f"/v1/{it}/list", {}, broker=broker) for it in kinds]

        def change_and_fail_over(name):
            cluster.grant(
                acl("dave", "read", "group", f"{name}/ü"), acl("dave", "read", "group", "x")
            )
            cluster.ask("/v1/acls/alter", {"remove": [acl("dave", "read", "group", "x")]})
            expected, controller = listed(1), cluster.admin.controller()
            cluster.kill(controller)
            cluster.admin.wait_for_broker(controller, "down")
            assert listed(controller % 3 + 1) == expected
            cluster.start(controller)
            assert cluster.http("dave", "/v1/snapshot?topic=other", broker=controller)[0] == 403
            assert (
                cluster.http("dave", "/v1/snapshot?topic=app-orders", broker=controller)[0] == 200
            )
            return expected

        voters = ",".join(f"{n}@{each.address}" for n, each in cluster.brokers.items())
        stores = [
            {"regent.metadata.dir": None, "zookeeper.connect": f"{zookeeper.address}/access"},
            {"zookeeper.connect": None, "controller.quorum.voters": voters},
        ]
        files = [word for it in cluster.brokers.values() for word in ("--config", it.properties)]
        files += ["--file", tmp_path / "export"]
        for number, store in enumerate(stores):
            expected = change_and_fail_over(number)
            for server in cluster.brokers.values():
                server.process.terminate()
            assert [each.wait_for_exit() for each in cluster.brokers.values()] == [0, 0, 0]
            cluster.regent("metadata", "export", *files)
            assert (tmp_path / "export").stat().st_mode & 0o077 == 0
            cluster.configure(store)
            cluster.regent("metadata", "import", *files)
            cluster.up()
            assert listed(1) == expected
        expected = change_and_fail_over("last")
        cluster.kill(1, 2, 3)
        cluster.up()
        assert listed(1) == expected
        assert [len(expected[0]["acls"]), len(expected[1]["credentials"])] == [4, 1]
        dave.produce("app-orders", ["still here"])


def test_a_departed_leader_is_not_listed_for_a_hidden_topic(tmp_path, cleanup, connect):
    cluster = AuthorizingCluster(tmp_path, 2)
    cleanup.callback(cluster.close)
    cluster.start(1)
    cluster.start(2)
    cluster.ask("/v1/topics/create", {"topic": "payroll", "assignment": [[2, 1]]})
    alice = connect(cluster.brokers[1], "alice")

    def brokers_listed(*topics):
        asked = struct.pack(">i", len(topics)) + b"".join(map(text, topics))
        return struct.unpack_from(">i", alice.ask(3, 1, asked), 4)[0]

    cluster.brokers[2].kill()
    wait_until(lambda: brokers_listed() == 1, "broker 2 to be down")
    assert brokers_listed("payroll") == 1
