"""Every version opens whole what earlier ones stored, and refuses what later ones did."""

import contextlib
import json
import re
import tarfile

import pytest
from stored_cluster import FIXTURES, StoredCluster

ARCHIVES = sorted(path.name for path in FIXTURES.glob("formats-*.tar.gz"))


@pytest.fixture
def unpack(tmp_path, cleanup):
    def unpacked(archive):
        with tarfile.open(FIXTURES / archive) as tar:
            tar.extractall(tmp_path)
        store = archive.removesuffix(".tar.gz").split("-")[-1]
        return cleanup.enter_context(contextlib.closing(StoredCluster(tmp_path, store)))

    return unpacked


def kept(old, new):
    """Whether `new` still says all that `old` did. Later versions may add keys."""
    if isinstance(old, dict):
        return isinstance(new, dict) and all(key in new and kept(old[key], new[key]) for key in old)
    return old == new


def read_lines(cluster, topic, start, layout):
    words = ["-C", "-t", topic, "-o", start, "-e", "-q", "-Z", "-f", layout + r"\n"]
    words += ["-X", "check.crcs=true", "-X", "fetch.wait.max.ms=10"]
    return cluster.run("kcat", "-b", cluster.bootstrap, *words).stdout.splitlines()


def read_orders(cluster, start):
    lines = read_lines(cluster, "orders", start, "%T|%k|%s|%h")
    return [[int(time), *rest] for time, *rest in (line.split("|") for line in lines)]


def files_under(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("archive", ARCHIVES)
def test_a_stored_cluster_opens_whole(unpack, archive):
    cluster = unpack(archive)
    expected = json.loads((cluster.dir / "expected.json").read_text())
    cluster.up()
    snapshot = cluster.wait_in_sync()

    assert snapshot["cluster_id"] == expected["cluster_id"]
    assert kept(expected["configs"], snapshot["configs"])
    topics = {each["name"]: each for each in snapshot["topics"]}
    assert topics["orders"]["configs"] == expected["topic_configs"]
    assert {p["topic"]: p["replicas"] for p in snapshot["partitions"]} == expected["replicas"]
    events = cluster.json("history")["events"]
    for name, found in [("jobs", snapshot["jobs"]), ("events", events)]:
        assert expected[name]
        assert [old for old in expected[name] if not any(kept(old, new) for new in found)] == []

    records = expected["records"]
    assert read_orders(cluster, "beginning") == records
    assert read_orders(cluster, f"s@{records[123][0]}") == records[123:]
    assert [[offset, value] for _, offset, value in cluster.records("trimmed")] == expected[
        "trimmed"
    ]
    assert read_lines(cluster, "compacted", "beginning", "%o %k %s") == expected["compacted"]
    cluster.produce("moved", ["after the upgrade"])
    assert cluster.consume("moved") == ["before the move", "after the upgrade"]
    if expected.get("deleted"):
        cluster.regent("topics", "--undelete", "--topic", "deleted")
        assert cluster.consume("deleted") == expected["deleted"]
    for broker in cluster.brokers.values():
        assert not re.search("may have been lost|damaged", broker.log())
        assert [path for path in broker.log_dir.iterdir() if path.stat().st_mode & 0o077] == []


@pytest.mark.parametrize(
    ("pattern", "old", "new"),
    [
        ("broker-1/data/regent.identity", b"version=1", b"version=9"),
        ("broker-1/data/regent.notes", b"RGNTNOTE\0\0\0\1", b"RGNTNOTE\0\0\0\x09"),
        ("broker-1/data/orders-0/partition.metadata", b"version: 0", b"version: 9"),
        ("metadata/identity", b"regent-metadata 1", b"regent-metadata 9"),
        ("metadata/commits/*", b"regent-metadata 1", b"regent-metadata 9"),
    ],
    ids=["identity", "notes", "partition", "store", "commit"],
)
def test_a_newer_format_is_refused_by_name(unpack, pattern, old, new):
    cluster = unpack("formats-1-embedded.tar.gz")
    path = max(cluster.dir.glob(pattern))
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new))
    broker = cluster.brokers[1]
    before = files_under(broker.log_dir / "orders-0"), files_under(cluster.dir / "metadata")

    broker.start(wait=False)
    assert broker.wait_for_exit() != 0
    assert re.search(f"{re.escape(path.name)}.* format version 9", broker.log())
    assert (
        files_under(broker.log_dir / "orders-0"),
        files_under(cluster.dir / "metadata"),
    ) == before
