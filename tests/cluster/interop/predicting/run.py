"""Draws the steps, in rounds that each have a new cluster."""

import contextlib
import random
import shutil
import time
from collections import Counter

from predicting import configs, losses, moves, remedies
from predicting.stage import BROKERS, Stage
from predicting.writer import Writer

ROUND = 25
# name: (partitions, replicas, its own min ISR). The cluster's is 2.
TOPICS = {
    "empty": (1, 3, None),
    "loose": (2, 2, 1),
    "pair": (2, 2, None),
    "single": (1, 1, None),
    "triple": (2, 3, None),
}


def weights(stage):
    scene, ailing = stage.scene, losses.ailing(stage)
    can_lose = (3 - len(ailing)) / 3 if len(ailing) < 3 else 0
    depends_on_new_copy = any(
        move.adding & scene.placements[name].isr
        and set(ailing) & set(scene.placements[name].replicas)
        for name, move in scene.moves.items()
    )
    return {
        losses.kill: 3 * can_lose,
        losses.stop: 2 * can_lose,
        losses.freeze: 1.5 * can_lose,
        losses.fail_a_disk: 2 * can_lose,
        losses.lose_controller: 0.3,
        losses.revive: len(ailing),
        losses.elect: 0.7,
        moves.move: 5 if len(scene.moves) < 3 else 1,
        moves.retarget: (8 if depends_on_new_copy else 2) if scene.moves else 0,
        moves.cancel: 1.5 if scene.moves else 0,
        moves.release: 0.7 if stage.held else 0,
        moves.decommission: 1,
        configs.change_min_isr: 1.2,
        configs.change_config: 1.2,
        remedies.remedy: 1 + 0.5 * len(ailing),
    }


def create_topics(stage, chooser):
    for topic, (partitions, replicas, min_isr) in TOPICS.items():
        lists = [chooser.sample(BROKERS, replicas) for _ in range(partitions)]
        own = {configs.MIN_ISR: min_isr} if min_isr else None
        stage.kafka.create_topic(topic, assignment=lists, configs=own)
    stage.settle()


def heal(stage):
    """With every broker back, every partition must take writes again, unaided."""
    stage.revive(*losses.ailing(stage))
    stage.hold([])
    scene = stage.settle()
    assert not scene.moves and scene.writable == set(scene.placements), "it has not recovered"


def take_step(stage, chooser, writer):
    before, outcome = stage.scene, None
    while outcome is None:
        odds = weights(stage)
        (step,) = chooser.choices(list(odds), list(odds.values()))
        print(f"{step.__name__} ", end="", flush=True)
        outcome = step(stage, chooser)
    stage.checked[f"step {step.__name__}"] += 1
    for name in sorted(stage.scene.writable & set(writer.names)):
        if name not in before.writable or stage.scene.leaders()[name] != before.leaders()[name]:
            writer.check(stage.client(), name)
    return outcome


def play_round(stage, seed, numbers):
    create_topics(stage, random.Random(f"{seed}/topics/{numbers[0]}"))
    names = moves.filled_partitions(stage)
    with contextlib.closing(Writer(stage.kafka.bootstrap, names, kibibytes=2000)) as writer:
        for number in numbers:
            print(f"{time.strftime('%H:%M:%S')} {number:3} ", end="")
            before = stage.scene
            try:
                # A generator for each step, so that what one draws cannot shift the next.
                print(take_step(stage, random.Random(f"{seed}/{number}"), writer), flush=True)
            except AssertionError as error:
                error.add_note(f"at step {number} of seed {seed}")
                error.add_note(f"before: {before}\nafter:  {stage.scene}\nheld: {stage.held}")
                raise
        heal(stage)
        for name in names:
            writer.check(stage.client(), name)
        stage.checked["records acknowledged and read back"] += writer.count()


def predict(folder, seed, steps, first=1):
    """Returns how many comparisons of each kind were made. The first that fails is raised."""
    checked, numbers = Counter(), range(first, first + steps)
    for start in range(0, steps, ROUND):
        with contextlib.closing(Stage(folder / "kafka", checked)) as stage:
            play_round(stage, seed, numbers[start : start + ROUND])
        shutil.rmtree(folder / "kafka")
    return checked
