// The load of topics, and consumer groups with their lag.

const MOST_GROUP_TOPICS = 3;

/**
 * @param {Amount | null} sum
 * @param {(value: number) => string} format
 */
function amount(sum, format) {
  return sum === null ? "unknown" : (sum.at_least ? "≥ " : "") + format(sum.value);
}

/** @param {number} share From 0 to 1. */
function bar(share) {
  const filled = svg("rect", { width: `${(100 * share).toFixed(1)}%`, height: "100%" });
  return svg("svg", { class: "bar", "aria-hidden": "true" }, [filled]);
}

/**
 * @template T
 * @param {string} title
 * @param {(item: T) => Amount | null} sumOf
 * @param {(value: number) => string} format
 * @returns {Column<T>}
 */
function amountColumn(title, sumOf, format) {
  return {
    title,
    rank: (item) => sumOf(item)?.value ?? null,
    cell: (item, highest) => {
      const sum = sumOf(item);
      return [
        el(sum?.value ? "span" : "span.quiet", [amount(sum, format)]),
        sum !== null && bar(sum.value / Math.max(highest, 1)),
      ];
    },
  };
}

/**
 * What a group is doing, if that calls for a look.
 * @param {GroupLoad} group
 */
function groupTrouble({ members, lag, advancing }) {
  if (!lag?.value) return null;
  if (members === 0) return "no members";
  return advancing === false ? "not advancing" : null;
}

/**
 * @param {GroupLoad} group
 * @returns {Content[]}
 */
function groupCell(group) {
  const { name, state, topics } = group;
  const trouble = groupTrouble(group);
  const unnamed = topics.length - MOST_GROUP_TOPICS;
  const read =
    topics.slice(0, MOST_GROUP_TOPICS).join(", ") + (unnamed > 0 ? ` and ${unnamed} more` : "");
  return [
    el("p", [...breakable(name), trouble && " ", trouble && el("span.badge.warning", [trouble])]),
    el("p.quiet", breakable(dotted([state, read || "no offsets"]))),
  ];
}

/**
 * A group that has committed nothing has no lag to show, and comes last.
 * @param {string} title
 * @param {(group: GroupLoad) => Amount | null} lagOf
 * @param {(value: number) => string} format
 * @returns {Column<GroupLoad>}
 */
function lagColumn(title, lagOf, format) {
  const { cell } = amountColumn(title, lagOf, format);
  return {
    title,
    rank: (group) => (group.topics.length > 0 ? (lagOf(group)?.value ?? null) : -1),
    cell: (group, highest) => (group.topics.length > 0 ? cell(group, highest) : ["–"]),
  };
}

/** @type {Listing<GroupLoad>} */
const groupListing = new Listing("groups", {
  noun: "group",
  sortBy: 2,
  // A group whose partitions are offline may be the furthest behind of all.
  unknownFirst: true,
  text: (group) => [group.name, group.state, groupTrouble(group), ...group.topics].join(" "),
  columns: [
    { title: "Group", cell: groupCell },
    {
      title: "Members",
      wideOnly: true,
      rank: (group) => group.members,
      cell: ({ members }) => [members === null ? "unknown" : figure(members)],
    },
    lagColumn("Lag", (group) => group.lag, roughFigure),
    lagColumn("Behind by", (group) => group.lag_ms, formatSpan),
  ],
});

/** @type {Listing<TopicLoad>} */
const topicListing = new Listing("topics", {
  noun: "topic",
  sortBy: 1,
  text: (topic) => topic.name,
  columns: [
    { title: "Topic", cell: (topic) => breakable(topic.name) },
    amountColumn("In", (/** @type {TopicLoad} */ topic) => topic.bytes_in_per_second, formatRate),
    amountColumn("Out", (/** @type {TopicLoad} */ topic) => topic.bytes_out_per_second, formatRate),
    amountColumn("Size", (/** @type {TopicLoad} */ topic) => topic.size_bytes, formatBytes),
  ],
});

/** @param {Feed<Dashboard>} feed */
function showLoad({ latest, failure }) {
  if (!latest?.measured_at) {
    const waiting = latest?.stale ? "Unknown." : "Measuring…";
    const why = failure ? `Unknown: the server ${failure}.` : waiting;
    for (const each of [groupListing, topicListing]) each.show([], [el("p.quiet", [why])], false);
    return;
  }
  const { groups, group_gaps: gaps, topics, window_ms } = latest;
  const isOld = latest.stale || failure !== null;
  const time = formatTime(latest.measured_at);
  /** @param {string | false} meaning */
  const remark = (meaning) =>
    isOld
      ? el("p.quiet.warning", [`As of ${time}. Nothing newer could be read.`])
      : el("p.quiet", [dotted([`At ${time}`, meaning])]);
  const groupRemarks = [
    remark("lag in records, and the wait of the oldest"),
    gaps.length > 0 && el("p.quiet.warning", [`Groups may be missing: ${gaps.join("; ")}.`]),
    gaps.length === 0 && !groups?.length &&
      el("p.rest", [groups ? "There are no groups." : "Unknown."]),
  ];
  groupListing.show(groups ?? [], groupRemarks, isOld);
  const span =
    window_ms !== null &&
    `clients' traffic over up to ${formatSpan(window_ms)}, and the size of one copy`;
  topicListing.show(topics, [remark(span)], isOld);
}
