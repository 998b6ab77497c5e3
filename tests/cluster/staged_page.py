"""The status page's files, served with replies that a test writes.

A cluster cannot be made to change between two particular polls, or to have six hours of history.
Every reply is checked against the schema that real servers' replies are checked against.
"""

import collections
import datetime
import http.server
import json
import re
import threading
import urllib.parse

from harness import ROOT, validate

PAGE = ROOT / "admin/server/page"
NOW = datetime.datetime(2025, 1, 31, 3, 12, 5, tzinfo=datetime.UTC)
FIGURES = ("brokers_down", "offline", "under_min_isr", "under_replicated")
FIGURES += ("bytes_in_per_second", "bytes_out_per_second", "lag_records")
_SCHEMAS = {"overview": "", "partition": "/$defs/partition_detail"}
_SCHEMAS |= {"dashboard": "/$defs/dashboard", "trend": "/$defs/trend"}


def ago(seconds):
    return (NOW - datetime.timedelta(seconds=seconds)).strftime("%Y-%m-%dT%H:%M:%S.000Z")


def amount(value, at_least=False):
    return None if value is None else {"value": value, "at_least": at_least}


def broker(number, **changes):
    return {
        "id": number,
        "rack": None,
        "address": f"kafka{number}.example.com:9092",
        "admin_url": "",
        "state": "live",
        "silent": False,
        "since": ago(9000),
        "stop_reason": "none",
        "disk_full": False,
        "fullest_directory": {"path": "/data", "total_bytes": 1000, "free_bytes": 400},
        "leaders": 4,
        "replicas": 12,
        "out_of_sync": 0,
    } | changes


def finding(code, summary, command):
    way = {"description": "Mend it", "cost": "loses nothing", "command": command}
    told = {"code": code, "severity": "critical", "summary": summary, "since": ago(60)}
    told |= {"evidence": [], "brokers": [], "partitions": [], "since_at_least": False}
    told["options"] = [way | {"lossless": True, "records_lost": 0}]
    return {"finding": told, "partition_count": 0, "abridged": False}


def entry(kind, seconds_ago, **changes):
    told = {"time": ago(seconds_ago), "kind": kind, "reason": "none", "broker": None, "count": 1}
    told |= {"from": [], "to": [], "partitions": [], "possible_loss": False, "detail": ""}
    return told | {"requested_by": "", "after": None, "inferred": False} | changes


def overview(topics, **changes):
    """`topics` maps each name to its digits of health."""
    progress = {"state": "done", "bytes_total": 0, "bytes_done": 0, "time_left_ms": None}
    watch = {"now": ago(0), "read_at": ago(0), "out_of_reach": False}
    return {
        "cluster_id": "staged",
        "kind": "apache_kafka",
        "watch": watch | {"problem": "", "recording_problem": ""},
        "answered_by": None,
        "taken_at": ago(0),
        "stale": False,
        "controller": 100,
        "store": None,
        "kraft": {"voters": [100, 101, 102], "absent": []},
        "brokers": [broker(number) for number in (1, 2, 3)],
        "topics": [{"name": name, "health": topics[name]} for name in sorted(topics)],
        "findings": [],
        "findings_omitted": 0,
        "not_checked": [],
        "moves": {
            "progress": progress | {"jobs": [], "partitions": []},
            "unfinished": 0,
            "blocked": 0,
        },
        "timeline": [],
    } | changes


def partition(silent=(), **changes):
    replica = {"up": True, "in_sync": True, "eligible": False, "adding": False, "removing": False}
    replica |= {"end_offset": 123_456_789_012, "size_bytes": 123_456_789}
    return {
        "stale": False,
        "topic": "",
        "partition": 0,
        "health": "healthy",
        "leader": 1,
        "leader_reason": "none",
        "leader_since": ago(600),
        "min_isr": 2,
        "replicas": [replica | {"broker": it, "silent": it in silent} for it in (1, 2, 3)],
    } | changes


def group(name, lag, **changes):
    told = {"name": name, "state": "Stable", "members": 2, "topics": ["orders"], "advancing": True}
    return told | {"lag": amount(lag), "lag_ms": amount(lag and lag * 10)} | changes


def load(rate, **identity):
    rates = {"bytes_in_per_second": amount(rate), "bytes_out_per_second": amount(rate and 2 * rate)}
    return identity | rates | {"size_bytes": amount(rate and rate * 9000)}


def dashboard(**changes):
    told = {"measured_at": ago(3), "stale": False, "window_ms": 60_000, "group_gaps": []}
    return told | {"brokers": [], "topics": [], "groups": []} | changes


def trend(value_at=lambda _figure, _seconds_ago: 0):
    def series(step, steps):
        ages = [step * back for back in reversed(range(steps))]
        values = {figure: [value_at(figure, age) for age in ages] for figure in FIGURES}
        return {"start": ago(ages[0]), "step_ms": step * 1000} | values

    return {"fine": series(10, 90), "coarse": series(60, 360)}


def _page_files():
    build = (PAGE.parent / "CMakeLists.txt").read_text()
    scripts = re.search(r"read_page_files\(page_js ([^)]*)\)", build)[1].split()
    script = '"use strict";\n' + "".join((PAGE / name).read_text() for name in scripts)
    return {
        "/": ("text/html", (PAGE / "index.html").read_text()),
        "/status.css": ("text/css", (PAGE / "status.css").read_text()),
        "/status.js": ("text/javascript", script),
    }


def _policy():
    source = (PAGE.parent / "page_routes.cpp").read_text()
    return "".join(
        re.findall(r'"([^"]*)"', re.search(r'page_policy =(.*?");\n', source, re.DOTALL)[1])
    )


class StagedPage:
    """`asked` counts the requests for each path."""

    def __init__(self):
        self.asked = collections.Counter()
        self._replies = {}
        self.stage(
            overview=overview({}), partition=partition(), dashboard=dashboard(), trend=trend()
        )
        staged, files, policy = self, _page_files(), _policy()

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                url = urllib.parse.urlsplit(self.path)
                staged.asked[url.path] += 1
                kind, text = files.get(url.path) or ("application/json", staged._reply(url))
                self.send_response(200)
                self.send_header("Content-Type", f"{kind}; charset=utf-8")
                self.send_header("Content-Security-Policy", policy)
                self.end_headers()
                self.wfile.write(text.encode())

            def log_message(self, *_):
                pass

        self._server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.05]).start()

    def stage(self, **replies):
        for route, reply in replies.items():
            self._replies[route] = validate(reply, f"overview.schema.json#{_SCHEMAS[route]}")

    def _reply(self, url):
        named = dict(urllib.parse.parse_qsl(url.query))
        if named:
            named["partition"] = int(named["partition"])
        return json.dumps(self._replies[url.path.removeprefix("/v1/")] | named)

    def close(self):
        self._server.shutdown()
        self._server.server_close()
