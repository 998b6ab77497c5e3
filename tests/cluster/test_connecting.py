"""How the tools find a cluster, keep hold of it, and read it from a file."""

import http.server
import json
import re
import socket
import threading

import pytest
from harness import BIN, regent, run, validate, wait_for_line


@pytest.fixture
def silent(cleanup):
    """Accepts connections and never answers, like a frozen broker."""
    listener = cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
    return f"127.0.0.1:{listener.getsockname()[1]}"


@pytest.fixture
def dead(ports):
    return f"127.0.0.1:{ports.take()}"


@pytest.fixture
def scripted_broker(cleanup):
    """An admin API that gives each POST the next of `replies`; None closes without one."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.reply(200, {"cluster_id": "c", "answered_by": 1, "ready": True})

        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            if reply := server.replies.pop(0):
                self.reply(*reply)

        def reply(self, status, body):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    server = cleanup.enter_context(http.server.HTTPServer(("127.0.0.1", 0), Handler))
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    cleanup.callback(server.shutdown)
    server.create = ["topics", "--create", "--topic", "t"]
    server.create += ["--admin-url", f"http://127.0.0.1:{server.server_port}"]
    return server


def error_of(*words, code, **options):
    done = regent(*words, "--output", "json", code=code, **options)
    return validate(json.loads(done.stdout), "error")["error"]


def test_dead_and_frozen_bootstrap_servers_are_passed_over(shared_cluster, silent, dead):
    servers = f"{silent}, {dead},{shared_cluster.address(3)}"
    assert shared_cluster.json("snapshot", "--bootstrap-server", servers)["answered_by"] == 3


def test_with_nobody_there_it_says_what_it_tried(silent, dead):
    error = error_of("snapshot", "--bootstrap-server", f"{dead},{silent}", "--timeout=1s", code=5)
    assert f"{dead} (connection refused), {silent} (no answer)" in error["message"]


def test_another_cluster_is_refused_under_any_name(shared_cluster):
    cluster = shared_cluster
    create = ["--create", "--topic", "elsewhere"]
    error = cluster.json("topics", *create, "--expect-cluster-id", "other", code=4)["error"]
    assert error["code"] == "wrong_cluster" and cluster.cluster_id in error["message"]
    cluster.twin("kafka-topics.sh", *create, env={"REGENT_CLUSTER_ID": "other"}, code=1)
    assert cluster.partitions("elsewhere") == []
    cluster.regent("topics", *create, env={"REGENT_CLUSTER_ID": cluster.cluster_id})


def test_an_admin_url_that_leads_to_another_cluster_is_not_followed(shared_cluster, make_broker):
    misleading = make_broker({"regent.admin.url": shared_cluster.admin_url(1)}).start()
    create = ["topics", "--create", "--topic", "astray", "--bootstrap-server", misleading.address]
    assert "another cluster answers there" in error_of(*create, code=5)["message"]
    assert shared_cluster.partitions("astray") == []


def test_a_command_config_gives_the_address_and_is_never_downgraded(shared_cluster, tmp_path):
    config = tmp_path / "client.properties"
    config.write_text(f"bootstrap.servers={shared_cluster.address(2)}\r\n")
    assert json.loads(regent("snapshot", "--command-config", config).stdout)["answered_by"] == 2
    config.write_text(config.read_text() + "security.protocol=SSL\n")
    assert "not use TLS" in error_of("snapshot", "--command-config", config, code=5)["message"]


def test_the_environment_names_a_command_config_except_in_a_local_run(shared_cluster, tmp_path):
    config = tmp_path / "client.properties"
    config.write_text(f"bootstrap.servers={shared_cluster.address(2)}\n")
    env = {"REGENT_COMMAND_CONFIG": config}
    assert json.loads(regent("snapshot", env=env).stdout)["answered_by"] == 2

    missing = {"REGENT_COMMAND_CONFIG": tmp_path / "missing"}
    assert "missing cannot be read" in regent("snapshot", env=missing, code=2).stderr
    regent("snapshot", "--command-config", config, env=missing)
    shared_cluster.local("run", "--", "regent", "snapshot", env=missing)


def test_a_change_is_resent_only_when_it_cannot_have_begun(scripted_broker):
    no_controller = (503, {"error": {"code": "no_controller", "message": "none yet"}})
    created = (200, {"topic": "t", "assignment": [[1]]})
    scripted_broker.replies = [no_controller, no_controller, created]
    assert regent(*scripted_broker.create).stdout == "Created topic t.\n"

    scripted_broker.replies = [None, created]
    assert error_of(*scripted_broker.create, code=1)["code"] == "outcome_unknown"
    assert scripted_broker.replies == [created]

    scripted_broker.replies = [None, created]
    regent(*scripted_broker.create, "--dry-run")


@pytest.mark.parametrize("fault", ["kill", "pause"])
def test_a_wait_outlives_the_only_broker_it_was_given(make_cluster, tmp_path, fault):
    cluster = make_cluster(4)
    victim, target = (3, 4) if cluster.controller() == 4 else (4, 3)
    cluster.create_topic("t", assignment="1:2")
    cluster.produce("t", ["x" * 50_000] * 40)
    plan = tmp_path / "plan.json"
    move = {"topic": "t", "partition": 0, "replicas": [1, 2, target]}
    plan.write_text(json.dumps({"partitions": [move]}))
    execute = ["reassign", "--execute", "--reassignment-json-file", plan]
    waiting = cluster.spawn(
        *[BIN / "regent", *execute, "--throttle", 1, "--wait", "--timeout", "2m"],
        *["--bootstrap-server", cluster.address(victim)],
    )
    wait_for_line(waiting, waiting.stdout, "^Successfully started")
    getattr(cluster, fault)(victim)
    cluster.regent(*execute, "--throttle", -1)
    assert waiting.wait(60) == 0, waiting.stderr.read()


def test_a_change_waits_for_a_frozen_controller_to_be_replaced(make_cluster):
    cluster = make_cluster(settings={"broker.session.timeout.ms": None})
    cluster.pause(cluster.controller())
    cluster.create_topic("t", replicas=1)
    assert len(cluster.partitions("t")) == 1


def without_timings(text):
    """A finding's age, the store's round trip and rates are measured afresh at each look."""
    text, heading, loads = text.partition("The survivors would carry:")
    text += heading + re.sub(" +", " ", re.sub(r"[\d.]+ \w*B/s", "a rate", loads))
    text = re.sub(r"\(\w+ ago\)", "(a while ago)", text)
    return re.sub(r"answers in (under )?[\d.]+m?s$", "answers in a moment", text, flags=re.M)


def test_a_saved_snapshot_gives_the_answers_of_the_live_cluster(cluster, tmp_path):
    cluster.create_topic("pair", assignment="3:1,1:2", configs={"flush.ms": 5})
    cluster.create_topic("lone", assignment="3")
    cluster.produce("pair", range(10))
    cluster.kill(3)
    cluster.wait_for_partition("lone", leader=-1)
    cluster.wait_for_partition("pair", isr=[1])
    text = cluster.regent("snapshot").stdout
    assert validate(json.loads(text), "snapshot")["configs"]["min.insync.replicas"] == "2"
    saved = tmp_path / "saved.json"
    saved.write_text(text, encoding="utf-16", newline="\r\n")

    assert regent("snapshot", "--snapshot", saved).stdout == text
    assert regent("snapshot", "--snapshot", "-", stdin=text).stdout == text
    # Commands to paste name the servers that were given, or from a file the brokers that are up.
    up = ["--bootstrap-server", f"{cluster.address(1)},{cluster.address(2)}"]
    for words in [
        "doctor",
        "topics --describe",
        "configs --describe --all --entity-type brokers",
        "whatif --lose-brokers 2",
        "reassign --generate --topic pair --broker-list 1,2",
    ]:
        live = cluster.regent(*words.split(), *up, code=(0, 4))
        from_file = regent(*words.split(), "--snapshot", saved, code=live.returncode)
        assert without_timings(from_file.stdout) == without_timings(live.stdout), words

    assert error_of("snapshot", "--snapshot", saved, "--expect-cluster-id", "other", code=4)
    assert error_of("topics", "--delete", "--topic", "pair", "--snapshot", saved, code=2)


def test_output_that_cannot_be_written_is_a_failure(shared_cluster):
    done = run("sh", "-c", "regent snapshot > /dev/full", env=shared_cluster.env, code=1)
    assert "cannot write the output: No space left on device" in done.stderr
