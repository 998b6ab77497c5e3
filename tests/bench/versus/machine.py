"""What a byte costs this machine at the least: over loopback TCP, and into the page cache."""

import socket
import threading
import time

_CHUNK = bytes(256 << 10)
_CHUNKS = 4000
_GIGABYTES = len(_CHUNK) * _CHUNKS / 1e9


def _over_loopback():
    def drain(connection):
        buffer = bytearray(len(_CHUNK))
        with connection:
            while connection.recv_into(buffer):
                pass

    with socket.create_server(("127.0.0.1", 0)) as server:
        with socket.create_connection(server.getsockname()) as sender:
            reader = threading.Thread(target=drain, args=[server.accept()[0]])
            reader.start()
            for _ in range(_CHUNKS):
                sender.sendall(_CHUNK)
        reader.join()


def _into_page_cache(file):
    with file.open("wb", buffering=0) as sink:
        for _ in range(_CHUNKS):
            sink.write(_CHUNK)


def measure(folder, record):
    """Records CPU seconds for a GB. Three files, as for three replicas."""
    began = time.process_time()
    _over_loopback()
    record("loopback cpu", (time.process_time() - began) / _GIGABYTES)
    files = [folder / f"limit-{copy}" for copy in range(3)]
    began = time.process_time()
    for file in files:
        _into_page_cache(file)
    record("page cache cpu", (time.process_time() - began) / _GIGABYTES / len(files))
    for file in files:
        file.unlink()
