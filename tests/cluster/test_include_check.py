"""Each rule of .ci/includes, broken in a copy of the product's sources."""

import shutil

import pytest
from harness import ROOT, run

CHECK = ROOT / ".ci" / "includes"


@pytest.fixture
def tree(tmp_path):
    for layer in ("cli", "admin", "cluster"):
        shutil.copytree(ROOT / layer, tmp_path / layer)
    return tmp_path


def test_the_sources_keep_the_rules(tree):
    assert run(CHECK, tree).stdout == ""


@pytest.mark.parametrize(
    ("folder", "line", "complaint"),
    [
        ("cluster/log", '#include "admin/plan/plan.h"', "includes run cli -> admin -> cluster"),
        (
            "admin/http",
            "#  include <cli/framework/program.h>",
            "includes run cli -> admin -> cluster",
        ),
        ("cluster/log", '#include "../../admin/plan/plan.h"', "is not a path from"),
        ("cli/topics", '#include "tests/sim/world/random.h"', "is not a path from"),
        ("cluster/model", "#include <thread>", "is pure, but includes <thread>"),
        ("cluster/wire", "#include <unistd.h>", "is pure, but includes <unistd.h>"),
        ("admin/plan", '#include "cluster/sys/tcp.h"', "is pure, but includes cluster/sys"),
        ("cli/topics", '#include "cluster/quorum/journal.h"', "which only a broker needs"),
        ("cluster/sys", '#include "cluster/log/log.h"', "which only a broker needs"),
        ("admin/transfer", "#include <zookeeper/zookeeper.h>", "which only a broker needs"),
        ("cluster/groups", '#include "cluster/loop/event_loop.h"', "is pure, but includes"),
        ("cluster/replica", "auto now = std::chrono::steady_clock::now();", "I/O or a clock"),
        ("admin/diagnose", 'bool is = std::filesystem::exists("x");', "I/O or a clock"),
        ("cluster/controller", 'log_info("elected");', "I/O or a clock"),
    ],
)
def test_a_violation_is_named_with_its_line(tree, folder, line, complaint):
    (tree / folder / "stray.h").write_text(f"#pragma once\n{line}\n")
    first = run(CHECK, tree, code=1).stdout.splitlines()[0]
    assert first.startswith(f"{folder}/stray.h:2: ")
    assert complaint in first


def test_a_cycle_between_folders_of_one_layer_is_named(tree):
    (tree / "cluster/log/stray.h").write_text('#include "cluster/quorum/journal.h"\n')
    complaint, _, folders = run(CHECK, tree, code=1).stdout.partition(":")
    assert complaint == "These folders include each other"
    assert sorted(folders.split()) == ["cluster/log", "cluster/quorum"]
