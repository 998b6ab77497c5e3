"""`local run` keeps a script from reaching anything but its own cluster."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from harness import BIN, Ports, run
from harness.processes import kill_servers_under

NOBODY = 65534


def confined(cluster, script, *flags, **options):
    return cluster.local("run", *flags, "--", "sh", "-ec", script, **options)


def writing_to(address):
    return f"echo x | kcat -P -b {address} -t orders -X message.timeout.ms=3000"


def test_a_script_reaches_its_own_cluster_and_no_other(make_cluster):
    original, copy = make_cluster(brokers=1), make_cluster(brokers=1)
    for cluster in (original, copy):
        cluster.create_topic("orders")
    confined(copy, writing_to("$REGENT_BOOTSTRAP_SERVER"))
    confined(copy, writing_to(original.bootstrap), code=1)
    assert (original.consume("orders"), copy.consume("orders")) == ([], ["x"])
    confined(copy, writing_to(original.bootstrap), "--unconfined")
    assert original.consume("orders") == ["x"]


def test_another_cluster_on_the_ports_of_one_that_is_down_is_not_reached(make_cluster, tmp_path):
    copy = make_cluster(brokers=1)
    copy.down()
    other = ["--dir", tmp_path / "other"]
    run("regent", "local", "up", *other, "--brokers", 1, "--base-port", copy.ports.base)
    confined(copy, writing_to("$REGENT_BOOTSTRAP_SERVER"), code=1)
    run("regent", "local", "run", *other, "--", "sh", "-c", writing_to(copy.bootstrap))


def test_brokers_that_a_script_starts_are_part_of_the_cluster_and_outlast_it(cluster):
    host, port = cluster.address(2).split(":")
    script = f"""
        regent local restart --dir "$REGENT_LOCAL_DIR" --broker 1
        regent local start --dir "$REGENT_LOCAL_DIR" --broker 4
        regent topics --create --topic orders --replica-assignment 4
        {writing_to("$REGENT_BOOTSTRAP_SERVER")}
        kafka-server-stop.sh --node-id=2
        if bash -c ': </dev/tcp/{host}/{port}'; then exit 9; fi
        cd {cluster.properties(2).parent} && kafka-server-start.sh -daemon server.properties
        bash -c ': </dev/tcp/{host}/{port}'
        regent local stop --dir "$REGENT_LOCAL_DIR" --broker 9 || exit $(($? + 40))
    """
    assert "has no broker 9" in confined(cluster, script, code=42).stderr
    cluster.wait_for_snapshot(lambda s: [b["state"] for b in s["brokers"]] == ["live"] * 4)
    assert cluster.consume("orders") == ["x"]


def test_it_stops_and_says_so_where_the_kernel_refuses(make_cluster, tmp_path):
    cluster = make_cluster(brokers=1)
    # These limits are the new user namespace's own, so the machine's stay as they are.
    forbid = "for kind in net user; do echo 0 >/proc/sys/user/max_${kind}_namespaces; done"
    running = f"regent local run --dir {cluster.dir} -- touch {tmp_path}/ran"
    refusal = run("unshare", "-Ur", "sh", "-ec", f"{forbid}; {running}", code=6).stderr
    assert "--unconfined" in refusal and not (tmp_path / "ran").exists()


@pytest.mark.skipif(os.geteuid() != 0, reason="the other tests have run as an ordinary user")
def test_it_works_for_an_ordinary_user(make_cluster, cleanup):
    original = make_cluster(brokers=1)
    home = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
    cleanup.callback(kill_servers_under, home)
    shutil.copytree(BIN, home / "bin")
    os.chown(home, NOBODY, NOBODY)
    ports = Ports()
    cleanup.callback(ports.close)

    def local(action, *words, **options):
        user = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
        command = [home / "bin" / "regent", "local", action, "--dir", home / "copy", *words]
        return run(*user, *command, cwd=home, **options)

    local("up", "--brokers", 1, "--base-port", ports.base)
    script = f"""
        id -u
        regent local restart --dir copy --broker 1
        {writing_to("$REGENT_BOOTSTRAP_SERVER")}
        ! {writing_to(original.bootstrap)}
    """
    said = local("run", "--", "sh", "-ec", script).stdout
    assert said.splitlines() == [str(NOBODY), "Broker 1 restarted."]
    local("down")
    assert original.partitions("orders") == []
