"""Fixtures for tests on real processes. Whatever they start ends with the test."""

import contextlib
import itertools
import shutil
import signal

import pytest
from consuming import QUICK_GROUPS
from harness import BrokerProcess, Cluster, Ports, ZooKeeper
from harness.owned_cluster import OwnedCluster
from harness.processes import kill_servers_under
from harness.serve import Serve
from secured import SecuredCluster

LOG_LINES_SHOWN = 40

# A shell starts a background job with SIGINT ignored, which our programs would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def cleanup(tmp_path):
    """An ExitStack. After it has unwound, any server still running under tmp_path is killed."""
    with contextlib.ExitStack() as stack:
        stack.callback(kill_servers_under, tmp_path)
        yield stack


@pytest.fixture
def ports(cleanup):
    return cleanup.enter_context(contextlib.closing(Ports()))


@pytest.fixture(params=["embedded", "zookeeper"])
def store(request):
    """Runs the test on the two stores outside the brokers; harness.on_every_store adds the quorum.

    `cluster` and `make_cluster` follow it.
    """
    return request.param


@pytest.fixture
def make_cluster(request, tmp_path, cleanup):
    """Starts a Cluster, taking its arguments after the folder."""
    numbers = itertools.count(1)

    def make(brokers=3, **options):
        if "store" in request.fixturenames:
            options.setdefault("store", request.getfixturevalue("store"))
        folder = tmp_path / f"cluster-{next(numbers)}"
        return cleanup.enter_context(Cluster(folder, brokers, **options))

    return make


@pytest.fixture
def cluster(make_cluster):
    """Three brokers of the test's own, with replication factor 3 and min ISR 2."""
    return make_cluster()


@pytest.fixture(scope="module")
def shared_cluster(tmp_path_factory):
    """Three brokers for a whole file. Use topic names of your own, and leave the brokers alone."""
    with Cluster(tmp_path_factory.mktemp("shared")) as started:
        yield started


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """As `shared_cluster`, with groups that form at once. interop/ puts Kafka in its place."""
    with Cluster(tmp_path_factory.mktemp("site"), settings=QUICK_GROUPS) as started:
        yield started


@pytest.fixture(scope="module")
def secured(tmp_path_factory):
    """One broker behind SASL_SSL, for a whole file."""
    with SecuredCluster(tmp_path_factory.mktemp("secured"), brokers=1) as started:
        yield started


@pytest.fixture
def make_broker(tmp_path, ports, cleanup):
    """Sets up a BrokerProcess on free ports, without starting it."""
    numbers = itertools.count(1)

    def make(settings=None, **options):
        folder = tmp_path / f"broker-{next(numbers)}"
        broker = BrokerProcess(folder, ports.take(2), settings, **options)
        return cleanup.enter_context(contextlib.closing(broker))

    return make


@pytest.fixture
def make_serve(tmp_path, ports, cleanup):
    """Sets up a Serve on a free port, without starting it: make_serve(bootstrap, *flags)."""
    numbers = itertools.count(1)

    def make(bootstrap, *words, **options):
        folder = tmp_path / f"serve-{next(numbers)}"
        serve = Serve(folder, ports.take(), bootstrap, *words, **options)
        return cleanup.enter_context(contextlib.closing(serve))

    return make


@pytest.fixture
def zookeeper(tmp_path, ports, cleanup):
    """A running ZooKeeper that belongs to no cluster."""
    server = ZooKeeper(tmp_path / "zookeeper", ports.take())
    return cleanup.enter_context(contextlib.closing(server)).start()


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    """Shows the end of each broker's log with a failure, and frees the disk after a pass."""
    report = (yield).get_result()
    fixtures = item.funcargs or {}
    if call.when == "call":
        item.passed_in = fixtures.get("tmp_path") if report.passed else None
    if report.failed:
        folders = [each.dir for each in fixtures.values() if isinstance(each, OwnedCluster)]
        if "tmp_path" in fixtures:
            folders.append(fixtures["tmp_path"].resolve())
        names = "broker.log", "serve.log"
        for log in sorted({log for top in folders for name in names for log in top.rglob(name)}):
            lines = log.read_text(errors="replace").splitlines()[-LOG_LINES_SHOWN:]
            report.sections.append((str(log), "\n".join(lines)))
    elif call.when == "teardown" and getattr(item, "passed_in", None):
        shutil.rmtree(item.passed_in, ignore_errors=True)
