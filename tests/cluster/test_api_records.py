"""Groups, offsets, load and findings through the admin API, by the tools and by scripts.

interop/test_api_on_kafka.py runs most of these through `regent serve` as well.
"""

import concurrent.futures
import json
import re
import time

import pytest
from consuming import EPOCH_MS, KEEP, QUICK_GROUPS, commit, committed, fill, member_of
from harness import Client, programs, wait_until
from harness.security import login, write_properties
from reassigning import execute
from secured import SecuredCluster
from slow_troubles import DAY_MS, write
from test_admin_api import Api, send
from two_disks import THROTTLE, TwoDiskCluster, here_and_other, holders, plan_with_dirs, throttles

# What moves with the clock, or with other tests' use of the disk.
UNSTEADY = {"taken_at", "answered_by", "usable_bytes", "free_bytes", "lag_ms"}
LENIENT = {"message.timestamp.after.max.ms": 1000 * DAY_MS, "retention.ms": DAY_MS}


class ThroughApi(Client):
    """The tools with an admin URL, and with a SASL login that the plain Kafka ports refuse."""

    def __init__(self, site, url, folder):
        refused = login("nobody", "PLAIN", "none", "SASL_PLAINTEXT")
        file = write_properties(folder / "refused.properties", refused)
        super().__init__(site.bootstrap, {"REGENT_COMMAND_CONFIG": file, "XDG_STATE_HOME": folder})
        self.url = url
        super().regent("offsets", "--timeout", "3s", code=(4, 5, 6))

    def regent(self, *words, **options):
        return super().regent(*words, "--admin-url", self.url, **options)

    def twin(self, name, *words, **options):
        return self.run(programs.KAFKA_BIN / name, "--admin-url", self.url, *words, **options)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with TwoDiskCluster(tmp_path_factory.mktemp("site"), settings=QUICK_GROUPS) as started:
        yield started


@pytest.fixture(scope="module")
def url(site):
    return site.admin_url(1)


@pytest.fixture(scope="module")
def remote(site, url, tmp_path_factory):
    return ThroughApi(site, url, tmp_path_factory.mktemp("remote"))


@pytest.fixture
def api(url):
    return Api(url)


def steady(value):
    if isinstance(value, dict):
        return {k: v is None if k in UNSTEADY else steady(v) for k, v in value.items()}
    return [steady(each) for each in value] if isinstance(value, list) else value


def without_address(text):
    return re.sub(r"--(bootstrap-server|admin-url) [\w:/.,]+", "CLUSTER", text)


def answer(tools, line, **options):
    done = tools.regent(*line.split(), "--output", "json", code=None, **options)
    return done.returncode, steady(json.loads(without_address(done.stdout)))


def same_both_ways(site, remote, line, **options):
    """Tries again, since a broker may tell of a commit or a size a moment after another."""

    def attempt():
        direct = answer(site, line, **options)
        assert answer(remote, line, **options) == direct, line
        return direct

    return wait_until(attempt, line, timeout=10)


def read_topic(site, name):
    """Two partitions of 10 and 20 records, and a group of that name at offsets 4 and 15."""
    site.create_topic(name, assignment=[[1, 2], [2, 1]], configs=KEEP | {"min.insync.replicas": 1})
    fill(site, name, [10, 20])
    commit(site, name, name, [4, 15])


def deletion(topic, *offsets):
    lines = [{"topic": topic, "partition": i, "offset": at} for i, at in enumerate(offsets)]
    return {"version": 1, "partitions": lines}


