// The mark of each state of health. They differ in shape, so that colour is never the only sign.

/** In the order of the digits in a topic's `health`: worst first. */
const HEALTHS = /** @type {Health[]} */ ([
  "offline",
  "under_min_isr",
  "under_replicated",
  "moving",
  "healthy",
]);

/** @type {Record<Health, string>} */
const HEALTH_NAMES = {
  offline: "offline",
  under_min_isr: "under min ISR",
  under_replicated: "under-replicated",
  moving: "moving",
  healthy: "healthy",
};

/** @type {Record<Health, string>} SVG paths in a box of 10 by 10. */
const MARK_SHAPES = {
  offline: "M0 2L2 0L5 3L8 0L10 2L7 5L10 8L8 10L5 7L2 10L0 8L3 5Z",
  under_min_isr: "M0 0H10V10H0ZM2.5 2.5V7.5H7.5V2.5Z",
  under_replicated: "M5 0L10 10H0Z",
  moving: "M5 0L10 5L5 10L0 5Z",
  healthy: "M.5 .5H9.5V9.5H.5Z",
};

/**
 * How many partitions have each of HEALTHS.
 * @param {Topic[]} topics
 */
function countHealth(topics) {
  const counts = HEALTHS.map(() => 0);
  for (const { health } of topics) {
    for (const digit of health) counts[Number(digit)] += 1;
  }
  return counts;
}

/**
 * A picture of each of HEALTHS, to be stamped on the map.
 * @param {number} pixels The device's, along one side.
 */
function drawMarks(pixels) {
  const style = getComputedStyle(document.documentElement);
  return HEALTHS.map((health) => {
    const canvas = document.createElement("canvas");
    canvas.width = canvas.height = pixels;
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.scale(pixels / 10, pixels / 10);
    pen.fillStyle = style.getPropertyValue(`--${health}`);
    pen.fill(new Path2D(MARK_SHAPES[health]));
    return canvas;
  });
}

/** @param {Health} health */
function markIcon(health) {
  const shape = svg("path", { d: MARK_SHAPES[health] });
  return svg("svg", { viewBox: "0 0 10 10", class: `mark ${health}` }, [shape]);
}

/**
 * @param {Topic[]} topics
 * @returns {string} As in "1 offline, 5 healthy".
 */
function describeHealth(topics) {
  const counts = countHealth(topics).map(
    (count, at) => count > 0 && `${figure(count)} ${HEALTH_NAMES[HEALTHS[at]]}`,
  );
  return counts.filter(Boolean).join(", ");
}

/**
 * @param {Topic[]} topics The whole cluster's, so that a filter cannot hide trouble.
 * @param {Health[]} chosen
 */
function showLegend(topics, chosen) {
  const items = countHealth(topics).map((count, at) => {
    const health = HEALTHS[at];
    const contents = [markIcon(health), `${figure(count)} ${HEALTH_NAMES[health]}`];
    return el(count === 0 ? "button.quiet" : "button", contents, {
      "data-health": health,
      "aria-pressed": String(chosen.includes(health)),
    });
  });
  show(byId("legend"), items);
}
