"""Producers on librdkafka and kafka-python at their defaults: see versus/default_clients.py."""

import itertools
import sys
import time

VALUE = bytes(100)


def report(partition: int, has_failed: bool) -> None:
    if has_failed or partition == 0:
        sys.stdout.write("failed\n" if has_failed else f"{time.time_ns() // 1000}\n")
        sys.stdout.flush()


def with_librdkafka(bootstrap: str, topic: str, partitions: list[int]) -> None:
    from confluent_kafka import Producer

    producer = Producer({"bootstrap.servers": bootstrap})
    for partition in itertools.cycle(partitions):
        producer.produce(
            topic,
            VALUE,
            partition=partition,
            on_delivery=lambda error, sent: report(sent.partition(), error is not None),
        )
        producer.poll(0)
        time.sleep(0.001)


def with_kafka_python(bootstrap: str, topic: str, partitions: list[int]) -> None:
    from kafka import KafkaProducer

    producer = KafkaProducer(bootstrap_servers=bootstrap.split(","))
    for partition in itertools.cycle(partitions):
        sent = producer.send(topic, VALUE, partition=partition)
        sent.add_callback(lambda record: report(record.partition, False))
        sent.add_errback(lambda _: report(0, True))
        time.sleep(0.001)


if __name__ == "__main__":
    run = {"librdkafka": with_librdkafka, "kafka-python": with_kafka_python}[sys.argv[1]]
    run(sys.argv[2], sys.argv[3], [int(digit) for digit in sys.argv[4]])
