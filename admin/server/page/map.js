// A mark for each partition, on a canvas for each topic. The worst topics come first and the others
// on request, so the page has few elements however large the cluster is.

const FIRST_MAP_ROWS = 16;
const MORE_MAP_ROWS = 50;
/** A row of more partitions has its name above it, and the whole width. */
const WIDE_ROW_FROM = 500;

/**
 * @typedef {{element: HTMLElement, canvas: HTMLCanvasElement, topic: Topic, drawn: string}} MapRow
 */

class PartitionMap {
  /** @type {Topic[]} */
  topics = [];
  /** @type {Map<string, MapRow>} By topic, so that the focus stays with its topic. */
  rows = new Map();
  mostRows = FIRST_MAP_ROWS;
  /** @type {PartitionName | null} */
  chosen = null;
  /** From one mark to the next, in the device's pixels. */
  pitch = 0;
  box = byId("map");
  /** It stands under the chosen partition's row. */
  panel = el("div", [], { id: "partition", "aria-live": "polite" });
  filter = /** @type {HTMLInputElement} */ (byId("filter"));
  darkScheme = matchMedia("(prefers-color-scheme: dark)");

  /** @param {() => void} onChoice */
  constructor(onChoice) {
    this.onChoice = onChoice;
    const redraw = () => this.show(this.topics);
    this.darkScheme.addEventListener("change", redraw);
    addEventListener("resize", redraw);
    this.filter.addEventListener("input", () => this.applyFilter());
    byId("legend").addEventListener("click", (event) => {
      const button = targetOf(event, "button");
      if (button) this.toggleHealth(/** @type {Health} */ (button.dataset.health));
    });
    byId("map-rest").addEventListener("click", (event) => {
      if (!targetOf(event, "button")) return;
      const before = this.rows.size;
      this.mostRows += MORE_MAP_ROWS;
      redraw();
      [...this.rows.values()][before]?.canvas.focus();
    });
    this.box.addEventListener("click", (event) => {
      if (targetOf(event, ".close")) this.close();
      else if (targetOf(event, "canvas")) this.choose(this.partitionAt(event));
    });
    this.box.addEventListener("keydown", (event) => this.step(event));
    this.box.addEventListener("mousemove", (event) => {
      const name = this.partitionAt(event);
      this.box.title = name ? namePartition(name) : "";
    });
  }

  /** Opens the partition that the filter names, and closes one that it does not. */
  applyFilter() {
    const { words } = parseFilter(this.filter.value);
    const named = this.topics.flatMap((topic) =>
      words.flatMap((word) => {
        const partition = partitionNamedBy(word, topic);
        return partition === null ? [] : [{ topic: topic.name, partition }];
      }),
    );
    this.mostRows = FIRST_MAP_ROWS;
    this.choose(named[0] ?? null);
  }

  /** @param {Health} health */
  toggleHealth(health) {
    const { words, healths } = parseFilter(this.filter.value);
    const state = healths.includes(health) ? [] : [HEALTH_NAMES[health]];
    this.filter.value = [...words, ...state].join(" ");
    this.applyFilter();
  }

  /** @param {Topic[]} topics */
  show(topics) {
    this.topics = topics;
    const filter = parseFilter(this.filter.value);
    const focused = document.activeElement?.getAttribute("data-topic");
    /** @param {Topic} topic An update must not take away the row that the reader is in. */
    const isHeld = ({ name }) => name === this.chosen?.topic || name === focused;
    const matching = worstFirst(topics.filter((it) => passesFilter(it, filter) || isHeld(it)));
    const listed = matching.filter((it, at) => at < this.mostRows || isHeld(it));
    const rest = matching.filter((it, at) => at >= this.mostRows && !isHeld(it));
    showLegend(topics, filter.healths);
    showMapRest(topics, matching, rest);

    this.rows = new Map(listed.map((topic) => [topic.name, this.rowFor(topic)]));
    const elements = [...this.rows.values()].map((row) => row.element);
    if (this.chosen) {
      elements.splice(listed.findIndex((it) => it.name === this.chosen?.topic) + 1, 0, this.panel);
    }
    arrange(this.box, elements);

    const total = matching.reduce((sum, topic) => sum + topic.health.length, 0);
    this.pitch = Math.round(markPitch(total) * devicePixelRatio);
    const marks = drawMarks(this.pitch - Math.max(Math.round(this.pitch / 6), 1));
    const rows = [...this.rows.values()];
    const widths = rows.map((row) => Math.round(row.canvas.clientWidth * devicePixelRatio));
    rows.forEach((row, at) => this.draw(row, widths[at], marks));
  }

