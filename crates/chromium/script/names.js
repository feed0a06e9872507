// What an element is called.

const NAMED_BY_CONTENT = new Set(
  "button cell checkbox header heading link listitem menuitem radio tab treeitem".split(" "),
);
/** What lies in these is no part of the name of an element around them. */
const OWN_CONTENT = "input, select, textarea, [role=menu], [role=group], [role=listbox], [role=treeitem]";
const LONGEST_NAME = 2000;

/** `labels` would search the whole document once for each control. */
const labelsIn = whileUnchanged((/** @type {Node} */ root) => {
  /** @type {Map<Element | null, Element[]>} */
  const labels = new Map();
  for (const label of /** @type {ParentNode} */ (root).querySelectorAll("label")) {
    labels.set(label.control, [...(labels.get(label.control) ?? []), label]);
  }
  return labels;
});

/** @param {Element} element */
function labelsOf(element) {
  return labelsIn(element.getRootNode()).get(element) ?? [];
}

/** @param {Element} element @returns {string} */
function contentText(element) {
  let text = "";
  for (const child of childrenOf(element)) {
    if (child instanceof Text) text += child.data;
    if (!(child instanceof Element) || is(child, OWN_CONTENT)) continue;
    const style = getComputedStyle(child);
    const isUnseen = isUnrendered(child, style) || style.visibility !== "visible" || style.opacity === "0";
    if ((isUnseen || child.ariaHidden === "true") && child.localName !== "title") continue;
    const part = child.ariaLabel ?? child.getAttribute("alt") ?? contentText(child);
    text += style.display === "inline" && child.localName !== "br" ? part : ` ${part} `;
  }
  return text;
}

/** @param {Element} element @param {string} role */
function nameOf(element, role) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const referred = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  const sources = [
    () => referred.flatMap((id) => root.getElementById(id) ?? []).map(contentText),
    () => [element.ariaLabel],
    () => (role === "button" ? [] : labelsOf(element).map(contentText)),
    () => [element.getAttribute("alt")],
    () => (role === "button" && element instanceof HTMLInputElement ? [element.value || element.type] : []),
    () => (NAMED_BY_CONTENT.has(role) ? [contentText(element)] : []),
    () => [...element.querySelectorAll(":scope > :is(legend, caption)")].map(contentText),
    () => [element.getAttribute("title") || element.getAttribute("placeholder") || element.ariaPlaceholder],
    // All that an icon's button shows may be hidden from screen readers.
    () => (role === "button" ? [element.textContent] : []),
  ];
  for (const source of sources) {
    const name = tidy(source().join(" "));
    if (name) return name;
  }
  return "";
}

/** @param {string} text */
function tidy(text) {
  return cut(text.replace(/\s+/g, " ").trim(), LONGEST_NAME);
}

/** Half of a surrogate pair is not valid in JSON. @param {string} text @param {number} length */
function cut(text, length) {
  return text.slice(0, length).replace(/\p{Surrogate}/gu, "\uFFFD");
}
