import json

from harness import ROOT, regent, run


def test_the_quickstart_tells_its_story_and_can_be_run_again(tmp_path, ports):
    folder = tmp_path / "quickstart"
    env = {
        "REGENT_SKIP_BUILD": 1,
        "REGENT_QUICKSTART_DIR": folder,
        "REGENT_QUICKSTART_PORT": ports.base,
    }
    for _ in range(2):
        output = run(ROOT / "examples" / "quickstart", env=env, cwd=tmp_path).stdout
        assert "Read back from demo-failover: 1 2 3 4 5 6 7 8 9 10\n" in output
        assert "demo-drill-0 has no leader" in output
        assert "at least 5 records" in output
        assert "Read back from demo-drill: 1 2 3 4 5 6 7 8 9 10\n" in output
        assert "export PATH=" in output

    status = json.loads(regent("local", "status", "--dir", folder, "--output", "json").stdout)
    assert all(broker["pid"] for broker in status["brokers"])
    run("sh", "-c", output.splitlines()[-1])
    regent("snapshot", "--bootstrap-server", status["bootstrap_server"], code=5)
