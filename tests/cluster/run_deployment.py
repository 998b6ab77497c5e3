"""Follows docs/deployment.md in three network namespaces, with the package's files.

test_deployment.py runs it inside a sandbox, and gives it a folder.
"""

import json
import os
import re
import signal
import sys
from pathlib import Path

from faults.sandbox import Network
from harness import ROOT, run, wait_until
from harness.package import build_package

IDS = (1, 2, 3)


class Site:
    """The administrator's folder, with a folder in it for each machine."""

    def __init__(self, folder):
        self.dir = folder
        build_package(folder)
        (folder / "bin").mkdir()
        for name in ("apt", "ssh", "sudo", "systemctl"):
            (folder / "bin" / name).symlink_to(ROOT / "tests/cluster/machine_stand_ins.sh")
        network = Network(folder / "namespaces", IDS)
        hosts = "".join(f"{network.host(id)} kafka{id}.example.com\n" for id in IDS)
        (folder / "hosts").write_text(f"127.0.0.1 localhost {os.uname().nodename}\n{hosts}")
        run("mount", "--bind", folder / "hosts", "/etc/hosts")
        for id in IDS:
            self.machine(id).mkdir()
            (self.machine(id) / "net").symlink_to(folder / "namespaces" / str(id))

    def machine(self, id):
        return self.dir / f"kafka{id}"

    def shell(self, script, **options):
        env = {
            "PATH": f"{self.dir}/bin:{self.dir}/root/usr/bin:{os.environ['PATH']}",
            "MACHINES": self.dir,
            "REGENT_COMMAND_CONFIG": self.dir / "admin.properties",
        }
        return run("bash", "-eo", "pipefail", "-c", script, cwd=self.dir, env=env, **options)

    def on_machine(self, id, script):
        script = re.sub(r"/etc/|/var/", rf"{self.machine(id)}\g<0>", script)
        script = script.replace("-g regent ", "").replace("id=1\n", "")
        self.shell(f"ssh kafka{id} bash -es", stdin=f"id={id}\n{script}")

    def starts(self):
        logs = [self.machine(id) / "broker.log" for id in IDS]
        return [log.read_text().count("Kafka Server started") for log in logs]

    def wait_for_brokers(self, live):
        def settled():
            snapshot = json.loads(self.shell("regent snapshot").stdout)
            return not snapshot["stale"] and all(
                set(each["isr"]) == live and each["leader"] in live
                for each in snapshot["partitions"]
            )

        wait_until(settled, f"ISRs of {live}")


def main(folder):
    page = (ROOT / "docs/deployment.md").read_text()
    certificates, zookeeper, broker, admin, shop, roll = re.findall(r"(?s)```sh\n(.*?)```", page)
    site = Site(folder)
    site.shell(certificates)
    for script in (zookeeper, broker):
        for id in IDS:
            site.on_machine(id, script)
    wait_until(lambda: site.starts() == [1, 1, 1], "the brokers to start", timeout=180)

    # How full this machine's disk is, is not the page's fault.
    site.shell(admin.replace("regent doctor", "regent doctor --ignore disk_nearly_full"))
    assert site.shell(shop).stdout == "first order\n"
    site.shell(roll)
    assert site.starts() == [2, 2, 2]

    as_shop = (folder / "admin.properties").read_text().replace("admin", "shop")
    (folder / "shop.properties").write_text(as_shop.replace("ADMIN", "SHOP"))
    site.shell("regent topics --delete --topic orders --command-config shop.properties", code=4)

    (curl,) = re.findall(r"(?m)^curl .*", (ROOT / "docs/security.md").read_text())
    seen = json.loads(site.shell(curl.replace("grafana", "admin:ADMIN-PASSWORD")).stdout)
    assert [broker["id"] for broker in seen["brokers"]] == list(IDS)

    lost = json.loads(site.shell("regent snapshot").stdout)["controller"]
    for server in ("broker", "zookeeper"):
        os.kill(int((site.machine(lost) / f"{server}.pid").read_text()), signal.SIGKILL)
    site.wait_for_brokers(set(IDS) - {lost})
    assert site.shell(shop.replace("kcat", "kcat -E")).stdout == "first order\n" * 2
    print("passed")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
