"""Steps in which brokers, disks and controllers are lost, and come back."""

from failed_disks import copies_in, fail_disk

from predicting import witness
from predicting.stage import BROKERS


def names_in(entries):
    return {(each["topic"], each["partition"]) for each in entries}


def whatif(stage, brokers):
    lost = ",".join(map(str, brokers))
    return stage.kafka.json("whatif", "--lose-brokers", lost, code=(0, 4))


def compare_loss(stage, said, before, among=None):
    """`among` are the only partitions that the loss touched."""
    after = stage.settle()
    assert not said["doubts"], f"a cluster at rest left doubts: {said['doubts']}"
    touched = set(before.placements if among is None else among)
    offline = names_in(said["offline"]) & touched
    moved = {(each["topic"], each["partition"]): each["to"] for each in said["leader_moves"]}
    leaders = before.leaders() | dict.fromkeys(offline, -1)
    leaders |= {name: leader for name, leader in moved.items() if name in touched}
    assert after.leaders() == leaders, f"it said that the leaders would be {leaders}"
    writable = before.writable - offline - (names_in(said["under_min_isr"]) & touched)
    assert after.writable == writable, f"it said that writes would go on in {sorted(writable)}"
    assert not said["safe"] or before.writable <= after.writable, "a false 'safe'"
    stage.checked["safe" if said["safe"] else "not safe"] += 1
    stage.checked["leaders"] += sum(leaders[name] != was for name, was in before.leaders().items())


def choose_victim(stage, chooser):
    """By preference one whose loss leaves a move's new copy indispensable."""
    scene = stage.scene
    sources = [
        broker
        for name, move in sorted(scene.moves.items())
        if move.adding & scene.placements[name].isr
        for broker in sorted(scene.placements[name].isr - move.adding)
    ]
    return chooser.choice(stage.running() + sources * 3)


def lose(stage, victims, act, sudden):
    before, said = stage.scene, whatif(stage, victims)
    if len(victims) == 1:
        check = stage.kafka.json("shutdown", "--broker", victims[0], "--dry-run", code=(0, 3, 4))
        assert check["safe"] == said["safe"], f"whatif and shutdown disagree: {said}, {check}"
    act(*victims)
    if sudden:
        other = stage.running()[0]
        hasty = whatif(stage, [other])
        still_listed = witness.listing(stage.kafka.address(other))[0] & set(victims)
        assert not (hasty["safe"] and still_listed), "it called safe a cluster with a silent broker"
        stage.checked["cannot tell"] += bool(hasty["doubts"])
    compare_loss(stage, said, before)
    return f"{victims}: {'safe' if said['safe'] else 'not safe'}"


def kill(stage, chooser):
    victims = {choose_victim(stage, chooser)}
    if len(stage.running()) > 3 and chooser.random() < 0.25:
        victims.add(choose_victim(stage, chooser))
    return lose(stage, sorted(victims), stage.kafka.kill, sudden=True)


def freeze(stage, chooser):
    return lose(stage, [choose_victim(stage, chooser)], stage.freeze, sudden=True)


def stop(stage, chooser):
    return lose(stage, [choose_victim(stage, chooser)], stage.kafka.stop, sudden=False)


def fail_a_disk(stage, chooser):
    """For the partitions on it, that is the loss of the broker."""
    sound = [broker for broker in stage.running() if broker not in stage.with_failed_disk()]
    disks = [(b, disk) for b in sound for disk in stage.kafka.log_dirs(b) if copies_in(disk)]
    if not disks:
        return None
    broker, disk = chooser.choice(disks)
    before, said, lost = stage.scene, whatif(stage, [broker]), set(copies_in(disk))
    fail_disk(stage.kafka, broker, disk)
    # Kafka takes a while to drop the lost copies from their ISRs.
    called_safe = [other for other in stage.running() if whatif(stage, [other])["safe"]]
    compare_loss(stage, said, before, among=lost)
    assert all(whatif(stage, [other])["safe"] for other in called_safe), "it counted a lost copy"
    assert str(disk) in stage.kafka.regent("doctor", code=4).stdout, "doctor does not name it"
    return f"{disk.name} of {broker}, with {len(lost)} copies"


def lose_controller(stage, chooser):
    stage.stop_controller()
    try:
        said = whatif(stage, [chooser.choice(stage.running())])
        assert not said["safe"], "it called safe a cluster that can elect nobody"
        stage.checked["cannot tell"] += 1
    finally:
        stage.start_controller()
    stage.settle()
    return "cannot tell"


def ailing(stage):
    return sorted(set(BROKERS) - set(stage.running()) | set(stage.with_failed_disk()))


def revive(stage, chooser):
    broker = chooser.choice(ailing(stage))
    stage.revive(broker)
    stage.settle()
    return str(broker)


def elect(stage, _):
    words = ["elect", "--all-topic-partitions"]
    said = stage.kafka.json(*words, "--dry-run", code=None)["partitions"]
    elected = {
        (e["topic"], e["partition"]): e["leader"] for e in said if e["result"] == "would_elect"
    }
    leaders = stage.scene.leaders() | elected
    stage.kafka.json(*words, code=None)
    assert stage.settle().leaders() == leaders, f"it said that the leaders would be {leaders}"
    stage.checked["leaders"] += len(elected)
    return f"{len(elected)} leaders"
