"""/metrics, /readyz and the alert rules, on real brokers."""

import re
import time
from pathlib import Path

from consuming import ONE_COORDINATOR, QUICK_GROUPS, commit, commit_in_all, fill
from harness import ROOT, Client, holds_for, wait_until
from reassigning import CRAWL, execute, filled_topic, finish, plan_of
from scraping import Scrape, get, promtool, total, wait_for_total
from staging import strand_records

EXAMPLES = ROOT / "examples/monitoring"
ALERT_CASES = Path(__file__).with_name("alert_cases.yml")
MANUAL = (ROOT / "docs/monitoring.md").read_text()
NEVER = 3_600_000


def urls_of(cluster, *brokers):
    return [cluster.admin_url(broker) for broker in brokers]


def test_the_alerts_fire_when_they_should():
    promtool("check", "config", EXAMPLES / "prometheus.yml")
    promtool("test", "rules", ALERT_CASES)
    alerts = set(re.findall(r"alert: (\w+)", (EXAMPLES / "alerts.yml").read_text()))
    assert alerts == set(re.findall(r"alertname: (\w+)\n +exp_alerts", ALERT_CASES.read_text()))
    assert alerts == set(re.findall(r"`(Regent[A-Z]\w+)`", MANUAL))


def test_the_rules_and_the_manual_name_what_brokers_report(make_cluster):
    cluster = make_cluster(store="quorum", settings=QUICK_GROUPS)
    cluster.create_topic("t", 3)
    fill(cluster, "t", [3, 3, 3])
    commit(cluster, "g", "t", [1, 1, 1])
    urls = urls_of(cluster, 1, 2, 3)
    wait_for_total(urls, "group_lag_records", 6)
    manual = re.sub(r"(?s)\n## Metrics of regent serve.*?(?=\n## )", "", MANUAL)
    documented = set(re.findall(r"^\| `(regent_\w+)`", manual, re.MULTILINE))
    assert [Scrape(url).checked().families for url in urls] == [documented] * 3
    selectors = r'\bregent_(\w+)(?:\{(\w+)!?="(\w+)"\})?'
    named = re.findall(selectors, (EXAMPLES / "alerts.yml").read_text() + manual)
    # interop/test_monitoring_kafka.py checks those that only regent serve has.
    named = [each for each in named if not each[0].startswith(("serve_", "finding"))]

    def each_has_a_sample():
        scrapes = [Scrape(url) for url in urls]
        for name, label, value in named:
            labels = {label: value} if label else {}
            found = [each(name, **labels) for each in scrapes] + [scrapes[0](f"{name}_count")]
            assert any(each is not None for each in found), (name, labels)
        return named

    wait_until(each_has_a_sample, "a sample of every metric that is named")


def test_bytes_and_requests_are_counted(cluster):
    (values,) = filled_topic(cluster, "t", [1, 2, 3])
    assert cluster.consume("t") == values
    leader, follower = (Scrape(url).checked() for url in urls_of(cluster, 1, 2))
    size = cluster.partition("t")["size_bytes"]
    assert leader("log_size_bytes") == follower("replication_received_bytes_total") == size
    assert leader("replication_sent_bytes_total") == 2 * size
    assert size < leader("request_bytes_total", request="Produce") < 1.1 * size
    assert size < leader("response_bytes_total", request="Fetch") < 1.1 * size
    assert follower("request_duration_seconds_count", request="Produce") == 0

    writes = leader("request_duration_seconds_count", request="Produce")
    assert writes >= size / 16384
    assert leader("request_duration_seconds_bucket", request="Produce", le="+Inf") == writes
    assert leader("request_duration_seconds_sum", request="Produce") > 0
    assert total(urls_of(cluster, 1, 2, 3), "store_commit_duration_seconds_count") > 0


