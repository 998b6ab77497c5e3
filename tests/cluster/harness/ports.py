import random
import socket

# Below the kernel's range for outgoing connections, and below the ports that `regent local` picks.
_BLOCKS = range(11_000, 20_000, 50)


class Ports:
    """Consecutive free ports that no other test process on this machine will be given.

    The block's first port stays bound as its lock, so a killed test run leaves nothing behind.
    """

    COUNT = _BLOCKS.step - 1

    def __init__(self, blocks=_BLOCKS):
        for start in random.sample(blocks, len(blocks)):
            self._lock = socket.socket()
            self.base = start + 1
            self._taken = 0
            if _binds(self._lock, start) and all(map(_is_free, self._all())):
                return
            self._lock.close()
        raise AssertionError("no block of ports is free")

    def take(self, count=1):
        """The first of `count` consecutive ports that have not been handed out."""
        first = self.base + self._taken
        self._taken += count
        assert self._taken <= self.COUNT, "this block of ports is used up"
        return first

    def close(self):
        self._lock.close()

    def _all(self):
        return range(self.base, self.base + self.COUNT)


def _binds(sock, port):
    try:
        sock.bind(("127.0.0.1", port))
    except OSError:
        return False
    return True


def _is_free(port):
    with socket.socket() as sock:
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        return _binds(sock, port)
