// Values as people read them.

const NUMBER = new Intl.NumberFormat("en");
const ROUGH_NUMBER = new Intl.NumberFormat("en", {
  notation: "compact",
  maximumSignificantDigits: 3,
});
const TIME_OF_DAY = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });
const DAY = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short" });

/** @param {number} value */
function figure(value) {
  return NUMBER.format(value);
}

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
  return `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {string} name As in "missed_heartbeats". */
function spoken(name) {
  return name.replaceAll("_", " ");
}

/** @param {(string | false | null)[]} parts */
function dotted(parts) {
  return parts.filter(Boolean).join(" · ");
}

/** @param {number[]} ids */
function nameBrokers(ids) {
  return `${ids.length === 1 ? "broker" : "brokers"} ${ids.join(", ")}`;
}

/** @param {PartitionName} name */
function namePartition(name) {
  return `${name.topic}-${name.partition}`;
}

/**
 * @param {PartitionName[]} first
 * @param {number} count
 */
function listPartitions(first, count) {
  const more = count > first.length ? ` and ${figure(count - first.length)} more` : "";
  return first.map(namePartition).join(", ") + more;
}

/** @param {number} bytes */
function formatBytes(bytes) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  return `${(bytes / 1024 ** power).toFixed(power === 0 ? 0 : 1)} ${units[power]}`;
}

/** @param {number} bytes */
function formatRate(bytes) {
  return `${formatBytes(bytes)}/s`;
}

/** @param {number} value */
function roughFigure(value) {
  return value < 100_000 ? figure(value) : ROUGH_NUMBER.format(value);
}

/** @param {number} milliseconds */
function formatSpan(milliseconds) {
  const seconds = Math.max(Math.round(milliseconds / 1000), 0);
  if (seconds < 100) return `${seconds} s`;
  if (seconds < 100 * 60) return `${Math.round(seconds / 60)} min`;
  if (seconds < 48 * 3600) return `${Math.round(seconds / 3600)} h`;
  return `${Math.round(seconds / 86400)} days`;
}

/**
 * In the browser's time zone, with the day unless that is today.
 * @param {string | number} time
 */
function formatTime(time) {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  return (isToday ? "" : `${DAY.format(date)} `) + TIME_OF_DAY.format(date);
}

/**
 * Findings give their times in UTC.
 * @param {string} sentence
 */
function withLocalTimes(sentence) {
  return sentence.replace(/\b\d{4}-[01]\d-[0-3]\dT[0-2]\d:[0-5]\d:[0-5]\d\.\d{3}Z/g, (time) =>
    Number.isNaN(Date.parse(time)) ? time : formatTime(time),
  );
}

/**
 * How long ago, by the server's clock: the browser's may be wrong.
 * @param {string} time
 * @param {Overview} overview
 */
function spanSince(time, overview) {
  return formatSpan(Date.parse(overview.watch?.now ?? overview.taken_at) - Date.parse(time));
}

/**
 * Kafka does not say when things happened, and the API gives such a time as 1970.
 * @param {string} time
 */
function isKnownTime(time) {
  return Date.parse(time) > 0;
}
