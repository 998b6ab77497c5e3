"""A short run of run_predictions.py."""

from predicting.run import ROUND, predict


def test_what_regent_predicts_is_what_kafka_does(tmp_path):
    checked = predict(tmp_path, seed=1, steps=ROUND)
    for kind in "leaders", "writes go on", "Kafka accepts", "records acknowledged and read back":
        assert checked[kind] > 0, kind
    assert checked["safe"] + checked["not safe"] > 0
