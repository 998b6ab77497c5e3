"""The Debian package and `cmake --install`: what they hold, and that it works where it lands."""

import configparser
import os
import re
import shutil
import signal
import tempfile
from pathlib import Path

import pytest
from harness import KAFKA_BIN, ROOT, run, wait_for_line
from harness.package import build_package
from harness.processes import kill_servers_under
from harness.programs import BUILD

NOBODY = 65534

MAIN_JOB = """
regent local up --dir cluster --base-port "$1" --set broker.session.timeout.ms=6000
regent local run --dir cluster -- sh -ec '
  command -v kafka-topics.sh
  kafka-topics.sh --create --topic orders --replica-assignment 1:2:3
  echo first | kcat -b "$REGENT_BOOTSTRAP_SERVER" -P -t orders
  regent roll --restart-command "false {id}" --dry-run
  regent shutdown --broker 1
  kafka-topics.sh --describe --topic orders
  kafka-server-start.sh -daemon cluster/broker-1/server.properties
  regent elect --all-topic-partitions --wait
  kafka-topics.sh --describe --topic orders
  kcat -b "$REGENT_BOOTSTRAP_SERVER" -C -t orders -e -q
  kafka-server-stop.sh'
regent-broker --version
"""


@pytest.fixture(scope="module")
def folder():
    """Unlike pytest's own folders, any user can read it."""
    with tempfile.TemporaryDirectory(prefix="regent package ") as name:
        os.chmod(name, 0o755)
        yield Path(name)
        kill_servers_under(Path(name))


@pytest.fixture(scope="module")
def package(folder):
    return build_package(folder)


@pytest.fixture(scope="module")
def usr(package):
    return package.parent / "root/usr"


@pytest.fixture(scope="module")
def prefix(folder):
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def files_in(top):
    return {
        str(path.relative_to(top)) for path in top.rglob("*") if path.is_file() or path.is_symlink()
    }


def test_the_package_holds_every_part_and_only_two_commands(package, usr):
    pages = [source.stem for source in (ROOT / "man").glob("*.scd")]
    expected = {
        *(f"share/man/man{page[-1]}/{page}.gz" for page in pages),
        *(f"lib/regent/kafka-bin/{link.name}" for link in KAFKA_BIN.iterdir()),
        *(f"share/regent/schemas/{name}" for name in files_in(ROOT / "schemas")),
        *(f"share/regent/examples/{name}" for name in files_in(ROOT / "examples") - {"quickstart"}),
        *(f"share/doc/regent/docs/{name}" for name in files_in(ROOT / "docs")),
        *(f"share/doc/regent/{name}" for name in ("README.md", "schemas", "examples")),
        "share/doc/regent/CHANGELOG.md",
        *(
            f"{place}/{program}"
            for place in ("bin", "lib/regent/bin", "share/bash-completion/completions")
            for program in ("regent", "regent-broker")
        ),
        "share/zsh/vendor-completions/_regent",
        "share/regent/server.properties",
        "lib/systemd/system/regent-broker.service",
        "share/regent/serve.env",
        "lib/systemd/system/regent-serve.service",
    }
    if "/libraft/lib/libraft.a" in (BUILD / "CMakeCache.txt").read_text():
        expected.add("share/doc/regent/copyright.libraft")
    assert files_in(usr.parent) == {f"usr/{name}" for name in expected}
    assert all((usr / name).resolve(strict=True).is_relative_to(usr) for name in expected)
    assert all(os.access(script, os.X_OK) for script in usr.rglob("*.sh"))
    for line in run("dpkg-deb", "--contents", package).stdout.splitlines():
        assert re.match(r"(lrwxrwxrwx|[d-]rwxr-xr-x|-rw-r--r--) root/root ", line)


def test_the_installed_size_counts_each_file_once(package, usr):
    entries = list(usr.rglob("*"))
    contents = sum(path.lstat().st_size for path in entries if not path.is_dir())
    stated = 1024 * int(run("dpkg-deb", "--field", package, "Installed-Size").stdout)
    assert contents <= stated <= contents + 4096 * len(entries)


def test_cmake_installs_the_same_files(usr, prefix):
    differences = {"share/zsh/vendor-completions/_regent", "share/zsh/site-functions/_regent"}
    assert files_in(usr) ^ files_in(prefix) == differences


