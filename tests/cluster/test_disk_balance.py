"""`--balance disks`, and the checks of a plan's log directories, on snapshot files."""

import itertools
import json
import random

import pytest
from harness import regent, validate
from reassigning import FILE
from two_disks import plan_with_dirs

GIB = 2**30


class Broker:
    """Broker 1 of a snapshot. `disks` is {path: (capacity, [sizes of replicas])}, in GiB."""

    def __init__(self, folder, disks, other_files=None, **record):
        self.file = folder / "snapshot.json"
        self.capacity = {path: total * GIB for path, (total, _) in disks.items()}
        self.logs = [
            {"broker": 1, "log_dir": path, "size_bytes": int(size * GIB)}
            for path, (_, sizes) in disks.items()
            for size in sizes
        ]
        self.other_files = other_files or {}
        self.record = record
        self.partitions = {}  # Other keys for some of them, by index.

    def held(self, path):
        return sum(log["size_bytes"] for log in self.logs if log["log_dir"] == path)

    def free(self, path):
        return self.capacity[path] - self.held(path) - self.other_files.get(path, 0) * GIB

    def run(self, command, *words, **options):
        directories = [
            {"path": path, "total_bytes": total, "free_bytes": self.free(path)}
            for path, total in self.capacity.items()
        ]
        broker = {"id": 1, "log_dirs": list(self.capacity), "status": {"directories": directories}}
        partitions = [
            {"topic": "t", "partition": index, "replicas": [1], "logs": [log]}
            | self.partitions.get(index, {})
            for index, log in enumerate(self.logs)
        ]
        snapshot = {
            "brokers": [broker | self.record, {"id": 2}][: 2 if self.partitions else 1],
            "partitions": partitions,
        }
        self.file.write_text(json.dumps(snapshot))
        done = regent(command, "--snapshot", self.file, *words, "--output", "json", **options)
        document = json.loads(done.stdout)
        return validate(document, "error" if "error" in document else command)

    def balance(self, *flags, **options):
        """Plans, checks that every copy fits before any replica has left, and makes the moves."""
        plan = self.run("reassign", "--generate", "--balance", "disks", *flags, **options)
        if "error" in plan:
            return plan["error"]["message"]
        moves = {line["partition"]: line["log_dirs"][0] for line in plan["proposed"]["partitions"]}
        for path in set(moves.values()):
            coming = sum(self.logs[i]["size_bytes"] for i, to in moves.items() if to == path)
            assert coming < self.free(path)
        assert plan["log_dir_summary"]["bytes"] == sum(self.logs[i]["size_bytes"] for i in moves)
        for index, path in moves.items():
            self.logs[index]["log_dir"] = path
        return plan

    def outside(self, band):
        """By how many bytes each directory is above the band; below it if negative."""
        filled = sum(map(self.held, self.capacity)) / sum(self.capacity.values())
        off = {path: self.held(path) - filled * total for path, total in self.capacity.items()}
        allowed = {path: band * filled * total + 1 for path, total in self.capacity.items()}
        return [max(off[p] - allowed[p], 0) + min(off[p] + allowed[p], 0) for p in off]


def copied(plan):
    return plan["log_dir_summary"]["bytes"]


@pytest.mark.parametrize("seed", range(8))
def test_unequal_disks_reach_the_band_for_little_more_than_must_move(tmp_path, seed):
    dice = random.Random(seed)
    counts = [300, 20, *(dice.randint(0, 200) for _ in range(dice.randint(0, 6)))]
    disks = {
        f"/d{n}": (dice.choice([2000, 4000]), [dice.lognormvariate(0, 1.2) for _ in range(count)])
        for n, count in enumerate(counts)
    }
    broker = Broker(tmp_path, disks)
    off = broker.outside(0.09)
    least = max(sum(each for each in off if each > 0), -sum(each for each in off if each < 0))
    assert least <= copied(broker.balance()) <= 1.02 * least
    assert not any(broker.outside(0.09))
    assert broker.balance()["proposed"]["partitions"] == []


def test_few_large_replicas_are_chosen_as_a_full_search_would(tmp_path):
    sizes = [6, 6, 11, 40, 3]
    broker = Broker(tmp_path, {"/a": (500, sizes), "/b": (500, [40])})
    needed = broker.outside(0.06)[0] / GIB
    sums = (sum(some) for n in range(6) for some in itertools.combinations(sizes, n))
    assert copied(broker.balance("--band", "6%")) == min(s for s in sums if s >= needed) * GIB


