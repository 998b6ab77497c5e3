"""Strimzi's and topicctl's files, for the tests of export, diff and apply."""

import json

import yaml

MIN_ISR = "min.insync.replicas"


def kafka_object(kind, name, spec):
    head = {"apiVersion": "kafka.strimzi.io/v1beta2", "kind": kind, "metadata": {"name": name}}
    return head | {"spec": {key: value for key, value in spec.items() if value is not None}}


def kafka_topic(name, partitions=1, replicas=1, config=None):
    spec = {"partitions": partitions, "replicas": replicas, "config": config}
    return kafka_object("KafkaTopic", name, spec)


def rule(kind, name, *operations, **more):
    return {"resource": {"type": kind, "name": name}, "operations": list(operations)} | more


def kafka_user(name, *rules, login=None, quotas=None):
    spec = {
        "authentication": login and {"type": login},
        "authorization": {"type": "simple", "acls": list(rules)} if rules else None,
        "quotas": quotas,
    }
    return kafka_object("KafkaUser", name, spec)


def topicctl_topic(name, partitions, replicas, strategy="any", **placement):
    spec = {"partitions": partitions, "replicationFactor": replicas}
    return {
        "meta": {"name": name},
        "spec": spec | {"placement": {"strategy": strategy} | placement},
    }


def text_of(*documents):
    return yaml.safe_dump_all(documents, sort_keys=False)


def diff(client, *documents, flags=(), code=4, **options):
    return client.json(
        "diff", "--file", "-", *flags, stdin=text_of(*documents), code=code, **options
    )


def apply(client, *documents, flags=(), **options):
    words = ["--file", "-", "--yes", *flags]
    return client.json("apply", *words, stdin=text_of(*documents), **options)


def outline(report):
    """Each change as (state, action, kind, name, key)."""
    return [
        tuple(change[key] for key in ("state", "action", "kind", "name", "key"))
        for change in report["changes"]
    ]


def topic_configs(client, topic):
    return next(each for each in client.snapshot()["topics"] if each["name"] == topic)["configs"]


def exported_documents(folder):
    """Everything in an export, by the file's path in the folder."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {str(path.relative_to(folder)): yaml.safe_load(path.read_text()) for path in files}


def save_snapshot(path, topics, racks=(None,) * 4, down=(), configs=None, **head):
    """`topics` gives each topic's replica lists, and `configs` its overrides."""
    brokers = [
        {"id": n, "state": "down" if n in down else "live"} | ({"rack": rack} if rack else {})
        for n, rack in enumerate(racks, 1)
    ]
    partitions = [
        {"topic": name, "partition": index, "replicas": replicas, "size_bytes": 1000}
        for name, lists in topics.items()
        for index, replicas in enumerate(lists)
    ]
    listed = [{"name": name, "configs": (configs or {}).get(name, {})} for name in topics]
    document = {"brokers": brokers, "topics": listed, "partitions": partitions}
    path.write_text(json.dumps(document | head))
    return path
