#!/usr/bin/python3
"""Measures how long a large rehearsal takes to come up, and how much memory it then holds."""

import argparse
import json
import resource
import sys
import tempfile
import time
from pathlib import Path

from process_usage import resident_bytes

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cluster"))

from harness import PATIENT, Cluster  # noqa: E402
from harness.processes import servers_under  # noqa: E402

OPEN_FILES = 1024
PARTITIONS_PER_TOPIC = 20


def snapshot(brokers, partitions):
    return {
        "configs": {"min.insync.replicas": "2"},
        "brokers": [{"id": n + 1, "rack": "abc"[n % 3]} for n in range(brokers)],
        "partitions": [
            {
                "topic": f"topic-{n // PARTITIONS_PER_TOPIC:04}",
                "partition": n % PARTITIONS_PER_TOPIC,
                # The stride varies, so that each broker replicates from many others.
                "replicas": [
                    (n + copy * (1 + n // brokers % (brokers // 2 - 1))) % brokers + 1
                    for copy in range(3)
                ],
            }
            for n in range(partitions)
        ],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--brokers", type=int, default=30, choices=range(6, 49), metavar="6..48")
    parser.add_argument("--partitions", type=int, default=10_000)
    parser.add_argument("--metadata", default="embedded")
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES, OPEN_FILES))

    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "snapshot.json")
        wanted = snapshot(options.brokers, options.partitions)
        file.write_text(json.dumps(wanted))
        defaults = dict.fromkeys(PATIENT)
        began = time.monotonic()
        with Cluster(
            Path(folder, "copy"), store=options.metadata, settings=defaults, snapshot=file
        ) as cluster:
            print(f"up:          {time.monotonic() - began:.1f} s")
            cluster.produce("topic-0000", ["first"])
            print(f"first write: {time.monotonic() - began:.1f} s")
            pids = servers_under(cluster.dir)
            files = max(len(list(Path(f"/proc/{pid}/fd").iterdir())) for pid in pids)
            peaks = sum(resident_bytes(f"/proc/{pid}", "VmHWM") for pid in pids)
            print(f"memory:      {peaks / 1e9:.2f} GB (sum of peaks)")
            print(f"open files:  {files} in the busiest of {len(pids)} processes")
            seen = cluster.snapshot()["partitions"]
            assert [p["replicas"] for p in seen] == [p["replicas"] for p in wanted["partitions"]]
            changed = sum(p["leader"] != p["replicas"][0] or len(p["isr"]) < 3 for p in seen)
            print(f"partitions whose leader or ISR changed on the way: {changed}")
            began = time.monotonic()
            cluster.down()
            print(f"down:        {time.monotonic() - began:.1f} s")


if __name__ == "__main__":
    main()
