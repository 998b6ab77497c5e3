"""The test application on kafka-python. test_clients.py describes its actions."""

import sys

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer
from kafka import admin as kafka_admin


def produce(bootstrap, topic, codec):
    compression = None if codec == "none" else codec
    producer = KafkaProducer(bootstrap_servers=bootstrap, compression_type=compression)
    headers = [("origin", b"test"), ("nothing", b"")]  # It refuses to send a null.
    sent = []
    for line in sys.stdin.buffer:
        key, value = line.rstrip(b"\n").split(b":")
        sent.append(producer.send(topic, key=key, value=value or None, headers=headers))
    for future in sent:
        future.get()


def consume(bootstrap, topic, _protocol):
    consumer = KafkaConsumer(
        topic,
        bootstrap_servers=bootstrap,
        group_id=topic,
        auto_offset_reset="earliest",
        auto_commit_interval_ms=200,
    )
    for record in consumer:
        headers = ",".join(f"{name}={text(value)}" for name, value in record.headers)
        place = record.partition, record.offset
        print(*place, text(record.key), text(record.value), headers, flush=True)


def transact(bootstrap):
    KafkaProducer(bootstrap_servers=bootstrap, transactional_id="t").init_transactions()


def acls(bootstrap):
    resource = kafka_admin.ResourcePatternFilter(
        kafka_admin.ResourceType.ANY, None, kafka_admin.ACLResourcePatternType.ANY
    )
    access = None, None, kafka_admin.ACLOperation.ANY, kafka_admin.ACLPermissionType.ANY
    admin = KafkaAdminClient(bootstrap_servers=bootstrap)
    admin.describe_acls(kafka_admin.ACLFilter(*access, resource))


def text(data):
    return "NULL" if data is None else data.decode()


globals()[sys.argv[1]](*sys.argv[2:])
