import collections
import contextlib
import socket
import struct
import threading
import time
from dataclasses import dataclass

from harness.wire import read_frame, write_frame

METADATA = 3
API_VERSIONS = 18
_NAME_BROKERS = {METADATA, 10, 60}  # and FindCoordinator, DescribeCluster


@dataclass
class Request:
    key: int
    version: int
    frame: bytes
    connection: int
    time: float
    port: int  # The broker's own.


class KafkaProxy:
    """Stands before each of a cluster's Kafka ports, and records what is sent.

    Replies name the proxy's ports in place of the brokers', so a client cannot get past it.
    `handlers` has, by API key, functions of the Request and of a function that forwards it. Both
    give the reply without its correlation id; None hangs up.
    """

    def __init__(self, addresses):
        self.requests = []
        self.handlers = {}
        self._sockets = []
        self._ports = {}
        for address in addresses:
            listener = socket.create_server(("127.0.0.1", 0))
            port = int(address.rpartition(":")[2])
            self._sockets.append(listener)
            self._ports[port] = listener.getsockname()[1]
            threading.Thread(target=self._accept, args=[listener, port], daemon=True).start()
        self.bootstrap = ",".join(f"127.0.0.1:{port}" for port in self._ports.values())

    def close(self):
        for each in self._sockets:
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()

    def sent(self, key):
        return [request for request in self.requests if request.key == key]

    def limit_versions(self, ranges):
        """Offers only these (lowest, highest) versions of some APIs. None takes one away."""

        def limited(request, forward):
            if request.version > 0:  # Only version 0 is used to agree on versions.
                return forward()
            offered = {key: both for key, *both in struct.iter_unpack(">hhh", forward()[6:])}
            rows = [
                struct.pack(">hhh", key, *both) for key, both in (offered | ranges).items() if both
            ]
            return struct.pack(">hi", 0, len(rows)) + b"".join(rows)

        self.handlers[API_VERSIONS] = limited

    def lag_metadata(self, readings=1):
        """Answers a Metadata request as it was answered that many times before, or at first."""
        replies = collections.defaultdict(lambda: collections.deque(maxlen=readings + 1))

        def lagging(request, forward):
            recent = replies[request.version, request.frame[8:]]
            recent.append(forward())
            return recent[0]

        self.handlers[METADATA] = lagging

    def _accept(self, listener, port):
        with contextlib.suppress(OSError):
            while True:
                client = listener.accept()[0]
                self._sockets.append(client)
                threading.Thread(target=self._relay, args=[client, port], daemon=True).start()

    def _relay(self, client, port):
        with (
            contextlib.suppress(OSError, EOFError),
            client,
            socket.create_connection(("127.0.0.1", port)) as broker,
        ):
            while True:
                frame = read_frame(client)
                key, version = struct.unpack_from(">hh", frame)
                request = Request(key, version, frame, id(client), time.monotonic(), port)
                self.requests.append(request)
                handler = self.handlers.get(key, lambda _, forward: forward())
                reply = handler(request, lambda asked=request: self._forward(broker, asked))
                if reply is None:
                    return
                write_frame(client, frame[4:8] + reply)

    def _forward(self, broker, request):
        write_frame(broker, request.frame)
        reply = read_frame(broker)[4:]
        if request.key in _NAME_BROKERS:
            for real, own in self._ports.items():
                reply = reply.replace(_endpoint(real), _endpoint(own))
        return reply


def _endpoint(port):
    return b"127.0.0.1" + struct.pack(">i", port)
