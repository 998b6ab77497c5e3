"""`regent serve` as a process: its start, its guards, and outages. A rehearsal stands for Kafka."""

import base64
import concurrent.futures
import contextlib
import json
import shutil
import signal
import stat
import struct
import threading

import pytest
from harness import ROOT, Cluster, regent, run, validate, wait_until
from harness.kafka_proxy import KafkaProxy
from harness.security import PASSWORDS, Authority, jaas, login, write_properties
from harness.waiting import DEADLINE
from reassigning import execute, plan_of, verify

KAFKA = {
    "kind": "apache_kafka",
    "kafka": {"release": {"major": 4, "minor": 4}, "eligible_replicas": True, "cordons": True},
    "kraft": {"voters": [1000], "absent": []},
    "controller": 1000,
    "capabilities": [],
    "brokers": [{"id": n} for n in (1, 2, 3)],
    "partitions": [{"topic": "t", "partition": 0, "replicas": [2, 1, 3]}],
}
CREATE_TOPICS, DELETE_RECORDS = 19, 21
NOT_CONTROLLER = 41
FIRST = {"topic": "t", "partition": 0}
CHANGES = {
    "/v1/topics/create": {"topic": "new"},
    "/v1/topics/add-partitions": {"topic": "t", "partitions": 2},
    "/v1/topics/delete": {"topics": ["t"]},
    "/v1/configs/alter": {"scope": "topic", "name": "t", "set": {"retention.ms": "86400000"}},
    "/v1/leaders/elect": {"type": "preferred"},
    "/v1/reassignments/start": {"partitions": [FIRST | {"replicas": [1, 2, 3]}]},
    "/v1/reassignments/cancel": {},
}
STEPS = {
    "/v1/brokers/cordon": {"broker": 1},
    "/v1/brokers/watch-restart": {"broker": 1},
    "/v1/throttles/set": {"partitions": [], "throttle": 1},
    "/v1/throttles/release": {"partitions": [FIRST]},
}


def rehearse(folder):
    folder.mkdir(exist_ok=True)
    (folder / "kafka.json").write_text(json.dumps(KAFKA))
    return Cluster(folder / "cluster", snapshot=folder / "kafka.json")


@pytest.fixture(scope="module")
def kafka(tmp_path_factory):
    with rehearse(tmp_path_factory.mktemp("kafka")) as started:
        yield started


@pytest.fixture
def own_kafka(tmp_path, cleanup):
    return cleanup.enter_context(rehearse(tmp_path / "own"))


@pytest.fixture
def proxy(own_kafka, cleanup):
    return cleanup.enter_context(contextlib.closing(KafkaProxy(own_kafka.bootstrap.split(","))))


@pytest.fixture
def nowhere(ports):
    return f"127.0.0.1:{ports.take()}"


def refusal_to_start(serve, code):
    assert serve.launch().wait_for_exit() == code, serve.log()
    return serve.log()


def layout(cluster):
    snapshot = cluster.snapshot()
    configs = [each["configs"] for each in snapshot["topics"] + snapshot["brokers"]]
    return configs, [(each["topic"], each["replicas"]) for each in snapshot["partitions"]]


def basic(user, password=None):
    pair = f"{user}:{password or PASSWORDS[user]}".encode()
    return {"Authorization": f"Basic {base64.b64encode(pair).decode()}"}


def test_without_the_flag_it_reads_and_makes_dry_runs_and_changes_nothing(kafka, make_serve):
    serve = make_serve(kafka.bootstrap).start()
    before = layout(kafka)
    said = validate(serve.get("/v1/cluster"), "openapi.json#/components/schemas/Cluster")
    assert (said["cluster_id"], said["kind"]) == (kafka.cluster_id, "apache_kafka")
    assert (said["capabilities"], said["allows_changes"]) == (["history"], False)
    for path, body in CHANGES.items():
        serve.post(path, body | {"dry_run": True})
    for path, body in (CHANGES | STEPS).items():
        assert "--allow-changes" in serve.post(path, body, status=403)["error"]["message"]
    assert "--allow-changes" in serve.regent("topics", "--create", "--topic", "new", code=4).stderr
    assert layout(kafka) == layout(serve.tools) == before


def test_verify_needs_the_flag_only_to_remove_a_throttle(own_kafka, make_serve):
    serve = make_serve(own_kafka.bootstrap).start()
    plan = plan_of("t", [2, 1, 3])
    assert verify(serve.tools, plan)["state"] == "done"
    listed = "leader.replication.throttled.replicas=0:2"
    own_kafka.regent("configs", "--alter", "--topic", "t", "--add-config", listed)
    assert "--allow-changes" in verify(serve.tools, plan, code=4)["error"]["message"]


