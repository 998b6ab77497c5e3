"""Reads /metrics as Prometheus would, and has promtool judge it."""

import re
import shutil
import urllib.error
import urllib.request

from harness import run, wait_until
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
        """The sum of the series of regent_NAME with those labels; None if there is none."""
        values = [
            value
            for own_name, own_labels, value in self.samples
            if own_name == f"regent_{name}" and labels.items() <= own_labels.items()
        ]
        return sum(values) if values else None

    def checked(self):
        promtool("check", "metrics", stdin=self.text)
        return self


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
