"""Partition logs on real brokers: codecs, time lookups, rolling, damage and flushing."""

import contextlib
import fcntl
import struct

import pytest
from harness import wait_until
from harness.librdkafka import Producer
from harness.segments import CODECS, codecs_in

MEBIBYTE = 1024 * 1024


def flip_byte(path, position):
    with path.open("r+b") as file:
        file.seek(position)
        byte = file.read(1)[0]
        file.seek(position)
        file.write(bytes([byte ^ 0xFF]))


def fill_segments(cluster, topic, assignment):
    """Writes three and a half segments."""
    cluster.create_topic(topic, assignment=assignment, configs={"segment.bytes": MEBIBYTE})
    values = [f"{number:05}".ljust(1000, "x") for number in range(3500)]
    cluster.produce(topic, values, settings={"batch.num.messages": 50})
    return values


def wait_until_identical(cluster, topic, expected):
    wait_until(
        lambda: all(cluster.stored(broker, topic) == expected for broker in (1, 2, 3)),
        "identical replicas",
    )
    cluster.wait_in_sync()


@pytest.mark.parametrize("codec", CODECS)
def test_a_batch_is_stored_in_the_codec_it_came_in(shared_cluster, codec):
    topic = f"codec-{codec}"
    shared_cluster.create_topic(topic, replicas=3)
    values = [f"{number} " + "compressible " * 20 for number in range(200)]
    shared_cluster.produce(topic, values, settings={"compression.codec": codec})
    assert shared_cluster.consume(topic) == values
    assert set(codecs_in(shared_cluster.stored(1, topic))) == {codec}
    wait_until_identical(shared_cluster, topic, shared_cluster.stored(1, topic))


def test_offsets_are_found_by_time(shared_cluster):
    shared_cluster.create_topic("timed", replicas=3)
    producer = Producer(
        {
            "bootstrap.servers": shared_cluster.bootstrap,
            "compression.codec": "lz4",
            "batch.num.messages": 7,
            "enable.idempotence": True,
        }
    )
    for offset in range(1000):
        producer.produce("timed", str(offset) * 20, partition=0, timestamp=10_000 + 10 * offset)
    assert producer.flush(60) == 0

    for time, offset in [(1, 0), (10_000, 0), (15_001, 501), (19_990, 999), (19_991, -1)]:
        answer = shared_cluster.run(
            "kcat", "-b", shared_cluster.bootstrap, "-Q", "-t", f"timed:0:{time}"
        )
        assert answer.stdout.split() == ["timed", "[0]", "offset", str(offset)]


def test_segments_roll_and_are_read_across_a_restart(make_cluster):
    cluster = make_cluster(1)
    values = fill_segments(cluster, "rolled", "1")
    files = cluster.segments(1, "rolled")
    assert len(files) == 4
    for path in files:
        assert path.stat().st_size <= MEBIBYTE
        assert struct.unpack_from(">q", path.read_bytes()) == (int(path.stem),)

    cluster.stop(1)
    index = files[1].with_suffix(".index")
    entries = index.read_bytes()
    index.unlink()
    cluster.start(1)
    assert cluster.consume("rolled") == values
    assert entries and index.read_bytes() == entries
    assert "may have been lost" not in cluster.log(1)


def test_a_torn_tail_is_cut_and_copied_again(cluster):
    values = fill_segments(cluster, "torn", "1:2:3")
    whole = cluster.stored(1, "torn")
    cluster.kill(1)
    with cluster.segments(1, "torn")[-1].open("r+b") as file:
        file.truncate(file.seek(-10, 2))
    cluster.start(1)
    assert "records may have been lost since the last start: torn-0 ends at" in cluster.log(1)
    wait_until_identical(cluster, "torn", whole)
    assert cluster.consume("torn") == values


@pytest.mark.parametrize("when", ["stopped", "running"])
def test_a_leader_damaged_in_mid_log_copies_from_a_healthy_replica(cluster, when):
    values = fill_segments(cluster, "damaged", "1:2:3")
    whole = cluster.stored(1, "damaged")
    if when == "stopped":
        cluster.stop(1)
    flip_byte(cluster.segments(1, "damaged")[1], MEBIBYTE // 2)
    if when == "stopped":
        cluster.start(1)
        cluster.wait_in_sync()
        cluster.regent("elect", "--election-type", "preferred", "--all-topic-partitions")
    cluster.wait_for_partition("damaged", leader=1)

    assert cluster.consume("damaged") == values
    wait_until_identical(cluster, "damaged", whole)
    assert "is damaged at offset" in cluster.log(1)


def awaits_writeback(path):
    """Whether the file system has yet to give some of the file a place on disk (FIEMAP)."""
    fiemap, delayed_allocation, room = 0xC020660B, 0x4, 64
    request = bytearray(struct.pack("=QQIIII", 0, 2**63, 0, 0, room, 0) + bytes(56 * room))
    with path.open("rb") as file, contextlib.suppress(OSError):
        fcntl.ioctl(file, fiemap, request)
    extents = struct.iter_unpack("=40xI12x", request[32:])
    return any(flags & delayed_allocation for (flags,) in extents)


def test_with_flush_messages_an_acknowledged_record_is_on_every_disk(shared_cluster, tmp_path):
    (tmp_path / "probe").write_bytes(bytes(8192))
    if not awaits_writeback(tmp_path / "probe"):
        pytest.skip("this file system does not show what is unsynced")
    shared_cluster.create_topic("flushed", replicas=3, configs={"flush.messages": 1})
    folders = [shared_cluster.log_dir(broker) / "flushed-0" for broker in (1, 2, 3)]
    producer = Producer({"bootstrap.servers": shared_cluster.bootstrap, "acks": "all"})
    for count in range(1, 21):
        producer.produce("flushed", bytes(8192), partition=0)
        assert producer.flush(60) == 0
        for folder in folders:
            segment = folder / f"{0:020}.log"
            assert segment.stat().st_size > count * 8192
            assert not awaits_writeback(segment)