def test_a_roll_that_could_not_finish_stops_no_broker(kafka, make_serve, tmp_path):
    serve = make_serve(kafka.bootstrap).start()
    command = f"touch {tmp_path}/restarted-{{id}}"
    assert (
        "--allow-changes" in serve.regent("roll", "--restart-command", command, code=(3, 4)).stderr
    )
    assert list(tmp_path.glob("restarted-*")) == []


def test_a_drain_that_is_refused_leaves_no_record(kafka, make_serve, tmp_path):
    serve = make_serve(kafka.bootstrap).start()
    record = tmp_path / "drain.json"
    refused = serve.regent("drain", "--broker", 2, "--state", record, code=4)
    assert "--allow-changes" in refused.stderr and not record.exists()


def test_a_rebalance_that_is_refused_leaves_the_files_as_they_were(own_kafka, make_serve, tmp_path):
    own_kafka.create_topic("lopsided", assignment=[[1, 2, 3]] * 9)
    serve = make_serve(own_kafka.bootstrap).start()
    folder = tmp_path / "files"
    folder.mkdir()
    rollback = folder / "rollback.json"
    words = ["--yes", "--state", folder / "state.json", "--save-rollback", rollback]

    refused = serve.tools.json("rebalance", *words, code=4)
    assert "--allow-changes" in refused["error"]["message"]
    assert list(folder.iterdir()) == []
    assert refused["state"] == "refused" and not refused.get("rollback_file")

    earlier = plan_of("t", [1, 2, 3])
    rollback.write_text(earlier)
    serve.regent("rebalance", *words, code=4)
    assert list(folder.iterdir()) == [rollback] and rollback.read_text() == earlier


def test_a_url_cannot_multiply_into_a_huge_request(kafka, make_serve):
    serve = make_serve(kafka.bootstrap).start()
    query = "&".join(f"topic=t{n}&partition={n}" for n in range(101))
    assert "at most 10000" in serve.get(f"/v1/offsets?{query}", status=400)["error"]["message"]


def test_a_raw_request_meets_the_guards_and_cannot_redirect_the_login(kafka, make_serve):
    serve = make_serve(kafka.bootstrap, "--allow-changes").start()
    before = layout(kafka)

    def code(path, body, status):
        return serve.post(path, body, status=status)["error"]["code"]

    alter = "/v1/configs/alter"
    too_high = {"scope": "topic", "name": "t", "set": {"min.insync.replicas": "4"}}
    assert code(alter, too_high, 409) == "unsafe"
    assert code("/v1/brokers/forget", {"broker": 1}, 409) == "unsafe"
    assert code("/v1/brokers/stop", {"brokers": [1]}, 501) == "unsupported"
    plan = {"partitions": [FIRST | {"replicas": [1, 2, 9]}]}
    assert code("/v1/reassignments/start", plan, 404) == "unknown_broker"
    for path in ("/v1/brokers/cordon", "/v1/brokers/watch-restart"):
        assert code(path, {"broker": 9}, 404) == "unknown_broker"
        assert code(path, {"broker": 1, "dry_run": True}, 400) == "invalid_input"
    assert code("/v1/throttles/set", {"partitions": [], "throttle": 0}, 400) == "invalid_input"
    for change in [
        {"set": {"advertised.listeners": f"PLAINTEXT://{kafka.address(2)}"}},
        {"set": {"listener.name.plaintext.plain.sasl.jaas.config": "x"}},
        {"set": {"compression.type": "${file:secrets.properties:password}"}},
        {"remove": ["ssl.client.auth"]},
    ]:
        body = {"scope": "broker", "name": "1", "force": True} | change
        assert code(alter, body, 403) == "not_authorized"
    assert layout(kafka) == before


def test_changes_are_made_one_at_a_time_and_logged(kafka, make_serve):
    serve = make_serve(kafka.bootstrap, "--allow-changes").start()
    statuses = []

    def create():
        sent = {"Regent-User": "ana"}
        statuses.append(serve.request("/v1/topics/create", {"topic": "raced"}, sent)[0])

    threads = [threading.Thread(target=create) for _ in range(4)]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    assert sorted(statuses) == [200, 409, 409, 409]
    assert serve.log().count("Carried out /v1/topics/create for ana@127.0.0.1") == 1
    serve.regent("topics", "--delete", "--topic", "raced", "--yes")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_signal_stops_it_cleanly(kafka, make_serve, number):
    serve = make_serve(kafka.bootstrap, "--allow-changes").start()
    serve.process.send_signal(number)
    assert serve.wait_for_exit() == 0 and serve.log().endswith("INFO Stopped\n")
    assert stat.S_IMODE(serve.state_dir.stat().st_mode) == 0o700


