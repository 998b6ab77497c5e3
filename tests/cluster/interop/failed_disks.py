"""Fails and mends the log directories of an Apache Kafka broker."""

import re
import shutil

from harness import wait_until
from java_tools import java_tool

# Kafka notices a failed directory when it next writes there.
QUICK_TO_NOTICE = {"replica.high.watermark.checkpoint.interval.ms": 500}


def copies_in(folder):
    """{(topic, partition): its folder} of a log directory. A failed one has none."""
    matches = (re.fullmatch(r"(.+)-(\d+)", each.name) for each in folder.glob("*"))
    return {(m[1], int(m[2])): folder / m[0] for m in matches if m}


def disk_of(kafka, broker, topic, partition=0):
    return next(each for each in kafka.log_dirs(broker) if (topic, partition) in copies_in(each))


def fail_disk(kafka, broker, folder):
    """A file takes its place, so that nothing can be made there. Returns once Kafka has noticed."""
    folder.rename(folder.with_suffix(".failed"))
    folder.touch()
    asked = ["--bootstrap-server", kafka.address(broker), "--describe", "--broker-list", broker]
    wait_until(
        lambda: "KafkaStorageException" in java_tool("kafka-log-dirs.sh", *asked).stdout,
        f"broker {broker} to give {folder.name} up",
    )


def mend_disks(kafka, broker):
    """For a broker that is stopped. Kafka will not start with two copies of a partition."""
    for folder in kafka.log_dirs(broker):
        if not folder.is_file():
            continue
        newer = {name for each in kafka.log_dirs(broker) for name in copies_in(each)}
        folder.unlink()
        folder.with_suffix(".failed").rename(folder)
        for name, copy in copies_in(folder).items():
            if name in newer:
                shutil.rmtree(copy)
