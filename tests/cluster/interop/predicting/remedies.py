"""The step that does what doctor says loses nothing."""

import re

from predicting.losses import names_in
from predicting.moves import check_writes_go_on

_BY_HAND = re.compile(r"(?:Restart broker|Repair broker|restart broker|broker\.id=) ?(\d+)")
# Advice that comes without a command, and is for later or for a text editor.
_NOT_NOW = ("Make the files agree", "Spread them over the racks, once")
# The scene has a single copy and uneven racks on purpose.
_DELIBERATE = ("single_copy", "rack_not_survivable")


def kind_of(finding, option):
    """The remedy without the names in it."""
    words = re.sub(r"\b(empty(?! broker)|loose|pair|single|triple)\b", "T", option["description"])
    words = re.sub(r"\d[\d.,]*", "N", words)
    return f"remedy for {finding['code']}: {words}"


def carry_out(stage, option):
    if option["command"]:
        stage.kafka.run("bash", "-o", "pipefail", "-c", option["command"], cwd=stage.kafka.dir)
    elif option["description"].startswith(_NOT_NOW):
        return False
    else:
        broker = _BY_HAND.search(option["description"])
        assert broker, f"this test cannot do it: {option}"
        stage.revive(int(broker[1]), wiped="empty broker" in option["description"])
    return True


def check_cleared(stage, finding, option):
    partitions = names_in(finding["partitions"])
    if re.search("brings back no leader|are needed too", option["cost"]):
        return
    if "(leader=-1)" in finding["summary"]:
        some = re.search(r"brings back (\d+) of", option["cost"])
        led = sum(stage.scene.placements[name].leader != -1 for name in partitions)
        assert led >= (int(some[1]) if some else len(partitions)), f"{led} got a leader: {option}"
    for later in stage.kafka.doctor(code=(0, 4))["findings"]:
        assert not (
            later["code"] == finding["code"]
            and names_in(later["partitions"]) >= partitions
            and set(later["brokers"]) >= set(finding["brokers"])
            and option["description"] in [each["description"] for each in later["options"]]
        ), f"{option} did not clear {later}"


def remedy(stage, chooser):
    """Takes the kind that has been tried least."""
    if stage.held:
        stage.hold([])
        stage.settle()
    before = stage.scene
    offers = [
        (finding, option)
        for finding in stage.kafka.doctor(code=(0, 4))["findings"]
        for option in finding["options"]
        if option["cost"].startswith("loses nothing") and finding["code"] not in _DELIBERATE
    ]
    chooser.shuffle(offers)
    for finding, option in sorted(offers, key=lambda offer: stage.checked[kind_of(*offer)]):
        print(f"[{finding['code']}: {option['description']}] ", end="", flush=True)
        if not carry_out(stage, option):
            continue
        check_writes_go_on(stage, before)
        check_cleared(stage, finding, option)
        stage.checked[kind_of(finding, option)] += 1
        return "cleared"
    return None