def test_a_stop_lets_a_change_end_and_none_begin(own_kafka, proxy, make_serve):
    serve = make_serve(proxy.bootstrap, "--allow-changes").start()
    let_go = threading.Event()
    proxy.handlers[DELETE_RECORDS] = lambda _, forward: forward() if let_go.wait(DEADLINE) else None
    own_kafka.produce("t", ["old"])
    with concurrent.futures.ThreadPoolExecutor() as pool:
        body = {"partitions": [FIRST | {"offset": 1}]}
        deletion = pool.submit(serve.post, "/v1/records/delete", body)
        wait_until(lambda: proxy.sent(DELETE_RECORDS), "the deletion to be sent")
        later = [
            pool.submit(serve.request, path, (CHANGES | STEPS)[path])
            for path in ("/v1/topics/create", "/v1/throttles/set")
        ]
        assert not concurrent.futures.wait(later, timeout=1).done
        serve.process.terminate()
        wait_until(lambda: "Waiting for the change" in serve.log(), "the server to begin its stop")
        let_go.set()
        assert [each["error"] for each in deletion.result()["partitions"]] == [None]
    assert serve.wait_for_exit() == 0
    assert own_kafka.regent("topics", "--list").stdout == "t\n"


def test_a_change_that_was_begun_is_not_said_to_have_changed_nothing(proxy, make_serve):
    serve = make_serve(proxy.bootstrap, "--allow-changes").start()

    def then_lose_the_controller(request, forward):
        reply = forward()
        if b"begun" not in reply or request.frame[-2]:  # The last field is validate_only.
            return reply
        code = reply.index(b"begun") + len("begun") + (16 if request.version >= 7 else 0)
        return reply[:code] + struct.pack(">h", NOT_CONTROLLER) + reply[code + 2 :]

    proxy.handlers[CREATE_TOPICS] = then_lose_the_controller
    error = serve.post("/v1/topics/create", {"topic": "begun"}, status=504)["error"]
    assert "may be partly made" in error["message"]
    assert "begun" in serve.regent("topics", "--list").stdout


@pytest.mark.parametrize("kind", ["own_kafka", "cluster"])
def test_it_outlasts_the_broker_that_it_was_given(kind, request, make_serve):
    cluster = request.getfixturevalue(kind)
    cluster.create_topic("moved", assignment=[[2, 3]])
    serve = make_serve(cluster.address(1), "--allow-changes").start()
    cluster.stop(1)
    serve.post("/v1/topics/create", {"topic": "later", "replication_factor": 2})
    execute(serve.tools, plan_of("moved", [3, 2]), "--wait")
    assert cluster.partition("moved")["replicas"] == [3, 2]


def test_it_waits_for_a_cluster_and_outlasts_it(own_kafka, make_serve):
    own_kafka.down()
    serve = make_serve(own_kafka.bootstrap, "--allow-changes").start(ready=False)
    serve.get("/healthz")
    assert "connection refused" in serve.get("/readyz", status=503)["error"]["message"]
    assert serve.text("/metrics") and serve.text("/") and serve.get("/v1/overview")
    assert "cannot reach its cluster" in serve.regent("topics", "--list", code=5).stderr

    own_kafka.up()
    serve.wait_until_ready()
    serve.tools.create_topic("remembered")
    own_kafka.down()
    assert f"regent serve at {serve.url}" in serve.regent("topics", "--list", code=5).stderr
    wait_until(lambda: serve.request("/readyz")[0] == 503, "the outage to be noticed")

    serve.kill()
    serve.start(ready=False)
    assert serve.get("/v1/cluster")["cluster_id"] == own_kafka.cluster_id
    assert serve.get("/v1/history")["stale"]
    assert "remembered" in serve.regent("history").stdout
    assert serve.stop() == 0


def test_another_cluster_at_the_same_addresses_is_left_alone(own_kafka, make_serve):
    serve = make_serve(own_kafka.bootstrap, "--allow-changes").start()
    served = own_kafka.cluster_id
    own_kafka.down()
    shutil.rmtree(own_kafka.dir)
    own_kafka.up("--base-port", own_kafka.ports.base, "--brokers", 3)
    assert own_kafka.bootstrap == serve.bootstrap and own_kafka.cluster_id != served
    for path, body in ("/v1/snapshot", None), ("/v1/topics/create", {"topic": "astray"}):
        assert serve.post(path, body, status=409)["error"]["code"] == "wrong_cluster"
    assert serve.get("/v1/cluster")["cluster_id"] == served
    assert own_kafka.snapshot()["topics"] == []


