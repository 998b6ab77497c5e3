"""How `regent serve` reads brokers that lag, freeze and fail, on a rehearsal of Kafka."""

import collections
import contextlib
import json
import threading
import time

import pytest
from consuming import EPOCH_MS, KEEP, commit, fill
from harness import holds_for, wait_until
from harness.kafka_proxy import API_VERSIONS, METADATA, KafkaProxy
from scraping import Scrape

BROKERS = (1, 2, 3, 4)


@pytest.fixture
def rehearsal(make_cluster, tmp_path):
    """Each broker leads one partition of t, which is on all of them."""
    snapshot = {
        "kind": "apache_kafka",
        "kafka": {"release": {"major": 4, "minor": 4}, "eligible_replicas": True},
        "kraft": {"voters": [1000], "absent": []},
        "controller": 1000,
        "brokers": [{"id": broker} for broker in BROKERS],
        "partitions": [
            {"topic": "t", "partition": n, "replicas": BROKERS[n:] + BROKERS[:n]} for n in range(4)
        ],
    }
    file = tmp_path / "kafka.json"
    file.write_text(json.dumps(snapshot))
    return make_cluster(snapshot=file)


def events(serve, kind):
    return [each for each in serve.tools.json("history")["events"] if each["kind"] == kind]


def broker_changes(serve):
    return [(each["broker"], each["detail"]) for each in events(serve, "broker")]


def polled_broker(cluster, proxy):
    """The id and port of the one that is asked for metadata most often from now on."""
    proxy.requests.clear()

    def most_asked():
        counts = collections.Counter(each.port for each in proxy.sent(METADATA))
        return next((port for port, count in counts.most_common(1) if count >= 3), None)

    port = wait_until(most_asked, "a few polls")
    return next(each for each in BROKERS if cluster.address(each).endswith(f":{port}")), port


def test_a_broker_with_old_metadata_neither_hides_a_change_nor_undoes_it(
    rehearsal, make_serve, cleanup
):
    proxy = cleanup.enter_context(contextlib.closing(KafkaProxy(rehearsal.bootstrap.split(","))))
    replies, stuck = {}, set()

    def maybe_old(request, forward):
        key = request.port, request.version, request.frame[8:]
        if request.port not in stuck or key not in replies:
            replies[key] = forward()
        return replies[key]

    proxy.handlers[METADATA] = maybe_old
    serve = make_serve(proxy.bootstrap).start()
    source, port = polled_broker(rehearsal, proxy)
    stuck.add(port)
    first, second = [each for each in reversed(BROKERS) if each != source][:2]
    rehearsal.kill(first)
    wait_until(lambda: broker_changes(serve) == [(first, "down")], "the loss to be seen")
    wait_until(lambda: Scrape(serve.url)("under_replicated_partitions") == 4, "the metrics")

    # The stuck broker is the first to answer the next run too.
    serve.wait_until_saved()
    serve.kill()
    serve.start()
    holds_for(3, lambda: broker_changes(serve) == [(first, "down")], "one event")
    assert [each["from"] for each in events(serve, "leader")] == [first]

    # Every other broker that it may be reading freezes, which Kafka has yet to notice.
    stuck.clear()
    thawed = threading.Event()
    cleanup.callback(thawed.set)

    def frozen(request, forward):
        return forward() if request.port == port or thawed.wait() else None

    proxy.handlers |= {METADATA: frozen, API_VERSIONS: frozen}
    rehearsal.kill(second)
    wait_until(lambda: broker_changes(serve)[1:] == [(second, "down")], "the second loss")
    assert {each["reason"] for each in events(serve, "gap")} == {"not_watching"}


def test_it_measures_lag_and_outlasts_an_outage_and_a_full_disk(rehearsal, make_serve):
    rehearsal.create_topic("old", assignment="1:2:3", configs=KEEP)
    fill(rehearsal, "old", [10])
    commit(rehearsal, "behind", "old", [4])
    commit(rehearsal, "fresh", "t", [0])
    serve = make_serve(rehearsal.bootstrap).start()

    def lag(group, unit):
        return Scrape(serve.url)(f"group_lag_{unit}", group=group)

    # The first is older than the watching, so its time is searched for. The second is seen to come.
    age = wait_until(lambda: lag("behind", "seconds"), "the lag in time")
    assert age == pytest.approx(time.time() - EPOCH_MS / 1000, rel=0.05)
    began = time.time()
    rehearsal.produce("t", range(7))
    wait_until(lambda: lag("fresh", "records") == 7, "the new records")
    assert 0 < lag("fresh", "seconds") < time.time() - began + 60

    (history,) = (serve.state_dir / "history").glob("history-*")
    history.rename(history.with_name("aside"))
    history.symlink_to("/dev/full")
    rehearsal.pause(*BROKERS)
    wait_until(lambda: Scrape(serve.url)("serve_stale", part="metadata") == 1, "the outage")
    still_open = serve.tools.json("history")["events"][-1]
    assert (still_open["reason"], still_open["detail"]) == (
        "cluster_unreachable",
        "it has not ended",
    )
    rehearsal.resume(*BROKERS)
    wait_until(lambda: Scrape(serve.url)("serve_recording") == 0, "the write to fail")
    ended = events(serve, "gap")[1]
    assert (ended["after"], ended["detail"]) == (still_open["after"], "")

    history.with_name("aside").replace(history)
    wait_until(lambda: Scrape(serve.url)("serve_recording") == 1, "the disk to be written again")
    serve.kill()
    assert ended in events(serve.start(), "gap")
