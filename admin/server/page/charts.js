// The last hours as small charts. A step that nobody watched is shaded, and no line crosses it.

/** @type {{label: string, series: keyof TrendCharts, ms: number}[]} */
const CHART_SPANS = [
  { label: "15 min", series: "fine", ms: 15 * 60_000 },
  { label: "1 h", series: "coarse", ms: 3_600_000 },
  { label: "All", series: "coarse", ms: Infinity },
];
const FEWEST_STEPS = 12;

/**
 * @typedef {{title: string, lines: [Figure, string][], format: (value: number) => string}} Chart
 */

/** @type {Chart[]} */
const CHARTS = [
  { title: "Brokers", lines: [["brokers_down", "down"]], format: figure },
  {
    title: "Partitions refusing writes",
    lines: [
      ["offline", "offline"],
      ["under_min_isr", "under min ISR"],
    ],
    format: figure,
  },
  {
    title: "Partitions lacking a copy",
    lines: [["under_replicated", "under-replicated"]],
    format: figure,
  },
  {
    title: "Clients' traffic",
    lines: [
      ["bytes_in_per_second", "in"],
      ["bytes_out_per_second", "out"],
    ],
    format: formatRate,
  },
  { title: "Lag of all groups", lines: [["lag_records", "records"]], format: roughFigure },
];

const PLOT_HEIGHT = 100;
/** One partition must show beside a peak of thousands. */
const LOWEST_SHARE = 0.06;

/**
 * The stretches of steps, each from its first to past its last, that pass a test.
 * @param {number} steps
 * @param {(step: number) => boolean} passes
 */
function stretches(steps, passes) {
  /** @type {[from: number, to: number][]} */
  const found = [];
  for (let step = 0; step < steps; step += 1) {
    if (!passes(step)) continue;
    const last = found[found.length - 1];
    if (last?.[1] === step) last[1] += 1;
    else found.push([step, step + 1]);
  }
  return found;
}

/**
 * @param {(number | null)[]} values
 * @param {number} highest
 */
function plotLine(values, highest) {
  /** @param {number | null} value */
  const y = (value) =>
    (PLOT_HEIGHT * (1 - (value ? Math.max(value / highest, LOWEST_SHARE) : 0))).toFixed(1);
  let [line, area] = ["", ""];
  for (const [from, to] of stretches(values.length, (step) => values[step] !== null)) {
    const stairs = values.slice(from, to).map((value) => `V${y(value)}h1`).join("");
    line += `M${from} ${y(values[from])}${stairs}`;
    area += `M${from} ${PLOT_HEIGHT}${stairs}V${PLOT_HEIGHT}Z`;
  }
  return [svg("path", { class: "area", d: area }), svg("path", { class: "line", d: line })];
}

/**
 * The number of steps from the first of which anything is known.
 * @param {TrendSeries} series
 */
function knownSteps(series) {
  const figures = CHARTS.flatMap((chart) => chart.lines.map(([name]) => series[name]));
  const first = series.offline.findIndex((_, step) => figures.some((it) => it[step] !== null));
  return first === -1 ? 0 : series.offline.length - first;
}

class Charts {
  /** @type {TrendCharts | null} */
  trend = null;
  /** The reader's choice among CHART_SPANS. */
  span = CHART_SPANS.length - 1;
  /** @type {number | null} The time that the reader points at. */
  cursor = null;
  /** The steps that are shown. */
  axis = { start: 0, stepMs: 1, steps: 0 };
  box = byId("charts");

  constructor() {
    byId("spans").addEventListener("click", (event) => {
      const button = targetOf(event, "button");
      if (button) this.span = Number(button.dataset.span);
      this.point(null);
    });
    this.box.addEventListener("pointermove", (event) => {
      const frame = targetOf(event, ".chart")?.getBoundingClientRect();
      if (!frame) return;
      this.point(Math.floor(((event.clientX - frame.left) / frame.width) * this.axis.steps));
    });
    this.box.addEventListener("pointerleave", () => this.point(null));
    this.box.addEventListener("blur", () => this.point(null));
    this.box.addEventListener("keydown", (event) => {
      if (event.key === "Escape") return this.point(null);
      const by = { ArrowLeft: -1, ArrowRight: 1, PageUp: -10, PageDown: 10 }[event.key];
      if (by === undefined) return;
      event.preventDefault();
      this.point((this.cursorStep() ?? this.axis.steps) + by);
    });
  }

