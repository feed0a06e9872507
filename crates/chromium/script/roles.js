// Roles and states, in the vocabulary of the model crate.

/** @param {Record<string, string>} groups Each of our roles, with the words that mean it. */
function roleTable(groups) {
  return new Map(Object.entries(groups).flatMap(([role, words]) => words.split(" ").map((word) => [word, role])));
}

const ARIA_ROLES = roleTable({
  button: "button",
  cell: "cell gridcell rowheader",
  checkbox: "checkbox switch",
  combobox: "combobox",
  dialog: "dialog alertdialog",
  edit: "textbox searchbox",
  group: "group radiogroup navigation region form search tabpanel",
  header: "columnheader",
  heading: "heading",
  image: "img image",
  link: "link",
  list: "listbox",
  listitem: "option",
  menu: "menu",
  menubar: "menubar",
  menuitem: "menuitem menuitemcheckbox menuitemradio",
  progressbar: "progressbar meter",
  radio: "radio",
  row: "row",
  slider: "slider",
  spinner: "spinbutton",
  tab: "tab",
  table: "table grid treegrid",
  tablist: "tablist",
  toolbar: "toolbar",
  tree: "tree",
  treeitem: "treeitem",
});
const TAG_ROLES = roleTable({
  button: "button summary",
  canvas: "canvas",
  dialog: "dialog",
  document: "textarea",
  group: "fieldset form nav",
  heading: "h1 h2 h3 h4 h5 h6",
  image: "img",
  listitem: "option",
  pane: "html iframe frame",
  progressbar: "progress meter",
});
const TABLE_ROLES = roleTable({ table: "table", row: "tr", cell: "td", header: "th" });
const INPUT_ROLES = roleTable({
  button: "button submit reset image",
  checkbox: "checkbox",
  radio: "radio",
  slider: "range",
  spinner: "number",
});

/** Fields that were seen to hide their text. @type {WeakSet<Element>} */
const passwords = new WeakSet();

const isLayoutTable = whileUnchanged((/** @type {Element | null} */ table) =>
  table?.matches("[role=presentation], [role=none], :has(table)"),
);

/** Empty for an element that only arranges others. @param {Element} element @returns {string} */
function roleOf(element) {
  const role = ARIA_ROLES.get(element.getAttribute("role")?.split(" ")[0] ?? "") ?? implicitRole(element);
  if (role === "dialog" && !isModal(element)) return "group";
  if (role === "cell" && isHandle(element)) return "";
  // The older kind of combo box only holds its field and its list.
  if (role === "combobox" && element.querySelector("input:not([type=hidden], [aria-hidden=true])")) return "group";
  return role === "edit" && element.matches("textarea, [aria-multiline=true]") ? "document" : role;
}

/** A closed drawer may go on saying that it is. @param {Element} dialog */
function isModal(dialog) {
  const isInView = () => hasArea(overlap(boxOf(dialog.getBoundingClientRect()), viewport()));
  return is(dialog, ":modal") || (is(dialog, "[aria-modal=true]") && isInView());
}

/** @param {Element} element */
function implicitRole(element) {
  if (element instanceof HTMLInputElement) return INPUT_ROLES.get(element.type) ?? "edit";
  if (element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? "list" : "combobox";
  if (element.localName === "a") return element.hasAttribute("href") ? "link" : "";
  if (isEditor(element) || hasEditContext(element)) return "document";
  const part = TABLE_ROLES.get(element.localName);
  if (part) return isLayoutTable(element.closest("table")) ? "" : part;
  return TAG_ROLES.get(element.localName) ?? "";
}

/** The outermost element of a `contenteditable` area. @param {Element} element */
function isEditor(element) {
  return element instanceof HTMLElement && element.isContentEditable && !element.parentElement?.isContentEditable;
}

/** @param {Element} element @returns {element is HTMLInputElement | HTMLTextAreaElement} */
function isField(element) {
  return element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
}

/** Also one that its page has revealed, or masks by style. @param {Element} element */
function isPassword(element) {
  const isMasked = () => !["", "none"].includes(getComputedStyle(element).getPropertyValue("-webkit-text-security"));
  const isNamedSo = (/** @type {HTMLInputElement | HTMLTextAreaElement} */ { type, name, id, autocomplete }) =>
    autocomplete.includes("password") || (type === "text" && [name, id].some((word) => /passw(or)?d$/i.test(word)));
  const hides = isField(element)
    ? element.type === "password" || isNamedSo(element) || isMasked()
    : isEditor(element) && isMasked();
  if (hides) passwords.add(element);
  return passwords.has(element);
}

/** It draws its text itself, as code editors do. @param {Element} element */
function hasEditContext(element) {
  return "editContext" in element && element.editContext !== null;
}

/** @param {Element} element @param {string} role */
function statesOf(element, role) {
  const isToggle = element instanceof HTMLInputElement && (role === "checkbox" || role === "radio");
  const native = isToggle ? (element.indeterminate ? "mixed" : String(element.checked)) : null;
  const checked = native ?? element.ariaChecked ?? element.ariaPressed;
  const details = element.localName === "summary" ? element.closest("details") : null;
  const expanded = details ? String(details.open) : element.ariaExpanded;
  const states = {
    DISABLED: is(element, ":disabled, [aria-disabled=true], [aria-disabled=true] *"),
    FOCUSED: element === focusedElement(),
    CHECKABLE: checked !== null,
    CHECKED: checked === "true",
    MIXED: checked === "mixed",
    SELECTED: element instanceof HTMLOptionElement ? element.selected : element.ariaSelected === "true",
    EXPANDABLE: expanded !== null || (role === "menuitem" && (element.ariaHasPopup ?? "false") !== "false"),
    EXPANDED: expanded === "true",
    READ_ONLY: (isField(element) && element.readOnly) || element.ariaReadOnly === "true",
    PASSWORD: isPassword(element),
    DEFAULT: role === "button" && element.matches(":default"),
    EDITABLE: role === "combobox" && (isField(element) || isEditor(element)),
  };
  return Object.keys(states).filter((state) => states[/** @type {keyof typeof states} */ (state)]);
}
