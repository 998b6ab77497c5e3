import contextlib
from pathlib import Path

from harness.client import Client
from harness.ports import Ports
from harness.processes import kill_servers_under


class OwnedCluster(Client):
    """A cluster with a folder and ports of its own. Closing it ends every server in the folder."""

    def __init__(self, folder, env=None):
        super().__init__("", env)
        self.dir = Path(folder).resolve()
        self._cleanup = contextlib.ExitStack()
        self.ports = self._own(Ports())
        self._cleanup.callback(kill_servers_under, self.dir)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        super().close()
        self._cleanup.close()

    def _own(self, part):
        """Returns `part`, which is closed with the cluster: the last one first."""
        self._cleanup.callback(part.close)
        return part
