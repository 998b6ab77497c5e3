"""A `regent serve` process, and the tools pointed at it."""

import json
import urllib.error
import urllib.request
from datetime import UTC, datetime

from harness import programs
from harness.client import Client
from harness.servers import _Server
from harness.waiting import DEADLINE, wait_until


class ServedTools(Client):
    """The tools of a Client go through `url` and know no Kafka port. Its kcat uses `bootstrap`."""

    def __init__(self, url, bootstrap, env):
        super().__init__(bootstrap, env)
        self.url = url
        self.env["REGENT_BOOTSTRAP_SERVER"] = "not an address"

    def regent(self, *words, **options):
        return super().regent(*words, "--admin-url", self.url, **options)


class Serve(_Server):
    """`regent serve` on `port`, with its log and state in `folder`.

    `words` are further flags. With `tls`, an ssl.SSLContext, it is reached by HTTPS. `tools` is a
    Client that goes through it.
    """

    def __init__(self, folder, port, bootstrap, *words, tls=None):
        super().__init__(folder, "serve.log")
        self.program = [programs.BIN / "regent"]
        self.bootstrap = bootstrap
        self.words = list(words)
        self.address = f"127.0.0.1:{port}"
        self.url = f"{'https' if tls else 'http'}://{self.address}"
        self.state_dir = self.dir / "state"
        self.tools = ServedTools(self.url, bootstrap, {"XDG_STATE_HOME": self.dir / "tools"})
        self.tls = tls

    def launch(self, env=None):
        own = ["--listen", self.address, "--state-dir", self.state_dir]
        words = [*self.program, "serve", "--bootstrap-server", self.bootstrap, *own]
        self._launch([*words, *self.words], {"XDG_STATE_HOME": self.dir / "home"} | (env or {}))
        return self

    def start(self, ready=True, env=None):
        """Returns once it has read its cluster, or without `ready` once it listens."""
        self.launch(env)._wait_for(lambda: "Listening on" in self.log())
        return self.wait_until_ready() if ready else self

    def wait_until_ready(self):
        wait_until(lambda: self.request("/readyz")[0] == 200, "regent serve to read its cluster")
        return self

    def wait_until_saved(self):
        """Returns the time of a new reading, once that and all that came before it are on disk."""
        asked = datetime.now(UTC)
        mark = self.state_dir / "history" / "watched-until"

        def later_reading():
            text = mark.read_text().strip() if mark.exists() else ""
            return text if text and datetime.fromisoformat(text) > asked else None

        return wait_until(later_reading, "regent serve to save another reading")

    def request(self, path, body=None, headers=None):
        """(status, text, headers) of a GET, or with `body` of a POST."""
        data = None if body is None else json.dumps(body).encode()
        sent = ({"Content-Type": "application/json"} if data else {}) | (headers or {})
        opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=self.tls)
        )
        try:
            response = opener.open(
                urllib.request.Request(self.url + path, data, sent), None, DEADLINE
            )
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            return response.status, response.read().decode(), response.headers

    def text(self, path, body=None, status=200, headers=None):
        got, text, _ = self.request(path, body, headers)
        assert got == status, f"{path} gave {got}: {text}"
        return text

    def get(self, path, **options):
        return json.loads(self.text(path, **options))

    def post(self, path, body, **options):
        return json.loads(self.text(path, body, **options))

    def regent(self, *words, **options):
        return self.tools.regent(*words, **options)

    def close(self):
        self.tools.close()
        self.kill()
