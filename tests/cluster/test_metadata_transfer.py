"""regent metadata export and import: moves between stores, and restores from a backup."""

import contextlib
import json
import shutil

import pytest
from browsing import Browser
from harness import PATIENT, Client, Ledger, regent, wait_until
from harness.servers import start_together

BROKERS = (1, 2, 3)


class Movable(Client):
    """Three brokers whose files can be pointed at any store."""

    def __init__(self, make_broker, folder):
        self.dir = folder
        self.file = folder / "cluster.metadata"
        settings = PATIENT | {"default.replication.factor": 3, "min.insync.replicas": 2}
        self.servers = {n: make_broker(settings | {"broker.id": n}) for n in BROKERS}
        self._files = {n: each.properties.read_text() for n, each in self.servers.items()}
        super().__init__(",".join(each.address for each in self.servers.values()))

    def use(self, key, value):
        for broker, server in self.servers.items():
            server.properties.write_text(f"{self._files[broker]}{key}={value}\n")

    def use_embedded(self, name):
        self.use("regent.metadata.dir", self.dir / name)

    def use_quorum(self):
        voters = ",".join(f"{n}@{each.address}" for n, each in self.servers.items())
        self.use("controller.quorum.voters", voters)

    def start(self):
        start_together(self.servers.values())
        self.wait_in_sync()

    def stop(self):
        for server in self.servers.values():
            server.process.terminate()
        assert [each.wait_for_exit() for each in self.servers.values()] == [0, 0, 0]

    def kill(self):
        for server in self.servers.values():
            server.kill()

    def transfer(self, action, *words, brokers=BROKERS, code=0):
        configs = [word for n in brokers for word in ("--config", self.servers[n].properties)]
        return self.json("metadata", action, "--file", self.file, *configs, *words, code=code)

    def values(self):
        """The export's keys and values."""
        return dict(line.split(" ", 1) for line in self.file.read_text().splitlines()[2:])


@pytest.fixture
def movable(make_broker, tmp_path):
    return Movable(make_broker, tmp_path)


def test_a_ledger_survives_the_move_from_embedded_to_zookeeper_to_quorum(movable, zookeeper):
    movable.use_embedded("first")
    movable.start()
    movable.create_topic("ledger", partitions=3, configs={"segment.bytes": 65536})
    before = movable.snapshot()
    epochs = []
    moves = [
        ("zookeeper", lambda: movable.use("zookeeper.connect", f"{zookeeper.address}/moved")),
        ("quorum", movable.use_quorum),
        ("embedded", lambda: movable.use_embedded("last")),
    ]
    # One producer writes throughout, and retries across each stop.
    with Ledger(movable.bootstrap, "ledger", partitions=3, rate=50) as ledger:
        for kind, repoint in moves:
            assert "running" in movable.transfer("export", code=4)["error"]["message"]
            movable.stop()
            exported = movable.transfer("export")
            assert exported["final"] and exported["cluster_id"] == before["cluster_id"]
            epochs.append(exported["controller_epoch"])
            assert "only an empty store" in movable.transfer("import", code=4)["error"]["message"]

            repoint()
            values = movable.values()
            movable.transfer("import", "--dry-run")
            assert not movable.transfer("import")["outdated"]
            movable.transfer("import", code=4)
            assert movable.transfer("export")["controller_epoch"] >= epochs[-1]
            imported = movable.values()
            old, new = (json.loads(each.pop("/cluster/id")) for each in (values, imported))
            assert new.pop("imported_at") != old.pop("imported_at", None), "no store was retired"
            assert (new, imported) == (old, values), "the import changed something else"

            movable.start()
            assert movable.snapshot()["store"]["kind"] == kind
            ledger.wait_for_more(5)
    ledger.verify()

    after = movable.snapshot()
    assert epochs == sorted(set(epochs))
    assert (after["cluster_id"], after["topics"]) == (before["cluster_id"], before["topics"])
    for old, new in zip(before["partitions"], after["partitions"], strict=True):
        assert new["leader_epoch"] >= old["leader_epoch"]
    assert not any(each["possible_loss"] for each in movable.json("history")["events"])


