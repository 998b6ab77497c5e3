"""What `regent serve` remembers of Apache Kafka: the timeline, and what an election costs."""

import json

from harness import wait_until
from managed_kafka import SECRET, start_together

UNCLEAN = ["elect", "--election-type", "unclean", "--all-topic-partitions"]
TOPICS = ["orders", "trimmed", "compacted"]


def events(serve, *flags):
    return serve.tools.json("history", *flags)["events"]


def prices(serve):
    outcomes = serve.tools.json(*UNCLEAN, "--dry-run")["partitions"]
    return {each["topic"]: each for each in outcomes if each["topic"] in TOPICS}


def write(kafka, numbers):
    for topic in TOPICS:
        lines = "".join(f"key-{number}:{number}\n" for number in numbers)
        words = ["-E", "-b", kafka.bootstrap, "-P", "-t", topic, "-K", ":", "-X", "acks=all"]
        kafka.run("kcat", *words, stdin=lines)


def stage_leaderless(kafka, serve, tmp_path):
    """Broker 2 has 5 records, broker 3 has 10, and broker 1, which is dead, had 15."""
    for topic in TOPICS:
        policy = "compact" if topic == "compacted" else "delete"
        configs = {"min.insync.replicas": 1, "cleanup.policy": policy}
        kafka.create_topic(topic, assignment="1:2:3", configs=configs)
    wait_until(lambda: len(events(serve, "--kind", "topic")) > len(TOPICS), "the topics")
    for broker, numbers, isr in (2, range(5), [1, 3]), (3, range(5, 10), [1]):
        write(kafka, numbers)
        kafka.stop(broker)
        wait_until(lambda left=isr: events(serve, "--kind", "isr")[-1].get("to") == left, "the ISR")
    write(kafka, range(10, 15))
    cut = tmp_path / "cut.json"
    line = {"topic": "trimmed", "partition": 0, "offset": 12}
    cut.write_text(json.dumps({"version": 1, "partitions": [line]}))
    kafka.regent("delete-records", "--offset-json-file", cut, "--yes")
    for topic, start in ("orders", 0), ("trimmed", 12), ("compacted", 15):
        wait_until(
            lambda name=topic, first=start: watermark(serve, name) == (first, 15),
            f"the watermark of {topic}",
        )
    kafka.kill(1)
    kafka.wait_for_live_brokers()
    start_together(kafka, 2, 3)
    for topic in TOPICS:
        kafka.wait_for_partition(topic, leader=-1, where=lambda p: len(p.get("logs", [])) == 2)
    # The loss and the restarts can all fall between two readings.
    serve.wait_until_saved()


def watermark(serve, topic):
    mark = serve.tools.partition(topic).get("watermark", {})
    return mark.get("counted_from", 0), mark.get("offset")


def test_the_timeline_and_the_price_of_a_lost_leader(kafka, make_serve, tmp_path):
    serve = make_serve(kafka.bootstrap, "--allow-changes").start()
    stage_leaderless(kafka, serve, tmp_path)

    before = events(serve, "--topic", "orders")
    changes = [(each["kind"], each.get("from"), each.get("to")) for each in before]
    assert changes.index(("isr", [1, 2, 3], [1, 3])) < changes.index(("isr", [1, 3], [1]))
    (lost,) = [each for each in before if each["kind"] == "leader"]
    assert (lost["from"], lost["to"], lost["reason"], lost["broker"]) == (1, -1, "broker_lost", 1)
    assert lost["inferred"] and lost["after"] < lost["time"]

    findings = serve.tools.doctor("--topic", "orders", code=4)["findings"]
    (finding,) = [each for each in findings if each["severity"] == "critical"]
    assert finding["since"] == lost["time"]
    # Kafka will elect broker 2, though broker 3 would lose only 5.
    assert finding["options"][-1]["records_lost"] == 10

    whole = events(serve)
    # A reading that finds no change must move the start of the gap too.
    watched_until = serve.wait_until_saved()
    serve.kill()
    kafka.regent("configs", "--alter", "--topic", "orders", "--add-config", "retention.ms=-1")
    serve.start()
    wait_until(
        lambda: "retention.ms=-1" in str(events(serve)), "the change that was made in the gap"
    )
    later = events(serve)
    assert later[: len(whole)] == whole
    gap = [each for each in later[len(whole) :] if each["kind"] == "gap"][0]
    assert gap["reason"] == "not_watching"
    assert lost["time"] < watched_until <= gap["after"] < gap["time"]
    assert not [each for each in later[len(whole) :] if each["kind"] in ("leader", "isr", "topic")]

    priced = prices(serve)
    by_broker = {each["broker"]: each["records_lost"] for each in priced["orders"]["candidates"]}
    assert (priced["orders"]["leader"], by_broker) == (2, {2: 10, 3: 5})
    foreseen = {topic: priced[topic]["records_lost"] for topic in TOPICS}
    assert foreseen == {"orders": 10, "trimmed": 3, "compacted": None}
    preview = serve.regent(*UNCLEAN, "--dry-run").stdout
    assert "* broker 2 loses at least 10 records (offsets 5-14)" in preview

    serve.regent(*UNCLEAN, "--yes")
    held = {"orders": range(15), "trimmed": range(12, 15)}
    for topic, numbers in held.items():
        assert (
            len({str(number) for number in numbers} - set(kafka.consume(topic))) == foreseen[topic]
        )
    elections = {each["topic"]: each for each in events(serve) if each["possible_loss"]}
    assert {topic: elections[topic].get("records") for topic in TOPICS} == foreseen
    assert elections["orders"]["reason"] == "unclean_election"
    assert elections["orders"]["requested_by"] and "inferred" not in elections["orders"]
    text = serve.regent("history", "--topic", "orders").stdout
    assert "lost at least 10 records" in text and "serve was not watching since" in text
    assert "broker lost (broker 1), inferred" in text

    secret = ["--add-config", f"plugin.password={SECRET}", "--force"]
    serve.regent("configs", "--alter", "--broker", 4, *secret)
    try:
        assert "plugin.password" in events(serve, "--kind", "request")[-1]["detail"]
        serve.stop()
    finally:
        kafka.regent("configs", "--alter", "--broker", 4, "--delete-config", "plugin.password")
    saved = [path.read_bytes() for path in serve.state_dir.rglob("*") if path.is_file()]
    assert any(b"plugin.password" in each for each in saved)
    assert not any(SECRET.encode() in each for each in saved)
