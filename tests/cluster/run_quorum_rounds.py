#!/usr/bin/python3
"""Stops and kills a quorum's voters under metadata writes, and checks that no change is lost."""

import argparse
import contextlib
import itertools
import random
import shutil
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from faults.metadata_ledger import MetadataLedger
from faults.nemesis import schedule
from faults.voters import ROUNDS, Round, Voters
from harness import BIN

# History is the ledger, and must not outgrow the 20,000 events that it keeps.
ROUNDS_PER_CLUSTER = 100
PAUSE_BETWEEN_WRITES = 0.05


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=len(ROUNDS), help="default: each kind once")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--voters", type=int, choices=[3, 5], default=3)
    parser.add_argument("--parallel", type=int, default=1, help="clusters at a time")
    parser.add_argument("--dir", type=Path, help="where to make the folder for data and logs")
    parser.add_argument(
        "--earlier",
        type=Path,
        help="the bin folder of an earlier build of the same feature level, for half of the starts",
    )
    return parser.parse_args()


def run_cluster(folder, options, rounds):
    """`rounds` are (number, name). Returns the ledger."""
    releases = [BIN, options.earlier.resolve()] if options.earlier else [BIN]
    with contextlib.closing(Voters(folder, options.voters, releases)) as voters:
        voters.start(*voters.servers)
        with MetadataLedger(voters.pick, PAUSE_BETWEEN_WRITES) as ledger:
            for number, name in rounds:
                print(f"{time.strftime('%H:%M:%S')} {folder.name} {number:4} {name}", flush=True)
                getattr(Round(voters, ledger, random.Random(f"{options.seed}/{number}")), name)()
                ledger.wait_for_more()
        # Started afresh, a controller knows only what the journals hold.
        voters.wait_whole()
        voters.kill(*voters.servers)
        voters.start(*voters.servers)
        ledger.verify(voters.servers[voters.wait_whole()])
    shutil.rmtree(folder)
    return ledger


def main():
    options = parse_arguments()
    rounds = list(enumerate(itertools.islice(schedule(ROUNDS, options.seed), options.rounds), 1))
    folder = Path(tempfile.mkdtemp(prefix="regent-rounds-", dir=options.dir)).resolve()
    print(f"seed {options.seed}; a failure leaves its logs in {folder}")

    def run_from(first):
        own = folder / f"cluster-{first // ROUNDS_PER_CLUSTER + 1}"
        return run_cluster(own, options, rounds[first : first + ROUNDS_PER_CLUSTER])

    with ThreadPoolExecutor(options.parallel) as pool:
        ledgers = list(pool.map(run_from, range(0, len(rounds), ROUNDS_PER_CLUSTER)))
    folder.rmdir()
    print(", ".join(f"{name} {n}" for name, n in sorted(Counter(n for _, n in rounds).items())))
    print(
        f"passed: {len(rounds)} rounds, {sum(each.count() for each in ledgers)} changes "
        f"acknowledged, {sum(len(each.refused) for each in ledgers)} refused, "
        f"{sum(len(each.in_doubt) for each in ledgers)} in doubt"
    )


if __name__ == "__main__":
    main()
