// The verdict, and the few figures beside it.

/**
 * @param {Overview} overview
 * @returns {{tone: string, text: string}}
 */
function verdictOf(overview) {
  if (isStarting(overview)) return { tone: "note", text: "Reading the cluster…" };
  if (isOutOfReach(overview)) return { tone: "critical", text: "Cluster unreachable" };
  /** @param {Severity} severity */
  const count = (severity) =>
    overview.findings.filter(({ finding }) => finding.severity === severity).length;
  const [critical, warnings, notes] = [count("critical"), count("warning"), count("note")];
  if (critical + warnings === 0) {
    if (overview.stale) return { tone: "warning", text: "Unknown" };
    return { tone: "good", text: "All clear" };
  }
  // Those left out come last, so they are no worse than the last one listed.
  const atLeast = overview.findings_omitted > 0 && notes === 0 ? "At least " : "";
  const parts = [
    critical > 0 && `${critical} critical`,
    warnings > 0 && counted(warnings, "warning"),
  ];
  return {
    tone: critical > 0 ? "critical" : "warning",
    text: atLeast + parts.filter(Boolean).join(", "),
  };
}

/**
 * @param {string} label
 * @param {string} value
 * @param {string | false} tone
 */
function fact(label, value, tone = false) {
  return el("div", [el("dt", [label]), el(tone ? `dd.${tone}` : "dd", [value])]);
}

/** @param {Overview} overview */
function writesFact({ stale, topics, brokers }) {
  const label = "Partitions taking writes";
  // Without a controller, a dead leader stays on record.
  if (stale) return fact(label, "unknown", "warning");
  const counts = countHealth(topics);
  const all = counts.reduce((sum, count) => sum + count);
  const [offline, refusing] = counts;
  const writable = all - offline - refusing;
  const isDoubtful = brokers.some((it) => it.silent && it.leaders > 0);
  const text = `${isDoubtful ? "at most " : ""}${figure(writable)} of ${figure(all)}`;
  return fact(label, text, writable < all ? "critical" : isDoubtful && "warning");
}

/** @param {NonNullable<Overview["store"]>} store */
function storeFact({ kind, reachable, latency_ms }) {
  const label = `Store (${kind})`;
  if (!reachable) return fact(label, "unreachable", "critical");
  if (latency_ms === null) return fact(label, "reachable");
  return fact(label, latency_ms === 0 ? "under 1 ms" : `${figure(latency_ms)} ms`);
}

/** @param {NonNullable<Overview["kraft"]>} kraft */
function votersFact({ voters, absent }) {
  const text = `${voters.length - absent.length} of ${voters.length}`;
  return fact("KRaft voters", text, absent.length > 0 && "warning");
}

/** @param {Overview} overview */
function controllerFact({ controller, brokers }) {
  if (controller === null) return fact("Controller", "none answers", "critical");
  const isBroker = brokers.some((it) => it.id === controller);
  return fact("Controller", `${isBroker ? "broker" : "node"} ${controller}`);
}

/** @param {Overview} overview */
function summaryFacts(overview) {
  if (isOutOfReach(overview)) {
    const labels = ["Brokers up", "Partitions taking writes", "Controller"];
    return labels.map((label) => fact(label, "unknown", "warning"));
  }
  const { brokers, store, kraft } = overview;
  const up = brokers.filter((it) => it.state !== "down" && !it.silent).length;
  return [
    brokers.length > 0 &&
      fact("Brokers up", `${up} of ${brokers.length}`, up < brokers.length && "warning"),
    writesFact(overview),
    controllerFact(overview),
    store !== null && storeFact(store),
    kraft !== null && !overview.stale && votersFact(kraft),
  ];
}

/** @param {Overview} overview */
function showSummary(overview) {
  const verdict = verdictOf(overview);
  show(byId("summary"), [
    el(`p.verdict.${verdict.tone}`, [verdict.text]),
    el("dl", summaryFacts(overview)),
  ]);
}