  /** @param {number | null} step */
  point(step) {
    const { start, stepMs, steps } = this.axis;
    this.cursor = step === null ? null : start + stepMs * Math.max(Math.min(step, steps - 1), 0);
    this.show(this.trend);
  }

  cursorStep() {
    const { start, stepMs } = this.axis;
    return this.cursor === null ? null : Math.max(Math.floor((this.cursor - start) / stepMs), 0);
  }

  /**
   * @param {TrendCharts} trend
   * @returns {[series: TrendSeries, steps: number]}
   */
  chosenSteps(trend) {
    const { series, ms } = CHART_SPANS[this.span];
    if (ms !== Infinity) return [trend[series], ms / trend[series].step_ms];
    const { fine, coarse } = trend;
    const fitsFine = knownSteps(coarse) * coarse.step_ms <= fine.offline.length * fine.step_ms;
    const all = fitsFine ? fine : coarse;
    return [all, Math.max(knownSteps(all), FEWEST_STEPS)];
  }

  /** @param {TrendCharts | null} trend */
  show(trend) {
    this.trend = trend;
    byId("trend").hidden = trend === null;
    if (trend === null) return;
    const [series, steps] = this.chosenSteps(trend);
    const stepMs = series.step_ms;
    const start = Date.parse(series.start) + (series.offline.length - steps) * stepMs;
    this.axis = { start, stepMs, steps };
    const buttons = CHART_SPANS.map(({ label }, at) =>
      el("button", [label], { "data-span": at, "aria-pressed": String(at === this.span) }),
    );
    show(byId("spans"), buttons);
    show(byId("chart-time"), [
      this.cursor === null
        ? `since ${formatTime(start)} · shaded where nothing is known`
        : el("strong.note", [`at ${formatTime(this.cursor)}`], { role: "status" }),
    ]);
    show(this.box, CHARTS.map((chart) => this.chart(chart, series)));
  }

  /**
   * @param {Chart} chart
   * @param {TrendSeries} series
   */
  chart({ title, lines, format }, series) {
    const { steps } = this.axis;
    const cursor = this.cursorStep();
    const values = lines.map(([name]) => series[name].slice(-steps));
    const known = values.flat().filter((value) => value !== null);
    const highest = Math.max(0, ...known.map(Number));
    /** @param {number} at */
    const classes = (at) => [`series-${lines[at][0]}`, ...(at === 0 ? [] : ["second"])];

    const readings = values.map((line, at) => {
      // The last step has only begun, and may not have its sample yet.
      const value = cursor === null ? (line[steps - 1] ?? line[steps - 2]) : line[cursor];
      const contents = [el("strong", [value === null ? "?" : format(value)]), ` ${lines[at][1]}`];
      return el(`span.${classes(at).join(".")}`, contents);
    });
    const gaps = stretches(steps, (step) => values.every((line) => line[step] === null))
      .filter(([from]) => from < steps - 1)
      .map(([from, to]) => `M${from} 0H${to}V${PLOT_HEIGHT}H${from}Z`);
    const drawn = values.map((line, at) =>
      svg("g", { class: classes(at).join(" ") }, plotLine(line, highest)),
    );
    const frame = { viewBox: `0 0 ${steps} ${PLOT_HEIGHT}`, preserveAspectRatio: "none" };
    const plot = svg("svg", { class: "plot", "aria-hidden": "true", ...frame }, [
      svg("path", { class: "gap", d: gaps.join("") }),
      ...drawn.reverse(),
      // It covers the lines where they are at zero, so that only trouble has colour.
      svg("path", { class: "base", d: `M0 ${PLOT_HEIGHT}H${steps}` }),
      cursor !== null && svg("path", { class: "cursor", d: `M${cursor + 0.5} 0V${PLOT_HEIGHT}` }),
    ]);
    return el("div.chart", [
      el("h3", [title]),
      el("p.readings", readings),
      plot,
      el("p.scale", [known.length > 0 ? `highest ${format(highest)}` : "not measured"]),
    ]);
  }
}

const charts = new Charts();
