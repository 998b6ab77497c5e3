"""regent where there is no regent-broker, as the portable program is installed."""

import shutil

import pytest
from harness import BIN, ROOT, run


@pytest.fixture
def lone_regent(tmp_path):
    return shutil.copy(BIN / "regent", tmp_path)


def test_the_tools_link_no_library_of_the_brokers():
    assert not {"raft", "zookeeper", "spdlog"} & {
        line.split(".")[0].strip().removeprefix("lib").removesuffix("_mt")
        for line in run("ldd", BIN / "regent").stdout.splitlines()
    }


def test_the_tools_can_be_configured_without_the_broker(tmp_path):
    run("cmake", "-S", ROOT, "-B", tmp_path, "-G", "Ninja", "-DREGENT_BROKER=OFF")
    commands = run("ninja", "-C", tmp_path, "-t", "commands", "all").stdout
    assert "bin/regent " in commands
    # CMake would pass a missing target of ours to the linker as a library's name.
    assert "-lregent_" not in commands
    assert "cluster/quorum" not in commands


@pytest.mark.parametrize(
    "words",
    [
        "local up --dir cluster",
        "metadata export --quorum-dir quorum --file export",
        "metadata export --config server.properties --file export",
    ],
)
def test_a_command_that_needs_the_broker_says_so_and_leaves_nothing(lone_regent, tmp_path, words):
    (tmp_path / "server.properties").write_text("log.dirs=data\n")
    refused = run(lone_regent, *words.split(), cwd=tmp_path, code=1)
    assert f"needs regent-broker, and there is none beside regent in {tmp_path}" in refused.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["regent", "server.properties"]


def test_a_backup_of_a_running_cluster_needs_no_broker_program(lone_regent, make_cluster, tmp_path):
    make_cluster(1).run(lone_regent, "metadata", "export", "--file", tmp_path / "backup")
    assert (tmp_path / "backup").read_text().startswith("regent-export 1 ")


def test_a_broker_of_another_version_is_refused(lone_regent, tmp_path):
    broker = tmp_path / "regent-broker"
    broker.write_text(f'#!/bin/sh\nexec "{BIN}/regent-broker" "$1" 0.0.1\n')
    broker.chmod(0o755)
    words = "metadata", "export", "--quorum-dir", tmp_path, "--file", tmp_path / "export"
    assert "install both from one release" in run(lone_regent, *words, code=1).stderr


def test_a_broker_program_that_is_killed_is_reported(lone_regent, tmp_path):
    broker = tmp_path / "regent-broker"
    broker.write_text("#!/bin/sh\nkill -KILL $$\n")
    broker.chmod(0o755)
    words = "metadata", "export", "--quorum-dir", tmp_path, "--file", tmp_path / "export"
    assert "ended by signal 9" in run(lone_regent, *words, code=1).stderr
