// Asks the server that sent the page, again and again.

const GIVE_UP_MS = 15000;

/**
 * Throws an Error whose message follows the server's name.
 * @param {string} route
 * @returns {Promise<unknown>}
 */
async function getJson(route, giveUpMs = GIVE_UP_MS) {
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), giveUpMs);
  // Not left to fetch(), which refuses a base that has a password in it.
  const url = new URL(route, location.origin + location.pathname);
  const response = await fetch(url, { signal: abort.signal }).catch(() => null);
  const body = await response?.json().catch(() => null);
  clearTimeout(timer);
  if (response?.ok && body) return body;
  if (!response || response.ok) throw new Error("does not answer");
  throw new Error(`answers with an error: ${body?.error?.message ?? `HTTP ${response.status}`}`);
}

/** @param {unknown} error */
function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * The latest answer of one route.
 * @template T
 */
class Feed {
  /** @type {T | null} */
  latest = null;
  receivedAt = 0;
  /** @type {number | null} When the open request was sent. */
  askedAt = null;
  /** @type {string | null} What went wrong with the last one, as in "does not answer". */
  failure = null;
  timer = 0;

  /**
   * @param {string} route
   * @param {{everyMs: number, hiddenMs?: number, giveUpMs?: number}} pace Without `hiddenMs`, a
   *     hidden tab does not ask.
   * @param {() => void} onChange
   */
  constructor(route, pace, onChange) {
    this.route = route;
    this.pace = pace;
    this.onChange = onChange;
    document.addEventListener("visibilitychange", () => document.hidden || this.poll());
  }

  async poll() {
    const { everyMs, hiddenMs, giveUpMs } = this.pace;
    if (this.askedAt !== null || (document.hidden && !hiddenMs)) return;
    clearTimeout(this.timer);
    this.askedAt = Date.now();
    try {
      this.latest = /** @type {T} */ (await getJson(this.route, giveUpMs));
      this.receivedAt = Date.now();
      this.askedAt = null;
      this.failure = null;
      // An answer that cannot be drawn is a failure too, or an old picture would pass as live.
      this.onChange();
    } catch (error) {
      this.failure = messageOf(error);
    }
    this.askedAt = null;
    this.timer = setTimeout(() => this.poll(), (document.hidden && hiddenMs) || everyMs);
    if (this.failure !== null) this.onChange();
  }
}
