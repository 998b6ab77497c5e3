#!/usr/bin/python3
"""Injects faults into a cluster under load, and checks that nothing acknowledged is harmed."""

import argparse
import contextlib
import itertools
import os
import random
import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from faults import sandbox
from faults.checks import LiveReader, check_no_risky_election, wait_replicas_agree
from faults.nemesis import FAULTS, Nemesis, schedule
from faults.testbed import BROKERS, Testbed
from harness import Ledger

TOPIC = "ledger"
# The defaults would wait a minute on a frozen leader.
PRODUCER = {
    "request.timeout.ms": 2000,
    "socket.timeout.ms": 3000,
    "retry.backoff.ms": 50,
    "log_level": 2,
}


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--store", choices=["embedded", "zookeeper", "quorum"], default="embedded")
    parser.add_argument("--faults", type=int, help="how many (default: each kind once)")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--only", nargs="+", choices=FAULTS, metavar="FAULT")
    parser.add_argument("--rate", type=int, default=200, help="records a second")
    parser.add_argument("--dir", type=Path, help="where to make the folder for data and logs")
    parser.add_argument("--sandboxed", action="store_true", help=argparse.SUPPRESS)
    return parser.parse_args()


def choose_kinds(options):
    kinds = [n for n in options.only or FAULTS if FAULTS[n].store in (None, options.store)]
    left_out = [name for name in kinds if FAULTS[name].needs_sandbox and not options.sandboxed]
    if left_out:
        print(f"left out: {', '.join(left_out)} ({sandbox.entrance()[1]})")
    return [name for name in kinds if name not in left_out]


def inject_all(bed, ledger, reader, names, seed):
    for number, name in enumerate(names, 1):
        snapshot = bed.wait_recovered()
        began = time.monotonic()
        print(f"{time.strftime('%H:%M:%S')} {number:3} {name}", end="", flush=True)
        # A generator for each fault, so that what one draws cannot shift the next.
        chooser = random.Random(f"{seed}/{number}")
        nemesis = Nemesis(bed, ledger, chooser, snapshot, lambda text: print(f"; {text}", end=""))
        try:
            FAULTS[name].inject(nemesis)
            nemesis.expect_writes()
            bed.wait_recovered()
            bed.check_running()
            reader.check_running()
            wait_replicas_agree(bed, whole=False)
        finally:
            print(f" ({time.monotonic() - began:.1f} s)", flush=True)


def run(options, folder, names):
    with Testbed(folder, options.store, options.sandboxed) as bed:
        # Every broker leads one partition and lacks another.
        assignment = [[*BROKERS, *BROKERS][first : first + 3] for first in range(len(BROKERS))]
        bed.create_topic(TOPIC, assignment=assignment)
        ledger = Ledger(bed.bootstrap, TOPIC, len(assignment), options.rate, 100, PRODUCER)
        with contextlib.closing(LiveReader(bed, TOPIC)) as reader:
            with ledger:
                inject_all(bed, ledger, reader, names, options.seed)
            ledger.verify()
            reader.verify(bed.records(TOPIC))
        bed.wait_recovered()
        wait_replicas_agree(bed, whole=True)
        check_no_risky_election(bed)
    print(", ".join(f"{name} {count}" for name, count in sorted(Counter(names).items())))
    print(
        f"passed: {len(names)} faults, {len(ledger.acknowledged)} records acknowledged, "
        f"longest wait {ledger.longest_wait:.1f} s"
    )


def main():
    options = parse_arguments()
    if not options.sandboxed and (prefix := sandbox.entrance()[0]):
        os.execvp(prefix[0], [*prefix, sys.executable, *sys.argv, "--sandboxed"])

    kinds = choose_kinds(options)
    names = list(itertools.islice(schedule(kinds, options.seed), options.faults or len(kinds)))
    if not names:
        sys.exit("none of those faults can be injected here")
    folder = Path(tempfile.mkdtemp(prefix="regent-faults-", dir=options.dir)).resolve()
    print(f"store {options.store}, seed {options.seed}; a failure leaves its logs in {folder}")
    run(options, folder, names)
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
