"""A replica's segment files, read without the code under test. A partition is as in "orders-0"."""

import struct

CODECS = ["none", "gzip", "snappy", "lz4", "zstd"]  # By their numbers in a batch's attributes.


def segment_files(log_dir, partition):
    """Oldest first. `partition` may be a glob."""
    return sorted(log_dir.glob(f"{partition}/*.log"))


def stored_bytes(log_dir, partition):
    """Fails as an assertion if a segment goes meanwhile, so that wait_until() tries again."""
    try:
        return b"".join(file.read_bytes() for file in segment_files(log_dir, partition))
    except FileNotFoundError as error:
        raise AssertionError(f"a segment went while it was read: {error}") from error


def codecs_in(batches):
    """The codec that each record was stored with, from the batch headers."""
    position, codecs = 0, []
    while position < len(batches):
        length, attributes, count = struct.unpack_from(">8xi9xh34xi", batches, position)
        codecs += [CODECS[attributes & 7]] * count
        position += 12 + length
    return codecs
