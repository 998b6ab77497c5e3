// Running reassignments.

/** @param {{bytes_done: number | null, bytes_total: number | null}} amounts */
function progressBar({ bytes_done, bytes_total }) {
  if (bytes_done === null || !bytes_total) return null;
  return el("progress", [], { value: bytes_done, max: bytes_total, "aria-label": "Copied" });
}

/** @param {{bytes_done: number | null, bytes_total: number | null}} amounts */
function amountCopied({ bytes_done, bytes_total }) {
  if (bytes_done === null || bytes_total === null) return "size unknown";
  return `${formatBytes(bytes_done)} of ${formatBytes(bytes_total)}`;
}

/** @param {Job} job */
function jobLine(job) {
  return el("p.quiet", [
    dotted([
      `Job ${job.id}, started ${formatTime(job.started)}` +
        (job.requested_by && ` by ${job.requested_by}`),
      job.throttle === null ? "no throttle" : `throttle ${formatRate(job.throttle)}`,
    ]),
  ]);
}

/** @param {Move} move */
function moveRow(move) {
  const cells = [
    el("td", breakable(namePartition(move))),
    el("td", [`to ${move.target.join(", ")}`]),
    move.blocked_by
      ? el("td.warning", [`blocked: ${move.blocked_by.message}`])
      : el("td.quiet", [move.queued ? "queued" : amountCopied(move)]),
  ];
  return el("tr", cells, { "data-key": namePartition(move) });
}

/** @param {Moves} moves */
function showMoves({ progress, unfinished, blocked }) {
  if (unfinished === 0) return show(byId("moves"), [el("p.quiet", ["None is running."])]);
  const unlisted = unfinished - progress.partitions.length;
  show(byId("moves"), [
    el("p", [
      dotted([
        `${counted(unfinished, "partition")} to go`,
        blocked > 0 && `${figure(blocked)} blocked`,
        amountCopied(progress),
        Boolean(progress.time_left_ms) && `about ${formatSpan(progress.time_left_ms ?? 0)} left`,
      ]),
    ]),
    progressBar(progress),
    ...progress.jobs.map(jobLine),
    el("table", [el("tbody", progress.partitions.map(moveRow))]),
    unlisted > 0 &&
      el("p.quiet", [el("code", ["regent reassign --list"]), ` has ${figure(unlisted)} more.`]),
  ]);
}

