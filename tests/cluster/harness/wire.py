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
