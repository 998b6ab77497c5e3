"""Runs Regent and Apache Kafka in turn on this machine, and prints how they compare."""

import argparse
from functools import partial
from pathlib import Path

from harness.programs import BUILD

from process_usage import allow_all_open_files
from versus import chart, default_clients, failover, growth, report, scale, traffic
from versus.contenders import Contender, Kafka, Regent
from versus.results import Results

PARTS = ("start", "throughput", "move", "calm", "gaps", "clients", "scale", "growth", "stalls")
TIMEOUTS_MS = (250, 500, 1000, 2000, 4000)
REGENTS = {
    "regent": partial(Regent, "quorum"),  # Like Kafka's, its metadata has three copies.
    "regent-embedded": partial(Regent, "embedded"),
    "regent-zookeeper": partial(Regent, "zookeeper"),
}


def parse():
    parser = argparse.ArgumentParser(prog="tests/bench/run", description=__doc__)
    add = parser.add_argument
    add("--parts", nargs="*", choices=PARTS, default=PARTS, help="with none, it only reports")
    add("--only", nargs="+", choices=["kafka", "kafka-tuned", *REGENTS], help="contenders to run")
    add("--runs", type=int, default=3, help="of each measure")
    add("--failovers", type=int, default=10, help="of each kind whose worst case is reported")
    add("--sizes", type=int, nargs="+", default=[1000, 10_000, 100_000], help="Regent's partitions")
    add("--calm-seconds", type=int, default=600, help="on a saturated machine")
    add("--tuned-ms", type=int, nargs="+", default=TIMEOUTS_MS, help="for kafka-tuned to try")
    add("--results", type=Path, default=BUILD / "bench.json", help="keeps what is not run again")
    add("--keep", type=Path, help="leave the clusters' files in this folder; deleting can be slow")
    add("--chart", type=Path, help="an SVG file to write")
    return parser.parse_args()


def main():
    options = parse()
    allow_all_open_files()
    Contender.keep_in = options.keep
    results = Results(options.results)

    def tuned_kafka():
        return Kafka(results.median("kafka-tuned", "timeout ms") or max(options.tuned_ms))

    makers = {"kafka": Kafka, "kafka-tuned": tuned_kafka} | REGENTS

    def chosen(*names):
        return [name for name in names if name in (options.only or makers)]

    def run(measure, *names, **extra):
        for name in chosen(*names):
            measure(makers[name], results.recorder(name), options, **extra)

    for part in options.parts:
        if part == "gaps":
            run(failover.gaps, *makers)
        elif part == "clients":
            run(default_clients.pauses, "kafka", *REGENTS)
        elif part == "growth":
            run(growth.ratios, "regent")
        elif part == "stalls":
            run(growth.stalls, "regent")
        elif part == "scale":
            run(scale.jobs, "kafka")
            run(scale.jobs, "regent", sizes=options.sizes)
        elif part == "calm":
            if chosen("kafka-tuned"):
                failover.tune_kafka(results.recorder("kafka-tuned"), options)
            if names := chosen(*REGENTS):
                recorders = [results.recorder(name) for name in names]
                failover.calm([makers[name] for name in names], recorders, options)
        else:
            run(getattr(traffic, part), "kafka", "regent")

    print(report.markdown(results))
    if options.chart:
        options.chart.write_text(chart.svg(report.comparisons(results)))


main()
