// The partition that was chosen on the map.

/**
 * @param {Replica} replica
 * @param {PartitionDetail} detail
 */
function replicaRow(replica, detail) {
  const standing = dotted([
    !replica.up && "down",
    replica.silent && "silent",
    replica.broker === detail.leader ? "leader" : replica.in_sync ? "in sync" : "out of sync",
    replica.eligible && "eligible to lead",
    replica.adding && "being added",
    replica.removing && "leaving",
  ]);
  const isWell = (replica.in_sync || replica.adding) && replica.up && !replica.silent;
  const end = replica.end_offset;
  return el("tr", [
    el("td", [`Broker ${replica.broker}`]),
    el(isWell ? "td" : "td.warning", [standing]),
    el("td.quiet", [end === null ? "log unknown" : `ends at ${figure(end)}`]),
    el("td.quiet", [replica.size_bytes !== null && formatBytes(replica.size_bytes)]),
  ]);
}

/**
 * The health on record counts only while somebody vouches for it.
 * @param {PartitionDetail} detail
 */
function healthLabel({ health, stale, leader, replicas }) {
  const name = HEALTH_NAMES[health];
  if (replicas.some((it) => it.broker === leader && it.silent)) {
    return el("span.critical", ["its leader does not answer"]);
  }
  if (stale) return el("span.warning", [`state unknown; last heard of as ${name}`]);
  return el("span", [markIcon(health), name]);
}

/**
 * @param {PartitionName} name
 * @param {Content} label
 * @param {Content[]} contents
 */
function showPanel(name, label, contents) {
  const title = el("p.title", [
    el("strong", breakable(namePartition(name))),
    label,
    el("button.close", ["Close"]),
  ]);
  show(partitionMap.panel, [title, ...contents]);
}

/** @param {PartitionDetail} detail */
function showPartition(detail) {
  const leader = [
    detail.leader === null ? "No leader" : `Led by broker ${detail.leader}`,
    isKnownTime(detail.leader_since) && `since ${formatTime(detail.leader_since)}`,
    detail.leader_reason !== "none" && `(${spoken(detail.leader_reason)})`,
  ];
  showPanel(detail, healthLabel(detail), [
    el("p.quiet", [dotted([leader.filter(Boolean).join(" "), `min ISR ${detail.min_isr}`])]),
    el("table", [el("tbody", detail.replicas.map((replica) => replicaRow(replica, detail)))]),
  ]);
}

/** Asks for the chosen partition, unless it is known to be gone. */
async function refreshPartition() {
  const name = partitionMap.chosen;
  if (name === null) return show(partitionMap.panel, []);
  const topic = partitionMap.topics.find((it) => it.name === name.topic);
  if (!topic || !partitionOf(topic, name.partition)) {
    return showPanel(name, el("span.warning", ["no longer exists"]), []);
  }
  const query = new URLSearchParams({ topic: name.topic, partition: String(name.partition) });
  try {
    const detail = /** @type {PartitionDetail} */ (await getJson(`v1/partition?${query}`));
    if (name === partitionMap.chosen) showPartition(detail);
  } catch (error) {
    if (name !== partitionMap.chosen) return;
    showPanel(name, null, [el("p.quiet", [`The server ${messageOf(error)}.`])]);
  }
}

const partitionMap = new PartitionMap(async () => {
  await refreshPartition();
  // Under a topic of thousands of partitions the panel can be off the screen.
  if (partitionMap.chosen) partitionMap.panel.scrollIntoView({ block: "nearest" });
});