def test_a_frozen_cluster_does_not_hold_up_a_stop(own_kafka, make_serve):
    serve = make_serve(own_kafka.bootstrap).start()
    own_kafka.pause(1, 2, 3)
    reader = serve.tools.spawn("regent", "topics", "--list", "--admin-url", serve.url)
    wait_until(lambda: serve.request("/readyz")[0] == 503, "the outage to be noticed")
    assert serve.text("/metrics")
    assert serve.stop() == 0
    assert reader.wait(60) == 5


def test_a_state_folder_serves_one_server_and_one_cluster(kafka, shared_cluster, make_serve):
    first = make_serve(kafka.bootstrap).start()
    second = make_serve(shared_cluster.bootstrap)
    second.state_dir = first.state_dir
    assert "another regent serve is running" in refusal_to_start(second, 1)
    first.stop()
    assert f"holds the state of cluster {kafka.cluster_id}" in refusal_to_start(second, 4)

    file = first.state_dir / "cluster.json"
    saved = file.read_text()
    for text, cause in [
        (json.dumps(json.loads(saved) | {"serve_state_version": 2}), "run the newer release"),
        (saved[:20], "does not say whose state"),
    ]:
        file.write_text(text)
        assert cause in refusal_to_start(first, 1) and file.read_text() == text
    file.write_text(saved)
    first.words = ["--expect-cluster-id", "another"]
    assert "not of another" in refusal_to_start(first, 4)


def test_the_default_state_folder_is_the_clusters_and_contexts_work(kafka, ports, tmp_path):
    env = {"XDG_STATE_HOME": tmp_path, "XDG_CONFIG_HOME": tmp_path}
    address = f"127.0.0.1:{ports.take()}"
    regent("contexts", "add", "prod", "--bootstrap-server", kafka.bootstrap, env=env)
    alone = env | {"REGENT_BOOTSTRAP_SERVER": ""}
    serve = kafka.spawn("regent", "serve", "--context", "prod", "--listen", address, env=alone)
    add = ["contexts", "add", "served", "--admin-url", f"http://{address}"]
    wait_until(lambda: regent(*add, env=env), "the server")
    assert regent("topics", "--list", "--context", "served", env=env).stdout == "t\n"
    assert (tmp_path / f"regent/serve-{kafka.cluster_id}/cluster.json").exists()
    serve.terminate()
    assert serve.wait(60) == 0


def test_in_front_of_regent_the_history_jobs_and_logs_are_the_clusters(shared_cluster, make_serve):
    shared_cluster.create_topic("earlier", assignment="1:2", configs={"min.insync.replicas": 1})
    serve = make_serve(shared_cluster.bootstrap, "--allow-changes").start()
    said = serve.get("/v1/cluster")
    assert said["kind"] == "regent" and {each["admin_url"] for each in said["brokers"]} == {""}
    job = execute(serve.tools, plan_of("earlier", [3, 2]), "--wait")["job_id"]
    assert [each["id"] for each in shared_cluster.snapshot()["jobs"]] == [job]
    history = ["history", "--topic", "earlier"]
    assert serve.tools.json(*history)["events"] == shared_cluster.json(*history)["events"]
    assert "Kafka Server started: broker 3" in serve.regent("logs", "--broker", 3).stdout


@pytest.fixture
def authority(tmp_path):
    return Authority(tmp_path / "pki")


@pytest.fixture
def protected(authority):
    return {
        "ssl.keystore.location": authority.issue("serve"),
        "sasl.jaas.config": jaas("admin", others=PASSWORDS),
        "super.users": "User:admin",
        "regent.readonly.users": "User:viewer",
    }


def test_users_have_the_roles_of_a_broker(kafka, make_serve, authority, protected, tmp_path):
    file = write_properties(tmp_path / "serve.properties", protected)
    words = ["--allow-changes", "--config", file]
    serve = make_serve(kafka.bootstrap, *words, tls=authority.context()).start()
    elect = "/v1/leaders/elect"

    def statuses(headers):
        asked = [
            ("/metrics", None),
            (elect, CHANGES[elect] | {"dry_run": True}),
            (elect, CHANGES[elect]),
        ]
        return [serve.request(path, body, headers)[0] for path, body in asked]

    assert statuses({}) == statuses(basic("admin", "guess")) == [401] * 3
    assert statuses(basic("app")) == [403] * 3
    assert statuses(basic("viewer")) == [200, 200, 403]
    assert statuses(basic("admin")) == [200] * 3
    for from_a_page in ({"Origin": "https://page.invalid"}, {"Host": "rebound.invalid"}):
        assert statuses(basic("admin") | from_a_page) == [403] * 3
    client = write_properties(tmp_path / "client.properties", login("viewer") | authority.stores())
    assert serve.regent("topics", "--list", "--command-config", client).stdout == "t\n"


