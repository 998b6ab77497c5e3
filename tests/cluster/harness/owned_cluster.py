from pathlib import Path

from harness.client import Client
from harness.ports import Ports
from harness.processes import kill_servers_under


class OwnedCluster(Client):
    """A cluster with a folder and ports of its own. Closing it ends every server in the folder."""

    def __init__(self, folder, env=None):
        super().__init__("", env)
        self.dir = Path(folder).resolve()
        self.ports = Ports()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        super().close()
        kill_servers_under(self.dir)
        self.ports.close()
