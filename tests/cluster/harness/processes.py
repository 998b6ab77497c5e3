import contextlib
import os
import signal
from pathlib import Path

from harness.waiting import wait_until


def is_running(pid):
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return False
    # The first thread can be a zombie while the others still hold the files.
    state, threads = fields[0], int(fields[17])
    return state not in "ZX" or threads > 1


def servers_under(folder):
    """The pids of the brokers and ZooKeepers whose configuration file lies under `folder`."""
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            words = (entry / "cmdline").read_text(errors="replace").split("\0")
            if Path(words[0]).name not in ("regent-broker", "java"):
                continue
            files = [word for word in words if word.endswith((".properties", "zoo.cfg"))]
            if any(((entry / "cwd").readlink() / file).is_relative_to(folder) for file in files):
                found.append(int(entry.name))
    return found


def kill_servers_under(folder):
    """Does not rely on the code under test, so that a failed test leaves nothing running."""
    pids = servers_under(folder)
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    wait_until(lambda: not any(map(is_running, pids)), "killed servers to end")
