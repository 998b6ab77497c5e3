// Starts the page's three feeds, and hands their answers to its parts.

/** @type {Feed<Overview>} A hidden tab only has its title to keep up. */
const overviewFeed = new Feed("v1/overview", { everyMs: 2000, hiddenMs: 15000 }, () => {
  if (overviewFeed.latest && !overviewFeed.failure) showOverview(overviewFeed.latest);
  showTrust(overviewFeed);
});

/** @type {Feed<Dashboard>} A broker measures only when asked, which takes it some seconds. */
const dashboardFeed = new Feed("v1/dashboard", { everyMs: 5000, giveUpMs: 120000 }, () => {
  showLoad(dashboardFeed);
  if (overviewFeed.latest) showBrokers(overviewFeed.latest, brokerLoads(overviewFeed.latest));
});

/** @type {Feed<TrendCharts>} */
const trendFeed = new Feed("v1/trend", { everyMs: 5000 }, () => charts.show(trendFeed.latest));

/** @param {Overview} overview */
function brokerLoads(overview) {
  const { latest, failure } = dashboardFeed;
  return latest && !latest.stale && !failure && !isOutOfReach(overview) ? latest.brokers : [];
}

/** @param {Overview} overview */
function showOverview(overview) {
  const { cluster_id, kind, watch } = overview;
  byId("content").hidden = false;
  byId("content").classList.toggle("unread", watch?.read_at === null);
  show(byId("source"), [
    dotted([
      cluster_id && `${kind === "apache_kafka" ? "Kafka cluster" : "Cluster"} ${cluster_id}`,
      `as seen by ${nameServer(overview).toLowerCase()}`,
    ]),
  ]);
  showSummary(overview);
  showFindings(overview);
  showBrokers(overview, brokerLoads(overview));
  showMoves(overview.moves);
  showTimeline(overview);
  partitionMap.show(overview.topics);
  refreshPartition();
}

setInterval(() => showTrust(overviewFeed), 1000);
showLoad(dashboardFeed);
charts.show(null);
for (const feed of [overviewFeed, trendFeed, dashboardFeed]) feed.poll();
