"""The HTTP API of real brokers, checked against schemas/openapi.json."""

import base64
import concurrent.futures
import contextlib
import hashlib
import http.client
import json
import socket
import urllib.parse
import urllib.request

import pytest
from guarded import OPEN_AUTHORIZER
from harness import ROOT, validate, wait_until

PATHS = json.loads((ROOT / "schemas/openapi.json").read_text())["paths"]
JSON = {"Content-Type": "application/json"}


def address(url):
    parts = urllib.parse.urlsplit(url)
    return parts.hostname, parts.port


def send(url, method, target, body=None, headers=None):
    with contextlib.closing(http.client.HTTPConnection(*address(url), timeout=60)) as connection:
        connection.request(method, target, body, headers or {})
        response = connection.getresponse()
        return response.status, json.loads(response.read())


class Api:
    """Validates each request and reply, and remembers which routes have succeeded."""

    def __init__(self, url):
        self.url = url
        self.succeeded = set()

    def __call__(self, target, body=None, status=200, headers=None):
        path = target.split("?")[0]
        method = "get" if body is None else "post"
        operation = f"openapi.json#/paths/{path.replace('/', '~1')}/{method}"
        content = "content/application~1json/schema"
        text = None if body is None else json.dumps(body)
        got, reply = send(self.url, method.upper(), target, text, JSON | (headers or {}))
        assert got == status, reply
        if status != 200:
            return validate(reply, "error")["error"]
        if body is not None:
            validate(body, f"{operation}/requestBody/{content}")
        self.succeeded.add(path)
        return validate(reply, f"{operation}/responses/200/{content}")

    def text(self, path):
        with urllib.request.urlopen(self.url + path, timeout=60) as response:
            (documented,) = PATHS[path]["get"]["responses"]["200"]["content"]
            assert response.headers.get_content_type() == documented
            self.succeeded.add(path)
            return response.read()


@pytest.fixture
def api(shared_cluster):
    return Api(shared_cluster.admin_url(2))


def check_access_routes(api, cluster):
    acl = {"resource_type": "topic", "pattern_type": "literal", "name": "t", "principal": "User:a"}
    acl |= {"host": "*", "operation": "delete", "permission": "allow"}
    assert api("/v1/acls/alter", {"add": [acl]}) == {"added": [acl], "removed": []}
    assert api("/v1/acls/list", {"filter": {"principal": "User:a"}})["acls"] == [acl]
    change = {"entity": {"user": "a"}, "set": {"producer_byte_rate": 1024}, "remove": []}
    quotas = api("/v1/quotas/alter", {"changes": [change]})
    assert api("/v1/quotas/list", {}) == quotas
    misspelt = change | {"entity": {"user": "a", "clientid": "c"}}
    assert "client_id" in api("/v1/quotas/alter", {"changes": [misspelt]}, status=400)["message"]

    salted = base64.b64encode(hashlib.pbkdf2_hmac("sha256", b"s3cret", b"salt", 4096)).decode()
    user = {"user": "a", "mechanism": "scram_sha_256", "iterations": 4096}
    body = {"set": [user | {"salt": "c2FsdA==", "salted_password": salted}]}
    assert api("/v1/users/alter", body) == api("/v1/users/list", {}) == {"credentials": [user]}
    shown = [
        send(api.url, "POST", "/v1/users/alter", json.dumps(body)[:-4], JSON),
        api("/v1/users/alter", {"set": [salted]}, status=400),
        *(api(path) for path in ("/v1/snapshot", "/v1/history")),
        api("/v1/metadata/copy", {}),
        *(cluster.log(broker) for broker in cluster.broker_ids()),
    ]
    assert salted[:16] not in str(shown)


def call_record_routes(api, cluster):
    """test_api_records.py looks at what they answer."""
    cluster.create_topic("r", assignment=[[2, 3]])
    first = {"topic": "r", "partition": 0}
    api("/v1/groups/reset-offsets", {"group": "g", "topics": ["r"], "to": "earliest"})
    for path in "groups", "groups/describe", "groups/offsets", "offsets", "topics", "log-dirs":
        assert api(f"/v1/{path}").keys() == api(f"/v1/{path}", {}).keys()
    api("/v1/groups/delete-offsets", {"group": "g", "topics": ["r"]})
    api("/v1/groups/delete", {"groups": ["g"], "partial": True})
    api("/v1/records/delete", {"partitions": [first | {"offset": 0}]})
    place = first | {"broker": 2, "log_dir": str(cluster.log_dir(2))}
    api("/v1/log-dirs/move", {"replicas": [place]})
    api("/v1/load?topic=r")
    api("/v1/findings?topic=r")
    # These succeed only on Apache Kafka, in interop/test_api_on_kafka.py.
    for path, body in {
        "/v1/transactions": None,
        "/v1/transactions/open": None,
        "/v1/transactions/describe": {"transactional_id": "x"},
        "/v1/transactions/terminate": {"transactional_id": "x"},
        "/v1/transactions/abort": first,
        "/v1/producers": first,
    }.items():
        assert api(path, body, status=501)["code"] == "unsupported"
        api.succeeded.add(path)


