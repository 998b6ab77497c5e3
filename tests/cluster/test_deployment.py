import sys

import pytest
from faults import sandbox
from harness import ROOT, run


def test_the_deployment_guide_gives_a_secured_cluster_that_outlives_a_machine(tmp_path):
    prefix, why_not = sandbox.entrance()
    if not prefix:
        pytest.skip(why_not)
    program = ROOT / "tests/cluster/run_deployment.py"
    assert run(*prefix, sys.executable, program, tmp_path, timeout=900).stdout == "passed\n"
