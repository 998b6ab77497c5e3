"""A small cluster kept in tests/fixtures as some version stored it.

Run this file with the next number to add today's formats, once for each store or for those
that are named after it.
"""

import json
import sys
import tarfile
import tempfile

from harness import PATIENT, ROOT, ZooKeeper, wait_until
from harness.handmade_cluster import HandmadeCluster
from harness.librdkafka import Producer
from harness.ports import Ports
from harness.segments import CODECS

FIXTURES = ROOT / "tests" / "fixtures"
QUORUM_PORTS = 10_950  # A quorum stores its voters' addresses, so they can never change.
CENTURY_MS = 100 * 365 * 24 * 3600 * 1000  # What would expire is to outlast the tests.
TOPIC_CONFIGS = {"segment.bytes": "4096", "index.interval.bytes": "512"}
COMPACTED_CONFIGS = {
    "cleanup.policy": "compact",
    "max.compaction.lag.ms": 200,
    "delete.retention.ms": CENTURY_MS,
}
CLUSTER_CONFIGS = {"message.max.bytes": "500000"}


class StoredCluster(HandmadeCluster):
    """Two brokers and their store, on whatever `folder` holds."""

    def __init__(self, folder, store):
        super().__init__(folder)
        self.zookeeper = None
        settings = PATIENT | {"log.dirs": "data", "log.retention.ms": -1}
        settings["log.cleaner.backoff.ms"] = 100
        settings["regent.deleted.topic.retention.ms"] = CENTURY_MS
        if store == "zookeeper":
            self.zookeeper = self._own(ZooKeeper(self.dir / "zookeeper", self.ports.take()))
            settings["zookeeper.connect"] = f"{self.zookeeper.address}/regent"
        elif store == "embedded":
            settings["regent.metadata.dir"] = "../metadata"
        if store == "quorum":
            self.ports = self._own(wait_until(lambda: Ports([QUORUM_PORTS]), "the voters' ports"))
        ports = {broker: self.ports.take(2) for broker in (1, 2)}
        if store == "quorum":
            voters = (f"{broker}@127.0.0.1:{port}" for broker, port in ports.items())
            settings["controller.quorum.voters"] = ",".join(voters)
        for broker, port in ports.items():
            self._add(broker, port, settings)
        self._point_at_brokers()

    def up(self):
        if self.zookeeper:
            self.zookeeper.start()
        super().up()


def write_records(cluster):
    """Returns them as [timestamp, key, value, header], in order."""
    records = []
    for codec in CODECS:
        producer = Producer(
            {
                "bootstrap.servers": cluster.bootstrap,
                "compression.codec": codec,
                "enable.idempotence": True,
                "batch.num.messages": 5,
            }
        )
        for _ in range(50):
            time, key = 1_700_000_000_000 + 1000 * len(records), f"key-{len(records)}"
            value = f"{codec} record {len(records)} " * 5
            producer.produce("orders", value, key, 0, timestamp=time, headers={"codec": codec})
            records.append([time, key, value, f"codec={codec}"])
        assert producer.flush(60) == 0
        if codec == "snappy":
            swap_replicas(cluster)
    return records


def swap_replicas(cluster):
    """Leaves a finished job, a copied log, and a second leader epoch in "orders"."""
    cluster.produce("moved", ["before the move"])
    moves = {"orders": [2, 1], "moved": [2]}
    plan = [{"topic": topic, "partition": 0, "replicas": to} for topic, to in moves.items()]
    cluster.regent(
        *("reassign", "--execute", "--wait", "--reassignment-json-file", "-"),
        *("--save-rollback", cluster.dir / "rollback.json"),
        stdin=json.dumps({"version": 1, "partitions": plan}),
    )
    cluster.wait_for_partition("orders", leader=2)


def replica_files(cluster, topic, pattern):
    return [sorted((b.log_dir / f"{topic}-0").glob(pattern)) for b in cluster.brokers.values()]