def test_a_certificate_can_name_the_user(kafka, make_serve, authority, tmp_path):
    settings = authority.stores(authority.issue("serve"))
    settings |= {"ssl.client.auth": "required", "regent.readonly.users": "User:CN=viewer"}
    file = write_properties(tmp_path / "serve.properties", settings)
    serve = make_serve(kafka.bootstrap, "--config", file, tls=authority.context()).start()
    serve.get("/v1/cluster", status=401)
    for name, status in ("viewer", 200), ("app", 403):
        serve.tls = authority.context(authority.issue(name))
        serve.get("/v1/cluster", status=status)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"ssl.keystore.location": None}, "set ssl.keystore.location"),
        (
            {"sasl.jaas.config": None, "super.users": None, "regent.readonly.users": None},
            "set sasl.jaas.config or ssl.client.auth",
        ),
        ({"super.users": None, "regent.readonly.users": None}, "must name someone"),
        ({"sasl.jaas.config": None}, "super.users needs logins"),
        ({"ssl.client.auht": "required"}, "ssl.client.auht would have no effect"),
        ({"regent.allow.unauthenticated": "true"}, "would have no effect"),
        ({"sasl.jaas.config": jaas("admin")}, "goes in --command-config"),
    ],
)
def test_beyond_loopback_it_needs_tls_and_users(nowhere, protected, tmp_path, change, cause):
    settings = {key: value for key, value in (protected | change).items() if value}
    file = write_properties(tmp_path / "serve.properties", settings)
    # In a network of its own, so that a server which wrongly starts is open to nobody.
    words = ["unshare", "--map-root-user", "--net", "regent", "serve", "--listen", "0.0.0.0:8080"]
    words += ["--bootstrap-server", nowhere, "--state-dir", tmp_path / "state"]
    assert "needs TLS and users" in run(*words, code=2, timeout=60).stderr
    said = run(*words, "--config", file, code=2, timeout=60).stderr
    assert cause in said and PASSWORDS["admin"] not in said
    assert not (tmp_path / "state").exists()


def test_why_its_login_fails_is_only_in_its_log(kafka, make_serve, nowhere, tmp_path):
    serve = make_serve(kafka.bootstrap).start()
    serve.stop()
    module = "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule"
    settings = {
        "security.protocol": "SASL_PLAINTEXT",
        "sasl.mechanism": "OAUTHBEARER",
        "sasl.oauthbearer.token.endpoint.url": f"http://{nowhere}/private-realm",
        "sasl.jaas.config": f'{module} required clientId="own-id" clientSecret="own-secret";',
    }
    serve.words = ["--command-config", write_properties(tmp_path / "kafka.properties", settings)]
    serve.start(ready=False)
    wait_until(lambda: "cannot log in" in serve.request("/readyz")[1], "the login to fail")
    assert nowhere in serve.log() and "own-secret" not in serve.log()
    for path, methods in json.loads((ROOT / "schemas/openapi.json").read_text())["paths"].items():
        _, text, headers = serve.request(path, None if "get" in methods else {"dry_run": True})
        for private in (nowhere, "private-realm", "own-id", "own-secret"):
            assert private not in f"{headers}{text}", path


def test_its_own_password_is_in_no_reply_and_cannot_be_set(secured, make_serve):
    file = secured.client_file("admin")
    serve = make_serve(secured.bootstrap, "--allow-changes", "--command-config", file).start()
    for path in ("/v1/snapshot", "/v1/configs?scope=broker&name=1", "/v1/history", "/metrics"):
        assert PASSWORDS["admin"] not in serve.text(path) + serve.log()
    assert "SCRAM" in serve.post("/v1/metadata/copy", {}, status=403)["error"]["message"]
    own = {"remove": [{"user": "admin", "mechanism": "scram_sha_256"}]}
    assert "logs in as it" in serve.post("/v1/users/alter", own, status=403)["error"]["message"]


def test_a_refused_login_stops_the_start(secured, make_serve):
    wrong = secured.client_file("admin", settings=login("admin", password="guess"))
    assert "refused" in refusal_to_start(
        make_serve(secured.bootstrap, "--command-config", wrong), 4
    )
