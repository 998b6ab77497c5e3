// A table that the reader can filter and sort. It has rows only for the first few of its items.

const FIRST_LISTED = 10;
const MORE_LISTED = 50;

/**
 * @template T
 * @typedef {object} Column
 * @property {string} title
 * @property {(item: T, highest: number) => Content[]} cell
 * @property {(item: T) => number | null} [rank] Null is unknown. Without it, the order is by name.
 * @property {boolean} [wideOnly] A phone has no room for it.
 */

/** @template {{name: string}} T */
class Listing {
  /** @type {T[]} */
  items = [];
  /** @type {Content[]} */
  remarks = [];
  most = FIRST_LISTED;
  isReversed = false;

  /**
   * @param {string} id Of its section.
   * @param {object} layout
   * @param {string} layout.noun
   * @param {Column<T>[]} layout.columns
   * @param {number} layout.sortBy
   * @param {(item: T) => string} layout.text What the filter searches.
   * @param {boolean} [layout.unknownFirst]
   */
  constructor(id, layout) {
    this.layout = layout;
    this.sortBy = layout.sortBy;
    this.section = byId(id);
    this.box = /** @type {HTMLElement} */ (this.section.querySelector(".listing"));
    this.filter = /** @type {HTMLInputElement} */ (this.section.querySelector("input"));
    this.filter.addEventListener("input", () => {
      this.most = FIRST_LISTED;
      this.draw();
    });
    this.box.addEventListener("click", (event) => {
      const button = targetOf(event, "button");
      if (!button) return;
      if (button.dataset.column) {
        this.isReversed = this.sortBy === Number(button.dataset.column) && !this.isReversed;
        this.sortBy = Number(button.dataset.column);
      } else {
        this.most += MORE_LISTED;
      }
      this.draw();
    });
  }

  /**
   * @param {T[]} items By name.
   * @param {Content[]} remarks What to say above them.
   * @param {boolean} isOld
   */
  show(items, remarks, isOld) {
    this.items = items;
    this.remarks = remarks;
    this.section.classList.toggle("is-old", isOld);
    this.draw();
  }

  /** The highest first. */
  sorted() {
    const words = wordsOf(this.filter.value);
    const matching = this.items.filter((item) => {
      const text = this.layout.text(item).toLowerCase();
      return words.every((word) => text.includes(word));
    });
    const { rank } = this.layout.columns[this.sortBy];
    const unknown = this.layout.unknownFirst ? Number.MAX_VALUE : -1;
    if (rank) matching.sort((a, b) => (rank(b) ?? unknown) - (rank(a) ?? unknown));
    return this.isReversed ? matching.reverse() : matching;
  }

  /**
   * @param {string} tag
   * @param {Column<T>} column
   */
  cellTag(tag, { rank, wideOnly }) {
    return tag + (rank ? ".number" : "") + (wideOnly ? ".wide-only" : "");
  }

  /** @param {T[]} items */
  table(items) {
    const { columns } = this.layout;
    const heads = columns.map((column, at) => {
      const order = Boolean(column.rank) === this.isReversed ? "ascending" : "descending";
      const button = el("button", [column.title], { "data-column": at });
      return el(this.cellTag("th", column), [button], { "aria-sort": at === this.sortBy && order });
    });
    const highest = columns.map(({ rank }) =>
      this.items.reduce((most, item) => Math.max(most, rank?.(item) ?? 0), 0),
    );
    const rows = items.map((item) => {
      const cells = columns.map((it, at) => el(this.cellTag("td", it), it.cell(item, highest[at])));
      return el("tr", cells, { "data-key": item.name });
    });
    return el("table", [el("thead", [el("tr", heads)]), el("tbody", rows)]);
  }

  draw() {
    const { noun } = this.layout;
    const matching = this.sorted();
    const rest = matching.length - this.most;
    const more = [
      `${counted(rest, `more ${noun}`)}. `,
      el("button", [`Show ${Math.min(rest, MORE_LISTED)} more`]),
    ];
    show(this.box, [
      // Showing a node uses it up.
      ...present(this.remarks).map((it) => (typeof it === "string" ? it : it.cloneNode(true))),
      matching.length > 0 && this.table(matching.slice(0, this.most)),
      matching.length === 0 && this.items.length > 0 && el("p.rest", [`No ${noun} matches.`]),
      rest > 0 && el("p.rest", more, { "data-key": "more" }),
    ]);
  }
}
