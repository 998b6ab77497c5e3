"""Reads /metrics as Prometheus would, and has promtool judge it."""

import json
import re
import shutil
import urllib.error
import urllib.request

from harness import ROOT, run, wait_until
from harness.programs import BUILD

_SAMPLE = re.compile(r"(\w+)(?:\{(.*)\})? (\S+)")
_LABEL = re.compile(r'(\w+)="((?:[^"\\]|\\.)*)"')


def promtool(*words, **options):
    return run(shutil.which("promtool") or BUILD / "promtool/usr/bin/promtool", *words, **options)


def get(url):
    """(status, text)"""
    try:
        with urllib.request.urlopen(url, timeout=60) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as refusal:
        return refusal.code, refusal.read().decode()


class Scrape:
    def __init__(self, admin_url):
        status, self.text = get(f"{admin_url}/metrics")
        assert status == 200, self.text
        self.families = set(re.findall(r"^# TYPE (\w+)", self.text, re.MULTILINE))
        lines = [line for line in self.text.split("\n") if line and not line.startswith("#")]
        assert len({line.rpartition(" ")[0] for line in lines}) == len(lines), "a series repeats"
        self.samples = [
            (name, {k: re.sub(r"\\(.)", r"\1", v) for k, v in _LABEL.findall(labels)}, float(value))
            for name, labels, value in (_SAMPLE.fullmatch(line).groups("") for line in lines)
        ]

    def __call__(self, name, **labels):
        """The sum of the series of regent_NAME, or of a kafka_ name, with those labels, or None."""
        whole_name = name if name.startswith("kafka_") else f"regent_{name}"
        values = [
            value
            for own_name, own_labels, value in self.samples
            if own_name == whole_name and labels.items() <= own_labels.items()
        ]
        return sum(values) if values else None

    def checked(self):
        # Exit code 3 is for remarks on style, which two of kafka_exporter's names draw.
        remarks = promtool("check", "metrics", stdin=self.text, code=(0, 3)).stderr.splitlines()
        assert [it for it in remarks if not re.match(r'kafka_\w+_sum .*"_sum" suffix', it)] == []
        return self

    def alerts(self, folder):
        """The example rules' alerts that fire after 20 minutes of scrapes like this one."""
        lines = (line.rpartition(" ") for line in self.text.splitlines() if line[0] != "#")
        series = [
            {"series": _with_target(name), "values": f"{value}+0x25"} for name, _, value in lines
        ]
        firing = {"expr": 'count by (alertname) (ALERTS{alertstate="firing"})', "eval_time": "20m"}
        case = {"interval": "1m", "input_series": series, "promql_expr_test": [firing]}
        rules = [str(ROOT / "examples/monitoring/alerts.yml")]
        path = folder / "scrape.yml"
        path.write_text(json.dumps({"rule_files": rules, "tests": [case]}))
        # The case expects nothing, so promtool lists what it got.
        result = promtool("test", "rules", path, code=None)
        told = result.stdout + result.stderr
        assert "SUCCESS" in told or "got:" in told, told
        return set(re.findall(r'alertname="(\w+)"', told))


def _with_target(series):
    name, _, labels = series.partition("{")
    return f'{name}{{job="regent",instance="a",{labels or "}"}'


def total(admin_urls, name, **labels):
    """As PromQL's sum() over those brokers."""
    values = [Scrape(url)(name, **labels) for url in admin_urls]
    known = [value for value in values if value is not None]
    return sum(known) if known else None


def wait_for_total(admin_urls, name, wanted, **labels):
    def reached():
        assert (value := total(admin_urls, name, **labels)) == wanted, value
        return True

    wait_until(reached, f"{name} {labels} to be {wanted}")