def test_every_route_answers_as_documented(make_cluster):
    cluster = make_cluster(4, store="quorum", settings=OPEN_AUTHORIZER)
    api = Api(cluster.admin_url(2))
    first = {"topic": "t", "partition": 0}
    assert api("/healthz") == api("/readyz") == {"status": "ok"}
    assert api("/v1/cluster")["cluster_id"] == cluster.cluster_id

    create = {"topic": "t", "assignment": [[1, 2, 3]]}
    api("/v1/topics/create", create, headers={"Regent-User": "ana"})
    api("/v1/topics/add-partitions", {"topic": "t", "partitions": 2, "assignment": [[3, 2, 1]]})
    cluster.produce("t", ["x" * 50_000] * 40)
    timed = {"scope": "topic", "name": "t", "set": {"flush.ms": "9"}, "expires_after_ms": 3_600_000}
    api("/v1/configs/alter", timed)
    configs = api("/v1/configs?scope=topic&name=t")["configs"]
    assert [each["key"] for each in configs if each["expires"]] == ["flush.ms"]

    plan = {"partitions": [first | {"replicas": [1, 2, 4]}], "throttle": 1}
    job = api("/v1/reassignments/start", plan)["job_id"]
    moving = api("/v1/snapshot")
    assert moving["partitions"][0]["adding"] == [4]
    assert moving["partitions"][0]["size_bytes"] > 2_000_000
    overview = api("/v1/overview")
    assert overview["topics"] == [{"name": "t", "health": "34"}]
    assert [move["adding"] for move in overview["moves"]["progress"]["partitions"]] == [[4]]
    assert api("/v1/trend")["fine"]["offline"][-1] == 0
    replicas = api("/v1/partition?topic=t&partition=0")["replicas"]
    assert [each["end_offset"] for each in replicas if each["in_sync"]] == [40, 40, 40]
    assert api("/v1/dashboard")["topics"][0]["size_bytes"]["value"] > 2_000_000
    assert api("/v1/partition?topic=t&partition=2", status=404)["code"] == "unknown_partition"
    api("/v1/throttles/set", plan | {"throttle": 2})
    assert api("/v1/snapshot")["jobs"][0]["throttle"] == 2
    assert api("/v1/throttles/release", {"partitions": [first]})["topics"] == []
    assert api("/v1/reassignments/cancel", {})["partitions"] == [first]
    wait_until(lambda: api("/v1/snapshot")["jobs"][0]["state"] == "cancelled", "the job to end")
    assert "moves" not in api("/v1/snapshot")["jobs"][0]
    assert api(f"/v1/snapshot?job={job}")["jobs"][0]["moves"][0]["from"] == [1, 2, 3]

    api("/v1/quorum/add", {"broker": 4, "dry_run": True})
    api("/v1/quorum/remove", {"broker": 3, "dry_run": True})
    assert api("/v1/metadata/copy", {})["values"]
    check_access_routes(api, cluster)

    assert api("/v1/brokers/drain", {"broker": 1})["leader_moves"][0]["to"] == 2
    assert api("/v1/leaders/elect", {"type": "preferred", "partitions": [first]})["partitions"]
    assert not api("/v1/brokers/stop", {"brokers": [1, 3]})["stopping"]
    assert api("/v1/brokers/cordon", {"broker": 4})["cordoned"]
    assert api("/v1/brokers/watch-restart", {"broker": 4})["watch"] is None
    assert api("/v1/brokers/stop", {"brokers": [4]})["stopping"]
    cluster.wait_for_broker(4, "down")
    api("/v1/brokers/forget", {"broker": 4})
    api("/v1/topics/delete", {"topics": ["t"]})
    api("/v1/topics/undelete", {"topic": "t", "dry_run": True})

    events = api("/v1/history?topic=t")["events"]
    assert events[0]["requested_by"] == "ana@127.0.0.1"
    assert events[-1]["requested_by"] == "anonymous@127.0.0.1"
    assert api("/v1/logs")["lines"]
    assert api("/v1/logs?since=2200-01-01T00:00:00Z") == {"broker": 2, "lines": []}
    for path in ("/metrics", "/", "/status.css", "/status.js"):
        assert api.text(path)
    call_record_routes(api, cluster)
    assert api.succeeded == set(PATHS)


