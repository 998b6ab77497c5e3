// What `regent doctor` would say.

/** The findings that the reader has opened or closed. Otherwise only the worst is open. */
const openedFindings = /** @type {Map<string, boolean>} */ (new Map());

/**
 * Its lines break between words, and not at the hyphens of a flag. Its key is its text: a selection
 * must not outlive the command, or a copy would hold part of another.
 * @param {string} command
 */
function commandBox(command) {
  const words = command.split(" ").map((word) => el("span", [word]));
  const contents = words.flatMap((word, at) => [at > 0 && " ", word]);
  return el("code.command", contents, { tabindex: 0, "data-key": command });
}

/** @param {WayOut} way */
function wayOutItem(way) {
  return el("li", [
    el("strong", [way.description]),
    ": ",
    el(way.lossless ? "span" : "span.critical", [withLocalTimes(way.cost)]),
    way.command !== null && commandBox(way.command),
  ]);
}

/**
 * @param {AbridgedFinding} abridged
 * @param {boolean} isWorst
 * @param {Overview} overview
 */
function findingItem({ finding, partition_count, abridged }, isWorst, overview) {
  const { code, brokers, partitions, group } = finding;
  const key = [code, brokers, partitions[0]?.topic, group].join(" ");
  const open = openedFindings.get(key) ?? (isWorst && finding.severity !== "note");
  const { since } = finding;
  const atLeast = finding.since_at_least ? "at least " : "";
  const contents = [
    el("summary", [
      el(`span.badge.${finding.severity}`, [finding.severity]),
      el("span", [withLocalTimes(finding.summary)]),
    ]),
    el("p.quiet", [
      dotted([
        since !== null && `Since ${atLeast}${formatTime(since)} (${spanSince(since, overview)})`,
        finding.code,
      ]),
    ]),
    partition_count > 1 &&
      el("p", [`Partitions: ${listPartitions(finding.partitions, partition_count)}.`]),
    ...finding.evidence.map((sentence) => el("p", [withLocalTimes(sentence)])),
    finding.options.length > 0 && el("ol", finding.options.map(wayOutItem)),
    abridged && el("p.quiet", [el("code", ["regent doctor --output json"]), " has the rest."]),
  ];
  return el("details.finding", contents, { open, "data-key": key });
}

/** @param {string[]} codes */
function uncheckedLine(codes) {
  if (codes.length === 0) return null;
  return el("p.quiet.unchecked", [
    `Not checked here, or not everywhere: ${codes.map(spoken).join(", ")}. Run `,
    el("code", ["regent doctor"]),
    " for those.",
  ]);
}

/** @param {Overview} overview */
function showFindings(overview) {
  const omitted = overview.findings_omitted;
  show(byId("findings"), [
    overview.findings.length === 0 &&
      el("p.quiet", [isCurrent(overview) ? "Nothing to report." : "There were none."]),
    ...overview.findings.map((each, at) => findingItem(each, at === 0, overview)),
    omitted > 0 && el("p.quiet", [el("code", ["regent doctor"]), ` has ${figure(omitted)} more.`]),
    uncheckedLine(overview.not_checked),
  ]);
}

byId("findings").addEventListener("click", (event) => {
  const details = targetOf(event, "summary")?.parentElement;
  if (details) openedFindings.set(details.dataset.key ?? "", !details.hasAttribute("open"));
});

byId("findings").addEventListener("focusin", (event) => {
  const command = targetOf(event, ".command");
  if (!command) return;
  getSelection()?.selectAllChildren(command);
  // It must not fold up under the reader when a worse finding arrives.
  openedFindings.set(command.closest("details")?.dataset.key ?? "", true);
});
