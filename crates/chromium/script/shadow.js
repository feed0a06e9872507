// Shadow roots. No script can find a closed one, so the program looks into likely hosts and hands their roots in.

/** @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();
/** Each host's size when it was last looked into. A root that is attached later changes that. @type {WeakMap<Element, string>} */
const lookedInto = new WeakMap();
/** @type {Map<Element, string>} */
const likelyHosts = new Map();

/** @param {Element} element */
function shadowRootOf(element) {
  return element.shadowRoot ?? closedRoots.get(element);
}

/** @param {Node} node */
function slotOf(node) {
  const root = node.parentElement && closedRoots.get(node.parentElement);
  if (root) return [...root.querySelectorAll("slot")].find((slot) => slot.assignedNodes().includes(node));
  return node instanceof Element || node instanceof Text ? node.assignedSlot : null;
}

/** @param {Element} element */
function noteIfLikelyHost(element) {
  const isCustom = element.localName.includes("-");
  const isUnexplained = () => !element.hasChildNodes() || element === focusedElement();
  if (!(isCustom || (is(element, "div, span, section") && isUnexplained())) || shadowRootOf(element)) return;
  const { width, height } = element.getBoundingClientRect();
  const size = `${width} ${height} ${is(element, ":defined")}`;
  if (lookedInto.get(element) !== size) likelyHosts.set(element, size);
}

function takeLikelyHosts() {
  const hosts = [...likelyHosts.keys()];
  for (const [host, size] of likelyHosts) lookedInto.set(host, size);
  likelyHosts.clear();
  return hosts;
}

/** @param {ShadowRoot} root */
function adoptRoot(root) {
  closedRoots.set(root.host, root);
}
