// Makes and updates elements. A string only ever becomes a text node or an attribute's value.

/** @typedef {Node | string | false | null} Content */

/** @param {Content[]} contents */
function present(contents) {
  return /** @type {(Node | string)[]} */ (contents.filter(Boolean));
}

/**
 * @param {string} tagAndClasses As in "p.quiet".
 * @param {Content[]} contents
 * @param {Record<string, string | number | boolean>} attributes False leaves one out.
 */
function el(tagAndClasses, contents = [], attributes = {}) {
  const [tag, ...classes] = tagAndClasses.split(".");
  const element = document.createElement(tag);
  if (classes.length > 0) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...present(contents));
  return element;
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Content[]} contents
 */
function svg(tag, attributes, contents = []) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...present(contents));
  return element;
}

/**
 * A name that may wrap after its separators, so that a narrow table need not break a word.
 * @param {string} name
 * @returns {Content[]}
 */
function breakable(name) {
  const pieces = name.match(/[^._/:]{1,20}[._/:]?|[._/:]/gu) ?? [];
  return pieces.flatMap((piece, at) => [at > 0 && el("wbr"), piece]);
}

/** @param {Node} node */
function identityOf(node) {
  return `${node.nodeName} ${node instanceof Element ? (node.getAttribute("data-key") ?? "") : ""}`;
}

/**
 * Gives `parent` these contents, touching only what differs, so that an update does not take away
 * the focus or a half-copied command. An element with a `data-key` is reused only for the same key,
 * so that neither can end up on something else.
 * @param {Element} parent
 * @param {Content[]} contents
 */
function show(parent, contents) {
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (const old of parent.childNodes) {
    const alike = spare.get(identityOf(old));
    if (alike) alike.push(old);
    else spare.set(identityOf(old), [old]);
  }
  const nodes = present(contents).map((content) => {
    const node = typeof content === "string" ? new Text(content) : content;
    const old = spare.get(identityOf(node))?.shift();
    if (!old) return node;
    if (!(old instanceof Element && node instanceof Element)) {
      return old.isEqualNode(node) ? old : node;
    }
    copyAttributes(node, old);
    show(old, [...node.childNodes]);
    return old;
  });
  arrange(parent, nodes);
}

/**
 * Makes these the children of `parent`. Moving a node would clear its focus and selection, so the
 * others move around such a one.
 * @param {Element} parent
 * @param {Node[]} nodes
 */
function arrange(parent, nodes) {
  const wanted = new Set(nodes);
  for (const old of [...parent.childNodes]) if (!wanted.has(old)) old.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node !== next && node.parentNode === parent && isInUse(node)) {
      while (next !== null && next !== node) {
        const displaced = next;
        next = next.nextSibling;
        displaced.remove();
      }
    }
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** @param {Node} node */
function isInUse(node) {
  return node.contains(document.activeElement) || node.contains(getSelection()?.anchorNode ?? null);
}

/**
 * @param {Element} from
 * @param {Element} to
 */
function copyAttributes(from, to) {
  for (const name of to.getAttributeNames()) {
    if (!from.hasAttribute(name)) to.removeAttribute(name);
  }
  for (const { name, value } of from.attributes) {
    if (to.getAttribute(name) !== value) to.setAttribute(name, value);
  }
}

/**
 * The nearest element around an event's target that matches.
 * @param {Event} event
 * @param {string} selector
 */
function targetOf(event, selector) {
  const found = event.target instanceof Element ? event.target.closest(selector) : null;
  return found instanceof HTMLElement ? found : null;
}

