// The files of this folder share one scope, in a world that the page's own scripts cannot reach.

/** Why a request was not carried out. */
class Refusal {
  /** @param {"gone" | "denied" | "unsupported"} kind @param {string} message */
  constructor(kind, message) {
    this.kind = kind;
    this.message = message;
  }
}

/** Keeps an id from one document from naming a node of the next. */
const documentMark = Math.random().toString(36).slice(2, 8);
/** @type {WeakMap<Node, string>} */
const ids = new WeakMap();
/** @type {Map<string, WeakRef<Node>>} */
const nodes = new Map();
const collected = new FinalizationRegistry((/** @type {string} */ id) => nodes.delete(id));
let idsGiven = 0;

/** @param {Node} node */
function idOf(node) {
  let id = ids.get(node);
  if (!id) {
    id = `${documentMark}.${++idsGiven}`;
    ids.set(node, id);
    nodes.set(id, new WeakRef(node));
    collected.register(node, id);
  }
  return id;
}

/** @param {string} id */
function nodeOf(id) {
  const node = nodes.get(id)?.deref();
  if (!node || !(node.isConnected || node === chooser?.input)) throw new Refusal("gone", "it is no longer in the page");
  return node;
}

/** The element itself, or the one that holds a text. @param {string} id */
function elementOf(id) {
  const node = nodeOf(id);
  return /** @type {HTMLElement} */ (node instanceof Element ? node : parentOf(node));
}

/** As rendered, through shadow roots and slots. @param {Node} node @returns {Element | null} */
function parentOf(node) {
  return slotOf(node) ?? (node.parentNode instanceof ShadowRoot ? node.parentNode.host : node.parentElement);
}

/** As rendered. @param {Element} element @returns {Iterable<Node>} */
function childrenOf(element) {
  if (element instanceof HTMLSlotElement && element.assignedNodes().length > 0) return element.assignedNodes();
  if (element instanceof HTMLDetailsElement && !element.open) return element.querySelectorAll(":scope > summary");
  if (element instanceof HTMLFormElement) return Reflect.get(Node.prototype, "childNodes", element);
  return (shadowRootOf(element) ?? element).childNodes;
}

/** A form's fields hide its members of the same name, such as `matches`. @param {Element} element @param {string} selector */
function is(element, selector) {
  return Element.prototype.matches.call(element, selector);
}

/** The element, its parent, and so on. @param {Element | null} element */
function lineage(element) {
  const line = [];
  for (let next = element; next; next = parentOf(next)) line.push(next);
  return line;
}

function focusedElement() {
  let element = document.activeElement;
  for (let inner = element; inner; inner = shadowRootOf(inner)?.activeElement ?? null) element = inner;
  return element === document.body && !document.body?.isContentEditable ? document.documentElement : element;
}

/** @param {Element} element @param {CSSStyleDeclaration} style */
function isUnrendered(element, style) {
  return style.display === "none" || element.localName === "noscript";
}

/**
 * Remembers what is slow to work out, until the page's own scripts can run again.
 * @template Key, Value @param {(key: Key) => Value} compute @returns {(key: Key) => Value}
 */
function whileUnchanged(compute) {
  /** @type {Map<Key, Value>} */
  const known = new Map();
  return (key) => {
    if (known.size === 0) queueMicrotask(() => known.clear());
    if (!known.has(key)) known.set(key, compute(key));
    return /** @type {Value} */ (known.get(key));
  };
}
