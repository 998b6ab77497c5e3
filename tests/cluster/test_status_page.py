"""The status page, in a browser. Each test leaves its screenshots in the build's screenshots/."""

import contextlib
import hashlib
import json
import ssl
import urllib.request

import pytest
from browsing import Browser
from consuming import KEEP, QUICK_GROUPS, commit, fill
from harness import run, validate, wait_until
from harness.security import PASSWORDS
from reassigning import CRAWL, execute, filled_topic, finish, plan_of
from scraping import Scrape
from secured import SecuredCluster
from selenium.webdriver import ActionChains, Keys

MARKUP = "<img src=x onerror=alert(1)>"
# How many of each mark a canvas shows, told by colour. Red, green and blue are packed in a number.
COUNT_MARKS = """
  const canvas = document.querySelector(arguments[0]);
  const pitch = arguments[1];
  const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
  copy.drawImage(canvas, 0, 0);
  const pixels = copy.getImageData(0, 0, canvas.width, canvas.height).data;
  const style = getComputedStyle(document.documentElement);
  const names = ["offline", "under_min_isr", "under_replicated", "moving", "healthy"];
  const hexOf = (name) => style.getPropertyValue(`--${name}`).trim().slice(1);
  const colours = names.map((name) => parseInt(hexOf(name), 16));
  const cells = new Map();
  for (let at = 0; at < pixels.length; at += 4) {
    const colour = (pixels[at] << 16) | (pixels[at + 1] << 8) | pixels[at + 2];
    const name = names[colours.indexOf(colour)];
    const [x, y] = [(at / 4) % canvas.width, at / 4 / canvas.width];
    if (name && pixels[at + 3] === 255) cells.set(`${(x / pitch) | 0} ${(y / pitch) | 0}`, name);
  }
  const counts = {};
  for (const name of cells.values()) counts[name] = (counts[name] ?? 0) + 1;
  return counts;
"""


@pytest.fixture
def make_browser(tmp_path, cleanup):
    def make(**options):
        return cleanup.enter_context(contextlib.closing(Browser(tmp_path / "browser", **options)))

    return make


def marks_of(page, topic, pitch=16):
    return page.run(COUNT_MARKS, f'canvas[aria-label^="{topic}:"]', pitch)


def overview_at(url):
    with urllib.request.urlopen(f"{url}/v1/overview", timeout=60) as response:
        return response.read()


