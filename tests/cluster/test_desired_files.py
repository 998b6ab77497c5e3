"""How export and diff treat files and folders, on saved snapshots."""

import re

import pytest
from desired import (
    MIN_ISR,
    exported_documents,
    kafka_topic,
    outline,
    save_snapshot,
    text_of,
    topicctl_topic,
)
from harness import Client

TOPICS = {"orders": [[1, 2], [2, 3]], "a.b": [[1]], "a-b": [[2]], "_schemas": [[3]]}
HEAD = "apiVersion: kafka.strimzi.io/v1beta2\nkind: KafkaTopic\nmetadata:\n  name: orders\nspec:\n"
USER = HEAD.replace("KafkaTopic", "KafkaUser")
KAFKA = {"kind": "apache_kafka", "kraft": {"voters": [1000], "absent": []}}


@pytest.fixture
def offline(tmp_path):
    """Runs diff on this text, beside a snapshot of TOPICS."""

    def run(text, *flags, code=4, env=None, topics=TOPICS, **cluster):
        snapshot = save_snapshot(tmp_path / "snapshot", topics, **cluster)
        (tmp_path / "f.yaml").write_text(text)
        words = ["--file", "f.yaml", "--snapshot", snapshot, *flags]
        return Client("").json("diff", *words, code=code, env=env, cwd=tmp_path)

    return run


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("retention.ms: 1e9", "1000000000"),
        ("retention.ms: 6.048e+08", "604800000"),
        ("retention.ms: 86_400_000", "86400000"),
        ("retention.ms: 9223372036854775807", "9223372036854775807"),
        ("retention.ms: 9007199254740993.0", "9007199254740993"),
        ('retention.ms: "010"', "10"),
        ("retention.ms: 7d", "604800000"),
        ("unclean.leader.election.enable: no", "false"),
        ("cleanup.policy: [compact, delete]", "compact,delete"),
        ("message.format.version: 2.0", "2.0"),
        ("min.cleanable.dirty.ratio: 0.125", "0.125"),
        ("{<<: [{flush.ms: 1}, {flush.ms: 2}]}", "1"),
        ("{flush.ms: 3, <<: {flush.ms: 1}}", "3"),
    ],
)
def test_a_value_means_what_it_says(offline, line, value):
    assert [each["to"] for each in offline(f"{HEAD}  config:\n    {line}\n")["changes"]] == [value]


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (HEAD + "  partitions: 2\n  partitions: 3\n", 7, "given twice, first on line 6"),
        (HEAD + HEAD, 6, "put a line of --- between"),
        (HEAD + "---\n" + HEAD, 10, "also described at f.yaml:4"),
        (HEAD + "  partitons: 3\n", 6, "did you mean partitions?"),
        (HEAD + "  partitions:\n", 6, "has no value"),
        (HEAD + "  partitions: 010\n", 6, "octal"),
        (HEAD + "  partitions: 1.000\n", 6, "a thousand times"),
        (HEAD + "  partitions: 2.5\n", 6, "whole number"),
        (HEAD + "  replicas: 4294967299\n", 6, "whole number"),
        (HEAD + "  replicas: !vault 3\n", 6, "tag !vault"),
        (HEAD + "  replicas: {{ .Values.replicas }}\n", 6, "template"),
        (HEAD + "  replicas: 5\n", 6, "cluster has 4"),
        (HEAD + "\treplicas: 3\n", 6, "not tabs"),
        (HEAD + '  topicName: "orders\n', 6, "never closed"),
        (HEAD + "  topicName: a_b\n", 6, "collides with a.b"),
        (HEAD + "  config:\n    retension.ms: 1\n", 7, "did you mean retention.ms?"),
        (HEAD + "  config:\n    retention.ms: 9.223372036854776e+18\n", 7, "whole number"),
        (HEAD + "  config:\n    retention.ms=5\n", 6, "key: value"),
        (HEAD + "  config: &a\n    x: *a\n", 7, "holds itself"),
        (HEAD + "  partitions: 2\n\x04  replicas: 3\n", 7, "control character"),
        (HEAD.replace("KafkaTopic", "KafkaTopics"), 2, "did you mean KafkaTopic?"),
        (HEAD.replace("KafkaTopic", "Topic"), 2, "did you mean KafkaTopic or"),
        (HEAD.replace("kind: KafkaTopic\n", ""), 1, "kind is missing"),
        (HEAD.replace("v1beta2", "v2"), 1, "apiVersion cannot be"),
        (HEAD.replace("spec:", '  annotations: [strimzi.io/managed: "false"]'), 5, "key: value"),
        (",\n", 1, "YAML"),
        (USER + "  template: {secret: {}}\n", 6, "cannot be honoured"),
        (USER + "  authentication: {type: scram-sha-256}\n", 6, "scram-sha-512"),
        (USER + "  authorization: {type: opa, acls: []}\n", 6, "write simple"),
        ("kind: Kustomization\npatches: []\n", 2, "kustomize build"),
    ],
)
def test_a_wrong_file_gets_its_line_and_the_fix(offline, text, line, words):
    message = offline(text, code=2)["error"]["message"]
    assert re.search(rf"f\.yaml:{line}: .*{re.escape(words)}", message), message


