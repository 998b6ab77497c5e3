"""What the tests of `regent reassign` share."""

import json

from harness import wait_until

FILE = "--reassignment-json-file"
TWIN = "kafka-reassign-partitions.sh"
# At this throttle a filled partition takes minutes, so its move stays in progress until let go.
CRAWL = 2048


def plan_of(topic, *lists):
    """A plan that gives partitions 0, 1, ... these replicas."""
    lines = [{"topic": topic, "partition": i, "replicas": list(r)} for i, r in enumerate(lists)]
    return json.dumps({"version": 1, "partitions": lines})


def lists_in(plan):
    return [line["replicas"] for line in plan["partitions"]]


def fill(cluster, topic, partition=0, kibibytes=1000):
    """Writes records of 1 KiB in small batches, and returns their values."""
    values = [str(number).ljust(1024, ".") for number in range(kibibytes)]
    cluster.produce(topic, values, partition, settings={"batch.size": 16384})
    return values


def filled_topic(cluster, topic, *lists):
    cluster.create_topic(topic, assignment=list(lists))
    return [fill(cluster, topic, partition) for partition in range(len(lists))]


def execute(cluster, plan, *flags, **options):
    return cluster.json("reassign", "--execute", FILE, "-", *flags, stdin=plan, **options)


def verify(cluster, plan, *flags, **options):
    return cluster.json("reassign", "--verify", FILE, "-", *flags, stdin=plan, **options)


def wait_for_progress(cluster, plan, condition, what):
    def attempt():
        progress = verify(cluster, plan, code=(0, 3))
        assert condition(progress), progress
        return progress

    return wait_until(attempt, what)


def finish(cluster, plan):
    """Lifts the throttle of a running plan, and waits for it."""
    done = execute(cluster, plan, "--throttle", -1, "--wait", "--timeout", "60s")
    assert done["reattached"] and done["state"] == "done"
    return done


def wait_until_deleted(cluster, broker, topic):
    folder = cluster.log_dir(broker)
    wait_until(lambda: not list(folder.glob(f"{topic}-*")), f"broker {broker} to delete {topic}")
