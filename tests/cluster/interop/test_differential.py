"""One script of admin commands, run with Kafka's tools on Kafka and with ours on Regent.

Each command must give the same exit code and stdout, apart from NOISE. Behind a command, [order]
lets lines and JSON lists come in any order, and any other tag names a deliberate difference, in
DELIBERATE or AS_OURS. A line that begins with "!" is a method of Side.
"""

import contextlib
import difflib
import itertools
import json
import re
import shlex
from pathlib import Path

import pytest
from consuming import ONE_COORDINATOR, fill, member_of
from harness import wait_until

SCRIPT = Path(__file__).with_name("admin_script.txt")
SETTINGS = ONE_COORDINATOR | {"auto.leader.rebalance.enable": "false"}
CHANGES_METADATA = {"--create", "--alter", "--delete", "--execute", "--cancel", "--verify"}


def sorted_items(match):
    return ",".join(sorted(match[0].split(",")))


# Patterns and their replacements: ids, places, unordered lists and stack traces.
NOISE = [
    (r"TopicId: \S{22}", "TopicId: ID"),
    # Columns are as wide as the member ids. test_java_tools.py compares them on one cluster.
    (r"(?s).*reader-.*", lambda table: re.sub(" +", " ", re.sub(r"reader-\S+", "ID", table[0]))),
    (r"127\.0\.0\.1:\d+", "HOST:PORT"),
    (r'"logDir":"[^"]*"', '"logDir":"DIR"'),
    (r"(?<=Isr: )\S+|(?<=Configs: )\S+", sorted_items),
    (
        r"(?m)^((?:Quota|SCRAM credential) configs for .* are )(.*)",
        lambda it: it[1] + ", ".join(sorted(it[2].split(", "))),
    ),
    # The first of an unordered list of ACLs has a blank before it.
    (r"(?m)^ (?=\t\(principal=)", ""),
    (r"(?ms)^[\w.$]+(Exception|Error)\b[^\n]*\n\tat .*", ""),
]

# What each difference that docs/commands.md lists may touch. A tag that is not needed fails.
DELIBERATE = {
    "cause": (
        r"(?s)(Error completing .*?Exception:|Error: Executing .*? due to|Error[^:]*:"
        r"|existing partition assignment\.) .+",
        r"\1 CAUSE",
    ),
    "capped-min-isr": (r".*\tReplicas: \d\t.*\n", ""),
    "job-throttles": (r"\w+\.replication\.throttled\.replicas=[\d:]+,", ""),
}


def with_widths(*widths):
    """Lays a table out anew. Its columns begin where their headings do."""

    def lay_out(table):
        lines = table[0].splitlines()
        starts = [heading.start() for heading in re.finditer(r"\S+", lines[0])]
        spans = list(itertools.pairwise([*starts, None]))
        rows = [[line[start:end].rstrip() for start, end in spans] for line in lines]
        rows = [["Not Provided" if cell == "-" else cell for cell in cells] for cells in rows]
        return "".join(" ".join(map(str.ljust, cells, widths)) + "\n" for cells in rows)

    return lay_out


# These rewrite only Kafka's output, so ours must still be exactly what scripts rely on.
AS_OURS = {
    "optional-topic": [(r"Topic '(\w+)' does not exist", r"Topic 'Optional[\1]' does not exist")],
    "unknown-key": [(r"exit code 0\nCompleted updating .*\n", "exit code 1\n")],
    "unknown-entity": [
        (
            r"exit code 0\nThe (\w+) '(\w+)' doesn't exist and doesn't have dynamic config\.",
            r"exit code 1\nDynamic configs for \1 \2 are:",
        )
    ],
    "cluster-min-isr": [
        (r"  min\.insync\.replicas=2 \S+ synonyms=\{DYNAMIC_DEFAULT_BROKER_CONFIG:\S+\}\n", ""),
        (r"DYNAMIC_DEFAULT_BROKER_CONFIG:min\.insync\.replicas=2, ", ""),
    ],
    "default-min-isr": [(r"( DEFAULT_CONFIG:min\.insync\.replicas)=1", r"\1=2")],
    "reset-table": [
        (r"(?ms)^GROUP +TOPIC +PARTITION +NEW-OFFSET\n.*", with_widths(30, 30, 10, 15)),
        (r"(No reset plan for group \w+ found)\.", r"\1"),
    ],
    "deletion-report": [
        (r"(?ms)^TOPIC +PARTITION +STATUS.*", with_widths(30, 15, 15)),
        (
            r"Request succeeded for deleting offsets from group (\w+)\.",
            r"Request succeed for deleting offsets with topic {topic} group \1",
        ),
        (
            r"Encountered some partition-level error, see the follow-up details\.",
            "Encounter some partition level error, see the follow-up details:",
        ),
        (r"(?m)^Error: The group id does not exist\.", "Error: '{group}' does not exist."),
        (r"(were deleted successfully: '\w+')", r"\1, '"),
    ],
    "any-log-dir": [(r'"/[^"]*/node-\d/data"', '"any"')],
    "last-known-elr": [(r"(\tElr: (\d)\tLastKnownElr: )\2", r"\1")],
}