def test_all_faults_are_told_at_once(offline):
    text = HEAD + "  partitions: x\n  replica: 3\n---\n" + USER + "  quotas: {producerRate: 1}\n"
    assert re.findall(r"yaml:(\d+): ", offline(text, code=2)["error"]["message"]) == [
        "6",
        "7",
        "14",
    ]
    text = HEAD + "  config:\n    flush.ms: x\n    segment.ms: 5\n    retention.ms: y\n"
    assert [each["source"] for each in offline(text, code=2)["faults"]] == ["f.yaml:7", "f.yaml:9"]


@pytest.mark.parametrize("password", ["hunter2", "{hunter2: x}", '"hunter2\\q"', "[hunter2"])
def test_a_password_typed_into_a_file_is_not_repeated(offline, password):
    text = f"{USER}  authentication:\n    type: scram-sha-512\n    password: {password}\n"
    assert "hunter2" not in offline(text, code=2)["error"]["message"]


def test_aliases_nesting_and_size_are_bounded(offline):
    levels = [f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]" for n in range(1, 30)]
    for text, words in [
        ("\n".join(["l0: &l0 x", *levels]), "aliases stand for more than"),
        ("[" * 100 + "]" * 100, "nested more than 64 deep"),
        ("- " * 5000, "nested more than 64 deep"),
        ("[" * 2_000_000, "brackets and commas"),
        ("#" * (33 << 20), "larger than 32 MiB"),
    ]:
        assert words in offline(text, code=2)["error"]["message"]


def test_what_kubectl_prints_is_read_as_it_is(offline):
    item = kafka_topic("orders---1a2b", 2, 2)
    item["spec"]["topicName"] = "orders"
    item["metadata"] |= {
        "uid": "1",
        "generation": 2,
        "creationTimestamp": None,
        "finalizers": ["x"],
    }
    item["status"] = {"conditions": [{"type": "Ready"}]}
    listing = {"apiVersion": "v1", "kind": "List", "metadata": {}, "items": [item]}
    other = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "x"}}
    report = offline(text_of(listing, other), code=0)
    assert report["other_topics"] == ["_schemas", "a-b", "a.b"]


def test_the_files_of_two_clusters_are_not_mixed(offline):
    documents = [kafka_topic("x"), kafka_topic("y")]
    for document, cluster in zip(documents, ["prod", "test"], strict=True):
        document["metadata"]["labels"] = {"strimzi.io/cluster": cluster}
    assert "one cluster only" in offline(text_of(*documents), code=2)["error"]["message"]


def test_topicctls_minutes_and_variables(offline):
    document = topicctl_topic("${NAME}", 2, 2)
    document["spec"] |= {"retentionMinutes": 90, "settings": {"flush.ms": "$FLUSH"}}
    report = offline(text_of(document), env={"NAME": "orders", "FLUSH": 5})
    assert [each["to"] for each in report["changes"]] == ["5", "5400000"]
    assert "FLUSH, which is not set" in offline(text_of(document), code=2)["error"]["message"]


@pytest.mark.parametrize(
    ("patterns", "removed"),
    [
        ([], []),
        ([".*"], ["a-b", "a.b"]),
        (["a.b"], ["a.b"]),
        (["a.c", "orders"], []),
        (["_schemas, a-b"], ["_schemas", "a-b"]),
        (["config:.*"], ["orders"]),
        (["config:orders/segment.ms"], []),
    ],
)
def test_only_what_prune_names_is_removed(offline, patterns, removed):
    flags = [word for pattern in patterns for word in ("--prune", pattern)]
    configs = {"orders": {"flush.ms": "1"}}
    changes = offline(text_of(kafka_topic("orders", 2, 2)), *flags, configs=configs)["changes"]
    assert [each["name"] for each in changes if each["state"] == "planned"] == removed


def test_files_without_a_topic_do_not_prune_every_topic(offline):
    nothing = "apiVersion: v1\nkind: List\nitems: []\n"
    for wildcard in (".*", "(.*)", "(?i).+", "old|.*", "[a-z].*"):
        assert "no topic at all" in offline(nothing, "--prune", wildcard)["error"]["message"]
    assert outline(offline(nothing, "--prune", "a.b")) == [
        ("planned", "remove", "topic", "a.b", "")
    ]


def test_a_paused_topic_is_neither_changed_nor_pruned(offline):
    document = kafka_topic("orders", 9)
    document["metadata"]["annotations"] = {"strimzi.io/managed": "false"}
    assert offline(text_of(document), "--prune", "orders", code=0)["changes"] == []


def test_growth_and_copies_are_priced(offline):
    replicas, partitions = offline(text_of(kafka_topic("orders", 6, 3)))["changes"]
    assert (replicas["copies"], replicas["bytes_to_copy"]) == (2, 2000)
    moved = sum(key % 2 != key % 6 for key in range(600)) / 600
    assert partitions["keys_moved"] == pytest.approx(moved)
    assert [item["kind"] for item in partitions["price"]] == ["partitions_added"]


