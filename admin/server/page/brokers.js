// The brokers, by rack.

/**
 * A link to a broker's own status page, if its admin URL is one to follow.
 * @param {Broker} broker
 * @param {string} text
 */
function brokerLink(broker, text) {
  return /^https?:\/\//.test(broker.admin_url)
    ? el("a", [text], { href: `${broker.admin_url}/` })
    : el("strong", [text]);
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

/**
 * @param {Broker} broker
 * @param {BrokerLoad | undefined} load
 */
function diskLine({ fullest_directory: directory }, load) {
  const size = load && load.size_bytes !== null && amount(load.size_bytes, formatBytes);
  if (directory === null || directory.total_bytes === 0) return size ? el("p.quiet", [size]) : null;
  const used = 1 - directory.free_bytes / directory.total_bytes;
  return el("p.quiet", [dotted([size ?? null, `disk ${Math.round(used * 100)}% used`])], {
    title: `${formatBytes(directory.free_bytes)} free in ${directory.path}`,
  });
}

/**
 * Bytes in and out, with bars on a scale that all brokers share.
 * @param {BrokerLoad} load
 * @param {number} highest
 */
function trafficLines(load, highest) {
  /** @type {[string, Amount | null][]} */
  const lines = [
    ["in", load.bytes_in_per_second],
    ["out", load.bytes_out_per_second],
  ];
  const cells = lines.flatMap(([label, rate]) => [
    el("span.quiet", [label]),
    bar((rate?.value ?? 0) / Math.max(highest, 1)),
    el(rate === null ? "span.quiet" : "span", [amount(rate, formatRate)]),
  ]);
  return el("p.traffic", cells, { title: "With replication" });
}

/**
 * @param {Broker} broker
 * @param {Overview} overview
 */
function downLine(broker, overview) {
  // Kafka does not tell how a broker went.
  const hasCause = !["none", "broker_lost"].includes(broker.stop_reason);
  const parts = [
    hasCause && spoken(broker.stop_reason),
    isKnownTime(broker.since) &&
      `${hasCause ? "" : "seen down "}${spanSince(broker.since, overview)} ago`,
  ];
  return parts.some(Boolean) && el("p.quiet", [parts.filter(Boolean).join(", ")]);
}

/**
 * @param {Broker} broker
 * @param {Overview} overview
 * @param {BrokerLoad | undefined} load
 * @param {number} highestRate
 */
function brokerCard(broker, overview, load, highestRate) {
  const [tone, condition] = brokerCondition(broker);
  const isDown = broker.state === "down";
  const isUnheard = isOutOfReach(overview) && !isDown;
  const contents = [
    el("p.title", [
      brokerLink(broker, `Broker ${broker.id}`),
      broker.id === overview.controller && el("span.role", ["controller"]),
      isUnheard ? el("span.badge.quiet", ["unknown"]) : el(`span.badge.${tone}`, [condition]),
    ]),
    el("p", [`holds ${figure(broker.replicas)}, leads ${figure(broker.leaders)}`]),
    isDown && downLine(broker, overview),
    !isDown && broker.out_of_sync > 0 &&
      el("p.warning", [`${figure(broker.out_of_sync)} out of sync`]),
    !isDown && !broker.silent && load !== undefined && trafficLines(load, highestRate),
    diskLine(broker, isDown ? undefined : load),
    // Kafka before 4.0 forgets the address of a broker that is down.
    !broker.address.endsWith(":0") && el("p.quiet", [broker.address]),
  ];
  const attributes = { "data-broker": broker.id, "data-key": broker.id };
  return el(`li.broker.is-${isUnheard ? "plain" : tone}`, contents, attributes);
}

/**
 * @param {Overview} overview
 * @param {BrokerLoad[]} loads
 */
function showBrokers(overview, loads) {
  const rates = loads.flatMap((it) => [it.bytes_in_per_second, it.bytes_out_per_second]);
  const highest = Math.max(...rates.map((rate) => rate?.value ?? 0));
  /** @param {Broker} broker */
  const card = (broker) =>
    brokerCard(broker, overview, loads.find((it) => it.id === broker.id), highest);
  const racks = [...new Set(overview.brokers.map((broker) => broker.rack))];
  racks.sort((a, b) => (a ?? "").localeCompare(b ?? "", "en", { numeric: true }));
  /** @param {string | null} rack */
  const rackBox = (rack) => {
    const members = overview.brokers.filter((broker) => broker.rack === rack);
    const hasName = rack !== null || racks.length > 1;
    return el("div.rack", [
      hasName && el("h3", [rack === null ? "No rack" : `Rack ${rack}`]),
      el("ul", members.map(card)),
    ]);
  };
  show(byId("brokers"), racks.length > 0 ? racks.map(rackBox) : [el("p.quiet", ["Unknown."])]);
}

