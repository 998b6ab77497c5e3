"""regent local: clusters on one machine."""

import json
import shutil
import socket

import pytest
from guarded import OPEN_AUTHORIZER
from harness import BIN, on_every_store, regent, run, validate
from harness.processes import servers_under


def up(folder, ports, *words, **options):
    return regent("local", "up", "--dir", folder, "--base-port", ports.base, *words, **options)


@on_every_store
def test_a_cluster_comes_up_goes_down_and_reopens(cluster, store):
    status = validate(cluster.status(), "local")
    addresses = [f"127.0.0.1:{cluster.ports.base + offset}" for offset in range(3)]
    assert status["bootstrap_server"] == ",".join(addresses)
    assert status["cluster_id"] == cluster.snapshot()["cluster_id"]
    assert status["metadata"] == store
    cluster.produce("orders", ["kept"])
    state = cluster.partition("orders")
    assert len(state["replicas"]) == 3
    assert cluster.snapshot()["configs"]["min.insync.replicas"] == "2"

    cluster.up()
    assert cluster.status() == status, "up changed a cluster that was running"
    cluster.down()
    assert servers_under(cluster.dir) == []
    assert [broker["pid"] for broker in cluster.status()["brokers"]] == [None] * 3
    cluster.down()

    # The ports that it picked are picked again if something has taken them.
    picked = [cluster.admin_url(1)] + (
        [status["zookeeper"]["address"]] if status["zookeeper"] else []
    )
    squatters = [socket.create_server(("127.0.0.1", int(each.split(":")[-1]))) for each in picked]
    cluster.up()
    for squatter in squatters:
        squatter.close()
    assert cluster.cluster_id == status["cluster_id"]
    assert cluster.consume("orders") == ["kept"]


def test_a_reopened_cluster_has_its_preferred_leaders(cluster):
    cluster.create_topic("orders", partitions=6)
    for broker in (1, 2, 3):
        cluster.stop(broker)
    cluster.up()
    assert all(p["leader"] == p["replicas"][0] for p in cluster.partitions("orders"))


@on_every_store
def test_a_decommissioned_broker_is_not_reopened(make_cluster, store):
    cluster = make_cluster(4 if store == "quorum" else 2)
    if store == "quorum":
        assert "is a voter" in cluster.regent("decommission", "--broker", 1, code=4).stderr
        cluster.regent("quorum", "remove", "--broker", 1)
    cluster.regent("decommission", "--broker", 1, "--wait")
    assert "Broker 1 is not a member" in cluster.local("up").stderr
    cluster.down()
    assert "Broker 1 is not a member" in cluster.local("up").stderr
    assert [broker["id"] for broker in cluster.snapshot()["brokers"]] == cluster.broker_ids()[1:]


def test_an_interrupted_first_up_is_finished_and_keeps_its_data(make_cluster):
    cluster = make_cluster(1)
    first_id = cluster.cluster_id
    cluster.produce("orders", ["kept"])
    record = cluster.dir / "local.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"cluster_id": ""}))
    assert "has not finished starting" in cluster.local("status", code=2).stderr

    cluster.up()
    assert cluster.cluster_id == first_id
    assert cluster.consume("orders") == ["kept"]


def test_it_listens_on_loopback_only(cluster, store):
    pids = servers_under(cluster.dir)
    lines = run("ss", "--no-header", "--listening", "--tcp", "--numeric", "--processes").stdout
    ours = [
        line.split()[3] for line in lines.splitlines() if any(f"pid={p}," in line for p in pids)
    ]
    assert len(ours) == 6 + (store == "zookeeper")
    assert all(each.startswith(("127.0.0.1:", "[::ffff:127.0.0.1]:")) for each in ours), ours


def test_brokers_are_stopped_killed_restarted_and_added(make_cluster):
    cluster = make_cluster(racks=["a", "b"])
    cluster.pause(1)
    assert cluster.local("stop", "--broker", 1).stdout == "Broker 1 stopped.\n"
    assert cluster.local("kill", "--broker", 2).stdout == "Broker 2 killed.\n"
    assert cluster.local("kill", "--broker", 2).stdout == "Broker 2 was down already.\n"
    assert (cluster.pid(1), cluster.pid(2)) == (None, None)

    restart = [BIN / "regent", "local", "restart", "--dir", cluster.dir, "--broker"]
    together = [cluster.spawn(*restart, broker) for broker in (1, 2, 3)]
    assert [process.wait(120) for process in together] == [0, 0, 0]
    pid = cluster.pid(3)
    assert "was running already" in cluster.local("start", "--broker", 3).stdout
    assert cluster.pid(3) == pid

    cluster.regent("shutdown", "--broker", 3)
    cluster.start(3)
    cluster.start(7, rack="c")
    assert cluster.address(7) == f"127.0.0.1:{cluster.ports.base + 3}"
    expected = [(1, "a", "live"), (2, "b", "live"), (3, "a", "live"), (7, "c", "live")]
    assert [(b["id"], b["rack"], b["state"]) for b in cluster.snapshot()["brokers"]] == expected


