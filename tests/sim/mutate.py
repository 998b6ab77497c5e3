#!/usr/bin/env python3
"""Shows that the simulator can fail.

Removes each safety rule in turn from a copy of the sources, and runs the seeds against it.
Exits 1 if a removal goes unnoticed.
"""

import argparse
import collections
import pathlib
import re
import shutil
import subprocess
import sys
import tempfile

ROOT = pathlib.Path(__file__).resolve().parents[2]
LIBRAFT = ROOT / "build/libraft"  # tests/run builds it there, unless the system has it.
Mutation = collections.namedtuple("Mutation", "rule path code replacement")

MUTATIONS = [
    Mutation(
        "truncation by epoch",
        "cluster/broker/replication/partition.cpp",
        "(ours.epoch == follower.last_epoch || !ours.epoch) &&\n"
        "      ours.end_offset >= follower.end_offset",
        "log_.end_offset() >= follower.end_offset",
    ),
    Mutation(
        "controller fencing",
        "cluster/store/store_rules.cpp",
        "if (seat.epoch != epoch) return superseded(seat, epoch);",
        "",
    ),
    Mutation(
        "waiting for proposed ISR members",
        "cluster/replica/leader_state.cpp",
        "if (!follower.in_isr && !follower.proposed) continue;",
        "if (!follower.in_isr) continue;",
    ),
    Mutation(
        "the disk-id check",
        "cluster/controller/membership.cpp",
        "return Reason::disk_replaced;",
        "return Reason::broker_start;",
    ),
    Mutation(
        "the frozen high watermark below min ISR",
        "cluster/replica/leader_state.cpp",
        "if (!meets_min_isr_) return std::nullopt;",
        "",
    ),
]


def copy_sources(copy):
    """All of them, since CMake configures the whole project to build any part."""
    for name in ("CMakeLists.txt", "README.md"):
        shutil.copy2(ROOT / name, copy)
    for folder in ("admin", "cli", "cluster", "docs", "examples", "man", "schemas", "tests"):
        shutil.copytree(ROOT / folder, copy / folder, dirs_exist_ok=True)
    # A kept copy may hold an object built from a mutation, which is newer than the true source.
    for mutation in MUTATIONS:
        (copy / mutation.path).touch()
    subprocess.run(
        [
            "cmake",
            "-S",
            copy,
            "-B",
            copy / "build",
            "-G",
            "Ninja",
            f"-DCMAKE_PREFIX_PATH={LIBRAFT}",
        ],
        check=True,
        stdout=subprocess.DEVNULL,
    )


def failures(copy, seeds):
    """Builds the copy, and gives (seed, invariant or None) for each seed that fails."""
    subprocess.run(
        ["ninja", "--quiet", "-C", copy / "build", "simulate"], check=True, stdout=sys.stderr
    )
    found = []
    first = 1
    while first <= seeds:
        command = [copy / "build/test-bin/simulate", str(first), str(seeds)]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        found += re.findall(r"^seed (\d+) (?:failed: invariant (\d+))?", run.stdout, re.MULTILINE)
        # A broker's own assertion ends the program, and the other seeds are still to run.
        first = int(found[-1][0]) + 1 if run.returncode < 0 else seeds + 1
    return found


def check_patterns():
    for _, path, code, _ in MUTATIONS:
        if (ROOT / path).read_text().count(code) != 1:
            sys.exit(f"{path} no longer has exactly one '{code}'; update {__file__}")


def is_caught(copy, mutation, seeds):
    path = copy / mutation.path
    original = (ROOT / mutation.path).read_text()
    try:
        path.write_text(original.replace(mutation.code, mutation.replacement))
        found = failures(copy, seeds)
    finally:
        path.write_text(original)
    kinds = collections.Counter(f"invariant {n}" if n else "an assertion" for _, n in found)
    how = ", ".join(f"{kind} ({count})" for kind, count in kinds.most_common())
    verdict = f"first seed {found[0][0]}; {how}" if found else "NOT CAUGHT"
    print(f"without {mutation.rule}: {len(found)} of {seeds} seeds fail; {verdict}", flush=True)
    return bool(found)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=200, help="run seeds 1 to this (200)")
    parser.add_argument(
        "--dir", type=pathlib.Path, help="keep the copy here, to build less next time"
    )
    arguments = parser.parse_args()
    check_patterns()
    with tempfile.TemporaryDirectory() as temporary:
        copy = arguments.dir or pathlib.Path(temporary)
        copy.mkdir(parents=True, exist_ok=True)
        copy_sources(copy)
        if failures(copy, arguments.seeds):
            sys.exit("Seeds fail with every rule in place; fix that first.")
        caught = [is_caught(copy, mutation, arguments.seeds) for mutation in MUTATIONS]
    return 0 if all(caught) else 1


if __name__ == "__main__":
    sys.exit(main())
