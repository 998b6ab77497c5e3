"""Runs Apache Kafka's own tools, by the names of their scripts."""

import atexit
import json
import select
import subprocess
from pathlib import Path

from harness import programs

JARS = programs.BUILD / "kafka-jars"
JAVA = ["java", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Xmx256m"]
MAIN_CLASSES = {
    "kafka-acls.sh": "org.apache.kafka.tools.AclCommand",
    "kafka-configs.sh": "org.apache.kafka.tools.ConfigCommand",
    "kafka-console-consumer.sh": "org.apache.kafka.tools.consumer.ConsoleConsumer",
    "kafka-consumer-groups.sh": "org.apache.kafka.tools.consumer.group.ConsumerGroupCommand",
    "kafka-delegation-tokens.sh": "org.apache.kafka.tools.DelegationTokenCommand",
    "kafka-delete-records.sh": "org.apache.kafka.tools.DeleteRecordsCommand",
    "kafka-dump-log.sh": "org.apache.kafka.tools.DumpLogSegments",
    "kafka-features.sh": "org.apache.kafka.tools.FeatureCommand",
    "kafka-get-offsets.sh": "org.apache.kafka.tools.GetOffsetShell",
    "kafka-leader-election.sh": "org.apache.kafka.tools.LeaderElectionCommand",
    "kafka-log-dirs.sh": "org.apache.kafka.tools.LogDirsCommand",
    "kafka-metadata-quorum.sh": "org.apache.kafka.tools.MetadataQuorumCommand",
    "kafka-producer-perf-test.sh": "org.apache.kafka.tools.ProducerPerformance",
    "kafka-reassign-partitions.sh": "org.apache.kafka.tools.reassign.ReassignPartitionsCommand",
    "kafka-share-groups.sh": "org.apache.kafka.tools.consumer.group.ShareGroupCommand",
    "kafka-storage.sh": "kafka.tools.StorageTool",
    "kafka-topics.sh": "org.apache.kafka.tools.TopicCommand",
    "kafka-transactions.sh": "org.apache.kafka.tools.TransactionsCommand",
}
# These keep state in static fields, so each run needs a JVM of its own.
_NOT_REPEATABLE = {"kafka-console-consumer.sh"}


def java_tool(script, *words, code=0, timeout=programs.COMMAND_TIMEOUT):
    """Like programs.run(). Give files by their absolute paths."""
    words = [MAIN_CLASSES[script], *map(str, words)]
    if script in _NOT_REPEATABLE:
        return programs.run(*JAVA, "-cp", f"{JARS}/*", *words, code=code, timeout=timeout)
    return programs.insist_on(code, _host.run(words, timeout))


class _ToolHost:
    """ToolHost.java, started when it is first needed."""

    def __init__(self):
        self._process = None

    def run(self, words, timeout):
        if not self._process:
            command = [*JAVA, "-cp", f"{JARS}/*", Path(__file__).with_name("ToolHost.java")]
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
            )
        try:
            print(json.dumps(words), file=self._process.stdin, flush=True)
            if not select.select([self._process.stdout], [], [], timeout)[0]:
                raise subprocess.TimeoutExpired(words, timeout)
            reply = json.loads(self._process.stdout.readline())
        except BaseException:
            self.close()
            raise
        return subprocess.CompletedProcess(words, reply["code"], reply["stdout"], reply["stderr"])

    def close(self):
        if self._process:
            self._process.kill()
            self._process.communicate()
            self._process = None


_host = _ToolHost()
atexit.register(_host.close)