def test_a_failover_as_it_happens(make_cluster, make_browser):
    cluster = make_cluster(6, racks=["east", "north", "west"])
    for topic, partitions in {"clicks": 96, "invoices": 12, "orders": 48, "payments": 24}.items():
        cluster.create_topic(topic, partitions)
    doomed = cluster.controller()
    watched, other = sorted({1, 2, 3, 4, 5, 6} - {doomed})[:2]
    cluster.create_topic(
        "scratch", assignment=[[doomed], [watched], [other]], configs={"min.insync.replicas": 1}
    )
    before = cluster.wait_in_sync()["partitions"]
    copied = [each for each in before if doomed in each["replicas"] and len(each["replicas"]) > 1]
    led = [each for each in copied if each["leader"] == doomed]

    page = make_browser()
    page.open(cluster.admin_url(watched))
    page.wait_for("#legend", "183 healthy")
    assert page.text(".rack h3") == "Rack east Rack north Rack west"
    assert page.text(".rack:nth-child(2) a") == "Broker 2 Broker 5"
    assert "controller" in page.text(f'[data-broker="{doomed}"]')
    assert marks_of(page, "orders") == {"healthy": 48}
    page.screenshot("healthy")

    cluster.kill(doomed)
    page.wait_for(f'[data-broker="{doomed}"]', "down")
    page.wait_for("#legend", f"1 offline 0 under min ISR {len(copied)} under-replicated")
    page.wait_for("#timeline", f"Leadership of {len(led)} partitions went from broker {doomed}")
    assert "scratch-0 left without a leader" in page.text("#timeline")
    assert f"Broker {cluster.controller()} became the controller" in page.text("#timeline")
    page.wait_for("title", "1 critical")
    assert "182 of 183" in page.text("#summary")
    worst = cluster.json("doctor", code=4)["findings"][0]
    assert worst["summary"] in page.text(".finding[open]")
    assert page.element(".command").text == worst["options"][0]["command"]
    assert page.text(".row:first-child p") == "scratch"
    assert marks_of(page, "scratch") == {"offline": 1, "healthy": 2}
    hurt = sum(each["topic"] == "orders" for each in copied)
    assert marks_of(page, "orders") == {"under_replicated": hurt, "healthy": 48 - hurt}
    validate(json.loads(overview_at(cluster.admin_url(watched))), "overview")
    page.screenshot("failover")

    canvas = page.element(".row:first-child canvas")
    second_mark = 24 - canvas.size["width"] // 2
    ActionChains(page.driver).move_to_element_with_offset(canvas, second_mark, 0).click().perform()
    assert f"Led by broker {watched}" in page.wait_for("#partition", "scratch-1")
    canvas.send_keys(Keys.ARROW_LEFT)
    assert "No leader since" in page.wait_for("#partition", "scratch-0")
    page.prefer("dark")
    page.screenshot("failover-dark")
    page.resize(400, 900)
    page.screenshot("failover-narrow")
    assert page.run("return document.documentElement.scrollWidth") <= 400

    cluster.start(doomed)
    page.wait_for("#legend", "183 healthy")
    page.wait_for("#partition", f"Led by broker {doomed}")
    assert page.complaints() == []


def test_it_says_when_it_cannot_be_trusted(make_cluster, make_browser):
    cluster = make_cluster(store="quorum")
    cluster.create_topic("orders", 6)
    page = make_browser()
    page.open(cluster.admin_url(1))

    cluster.pause(1)
    page.wait_for("#notice", "Broker 1 does not answer. This is the cluster as it was at")
    page.wait_for("title", "Not live · Regent")
    assert page.element("#notice a").get_attribute("href") == f"{cluster.admin_url(2)}/"
    page.screenshot("unreachable")
    cluster.resume(1)
    wait_until(lambda: page.text("#notice") == "", "the notice to go")

    cluster.kill(2, 3)
    page.wait_for("#notice", "Broker 1 has no controller that answers")
    page.wait_for("title", "Stale · Regent")
    page.wait_for("#findings", "The metadata quorum has only 1 of its 3 voters")
    assert "Partitions taking writes unknown" in page.text("#summary")
    page.screenshot("stale")

    cluster.kill(1)
    page.wait_for("#notice", "Broker 1 does not answer")
    cluster.up()
    page.wait_for("#summary", "3 of 3")
    assert page.complaints() == []


def test_a_broker_shows_load_groups_and_what_happened_before_the_page_was_open(
    make_cluster, make_browser
):
    cluster = make_cluster(settings=QUICK_GROUPS)
    cluster.create_topic("orders", assignment=[[1, 2], [2, 1]], configs=KEEP)
    cluster.create_topic("lone", assignment=[[3]] * 4, configs={"min.insync.replicas": 1})
    fill(cluster, "orders", [30, 20])
    commit(cluster, MARKUP, "orders", [10, 13])
    cluster.kill(3)
    cluster.wait_for_broker(3, "down")
    cluster.start(3)
    cluster.wait_in_sync()
    url = cluster.admin_url(1)
    assert not Scrape(url)("request_bytes_total", request="ListGroups"), "it measured unasked"

    page = make_browser()
    page.open(url)
    assert "no members" in page.wait_for("#groups tbody", MARKUP)
    assert page.text("#groups td:nth-child(3)") == "27"
    assert Scrape(url)("request_bytes_total", request="ListGroups")
    assert "KiB" in page.wait_for("#topics tbody", "orders")
    assert "unknown" not in page.wait_for('[data-broker="1"] .traffic', "B/s")
    page.wait_for(".chart:nth-child(2)", "highest 4")
    page.wait_for(".chart:nth-child(5)", "27 records")
    assert page.run("return document.images.length") == 0
    page.screenshot("load")
    assert page.complaints() == []


