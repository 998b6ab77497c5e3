"""The short runs of run_faults.py, with every kind of fault once, and of run_quorum_rounds.py."""

import sys

import pytest
from harness import ROOT, on_every_store, run


@on_every_store
def test_no_acknowledged_record_is_harmed(store, tmp_path):
    program = ROOT / "tests" / "cluster" / "run_faults.py"
    words = [sys.executable, program, "--store", store, "--seed", 1, "--dir", tmp_path]
    lines = run(*words, timeout=900).stdout.splitlines()
    assert lines[-1].startswith("passed:")
    if lines[0].startswith("left out:"):
        pytest.skip(f"the other faults passed, but {lines[0]}")


def test_no_committed_change_is_lost_to_stopped_and_killed_voters(tmp_path):
    program = ROOT / "tests" / "cluster" / "run_quorum_rounds.py"
    words = [sys.executable, program, "--rounds", 16, "--seed", 1, "--dir", tmp_path]
    assert run(*words, timeout=900).stdout.splitlines()[-1].startswith("passed: 16 rounds")