def test_readings_and_dry_runs_are_the_same_both_ways(site, remote):
    read_topic(site, "same")
    commit(site, "busy", "same", [1, 25])
    reset = "groups --reset-offsets --topic same --group"
    with member_of(site, "busy", "same"):
        for code, line in [
            (0, "groups --list"),
            (0, "groups --list --state stable"),
            (0, "groups --describe --all-groups"),
            (0, "groups --describe --group busy --members"),
            (0, "groups --describe --group same --state"),
            (2, "groups --describe --group sane"),
            (0, f"{reset} same --to-earliest"),
            (0, f"{reset} same --shift-by 9"),
            (0, f"{reset} new --to-datetime 2025-01-01T00:07:00Z"),
            (4, f"{reset} busy --to-latest --execute"),
            (0, "groups --delete --group same --dry-run"),
            (4, "groups --delete --group same --group busy --yes"),
            (0, "groups --delete-offsets --group same --topic same:1 --dry-run"),
            (4, "groups --delete-offsets --group busy --topic same --yes"),
            (0, "offsets --topic same"),
            (0, "offsets --topic same --time earliest"),
            (0, "offsets --topic same --time max-timestamp"),
            (0, f"offsets --topic same --time {EPOCH_MS + 15 * 60_000}"),
            (2, "offsets --topic sane"),
            (0, "log-dirs --topic-list same"),
            (0, "log-dirs --topic-list same --broker-list 2"),
            (0, "topics --delete --topic same --dry-run"),
            (0, "configs --alter --topic same --add-config retention.ms=1000 --dry-run"),
        ]:
            assert same_both_ways(site, remote, line)[0] == code, line
        for script, words in [
            ("kafka-consumer-groups.sh", "--describe --group busy --verbose"),
            ("kafka-consumer-groups.sh", "--delete --group busy --group absent"),
            ("kafka-consumer-groups.sh", "--delete-offsets --group busy --topic same"),
            ("kafka-consumer-groups.sh", "--delete-offsets --group absent --topic same"),
            ("kafka-get-offsets.sh", "--topic same"),
        ]:
            direct, served = (tools.twin(script, *words.split()) for tools in (site, remote))
            assert served.stdout == direct.stdout
            assert without_address(served.stderr) == without_address(direct.stderr)
    line = "delete-records --offset-json-file - --dry-run"
    _, cost = same_both_ways(site, remote, line, stdin=json.dumps(deletion("same", 6, -1)))
    assert cost["unread"] == {"same": 7, "busy": 5}
    _, price = same_both_ways(site, remote, "topics --delete --topic same --dry-run")
    assert price["price"]["items"][0]["unread"] == {"same": 11, "busy": 9}
    (group,) = remote.json("groups", "--describe", "--group", "same")["groups"]
    waited = time.time() * 1000 - (EPOCH_MS + 4 * 60_000)
    assert group["lag"] == 11 and group["lag_ms"] == pytest.approx(waited, rel=0.05)


def test_changes_are_the_same_both_ways(site, remote):
    def change(tools, name):
        read_topic(site, name)
        documents = []

        def step(line, offsets, **options):
            code, document = answer(tools, line, **options)
            assert code == 0 and committed(site, name, name, 2) == offsets, line
            documents.append(json.dumps(document).replace(name, "NAME"))

        group = f"--group {name} --topic {name}"
        step(f"groups --reset-offsets {group} --shift-by 2 --execute", [6, 17])
        cut = json.dumps(deletion(name, 8, 3))
        step("delete-records --offset-json-file - --yes", [6, 17], stdin=cut)
        assert site.consume(name) == ["8", "9"]
        # An offset that the log no longer has must stay as it is.
        step(f"groups --reset-offsets {group} --to-current --execute", [6, 17])
        step(f"groups --delete-offsets {group}:1 --yes", [6, None])
        step(f"groups --delete --group {name} --yes", [None, None])
        return documents

    assert change(remote, "changed-by-api") == change(site, "changed-directly")


