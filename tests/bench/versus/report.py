"""The tables of docs/performance.md."""

import os
import statistics
from dataclasses import dataclass

from versus import growth
from versus.default_clients import CLIENTS

STORES = {"regent": "quorum", "regent-embedded": "embedded", "regent-zookeeper": "ZooKeeper"}
JOBS = {
    "create": "create and write to each",
    "fail over": "fail over one broker",
    "shutdown": "controlled shutdown",
    "elect": "preferred election",
    "restart": "restart until in sync",
}
GAPS = {"SIGKILL": 30, "SIGSTOP": 4, "SIGTERM": 1}
# What a sample is divided by to be shown in a unit.
_UNITS = {"ms": 1e-3, "s": 1, "MB": 1e6, "MB/s": 1e6, "%": 1e-2, "": 1}


@dataclass
class Comparison:
    label: str
    unit: str
    kafka: list
    regent: list
    target: float

    @property
    def factor(self):
        """How many times better Regent's median is."""
        ratio = statistics.median(self.kafka) / statistics.median(self.regent)
        return 1 / ratio if self.unit == "MB/s" else ratio


def rounded(value):
    return f"{value:,.0f}" if value >= 100 or value == int(value) else f"{value:.{_places(value)}f}"


def _places(value):
    return 0 if value >= 30 else 1 if value >= 3 else 2


def spread(samples, unit):
    if not samples:
        return "not run"
    middle, least, most = (
        rounded(f(samples) / _UNITS[unit]) for f in (statistics.median, min, max)
    )
    return f"{middle} {unit}".strip() + (f" ({least}–{most})" if least != most else "")


def comparisons(results):
    rows = []

    def add(label, measure, unit, target, regent="regent"):
        sides = results.samples("kafka", measure), results.samples(regent, measure)
        if all(sides):
            rows.append(Comparison(label, unit, *sides, target))

    for how, target in GAPS.items():
        for role in ("leader", "controller"):
            measure = f"gap {how}-{role}"
            slowest = max(STORES, key=lambda name, m=measure: results.median(name, m) or 0)
            add(f"Gap, {how} of the {role}", measure, "ms", target, slowest)
    for job, label in JOBS.items():
        add(f"10,000 partitions: {label}", f"{job} 10000", "s", 3)
    add("10,000 partitions: doctor, against describe", "inspect 10000", "ms", 5)
    add("topics --describe", "describe", "ms", 50)
    add("Cold start to the first write", "cold start", "ms", 10)
    for command in ("produce", "consume"):
        for size, name in ((1024, "1 KiB"), (100, "100-byte")):
            add(f"{command.title()} {name} records", f"{command} {size}", "MB/s", 1.5)
    add("Brokers' CPU for a GB replicated", "produce 1024 cpu", "s", 2)
    if results.samples("kafka", "p99 rate") == results.samples("regent", "p99 rate"):
        add("p99 produce latency at half Kafka's peak", "p99", "ms", 2)
    add("Reassignment of 2 GB", "move", "s", 1.5)
    add("Memory of a broker, idle", "idle memory", "MB", 10)
    add("Memory of a broker, peak under load", "loaded memory", "MB", 10)
    return rows


def _table(*rows):
    lines = ["| " + " | ".join(row) + " |" for row in rows]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]])


def _targets(results):
    def row(each):
        verdict = "" if each.factor >= each.target else ", **missed**"
        sides = (spread(side, each.unit) for side in (each.kafka, each.regent))
        return each.label, *sides, rounded(each.factor), f"{each.target:g}{verdict}"

    header = "Measure", "Kafka", "Regent", "Times better", "Target"
    return _table(header, *map(row, comparisons(results)))


def _gaps(results):
    names = {"kafka": "Kafka", "kafka-tuned": "Kafka, tuned"} | STORES

    def row(label, measure, unit):
        return label, *(spread(results.samples(name, measure), unit) for name in names)

    cases = [(how, role) for how in GAPS for role in ("leader", "controller")]

    def failed(name):
        counts = [
            n for how, role in cases for n in results.samples(name, f"failed writes {how}-{role}")
        ]
        return str(sum(counts)) if counts else "not run"

    return _table(
        ("Longest gap", *names.values()),
        *(row(f"{how}, {role}", f"gap {how}-{role}", "ms") for how, role in cases),
        ("Failed writes in all of these", *map(failed, names)),
        row("Time on saturated cores", "calm seconds", "s"),
        row("Elections in that time", "calm elections", ""),
    )


def _worst_cases(results):
    names = {"kafka": "Kafka", "kafka-tuned": "Kafka, tuned"} | STORES

    def row(label, measure):
        worst = {name: max(results.samples(name, measure), default=None) for name in names}
        cells = [spread([each] if each else [], "ms") for each in worst.values()]
        ours = max((worst[name] for name in STORES if worst[name]), default=None)
        return label, *cells, rounded(worst["kafka"] / ours) if ours and worst["kafka"] else ""

    rows = []
    for role in ("leader", "controller"):
        rows += [row(f"SIGKILL, {role}: {name}", f"pause {name} {role}") for name in CLIENTS]
        rows.append(row(f"SIGSTOP, {role}: to a new leader", f"new leader {role}"))
    for client in CLIENTS:
        counts = [
            sum(
                n
                for role in ("leader", "controller")
                for n in results.samples(name, f"given up {client} {role}")
            )
            for name in names
        ]
        if any(counts):
            rows.append((f"Records that {client} gave up", *(f"{n:,}" for n in counts), ""))
    return _table(("Worst case", *names.values(), "Times better"), *rows)


