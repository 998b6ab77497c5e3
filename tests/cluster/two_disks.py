"""What the tests of plans with log directories share. `site` has two disks a broker."""

import json

from harness import Cluster, wait_until

THROTTLE = "--replica-alter-log-dirs-throttle"
THROTTLE_KEY = "replica.alter.log.dirs.io.max.bytes.per.second"


class TwoDiskCluster(Cluster):
    def __init__(self, folder, brokers=3, **options):
        super().__init__(folder, brokers, **options)
        try:
            self.down()
            for broker in range(1, brokers + 1):
                with self.properties(broker).open("a") as file:
                    print("log.dirs=" + ",".join(map(str, self.log_dirs(broker))), file=file)
            self.up()
        except BaseException:
            self.close()
            raise

    def log_dirs(self, broker):
        return [self.dir / f"broker-{broker}" / name for name in ("data", "data-2")]


def holders(site, broker, topic, partition=0):
    """The directories that have the replica's folder, from the disks themselves."""
    return [each for each in site.log_dirs(broker) if (each / f"{topic}-{partition}").is_dir()]


def here_and_other(site, broker, topic, partition=0):
    [here] = wait_until(lambda: holders(site, broker, topic, partition), "the replica's folder")
    [other] = set(site.log_dirs(broker)) - {here}
    return here, other


def plan_with_dirs(topic, *placements):
    """Gives partitions 0, 1, ... these {broker: directory}, in order."""
    lines = [
        {"topic": topic, "partition": i, "replicas": list(p), "log_dirs": [*map(str, p.values())]}
        for i, p in enumerate(placements)
    ]
    return json.dumps({"version": 1, "partitions": lines})


def throttles(site):
    """The brokers' own throttles on moves between directories."""
    configs = {each["id"]: each["configs"] for each in site.snapshot()["brokers"]}
    return {broker: own[THROTTLE_KEY] for broker, own in configs.items() if THROTTLE_KEY in own}
