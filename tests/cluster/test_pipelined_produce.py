"""What a batch is told when the one before it on the connection was refused."""

import socket
import struct

from harness.waiting import DEADLINE

NONE, NOT_ENOUGH_REPLICAS, OUT_OF_ORDER = 0, 19, 45
TOPIC = b"orders"


def crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0x82F63B78 if crc & 1 else 0)
    return crc ^ 0xFFFFFFFF


def produce(connection, sequence):
    """Sends the record "x" from producer 7 in a version 3 request. Returns the error code."""
    record = b"\x0e\x00\x00\x00\x01\x02x\x00"
    checked = struct.pack(">hiqqqhii", 0, 0, 1, 1, 7, 0, sequence, 1) + record
    batch = struct.pack(">qiibI", 0, len(checked) + 9, -1, 2, crc32c(checked)) + checked
    request = struct.pack(">hhihhhiih", 0, 3, 1, -1, -1, -1, 30_000, 1, len(TOPIC)) + TOPIC
    request += struct.pack(">iii", 1, 0, len(batch)) + batch
    connection.sendall(struct.pack(">i", len(request)) + request)
    with connection.makefile("rb") as reader:
        response = reader.read(int.from_bytes(reader.read(4), "big"))
    return struct.unpack_from(">h", response, 18 + len(TOPIC))[0]


def test_a_gap_that_the_broker_caused_is_retriable_and_a_real_one_is_not(cluster):
    cluster.create_topic("orders", assignment="1:2")
    cluster.produce("orders", ["first"])
    host, port = cluster.address(1).split(":")
    with socket.create_connection((host, int(port)), timeout=DEADLINE) as connection:
        assert produce(connection, 0) == NONE
        cluster.stop(2)
        cluster.wait_for_partition("orders", isr={1})
        assert produce(connection, 1) == NOT_ENOUGH_REPLICAS

        cluster.start(2)
        cluster.produce("orders", ["writable again"])
        assert [produce(connection, behind) for behind in (2, 3, 4, 5)] == [NOT_ENOUGH_REPLICAS] * 4
        assert produce(connection, 2) == OUT_OF_ORDER
        assert [produce(connection, retried) for retried in (1, 2)] == [NONE, NONE]
    assert cluster.consume("orders") == ["first", "x", "writable again", "x", "x"]
