#!/usr/bin/python3
"""Has Regent predict what Apache Kafka will do under faults and changes, and checks it."""

import argparse
import random
import shutil
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from kafka_node import has_kraft, release  # noqa: E402
from predicting.run import ROUND, predict  # noqa: E402


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument(
        "--first", type=int, default=1, help=f"the step to begin at; a round has {ROUND}"
    )
    options = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="regent-predictions-"))
    mode = "KRaft" if has_kraft() else "ZooKeeper"
    print("Kafka {}.{}".format(*release()), f"under {mode}, seed {options.seed}, in {folder}")
    checked = predict(folder, options.seed, options.steps, options.first)
    for kind, count in sorted(checked.items()):
        print(f"{count:8} {kind}")
    print("Every prediction held, and no acknowledged record was lost.")
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