class Side:
    """A cluster, and the tools that drive it."""

    def __init__(self, cluster, run_tool, folder, cleanup):
        self._cluster = cluster
        self._run_tool = run_tool
        self._folder = folder
        self._members = cleanup.enter_context(contextlib.ExitStack())

    def run(self, words):
        is_file = re.compile(r"[-\w]+\.(json|csv|properties)").fullmatch
        if words[0] == "kafka-consumer-groups.sh":
            words = [*words, "--timeout", "60000"]  # A loaded machine can outlast Kafka's 5 s.
        done = self._run_tool(*[self._folder / w if is_file(w) else w for w in words], code=None)
        return f"exit code {done.returncode}\n{done.stdout}"

    def file(self, name, text):
        (self._folder / name).write_text(text.replace("\\n", "\n") + "\n")

    def fill(self, topic, counts):
        fill(self._cluster, topic, [int(count) for count in counts.split()])

    def bulk(self, topic):
        """More than a throttled move copies before it is held back."""
        self._cluster.produce(topic, ["x" * 100_000] * 100)

    def join(self, group, topic):
        self._members.enter_context(member_of(self._cluster, group, topic))

    def leave(self):
        self._members.close()

    def stop(self, broker):
        self._cluster.stop(int(broker))

    def start(self, broker):
        self._cluster.start(int(broker))

    def in_sync(self):
        def settled():
            moves = self.run(["kafka-reassign-partitions.sh", "--list"])
            lagging = self.run(["kafka-topics.sh", "--describe", "--under-replicated-partitions"])
            return "No partition reassignments" in moves and lagging == "exit code 0\n"

        wait_until(settled, "moves to end and replicas to catch up")


def as_ours(outcome, tags, words):
    """A replacement may name the value of one of the command's flags, as in {group}."""
    values = {flag.lstrip("-"): value for flag, value in itertools.pairwise(words)}
    for pattern, replacement in (rule for tag in tags & AS_OURS.keys() for rule in AS_OURS[tag]):
        if re.search(pattern, outcome):
            filled = replacement if callable(replacement) else replacement.format_map(values)
            outcome = re.sub(pattern, filled, outcome)
    return outcome


def comparable(outcome, tags):
    on_both_sides = tags - {"order"} - AS_OURS.keys()
    for pattern, replacement in NOISE + [DELIBERATE[tag] for tag in on_both_sides]:
        outcome = re.sub(pattern, replacement, outcome)
    lines = outcome.splitlines(keepends=True)
    return sorted(map(in_order, lines)) if "order" in tags else lines


def mismatch(outcomes, tags, words):
    theirs = comparable(as_ours(outcomes[0], tags, words), tags)
    ours = comparable(outcomes[1], tags)
    if theirs != ours:
        return "".join(list(difflib.unified_diff(theirs, ours, n=1))[2:])
    if tags - {"order"} and not mismatch(outcomes, tags & {"order"}, words):
        return "They no longer differ."
    return None


def in_order(line):
    if not line.startswith("{"):
        return line
    return json.dumps(json.loads(line, object_hook=with_sorted_lists)) + "\n"


def with_sorted_lists(entry):
    return {k: sorted(v, key=json.dumps) if isinstance(v, list) else v for k, v in entry.items()}


def test_our_scripts_on_regent_match_kafkas_on_kafka(make_kafka, make_cluster, tmp_path, cleanup):
    kafka, regent = make_kafka(settings=SETTINGS), make_cluster(settings=SETTINGS)
    sides = Side(kafka, kafka.tool, tmp_path, cleanup), Side(regent, regent.twin, tmp_path, cleanup)
    compare_script(SCRIPT, sides, kafka.wait_for_brokers_to_catch_up)


def compare_script(script, sides, wait_for_kafka):
    """`sides` are Kafka's and then ours. `wait_for_kafka` lets its brokers catch up."""
    mismatches = []
    for line in script.read_text().splitlines():
        if line.startswith("!"):
            _, method, *operands = line.split(" ", 3)
            for side in sides:
                getattr(side, method.replace("-", "_"))(*operands)
            if method in ("stop", "start", "in-sync"):
                wait_for_kafka()
            continue
        command, _, tags = line.partition("  [")
        words = shlex.split(command, comments=True)
        if not words:
            continue
        outcomes = [side.run(words) for side in sides]
        if outcomes[0].startswith("exit code 0") and changes_metadata(words):
            wait_for_kafka()
        if found := mismatch(outcomes, set(re.findall(r"[-\w]+", tags)), words):
            mismatches.append(f"$ {line}\n{found}")
    if mismatches:
        pytest.fail("- is Kafka and + is Regent\n\n" + "\n".join(mismatches))


def changes_metadata(words):
    if words[0] == "kafka-consumer-groups.sh":
        return False
    if words[0] == "kafka-acls.sh":
        return "--list" not in words
    return words[0] == "kafka-leader-election.sh" or not CHANGES_METADATA.isdisjoint(words)
