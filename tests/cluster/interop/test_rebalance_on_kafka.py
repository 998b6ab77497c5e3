"""A short run of run_rebalance.py, and the doctor's way to a rebalance."""

from managed_kafka import placement, throttled_brokers
from reassigning import fill
from rebalancing import BAND, furthest, rebalance_under_load

# A broker's counters over a few seconds differ by this much from its true rates.
NOISE = 0.03


def test_one_command_brings_kafkas_own_counters_within_the_band(tmp_path):
    figures = rebalance_under_load(tmp_path, brokers=4, partitions=12, seconds=8, seed=1)
    assert figures["rebalance"]["state"] == "done"
    assert figures["rebalance"]["summary"]["copies"] > 0
    for measure, loads in figures["after"].items():
        assert furthest(figures["before"][measure]) > 2 * BAND, measure
        assert furthest(loads) <= BAND + NOISE, (measure, loads)
    assert figures["second run"]["state"] == "balanced"


def test_the_doctors_remedy_puts_an_empty_broker_to_use(make_kafka):
    kafka = make_kafka()
    kafka.create_topic("piled", assignment=[[1, 2]] * 9, configs={"min.insync.replicas": 1})
    for partition in range(9):
        fill(kafka, "piled", partition, kibibytes=100)

    def skewed():
        report = kafka.doctor(code=(0, 4))
        assert "load_skewed" not in [each["code"] for each in report["not_checked"]]
        return [each for each in report["findings"] if each["code"] == "load_skewed"]

    [finding] = skewed()
    assert "broker 3 holds no replica" in finding["summary"]
    kafka.run("bash", "-c", finding["options"][0]["command"])
    kafka.wait_for_brokers_to_catch_up()
    assert sum(3 in replicas for _, replicas in placement(kafka, "piled")) == 6
    assert skewed() == [] and throttled_brokers(kafka) == []
