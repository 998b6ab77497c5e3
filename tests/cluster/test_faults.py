"""The short run of run_faults.py: every kind of fault once, on each store."""

import sys

import pytest
from harness import ROOT, run


def test_no_acknowledged_record_is_harmed(store, tmp_path):
    program = ROOT / "tests" / "cluster" / "run_faults.py"
    words = [sys.executable, program, "--store", store, "--seed", 1, "--dir", tmp_path]
    lines = run(*words, timeout=900).stdout.splitlines()
    assert lines[-1].startswith("passed:")
    if lines[0].startswith("left out:"):
        pytest.skip(f"the other faults passed, but {lines[0]}")