def test_the_last_broker_tells_of_the_others_deaths(cluster):
    first = cluster.controller()
    second, last = {1, 2, 3} - {first}
    cluster.create_topic("wide", assignment=[[first, second, last]] * 3)
    cluster.create_topic("lone", assignment=[[second]] * 2)
    cluster.wait_in_sync()
    survivors = urls_of(cluster, second, last)

    cluster.kill(first)
    wait_for_total(survivors, "under_replicated_partitions", 2 * 3)
    assert total(survivors, "leader_elections_total", reason="crash") == 3
    assert total(survivors, "leader_elections_total") == 3
    assert total(survivors, "isr_changes_total", change="shrink") == 3
    assert total(survivors, "controller_elections_total", reason="challenge_unanswered") >= 1
    assert total(survivors, "is_controller") == 1
    assert total(survivors, "under_min_isr_partitions") == 0

    cluster.kill(second)
    wait_for_total(survivors[1:], "offline_partitions", 2)
    now = Scrape(survivors[1]).checked()
    assert now("under_min_isr_partitions") == now("leaders") == 3
    assert now("displaced_leader_partitions") == 3
    assert (now("brokers", state="live"), now("brokers", state="down")) == (1, 2)
    assert now("replica_lag_unknown_partitions", follower=str(first)) == 3

    cluster.start(second)
    wait_for_total(survivors[1:], "isr_changes_total", 3 + 2, change="expand")


def test_a_broker_that_knows_nothing_does_not_report_zero(make_broker, ports):
    voters = ",".join(f"{broker}@127.0.0.1:{ports.take()}" for broker in (7, 8, 9))
    broker = make_broker({"broker.id": 1, "controller.quorum.voters": voters}).start(wait=False)
    wait_until(lambda: broker.call("GET", "/healthz")[0] == 200, "the admin API")
    now = Scrape(broker.admin_url).checked()
    assert now("registered") == now("ready") == now("store_reachable") == 0
    assert now("offline_partitions") is None
    assert broker.call("GET", "/v1/overview")[1]["stale"]


def test_lag_with_a_frozen_broker_that_is_not_yet_given_up(make_cluster):
    patient = {"broker.session.timeout.ms": NEVER, "replica.lag.time.max.ms": NEVER}
    cluster = make_cluster(settings=ONE_COORDINATOR | patient)
    cluster.create_topic("first")
    commit(cluster, "g", "first", [0])
    home = cluster.partition("__consumer_offsets")["leader"]
    frozen = min({1, 2, 3} - {home, cluster.controller()})
    cluster.create_topic("near", assignment=[[home, frozen]])
    cluster.create_topic("far", assignment=[[frozen]])
    for topic in ("near", "far"):
        cluster.produce(topic, range(10))
        commit(cluster, "g", topic, [4])
    url = cluster.admin_url(home)
    wait_for_total([url], "group_lag_records", 6, group="g", topic="far")
    wait_for_total([url], "replica_lag_records", 0, follower=str(frozen))

    cluster.pause(frozen)
    Client(cluster.address(home)).produce("near", range(5), acks=1)
    now = Scrape(url).checked()
    assert now("replica_lag_records", follower=str(frozen)) == 5
    assert now("group_lag_records", topic="near") == 6
    assert now("group_lag_records", topic="far") is None
    assert now("group_lags_omitted", cause="unknown") >= 1

    cluster.resume(frozen)
    wait_for_total([url], "group_lag_records", 11, topic="near")


def test_names_stay_inside_their_labels(make_cluster):
    cluster = make_cluster(1, settings=QUICK_GROUPS, racks=['r"} 1'])
    fill(cluster, "t", [5])
    for group in ('"} 1\nforged 2', "back\\slash", "bell\a", "bell\\x07"):
        commit(cluster, group, "t", [4])
    now = Scrape(cluster.admin_url(1)).checked()
    assert now("broker_info", rack='r"} 1', broker="1", cluster_id=cluster.cluster_id) == 1
    lags = {labels["group"]: value for _, labels, value in now.samples if "group" in labels}
    assert lags == {'"} 1\\x0aforged 2': 1, "back\\slash": 1, "bell\\x07": 2}