def test_a_move_and_users_text(make_cluster, make_browser):
    cluster = make_cluster(racks=[MARKUP])
    filled_topic(cluster, "orders", [1], [1])
    page = make_browser()
    page.open(cluster.admin_url(1))
    plan = plan_of("orders", [2], [2])
    body = json.loads(plan) | {"throttle": CRAWL, "max_concurrent": 1}
    del body["version"]
    headers = {"Content-Type": "application/json", "Regent-User": MARKUP}
    start = f"{cluster.admin_url(1)}/v1/reassignments/start"
    urllib.request.urlopen(
        urllib.request.Request(start, json.dumps(body).encode(), headers)
    ).close()

    moves = page.wait_for("#moves", "2 partitions to go")
    assert f"by {MARKUP}@127.0.0.1" in moves and "orders-1 to 2 queued" in moves
    assert page.text(".rack h3") == f"Rack {MARKUP}"
    assert page.run("return document.images.length") == 0
    assert marks_of(page, "orders") == {"moving": 2}
    page.screenshot("moving")

    # An update leaves alone what the reader is copying.
    page.run("getSelection().selectAllChildren(document.querySelector('#moves td'))")
    execute(cluster, plan, "--throttle", 2 * CRAWL)
    page.wait_for("#moves", "throttle 4.0 KiB/s")
    assert page.run("return String(getSelection())") == "orders-0"

    finish(cluster, plan)
    page.wait_for("#moves", "None is running")
    assert page.complaints() == []

    # Even a mistake in the script could not make markup of text.
    attempt = "try { document.body.innerHTML = '<b>'; } catch (error) { return error.message; }"
    assert "TrustedHTML" in page.run(attempt)


def test_ten_thousand_partitions_take_few_bytes_and_elements(make_cluster, make_browser):
    cluster = make_cluster()
    cluster.create_topic("large", 5000)
    for number in range(50):
        cluster.create_topic(f"topic-{number:02}", 100)
    page = make_browser()
    page.open(cluster.admin_url(1))
    page.wait_for("#legend", "10,000 healthy")

    cluster.kill(3)
    page.wait_for("#legend", "10,000 under-replicated")
    assert marks_of(page, "large", pitch=8) == {"under_replicated": 5000}
    assert "35 more topics: 3,500 under-replicated" in page.text("#map-rest")
    page.wait_for("#topics", "41 more topics")
    assert page.run("return document.querySelectorAll('*').length") < 1000
    assert len(overview_at(cluster.admin_url(1))) < 50_000
    page.screenshot("ten-thousand")

    page.element("#filter").send_keys("TOPIC-49")
    assert page.text(".row p") == "topic-49"
    assert marks_of(page, "topic-49") == {"under_replicated": 100}
    assert page.complaints() == []


def test_a_read_only_user_over_https(tmp_path, cleanup, make_browser):
    cluster = cleanup.enter_context(SecuredCluster(tmp_path / "secured", brokers=1))
    key = run(
        "openssl", "x509", "-in", cluster.authority.dir / "b1.crt", "-pubkey", "-noout"
    ).stdout
    der = ssl.PEM_cert_to_DER_cert(key.replace("PUBLIC KEY", "CERTIFICATE"))
    page = make_browser(trusted_key=hashlib.sha256(der).digest())
    page.open(cluster.brokers[1].admin_url.replace("//", f"//viewer:{PASSWORDS['viewer']}@"))
    cluster.acting_as("admin").create_topic("orders", 4)
    page.wait_for("#legend", "4 healthy")
    assert page.complaints() == []
