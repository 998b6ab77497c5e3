// The brokers, by rack.

/**
 * A link to a broker's own status page, if its admin URL is one to follow.
 * @param {Broker} broker
 * @param {string} text
 */
function brokerLink(broker, text) {
  return /^https?:\/\//.test(broker.admin_url)
    ? el("a", [text], { href: `${broker.admin_url}/` })
    : el("span", [text]);
}

/**
 * @param {Broker} broker
 * @returns {[tone: string, text: string]}
 */
function brokerCondition(broker) {
  if (broker.state === "down") return ["critical", "down"];
  if (broker.silent) return ["critical", "silent"];
  if (broker.disk_full) return ["critical", "disk full"];
  if (broker.state === "stopping") return ["warning", "stopping"];
  if (broker.out_of_sync > 0) return ["warning", "catching up"];
  return broker.state === "drained" ? ["note", "drained"] : ["good", "up"];
}

/** @param {Broker} broker */
function diskLine({ fullest_directory: directory }) {
  if (directory === null || directory.total_bytes === 0) return null;
  const used = 1 - directory.free_bytes / directory.total_bytes;
  return el("p.quiet", [`disk ${Math.round(used * 100)}% used`], {
    title: `${formatBytes(directory.free_bytes)} free in ${directory.path}`,
  });
}

/**
 * @param {Broker} broker
 * @param {Overview} overview
 */
function brokerCard(broker, overview) {
  const [tone, condition] = brokerCondition(broker);
  const isDown = broker.state === "down";
  const contents = [
    el("p.title", [
      brokerLink(broker, `Broker ${broker.id}`),
      broker.id === overview.controller && el("span.role", ["controller"]),
      el(`span.badge.${tone}`, [condition]),
    ]),
    el("p", [`holds ${figure(broker.replicas)}, leads ${figure(broker.leaders)}`]),
    isDown &&
      el("p.quiet", [`${spoken(broker.stop_reason)}, ${spanSince(broker.since, overview)} ago`]),
    !isDown && broker.out_of_sync > 0 &&
      el("p.warning", [`${figure(broker.out_of_sync)} out of sync`]),
    diskLine(broker),
    el("p.quiet", [broker.address]),
  ];
  return el(`li.broker.is-${tone}`, contents, { "data-broker": broker.id });
}

/** @param {Overview} overview */
function showBrokers(overview) {
  const racks = [...new Set(overview.brokers.map((broker) => broker.rack))];
  racks.sort((a, b) => (a ?? "").localeCompare(b ?? "", "en", { numeric: true }));
  /** @param {string | null} rack */
  const rackBox = (rack) => {
    const members = overview.brokers.filter((broker) => broker.rack === rack);
    const hasName = rack !== null || racks.length > 1;
    return el("div.rack", [
      hasName && el("h3", [rack === null ? "No rack" : `Rack ${rack}`]),
      el("ul", members.map((broker) => brokerCard(broker, overview))),
    ]);
  };
  show(byId("brokers"), racks.length > 0 ? racks.map(rackBox) : [el("p.quiet", ["Unknown."])]);
}

