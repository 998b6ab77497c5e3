"""Reading and working the status page while the cluster changes under it, on staged replies."""

import contextlib

import pytest
import staged_page as staged
from browsing import Browser
from harness import wait_until
from selenium.webdriver import Keys

FLAGS = "--bootstrap-server kafka1.example.com:9092 --expect-cluster-id staged"
PREFIX = "com.example.payments.settlement.production."
# The words of tables that are drawn on more than one line.
BROKEN_WORDS = r"""
  const broken = [];
  for (const table of document.querySelectorAll("table")) {
    const texts = document.createTreeWalker(table, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      for (const word of texts.currentNode.data.matchAll(/[\w,]+/g)) {
        const range = new Range();
        range.setStart(texts.currentNode, word.index);
        range.setEnd(texts.currentNode, word.index + word[0].length);
        if (new Set([...range.getClientRects()].map((it) => it.top)).size > 1) broken.push(word[0]);
      }
    }
  }
  return broken;
"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with contextlib.closing(Browser(tmp_path_factory.mktemp("browser"))) as started:
        yield started


@pytest.fixture
def server():
    with contextlib.closing(staged.StagedPage()) as started:
        yield started


@pytest.fixture
def page(browser, server):
    browser.resize(1280, 900)
    yield browser
    browser.driver.get("about:blank")
    assert browser.complaints() == []


def update(page, server, **replies):
    """Returns once the page has drawn these replies."""
    server.stage(**replies)
    for route in replies.keys() - {"partition"}:
        script = f"return {route}Feed.askedAt === null && {route}Feed.poll().then(() => true)"
        wait_until(lambda script=script: page.run(script), f"the page to read {route}")


def selected(page):
    return page.run("return String(getSelection())")


def focused(page):
    return page.driver.switch_to.active_element


def type_filter(page, text, box="#filter"):
    page.element(box).send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.BACKSPACE, text)


def test_a_selection_is_a_whole_command_or_nothing(page, server):
    short = staged.finding("no_leader", "First", f"regent elect {FLAGS}")
    command = f"regent elect --election-type unclean --topic solo --partition 1 --yes {FLAGS}"
    long = staged.finding("single_copy_down", "Second", command)
    server.stage(overview=staged.overview({}, findings=[short]))
    page.open(server.url)
    page.element(".command").click()
    assert selected(page) == f"regent elect {FLAGS}"

    update(page, server, overview=staged.overview({}, findings=[long]))
    assert selected(page) == ""

    # The keyboard selects too, and the selection follows its finding down the list and up again.
    page.element(".finding summary").send_keys(Keys.TAB)
    for findings in ([long], [short, long], [long, short]):
        update(page, server, overview=staged.overview({}, findings=findings))
        assert selected(page) == command

    long["finding"]["options"][0]["command"] = command.replace("--yes", "--yes --reset-empty")
    update(page, server, overview=staged.overview({}, findings=[long]))
    assert selected(page) == ""


def test_the_filter_takes_partitions_and_states(page, server):
    topics = {"solo": "40", "orders": "4422", "clicks": "44", "solo-1-archive": "4"}
    server.stage(overview=staged.overview(topics), partition=staged.partition(health="offline"))
    page.open(server.url)
    legend = "1 offline 0 under min ISR 2 under-replicated 0 moving 6 healthy"
    for text, rows in {
        "offline": "solo",
        "Under-replicated": "orders",
        "offline under_replicated": "solo orders",
        "healthy CLI": "clicks",
        "solo-2": "",
        "solo-1": "solo solo-1-archive",
    }.items():
        type_filter(page, text)
        assert (page.text(".row p"), page.text("#legend button")) == (rows, legend), text
    page.wait_for("#partition", "solo-1 offline")
    assert "The filter hides 2 topics" in page.text("#map-rest")

    type_filter(page, "")
    page.element('[data-health="under_replicated"]').send_keys(Keys.ENTER)
    assert page.text(".row p") == "orders"
    focused(page).send_keys(Keys.ENTER)
    assert page.text(".row p") == "solo orders clicks solo-1-archive"


@pytest.mark.parametrize("width", [1280, 360])
def test_every_topic_can_be_told_by_its_name(page, server, width):
    names = [f"{PREFIX}{number:02}" for number in range(60)]
    server.stage(overview=staged.overview(dict.fromkeys(names, "444")))
    page.resize(width, 900)
    page.open(server.url)
    assert "44 more topics: 132 healthy" in page.text("#map-rest")
    page.element("#map-rest button").send_keys(Keys.ENTER)
    assert page.text(".row p").split() == names
    assert focused(page).get_attribute("data-topic") == names[16]
    cut = "[...document.querySelectorAll('.row p')].filter((it) => it.scrollWidth > it.clientWidth)"
    assert page.run(f"return {cut}.length") == 0


def test_the_panel_covers_nothing_and_closes(page, server):
    server.stage(overview=staged.overview({f"t{number}": "4" * 400 for number in range(10)}))
    page.open(server.url)
    page.element("canvas").send_keys(Keys.ENTER)
    page.wait_for("#partition", "t0-0 healthy")
    boxes = "[...document.querySelectorAll(arguments[0])].map((it) => it.getBoundingClientRect())"
    (panel,) = page.run(f"return {boxes}", "#partition")
    for row in page.run(f"return {boxes}", "canvas"):
        assert row["bottom"] <= panel["top"] or row["top"] >= panel["bottom"]

    page.element("#partition .close").click()
    assert page.text("#partition") == ""
    focused(page).send_keys(Keys.ARROW_RIGHT, Keys.ARROW_RIGHT)
    page.wait_for("#partition", "t0-1")
    focused(page).send_keys(Keys.ESCAPE)
    assert page.text("#partition") == ""


def test_the_panel_claims_no_more_than_is_known(page, server):
    server.stage(overview=staged.overview({"orders": "44", "other": "4"}))
    page.open(server.url)
    type_filter(page, "orders-1")
    page.wait_for("#partition", "orders-1 healthy")

    server.stage(partition=staged.partition(silent=[1], stale=True))
    assert "healthy" not in page.wait_for("#partition", "its leader does not answer")
    server.stage(partition=staged.partition(stale=True))
    page.wait_for("#partition", "state unknown")
    update(page, server, overview=staged.overview({"orders": "44"}, stale=True))
    assert page.element("canvas").value_of_css_property("filter") == "grayscale(1)"

    update(page, server, overview=staged.overview({"other": "4"}))
    page.wait_for("#partition", "orders-1 no longer exists")
    polls = server.asked["/v1/overview"]
    wait_until(lambda: server.asked["/v1/overview"] > polls, "another poll")
    asked = server.asked["/v1/partition"]
    for _ in range(3):
        update(page, server, overview=staged.overview({"other": "4"}))
    assert server.asked["/v1/partition"] == asked


def test_the_focus_stays_with_its_topic(page, server):
    topics = {f"t{number:02}": "44" for number in range(30)}
    server.stage(overview=staged.overview(topics))
    page.open(server.url)
    page.run("document.querySelector('[data-topic=t05]').focus()")
    last = dict.fromkeys(topics, "42") | {"t05": "44"}
    for changes in ({"t20": "40"}, last, {"t05": "40"}):
        update(page, server, overview=staged.overview(topics | changes))
        assert focused(page).get_attribute("aria-label").startswith("t05:")
    focused(page).send_keys(Keys.ENTER)
    page.wait_for("#partition", "t05-1")


def test_a_phone_breaks_no_word_in_a_table(page, server):
    name = f"{PREFIX}reconciliation"
    now = staged.overview({name: "43"})
    move = {"topic": name, "partition": 1, "state": "blocked", "job_id": None, "queued": False}
    move |= {"replicas": [1, 2], "target": [2, 3], "adding": [3], "removing": [1]}
    why = {"cause": "target_down", "brokers": [3], "write_rate": None}
    move |= {"bytes_total": None, "bytes_done": None}
    move["blocked_by"] = why | {"message": "target broker 3 is down, and nothing can be copied"}
    now["moves"]["unfinished"] = 1
    now["moves"]["progress"]["partitions"] = [move]
    groups = [staged.group(f"{PREFIX}auditors", 123_456_789, topics=[name], members=0)]
    load = staged.dashboard(topics=[staged.load(123_456_789, name=name)], groups=groups)
    server.stage(overview=now, dashboard=load, partition=staged.partition(silent=[2]))
    page.resize(360, 800)
    page.open(server.url)
    page.element("canvas").send_keys(Keys.ENTER)
    page.wait_for("#partition", "ends at")
    page.wait_for("#groups", "auditors")
    assert page.run(BROKEN_WORDS) == []
    assert page.run("return document.documentElement.scrollWidth") <= 360


def test_five_hundred_groups_are_sorted_and_filtered(page, server):
    groups = [staged.group(f"g{number:03}", number) for number in range(497)]
    groups += [staged.group("blind", None), staged.group("<b>gone</b>", 5, members=0)]
    groups += [staged.group("part", 0) | {"lag": staged.amount(9000, at_least=True)}]
    server.stage(dashboard=staged.dashboard(groups=groups))
    page.open(server.url)
    page.wait_for("#groups", "490 more groups")
    names = "#groups td:first-child p:first-child"
    assert page.text(names).startswith("blind part g496 g495")
    assert page.text("#groups td:nth-child(3)").startswith("unknown ≥ 9,000 496")

    page.element("#groups th:nth-child(3) button").send_keys(Keys.ENTER)
    update(page, server, dashboard=staged.dashboard(groups=groups, stale=True))
    assert page.text(names).startswith("g000 g001") and focused(page).text == "Lag"
    type_filter(page, "no members", "#groups input")
    assert "Nothing newer could be read" in page.text("#groups")
    assert page.text(names) == "<b>gone</b> no members"


def test_no_line_crosses_a_gap(page, server):
    def value_at(_figure, age):
        return None if 600 <= age < 1200 or age >= 3000 else 7 if age == 120 else 0

    server.stage(trend=staged.trend(value_at))
    page.open(server.url)
    page.wait_for("#spans", "All")
    assert page.element(".chart .gap").get_attribute("d") == "M30 0H40V100H30Z"
    page.element("#spans button:nth-child(2)").send_keys(Keys.ENTER)
    assert page.element(".chart .line").get_attribute("d").count("M") == 2
    assert page.element(".chart .gap").get_attribute("d") == "M0 0H10V100H0ZM40 0H50V100H40Z"
    first = ".chart:first-child"
    assert page.text(first) == "Brokers 0 down highest 7"
    page.element("#charts").send_keys(Keys.ARROW_LEFT * 3)
    assert page.text(first) == "Brokers 7 down highest 7"
    page.element("#charts").send_keys(Keys.PAGE_UP)
    assert page.text(first) == "Brokers ? down highest 7"


def test_the_timeline_marks_what_was_not_seen(page, server):
    timeline = [
        staged.entry("broker", 10, broker=2, detail="up", reason="broker_start", inferred=True),
        staged.entry("controller", 20, to=[101], after=staged.ago(620)),
        staged.entry("gap", 20, reason="not_watching", after=staged.ago(620)),
    ]
    server.stage(overview=staged.overview({}, timeline=timeline))
    page.open(server.url)
    told = page.text("#timeline")
    assert "Broker 2: up (inferred: broker start)" in told
    assert "Node 101 became the controller (at some time after" in told
    assert "(10 min): regent serve was not watching" in told