def test_a_script_reads_what_the_commands_print(site, api):
    read_topic(site, "script")
    odd = "a b/c&d=é?"
    commit(site, odd, "script", [1])
    for target, line in {
        "/v1/groups": "groups --list",
        "/v1/groups/describe?group=script": "groups --describe --group script",
        "/v1/groups/describe?group=script&lag=false": "groups --describe --group script --state",
        "/v1/offsets?topic=script": "offsets --topic script",
        "/v1/offsets?topic=script&partition=1&time=2025-01-01T00:12:00Z": (
            "offsets --topic script --partitions 1 --time 2025-01-01T00:12:00Z"
        ),
        "/v1/log-dirs?topic=script&broker=1": "log-dirs --topic-list script --broker-list 1",
    }.items():
        printed = answer(site, line)[1]
        assert {key: steady(api(target))[key] for key in printed} == printed, target
    (group,) = api("/v1/groups/offsets?group=a%20b%2Fc%26d%3D%C3%A9%3F")["groups"]
    assert (group["name"], [each["committed"] for each in group["partitions"]]) == (odd, [1])
    (topic,) = api("/v1/topics?topic=script")["topics"]
    assert [each["replicas"] for each in topic["partitions"]] == [[1, 2], [2, 1]]
    for path in "groups/describe?group", "groups/offsets?group", "offsets?topic", "log-dirs?topic":
        assert "did you mean 'script'" in api(f"/v1/{path}=scripd", status=404)["message"]
    partly = api("/v1/groups/describe", {"groups": ["script", "scripd"], "partial": True})
    assert [each["lag"] for each in partly["groups"]] == [11]
    assert partly["errors"]["scripd"]["code"] == "unknown_group"


def test_a_scripts_changes_meet_the_commands_guards(site, api):
    name = "guarded"
    read_topic(site, name)
    commit(site, "bystander", name, [1, 1])
    whole = {"group": name, "topics": [name]}

    def reset(**keys):
        (group,) = api("/v1/groups/reset-offsets", {"group": name} | keys)["groups"]
        return [(each["to"], each["skipped"], each["replayed"]) for each in group["partitions"]]

    with member_of(site, name, name):
        for path, body in {
            "reset-offsets": whole | {"to": "latest"},
            "delete": {"groups": ["bystander", name]},
            "delete-offsets": whole,
        }.items():
            for dry_run in True, False:
                refusal = api(f"/v1/groups/{path}", body | {"dry_run": dry_run}, status=409)
                assert refusal["code"] == "unsafe" and "is active" in refusal["message"]
    wait_until(lambda: reset(all_topics=True, to="current", dry_run=True), "the member to leave")
    assert reset(topics=[name], to="latest", dry_run=True) == [(10, 6, 0), (20, 5, 0)]
    assert reset(all_topics=True, by_duration_ms=1000, dry_run=True) == [(10, 6, 0), (20, 5, 0)]
    assert reset(all_topics=True, to_offset=12, dry_run=True) == [(10, 6, 0), (12, 0, 3)]
    api("/v1/groups/delete", {"groups": [name], "dry_run": True})
    api("/v1/groups/delete-offsets", whole | {"dry_run": True})
    cost = api("/v1/records/delete", deletion(name, -1) | {"dry_run": True})
    assert cost["unread"] == {name: 6, "bystander": 9}
    refusal = api("/v1/records/delete", deletion(name, 5, 21), status=400)
    assert "past the log's end" in refusal["message"]
    assert len(site.consume(name)) == 10 and committed(site, name, name, 2) == [4, 15]
    assert committed(site, "bystander", name, 2) == [1, 1]

    second = [{"topic": name, "partition": 1}]
    assert reset(partitions=second, to_datetime="2025-01-01T00:07:00Z") == [(7, 0, 8)]
    (deleted,) = api("/v1/groups/delete", {"groups": [name]})["groups"]
    assert committed(site, name, name, 2) == [None, None]
    restored = api("/v1/groups/reset-offsets", {"group": name, "offsets": deleted["offsets"]})
    assert "so the reset creates it" in restored["warnings"][0]
    assert committed(site, name, name, 2) == [4, 7]


def test_a_partial_deletion_of_offsets_does_what_its_dry_run_says(site, api):
    read_topic(site, "used")
    read_topic(site, "unused")
    commit(site, "used", "unused", [1, 2])
    body = {"group": "used", "topics": ["absent", "unused", "used"], "partial": True}

    def outcomes(dry_run):
        (group,) = api("/v1/groups/delete-offsets", body | {"dry_run": dry_run})["groups"]
        return [
            (each["committed"], (each["error"] or {}).get("code")) for each in group["partitions"]
        ]

    expected = [(None, "unknown_topic"), (1, None), (2, None), (4, "unsafe"), (15, "unsafe")]
    with member_of(site, "used", "used"):
        wait_until(lambda: outcomes(True) == expected, "the group to be stable")
        assert committed(site, "used", "unused", 2) == [1, 2]
        assert outcomes(False) == expected
    assert committed(site, "used", "unused", 2) == [None, None]


