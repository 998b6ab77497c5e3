"""TLS and logins, from the side of clients, tools and other brokers."""

import http.server
import socket
import threading
from pathlib import Path

import pytest
from harness import PATIENT, Client, holds_for, regent, run, wait_until
from harness.security import (
    MECHANISMS,
    PASSWORDS,
    Authority,
    jaas,
    login,
    sasl_broker_settings,
    write_properties,
)
from secured import SecuredCluster


def refusal(client, code=4):
    return client.json("snapshot", code=code)["error"]["message"]


@pytest.mark.parametrize(("protocol", "quorum"), [("SASL_SSL", True), ("SSL", False)])
def test_a_secured_cluster_replicates_fails_over_and_records_who_asked(tmp_path, protocol, quorum):
    with SecuredCluster(tmp_path, protocol=protocol, quorum=quorum) as cluster:
        admin, app = cluster.acting_as("admin"), cluster.acting_as("app")
        controller = admin.controller()
        others = [broker for broker in cluster.brokers if broker != controller]
        admin.create_topic("t", assignment=[[controller, *others]])
        values = ["a", "b" * 500_000]
        app.produce("t", values)
        cluster.brokers[controller].kill()
        app.produce("t", ["c"])
        assert app.consume("t") == [*values, "c"]

        cluster.brokers[controller].start()
        admin.wait_in_sync()
        events = cluster.acting_as("viewer").json("history", "--topic", "t")["events"]
        name = "CN=admin" if protocol == "SSL" else "admin"
        assert events[0]["requested_by"] == f"{name}@127.0.0.1"


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_kcat_and_the_tools_log_in_with_each_mechanism(secured, mechanism):
    secured.acting_as("admin", mechanism).create_topic(mechanism)
    app = secured.acting_as("app", mechanism)
    app.produce(mechanism, ["a"])
    assert app.consume(mechanism) == ["a"]
    viewer = secured.acting_as("viewer", mechanism)
    assert viewer.regent("offsets", "--topic", mechanism).stdout == f"{mechanism}:0:1\n"

    wrong = {"sasl.jaas.config": jaas("admin", mechanism, "guess")}
    assert "wrong username or password" in refusal(secured.acting_as("admin", mechanism, wrong))


def test_the_tools_say_what_is_wrong_with_their_credentials(secured, tmp_path):
    stranger = Authority(tmp_path / "pki")
    assert "not trusted" in refusal(secured.acting_as("admin", settings=stranger.stores()))
    assert "neither super.users" in refusal(secured.acting_as("app"))
    assert "--command-config" in refusal(Client(secured.bootstrap), code=5)
    no_login = secured.acting_as("admin", settings={"security.protocol": "SSL"})
    assert "demands SASL" in refusal(no_login, code=5)

    viewer = secured.acting_as("viewer")
    create = ["topics", "--create", "--topic", "by-viewer"]
    viewer.regent(*create, "--dry-run")
    assert "regent.readonly.users" in viewer.json(*create, code=4)["error"]["message"]
    assert viewer.partitions("by-viewer") == []


def test_a_certificate_must_name_the_host(tmp_path):
    cluster = SecuredCluster(tmp_path, brokers=1)
    elsewhere = cluster.authority.issue("elsewhere", "DNS:elsewhere.invalid")
    broker = cluster.brokers[1]
    broker.properties.write_text(
        f"{broker.properties.read_text()}ssl.keystore.location={elsewhere}"
    )
    with cluster:
        assert "certificate does not name 127.0.0.1" in broker.log()
        assert "for another host" in refusal(cluster.acting_as("admin"))
        unchecked = {"ssl.endpoint.identification.algorithm": ""}
        assert cluster.acting_as("admin", settings=unchecked).controller() == 1


def test_stores_as_people_have_them(tmp_path):
    with SecuredCluster(tmp_path, brokers=1, protocol="SSL") as cluster:
        pem = cluster.authority.issue("admin").read_text()
        key, certificate = tmp_path / "pki/admin.key", tmp_path / "pki/admin.crt"
        saved = {name: tmp_path / name for name in ("own.p12", "old.p12", "own.jks", "locked.pem")}
        export = ["openssl", "pkcs12", "-export", "-inkey", key, "-in", certificate]
        run(*export, "-passout", "pass:opensesame", "-out", saved["own.p12"])
        run(*export, "-passout", "pass:opensesame", "-out", saved["old.p12"], "-legacy")
        locked = run("openssl", "pkcs8", "-topk8", "-in", key, "-passout", "pass:opensesame").stdout
        saved["locked.pem"].write_text(f"\ufeff{certificate.read_text()}{locked}", newline="\r\n")
        passwords = ["-srcstorepass", "opensesame", "-deststorepass", "opensesame"]
        stores = ["-srckeystore", saved["own.p12"], "-destkeystore", saved["own.jks"]]
        run("keytool", "-importkeystore", *stores, *passwords, "-deststoretype", "JKS")

        def with_store(path, password="opensesame", **more):
            settings = {"ssl.keystore.password": password, "ssl.key.password": password}
            return cluster.acting_as(
                "admin", settings={"ssl.keystore.location": path} | settings | more
            )

        for name in ("own.p12", "old.p12", "own.jks", "locked.pem"):
            assert with_store(saved[name]).controller() == 1
        assert with_store("", **{"ssl.keystore.key": pem.replace("\n", " \\\n")}).controller() == 1
        assert "ssl.keystore.password" in refusal(with_store(saved["own.p12"], "guess"), code=2)
        assert "ssl.key.password" in refusal(with_store(saved["locked.pem"], "guess"), code=2)
        assert "no such file" in refusal(with_store(tmp_path / "absent"), code=2)
        assert "check ssl.keystore.location" in refusal(with_store(""))

        jceks = tmp_path / "own.jceks"
        run(
            "keytool", "-importkeystore", *stores[:-1], jceks, *passwords, "-deststoretype", "JCEKS"
        )
        cause, conversion = refusal(with_store(jceks), code=2).splitlines()
        assert "JCEKS format" in cause
        run("sh", "-c", f"{conversion} {' '.join(passwords)}")
        assert with_store(f"{jceks}.p12").controller() == 1