def test_a_backup_restores_a_cluster_that_has_moved_on(movable):
    movable.use_embedded("lost")
    movable.start()
    movable.create_topic("orders", assignment="1:2:3")
    assert not movable.transfer("export", brokers=())["final"]
    # Broker 1, the leader in the backup, misses what comes next.
    movable.servers[1].kill()
    movable.wait_for_partition("orders", leader=2)
    movable.produce("orders", ["after the backup"])
    movable.create_topic("newer", assignment="2")
    movable.produce("newer", ["doomed"])
    epoch = movable.partition("orders")["leader_epoch"]

    movable.use_quorum()
    assert "is running" in movable.transfer("import", code=4)["error"]["message"]
    movable.kill()
    refused = movable.transfer("import", code=4)
    assert refused["error"]["code"] == "confirmation_required"
    assert refused["deletes"] == [str(movable.servers[2].log_dir / "newer-0")]
    assert movable.transfer("import", "--yes")["outdated"]
    movable.start()
    assert movable.consume("orders") == ["after the backup"]
    assert movable.partition("orders")["leader_epoch"] > epoch
    movable.produce("orders", ["after the restore"])
    history = movable.regent("history").stdout
    assert "metadata restored from an export" in history
    assert "controller none -> none" not in history

    with contextlib.closing(Browser(movable.dir / "browser")) as page:
        page.open(movable.servers[1].admin_url)
        page.wait_for("#timeline", "Cluster: metadata restored from an export of")


def test_partitions_newer_than_a_final_export_are_not_deleted_unasked(movable):
    movable.use_embedded("first")
    movable.start()
    for server in movable.servers.values():
        server.pause()
    assert movable.transfer("export")["final"]
    for server in movable.servers.values():
        server.resume()
    movable.wait_for_broker(2, "live")
    movable.create_topic("newer", assignment="2")
    movable.produce("newer", ["kept"])
    movable.kill()

    movable.use_embedded("second")
    refused = movable.transfer("import", code=4)
    assert refused["error"]["code"] == "confirmation_required"
    assert refused["deletes"] == [str(movable.servers[2].log_dir / "newer-0")]


def test_a_final_export_is_outdated_once_a_broker_has_run_again(movable):
    movable.use_embedded("first")
    movable.start()
    movable.stop()
    movable.transfer("export")
    movable.start()
    movable.stop()
    movable.use_embedded("second")
    assert movable.transfer("import", "--dry-run")["outdated"]
    assert not (movable.dir / "second").exists()


def test_one_surviving_voter_founds_a_new_quorum(movable):
    movable.use_quorum()
    movable.start()
    movable.create_topic("orders", assignment="1:2:3")
    movable.produce("orders", ["kept"])
    wait_until(lambda: {v["lag"] for v in movable.json("quorum", "status")["voters"]} == {0})
    movable.kill()
    for broker in (1, 2):
        shutil.rmtree(movable.servers[broker].log_dir)
    assert "reads only 3" in movable.transfer("export", code=4)["error"]["message"]
    assert not movable.transfer("export", "--force")["final"]

    (movable.servers[3].log_dir / "regent-quorum").rename(movable.dir / "old-quorum")
    movable.transfer("import", "--yes")
    movable.start()
    assert movable.consume("orders") == ["kept"]


def test_an_interrupted_import_starts_no_broker_and_can_be_run_again(movable):
    movable.use_embedded("first")
    movable.start()
    movable.create_topic("orders", partitions=2)
    movable.stop()
    movable.transfer("export")
    movable.use_embedded("second")
    movable.transfer("import")
    # What a kill would have left: the seat and the marker, without the keys and the resignation.
    for commit in sorted((movable.dir / "second" / "commits").iterdir())[2:]:
        commit.unlink()

    server = movable.servers[1].start(wait=False)
    assert server.wait_for_exit() == 1
    assert "an import that did not finish" in server.log()
    assert not movable.transfer("import")["outdated"]
    movable.start()
    assert len(movable.partitions("orders")) == 2


def test_a_bad_export_or_the_wrong_disks_change_nothing(movable, make_broker):
    movable.use_embedded("first")
    assert movable.transfer("export", code=2)["error"]["code"] == "not_found"
    assert not (movable.dir / "first").exists()
    movable.start()
    movable.stop()
    movable.transfer("export")
    whole = movable.file.read_text()

    stranger = make_broker().start()
    stranger.stop()
    words = ["metadata", "import", "--file", movable.file, "--config", stranger.properties]
    assert "belongs to cluster" in regent(*words, code=4).stderr

    movable.use_embedded("second")
    movable.transfer("import", "--expect-cluster-id", "another", code=4)
    for text, code, complaint in [
        (whole[: len(whole) // 2], 2, "cut short"),
        (whole.replace("regent-export 1", "regent-export 2"), 1, "format version 2"),
        (json.dumps({"version": 1}), 2, "was not written by"),
    ]:
        movable.file.write_text(text)
        assert complaint in movable.transfer("import", code=code)["error"]["message"]
    assert not (movable.dir / "second").exists()

    movable.file.write_bytes(b"\xef\xbb\xbf" + whole.replace("\n", "\r\n").encode())
    movable.transfer("import")
