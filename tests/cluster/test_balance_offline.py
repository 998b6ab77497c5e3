"""Planning by load, and what doctor and whatif say of load, on snapshot files."""

import json

import pytest
from harness import regent, validate

MIB, GIB = 2**20, 2**30
RINGS = [[1, 2], [2, 3], [3, 4], [4, 1]]


def line(topic, index, replicas, size=GIB, written=MIB, read=MIB):
    return {
        "topic": topic,
        "partition": index,
        "replicas": replicas,
        "size_bytes": size,
        "bytes_in_per_second": written,
        "bytes_out_per_second": read,
    }


def even(scale=1):
    amounts = GIB // scale, MIB // scale, MIB // scale
    return [line("orders", index, RINGS[index % 4], *amounts) for index in range(40)]


def skewed(scale=1):
    """Even in counts, with all the heavy partitions on brokers 1 and 2."""
    amounts = [
        (4 * GIB // scale, 2 * MIB // scale, 4 * MIB // scale),
        (1, 0, 0),
        (1, 0, 0),
        (1, 0, 0),
    ]
    return even(scale) + [line("clicks", i, RINGS[i % 4], *amounts[i % 4]) for i in range(16)]


@pytest.fixture
def save(tmp_path):
    def write(partitions, brokers=4, **states):
        listed = [{"id": n, "state": states.get(f"b{n}", "live")} for n in range(1, brokers + 1)]
        path = tmp_path / "snapshot.json"
        path.write_text(json.dumps({"brokers": listed, "partitions": partitions}))
        return ["--snapshot", path]

    return write


def generate(snapshot, *flags, brokers="1,2,3,4", **options):
    words = ["--generate", "--all-topics", "--broker-list", brokers, "--balance", "load"]
    return regent("reassign", *snapshot, *words, *flags, **options)


def plan_for(snapshot, *flags, **options):
    done = generate(snapshot, "--output", "json", *flags, **options)
    return validate(json.loads(done.stdout), "reassign")


def carried_out(partitions, plan):
    lists = {(p["topic"], p["partition"]): p["replicas"] for p in plan["proposed"]["partitions"]}
    return [p | {"replicas": lists[p["topic"], p["partition"]]} for p in partitions]


def skew_findings(snapshot):
    report = json.loads(regent("doctor", *snapshot, "--output", "json", code=(0, 4)).stdout)
    return [
        each for each in validate(report, "doctor")["findings"] if each["code"] == "load_skewed"
    ]


def test_the_plan_shows_its_cost_and_clears_the_doctors_finding(save):
    [finding] = skew_findings(save(skewed()))
    assert finding["severity"] == "warning" and finding["brokers"] == [1, 2]
    assert finding["summary"] == "Load is skewed: broker 1 is 69% above its share of traffic out"
    [remedy] = finding["options"]
    assert remedy["command"].startswith("regent rebalance")

    plan = plan_for(save(skewed()))
    assert f"in {plan['summary']['copies']} replicas" in remedy["cost"]
    assert plan["load"]["within_band"] and not plan["warnings"]
    assert 0 < plan["load"]["lower_bound_bytes"] <= plan["summary"]["bytes"]
    shown = generate(save(skewed())).stderr
    assert "Lower bound: 11.0 GiB" in shown and "+69.2% (broker 1)" in shown

    after = save(carried_out(skewed(), plan))
    assert skew_findings(after) == []
    assert "Nothing to move" in generate(after).stderr


def test_an_empty_broker_is_reported_until_it_is_used(save):
    [finding] = skew_findings(save(even(), brokers=5))
    assert finding["summary"] == "Load is skewed: broker 5 holds no replicas"
    plan = plan_for(save(even(), brokers=5), brokers="1,2,3,4,5")
    assert skew_findings(save(carried_out(even(), plan), brokers=5)) == []


def test_the_doctor_is_silent_when_nobody_need_act(save):
    assert skew_findings(save(skewed(scale=1000))) == []
    assert skew_findings(save([line("only", 0, [1, 2], read=100 * MIB)])) == []
    assert skew_findings(save(skewed(), b4="down")) == []
    assert skew_findings(save(skewed(), b4="drained")) == []


def test_band_and_limit(save):
    snapshot = save(skewed())
    assert plan_for(snapshot, "--band", "80%")["summary"]["partitions_changed"] == 0
    limited = plan_for(snapshot, "--max-bytes", "5GiB")
    assert 0 < limited["summary"]["bytes"] <= 5 * GIB and not limited["load"]["within_band"]
    assert "--max-bytes 5.0 GiB" in limited["warnings"][0]
    for band in ("0.09", "0%", "101%", "nan", "nine", ""):
        assert "--band" in generate(snapshot, "--band", band, code=2).stderr
    assert "--max-bytes" in generate(snapshot, "--max-bytes", "5G", code=2).stderr


def test_whatif_shows_what_each_survivor_would_carry(save):
    words = ["whatif", "--lose-brokers", 1]
    report = json.loads(regent(*words, *save(even()), "--output", "json").stdout)
    loads = {each["broker"]: each for each in validate(report, "whatif")["loads"]}
    assert {broker: each["before"]["bytes_out_per_second"] for broker, each in loads.items()} == {
        broker: 20 * MIB for broker in (2, 3, 4)
    }
    # Broker 2 takes over ten partitions that have no follower left, and broker 4 loses a follower.
    assert [loads[n]["after"]["bytes_out_per_second"] // MIB for n in (2, 3, 4)] == [30, 20, 10]
    assert loads[2]["after"]["leader_bytes_in_per_second"] == 20 * MIB
    assert "20.0 MiB/s -> 30.0 MiB/s (+50%)" in regent(*words, *save(even())).stdout

    unmeasured = save([line("orders", 0, [1, 2], written=None, read=None)])
    report = json.loads(regent(*words, *unmeasured, "--output", "json").stdout)
    assert report["loads"][0]["after"]["bytes_out_per_second"] is None
    assert "would carry" not in regent(*words, *unmeasured).stdout
