// Says how far what is shown can be trusted.

/** A server answers within 1.5 s, whatever is wrong with the brokers. */
const LATE_MS = 4000;

/**
 * Whether `regent serve` has lost the whole cluster, and shows what it read before.
 * @param {Overview} overview
 */
function isOutOfReach(overview) {
  return overview.watch?.out_of_reach ?? false;
}

/**
 * Whether `regent serve` is still at its first reading.
 * @param {Overview} overview
 */
function isStarting({ watch }) {
  return watch?.read_at === null && watch.problem === "";
}

/** @param {Overview} overview */
function isCurrent(overview) {
  return !overview.stale && !isOutOfReach(overview);
}

/** @param {Overview} overview */
function timeOfReading({ watch, taken_at }) {
  return watch?.read_at ?? taken_at;
}

/** @param {Overview} overview */
function nameServer({ watch, answered_by }) {
  return watch ? "regent serve" : `Broker ${answered_by}`;
}

/**
 * @param {Overview} overview
 * @returns {Content[]}
 */
function otherBrokers({ brokers, answered_by }) {
  const others = brokers.filter(
    (it) => it.id !== answered_by && it.admin_url && it.state !== "down" && !it.silent,
  );
  const links = others.slice(0, 5).map((it) => brokerLink(it, `broker ${it.id}`));
  return links.flatMap((link, at) => [
    at === 0 ? " Try " : " or ",
    link,
    at === links.length - 1 && ".",
  ]);
}

/**
 * @param {string} headline
 * @param {Content[]} contents
 */
function notice(headline, contents = []) {
  return el("p.notice", [el("strong", [headline]), ...contents]);
}

/**
 * Screen readers skip the age, or they would read the notice again each second.
 * @param {string} time
 * @param {string} age
 * @returns {Content[]}
 */
function asItWas(time, age) {
  return [
    ` This is the cluster as it was at ${formatTime(time)}`,
    el("span", [`, ${age} ago`], { "aria-hidden": "true" }),
    ".",
  ];
}

/**
 * @param {Overview} overview
 * @param {Watch} watch
 */
function outOfReachNotice(overview, { read_at, problem }) {
  if (isStarting(overview)) return null;
  return notice("regent serve cannot read the cluster.", [
    ...(read_at === null
      ? [" It has had no answer since it started."]
      : asItWas(read_at, spanSince(read_at, overview))),
    " It keeps trying.",
    problem !== "" && el("span.quiet.cause", [problem]),
  ]);
}

/** @param {Overview} overview */
function staleNotice(overview) {
  if (overview.watch) {
    return notice("Brokers answer, but no controller does.", [
      " No leader can be replaced.",
      " Brokers and partitions are shown as the brokers last heard of them.",
    ]);
  }
  return notice(`${nameServer(overview)} has no controller that answers.`, [
    overview.cluster_id
      ? " Brokers and partitions are shown as it last heard of them."
      : " It has known nothing of the cluster since it started.",
    ...otherBrokers(overview),
  ]);
}

/**
 * @param {Feed<Overview>} feed
 * @param {string | null} failure
 * @returns {Content[]}
 */
function noticesOf({ latest: overview, receivedAt }, failure) {
  if (overview === null) return [failure !== null && notice(`The server ${failure}.`)];
  const { watch } = overview;
  if (failure !== null) {
    const time = timeOfReading(overview);
    const ageThen = Date.parse(watch?.now ?? time) - Date.parse(time);
    const age = formatSpan(ageThen + Date.now() - receivedAt);
    return [
      notice(`${nameServer(overview)} ${failure}.`, [
        ...(watch?.read_at === null ? [] : asItWas(time, age)),
        " The page keeps asking.",
        ...otherBrokers(overview),
      ]),
    ];
  }
  return [
    watch?.out_of_reach
      ? outOfReachNotice(overview, watch)
      : overview.stale && staleNotice(overview),
    Boolean(watch?.recording_problem) &&
      notice("The history is not being saved.", [
        el("span.quiet.cause", [watch?.recording_problem ?? null]),
      ]),
  ];
}

/** @param {Feed<Overview>} feed */
function showTrust(feed) {
  const { latest: overview, askedAt } = feed;
  const isLate = askedAt !== null && Date.now() - askedAt > LATE_MS;
  const failure = feed.failure ?? (isLate ? "does not answer" : null);
  show(byId("notice"), noticesOf(feed, failure));
  if (overview === null) return;
  const answered = isOutOfReach(overview) ? "old" : overview.stale ? "stale" : "live";
  const trust = failure === null ? answered : "lost";
  const word = { lost: "Not live", old: "Stale", stale: "Stale", live: "Live" }[trust];
  document.body.dataset.trust = trust;
  const hasVerdict = trust === "live" || trust === "old";
  document.title = `${hasVerdict ? verdictOf(overview).text : word} · Regent`;
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const time = formatTime(timeOfReading(overview));
  const isUnread = overview.watch?.read_at === null;
  byId("freshness").textContent = isUnread ? "Nothing read yet" : `${word} · ${time} ${zone}`;
  const age = trust === "old" ? `as of ${time}` : "as last heard, and perhaps no longer so";
  for (const label of document.querySelectorAll(".if-old")) show(label, [age]);
}
