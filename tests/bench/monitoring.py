#!/usr/bin/python3
"""What the probes, /metrics and the status page cost with 10,000 partitions on three brokers,
and then on `regent serve` in front of them, with 500 groups."""

import contextlib
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cluster"))

from browsing import Browser
from consuming import QUICK_GROUPS, commit
from harness import Cluster, wait_until
from harness.ports import Ports
from harness.serve import Serve
from loading import commit_many
from scraping import Scrape, get

ROUNDS = 10
GROUPS = 500
# Long enough that no overview is shared with the request before.
PAUSE = 1.1
REDRAW = "partitionMap.rows.clear(); showOverview(overviewFeed.latest); showLoad(dashboardFeed)"


def loop_ms(pid: int) -> float:
    """The processor time of the main thread, which runs the event loop."""
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e6


def time_route(url: str, route: str, pid: int) -> None:
    replies, loops = [], []
    for _ in range(ROUNDS):
        time.sleep(PAUSE)
        began, busy = time.perf_counter(), loop_ms(pid)
        status, text = get(url + route)
        assert status == 200, text
        replies.append((time.perf_counter() - began) * 1000)
        time.sleep(0.01)  # The kernel adds up a thread's time when it stops running.
        loops.append(loop_ms(pid) - busy)
    reply, loop = statistics.median(replies), statistics.median(loops)
    print(f"{route}: {len(text)} bytes in {reply:.1f} ms; {loop:.1f} ms of the event loop")


def time_page(url: str, folder: Path) -> None:
    with contextlib.closing(Browser(folder)) as page:
        page.open(url)
        page.wait_for("#topics", "t0")
        page.driver.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})
        for _ in range(ROUNDS):
            page.run(REDRAW)
        metrics = page.driver.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
        seconds = next(each["value"] for each in metrics if each["name"] == "TaskDuration")
        print(f"drawing the whole page: {seconds * 1000 / ROUNDS:.0f} ms of its main thread")


def time_serve(cluster: Cluster, folder: Path) -> None:
    for number in range(1, GROUPS):
        first = number // 10 * 20
        read = [(f"t{number % 10}", index) for index in range(first, first + 20)]
        commit_many(cluster, f"group-{number}", read, 0)
    with (
        contextlib.closing(Ports()) as ports,
        contextlib.closing(Serve(folder / "serve", ports.take(), cluster.bootstrap)) as serve,
    ):
        serve.start()
        wait_until(lambda: Scrape(serve.url)("groups") == GROUPS, "the groups")
        print(f"regent serve, series: {len(Scrape(serve.url).samples)}")
        for route in ("/metrics", "/v1/overview", "/v1/dashboard", "/v1/trend"):
            replies = []
            for _ in range(ROUNDS):
                time.sleep(2 * PAUSE if route == "/v1/dashboard" else PAUSE)
                began = time.perf_counter()
                size = len(serve.text(route))
                replies.append((time.perf_counter() - began) * 1000)
            print(f"{route}: {size} bytes in {statistics.median(replies):.1f} ms")
        time_page(serve.url, folder / "serve-browser")


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        Cluster(Path(folder, "cluster"), settings=QUICK_GROUPS) as cluster,
    ):
        for number in range(10):
            cluster.create_topic(f"t{number}", 1000)
        commit(cluster, "g", "t0", [0] * 1000)
        coordinator = next(it for it in (1, 2, 3) if Scrape(cluster.admin_url(it))("groups"))
        url = cluster.admin_url(coordinator)
        print(f"series: {len(Scrape(url).samples)}")
        for route in ("/readyz", "/metrics", "/v1/overview"):
            time_route(url, route, cluster.pid(coordinator))
        time_page(url, Path(folder, "browser"))
        time_serve(cluster, Path(folder))


if __name__ == "__main__":
    main()