@pytest.mark.parametrize(
    ("target", "body", "cause"),
    [
        ("/v1/topics/create", {"topic": "x", "dryrun": True}, 'did you mean "dry_run"?'),
        ("/v1/topics/create", {"topic": "x", "dry_run": "true"}, "dry_run: expected true or false"),
        ("/v1/topics/create?dry_run=true", {"topic": "x"}, "unknown parameter 'dry_run'"),
        ("/v1/topics/create", ["x"], "expected an object"),
        ("/v1/brokers/drain", {}, 'lacks the key "broker"'),
        (
            "/v1/reassignments/start",
            {"partitions": [{"topic": "x", "replicas": [1]}]},
            'partitions[0] lacks the key "partition"',
        ),
        ("/v1/snapshot?statuses=yes", None, "true or false"),
        ("/v1/history?topc=x", None, "unknown parameter 'topc'"),
        ("/v1/configs", None, "scope"),
        ("/v1/partition?topic=x", None, "topic and partition are needed"),
    ],
)
def test_a_request_that_is_not_understood_does_nothing(api, target, body, cause):
    assert cause in api(target, body, status=400)["message"]
    assert api("/v1/snapshot?topic=x")["topics"] == []


@pytest.mark.parametrize(
    ("method", "target", "headers", "status"),
    [
        ("POST", "/v1/topics/create", {}, 415),
        ("POST", "/v1/topics/create", {"Content-Type": "text/plain"}, 415),
        ("POST", "/v1/topics/create", JSON | {"Content-Encoding": "gzip"}, 415),
        ("POST", "/v1/topics/create", JSON | {"Transfer-Encoding": "chunked"}, 411),
        ("POST", "/v1/topics/create", JSON | {"Content-Length": str(2**30)}, 413),
        ("POST", "/v1/topics/create", JSON | {"Regent-Cluster-Id": "another"}, 409),
        ("GET", "/v1/topics/create", JSON, 405),
        ("POST", "/v1/snapshot", JSON, 405),
        ("GET", "/v2/snapshot", {}, 404),
        ("GET", "/" + "a" * 2000, {}, 414),
        ("GET", "/healthz", {f"Header-{n}": "a" * 100 for n in range(200)}, 400),
    ],
    ids=lambda value: str(value)[:30],
)
def test_refusals_are_json_too(api, method, target, headers, status):
    got, reply = send(api.url, method, target, '{"topic": "x"}', headers)
    assert got == status
    validate(reply, "error")
    assert api("/v1/snapshot?topic=x")["topics"] == []


def test_idle_clients_hold_up_neither_requests_nor_a_stop(make_broker, cleanup):
    broker = make_broker().start()
    idle = [socket.create_connection(address(broker.admin_url)) for _ in range(20)]
    for connection in idle:
        cleanup.enter_context(connection).sendall(b"GET /healthz HTTP/1.1\r\n")
    with concurrent.futures.ThreadPoolExecutor(100) as pool:
        replies = pool.map(lambda _: send(broker.admin_url, "GET", "/healthz")[0], range(100))
        assert set(replies) == {200}
    assert broker.stop() == 0


def test_a_taken_admin_port_stops_startup(make_broker):
    first = make_broker().start()
    taken = first.admin_url.removeprefix("http://")
    second = make_broker({"regent.admin.listener": taken}).start(wait=False)
    assert second.wait_for_exit() != 0
    assert f"cannot listen on {taken}: address already in use" in second.log()


def test_a_broker_offers_only_the_capabilities_in_its_file(make_broker):
    api = Api(make_broker({"regent.capabilities": "logs"}).start().admin_url)
    assert api("/v1/cluster")["capabilities"] == api("/v1/snapshot")["capabilities"] == ["logs"]
    assert api("/v1/history", status=501)["code"] == "unsupported"
    refusal = api("/v1/brokers/stop", {"brokers": [1]}, status=501)
    assert "cannot stop a broker remotely" in refusal["message"]
    assert not api("/v1/brokers/stop", {"brokers": [1], "dry_run": True})["stopping"]
