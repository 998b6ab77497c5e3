"""Steps that start, retarget, cancel and finish moves."""

import json

from reassigning import FILE, TWIN, execute, verify

from predicting.losses import names_in
from predicting.stage import BROKERS


def plan_for(name, target):
    line = {"topic": name[0], "partition": name[1], "replicas": target}
    return json.dumps({"version": 1, "partitions": [line]})


def filled_partitions(stage):
    return sorted(name for name in stage.scene.placements if name[0] != "empty")


def check_writes_go_on(stage, before):
    stopped = before.writable - stage.settle().writable
    assert not stopped, f"a step that Regent allowed has stopped writes to {sorted(stopped)}"
    stage.checked["writes go on"] += 1


def complete_copies(stage, name):
    """{broker: the inode of its copy} of the replicas in sync."""
    placed = stage.scene.placements[name]
    isr = placed.isr if placed.leader != -1 else []
    return {broker: stage.copies(broker)[name].stat().st_ino for broker in isr}


def check_refusal(stage, name, plan, error):
    """It must be refused in earnest too, and by Kafka if Regent gives Kafka as the reason."""
    before = stage.scene
    refusal = execute(stage.kafka, plan, "--additional", "--yes", code=(2, 4))["error"]
    assert refusal["code"] == error["code"]
    if "cordoned" in error["message"]:
        file = stage.kafka.dir / "plan.json"
        file.write_text(plan)
        theirs = stage.tool(TWIN, "--execute", FILE, file, "--additional", code=None)
        assert theirs.returncode != 0, "Kafka took what Regent said it would refuse"
        stage.checked["Kafka refuses"] += 1
    assert stage.settle().placements[name] == before.placements[name], "a refusal changed it"
    stage.checked["refused"] += 1
    return f"refused ({error['code']})"


def try_target(stage, name, target, held):
    before, copies, plan = stage.scene, complete_copies(stage, name), plan_for(name, target)
    said = execute(stage.kafka, plan, "--additional", "--dry-run", code=(0, 2, 4))
    if "error" in said:
        return f"{name} to {target}: {check_refusal(stage, name, plan, said['error'])}"
    stage.hold(stage.held | {(name, broker) for broker in held if broker in stage.running()})
    execute(stage.kafka, plan, "--additional", "--yes")
    stage.checked["Kafka accepts"] += 1
    check_writes_go_on(stage, before)
    kept = complete_copies(stage, name)
    if name not in stage.scene.moves:
        assert list(stage.scene.placements[name].replicas) == target, "it ended somewhere else"
    elif name in before.writable:
        assert kept.items() & copies.items(), "every complete copy was deleted"
    state = verify(stage.kafka, plan, "--preserve-throttles", code=(0, 3, 4))["state"]
    is_held = any(each == name for each, _ in stage.held)
    expected = ["done"] if name not in stage.scene.moves else ["blocked"] + ["running"] * is_held
    assert state in expected, f"it calls the move {state}"
    return f"{name} to {target}: {state}"


def draw_target(stage, chooser, size):
    """Mostly of running brokers, and of the same size."""
    size = min(max(size + chooser.choice([0, 0, 0, 0, 1, -1]), 1), 4)
    pool = stage.running() if len(stage.running()) >= size and chooser.random() < 0.8 else BROKERS
    return chooser.sample(pool, size)


def move(stage, chooser):
    resting = [name for name in filled_partitions(stage) if name not in stage.scene.moves]
    if not resting:
        return None
    name = chooser.choice(resting)
    replicas = stage.scene.placements[name].replicas
    target = draw_target(stage, chooser, len(replicas))
    added = [broker for broker in target if broker not in replicas]
    return try_target(stage, name, target, added[-1:] if chooser.random() < 0.8 else [])


def retarget(stage, chooser):
    """Whatever must be copied is held, so that a copy which is deleted cannot slip back."""
    name, running = chooser.choice(sorted(stage.scene.moves.items()))
    placed = stage.scene.placements[name]
    target = draw_target(stage, chooser, len(running.target))
    if (copied := sorted(running.adding & placed.isr - set(target))) and chooser.random() < 0.7:
        target[0] = copied[0]
    return try_target(stage, name, target, set(target) - (set(placed.replicas) - running.adding))


def cancel(stage, chooser):
    before = stage.scene
    name, running = chooser.choice(sorted(before.moves.items()))
    words = ["reassign", "--cancel", FILE, "-", "--preserve-throttles"]
    options = dict(stdin=plan_for(name, sorted(running.target)), code=(0, 3))
    said = names_in(stage.kafka.json(*words, "--dry-run", **options)["cancelled"])
    assert names_in(stage.kafka.json(*words, **options)["cancelled"]) == said
    check_writes_go_on(stage, before)
    assert set(before.moves) - set(stage.scene.moves) == said, f"it said it would cancel {said}"
    stage.checked["Kafka accepts" if said else "refused"] += 1
    return f"{name}: {'cancelled' if said else 'left running'}"


def release(stage, _):
    """Regent must know which of the moves can then finish."""
    before = stage.scene
    listed = stage.kafka.json("reassign", "--list", code=(0, 3, 4))["partitions"]
    stuck = names_in(
        each
        for each in listed
        if each["state"] == "blocked" and each["blocked_by"]["cause"] != "throttle_too_low"
    )
    stage.hold([])
    check_writes_go_on(stage, before)
    assert set(stage.scene.moves) == stuck, f"it said that only {sorted(stuck)} cannot finish"
    stage.checked["moves end"] += len(before.moves)
    return f"{len(before.moves) - len(stuck)} of {len(before.moves)} moves end"


def decommission(stage, chooser):
    stage.hold([])
    before, broker = stage.settle(), chooser.choice(BROKERS)
    words = ["decommission", "--broker", broker]
    said = stage.kafka.json(*words, "--dry-run", code=(0, 2, 4))
    if "error" in said:
        assert stage.kafka.json(*words, code=(2, 4))["error"]["code"] == said["error"]["code"]
        assert stage.settle().placements == before.placements, "a refusal changed the cluster"
        stage.checked["refused"] += 1
        return f"{broker}: refused ({said['error']['code']})"
    stage.kafka.json(*words)
    stage.checked["Kafka accepts"] += 1
    check_writes_go_on(stage, before)
    holds = [name for name, each in stage.scene.placements.items() if broker in each.replicas]
    if holds:
        assert set(holds) <= set(stage.scene.moves), f"{holds} were left on the broker"
        assert said["warnings"], "it did not say that some moves could not finish"
        return f"{broker}: {len(holds)} moves wait"
    state = stage.kafka.json(*words, "--wait")["state"]
    assert state == ("emptied" if broker in stage.running() else "done")
    return f"{broker}: {state}"