def test_load_and_findings_are_measured_by_the_server(site, remote, api):
    read_topic(site, "measured")
    site.create_topic("dated", assignment=[[1, 2]], configs=LENIENT)
    write(site, "dated", 1, timestamp=int(time.time() * 1000) + 30 * DAY_MS)

    def summaries(report):
        return [
            each["summary"] for each in report["findings"] if each["code"] == "future_timestamps"
        ]

    reports = [tools.doctor("--topic", "dated", code=4) for tools in (site, remote)]
    assert reports[1]["not_checked"] == reports[0]["not_checked"]
    served = api("/v1/findings?topic=dated&max_age_ms=0")
    assert summaries(reports[0]) == summaries(reports[1]) == summaries(served) != []
    assert served["measured_at"] and not served["healthy"]
    assert not summaries(api("/v1/findings?topic=dated&ignore=future_timestamps:dated"))
    site.regent("topics", "--delete", "--topic", "dated", "--yes")

    with concurrent.futures.ThreadPoolExecutor() as pool:
        tops = [pool.submit(answer, it, "top groups --topic measured") for it in (site, remote)]
        snapshot = pool.submit(remote.json, "snapshot", "--topic", "measured")
        load = api("/v1/load?by=groups&topic=measured&window_ms=900000")
    direct, served = (each.result() for each in tops)
    snapshot = snapshot.result()
    assert served == direct and steady(load) == direct[1]
    assert [(each["name"], each["lag"]) for each in load["groups"]] == [("measured", 11)]
    assert [each["end_offset"] for each in snapshot["partitions"]] == [10, 20]
    assert snapshot["signals"]["clocks"]
    loads = remote.json("whatif", "--lose-brokers", 2, code=(0, 4))["loads"]
    assert loads[0]["after"]["bytes_in_per_second"] is not None


def test_a_replica_moves_between_directories(site, remote, api):
    site.create_topic("moved", assignment=[[2]], configs={"min.insync.replicas": 1})
    site.produce("moved", ["x" * 1000] * 100)
    here, other = here_and_other(site, 2, "moved")
    execute(remote, plan_with_dirs("moved", {2: other}), THROTTLE, "20MiB", "--wait")
    assert holders(site, 2, "moved") == [other] and throttles(site) == {}

    replica = {"topic": "moved", "partition": 0, "broker": 2}
    api("/v1/log-dirs/move", {"replicas": [replica | {"log_dir": "/nowhere"}]}, status=409)
    api("/v1/log-dirs/move", {"replicas": [replica | {"log_dir": str(here)}]})
    wait_until(lambda: holders(site, 2, "moved") == [here], "the replica to return")
    assert len(site.consume("moved")) == 100


RESET = "/v1/groups/reset-offsets"
ALL = {"group": "g", "all_topics": True}
AT = {"topic": "t", "partition": 0, "offset": 1}