def _scaled_row(results, label, measure, sizes):
    """The last cell compares the last two sizes."""
    smaller, larger = (results.median("regent", f"{measure} {size}") for size in sizes[-2:])
    cells = (spread(results.samples("regent", f"{measure} {size}"), "ms") for size in sizes)
    return label, *cells, rounded(larger / smaller) if smaller and larger else ""


def _total(results, prefix):
    return str(sum(map(sum, results.matching("regent", prefix).values())))


def _growth(results):
    sizes = (1000, 10_000, 100_000)
    jobs = JOBS | {"inspect": "doctor"}
    many = _table(
        ("Regent's partitions", *(f"{size:,}" for size in sizes), "Times as long"),
        *(_scaled_row(results, label, job, sizes) for job, label in jobs.items()),
    )
    tenfold = _table(
        ("Regent's work", "Once", "Ten times as much", "Times the cost"),
        _scaled_row(results, "Create topics: brokers' CPU", "create-at-once", growth.TOPICS),
        _scaled_row(results, "Grow topics: brokers' CPU", "grow-at-once", growth.TOPICS),
        _scaled_row(results, "A job of moves", "moves", growth.MOVES),
        _scaled_row(results, "Roll segments", "segments", growth.SEGMENTS),
    )
    stalls = results.matching("regent", "stall ")
    largest = _table(
        ("Largest request", "Longest stall"),
        *((name, spread(samples, "ms")) for name, samples in stalls.items()),
    )
    mishaps = (
        f"In these runs doctor warned {_total(results, 'doctor warned')} times, there were "
        f"{_total(results, 'false alarms')} false alarms, and {_total(results, 'refused')} topics "
        "were refused."
    )
    latest = spread(results.samples("regent", "latest tick"), "ms")
    late = (
        "Times that the largest requests held a broker's loop up for over 200 ms: "
        f"{_total(results, 'late ticks')}. The longest: {latest}."
    )
    return "\n\n".join([many, tenfold, largest, late, mishaps])


def _many_idle(results):
    def row(label, measure, unit):
        return label, *(spread(results.samples(n, measure), unit) for n in ("kafka", "regent"))

    return _table(
        ("With 10,000 idle partitions", "Kafka", "Regent"),
        row("Share of a core, busiest broker", "idle cpu 10000", "%"),
        row("Memory, largest broker", "idle memory 10000", "MB"),
        row("One busy partition among them", "busy among many", "MB/s"),
        row("The same partition alone", "busy alone", "MB/s"),
    )


def _limits(results):
    rows = []
    names = [name for name in ("kafka", "regent") if results.samples(name, "consume 100")]
    # The least seen, since a virtual machine's costs vary tenfold with what its host has paged.
    loopback, cache = (
        min((cost for name in names for cost in results.samples(name, measure)), default=None)
        for measure in ("loopback cpu", "page cache cpu")
    )
    for name in names:
        # A produced byte crosses loopback and enters the page cache once for each replica.
        for command, least in (("produce", 3 * (loopback + cache)), ("consume", loopback)):
            limit = os.cpu_count() / least * 1e9
            for size in (1024, 100):
                measure = f"{command} {size}"
                client = results.median(name, f"{measure} client cpu")
                rows.append(
                    (
                        f"{name.title()}: {command}, {size:,} bytes",
                        spread([limit], "MB/s"),
                        spread([round(results.median(name, measure) / limit, 2)], "%"),
                        spread([results.median(name, f"{measure} cpu")], "s"),
                        spread([client], "s"),
                        spread([os.cpu_count() / client * 1e9], "MB/s"),
                    )
                )
    costs = "Brokers' CPU/GB", "Client's", "Client's ceiling"
    return _table(("Run", "Machine's limit", "Share of it", *costs), *rows)


def _conditions(results):
    compiling = spread(results.samples("kafka", "compiling"), "%")
    rate = spread(results.samples("kafka", "p99 rate"), "")
    tuned = spread(results.samples("kafka-tuned", "timeout ms"), "")
    unstable = ", ".join(map(str, results.samples("kafka-tuned", "unstable ms"))) or "none"
    return (
        f"Kafka's tuned timeout, in ms: {tuned}. Tried and unstable: {unstable}.\n"
        f"The compilers' share of Kafka's CPU as its warm-up ended: {compiling}.\n"
        f"Records a second while latency was measured: {rate}."
    )


def markdown(results):
    sections = _targets, _conditions, _worst_cases, _gaps, _growth, _many_idle, _limits
    return "\n\n".join(section(results) for section in sections)
