import json
import shlex
import signal
from collections import Counter

from harness import Ledger, wait_for_line, wait_until


class Roller:
    """Rolls a cluster through a script that records its calls, and can pause or fail on cue."""

    def __init__(self, cluster, folder):
        self.cluster = cluster
        self.folder = folder
        self.state = folder / "roll.json"
        self.script = folder / "restart.sh"
        self.script.write_text(
            f"""cd {shlex.quote(str(folder))}
            local_() {{ regent local "$1" --dir {shlex.quote(str(cluster.dir))} --broker "$2"; }}
            echo "$1 $2" >>calls
            call=$(wc -l <calls)
            if [ -e "fail-$call" ]; then local_ stop "$1"; echo "no such unit" >&2; exit 5; fi
            for _ in $(seq 1200); do [ -e "hold-$call" ] || break; sleep 0.05; done
            local_ restart "$1"
            """
        )
        command = f"sh {shlex.quote(str(self.script))} {{id}} '{{host}}'"
        self.words = ["roll", "--restart-command", command, "--state", self.state]

    def run(self, *words, code=0):
        return self.cluster.json(*self.words, *words, code=code, schema="roll")

    def spawn_until_call(self, call):
        """Starts a roll, and returns it with its `call`-th restart command held at its start."""
        (self.folder / f"hold-{call}").touch()
        process = self.cluster.spawn("regent", *self.words, "--output", "json")
        wait_until(lambda: len(self.called()) == call, f"restart number {call}")
        return process

    def release(self, call):
        (self.folder / f"hold-{call}").unlink()

    def called(self):
        calls = self.folder / "calls"
        lines = calls.read_text().splitlines() if calls.exists() else []
        assert all(line.endswith(" 127.0.0.1") for line in lines)
        return [int(line.split()[0]) for line in lines]


def starts(cluster):
    return [cluster.log(id).count("Kafka Server started") for id in cluster.broker_ids()]


def test_five_brokers_roll_under_writes_through_interruptions(make_cluster, tmp_path):
    cluster = make_cluster(5)
    cluster.create_topic("orders", partitions=10)
    roller = Roller(cluster, tmp_path)
    controller = cluster.controller()
    with Ledger(cluster.bootstrap, "orders", partitions=10) as ledger:
        first = roller.spawn_until_call(2)
        assert cluster.json(*roller.words, code=4)["error"]["code"] == "in_use"
        first.send_signal(signal.SIGTERM)
        assert first.wait(60) == 3
        stopped = json.load(first.stdout)
        assert (stopped["state"], stopped["done"]) == ("stopped", roller.called()[:1])
        assert json.loads(roller.state.read_text())["cluster_id"] == cluster.cluster_id
        roller.release(2)

        # Killed outright, with a command that has yet to touch its broker.
        second = roller.spawn_until_call(3)
        second.kill()
        second.wait()
        third = cluster.spawn("regent", *roller.words, "--output", "json")
        wait_for_line(third, third.stderr, "earlier restart command")
        roller.release(3)
        output, errors = third.communicate(timeout=120)
        assert third.returncode == 0, errors
        ledger.wait_for_more()
    ledger.verify()

    finished = json.loads(output)
    assert (finished["state"], finished["remaining"]) == ("done", [])
    assert finished["done"] == roller.called()
    assert roller.called()[-1] == controller
    assert starts(cluster) == [2] * 5
    partitions = cluster.partitions("orders")
    assert all(len(each["isr"]) == 3 for each in partitions)
    assert Counter(each["leader"] for each in partitions) == dict.fromkeys(range(1, 6), 2)
    assert not list(tmp_path.glob("roll.json*"))


