"""A short run of run_rebalance.py."""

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
