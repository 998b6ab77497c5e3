"""whatif against what then happens."""

import json
import random

from harness import regent, validate

BROKERS = [1, 2, 3, 4, 5]


def name(partition):
    return partition["topic"], partition["partition"]


def lose_as_predicted(cluster, lost, *words):
    before = {name(each): each for each in cluster.snapshot()["partitions"]}
    predicted = cluster.json("whatif", *words, code=(0, 4))
    assert predicted["brokers"] == lost
    leaders = {key: each["leader"] for key, each in before.items()}
    leaders |= {name(move): move["to"] for move in predicted["leader_moves"]}
    leaders |= {name(each): -1 for each in predicted["offline"]}

    cluster.kill(*lost)
    after = cluster.wait_for_snapshot(
        lambda s: (
            all(b["state"] == "down" for b in s["brokers"] if b["id"] in lost)
            and not any(set(p["isr"]) & set(lost) for p in s["partitions"])
        )
    )["partitions"]
    assert {name(each): each["leader"] for each in after} == leaders
    # A topic's name ends in its min ISR.
    assert {name(each) for each in predicted["under_min_isr"]} == {
        name(each)
        for each in after
        if 0 < len(each["isr"]) < min(int(each["topic"][-1]), len(before[name(each)]["isr"]))
    }
    return predicted


def test_predictions_hold_for_random_losses(make_cluster):
    chance = random.Random(5)
    cluster = make_cluster(5, racks=["a", "b", "c"])
    for factor, min_isr in [(1, 1), (2, 1), (2, 2), (3, 2), (4, 3)]:
        assignment = [chance.sample(BROKERS, factor) for _ in range(8)]
        configs = {"min.insync.replicas": min_isr}
        cluster.create_topic(f"rf{factor}-min{min_isr}", assignment=assignment, configs=configs)

    assert not lose_as_predicted(cluster, [1, 4], "--lose-rack", "a")["safe"]
    down = [1, 4]
    for _ in range(3):
        for broker in down:
            cluster.start(broker)
        cluster.wait_in_sync()
        down = chance.sample(BROKERS, chance.randint(2, 4))
        cut = chance.randint(1, len(down) - 1)
        # The second loss strikes a cluster that is degraded already.
        for lost in (sorted(down[:cut]), sorted(down[cut:])):
            lose_as_predicted(cluster, lost, "--lose-brokers", ",".join(map(str, lost)))


def test_from_a_snapshot_with_exit_codes(tmp_path):
    saved = tmp_path / "cluster.json"
    partitions = [{"topic": "orders", "partition": 0, "replicas": [1, 2, 3]}]
    saved.write_text(
        json.dumps({"configs": {"min.insync.replicas": "2"}, "partitions": partitions})
    )

    def whatif(*words, code):
        return regent("whatif", "--snapshot", saved, *words, code=code)

    assert whatif("--lose-brokers", "1", code=0).stdout.startswith("Safe")
    document = json.loads(whatif("--lose-brokers", "1, 2", "--output", "json", code=4).stdout)
    assert validate(document, "whatif")["under_min_isr"][0]["isr"] == [3]
    assert "Unknown broker id 9" in whatif("--lose-brokers", "9", code=2).stderr
    assert "none has a broker.rack" in whatif("--lose-rack", "a", code=2).stderr
    whatif(code=2)
