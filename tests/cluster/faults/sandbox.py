"""Namespaces of the run's own, in which it may mount disks and cut links."""

import contextlib
import functools
import os
import shutil
import subprocess
from pathlib import Path

from harness import run

# The run is process 1 of its own pid namespace, so nothing outlives it however it ends.
_UNSHARE = ["unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
_TOOLS = ("unshare", "nsenter", "mount", "ip", "nft")
_TRIAL = "mount -t tmpfs trial /mnt && ip link add trial type veth && nft add table inet trial"


@functools.cache
def entrance():
    """(command prefix that enters a new sandbox, None), or (None, why there is none)."""
    os.environ["PATH"] += ":/usr/sbin"  # Where nft is, and an ordinary user does not look.
    missing = [tool for tool in _TOOLS if not shutil.which(tool)]
    if missing:
        return None, f"not on the PATH: {', '.join(missing)}"
    for prefix in (_UNSHARE, [*_UNSHARE, "--map-root-user"]):
        trial = subprocess.run([*prefix, "sh", "-c", _TRIAL], capture_output=True, text=True)
        if trial.returncode == 0:
            return prefix, None
    return None, f"namespaces may not be created here: {trial.stderr.strip()}"


class Network:
    """A bridge for the clients and ZooKeeper, and a namespace for each broker."""

    HUB = "10.77.0.254"

    def __init__(self, folder, brokers):
        self._folder = Path(folder)
        self._folder.mkdir()
        self._filtered = set()
        _ip([], "link set lo up", "link add hub up type bridge", f"addr add {self.HUB}/24 dev hub")
        for broker in brokers:
            namespace = self._folder / str(broker)
            namespace.touch()
            run("unshare", f"--net={namespace}", "true")
            link = f"broker{broker}"
            _ip([], f"link add {link} up master hub type veth peer name eth0 netns {namespace}")
            address = f"addr add {self.host(broker)}/24 dev eth0"
            _ip(self.prefix(broker), "link set lo up", "link set eth0 up", address)

    def close(self):
        run("umount", *self._folder.iterdir())

    def host(self, broker):
        return f"10.77.0.{broker}"

    def prefix(self, broker):
        return ["nsenter", f"--net={self._folder / str(broker)}"]

    def drop(self, source, target):
        """Silently drops the packets of one broker to another."""
        self._filter(target, f"ip saddr {self.host(source)}")

    def drop_from_ports(self, ports, target):
        self._filter(target, f"ip saddr {self.HUB} tcp sport {{ {', '.join(map(str, ports))} }}")

    def heal(self):
        while self._filtered:
            run(*self.prefix(self._filtered.pop()), "nft", "delete table inet cuts")

    def _filter(self, broker, match):
        chain = f"chain in {{ type filter hook input priority 0; {match} drop; }}"
        run(*self.prefix(broker), "nft", f"table inet cuts {{ {chain}; }}")
        self._filtered.add(broker)


class SmallDisk:
    """A tmpfs that can be filled."""

    # Enough for about two hours of writes.
    _SIZE = "256m"

    def __init__(self, path):
        self.path = Path(path)
        self.path.mkdir(parents=True, exist_ok=True)
        self._ballast = self.path / "ballast"
        run("mount", "-t", "tmpfs", "-o", f"size={self._SIZE}", "small", self.path)

    def fill(self):
        """What the broker frees afterwards, such as its reserve, stays free."""
        with self._ballast.open("wb", buffering=0) as ballast, contextlib.suppress(OSError):
            # In one step as far as the broker's own writes allow, then page by page.
            bulk = shutil.disk_usage(self.path).free - 1024 * 1024
            os.posix_fallocate(ballast.fileno(), 0, bulk)
            ballast.seek(bulk)
            while shutil.disk_usage(self.path).free:
                ballast.write(bytes(4096))

    def free(self):
        self._ballast.unlink()

    def unmount(self):
        run("umount", "--lazy", self.path)


def _ip(prefix, *commands):
    run(*prefix, "ip", "-batch", "-", stdin="\n".join(commands) + "\n")