def test_an_admin_cannot_act_as_a_broker(tmp_path):
    with SecuredCluster(tmp_path, brokers=1) as cluster:
        cluster.add(2, sasl_broker_settings("admin")).start(wait=False)
        hint = "add User:admin to regent.broker.users"
        wait_until(lambda: hint in cluster.brokers[1].log(), "the refusal")
        assert [each["id"] for each in cluster.acting_as("admin").snapshot()["brokers"]] == [1]


def test_credentials_never_leave_tls(secured, cleanup):
    listener = cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
    listener.setblocking(False)
    plain = f"http://127.0.0.1:{listener.getsockname()[1]}"

    class Redirect(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(307)
            self.send_header("Location", plain + self.path)
            self.send_header("Content-Length", "0")
            self.end_headers()

    server = cleanup.enter_context(http.server.HTTPServer(("127.0.0.1", 0), Redirect))
    server.socket = secured.authority.serve(server.socket)
    threading.Thread(target=server.serve_forever).start()
    cleanup.callback(server.shutdown)

    words = ["snapshot", "--command-config", secured.client_file("admin"), "--admin-url"]
    assert "nothing was sent" in regent(*words, plain, code=4).stderr
    assert "307" in regent(*words, f"https://127.0.0.1:{server.server_port}", code=5).stderr
    with pytest.raises(BlockingIOError):
        listener.accept()


def test_sasl_without_tls_serves_the_admin_api_on_loopback(make_broker, tmp_path):
    broker = make_broker(sasl_broker_settings(protocol="sasl_plaintext"))
    broker.properties.write_text(broker.properties.read_text().replace("=PLAIN", "=SASL_PLAIN", 1))
    broker.start()
    settings = login("admin", "SCRAM-SHA-512", protocol="SASL_PLAINTEXT")
    file = write_properties(tmp_path / "admin.properties", settings)
    Client(broker.address).regent("topics", "--create", "--topic", "t", "--command-config", file)
    assert (
        "username and password" in regent("doctor", "--admin-url", broker.admin_url, code=4).stderr
    )


def test_secrets_are_shown_nowhere(secured):
    admin, broker = secured.acting_as("admin"), secured.brokers[1]
    swapped = {"sasl.jaas.config": jaas(PASSWORDS["admin"], password="admin")}
    secured.acting_as("admin", "PLAIN", swapped).regent("snapshot", code=4)
    shown = [
        admin.regent("snapshot").stdout,
        admin.regent("configs", "--describe", "--broker", 1, "--all").stdout,
        admin.regent("logs", "--broker", 1).stdout,
        admin.regent("doctor", code=None).stdout,
        broker.log(),
        Path(f"/proc/{broker.process.pid}/cmdline").read_text(),
    ]
    stored = [path for path in (secured.dir / "metadata").rglob("*") if path.is_file()]
    shown += [path.read_text(errors="replace") for path in stored]
    assert stored and all(shown)
    assert [text for text in shown if "s3cret" in text] == []


def test_zookeeper_nodes_are_for_the_brokers_alone(zookeeper, make_broker):
    def as_stranger(*words):
        tool = [
            "java",
            "-cp",
            "/usr/share/java/zookeeper.jar",
            "org.apache.zookeeper.ZooKeeperMain",
        ]
        return run(*tool, "-server", zookeeper.address, *words, code=None)

    store = {"zookeeper.connect": f"{zookeeper.address}/apps/regent"}
    broker = make_broker(store).start()
    Client(broker.address).create_topic("before")
    assert broker.stop() == 0
    state = "/apps/regent/brokers/topics/{}/partitions/0/state"
    assert '"leader"' in as_stranger("get", state.format("before")).stdout

    with broker.properties.open("a") as file:
        file.write("regent.zookeeper.digest=regent:s3cret\n")
    Client(broker.start().address).create_topic("after")
    for words in [("get", state.format("before")), ("set", state.format("after"), "x")]:
        assert "Insufficient permission" in as_stranger(*words).stderr
    assert "Insufficient permission" in as_stranger("delete", "/apps/regent/controller").stderr
    assert "s3cret" not in broker.log()

    wrong = make_broker(store | {"broker.id": 2, "regent.zookeeper.digest": "regent:guess"})
    wrong.start(wait=False)
    wait_until(lambda: "check regent.zookeeper.digest" in wrong.log(), "the refusal")
    holds_for(1, lambda: wrong.READY not in wrong.log(), "it to stay out")


def test_brokers_that_start_before_zookeeper_log_in_to_it(make_broker, zookeeper):
    """Many, since a login was lost only if the first refused connection came before it."""
    zookeeper.kill()
    settings = PATIENT | {
        "zookeeper.connect": f"{zookeeper.address}/regent",
        "regent.zookeeper.digest": "regent:s3cret",
    }
    brokers = [make_broker(settings | {"broker.id": id}).start(wait=False) for id in range(1, 13)]
    wait_until(lambda: all("unreachable" in each.log() for each in brokers), "the first attempts")
    zookeeper.start()
    for broker in brokers:
        broker.wait_until_ready()
