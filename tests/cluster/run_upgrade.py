#!/usr/bin/python3
"""Rolls a cluster from an earlier release's programs to this build's under load, on each store."""

import argparse
import tempfile
from pathlib import Path

from harness import BIN, Cluster, Ledger, programs, wait_until

# `newest_level` in cluster/model/metadata.h.
NEWEST_LEVEL = 2


class EarlierCluster(Cluster):
    """Its brokers are started by the `regent` in `self.bin`, which runs the broker beside it."""

    def __init__(self, folder, store, earlier):
        self.bin = earlier
        super().__init__(folder, store=store)

    def local(self, action, *words, **options):
        return programs.run(
            self.bin / "regent", "local", action, "--dir", self.dir, *words, **options
        )

    def level(self):
        return self.wait_in_sync().get("feature_level", 1)

    def restart_with(self, folder, broker):
        self.bin = folder
        self.restart(broker)
        self.wait_in_sync()


def roll(folder, store, earlier):
    with EarlierCluster(folder, store, earlier) as cluster:
        cluster.create_topic("orders", partitions=6)
        earlier_level = cluster.level()
        with Ledger(cluster.bootstrap, "orders", partitions=6) as ledger:
            # Until the last broker has changed, one may go back, and either kind may control.
            for release, broker in [(BIN, 1), (BIN, 2), (earlier, 1), (BIN, 3), (earlier, 2)]:
                cluster.restart_with(release, broker)
                cluster.create_topic("passing")
                cluster.regent("topics", "--delete", "--topic", "passing")
                cluster.regent("elect", "--all-topic-partitions", "--wait")
                # A broker without the routes for offsets leaves the tools to its Kafka port.
                url = ("--admin-url", cluster.admin_url(broker))
                offsets = cluster.regent("offsets", "--topic", "orders", *url).stdout
                assert len(offsets.splitlines()) == 6
                ledger.wait_for_more()
                assert cluster.level() == earlier_level
            for broker in (1, 2):
                cluster.restart_with(BIN, broker)
                ledger.wait_for_more()
            wait_until(lambda: cluster.level() == NEWEST_LEVEL, "the newest feature level")

            if earlier_level < NEWEST_LEVEL:
                cluster.stop(3)
                cluster.bin = earlier
                refused = cluster.local("start", "--broker", 3, code=1)
                assert "run the newer release" in refused.stderr, refused.stderr
            else:
                cluster.restart_with(earlier, 3)
                ledger.wait_for_more()
            cluster.restart_with(BIN, 3)
            ledger.wait_for_more()
        ledger.verify()
        print(
            f"{store}: all {len(ledger.acknowledged)} acknowledged records are there; "
            f"the longest wait for one was {ledger.longest_wait:.2f} s"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("earlier", type=Path, help="the bin folder of the earlier release's build")
    earlier = parser.parse_args().earlier.resolve()
    for store in ("embedded", "zookeeper", "quorum"):
        with tempfile.TemporaryDirectory() as folder:
            roll(Path(folder, "cluster"), store, earlier)


if __name__ == "__main__":
    main()
