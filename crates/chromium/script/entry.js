// Describes one element.

/**
 * @typedef {object} Entry
 * @property {string} id
 * @property {number} depth
 * @property {string} role
 * @property {string} name
 * @property {string[]} states
 * @property {Box} bounds
 * @property {string} [value]
 * @property {string} [htmlId]
 * @property {string} [shortcut]
 * @property {string} [accessKey]
 * @property {number[]} [items] The first that is shown, how many are, and how many there are.
 * @property {number[]} [scroll]
 * @property {boolean} [isFrame]
 */

/** @typedef {{ text: number, elements: number, depth: number }} Limits */

const FRAMES = "iframe, frame";
const ROWS = "option, tr, [role=option], [role=row], [role=treeitem]";

/** @param {Element} element @param {string} role @param {number} limit Characters of the value. @returns {Entry} */
function describe(element, role, limit) {
  /** @type {Entry} */
  const entry = {
    id: idOf(element),
    depth: 0,
    role,
    name: element === document.documentElement ? "" : nameOf(element, role),
    states: statesOf(element, role),
    bounds: boundsOf(element),
    htmlId: element.getAttribute("id") ?? undefined,
    shortcut: element.ariaKeyShortcuts?.split(" ")[0],
    accessKey: element.getAttribute("accesskey") ?? undefined,
    isFrame: is(element, FRAMES) || undefined,
  };
  let value = shownValue(element, role);
  if (role === "row") {
    const cells = [...element.children].filter((cell) => !isHandle(cell)).map((cell) => tidy(contentText(cell)));
    [entry.name, value] = [cells[0] ?? "", cells.slice(1).join(" | ")];
  }
  // A character is at most two units, and one more shows that the value goes on.
  if (value !== undefined) entry.value = cut(value, 2 * limit + 1);
  if (element instanceof HTMLSelectElement && role === "combobox") entry.items = [0, 0, element.length];
  return entry;
}

/** A row's first cell that holds only a check box, and so does not name the row. @param {Element} cell */
function isHandle(cell) {
  return !cell.previousElementSibling && cell.querySelector(CONTROLS) !== null && !cell.textContent.trim();
}

/** A hidden check box is where its label is. @param {Element} element @returns {Box} */
function boundsOf(element) {
  if (element === document.documentElement) return viewport();
  if (element instanceof HTMLElement && is(element, FRAMES)) return contentBox(element);
  return boxOf((standInFor(element) ?? element).getBoundingClientRect());
}

/** The label that a page draws in place of a check box or radio button. @param {Element} element */
function standInFor(element) {
  const isToggle = element instanceof HTMLInputElement && (element.type === "checkbox" || element.type === "radio");
  const isSeen = (/** @type {Element} */ part) => part.checkVisibility({ visibilityProperty: true });
  return isToggle && !isSeen(element) ? labelsOf(element).find(isSeen) : undefined;
}

/** @param {HTMLInputElement} input @param {Limits} limits @returns {Entry} */
function chooserEntry(input, limits) {
  return { ...describe(input, "edit", limits.text), name: "File to open" };
}

/** @param {Element} row @param {Limits} limits */
function hiddenRow(row, limits) {
  const entry = describe(row, roleOf(row) || "row", limits.text);
  entry.states.push("OFFSCREEN");
  return entry;
}

/** @param {string} id @param {string} text @param {number} count @param {Limits} limits */
function items(id, text, count, limits) {
  const [container, wanted] = [elementOf(id), text.toLowerCase()];
  const root = /** @type {Document | ShadowRoot} */ (container.getRootNode());
  const named = root.getElementById(
    container.getAttribute("aria-controls") ?? container.getAttribute("aria-owns") ?? "",
  );
  const isOpenList = (/** @type {Element} */ list) => container.ariaExpanded === "true" && list.checkVisibility();
  const popup = named ?? [...root.querySelectorAll("[role=listbox]")].findLast(isOpenList);
  const rows = [...(popup ?? container).querySelectorAll(ROWS)].filter(
    (row) => row instanceof HTMLOptionElement || row.getClientRects().length > 0,
  );
  if (rows.length === 0 && container.role === "combobox") return null;
  // Working out a row's text takes far longer than this test, which few rows pass.
  const firstWord = wanted.split(" ")[0];
  const mayMatch = (/** @type {Element} */ row) =>
    row.textContent.toLowerCase().includes(firstWord) || shadowRootOf(row) || row.querySelector("[aria-label], [alt]");
  const texts = rows.filter(mayMatch).map((row) => ({ row, text: tidy(contentText(row)).toLowerCase() }));
  const found = texts.filter(({ text }) => text.includes(wanted));
  found.sort((one, other) => Number(other.text === wanted) - Number(one.text === wanted));
  return found.slice(0, count).map(({ row }) => hiddenRow(row, limits));
}
