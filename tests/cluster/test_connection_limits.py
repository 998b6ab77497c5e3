"""A broker keeps serving a good client, whatever the others send or leave unsent."""

import contextlib
import os
import socket
import struct
from urllib.parse import urlsplit

import pytest
from harness import Client, wait_until
from harness.wire import read_frame, text, write_frame

MIB = 1 << 20
API_VERSIONS = struct.pack(">ihhih", 10, 18, 0, 1, -1)


@pytest.fixture
def dial(cleanup):
    def dialled(address, first_bytes=b""):
        host, port = address.split(":")
        connection = cleanup.enter_context(socket.create_connection((host, int(port)), timeout=60))
        with contextlib.suppress(ConnectionError):
            connection.sendall(first_bytes)
        return connection

    return dialled


def is_answered(connection):
    """False once the broker has closed it."""
    with contextlib.suppress(ConnectionError):
        return connection.recv(MIB) != b""
    return False


under_a_cap = pytest.mark.skipif(
    "TSAN_OPTIONS" in os.environ, reason="TSan's shadow memory exceeds any cap"
)
# Each thread's stack counts too, so they are small.
CAPPED = ["prlimit", f"--data={400 * MIB}", f"--stack={MIB}"]


@under_a_cap
def test_a_long_path_is_not_copied_for_each_partition_moved_there(make_broker, dial):
    connection = dial(make_broker(prefix=CAPPED).start().address)
    count = 30_000
    alter_replica_log_dirs = struct.pack(">hhihi", 34, 1, 1, -1, 1) + text("/" + "x" * 30_000)
    partitions = struct.pack(f">i{count}i", count, *range(count))
    write_frame(connection, alter_replica_log_dirs + struct.pack(">i", 1) + text("t") + partitions)
    assert struct.unpack_from(">i", read_frame(connection), 12 + len(text("t"))) == (count,)


@under_a_cap
def test_a_capped_broker_serves_through_oversized_truncated_and_trickled_requests(
    make_broker, dial
):
    limits = {"queued.max.request.bytes": 64 * MIB, "regent.request.receive.timeout.ms": 2000}
    broker = make_broker(limits, prefix=CAPPED).start()
    client, admin = Client(broker.address), urlsplit(broker.admin_url).netloc
    client.create_topic("t")

    assert not is_answered(dial(broker.address, struct.pack(">i", 101 * MIB)))
    trickling = [dial(broker.address, struct.pack(">i", 100 * MIB) + b"x") for _ in range(200)]
    for _ in range(100):
        dial(admin, b"GET /healthz HTTP/1.1\r\nX")
    large_head = f"POST /v1/topics/create HTTP/1.1\r\nContent-Length: {60 * MIB}\r\n\r\n".encode()
    written = []
    for number in range(5):
        # 1.3 GB in all, none of it ever finished.
        for _ in range(10):
            dial(broker.address, struct.pack(">i", 21 * MIB) + bytes(20 * MIB))
        dial(admin, large_head + bytes(59 * MIB))
        dial(broker.address, API_VERSIONS[:7]).close()
        written.append(str(number) * 100_000)
        client.produce("t", written[-1:])
        assert client.partition("t")["leader"] == 1

    assert client.consume("t") == written
    assert not any(map(is_answered, trickling))
    assert "more than queued.max.request.bytes" in broker.log() or "left out" in broker.log()
    assert broker.stop() == 0


def test_clients_beyond_the_limit_are_refused_and_brokers_are_not(make_broker, dial, tmp_path):
    store = {"regent.metadata.dir": tmp_path / "metadata"}
    broker = make_broker(store | {"max.connections": 3}).start()
    clients = []
    for _ in range(3):
        clients.append(dial(broker.address, API_VERSIONS))
        assert is_answered(clients[-1])
    assert not is_answered(dial(broker.address, API_VERSIONS))
    assert "max.connections" in broker.log()

    silent = [dial(broker.address) for _ in range(200)]
    assert not is_answered(silent[0])
    make_broker(store | {"broker.id": 2}).start()

    clients[0].close()
    wait_until(lambda: is_answered(dial(broker.address, API_VERSIONS)), "a place to come free")


def test_one_address_gets_no_more_than_its_share_and_idle_clients_go(make_broker, dial):
    broker = make_broker({"max.connections.per.ip": 1, "connections.max.idle.ms": 5000}).start()
    first, second = (dial(broker.address, API_VERSIONS) for _ in range(2))
    kept = [each for each in (first, second) if is_answered(each)]
    assert len(kept) == 1
    assert not is_answered(kept[0])
    assert is_answered(dial(broker.address, API_VERSIONS))