def test_the_package_depends_on_the_owner_of_each_library_that_it_links(package, usr):
    depends = run("dpkg-deb", "--field", package, "Depends").stdout
    owners = set()
    for program in (usr / "lib/regent/bin").iterdir():
        dynamic = run("readelf", "--dynamic", program).stdout
        assert "PATH)" not in dynamic
        for library in re.findall(r"\(NEEDED\).*\[(.*)\]", dynamic):
            owners.add(run("dpkg-query", "--search", f"*-gnu/{library}").stdout.split(":")[0])
    # spdlog and RE2 name virtual packages that also fix their versions of fmt and Abseil.
    named = {re.sub(r"-(fmt|absl)\d+$", "", each.split()[0]) for each in depends.split(",")}
    assert named == owners | {"passwd"}
    # libraft is either the system's package or linked in, with its licence.
    assert ("libraft0" in named) != (usr / "share/doc/regent/copyright.libraft").exists()


def test_the_package_starts_no_broker(package):
    scripts = "".join(path.read_text() for path in (package.parent / "control").glob("p*"))
    assert set(re.findall(r"systemctl (\S+)", scripts)) == {"daemon-reload", "disable"}


def test_the_units_command_runs_the_sample_and_its_signal_stops_it_cleanly(usr, make_broker):
    unit = configparser.ConfigParser(interpolation=None)
    unit.read(usr / "lib/systemd/system/regent-broker.service")
    service = unit["Service"]
    assert service["ExecStart"] == "regent-broker /etc/regent/server.properties"
    assert (service["User"], service["KillSignal"]) == ("regent", "SIGTERM")
    sample = (usr / "share/regent/server.properties").read_text()
    assert f"\nlog.dirs=/var/lib/{service['StateDirectory']}/" in sample

    broker = make_broker()
    broker.properties.write_text(sample + broker.properties.read_text())
    assert broker.start().stop() == 0
    assert "has shut down" in broker.log()
    assert "no effect" not in broker.log()


def test_the_serve_units_command_serves_the_cluster_of_its_file(usr, make_cluster, ports, tmp_path):
    unit = configparser.ConfigParser(interpolation=None)
    unit.read(usr / "lib/systemd/system/regent-serve.service")
    service = unit["Service"]
    state = f"/var/lib/{service['StateDirectory']}"
    assert service["EnvironmentFile"] == "/etc/regent/serve.env" and state in service["ExecStart"]
    sample = (usr / "share/regent/serve.env").read_text()
    assert re.findall(r"^(\w+)=", sample, re.MULTILINE) == ["REGENT_BOOTSTRAP_SERVER"]

    cluster, address = make_cluster(1), f"127.0.0.1:{ports.take()}"
    command = "exec " + service["ExecStart"].replace(state, str(tmp_path / "state"))
    serve = cluster.spawn("sh", "-c", command, env={"REGENT_SERVE_FLAGS": f"--listen {address}"})
    wait_for_line(serve, serve.stderr, "Listening on")
    assert (
        cluster.cluster_id in cluster.regent("snapshot", "--quick", "--admin-url", address).stdout
    )
    serve.send_signal(getattr(signal, service["KillSignal"]))
    assert serve.wait(60) == 0


@pytest.mark.parametrize("installed", ["usr", "prefix"])
def test_an_ordinary_user_runs_a_failover_from_the_installed_files(
    request, installed, folder, ports
):
    top = request.getfixturevalue(installed)
    home = folder / f"home-{installed}"
    home.mkdir()
    ordinary = []
    if os.geteuid() == 0:
        shutil.chown(home, NOBODY, NOBODY)
        ordinary = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
    bare = ["env", "-i", f"HOME={home}", f"PATH={top}/bin:/usr/bin:/bin"]
    output = run(*ordinary, *bare, "sh", "-ec", MAIN_JOB, "job", ports.base, cwd=home).stdout
    assert f"{top}/lib/regent/kafka-bin/kafka-topics.sh\n" in output
    assert re.findall(r"Leader: (\d)", output) == ["2", "1"]
    assert "\nfirst\n" in output
