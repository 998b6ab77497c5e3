"""Fills one of a broker's two real disks, and follows the doctor. It needs faults.sandbox's
namespaces, in which test_log_dir_moves.py runs it with a folder."""

import sys
from pathlib import Path

from faults.sandbox import SmallDisk
from harness import run, wait_until
from reassigning import CRAWL, execute, fill, verify
from staging import paste, wait_for_finding, wait_until_gone
from two_disks import THROTTLE, TwoDiskCluster, holders, plan_with_dirs


def main(folder):
    run("ip", "link", "set", "lo", "up")
    first, second = SmallDisk(folder / "first"), SmallDisk(folder / "second")

    class OnSmallDisks(TwoDiskCluster):
        def log_dirs(self, _broker):
            return [first.path / "data", second.path / "data"]

    with OnSmallDisks(folder / "cluster", 1) as site:
        one, two = site.log_dirs(1)
        site.create_topic("orders", 3)
        execute(site, plan_with_dirs("orders", *[{1: one}] * 3), "--wait")
        values = [fill(site, "orders", partition, 8000) for partition in range(3)]

        # A destination that fills in mid-copy ends the move, and is refused from then on.
        plan = plan_with_dirs("orders", {1: two})
        execute(site, plan, THROTTLE, CRAWL)
        second.fill()
        assert verify(site, plan, "--wait", code=4)["state"] == "mismatch"
        assert "there is no room" in site.log(1) and holders(site, 1, "orders") == [one]
        assert "too full" in execute(site, plan, code=4)["error"]["message"]
        second.free()

        first.fill()
        site.produce("orders", ["x" * 100_000], settings={"message.timeout.ms": 1000}, code=1)
        remedy = wait_for_finding(site, "disk_full")["options"][0]
        assert "--balance disks" in remedy["command"]
        paste(site, remedy)
        wait_until_gone(site, "disk_full")
        for partition, written in enumerate(values):
            site.produce("orders", ["more"], partition)
            found = wait_until(lambda p=partition: site.consume("orders", p), "the records")
            assert found == [*written, "more"]


if __name__ == "__main__":
    main(Path(sys.argv[1]))
