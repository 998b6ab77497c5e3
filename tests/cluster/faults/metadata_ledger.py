"""Numbered changes of metadata, and the check that each was kept or refused as it was told."""

import itertools
import re
import threading

from harness import wait_until

# Each change sets one of these to its number. History has a line for each, in the same commit.
_KEYS = ("log.roll.ms", "log.flush.interval.ms")
_FIRST_NUMBER = 10**9
_REFUSALS = ("store_unavailable", "no_controller")


class MetadataLedger:
    """Writes through whichever broker `pick()` gives, a thread for each key."""

    def __init__(self, pick, pause):
        self.acknowledged = {key: [] for key in _KEYS}
        self.refused = set()
        self.in_doubt = set()
        self._pick = pick
        self._pause = pause
        self._numbers = itertools.count(_FIRST_NUMBER)
        self._stopping = threading.Event()
        self._surprises = []
        self._threads = [threading.Thread(target=self._write, args=[key]) for key in _KEYS]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        for thread in self._threads:
            thread.join()

    def count(self):
        return sum(map(len, self.acknowledged.values()))

    def wait_for_more(self):
        """Until a change begun from now on has been acknowledged."""
        goal = next(self._numbers)
        lists = self.acknowledged.values()
        wait_until(lambda: any(each and each[-1] > goal for each in lists), "a metadata write")
        assert not self._surprises, self._surprises

    def verify(self, server):
        """Against a broker's current history and settings. Call it once the writes have ended."""
        assert not self._surprises, self._surprises
        events = _read_current(server, "/v1/history")["events"]
        settings = _read_current(server, "/v1/snapshot?statuses=false")["configs"]
        for key, acknowledged in self.acknowledged.items():
            pattern = re.compile(re.escape(key) + r"=(\d+)")
            kept = [int(m[1]) for each in events if (m := pattern.search(each["detail"]))]
            assert acknowledged, f"no change of {key} was acknowledged"
            lost = sorted(set(acknowledged) - set(kept))
            assert not lost, f"{len(lost)} acknowledged changes are lost: {lost[:10]}"
            assert not self.refused & set(kept), "a change that was refused has been made"
            assert len(set(kept)) == len(kept), "a change has been made twice"
            assert [each for each in kept if each not in self.in_doubt] == acknowledged
            assert settings[key] == str(kept[-1])

    def _write(self, key):
        while not self._stopping.wait(self._pause):
            server = self._pick()
            if server is None:
                continue
            number = next(self._numbers)
            change = {"scope": "cluster", "set": {key: str(number)}}
            status, reply = server.call("POST", "/v1/configs/alter", change, timeout=1.5)
            if status == 200:
                self.acknowledged[key].append(number)
            elif status is None or reply["error"]["code"] == "outcome_unknown":
                self.in_doubt.add(number)
            elif reply["error"]["code"] in _REFUSALS:
                self.refused.add(number)
            else:
                self._surprises.append(reply)


def _read_current(server, path):
    def attempt():
        status, document = server.call("GET", path)
        assert status == 200 and not document["stale"], status
        return document

    return wait_until(attempt, f"a current answer to {path}")
