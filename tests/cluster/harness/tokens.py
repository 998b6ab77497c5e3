"""An OAuth token endpoint on loopback, and a Kafka port that takes any token."""

import base64
import http.server
import json
import struct
import subprocess
import threading
import time
import uuid
from dataclasses import dataclass
from pathlib import Path

from harness import programs
from harness.kafka_proxy import KafkaProxy
from harness.wire import text

SASL_HANDSHAKE, SASL_AUTHENTICATE = 17, 36
CLIENT_ID, CLIENT_SECRET = "tools", "client+s3cret/="
OAUTH = "org.apache.kafka.common.security.oauthbearer"
URL_KEY = "sasl.oauthbearer.token.endpoint.url"
COMMAND_KEY = "regent.oauthbearer.token.command"


def base64url(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def from_base64url(encoded):
    return base64.urlsafe_b64decode(encoded + "==")


def module_line(module, **options):
    listed = "".join(f' {name}="{value}"' for name, value in options.items())
    return f"{module} required{listed};"


def oauth_login(url=None, protocol="SASL_PLAINTEXT", **options):
    """A client's keys, with `options` in its login module."""
    settings = {
        "security.protocol": protocol,
        "sasl.mechanism": "OAUTHBEARER",
        "sasl.jaas.config": module_line(f"{OAUTH}.OAuthBearerLoginModule", **options),
    }
    handler = {"sasl.login.callback.handler.class": f"{OAUTH}.OAuthBearerLoginCallbackHandler"}
    return settings | (handler | {URL_KEY: url} if url else {})


def bearer_fields(frame):
    """The fields of the OAUTHBEARER message in a SaslAuthenticate request."""
    message = frame[frame.index(b"n,,\x01") :].partition(b"\x01\x01")[0].decode()
    return dict(field.split("=", 1) for field in message.split("\x01")[1:])


class Issuer:
    """Signs tokens with a key of its own. A broker checks them against the file `key_set`."""

    def __init__(self, folder):
        self._key = Path(folder, "issuer.key")
        self.key_set = Path(folder, "jwks.json")
        programs.run("openssl", "genrsa", "-out", self._key, 2048)
        printed = programs.run("openssl", "rsa", "-in", self._key, "-noout", "-modulus").stdout
        modulus = base64url(bytes.fromhex(printed.partition("=")[2]))
        key = {"kty": "RSA", "kid": "1", "alg": "RS256", "n": modulus, "e": "AQAB"}
        self.key_set.write_text(json.dumps({"keys": [key]}))

    def sign(self, lifetime=3600):
        now = int(time.time())
        claims = {"sub": "admin", "iss": "tests", "aud": "kafka", "jti": uuid.uuid4().hex}
        claims |= {"iat": min(now, now + lifetime), "exp": now + lifetime}
        parts = ({"alg": "RS256", "kid": "1"}, claims)
        signed = ".".join(base64url(json.dumps(part).encode()) for part in parts)
        words = ["openssl", "dgst", "-sha256", "-sign", self._key]
        return f"{signed}.{base64url(subprocess.check_output(words, input=signed.encode()))}"


@dataclass
class HttpCall:
    path: str
    headers: dict
    body: str


class RecordingServer:
    """An HTTP server on loopback. `answer` turns an HttpCall into status, body and headers."""

    def __init__(self, answer=lambda _: (404, {}, {}), authority=None):
        self.answer = answer
        self.calls = []
        owner = self

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                sent = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
                call = HttpCall(self.path, {k.lower(): v for k, v in self.headers.items()}, sent)
                owner.calls.append(call)
                status, body, headers = owner.answer(call)
                body = (body if isinstance(body, str) else json.dumps(body)).encode()
                self.send_response(status)
                for name, value in (headers | {"Content-Length": len(body)}).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

            do_GET = do_PUT = do_CONNECT = do_POST

            def log_message(self, *_):
                pass

        self._server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if authority:
            self._server.socket = authority.serve(self._server.socket)
        self.url = f"http{'s' if authority else ''}://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class TokenEndpoint(RecordingServer):
    """Gives CLIENT_ID a token from `issue` for its secret."""

    def __init__(self, issue, authority=None):
        super().__init__(self.grant, authority)
        self.url += "/oauth/token"
        self.issue = issue
        self.accepted = f"{CLIENT_ID}:{CLIENT_SECRET}"

    def grant(self, call):
        given = base64.b64decode(call.headers.get("authorization", "").removeprefix("Basic "))
        if given.decode() != self.accepted or "grant_type=client_credentials" not in call.body:
            return (
                401,
                {"error": "invalid_client", "error_description": f"not {given.decode()}"},
                {},
            )
        return 200, {"access_token": self.issue(), "token_type": "Bearer"}, {}


class TokenPort(KafkaProxy):
    """Stands before a plaintext Kafka port, and answers the SASL login itself.

    `judge` takes a login's message, and gives None or the reason for refusing it.
    """

    def __init__(self, address):
        super().__init__([address])
        self.mechanisms = []
        self.messages = []
        self.judge = lambda _: None
        self.handlers = {SASL_HANDSHAKE: self._shake_hands, SASL_AUTHENTICATE: self._authenticate}

    def _shake_hands(self, request, _):
        self.mechanisms.append(_body_of(request)[2:].decode())
        return struct.pack(">hi", 0, 1) + text(self.mechanisms[-1])

    def _authenticate(self, request, _):
        self.messages.append(message := _body_of(request)[4:])
        reason = self.judge(message)
        verdict = struct.pack(">h", 58) + text(reason) if reason else struct.pack(">hh", 0, -1)
        reply = b'{"version":"2020_10_22","request-id":"1"}' if message.startswith(b"{") else b""
        return verdict + struct.pack(">i", len(reply)) + reply + struct.pack(">q", 0)


def _body_of(request):
    return request.frame[10 + struct.unpack_from(">h", request.frame, 8)[0] :]
