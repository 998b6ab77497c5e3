"""Every admin route and every Kafka request, with every kind of credentials."""

import base64
import contextlib
import http.client
import json
import socket
import struct
from urllib.parse import urlsplit

import pytest
from harness import ROOT
from harness.security import PASSWORDS
from harness.wire import text, write_frame

AUTHORIZATION_FAILED = {29, 30, 31}
SASL_AUTHENTICATION_FAILED = 58
EVERYONE = {"app", "viewer", "admin"}
WRITERS, INSPECTORS, ADMINS = {"app", "admin"}, {"viewer", "admin"}, {"admin"}


def ints(*values):
    return struct.pack(f">{len(values)}i", *values)


def one(item):
    return ints(1) + item


def in_topic(entry):
    return one(text("t") + one(ints(0) + entry))


NULL, NONE, WAIT, TAGS = b"\xff\xff", ints(0), ints(5000), b"\0"
MEMBER = text("g") + ints(1) + text("m")
ANY_ACL = b"\1" + NULL + b"\1" + NULL + NULL + b"\1\1"

# key: (version, body, who may, where the response has its error). A flexible request's body begins
# with its header's tags. The topic and the group do not exist.
REQUESTS = {
    0: (3, NULL + b"\0\1" + WAIT + in_topic(NONE), WRITERS, 15),
    1: (4, ints(-1, 0, 0, 1) + b"\0" + in_topic(ints(0, 0, 1)), EVERYONE, 19),
    2: (1, ints(-1) + in_topic(ints(-1, -1)), EVERYONE, 15),
    3: (1, NONE, EVERYONE, None),
    8: (2, MEMBER + ints(0, 0) + in_topic(ints(0, 0) + text("")), WRITERS, 15),
    9: (1, text("g") + in_topic(b""), EVERYONE, None),
    10: (0, text("g"), EVERYONE, 0),
    11: (0, MEMBER + text("consumer") + NONE, WRITERS, 0),
    12: (0, MEMBER, WRITERS, 0),
    13: (0, text("g") + text("m"), WRITERS, 0),
    14: (0, MEMBER + NONE, WRITERS, 0),
    15: (0, one(text("g")), INSPECTORS, 4),
    16: (0, b"", INSPECTORS, 0),
    19: (2, one(text("t") + ints(1) + b"\0\1" + NONE + NONE) + WAIT + b"\1", ADMINS, 11),
    20: (1, one(text("t")) + WAIT, ADMINS, 11),
    21: (0, in_topic(ints(0, 0)) + WAIT, ADMINS, 27),
    22: (0, NULL + WAIT, WRITERS, 4),
    23: (2, in_topic(ints(-1, 0)), EVERYONE, 15),
    29: (1, ANY_ACL, INSPECTORS, 4),
    30: (1, one(b"\2" + text("t") + b"\3" + text("User:u") + text("*") + b"\3\3"), ADMINS, 8),
    31: (1, one(ANY_ACL), ADMINS, 8),
    32: (1, one(b"\2" + text("t") + ints(-1)) + b"\0", INSPECTORS, 8),
    33: (0, one(b"\2" + text("t") + NONE) + b"\0", ADMINS, 8),
    34: (1, one(text("/d") + in_topic(b"")), ADMINS, 19),
    35: (3, TAGS + b"\0" + TAGS, INSPECTORS, 5),
    37: (0, one(text("t") + ints(2, -1)) + WAIT + b"\0", ADMINS, 11),
    42: (0, one(text("g")), ADMINS, 11),
    43: (1, b"\0" + ints(-1) + WAIT, ADMINS, 4),
    44: (0, one(b"\2" + text("t") + NONE) + b"\0", ADMINS, 8),
    45: (0, TAGS + WAIT + b"\1" + TAGS, ADMINS, 5),
    46: (0, TAGS + WAIT + b"\0" + TAGS, INSPECTORS, 5),
    47: (0, text("g") + NONE, ADMINS, 0),
    48: (0, NONE + b"\0", INSPECTORS, 4),
    49: (0, one(one(text("user") + NULL) + NONE) + b"\1", ADMINS, 8),
    50: (0, TAGS + b"\0" + TAGS, INSPECTORS, 5),
    51: (0, TAGS + b"\2\2u\1" + TAGS + b"\1" + TAGS, ADMINS, 8),
    55: (0, TAGS + b"\1" + TAGS, INSPECTORS, 1),
    60: (0, TAGS + b"\0" + TAGS, EVERYONE, 5),
    64: (0, TAGS + ints(9) + TAGS, ADMINS, 5),
    68: (0, TAGS + b"\2g\1" + ints(0) + b"\0\0" + WAIT + b"\0\0\0" + TAGS, EVERYONE, 5),
    75: (0, TAGS + b"\1" + ints(1) + b"\xff" + TAGS, EVERYONE, None),
}
BEFORE_LOGIN = {17, 18, 36}

