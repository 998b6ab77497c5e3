"""regent local up --from-snapshot: a copy that behaves like the original and cannot reach it."""

import json
import socket

import pytest
from harness import regent

PRODUCTION = {
    "cluster_id": "production",
    "capabilities": ["history", "drain", "jobs"],
    "configs": {"min.insync.replicas": "2"},
    "brokers": [
        {"id": 0, "rack": "east 1"},
        {"id": 20, "rack": "west", "state": "drained"},
        {"id": 31, "rack": "west"},
        {"id": 47, "rack": "north", "state": "down"},
    ],
    "topics": [{"name": "orders", "configs": {"retention.ms": "86400000"}}],
    "partitions": [
        {"topic": "lonely", "partition": 0, "replicas": [47], "leader": -1},
        {"topic": "orders", "partition": 0, "replicas": [0, 20, 31], "leader": 31},
        {"topic": "orders", "partition": 1, "replicas": [47, 0, 31], "leader": 0, "isr": [0, 31]},
        {"topic": "stale", "partition": 0, "replicas": [47, 0], "leader": -1, "isr": [47]},
        {"topic": "wiped", "partition": 0, "replicas": [0, 31], "leader": -1, "isr": []},
    ],
}


def save(folder, snapshot):
    path = folder / "prod.json"
    path.write_text(json.dumps(snapshot))
    return path


def columns(rows, *keys):
    return [[row.get(key) for key in keys] for row in rows]


def test_the_copy_has_the_same_shape_and_the_same_troubles(make_cluster, store, tmp_path):
    file = save(tmp_path, PRODUCTION)
    copy = make_cluster(snapshot=file)
    seen = copy.snapshot()
    assert seen["cluster_id"] == copy.cluster_id != "production"
    assert sorted(seen["capabilities"]) == sorted(PRODUCTION["capabilities"])
    assert seen["configs"]["min.insync.replicas"] == "2"
    assert columns(seen["brokers"], "id", "rack", "state") == [
        [each["id"], each["rack"], each.get("state", "live")] for each in PRODUCTION["brokers"]
    ]
    assert {t["name"]: t["configs"] for t in seen["topics"]}["orders"] == {
        "retention.ms": "86400000"
    }
    placement = ("topic", "partition", "replicas", "leader")
    assert columns(seen["partitions"], *placement) == columns(PRODUCTION["partitions"], *placement)

    copy.produce("orders", ["first"])
    assert copy.consume("orders") == ["first"]
    copy.regent("shutdown", "--broker", 20, code=6)

    copy.up("--from-snapshot", file)
    assert copy.pid(47) is None
    copy.start(47)
    copy.regent(
        "elect", "--election-type", "unclean", "--topic", "wiped", "--partition", 0, "--yes"
    )
    copy.wait_in_sync()
    assert copy.partition("stale")["leader"] == 47

    save(tmp_path, PRODUCTION | {"configs": {}})
    assert "not made from this snapshot" in copy.local("up", "--from-snapshot", file, code=2).stderr


def test_no_address_or_folder_of_the_original_is_used(make_cluster, ports, tmp_path):
    original = make_cluster(2, settings={"num.partitions": 5})
    original.create_topic("orders", replicas=2)
    text = original.regent("snapshot").stdout
    original.down()
    # Whatever comes to one of its addresses would wait here to be accepted.
    addresses = [f(broker) for f in (original.address, original.admin_url) for broker in (1, 2)]
    traps = [socket.create_server(("127.0.0.1", int(each.split(":")[-1]))) for each in addresses]
    (tmp_path / "prod.json").write_text(text)

    copy = make_cluster(snapshot=tmp_path / "prod.json")
    witness = tmp_path / "restart-command-ran"
    pids = {copy.pid(1), copy.pid(2)}
    roll = ["regent", "roll", "--restart-command", f"touch {witness} # {{id}}"]
    copy.local("run", "--", *roll, cwd=tmp_path)
    assert not witness.exists()
    assert not pids & {copy.pid(1), copy.pid(2)}

    copy.create_topic("more-orders", partitions=1)
    copy.produce("on-demand", ["x"], partition=4)
    copied = copy.regent("snapshot").stdout
    assert original.cluster_id not in copied and str(original.dir) not in copied
    for trap in traps:
        with trap, pytest.raises(BlockingIOError):
            trap.setblocking(False)
            trap.accept()


def test_a_move_that_was_blocked_is_blocked(make_cluster, tmp_path):
    moving = {"topic": "t", "partition": 0, "replicas": [2, 1], "adding": [2], "removing": [1]}
    snapshot = {"brokers": [{"id": 2, "state": "down"}], "partitions": [moving]}
    copy = make_cluster(snapshot=save(tmp_path, snapshot))
    assert copy.json("reassign", "--list", code=None)["state"] == "blocked"
    copy.start(2)
    copy.wait_for_partition("t", replicas=[2], leader=2)


@pytest.mark.parametrize(
    ("snapshot", "complaint"),
    [
        ({"partitions": []}, "names no broker"),
        ({"partitions": [{"topic": "../t", "partition": 0, "replicas": [1]}]}, "../t"),
        ({"brokers": []}, "partitions"),
    ],
)
def test_a_bad_snapshot_starts_nothing(tmp_path, ports, snapshot, complaint):
    words = ["--dir", tmp_path / "copy", "--base-port", ports.base]
    done = regent("local", "up", *words, "--from-snapshot", save(tmp_path, snapshot), code=2)
    assert complaint in done.stderr
    assert not (tmp_path / "copy").exists()