def test_up_says_that_it_does_not_change_racks(make_cluster):
    cluster = make_cluster(2, racks=["a", "b"])
    assert "--racks" not in cluster.local("up", "--racks", "a,b").stderr
    warnings = cluster.local("up", "--racks", "a,c").stderr
    assert warnings.count("--racks") == 1 and "broker 2 is not moved to rack 'c'" in warnings
    assert [broker["rack"] for broker in cluster.status()["brokers"]] == ["a", "b"]


def test_mistakes_change_nothing(make_cluster):
    cluster = make_cluster(1)
    before = cluster.status()
    assert "has no broker 9" in cluster.local("stop", "--broker", 9, code=2).stderr
    assert (
        "not other"
        in cluster.local("kill", "--broker", 1, "--expect-cluster-id", "other", code=4).stderr
    )
    assert "of 1 broker" in cluster.local("up", "--brokers", 2, code=2).stderr
    assert "embedded store" in cluster.local("up", "--metadata", "zookeeper", code=2).stderr
    assert "base port" in cluster.local("up", "--base-port", cluster.ports.base + 1, code=2).stderr
    assert cluster.status() == before

    with cluster.properties(1).open("a") as file:
        file.write("num.partitions=many\n")
    assert "num.partitions must be" in cluster.local("restart", "--broker", 1, code=2).stderr
    assert cluster.pid(1) == before["brokers"][0]["pid"]


@pytest.mark.parametrize(
    ("words", "code", "complaint"),
    [
        (["--set", "min.insync.replicas=0"], 2, "min.insync.replicas must be"),
        (["--set", "log.dir=/elsewhere"], 2, "--set cannot change log.dir"),
        (["--set", "process.roles=controller"], 2, "process.roles asks for"),
        (["--metadata", "quorum", "--brokers", "2"], 2, "takes at least 3 brokers"),
        (["--brokers", "100000"], 2, "at most 500 brokers"),
    ],
)
def test_a_bad_request_leaves_nothing(tmp_path, ports, words, code, complaint):
    assert complaint in up(tmp_path / "new", ports, *words, code=code).stderr
    assert list(tmp_path.iterdir()) == []


def test_a_setting_that_one_broker_refuses_reaches_none(make_cluster):
    cluster = make_cluster(2)
    cluster.down()
    first, second = cluster.properties(1), cluster.properties(2)
    with second.open("a") as file:
        file.write("num.partitions=many\n")
    before = first.read_text()
    cluster.local("up", "--set", "min.insync.replicas=2", code=2)
    assert first.read_text() == before


def test_a_failed_start_leaves_nothing_running(make_cluster, tmp_path, ports):
    with socket.create_server(("127.0.0.1", ports.base + 1)):
        assert f"port {ports.base + 1} is in use" in up(tmp_path / "new", ports, code=1).stderr
    assert list(tmp_path.iterdir()) == []

    cluster = make_cluster(2)
    cluster.down()
    with socket.create_server(("127.0.0.1", cluster.ports.base + 1)):
        message = cluster.local("up", code=1).stderr
    assert "broker 2 exited" in message and cluster.address(2) in message
    assert servers_under(cluster.dir) == []


def test_other_files_in_the_folder_are_safe(tmp_path, ports):
    (tmp_path / "metadata").write_text("mine")
    assert "in the way" in up(tmp_path, ports, code=2).stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]
    assert "no local cluster" in regent("local", "status", "--dir", tmp_path, code=2).stderr


def test_a_cluster_whose_folder_is_gone_can_be_stopped(tmp_path, ports):
    folder = tmp_path / "a caf\u00e9's \\cluster"
    up(folder, ports, "--brokers", 1)
    shutil.rmtree(folder)
    regent("local", "down", "--dir", folder)
    assert servers_under(tmp_path) == []


def test_run_points_a_script_at_the_cluster(make_cluster):
    cluster, other = make_cluster(1), make_cluster(1)
    output = cluster.local("run", "--", "regent", "snapshot", env=other.env).stdout
    assert json.loads(output)["cluster_id"] == cluster.cluster_id
    cluster.local("run", "--", "sh", "-c", "exit 42", code=42)

    stray = ["kafka-topics.sh", "--bootstrap-server", other.bootstrap, "--create", "--topic", "t"]
    cluster.local("run", "--", *stray, code=1)
    assert other.snapshot()["topics"] == []
    cluster.local("run", "--", "kafka-server-stop.sh", env=other.env)
    assert cluster.pid(1) is None and other.pid(1) is not None


def test_it_warns_only_of_settings_that_have_no_effect(make_cluster):
    cluster = make_cluster(1, settings=OPEN_AUTHORIZER)
    words = ["--set", "super.users=User:ANONYMOUS", "--set", "ssl.protocol=TLS"]
    warnings = cluster.local("start", "--broker", 2, *words).stderr
    assert "ssl.protocol has no effect" in warnings and "super.users" not in warnings
