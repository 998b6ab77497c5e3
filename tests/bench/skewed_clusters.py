"""Made-up clusters under uneven load, as snapshots, and the measures of a plan for one."""

import random
from collections import Counter, defaultdict

HOUR = 3600
WIDTHS = (1, 1, 3, 3, 6, 6, 12, 12, 24, 48)


def skewed_cluster(seed, brokers=30, partitions=5000, hot_topics=0.2, empty=0, rate=10_000):
    """Three racks and three replicas, placed in turn as Kafka does, leaving `empty` brokers out.

    Each topic has a log-normal write rate, a retention and a number of readers. The share
    `hot_topics` of the topics have Zipf keys, so that their first partitions take the most.
    """
    dice = random.Random(seed)
    used = brokers - empty
    lines = []
    while len(lines) < partitions:
        topic, width, first = f"topic-{len(lines)}", dice.choice(WIDTHS), dice.randrange(used)
        total = width * rate * dice.lognormvariate(0, 1.3)
        retention = dice.choice((6, 24, 24, 72, 168, 168)) * HOUR
        readers = dice.choice((1, 1, 1, 2, 3, 5))
        is_hot = dice.random() < hot_topics
        weights = [1 / (i + 1) if is_hot else dice.uniform(0.8, 1.2) for i in range(width)]
        for index, weight in enumerate(weights):
            written = total * weight / sum(weights)
            lines.append(
                {
                    "topic": topic,
                    "partition": index,
                    "replicas": [1 + (first + index + step) % used for step in range(3)],
                    "size_bytes": int(written * retention),
                    "bytes_in_per_second": int(written),
                    "bytes_out_per_second": int(written * readers),
                }
            )
    listed = [{"id": 1 + each, "rack": f"rack-{each % 3}"} for each in range(brokers)]
    return {"version": 1, "brokers": listed, "partitions": lines}


def carried_out(snapshot, proposed):
    """The snapshot after a plan's partitions have moved."""
    lists = {(line["topic"], line["partition"]): line["replicas"] for line in proposed}
    moved = [
        line | {"replicas": lists.get((line["topic"], line["partition"]), line["replicas"])}
        for line in snapshot["partitions"]
    ]
    return snapshot | {"partitions": moved}


def furthest_from_mean(snapshot):
    """The greatest distance of any broker from the mean, on any measure, as a fraction."""
    totals = defaultdict(Counter)
    for line in snapshot["partitions"]:
        replicas, written = line["replicas"], line["bytes_in_per_second"]
        for broker in replicas:
            totals["disk"][broker] += line["size_bytes"]
            totals["in"][broker] += written
            totals["replicas"][broker] += 1
        totals["out"][replicas[0]] += line["bytes_out_per_second"] + written * (len(replicas) - 1)
        totals["produced"][replicas[0]] += written
        totals["leaders"][replicas[0]] += 1
    ids = [broker["id"] for broker in snapshot["brokers"]]
    return max(abs(load[b] * len(ids) / load.total() - 1) for load in totals.values() for b in ids)
