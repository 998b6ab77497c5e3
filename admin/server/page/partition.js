// The partition that was chosen on the map.

/**
 * @param {Replica} replica
 * @param {PartitionDetail} detail
 */
function replicaRow(replica, detail) {
  const standing = dotted([
    !replica.up && "down",
    replica.broker === detail.leader ? "leader" : replica.in_sync ? "in sync" : "out of sync",
    replica.eligible && "eligible to lead",
    replica.adding && "being added",
    replica.removing && "leaving",
  ]);
  const end = replica.end_offset;
  return el("tr", [
    el("td", [`Broker ${replica.broker}`]),
    el(replica.in_sync || replica.adding ? "td" : "td.warning", [standing]),
    el("td.quiet", [end === null ? "log unknown" : `ends at ${figure(end)}`]),
    el("td.quiet", [replica.size_bytes !== null && formatBytes(replica.size_bytes)]),
  ]);
}

/** @param {PartitionDetail} detail */
function showPartition(detail) {
  const leader = detail.leader === null ? "No leader" : `Led by broker ${detail.leader}`;
  const why = spoken(detail.leader_reason);
  const since = `${leader} since ${formatTime(detail.leader_since)} (${why})`;
  show(byId("partition"), [
    el("div.detail", [
      el("p.title", [
        el("strong", [namePartition(detail)]),
        el("span", [markIcon(detail.health), HEALTH_NAMES[detail.health]]),
      ]),
      el("p.quiet", [dotted([since, `min ISR ${detail.min_isr}`])]),
      el("table", [el("tbody", detail.replicas.map((replica) => replicaRow(replica, detail)))]),
    ]),
  ]);
}

/** @param {string} text */
function showInPlaceOfPartition(text) {
  show(byId("partition"), [el("p.quiet", [text])]);
}

