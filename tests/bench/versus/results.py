"""Every sample taken, by contender and measure, in a file that later runs add to."""

import contextlib
import json
import statistics
import sys
import time


class Results:
    def __init__(self, file):
        self._file = file
        self._samples = json.loads(file.read_text()) if file.exists() else {}
        self._renewed = set()

    def recorder(self, contender):
        return Recorder(self, contender)

    def add(self, contender, measure, value):
        """The first sample of a measure replaces those of earlier runs."""
        measures = self._samples.setdefault(contender, {})
        if (contender, measure) not in self._renewed:
            self._renewed.add((contender, measure))
            measures[measure] = []
        measures[measure].append(value)
        self._file.write_text(json.dumps(self._samples, indent=1))
        print(f"{contender}: {measure}: {value:.4g}", file=sys.stderr)

    def samples(self, contender, measure):
        return self._samples.get(contender, {}).get(measure, [])

    def matching(self, contender, prefix):
        """The samples of each measure that starts with `prefix`, by the rest of its name."""
        measures = self._samples.get(contender, {}).items()
        return {
            name.removeprefix(prefix): all_ for name, all_ in measures if name.startswith(prefix)
        }

    def median(self, contender, measure):
        samples = self.samples(contender, measure)
        return statistics.median(samples) if samples else None


class Recorder:
    def __init__(self, results, contender):
        self.results = results
        self._contender = contender

    def __call__(self, measure, value):
        self.results.add(self._contender, measure, value)

    @contextlib.contextmanager
    def seconds(self, measure):
        began = time.monotonic()
        yield
        self(measure, time.monotonic() - began)
