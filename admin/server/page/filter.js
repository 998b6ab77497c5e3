// What a reader may type to narrow the map: parts of topics' names, a partition, and states.

/** @typedef {{words: string[], healths: Health[]}} MapFilter */

/** @type {[Health, RegExp][]} */
const HEALTH_WORDS = HEALTHS.map((health) => [
  health,
  new RegExp(`(?<!\\S)${health.replaceAll("_", "[ _-]?")}(?!\\S)`, "i"),
]);

/**
 * @param {string} text
 * @returns {string[]}
 */
function wordsOf(text) {
  return text.toLowerCase().split(/\s+/).filter(Boolean);
}

/**
 * @param {string} text
 * @returns {MapFilter}
 */
function parseFilter(text) {
  const named = HEALTH_WORDS.filter(([, pattern]) => pattern.test(text));
  const rest = named.reduce((left, [, pattern]) => left.replace(pattern, ""), text);
  return { words: wordsOf(rest), healths: named.map(([health]) => health) };
}

/**
 * The partition of `topic` that a word such as "orders-3" names.
 * @param {string} word
 * @param {Topic} topic
 */
function partitionNamedBy(word, { name, health }) {
  const [, start, number] = word.match(/^(.+)-(\d+)$/) ?? [];
  return start === name.toLowerCase() && Number(number) < health.length ? Number(number) : null;
}

/**
 * @param {Topic} topic
 * @param {MapFilter} filter
 */
function passesFilter(topic, { words, healths }) {
  const name = topic.name.toLowerCase();
  /** @param {Health} health A topic may also have a state's word in its name. */
  const has = (health) =>
    topic.health.includes(`${HEALTHS.indexOf(health)}`) || name.includes(health);
  return (
    words.every((word) => name.includes(word) || partitionNamedBy(word, topic) !== null) &&
    (healths.length === 0 || healths.some(has))
  );
}
