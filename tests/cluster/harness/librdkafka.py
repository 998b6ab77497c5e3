"""The confluent-kafka that tests/run puts in the build.

Debian's is on librdkafka 2.0.2, which knows no leader epochs. One late Metadata reply can leave it
writing to a deposed leader until the next election.
"""

import sys
import sysconfig

from harness.programs import BUILD

sys.path.insert(0, sysconfig.get_path("purelib", "venv", {"base": BUILD / "clients"}))

from confluent_kafka import (  # noqa: E402
    Consumer,
    KafkaError,
    KafkaException,
    Producer,
    TopicPartition,
    admin,
)

__all__ = ["Consumer", "KafkaError", "KafkaException", "Producer", "TopicPartition", "admin"]
