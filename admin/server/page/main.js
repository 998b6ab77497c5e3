// Keeps asking the broker, and says how far what is shown can be trusted.

const POLL_MS = 2000;
/** A hidden tab only has its title to keep up. */
const HIDDEN_POLL_MS = 15000;
/** A broker answers within 1.5 s, whatever is wrong with the others. */
const LATE_MS = 4000;
const GIVE_UP_MS = 15000;

const feed = {
  /** @type {Overview | null} */
  overview: null,
  receivedAt: 0,
  /** @type {number | null} When the open request was sent. */
  askedAt: null,
  /** @type {string | null} What went wrong with the last one, as in "does not answer". */
  failure: null,
  timer: 0,
};
const partitionMap = new PartitionMap(refreshPartition);

/**
 * Throws an Error whose message follows the broker's name.
 * @param {string} route
 * @returns {Promise<unknown>}
 */
async function getJson(route) {
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), GIVE_UP_MS);
  // Not left to fetch(), which refuses a base that has a password in it.
  const url = new URL(route, location.origin + location.pathname);
  const response = await fetch(url, { signal: abort.signal }).catch(() => null);
  const body = await response?.json().catch(() => null);
  clearTimeout(timer);
  if (response?.ok && body) return body;
  if (!response || response.ok) throw new Error("does not answer");
  throw new Error(`answers with an error: ${body?.error?.message ?? `HTTP ${response.status}`}`);
}

/** @param {unknown} error */
function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

async function refreshPartition() {
  const name = partitionMap.chosen;
  if (name === null) return showInPlaceOfPartition("Choose a partition to see its replicas.");
  const query = new URLSearchParams({ topic: name.topic, partition: String(name.partition) });
  try {
    const detail = /** @type {PartitionDetail} */ (await getJson(`v1/partition?${query}`));
    if (name === partitionMap.chosen) showPartition(detail);
  } catch (error) {
    if (name !== partitionMap.chosen) return;
    showInPlaceOfPartition(`${namePartition(name)}: the broker ${messageOf(error)}.`);
  }
}

/** @param {Overview} overview */
function showOverview(overview) {
  byId("content").hidden = false;
  byId("source").textContent = dotted([
    overview.cluster_id && `Cluster ${overview.cluster_id}`,
    `as seen by broker ${overview.answered_by}`,
  ]);
  showSummary(overview);
  showFindings(overview);
  showBrokers(overview);
  showMoves(overview.moves);
  showTimeline(overview.timeline);
  partitionMap.show(overview.topics);
}

/**
 * @param {Overview} overview
 * @returns {Content[]}
 */
function otherBrokers({ brokers, answered_by }) {
  const others = brokers.filter((it) => it.id !== answered_by && it.state !== "down" && !it.silent);
  const links = others.slice(0, 5).map((it) => brokerLink(it, `broker ${it.id}`));
  return links.flatMap((link, at) => [
    at === 0 ? " Try " : " or ",
    link,
    at === links.length - 1 && ".",
  ]);
}

/**
 * @param {Overview | null} overview
 * @param {string | null} failure
 */
function noticeOf(overview, failure) {
  if (overview === null) {
    return failure !== null && el("p.notice", [el("strong", [`The broker ${failure}.`])]);
  }
  const broker = `Broker ${overview.answered_by}`;
  if (failure !== null) {
    const age = formatSpan(Date.now() - feed.receivedAt);
    return el("p.notice", [
      el("strong", [`${broker} ${failure}.`]),
      ` This is the cluster as it was at ${formatTime(overview.taken_at)}, `,
      el("span", [`${age} ago`], { "aria-hidden": "true" }),
      ". The page keeps asking.",
      ...otherBrokers(overview),
    ]);
  }
  if (!overview.stale) return null;
  return el("p.notice", [
    el("strong", [`${broker} has no controller that answers.`]),
    overview.cluster_id
      ? " Brokers and partitions are shown as it last heard of them."
      : " It has known nothing of the cluster since it started.",
    ...otherBrokers(overview),
  ]);
}

function showTrust() {
  const { overview, askedAt } = feed;
  const isLate = askedAt !== null && Date.now() - askedAt > LATE_MS;
  const failure = feed.failure ?? (isLate ? "does not answer" : null);
  const trust = failure !== null ? "lost" : overview?.stale ? "stale" : "live";
  show(byId("notice"), [noticeOf(overview, failure)]);
  if (overview === null) return;
  const word = { lost: "Not live", stale: "Stale", live: "Live" }[trust];
  document.body.dataset.trust = trust;
  document.title = `${trust === "live" ? verdictOf(overview).text : word} · Regent`;
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  byId("freshness").textContent = `${word} · ${formatTime(overview.taken_at)} ${zone}`;
}

async function poll() {
  if (feed.askedAt !== null) return;
  clearTimeout(feed.timer);
  feed.askedAt = Date.now();
  try {
    const overview = /** @type {Overview} */ (await getJson("v1/overview"));
    showOverview(overview);
    Object.assign(feed, { overview, receivedAt: Date.now(), failure: null });
    refreshPartition();
  } catch (error) {
    feed.failure = messageOf(error);
  }
  feed.askedAt = null;
  feed.timer = setTimeout(poll, document.hidden ? HIDDEN_POLL_MS : POLL_MS);
  showTrust();
}

document.addEventListener("visibilitychange", () => document.hidden || poll());
setInterval(showTrust, 1000);
poll();