@pytest.mark.parametrize(
    ("target", "body", "cause"),
    [
        (RESET, ALL, "exactly one of to,"),
        (RESET, ALL | {"to": "latest", "shift_by": 1}, "exactly one of to,"),
        (RESET, {"group": "g", "to": "latest"}, "choose the partitions"),
        (RESET, ALL | {"to": "latest", "dryrun": True}, 'did you mean "dry_run"?'),
        (RESET + "?dry_run=true", ALL | {"to": "latest"}, "unknown parameter 'dry_run'"),
        (RESET, ALL | {"by_duration_ms": -1}, "0 or more"),
        (RESET, {"group": "g", "offsets": [AT, AT]}, "t-0 is named twice"),
        (RESET, {"group": "g", "offsets": [AT | {"offset": -1}]}, "0 or more"),
        (RESET, {"group": "g" * 40_000, "offsets": [AT]}, "at most 32767 bytes"),
        ("/v1/groups/delete", {"groups": []}, "names no group"),
        ("/v1/groups/delete", {}, 'lacks the key "groups"'),
        ("/v1/groups/delete-offsets", {"group": "g", "partial": True}, "name the offsets"),
        ("/v1/records/delete", {"partitions": [{"topic": "t", "partition": 0}]}, '"offset"'),
        ("/v1/records/delete", {"partitions": [AT | {"offset": -2}]}, "-1 or more"),
        ("/v1/offsets?partition=0", None, "needs topic"),
        ("/v1/offsets?topic=t&partition=x", None, "partition: expected"),
        ("/v1/offsets?time=yesterday", None, "is not latest"),
        ("/v1/offsets?time=earliest-local", None, "is not latest"),
        ("/v1/groups?retry_ms=60000", None, "from 0 to 10000"),
        ("/v1/groups/describe?groups=g", None, "takes group, lag"),
        ("/v1/load?by=disks", None, "one of topics"),
        ("/v1/snapshot?groups=true&least_watch_ms=600000", None, "from 0 to 7000"),
        ("/v1/findings?ignore=everything", None, "not a finding code"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_request_that_is_not_understood_is_refused(api, target, body, cause):
    assert cause in api(target, body, status=400)["message"]


def test_many_callers_share_a_measurement_and_the_rest_are_told_to_wait(site, url):
    read_topic(site, "crowded")
    target = "/v1/snapshot?topic=crowded&groups=true&least_watch_ms=500&most_watch_ms=500"
    with concurrent.futures.ThreadPoolExecutor(40) as pool:
        replies = list(
            pool.map(lambda _: send(url, "GET", f"{target}&max_age_ms=600000"), range(40))
        )
    assert {status for status, _ in replies} <= {200, 503}
    measured = [reply["taken_at"] for status, reply in replies if status == 200]
    assert len(measured) >= 16 and len(set(measured)) == 1
    assert send(url, "GET", target)[1]["taken_at"] > measured[0]


def test_a_dead_broker_leaves_the_same_gaps(site, remote, api):
    site.create_topic("halved", assignment=[[1], [2]], configs=KEEP | {"min.insync.replicas": 1})
    fill(site, "halved", [3, 3])
    commit(site, "halved", "halved", [1, 1])
    site.stop(2)
    site.wait_for_partition("halved", 1, leader=-1)
    for line in "offsets --topic halved", "groups --describe --group halved":
        code, document = same_both_ways(site, remote, line)
        assert code == 4 and "halved-1: no leader" in document["gaps"][0]["message"]
    assert same_both_ways(site, remote, "log-dirs --topic-list halved")[0] == 4
    assert [each["offset"] for each in api("/v1/offsets?topic=halved")["partitions"]] == [3, None]
    api(RESET, {"group": "halved", "all_topics": True, "to": "latest"}, status=409)
    assert committed(site, "halved", "halved", 2) == [1, 1]
    findings = api("/v1/findings?max_age_ms=600000")["findings"]
    assert findings[0]["severity"] == "critical"


def test_a_secured_broker_uses_its_own_login_only_for_those_who_may(tmp_path):
    with SecuredCluster(tmp_path / "secured", brokers=1) as cluster:
        broker = cluster.brokers[1]
        admin, viewer = (cluster.acting_as(user) for user in ("admin", "viewer"))
        admin.create_topic("t")
        admin.produce("t", ["a", "b"])
        url = ("--admin-url", broker.admin_url)
        reset = ("--reset-offsets", "--group", "g", "--topic", "t", "--to-latest", *url)
        viewer.json("groups", *reset)
        assert (
            viewer.json("groups", *reset, "--execute", code=4)["error"]["code"] == "not_authorized"
        )
        assert viewer.json("groups", "--list", *url)["groups"] == []
        admin.json("groups", *reset, "--execute")
        assert viewer.json("groups", "--describe", "--group", "g", *url)["groups"][0]["lag"] == 0
        assert re.search(r"admin@\S+ asks for /v1/groups/reset-offsets", broker.log())
        assert viewer.json("snapshot", *url)["signals"]["certificates"]
