#!/usr/bin/python3
"""Measures the quorum store: a change of metadata, failover of its leader, and an idle voter."""

import argparse
import contextlib
import json
import os
import signal
import statistics
import sys
import tempfile
import time
from pathlib import Path

from process_usage import cpu_seconds

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cluster"))

from faults.voters import Voters  # noqa: E402
from harness import wait_until  # noqa: E402

IDLE_SECONDS = 10


def post(server, path, body):
    status, reply = server.call("POST", path, body)
    assert status == 200, reply


def time_change(server, number):
    began = time.monotonic()
    post(server, "/v1/configs/alter", {"scope": "cluster", "set": {"log.roll.ms": str(number)}})
    return time.monotonic() - began


def time_failover(voters, how):
    """From the signal until another broker has the commit that takes the controller's roles."""
    victim = voters.wait_whole()
    witness = voters.servers[victim % 3 + 1]

    def is_up():
        # Unlike a snapshot, this does not wait for the controller.
        brokers = witness.call("GET", "/v1/cluster")[1]["brokers"]
        return next(each["up"] for each in brokers if each["id"] == victim)

    wait_until(is_up, "the witness to know the controller")
    began = time.monotonic()
    voters.servers[victim].process.send_signal(how)
    for _ in range(3000):
        if not is_up():
            break
        time.sleep(0.005)
    took = time.monotonic() - began
    voters.servers[victim].kill()
    voters.start(victim)
    return took


def spread(seconds):
    ms = [round(each * 1000) for each in seconds]
    return {"median_ms": statistics.median(ms), "least_ms": min(ms), "most_ms": max(ms)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=9, help="of each failover")
    parser.add_argument("--idle", type=int, default=IDLE_SECONDS, help="seconds without a fault")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory(prefix="regent-bench-") as folder,
        contextlib.closing(Voters(Path(folder), 3)) as voters,
    ):
        voters.start(1, 2, 3)
        leader = voters.servers[voters.wait_whole()]
        post(leader, "/v1/topics/create", {"topic": "t", "partitions": 3, "replication_factor": 3})

        def term():
            return leader.call("GET", "/v1/snapshot?statuses=false")[1]["store"]["quorum"]["term"]

        term_before, cpu_before = term(), cpu_seconds(f"/proc/{leader.process.pid}")
        time.sleep(options.idle)
        results = {
            "idle_leader_percent_of_a_core": (
                cpu_seconds(f"/proc/{leader.process.pid}") - cpu_before
            )
            / options.idle
            * 100,
            "elections_while_idle": term() - term_before,
            "change": spread([time_change(leader, 10**9 + n) for n in range(50)]),
        }
        for how in (signal.SIGKILL, signal.SIGSTOP):
            results[how.name] = spread([time_failover(voters, how) for _ in range(options.runs)])
    print(json.dumps(results | {"load_average": os.getloadavg()[0]}, indent=2))


if __name__ == "__main__":
    main()
