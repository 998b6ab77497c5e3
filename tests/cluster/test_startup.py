"""regent-broker by itself: what it starts with, what it refuses, and Kafka's scripts for it."""

import socket
from pathlib import Path

import pytest
from harness import BIN, KAFKA_BIN, Client, run, twin, wait_for_line, wait_until
from harness.processes import is_running, servers_under


def refusal(broker, *words):
    """What a broker that must not start says on stderr."""
    done = run(BIN / "regent-broker", broker.properties, *words, code=1)
    assert broker.READY not in done.stdout
    return done.stderr


@pytest.fixture
def new_store(store, request, tmp_path):
    """Gives the settings of a store, by the name of its cluster."""
    if store == "embedded":
        return lambda name: {"regent.metadata.dir": tmp_path / f"metadata-{name}"}
    address = request.getfixturevalue("zookeeper").address
    return lambda name: {"zookeeper.connect": f"{address}/{name}"}


def test_a_kafka_file_starts_a_standalone_broker(make_broker):
    broker = make_broker()
    port = broker.address.split(":")[1]
    broker.properties.write_text(
        "\ufeff# Saved on Windows\r\nprocess.roles=broker,controller \r\n"
        "controller.quorum.voters=1@localhost:9093\r\ncontroller.listener.names=CONTROLLER\r\n"
        f"listeners=PLAINTEXT://:{port},CONTROLLER://:9093\r\n"
        f"regent.admin.listener={broker.admin_url}\r\nlog.dirs=data\r\n"
        "num.io.threads=8\r\nsocket.send.buffer.bytes=102400\r\nauto.create.topics.enable=TRUE\r\n"
    )
    broker.start("--override", "num.partitions=2")

    warnings = [line for line in broker.log().splitlines() if " WARN " in line]
    assert len(warnings) == 1
    assert warnings[0].endswith("no effect in Regent: num.io.threads, socket.send.buffer.bytes")
    assert "standalone" in broker.log()
    assert (broker.log_dir / "regent-metadata").is_dir()
    client = Client(broker.address)
    client.produce("orders", ["kept"], partition=1)
    assert [(b["id"], b["endpoint"]["host"]) for b in client.snapshot()["brokers"]] == [
        (1, "127.0.0.1")
    ]

    assert broker.stop() == 0
    broker.start()
    assert client.consume("orders", 1) == ["kept"]


def test_the_open_file_limit_is_raised(make_broker):
    broker = make_broker(prefix=["prlimit", "--nofile=256:900"]).start()
    limits = Path(f"/proc/{broker.process.pid}/limits").read_text().splitlines()
    assert [line.split()[3] for line in limits if line.startswith("Max open files")] == ["900"]


@pytest.mark.parametrize(
    ("key", "value", "complaint"),
    [
        ("min.insync.replicas", "two", "must be a whole number"),
        ("controller.quorum.voters", "1@localhost:1,2@localhost:2", "gives this broker port 1"),
        ("security.inter.broker.protocol", "SASL_SSL", "is not the protocol of any listener"),
    ],
)
def test_a_bad_value_names_file_line_and_key(make_broker, key, value, complaint):
    broker = make_broker({key: value})
    assert f"{broker.properties}:4: {key} {complaint}" in refusal(broker)
    assert not broker.log_dir.exists()


def test_a_bad_command_line_is_refused(make_broker, tmp_path):
    assert "--override: num.partitions" in refusal(make_broker(), "--override", "num.partitions=0")
    assert "unexpected argument '--overide'" in refusal(make_broker(), "--overide", "a=b")
    assert (
        "absent.properties"
        in run(BIN / "regent-broker", tmp_path / "absent.properties", code=1).stderr
    )


@pytest.mark.parametrize("offset", [0, 1], ids=["kafka", "admin"])
def test_a_port_in_use_is_refused(make_broker, offset):
    broker = make_broker()
    port = int(broker.address.split(":")[1]) + offset
    with socket.create_server(("127.0.0.1", port)):
        assert f"127.0.0.1:{port}" in refusal(broker)


def test_a_log_directory_written_by_kafka_is_refused_untouched(make_broker):
    broker = make_broker()
    broker.log_dir.mkdir()
    (broker.log_dir / "meta.properties").write_text("version=0\nbroker.id=1\ncluster.id=abc\n")
    message = refusal(broker)
    assert "Kafka" in message and str(broker.log_dir) in message
    assert [file.name for file in broker.log_dir.iterdir()] == ["meta.properties"]


def test_what_belongs_to_another_broker_or_cluster_is_refused(make_broker, new_store):
    first = make_broker(new_store("a")).start()
    client = Client(first.address)
    client.produce("orders", ["kept"])

    same_folder = refusal(make_broker(new_store("a") | {"log.dirs": first.log_dir}))
    assert "in use" in same_folder and str(first.log_dir) in same_folder
    copied = make_broker(new_store("a"))
    same_id = refusal(copied)
    assert "already" in same_id and first.address in same_id
    assert copied.start("--override", "broker.id=2").stop() == 0
    client.produce("orders", ["undisturbed"])

    assert first.stop() == 0
    other_id = refusal(first, "--override", "broker.id=2")
    assert "broker 1" in other_id and str(first.log_dir) in other_id
    assert make_broker(new_store("b")).start().stop() == 0
    assert "cluster" in refusal(make_broker(new_store("b") | {"log.dirs": first.log_dir}))

    first.start()
    assert client.consume("orders") == ["kept", "undisturbed"]


def test_the_start_and_stop_scripts(make_broker, new_store, tmp_path, cleanup):
    here = {"REGENT_STOP_UNDER": tmp_path, "LOG_DIR": tmp_path / "logs"}
    one, two = (make_broker(new_store("a") | {"broker.id": number}) for number in (1, 2))
    client = Client(one.address, here)
    cleanup.callback(client.close)

    foreground = client.spawn(KAFKA_BIN / "kafka-server-start.sh", one.properties)
    wait_for_line(foreground, foreground.stdout, one.READY)
    twin(
        "kafka-server-start.sh", "-daemon", two.properties, "--override", "broker.rack=b", env=here
    )
    assert two.READY in (tmp_path / "logs" / "kafkaServer.out").read_text()
    client.wait_for_snapshot(lambda s: [b["rack"] for b in s["brokers"]] == [None, "b"])
    [daemon] = servers_under(two.dir)

    # A name that only begins the same is another folder.
    elsewhere = twin("kafka-server-stop.sh", env={"REGENT_STOP_UNDER": str(one.dir)[:-1]}, code=1)
    assert elsewhere.stdout == "No kafka server to stop\n"
    twin("kafka-server-stop.sh", "--node-id=7", env=here)
    twin("kafka-server-stop.sh", "--nodeid=2", env=here, code=1)
    assert foreground.poll() is None and is_running(daemon)

    twin("kafka-server-stop.sh", "--node-id=2", env=here)
    wait_until(lambda: not is_running(daemon), "broker 2 to end")
    assert foreground.poll() is None
    twin("kafka-server-stop.sh", env=here)
    assert foreground.wait(60) == 0


def test_a_daemon_that_cannot_start_fails_the_script(make_broker, tmp_path):
    broker = make_broker()
    with socket.create_server(("127.0.0.1", int(broker.address.split(":")[1]))):
        done = twin("kafka-server-start.sh", "-daemon", broker.properties, cwd=tmp_path, code=1)
    assert broker.address in done.stderr
    assert "USAGE" in twin("kafka-server-start.sh", code=1).stdout