def test_a_move_shows_its_progress_and_leaves_its_target_ready(cluster):
    filled_topic(cluster, "t", [1], [1])
    size = sum(each["size_bytes"] for each in cluster.partitions("t"))
    plan = plan_of("t", [2], [2])
    execute(cluster, plan, "--throttle", CRAWL, "--max-concurrent", 1)
    source, target = urls = urls_of(cluster, 1, 2)
    assert 0 < wait_until(lambda: total(urls, "move_copied_bytes"), "the copy to begin") < size
    now = Scrape(source).checked()
    assert [now("move_partitions", state=it) for it in ("queued", "copying", "done")] == [1, 1, 0]
    assert now("move_size_bytes") == size
    assert now("replica_lag_records") is None
    assert get(f"{target}/readyz")[0] == 200

    finish(cluster, plan)
    for name in ("move_partitions", "move_size_bytes", "move_copied_bytes"):
        wait_for_total(urls, name, 0)


def test_every_broker_remembers_a_possible_loss(cluster):
    strand_records(cluster)
    urls = urls_of(cluster, 2, 3)
    assert total(urls, "last_possible_loss_timestamp_seconds") == 0
    before = time.time()
    cluster.regent(
        *("elect", "--election-type", "unclean", "--topic", "orders", "--partition", 0, "--yes")
    )
    wait_for_total(urls, "leader_elections_total", 1, reason="unclean_election")
    cluster.start(1)
    assert (
        before <= total(urls_of(cluster, 1), "last_possible_loss_timestamp_seconds") <= time.time()
    )


def test_a_broker_is_ready_once_it_has_caught_up(cluster):
    cluster.create_topic("t", assignment=[[1, 2, 3]])
    cluster.stop(3)
    cluster.produce("t", ["x" * 1000] * 1000, settings={"batch.size": 16384})
    topic = ("configs", "--entity-type", "topics", "--entity-name", "t", "--alter")
    leader = ("configs", "--entity-type", "brokers", "--entity-name", 1, "--alter")
    cluster.regent(*topic, "--add-config", "leader.replication.throttled.replicas=*")
    cluster.regent(*leader, "--add-config", f"leader.replication.throttled.rate={CRAWL}")
    cluster.start(3)
    url = cluster.admin_url(3)
    holds_for(1, lambda: get(f"{url}/readyz")[0] == 503, "not being ready")
    assert "catching up" in get(f"{url}/readyz")[1]
    assert get(f"{url}/readyz?caught_up=false")[0] == 200
    now = Scrape(url)
    assert (now("registered"), now("ready"), now("out_of_sync_replicas")) == (1, 0, 1)

    cluster.regent(*leader, "--delete-config", "leader.replication.throttled.rate")
    wait_until(lambda: get(f"{url}/readyz")[0] == 200, "broker 3 to be ready")
    assert 3 in cluster.partition("t")["isr"]


def test_series_do_not_grow_with_partitions(make_cluster):
    cluster = make_cluster(1, settings=QUICK_GROUPS)
    url = cluster.admin_url(1)
    cluster.create_topic("small")
    few = len(Scrape(url).samples)
    cluster.create_topic("large", 10_000)
    many = Scrape(url).checked()
    assert (many("partitions"), len(many.samples)) == (10_001, few)


def test_only_the_groups_furthest_behind_are_listed(make_cluster):
    cluster = make_cluster(1, settings=QUICK_GROUPS)
    topics = [f"idle-{number}" for number in range(99)]
    for topic in topics:
        cluster.create_topic(topic)
    fill(cluster, "lagging", [5])
    for group in range(25):
        commit_in_all(cluster, f"g{group}", [*topics, "lagging"], 0)
    now = Scrape(cluster.admin_url(1)).checked()
    assert sum(name == "regent_group_lag_records" for name, _, _ in now.samples) == 1000
    assert now("group_lags_omitted", cause="limit") == 1500
    assert (now("groups"), now("group_lag_records", topic="lagging")) == (25, 25 * 5)
