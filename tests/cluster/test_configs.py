"""`regent configs` and kafka-configs.sh."""

import pytest

TWIN = "kafka-configs.sh"


def overrides(cluster, *entity):
    [described] = cluster.json("configs", "--describe", *entity)["entities"]
    return {each["key"]: each["value"] for each in described["configs"]}


def test_the_twin_prints_kafkas_lines(shared_cluster):
    cluster = shared_cluster
    cluster.create_topic("lines")
    topic = ["--entity-type", "topics", "--entity-name", "lines"]
    altered = cluster.twin(TWIN, "--alter", *topic, "--add-config", "min.insync.replicas=3")
    assert altered.stdout == "Completed updating config for topic lines.\n"
    assert cluster.twin(TWIN, "--describe", *topic).stdout == (
        "Dynamic configs for topic lines are:\n"
        "  min.insync.replicas=3 sensitive=false synonyms={"
        "DYNAMIC_TOPIC_CONFIG:min.insync.replicas=3, STATIC_BROKER_CONFIG:min.insync.replicas=2, "
        "DEFAULT_CONFIG:min.insync.replicas=2}\n"
    )
    everything = cluster.twin(TWIN, "--describe", "--all", *topic).stdout
    assert everything.startswith("All configs for topic lines are:\n  cleanup.policy=delete ")

    setting = ["--alter", "--add-config", "num.partitions=2"]
    assert cluster.twin(TWIN, *setting, "--broker", 2).stdout == (
        "Completed updating config for broker 2.\n"
    )
    assert cluster.twin(TWIN, *setting, "--entity-type", "brokers", "--entity-default").stdout == (
        "Completed updating default config for brokers in the cluster.\n"
    )
    lines = cluster.twin(TWIN, "--describe", "--entity-type", "brokers").stdout.splitlines()
    assert [line.split(" sensitive")[0] for line in lines] == [
        "Dynamic configs for broker 1 are:",
        "Dynamic configs for broker 2 are:",
        "  num.partitions=2",
        "Dynamic configs for broker 3 are:",
        "Default configs for brokers in the cluster are:",
        "  num.partitions=2",
    ]
    assert "no topic 'nope'" in cluster.twin(TWIN, "--describe", "--topic", "nope", code=1).stderr
    cluster.regent("configs", "--describe", "--topic", "nope", code=2)


def test_overrides_take_effect_and_can_be_deleted_twice(shared_cluster, tmp_path):
    cluster = shared_cluster
    cluster.create_topic("sized")
    topic = ["--topic", "sized"]
    saved = tmp_path / "saved.properties"
    saved.write_bytes(b"\xef\xbb\xbfmax.message.bytes = 200 \r\n# why\r\nflush.ms=5\r\n")

    preview = cluster.regent("configs", "--alter", *topic, "--add-config-file", saved, "--dry-run")
    assert "  max.message.bytes: (not set) -> 200\n" in preview.stdout
    assert overrides(cluster, *topic) == {}

    # Through the leader, whose own metadata shows the change as soon as it is confirmed.
    leader = ["--admin-url", cluster.admin_url(cluster.partition("sized")["leader"])]
    cluster.json("configs", "--alter", *topic, "--add-config-file", saved, *leader)
    assert overrides(cluster, *topic) == {"flush.ms": "5", "max.message.bytes": "200"}
    assert "too large" in cluster.produce("sized", ["x" * 500], code=1).stderr

    for _ in range(2):
        cluster.json("configs", "--alter", *topic, "--delete-config", "max.message.bytes", *leader)
    assert overrides(cluster, *topic) == {"flush.ms": "5"}
    cluster.produce("sized", ["x" * 500])


@pytest.mark.parametrize(
    ("words", "code", "cause"),
    [
        ("--topic firm --add-config flush.ms=1,segment.bytes=big", 2, "segment.bytes"),
        ("--topic firm --add-config flush.ms=1,retention.m=1", 2, "retention.ms"),
        ("--topic firm --add-config cleanup.policy=compact,delete", 2, "in brackets"),
        ("--topic firm --add-config flush.ms=1 --delete-config flsh.messages", 2, "flush.messages"),
        ("--topic firm --add-config-file no-such-file", 2, "no-such-file"),
        ("--topic firm", 2, "--alter needs a key"),
        ("--topic frim --add-config flush.ms=1", 2, "did you mean 'firm'?"),
        ("--broker 9 --add-config num.partitions=1", 2, "9"),
        ("--broker 1 --add-config log.dirs=/x", 2, "log.dirs"),
        ("--entity-type topics --add-config flush.ms=1", 2, "--entity-name"),
        ("--topic firm --broker 1 --add-config flush.ms=1", 2, "cannot be used together"),
        ("--entity-type groups --entity-name g --add-config a=1", 6, "not groups"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(shared_cluster, words, code, cause):
    cluster = shared_cluster
    cluster.regent("topics", "--create", "--topic", "firm", "--if-not-exists")
    failure = cluster.json("configs", "--alter", *words.split(), code=code)
    assert cause in failure["error"]["message"]
    as_twin = cluster.twin(TWIN, "--alter", *words.split(), code=1)
    assert as_twin.stdout == "" and cause in as_twin.stderr
    assert overrides(cluster, "--topic", "firm") == {}


def test_a_min_isr_that_cannot_be_met_needs_force(cluster):
    cluster.create_topic("pair", assignment="1:2")
    cluster.create_topic("trio", assignment="1:2:3")
    three = ["--alter", "--add-config", "min.insync.replicas=3"]

    def refusal(*entity):
        error = cluster.json("configs", *three, *entity, code=4)["error"]
        assert error["code"] == "unsafe" and "--force" in error["message"]
        assert overrides(cluster, *entity) == {}
        return error["message"]

    assert "replication factor" in refusal("--topic", "pair")
    whole = refusal("--broker-defaults")
    assert "pair" in whole and "trio" not in whole

    cluster.kill(3)
    cluster.wait_for_partition("trio", isr={1, 2})
    assert "present ISR" in refusal("--topic", "trio")
    assert cluster.json("configs", *three, "--topic", "trio", "--force")["warnings"]
    assert "Warning: " in cluster.twin(TWIN, *three, "--topic", "pair").stderr
    for topic in ("pair", "trio"):
        assert overrides(cluster, "--topic", topic) == {"min.insync.replicas": "3"}

    # A broker that is down can be set up for its return.
    cluster.regent("configs", "--alter", "--broker", 3, "--add-config", "num.partitions=7")
    assert overrides(cluster, "--broker", 3) == {"num.partitions": "7"}
