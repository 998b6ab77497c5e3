"""Whether ten times the work costs no more than about ten times as much. Only Regent runs these."""

import os

TOPICS = (400, 4000)
MOVES = (500, 5000)
SEGMENTS = (1000, 10_000)


def _topics(cluster, record, count):
    for command in ("create-at-once", "grow-at-once"):
        before = sum(cluster.cpu_seconds())
        partitions = 1 if command == "create-at-once" else 2
        refused = cluster.client(command, topics=count, partitions=partitions)["refused"]
        cluster.client("await-in-sync", topics=count, partitions=partitions)
        record(f"{command} {count}", sum(cluster.cpu_seconds()) - before)
        record(f"refused {command} {count}", refused)


def _moves(cluster, record, count):
    cluster.configure(4)
    cluster.launch(4)
    cluster.client("create", topic="fourth", replicas="4,1,2")
    cluster.client("create", partitions=count)
    cluster.client("write-to-all", partitions=count)
    os.sync()
    record(f"moves {count}", cluster.client("move", partitions=count, replicas="1,2,4")["seconds"])


def _segments(cluster, record, count):
    cluster.client("create", config="segment.bytes=1024")
    record(f"segments {count}", cluster.client("one-by-one", records=count)["seconds"])
    assert len(list(cluster.dir.glob("data-1/t-0/*.log"))) == count


def ratios(make_cluster, record, options):
    for measure, counts in ((_topics, TOPICS), (_moves, MOVES), (_segments, SEGMENTS)):
        for _ in range(options.runs):
            for count in counts:
                with make_cluster() as cluster:
                    cluster.start()
                    measure(cluster, record, count)
                    record(f"false alarms {measure.__name__[1:]} {count}", cluster.false_alarms())


def stalls(make_cluster, record, _):
    """The longest that any broker leaves a small request unanswered during each largest one."""
    with make_cluster() as cluster:
        cluster.start()
        for name, seconds in cluster.client("largest", topics=10_000, partitions=10).items():
            record(f"stall {name}", seconds)
        record("late ticks", len(cluster.late_ticks()))
        record("latest tick", max(cluster.late_ticks(), default=0))
        record("false alarms stalls", cluster.false_alarms())