def test_what_the_cluster_cannot_do_is_drift_and_a_fault(offline):
    assert "cannot lose any" in offline(text_of(kafka_topic("orders", 1, 2)))["error"]["message"]
    refusal = offline(text_of(kafka_topic("orders", 2, 3)), down=[3])
    assert refusal["error"]["code"] == "broker_down"
    assert outline(refusal) == [("refused", "change", "replicas", "orders", "")]


def test_kafka_is_not_given_a_move_that_stops_writes(offline):
    cluster = KAFKA | {"configs": {"a.b": {MIN_ISR: "2"}}}
    refusal = offline(text_of(kafka_topic("a.b", 1, 3)), **cluster)["error"]
    assert f"Add `{MIN_ISR}: 2`" in refusal["message"]
    report = offline(text_of(kafka_topic("a.b", 1, 3, {MIN_ISR: 2})), **cluster)
    assert report["faults"] == [] and "writes would stop" in report["warnings"][0]


def test_an_export_is_valid_for_kubernetes_and_differs_in_nothing(tmp_path):
    names = ["no", "1e3", "010", "null", "Orders", "orders", "_x_", "a..b", "y" * 249, "___"]
    topics = {name: [[1, 2]] for name in names} | {"mixed": [[1], [1, 2]]}
    values = {"retention.ms": str(2**63 - 1), "cleanup.policy": "delete,compact"}
    throttled = {"leader.replication.throttled.replicas": "0:1"}
    configs = {"orders": values | throttled}
    snapshot = save_snapshot(
        tmp_path / "s", topics | {"__consumer_offsets": [[1]]}, configs=configs
    )
    words = ["--snapshot", snapshot]
    report = Client("").json("export", "--dir", tmp_path / "out", *words, code=4)
    assert "no ACLs" in report["gaps"][0]["message"] and "mixed" in report["warnings"][0]
    documents = exported_documents(tmp_path / "out").values()
    by_topic = {each["spec"].get("topicName", each["metadata"]["name"]): each for each in documents}
    assert by_topic.keys() == topics.keys()
    label = "[a-z0-9]([-a-z0-9]*[a-z0-9])?"
    assert all(
        re.fullmatch(rf"{label}(\.{label})*", each["metadata"]["name"]) for each in documents
    )
    assert by_topic["orders"]["spec"]["config"] == values
    pruning = ["--prune", ".*", "--prune", "_.*", "--prune", "config:.*"]
    assert Client("").json("diff", "--file", tmp_path / "out", *words, *pruning)["changes"] == []


def test_a_folder_is_read_through_links_and_past_other_files(tmp_path):
    folder = tmp_path / "cluster"
    for path, text in {
        folder / "deep/orders.YML": text_of(kafka_topic("orders", 2, 2)),
        tmp_path / "shared/ab.yaml": text_of(kafka_topic("a.b")),
        folder / ".git/broken.yaml": "[",
        folder / "README.md": "[",
        folder / "values.yaml": "replicas: 3",
    }.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    (folder / "shared").symlink_to(tmp_path / "shared")
    (folder / "loop").symlink_to(folder)
    words = ["diff", "--snapshot", save_snapshot(tmp_path / "s", TOPICS), "--file"]
    assert Client("").json(*words, folder)["other_topics"] == ["_schemas", "a-b"]
    refusal = Client("").json(*words, folder / "values.yaml", "--prune", ".*", code=2)
    assert "has no KafkaTopic" in refusal["error"]["message"]
    refusal = Client("").json(*words, folder, "--file", "-", stdin="", code=2)
    assert "<stdin> has no KafkaTopic" in refusal["error"]["message"]
    (folder / "team").symlink_to(tmp_path / "not-checked-out")
    assert "team cannot be read" in Client("").json(*words, folder, code=2)["error"]["message"]


def test_a_vendors_key_keeps_its_text(offline):
    values = {"vendor.version": "1.0", "vendor.id": "007", "vendor.wait.ms": "5s"}
    text = HEAD + "  config:\n" + "".join(f'    {key}: "{it}"\n' for key, it in values.items())
    assert offline(text, code=0, configs={"orders": values}, **KAFKA)["changes"] == []


def test_a_retention_that_cannot_be_judged_is_priced_beside_other_changes(offline):
    wanted = [kafka_topic("orders", 2, 2, {"retention.ms": 10**10}), kafka_topic("a.b", 2)]
    report = offline(text_of(*wanted), withheld=["broker_configs"], **KAFKA)
    (change,) = [each for each in report["changes"] if each["name"] == "orders"]
    assert "may delete records" in change["price"][0]["summary"]


def test_export_refuses_a_folder_with_another_clusters_export_anywhere(tmp_path):
    def export(cluster, folder):
        snapshot = save_snapshot(tmp_path / "s", TOPICS, cluster_id=cluster)
        return Client("").json("export", "--dir", folder, "--snapshot", snapshot, code=4)

    export("prod", tmp_path / "c")
    export("staging", tmp_path / "c/staging")
    assert export("prod", tmp_path / "c")["error"]["code"] == "wrong_cluster"
    assert (tmp_path / "c/topics/orders.yaml").exists()
