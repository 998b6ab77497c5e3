// A mark for each partition, on a canvas for each topic. The worst topics come first, and those
// beyond the first few share one canvas, so the page has few elements however large the cluster is.

const MOST_MAP_ROWS = 24;
/** A row of more partitions has its name above it, and the whole width. */
const WIDE_ROW_FROM = 500;

/** @typedef {{label: string, topics: Topic[], health: string}} MapRow */

class PartitionMap {
  /** @type {Topic[]} */
  topics = [];
  /** @type {MapRow[]} */
  rows = [];
  /** @type {PartitionName | null} */
  chosen = null;
  /** From one mark to the next, in the device's pixels. */
  pitch = 0;
  /** @type {WeakMap<HTMLCanvasElement, string>} What each canvas shows. */
  drawn = new WeakMap();
  box = byId("map");
  filter = /** @type {HTMLInputElement} */ (byId("filter"));
  darkScheme = matchMedia("(prefers-color-scheme: dark)");

  /** @param {(name: PartitionName | null) => void} onChoice */
  constructor(onChoice) {
    this.onChoice = onChoice;
    const redraw = () => this.show(this.topics);
    this.filter.addEventListener("input", redraw);
    this.darkScheme.addEventListener("change", redraw);
    addEventListener("resize", redraw);
    this.box.addEventListener("click", (event) => this.choose(this.partitionAt(event)));
    this.box.addEventListener("keydown", (event) => this.step(event));
    this.box.addEventListener("mousemove", (event) => {
      const name = this.partitionAt(event);
      this.box.title = name ? namePartition(name) : "";
    });
  }

  /** @param {Topic[]} topics */
  show(topics) {
    this.topics = topics;
    const wanted = this.filter.value.trim().toLowerCase();
    const matching = topics.filter(({ name }) => name.toLowerCase().includes(wanted));
    this.rows = mapRows(matching);
    const total = this.rows.reduce((sum, row) => sum + row.health.length, 0);
    this.pitch = Math.round(markPitch(total) * devicePixelRatio);
    showLegend(matching);
    this.box.dataset.empty = wanted ? "No topic matches." : "There are no topics.";

    while (this.box.children.length > this.rows.length) this.box.lastElementChild?.remove();
    while (this.box.children.length < this.rows.length) {
      const attributes = { tabindex: 0, role: "img", "data-row": this.box.children.length };
      this.box.append(el("div.row", [el("p"), el("canvas", [], attributes)]));
    }
    const marks = drawMarks(this.pitch - Math.max(Math.round(this.pitch / 6), 1));
    const canvases = [...this.box.querySelectorAll("canvas")];
    canvases.forEach((canvas, at) => {
      canvas.parentElement?.classList.toggle("wide", this.rows[at].health.length > WIDE_ROW_FROM);
    });
    const widths = canvases.map((canvas) => Math.round(canvas.clientWidth * devicePixelRatio));
    canvases.forEach((canvas, at) => this.draw(canvas, this.rows[at], widths[at], marks));
  }

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {MapRow} row
   * @param {number} width
   * @param {HTMLCanvasElement[]} marks
   */
  draw(canvas, row, width, marks) {
    const { pitch } = this;
    const chosen = placeInRow(row, this.chosen);
    const picture = [row.label, row.health, width, pitch, chosen, this.darkScheme.matches].join();
    if (this.drawn.get(canvas) === picture || width < pitch) return;
    this.drawn.set(canvas, picture);

    const label = /** @type {HTMLElement} */ (canvas.previousElementSibling);
    label.textContent = label.title = row.label;
    const counts = countHealth(row.topics).map((count, at) =>
      count > 0 && `${figure(count)} ${HEALTH_NAMES[HEALTHS[at]]}`,
    );
    canvas.setAttribute("aria-label", `${row.label}: ${counts.filter(Boolean).join(", ")}`);

    const columns = Math.floor(width / pitch);
    canvas.width = width;
    canvas.height = Math.ceil(row.health.length / columns) * pitch;
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    const inset = Math.floor((pitch - marks[0].width) / 2);
    for (let at = 0; at < row.health.length; at += 1) {
      const [x, y] = [(at % columns) * pitch, Math.floor(at / columns) * pitch];
      pen.drawImage(marks[Number(row.health[at])], x + inset, y + inset);
      if (at !== chosen) continue;
      pen.strokeStyle = getComputedStyle(canvas).color;
      pen.lineWidth = 2;
      pen.strokeRect(x + 1, y + 1, pitch - 2, pitch - 2);
    }
  }

  /** @param {MouseEvent} event */
  partitionAt(event) {
    const canvas = event.target;
    if (!(canvas instanceof HTMLCanvasElement)) return null;
    const scale = canvas.width / canvas.clientWidth / this.pitch;
    const [column, line] = [Math.floor(event.offsetX * scale), Math.floor(event.offsetY * scale)];
    const columns = Math.floor(canvas.width / this.pitch);
    const row = this.rows[Number(canvas.dataset.row)];
    return column < columns ? partitionInRow(row, line * columns + column) : null;
  }

  /** @param {KeyboardEvent} event */
  step(event) {
    const canvas = event.target;
    if (!(canvas instanceof HTMLCanvasElement)) return;
    if (event.key === "Escape") return this.choose(null);
    const columns = Math.floor(canvas.width / this.pitch);
    const by = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
    if (by === undefined) return;
    event.preventDefault();
    const row = this.rows[Number(canvas.dataset.row)];
    const from = placeInRow(row, this.chosen);
    this.choose(partitionInRow(row, from === -1 ? 0 : from + by) ?? this.chosen);
  }

  /** @param {PartitionName | null} name */
  choose(name) {
    this.chosen = name;
    this.show(this.topics);
    this.onChoice(name);
  }
}

/**
 * In CSS pixels. The smallest keeps the largest cluster within the height that a canvas may have.
 * @param {number} partitions
 */
function markPitch(partitions) {
  if (partitions <= 1000) return 16;
  if (partitions <= 4000) return 11;
  return partitions <= 50000 ? 8 : 3;
}

/**
 * @param {Topic[]} topics By name.
 * @returns {MapRow[]}
 */
function mapRows(topics) {
  /** @param {Topic} topic */
  const worstOf = ({ health }) => HEALTHS.findIndex((_, digit) => health.includes(`${digit}`));
  const ranked = topics
    .map((topic) => ({ topic, worst: worstOf(topic) }))
    .sort((a, b) => a.worst - b.worst)
    .map(({ topic }) => topic);
  const rest = ranked.length > MOST_MAP_ROWS ? ranked.splice(MOST_MAP_ROWS - 1) : [];
  const rows = ranked.map((it) => ({ label: it.name, topics: [it], health: it.health }));
  if (rest.length > 0) {
    const health = rest.map((topic) => topic.health).join("");
    rows.push({ label: `${figure(rest.length)} more topics`, topics: rest, health });
  }
  return rows;
}

/**
 * @param {MapRow} row
 * @param {number} place
 * @returns {PartitionName | null}
 */
function partitionInRow(row, place) {
  let left = place;
  for (const { name, health } of row.topics) {
    if (left >= 0 && left < health.length) return { topic: name, partition: left };
    left -= health.length;
  }
  return null;
}

/**
 * -1 if it is not in this row.
 * @param {MapRow} row
 * @param {PartitionName | null} wanted
 */
function placeInRow(row, wanted) {
  let before = 0;
  for (const { name, health } of row.topics) {
    if (name === wanted?.topic) return before + wanted.partition;
    before += health.length;
  }
  return -1;
}