def write_trimmed(cluster):
    """Leaves a log that has lost two segments, and starts inside the next."""
    cluster.create_topic("trimmed", assignment="1:2", configs={"segment.bytes": 1000})
    values = [f"{number:0200}" for number in range(12)]
    for value in values:  # A batch each, and three to a segment.
        cluster.produce("trimmed", [value])
    cut = {"version": 1, "partitions": [{"topic": "trimmed", "partition": 0, "offset": 7}]}
    cluster.regent("delete-records", "--offset-json-file", "-", "--yes", stdin=json.dumps(cut))
    wait_until(
        lambda: all(int(logs[0].stem) == 6 for logs in replica_files(cluster, "trimmed", "*.log")),
        "the first segments to go",
    )
    return list(enumerate(values))[7:]


def write_compacted(cluster):
    """Leaves a filler batch, a thinned one, a producer's empty one and a marked tombstone."""
    cluster.create_topic("compacted", assignment="1:2", configs=COMPACTED_CONFIGS)
    settings = {"bootstrap.servers": cluster.bootstrap, "linger.ms": 100}
    for idempotent, batch in [
        (False, [("changed", "first")]),
        (False, [("kept", "only"), ("deleted", "doomed")]),
        (True, [("changed", "second")]),
        (True, [("changed", "third"), ("deleted", None)]),
    ]:
        producer = Producer(settings | {"enable.idempotence": idempotent})
        for key, value in batch:
            producer.produce("compacted", value, key, 0)
        assert producer.flush(60) == 0
    wait_until(lambda: all(replica_files(cluster, "compacted", "*6.compacted")), "the compaction")
    return ["1 kept only", "4 changed third", "5 deleted NULL"]


def write_deleted(cluster):
    """Leaves a topic that can be brought back, where the brokers keep those."""
    if "undelete" not in cluster.snapshot()["capabilities"]:
        return []
    cluster.create_topic("deleted", assignment="1:2")
    cluster.produce("deleted", ["regretted"])
    cluster.regent("topics", "--delete", "--topic", "deleted", "--yes")
    return ["regretted"]


def fill(cluster):
    """Returns what every later version must find."""
    cluster.create_topic("orders", assignment="1:2", configs=TOPIC_CONFIGS)
    cluster.create_topic("moved", assignment="1")
    for key, value in CLUSTER_CONFIGS.items():
        words = ["--entity-type", "brokers", "--entity-default", "--add-config", f"{key}={value}"]
        cluster.regent("configs", "--alter", *words)
    records = write_records(cluster)
    trimmed, compacted = write_trimmed(cluster), write_compacted(cluster)
    deleted = write_deleted(cluster)
    wait_until(lambda: not (cluster.brokers[1].log_dir / "moved-0").exists(), "the old copy to go")
    snapshot = cluster.snapshot()
    return {
        "cluster_id": snapshot["cluster_id"],
        "configs": CLUSTER_CONFIGS,
        "topic_configs": TOPIC_CONFIGS,
        "replicas": {each["topic"]: each["replicas"] for each in snapshot["partitions"]},
        "records": records,
        "trimmed": trimmed,
        "compacted": compacted,
        "deleted": deleted,
        "jobs": snapshot["jobs"],
        "events": cluster.json("history")["events"],
    }


def pack(folder, archive):
    def anonymous(entry):
        entry.uid = entry.gid = 0
        entry.uname = entry.gname = ""
        return None if entry.name.endswith("regent.reserve") else entry

    # ZooKeeper pads its log with 64 MiB of zeros.
    for log in folder.glob("zookeeper/data/*/log.*"):
        log.write_bytes(log.read_bytes().rstrip(b"\0") + bytes(64))
    with tarfile.open(archive, "x:gz") as tar:
        for path in sorted([*folder.glob("*/data"), *folder.glob("metadata")]):
            tar.add(path, path.relative_to(folder), filter=anonymous)
        tar.add(folder / "expected.json", "expected.json", filter=anonymous)


def add_fixture(number, store):
    with tempfile.TemporaryDirectory() as folder:
        with StoredCluster(folder, store) as cluster:
            (cluster.dir / "expected.json").write_text(json.dumps(fill(cluster), indent=1))
            for broker in cluster.brokers.values():
                assert broker.stop() == 0
        pack(cluster.dir, FIXTURES / f"formats-{number}-{store}.tar.gz")


if __name__ == "__main__":
    for kind in sys.argv[2:] or ("embedded", "zookeeper", "quorum"):
        add_fixture(int(sys.argv[1]), kind)