def test_it_stops_at_a_failure_and_resumes_with_the_broker_left_down(cluster, tmp_path):
    cluster.create_topic("orders", partitions=3)
    roller = Roller(cluster, tmp_path)
    (tmp_path / "fail-2").touch()
    # The only address that it is given is that of the broker that it will leave down.
    doomed = roller.run("--dry-run")["remaining"][1]
    roller.words += ["--bootstrap-server", cluster.address(doomed)]
    failed = cluster.regent(*roller.words, code=3)
    first, second = roller.called()
    assert f"{second}| no such unit" in failed.stderr
    assert f"broker {second} exited with status 5" in failed.stderr
    assert second == doomed
    cluster.wait_for_exit(second)
    cluster.regent(*roller.words, "--expect-cluster-id", "another", code=5)

    assert roller.run("--dry-run")["steps"][0] == [second]
    assert roller.run("--dry-run", "--start-over")["done"] == []
    assert roller.run()["done"][:2] == [first, second]
    assert roller.called()[2] == second
    assert starts(cluster) == [2] * 3
    assert len(roller.run("--dry-run")["remaining"]) == 3


def test_what_it_refuses_it_refuses_before_any_restart(cluster, tmp_path):
    roller = Roller(cluster, tmp_path)
    last = cluster.controller()
    cluster.create_topic("single", assignment=[[last]])
    refused = roller.run(code=4)
    assert (refused["state"], refused["impact"]["brokers"]) == ("refused", [last])
    cluster.regent("topics", "--delete", "--topic", "single")

    roller.state.write_text('{"roll_state_version": 1, "cluster_id": "other", "done": [1, 2]}')
    assert cluster.json(*roller.words, code=4)["error"]["code"] == "wrong_cluster"
    roller.state.write_text('{"partitions": []}')
    cluster.regent(*roller.words, code=2)
    assert roller.state.read_text() == '{"partitions": []}'
    roller.state.unlink()
    cluster.regent(*roller.words, "--by-rack", code=2)

    down = min({1, 2, 3} - {last})
    cluster.kill(down)
    cluster.wait_for_broker(down, "down")
    assert roller.run(code=4)["error"]["code"] == "broker_down"
    assert roller.run("--skip-down", "--dry-run")["skipped"] == [down]
    assert roller.called() == []
    assert not list(tmp_path.glob("roll.json*"))


def test_a_command_that_restarts_nothing_is_a_failure(cluster, tmp_path):
    words = ["roll", "--restart-command", "true {id}", "--timeout", "1s"]
    stopped = cluster.json(*words, code=3, env={"XDG_STATE_HOME": tmp_path}, schema="roll")
    assert "never restarted" in stopped["error"]["message"]
    assert stopped["done"] == []
    assert stopped["state_file"] == f"{tmp_path}/regent/roll-{cluster.cluster_id}.json"


def test_a_rack_restarts_together_and_the_controllers_last(make_cluster, tmp_path):
    cluster = make_cluster(4, racks=["a", "b", "c"])
    cluster.create_topic("orders", partitions=4)
    roller = Roller(cluster, tmp_path)
    steps = roller.run("--by-rack", "--dry-run")["steps"]
    assert sorted(steps) == [[1, 4], [2], [3]]
    assert cluster.controller() in steps[-1]
    with Ledger(cluster.bootstrap, "orders", partitions=4) as ledger:
        assert "Restarting brokers 1 and 4" in cluster.regent(*roller.words, "--by-rack").stderr
    ledger.verify()
    assert starts(cluster) == [2] * 4


def test_a_rehearsal_restarts_its_own_brokers_and_never_runs_the_command(make_cluster, tmp_path):
    production = tmp_path / "production.json"
    partition = {"topic": "orders", "partition": 0, "replicas": [11, 12, 13]}
    production.write_text(json.dumps({"partitions": [partition]}))
    cluster = make_cluster(snapshot=production)
    roller = Roller(cluster, tmp_path)
    before = starts(cluster)
    assert sorted(roller.run()["done"]) == [11, 12, 13]
    assert roller.called() == []
    assert starts(cluster) == [count + 1 for count in before]