  /**
   * @param {Topic} topic
   * @returns {MapRow}
   */
  rowFor(topic) {
    let row = this.rows.get(topic.name);
    if (!row) {
      const attributes = { tabindex: 0, role: "img", height: 0, "data-topic": topic.name };
      const canvas = /** @type {HTMLCanvasElement} */ (el("canvas", [], attributes));
      const element = el("div.row", [el("p", breakable(topic.name)), canvas]);
      row = { element, canvas, topic, drawn: "" };
    }
    row.element.classList.toggle("wide", topic.health.length > WIDE_ROW_FROM);
    return Object.assign(row, { topic });
  }

  /**
   * @param {MapRow} row
   * @param {number} width
   * @param {HTMLCanvasElement[]} marks
   */
  draw(row, width, marks) {
    const { pitch } = this;
    const { canvas, topic } = row;
    const chosen = this.chosen?.topic === topic.name ? this.chosen.partition : -1;
    const picture = [topic.health, width, pitch, chosen, this.darkScheme.matches].join();
    if (row.drawn === picture || width < pitch) return;
    row.drawn = picture;
    canvas.setAttribute("aria-label", `${topic.name}: ${describeHealth([topic])}`);

    const columns = Math.floor(width / pitch);
    canvas.width = width;
    canvas.height = Math.ceil(topic.health.length / columns) * pitch;
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    const inset = Math.floor((pitch - marks[0].width) / 2);
    for (let at = 0; at < topic.health.length; at += 1) {
      const [x, y] = [(at % columns) * pitch, Math.floor(at / columns) * pitch];
      pen.drawImage(marks[Number(topic.health[at])], x + inset, y + inset);
      if (at !== chosen) continue;
      pen.strokeStyle = getComputedStyle(canvas).color;
      pen.lineWidth = 2;
      pen.strokeRect(x + 1, y + 1, pitch - 2, pitch - 2);
    }
  }

  /** @param {Event} event */
  rowOf(event) {
    return this.rows.get(targetOf(event, "canvas")?.dataset.topic ?? "");
  }

  /** @param {MouseEvent} event */
  partitionAt(event) {
    const row = this.rowOf(event);
    if (!row) return null;
    const scale = row.canvas.width / row.canvas.clientWidth / this.pitch;
    const [column, line] = [Math.floor(event.offsetX * scale), Math.floor(event.offsetY * scale)];
    const columns = Math.floor(row.canvas.width / this.pitch);
    return column < columns ? partitionOf(row.topic, line * columns + column) : null;
  }

  /** @param {KeyboardEvent} event */
  step(event) {
    if (event.key === "Escape") return this.close();
    const row = this.rowOf(event);
    if (!row) return;
    const columns = Math.floor(row.canvas.width / this.pitch);
    const steps = { Enter: 0, ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns };
    const by = /** @type {Record<string, number | undefined>} */ (steps)[event.key];
    if (by === undefined) return;
    event.preventDefault();
    const { topic } = row;
    const worst = topic.health.indexOf(`${worstOf(topic)}`);
    const to = this.chosen?.topic === topic.name ? this.chosen.partition + by : worst;
    this.choose(partitionOf(topic, to) ?? this.chosen);
  }

  close() {
    const row = this.rows.get(this.chosen?.topic ?? "");
    (row?.canvas ?? this.filter).focus({ preventScroll: true });
    this.choose(null);
  }

  /** @param {PartitionName | null} name */
  choose(name) {
    this.chosen = name;
    this.show(this.topics);
    this.onChoice();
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

/** @param {Topic} topic */
function worstOf({ health }) {
  return HEALTHS.findIndex((_, digit) => health.includes(`${digit}`));
}

/** @param {Topic[]} topics By name. */
function worstFirst(topics) {
  return topics
    .map((topic) => ({ topic, worst: worstOf(topic) }))
    .sort((a, b) => a.worst - b.worst)
    .map(({ topic }) => topic);
}

/**
 * @param {Topic} topic
 * @param {number} partition
 * @returns {PartitionName | null}
 */
function partitionOf({ name, health }, partition) {
  return partition >= 0 && partition < health.length ? { topic: name, partition } : null;
}

/**
 * Says what the map leaves out.
 * @param {Topic[]} all
 * @param {Topic[]} matching
 * @param {Topic[]} rest Those that match, but have no row yet.
 */
function showMapRest(all, matching, rest) {
  const hidden = all.length - matching.length;
  show(byId("map-rest"), [
    all.length === 0 && "No topics are known.",
    hidden > 0 && matching.length === 0 && "No topic matches.",
    hidden > 0 && matching.length > 0 && `The filter hides ${counted(hidden, "topic")}. `,
    rest.length > 0 && `${counted(rest.length, "more topic")}: ${describeHealth(rest)}. `,
    rest.length > 0 && el("button", [`Show ${Math.min(rest.length, MORE_MAP_ROWS)} more`]),
    hidden + rest.length === 0 && all.length > 0 && "Choose a partition to see its replicas.",
  ]);
}
