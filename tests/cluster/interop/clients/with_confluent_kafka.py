"""The test application on confluent-kafka. test_clients.py describes its actions."""

import sys

from confluent_kafka import Consumer, Producer
from confluent_kafka import admin as kafka_admin


def produce(bootstrap, topic, codec):
    settings = {"compression.type": codec, "enable.idempotence": True}
    producer = Producer({"bootstrap.servers": bootstrap} | settings)
    failures = []
    for line in sys.stdin:
        key, value = line.rstrip("\n").split(":")
        producer.produce(
            topic,
            key=key,
            value=value or None,
            headers=[("origin", b"test"), ("nothing", None)],
            on_delivery=lambda error, _: error and failures.append(error),
        )
        producer.poll(0)
    producer.flush()
    sys.exit(str(failures[0]) if failures else 0)


def consume(bootstrap, topic, protocol):
    consumer = Consumer(
        {
            "bootstrap.servers": bootstrap,
            "group.id": topic,
            "group.protocol": protocol,
            "auto.offset.reset": "earliest",
            "auto.commit.interval.ms": 200,
        }
    )
    consumer.subscribe([topic])
    while True:
        record = consumer.poll()
        if record.error():
            sys.exit(str(record.error()))
        headers = ",".join(f"{name}={text(value)}" for name, value in record.headers())
        place = record.partition(), record.offset()
        print(*place, text(record.key()), text(record.value()), headers, flush=True)


def transact(bootstrap):
    Producer({"bootstrap.servers": bootstrap, "transactional.id": "t"}).init_transactions()


def acls(bootstrap):
    admin = kafka_admin.AdminClient({"bootstrap.servers": bootstrap})
    # This client takes a refused listing for an empty one, so it asks for a change instead.
    resource = kafka_admin.ResourceType.TOPIC, "t", kafka_admin.ResourcePatternType.LITERAL
    access = "User:u", "*", kafka_admin.AclOperation.READ, kafka_admin.AclPermissionType.ALLOW
    (created,) = admin.create_acls([kafka_admin.AclBinding(*resource, *access)]).values()
    created.result()


def text(data):
    return "NULL" if data is None else data.decode()


globals()[sys.argv[1]](*sys.argv[2:])
