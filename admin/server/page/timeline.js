// Elections, with the comings and goings of brokers that caused them. The latest is first.

/** `regent serve` knows only between which two readings something happened. */
const VAGUE_FROM_MS = 10_000;

/** @type {Record<string, string | undefined>} */
const GAP_CAUSES = {
  not_watching: "regent serve was not watching",
  cluster_unreachable: "no broker answered",
  history_dropped: "older events were dropped",
};

/**
 * @param {TimelineEntry} entry
 * @param {Overview} overview
 * @returns {[tone: string, headline: string]}
 */
function describeEntry(entry, { brokers }) {
  if (entry.kind === "controller") {
    // The import of an outdated export is filed under this kind too, and elects nobody.
    if (entry.to.length === 0) {
      const detail = withLocalTimes(entry.detail);
      return ["critical", detail ? `Cluster: ${detail}` : "No controller answers"];
    }
    const isBroker = brokers.some((it) => it.id === entry.to[0]);
    return ["note", `${isBroker ? "Broker" : "Node"} ${entry.to[0]} became the controller`];
  }
  if (entry.kind === "request") return ["note", `Request: ${entry.detail}`];
  if (entry.kind === "broker") {
    const isBad = entry.detail === "down" || ["disk_full", "log_damaged"].includes(entry.reason);
    const isPlanned = entry.reason === "controlled_shutdown";
    const tone = entry.detail === "up" ? "good" : isBad && !isPlanned ? "critical" : "plain";
    return [tone, `Broker ${entry.broker}: ${entry.detail}`];
  }
  const what =
    entry.count === 1 ? namePartition(entry.partitions[0]) : counted(entry.count, "partition");
  if (entry.to.length === 0) return ["critical", `${what} left without a leader`];
  const from = entry.from.length > 0 ? ` from ${nameBrokers(entry.from)}` : "";
  const headline = `Leadership of ${what} went${from} to ${nameBrokers(entry.to)}`;
  return [entry.possible_loss ? "critical" : "plain", headline];
}

/** @param {string} time */
function timeCell(time) {
  return el("time", [formatTime(time)], { datetime: time, title: time });
}

/**
 * @param {TimelineEntry} entry
 * @param {boolean} isOpen
 */
function gapItem({ time, after, reason }, isOpen) {
  const cause = GAP_CAUSES[reason] ?? spoken(reason);
  const span = after && formatSpan(Date.parse(time) - Date.parse(after));
  const text =
    after === null
      ? `Nothing is known of the time before this (${cause})`
      : `Nothing is known ${isOpen ? "since" : "from"} ${formatTime(after)}` +
        `${isOpen ? "" : ` to ${formatTime(time)}`} (${span}): ${cause}`;
  const when = isOpen ? el("time", ["now"]) : timeCell(time);
  return el("li.is-gap", [when, el("div", [el("p", [text])])], { "data-key": `gap ${after}` });
}

/**
 * @param {TimelineEntry} entry
 * @param {Overview} overview
 */
function timelineItem(entry, overview) {
  const { time, after, reason, inferred, requested_by } = entry;
  const [tone, headline] = describeEntry(entry, overview);
  const isVague = after !== null && Date.parse(time) - Date.parse(after) > VAGUE_FROM_MS;
  const isInHeadline =
    entry.kind === "request" || (entry.kind === "broker" && reason === "broker_lost");
  const notes = [
    reason !== "none" && !isInHeadline && (inferred ? "inferred: " : "") + spoken(reason),
    requested_by && `asked by ${requested_by}`,
    isVague && `at some time after ${formatTime(after)}`,
  ].filter(Boolean);
  const isNamedAbove = entry.kind === "leader" && entry.count === 1;
  const hasList = entry.partitions.length > 0 && !isNamedAbove;
  const text = el("div", [
    el("p", [
      headline,
      entry.possible_loss && el("strong.critical", ["; records may be lost"]),
      notes.length > 0 && el("span.quiet", [` (${notes.join(", ")})`]),
    ]),
    hasList && el("p.quiet", [listPartitions(entry.partitions, entry.count)]),
  ]);
  return el(`li.is-${tone}${inferred || isVague ? ".inferred" : ""}`, [timeCell(time), text], {
    "data-key": [time, entry.kind, reason, entry.broker].join(" "),
  });
}

/** @param {Overview} overview */
function showTimeline(overview) {
  const { timeline } = overview;
  const items = timeline?.map((entry, at) =>
    entry.kind === "gap"
      ? gapItem(entry, at === 0 && isOutOfReach(overview) && entry.reason === "cluster_unreachable")
      : timelineItem(entry, overview),
  );
  show(byId("timeline"), [
    items?.length
      ? el("ol", items, { tabindex: 0 })
      : el("p.quiet", [items ? "Nothing in the history." : "This cluster offers no history."]),
  ]);
}
