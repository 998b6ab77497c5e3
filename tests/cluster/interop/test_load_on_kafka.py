"""Rates and lag are measured on Apache Kafka as on Regent."""

import pytest
from apache_kafka import ApacheKafka
from loading import writing

# ruff: noqa: F401
from test_load import (
    LOAD,
    QUICK_CLEANUP,
    check_measured,
    loaded,
    measured,
    test_a_quick_snapshot_measures_nothing,
    test_groups_come_with_their_lag_in_time,
    test_the_window_decides_the_mean,
    test_top_says_what_is_big_hot_unused_and_lagging,
)

ONE_COPY = {
    "transaction.state.log." + key: 1 for key in ("replication.factor", "min.isr", "num.partitions")
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    settings = QUICK_CLEANUP | ONE_COPY | {"log.initial.task.delay.ms": 0}
    with ApacheKafka(tmp_path_factory.mktemp("kafka"), 1, settings) as started:
        yield started


def test_transaction_markers_do_not_count_as_full_records(site):
    site.create_topic("paid")
    # Every record or two is followed by a marker.
    with writing(site, "paid", 10, size=LOAD // 10, transactions=True):
        check_measured(site, {("paid", "bytes_in_per_second"): LOAD}, "--topic", "paid")
