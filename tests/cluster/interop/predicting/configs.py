"""Steps that change configs."""

from predicting.moves import check_writes_go_on

MIN_ISR = "min.insync.replicas"
# Tried on a topic without records. Some are valid in one release or mode only.
TOPIC_SETTINGS = [
    "segment.bytes=1000000",
    "segment.bytes=2000000",
    "segment.index.bytes=2",
    "retention.ms=-2",
    "retention.ms=999999999",
    "log.retention.ms=999999999",
    "message.format.version=3.0",
    "compression.type=brotli",
    "compression.gzip.level=10",
    "min.cleanable.dirty.ratio=1.5",
    "max.compaction.lag.ms=0",
    "flush.messages=0",
]
BROKER_SETTINGS = [
    "log.cleaner.backoff.ms=20000",
    "log.retention.hours=500",
    "auto.create.topics.enable=true",
    "num.io.threads=5",
    "num.io.threads=20",
    "log.cleaner.threads=5",
    "log.segment.bytes=10",
    "max.connections=-5",
]


def try_change(stage, entity, change):
    before = stage.scene
    words = ["configs", "--alter", *entity, *change]
    said = stage.kafka.json(*words, "--dry-run", code=(0, 2, 4)).get("error", {}).get("code")
    if said == "unsafe":
        assert stage.kafka.json(*words, code=4)["error"]["code"] == "unsafe"
        stage.checked["refused"] += 1
    elif said:
        theirs = stage.configure(entity, *change, code=None)
        assert theirs.returncode != 0, f"Kafka took {change}, which Regent said it would refuse"
        stage.checked["Kafka refuses"] += 1
    else:
        stage.kafka.json(*words)
        stage.checked["Kafka accepts"] += 1
    check_writes_go_on(stage, before)
    return f"{' '.join(map(str, entity + change))}: {said or 'accepted'}"


def topics_of(stage):
    return sorted({topic for topic, _ in stage.scene.placements})


def change_min_isr(stage, chooser):
    entities = [["--topic", topic] for topic in topics_of(stage)]
    entities += [["--broker-defaults"], ["--broker", chooser.choice(stage.running())]]
    entity, value = chooser.choice(entities), chooser.choice([1, 2, 2, 3])
    if entity == ["--broker-defaults"] and chooser.random() < 0.3:
        stage.kafka.json("configs", "--alter", *entity, "--add-config", f"{MIN_ISR}=1", code=(0, 4))
        stage.settle()
        return try_change(stage, entity, ["--delete-config", MIN_ISR])
    return try_change(stage, entity, ["--add-config", f"{MIN_ISR}={value}"])


def change_config(stage, chooser):
    if chooser.random() < 0.6:
        entity, settings = ["--topic", "empty"], TOPIC_SETTINGS
    else:
        entity, settings = ["--broker", chooser.choice(stage.running())], BROKER_SETTINGS
    return try_change(stage, entity, ["--add-config", chooser.choice(settings)])