ROUTES = [
    (method.upper(), path)
    for path, methods in json.loads((ROOT / "schemas/openapi.json").read_text())["paths"].items()
    for method in methods.keys() & {"get", "post"}
]
# Each is understood, and names nothing that exists.
BODIES = {
    "/v1/records/delete": {"partitions": []},
    "/v1/log-dirs/move": {"replicas": []},
    "/v1/groups/reset-offsets": {"group": "g"},
    "/v1/groups/delete": {"groups": ["g"]},
    "/v1/groups/delete-offsets": {"group": "g"},
    "/v1/transactions/abort": {"topic": "t", "partition": 0},
    "/v1/transactions/terminate": {"transactional_id": "x"},
    "/v1/topics/create": {"topic": "."},
    "/v1/topics/add-partitions": {"topic": "t", "partitions": 2},
    "/v1/topics/delete": {"topics": ["t"]},
    "/v1/topics/undelete": {"topic": "t"},
    "/v1/configs/alter": {"scope": "topic", "name": "t"},
    "/v1/leaders/elect": {"type": "preferred"},
    "/v1/reassignments/start": {"partitions": []},
    "/v1/quotas/alter": {"changes": []},
    "/v1/brokers/stop": {"brokers": [9]},
    "/v1/throttles/set": {"partitions": [], "throttle": 1},
    "/v1/throttles/release": {"partitions": []},
}


class KafkaPort:
    def __init__(self, cluster):
        host, port = cluster.bootstrap.split(":")
        plain = socket.create_connection((host, int(port)), timeout=60)
        self._socket = cluster.authority.context().wrap_socket(plain, server_hostname=host)
        self._input = self._socket.makefile("rb")

    def close(self):
        self._input.close()
        self._socket.close()

    def ask(self, key, version, body):
        """The response after its correlation id, or None if the broker hangs up."""
        frame = struct.pack(">hhi", key, version, 1) + text("test") + body
        with contextlib.suppress(OSError):
            write_frame(self._socket, frame)
            if size := self._input.read(4):
                return self._input.read(struct.unpack(">i", size)[0])[4:]
        return None

    def log_in(self, user, password):
        """Gives the error code."""
        self.ask(17, 1, text("PLAIN"))
        token = f"\0{user}\0{password}".encode()
        return struct.unpack_from(">h", self.ask(36, 0, ints(len(token)) + token))[0]


@pytest.fixture
def connect(secured, cleanup):
    return lambda: cleanup.enter_context(contextlib.closing(KafkaPort(secured)))


def test_the_table_has_every_request_that_is_served(connect):
    served = {key for key, _, _ in struct.iter_unpack(">hhh", connect().ask(18, 0, b"")[6:])}
    assert served == REQUESTS.keys() | BEFORE_LOGIN


@pytest.mark.parametrize("key", REQUESTS)
def test_kafka_request(connect, key):
    version, body, allowed, error_at = REQUESTS[key]
    assert connect().ask(key, version, body) is None

    guesser = connect()
    assert guesser.log_in("admin", "guess") == SASL_AUTHENTICATION_FAILED
    assert guesser.ask(key, version, body) is None

    for user in EVERYONE:
        port = connect()
        assert port.log_in(user, PASSWORDS[user]) == 0
        response = port.ask(key, version, body)
        assert response, user
        if error_at is not None:
            (error,) = struct.unpack_from(">h", response, error_at)
            assert (error not in AUTHORIZATION_FAILED) == (user in allowed), (user, error)


def test_a_read_only_user_creates_no_topic_by_asking_for_it(secured, connect):
    for user in ("viewer", "app"):
        port = connect()
        port.log_in(user, PASSWORDS[user])
        assert port.ask(3, 1, one(text(f"by-{user}")))
    topics = {each["name"] for each in secured.acting_as("admin").snapshot()["topics"]}
    assert {"by-viewer", "by-app"} & topics == {"by-app"}


def status_of(cluster, method, path, user=None, password=None, headers=None):
    url = urlsplit(cluster.brokers[1].admin_url)
    sent = {"Content-Type": "application/json"} | (headers or {})
    if user:
        pair = f"{user}:{password or PASSWORDS[user]}".encode()
        sent["Authorization"] = f"Basic {base64.b64encode(pair).decode()}"
    body = BODIES.get(path, {"broker": 9} if "/brokers/" in path or "/quorum/" in path else {})
    context = cluster.authority.context()
    with contextlib.closing(http.client.HTTPSConnection(url.netloc, context=context)) as connection:
        connection.request(method, path, json.dumps(body) if method == "POST" else None, sent)
        return connection.getresponse().status


@pytest.mark.parametrize(("method", "path"), sorted(ROUTES))
def test_admin_route(secured, method, path):
    def status(*credentials, **headers):
        return status_of(secured, method, path, *credentials, headers=headers)

    as_admin = status("admin")
    assert as_admin not in (401, 403)
    is_probe = path in ("/healthz", "/readyz")
    refused = [status(), status("admin", "guess"), status("app")]
    assert refused == ([200] * 3 if is_probe else [401, 401, 403])
    changes = method == "POST" and not path.endswith(("/metadata/copy", "/list"))
    changes = changes and ("GET", path) not in ROUTES
    assert status("viewer") == (403 if changes else as_admin)

    # What a page in the admin's browser could send, with the admin's password attached.
    assert status("admin", Origin="https://page.invalid") == 403
    assert status("admin", Origin="null") == 403
    assert status("admin", Host="rebound.invalid") == 403
    assert status("admin", Origin=secured.brokers[1].admin_url) == as_admin
    if method == "POST":
        assert status("admin", **{"Content-Type": "text/plain"}) == 415