def test_limits_hold_and_are_named(tmp_path):
    broker = Broker(tmp_path, {"/a": (1000, [10] * 40), "/b": (1000, [])})
    plan = broker.balance("--max-bytes", "55GiB")
    assert copied(plan) == 50 * GIB and "--max-bytes" in plan["warnings"][0]

    giant = Broker(tmp_path, {"/a": (1000, [400]), "/b": (1000, [1])})
    plan = giant.balance()
    assert copied(plan) == 0 and "outside the band" in plan["warnings"][0]

    crowded = Broker(tmp_path, {"/a": (100, [2] * 30), "/b": (100, [])}, other_files={"/b": 75})
    assert 0 < copied(crowded.balance()) <= 10 * GIB
    assert copied(crowded.balance()) == 0


def test_a_directory_is_emptied_but_never_into_a_cordoned_or_full_one(tmp_path):
    disks = {"/a": (100, [20, 10, 0]), "/b": (100, [50]), "/c": (100, [])}
    broker = Broker(tmp_path, disks, configs={"cordoned.log.dirs": "*"})
    assert "no other log directory" in broker.balance("--empty-log-dir", "/a", code=4)
    broker = Broker(tmp_path, disks, other_files={"/c": 95})
    assert "they have /a, /b, /c" in broker.balance("--empty-log-dir", "/x", code=2)
    assert copied(broker.balance("--empty-log-dir", "/a/")) == 30 * GIB
    assert "/a" not in {log["log_dir"] for log in broker.logs} and broker.held("/c") == 0
    assert "no other log directory" in broker.balance(
        "--empty-log-dir", "/a", "--empty-log-dir", "/b", code=4
    )


def test_a_plan_is_refused_if_its_copies_do_not_fit_before_others_leave(tmp_path):
    broker = Broker(tmp_path, {"/a": (100, [60]), "/b": (100, [60])})
    words = ["--execute", "--dry-run", FILE, "-"]
    swap = plan_with_dirs("t", {1: "/b"}, {1: "/a"})
    assert "is too full" in broker.run("reassign", *words, stdin=swap, code=4)["error"]["message"]
    broker.record = {"configs": {"cordoned.log.dirs": "*"}}
    in_place = plan_with_dirs("t", {1: "/a"}, {1: "/b"})
    assert broker.run("reassign", *words, stdin=in_place)["log_dir_summary"]["moves"] == 0


def test_a_replica_that_is_still_arriving_counts_in_full(tmp_path):
    broker = Broker(tmp_path, {"/a": (200, [80]), "/b": (100, [1])})
    words = ["reassign", "--execute", "--dry-run", "--additional", FILE, "-"]
    plan = plan_with_dirs("t", {1: "/b"})
    broker.run(*words, stdin=plan)
    broker.partitions[1] = {"replicas": [2, 1], "adding": [1], "size_bytes": 80 * GIB}
    assert "is too full" in broker.run(*words, stdin=plan, code=4)["error"]["message"]


def test_a_move_is_not_done_where_the_broker_is_silent(tmp_path):
    broker = Broker(tmp_path, {"/a": (100, [1]), "/b": (100, [])})
    del broker.logs[0]["log_dir"]
    broker.held = lambda _: 0
    plan = plan_with_dirs("t", {1: "/a"})
    assert broker.run("reassign", "--verify", FILE, "-", stdin=plan, code=3)["state"] == "blocked"


def test_the_doctor_offers_another_disk_only_if_it_has_room(tmp_path):
    def remedies(broker):
        findings = broker.run("doctor", code=(0, 4))["findings"]
        full = [each for each in findings if each["code"] == "disk_nearly_full"]
        return [option["command"] or "" for each in full for option in each["options"]]

    disks = {"/a": (100, [5] * 19), "/b": (100, [5])}
    assert "--balance" not in " ".join(remedies(Broker(tmp_path, disks, other_files={"/b": 90})))
    broker = Broker(tmp_path, disks)
    assert "--balance disks --broker-list 1" in remedies(broker)[0]
    broker.balance("--broker-list", 1)
    assert remedies(broker) == []
