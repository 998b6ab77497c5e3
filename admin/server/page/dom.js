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
 * Gives `parent` these contents, touching only what differs, so that an update does not take away
 * the focus or a half-copied command.
 * @param {Element} parent
 * @param {Content[]} contents
 */
function show(parent, contents) {
  const wanted = present(contents).map((it) => (typeof it === "string" ? new Text(it) : it));
  wanted.forEach((node, at) => {
    const old = parent.childNodes[at];
    if (!old) {
      parent.append(node);
    } else if (old instanceof Element && node instanceof Element && old.tagName === node.tagName) {
      copyAttributes(node, old);
      show(old, [...node.childNodes]);
    } else if (!old.isEqualNode(node)) {
      old.replaceWith(node);
    }
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild?.remove();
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

