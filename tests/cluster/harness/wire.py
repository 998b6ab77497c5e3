"""The pieces of the Kafka protocol that tests write and read by hand."""

import struct


def text(value):
    encoded = value.encode()
    return struct.pack(">h", len(encoded)) + encoded


def write_frame(connection, frame):
    connection.sendall(struct.pack(">i", len(frame)) + frame)


def read_frame(connection):
    """Raises EOFError if the other end hangs up first."""

    def read(count):
        data = bytearray()
        while len(data) < count:
            if not (more := connection.recv(count - len(data))):
                raise EOFError
            data += more
        return bytes(data)

    return read(*struct.unpack(">i", read(4)))


def crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0x82F63B78 if crc & 1 else 0)
    return crc ^ 0xFFFFFFFF


def one_record(producer, epoch=0, sequence=0, timestamp=1, transactional=False):
    """A batch with the record "x"."""
    attributes = 0x10 if transactional else 0
    header = (attributes, 0, timestamp, timestamp, producer, epoch, sequence, 1)
    checked = struct.pack(">hiqqqhii", *header) + b"\x0e\x00\x00\x00\x01\x02x\x00"
    return struct.pack(">qiibI", 0, len(checked) + 9, -1, 2, crc32c(checked)) + checked


def produce_request(topic, batch, transactional_id=None, acks=-1, timeout_ms=30_000):
    """Version 3, to partition 0. The reply's error code follows 18 bytes and the topic."""
    owner = text(transactional_id) if transactional_id else struct.pack(">h", -1)
    head = struct.pack(">hhih", 0, 3, 1, -1) + owner + struct.pack(">hii", acks, timeout_ms, 1)
    return head + text(topic) + struct.pack(">iii", 1, 0, len(batch)) + batch
