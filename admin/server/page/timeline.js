// Elections, with the comings and goings of brokers that caused them. The latest is first.

/**
 * @param {TimelineEntry} entry
 * @returns {[tone: string, headline: string]}
 */
function describeEntry(entry) {
  if (entry.kind === "controller") {
    // The import of an outdated export is filed under this kind too, and elects nobody.
    if (entry.to.length === 0) return ["critical", `Cluster: ${withLocalTimes(entry.detail)}`];
    return ["note", `Broker ${entry.to[0]} became the controller`];
  }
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

/** @param {TimelineEntry} entry */
function timelineItem(entry) {
  const [tone, headline] = describeEntry(entry);
  const why = spoken(entry.reason) + (entry.requested_by && `, asked by ${entry.requested_by}`);
  const isNamedAbove = entry.kind === "leader" && entry.count === 1;
  const hasList = entry.partitions.length > 0 && !isNamedAbove;
  return el(`li.is-${tone}`, [
    el("time", [formatTime(entry.time)], { datetime: entry.time, title: entry.time }),
    el("div", [
      el("p", [
        headline,
        entry.possible_loss && el("strong.critical", ["; records may be lost"]),
        el("span.quiet", [` (${why})`]),
      ]),
      hasList && el("p.quiet", [listPartitions(entry.partitions, entry.count)]),
    ]),
  ]);
}

/** @param {Overview["timeline"]} timeline */
function showTimeline(timeline) {
  show(byId("timeline"), [
    timeline?.length
      ? el("ol", timeline.map(timelineItem), { tabindex: 0 })
      : el("p.quiet", [timeline ? "Nothing in the history." : "This cluster offers no history."]),
  ]);
}

