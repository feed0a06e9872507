// Lists what the document shows.

/**
 * What an element's ancestors decide for it.
 * @typedef {object} Context
 * @property {number} depth
 * @property {Box} clip What is in view.
 * @property {Box} absoluteClip The same for an element that is positioned absolutely.
 * @property {boolean} isNamed Its text is already in a name.
 * @property {boolean} isFaded It is transparent, so its text is not shown. Its controls may show on hover.
 * @property {boolean} isInControl
 * @property {string} cursor The parent's.
 * @property {CSSStyleDeclaration} style The same.
 */

/** A longer list gives only its rows in view. */
const SHORT_LIST = 200;
const LEAVES = "input, textarea, img, iframe, frame, progress, meter, video, audio";
/** The clip inside something with no size, which no scrolling opens. @type {Box} */
const FOLDED = [0, 0, 0, 0];
const POPUP_ROLES = ["menu", "list", "tree", "table", "group"];

class Listing {
  /** @type {Entry[]} */
  entries = [];
  /** @type {string | undefined} */
  gap;
  /** The text nodes that read as one text so far. @type {Text[]} */
  run = [];
  /** @type {Set<Element>} */
  rowsOutOfView = new Set();

  /** @param {Limits} limits @param {Element[]} [path] The only elements to visit. */
  constructor(limits, path) {
    this.limits = limits;
    this.path = path;
    const root = document.documentElement;
    if (!root) return;
    const [clip, flags] = [viewport(), { isNamed: false, isFaded: false, isInControl: false }];
    this.visit(root, { depth: 0, clip, absoluteClip: clip, cursor: "auto", style: getComputedStyle(root), ...flags });
  }

  /** @param {Entry} entry @param {Context} context */
  add(entry, { depth, clip }) {
    if (clip === FOLDED) return;
    entry.depth = depth;
    const [x, y, width, height] = entry.bounds;
    if (!hasArea(overlap([x, y, width || 1, height || 1], clip))) entry.states.push("OFFSCREEN");
    this.entries.push(entry);
  }

  /** @param {Context} context */
  endRun(context) {
    if (this.run.length === 0) return;
    const run = this.run.splice(0);
    const worded = run.filter((node) => node.data.trim());
    if (worded.length === 0) return;
    const text = run.map((node) => node.data).join("");
    const keepsLines = /^(pre|break-spaces)/.test(context.style.whiteSpace);
    const whole = keepsLines ? text.trim() : text.replace(/\s+/g, " ").trim();
    const bounds = boxOf(rangeOver(worded[0], worded[worded.length - 1]).getBoundingClientRect());
    const value = whole.length > LONGEST_NAME ? cut(whole, whole.length) : undefined;
    const name = cut(whole, LONGEST_NAME);
    this.add({ id: idOf(worded[0]), depth: 0, role: "text", name, value, states: [], bounds }, context);
  }

  /** @param {Element} element @param {Context} outer */
  visit(element, outer) {
    if (this.rowsOutOfView.has(element) || (this.path && !this.path.includes(element))) return;
    if (this.entries.length >= this.limits.elements || outer.depth >= this.limits.depth) {
      this.gap = `reading stopped at ${this.limits.elements} elements or ${this.limits.depth} levels`;
      return;
    }
    const style = getComputedStyle(element);
    if (standInFor(element)) return this.add(describe(element, roleOf(element), this.limits.text), outer);
    if (isLeftOut(element, style)) return;
    if (element.localName === "webview") this.gap = "a page inside this one cannot be read; work from the image";
    noteIfLikelyHost(element);
    const isVisible = style.visibility === "visible";
    const role = isVisible ? roleOf(element) || unmarkedRole(element, style, outer) : "";
    const clip =
      style.position === "fixed" ? viewport() : style.position === "absolute" ? outer.absoluteClip : outer.clip;
    const [own, inner] = [{ ...outer, clip }, innerContext(element, role, style, { ...outer, clip })];
    if (inner.isFaded && (style.pointerEvents === "none" || role === "dialog") && !isField(element)) return;
    const standsAlone =
      role !== "" || style.display !== "inline" || inner.cursor !== outer.cursor || element.localName === "br";
    if (standsAlone) this.endRun(outer);
    if (role && !(inner.isFaded && ["heading", "image"].includes(role))) {
      const entry = describe(element, role, this.limits.text);
      if (scrolls(element, style)) entry.scroll = [element.scrollLeft, element.scrollTop].map(Math.round);
      if (["list", "table", "tree"].includes(role)) entry.items = this.keepRowsInView(element, inner.clip);
      if (role !== "image" || entry.name) this.add(entry, own);
      if (entry.value !== undefined && role !== "row") return;
    }
    if (is(element, LEAVES) || style.contentVisibility === "hidden") return;
    const showsText = isVisible && !inner.isNamed && !inner.isFaded;
    for (const child of childrenOf(element)) {
      if (child instanceof Element) this.visit(child, inner);
      else if (child instanceof Text && showsText) this.run.push(child);
    }
    if (standsAlone) this.endRun(inner);
  }

  /** @param {Element} list @param {Box} clip */
  keepRowsInView(list, clip) {
    const rows = [...list.querySelectorAll(ROWS)];
    const stated = Number(list.ariaRowCount ?? (list.role === "tree" ? 0 : rows[0]?.ariaSetSize)) || 0;
    if (stated > rows.length) this.gap = "a list holds only the rows near its view; scroll to reach the others";
    else if (rows.length <= SHORT_LIST) return undefined;
    const shown = rows.filter((row) => {
      const isShown = hasArea(overlap(boxOf(row.getBoundingClientRect()), clip));
      if (!isShown) this.rowsOutOfView.add(row);
      return isShown;
    });
    const first = Number(shown[0]?.ariaPosInSet ?? shown[0]?.ariaRowIndex) || rows.indexOf(shown[0]) + 1;
    return [Math.max(first - 1, 0), shown.length, Math.max(stated, rows.length)].map(Math.round);
  }

  /** Libraries put a dialog's drop-down lists at the end of the page, where they would seem to lie behind it. */
  movePopupsIntoDialog() {
    const dialog = this.entries.findLast((entry) => entry.role === "dialog");
    if (!dialog) return;
    const around = lineage(elementOf(dialog.id));
    const floats = (/** @type {Element} */ part) => /fixed|absolute/.test(getComputedStyle(part).position);
    const isPopup = (/** @type {Entry} */ { id, role, bounds }) => {
      const line = POPUP_ROLES.includes(role) ? lineage(elementOf(id)) : [];
      const isApart = !line.includes(around[0]) && line.some((part) => !around.includes(part) && floats(part));
      return isApart && reaches(line[0], middleOf(bounds), false);
    };
    const popups = [];
    for (let popup = this.entries.find(isPopup); popup; popup = this.entries.find(isPopup)) {
      const shift = dialog.depth + 1 - popup.depth;
      const parts = this.entries.splice(this.entries.indexOf(popup), this.sizeOf(popup));
      popups.push(...parts.map((part) => ({ ...part, depth: part.depth + shift })));
    }
    this.entries.splice(this.entries.indexOf(dialog) + this.sizeOf(dialog), 0, ...popups);
  }

  /** In the open dialog if there is one, and in place of the input's own line. @param {Entry} entry */
  addChooser(entry) {
    this.entries = this.entries.filter(({ id }) => id !== entry.id);
    const holder = this.entries.findLast(({ role }) => role === "dialog") ?? this.entries[0];
    this.entries.splice(this.entries.indexOf(holder) + 1, 0, { ...entry, depth: holder.depth + 1 });
  }

  /** How many entries it makes, with all that it contains. @param {Entry} entry */
  sizeOf(entry) {
    const after = this.entries.slice(this.entries.indexOf(entry) + 1);
    const inside = after.findIndex((other) => other.depth <= entry.depth);
    return 1 + (inside < 0 ? after.length : inside);
  }
}

/** @param {Element} element @param {CSSStyleDeclaration} style */
function scrolls(element, style) {
  const overflows = () => element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth;
  return element === document.documentElement || (/auto|scroll/.test(style.overflow) && overflows());
}

/** Whether nothing of it is shown, however the page is scrolled. @param {Element} element @param {CSSStyleDeclaration} style */
function isLeftOut(element, style) {
  if (isUnrendered(element, style)) return true;
  // Libraries also mark the whole page so while a menu is open, and the person still sees it.
  if (element.ariaHidden === "true" && !element.querySelector(CONTROLS)) return true;
  if (style.position !== "fixed" || isField(element)) return false;
  const box = boxOf(element.getBoundingClientRect());
  return hasArea(box) && !hasArea(overlap(box, viewport()));
}

/** What is in view of its content. @param {Element} element @param {CSSStyleDeclaration} style @param {Box} outer */
function clipInside(element, style, outer) {
  // The overflow of `html` and `body` is the viewport's.
  const clips =
    style.overflow !== "visible" && !["inline", "contents"].includes(style.display) && !is(element, "html, body");
  if (!clips || outer === FOLDED) return outer;
  const box = boxOf(element.getBoundingClientRect());
  return hasArea(box) ? overlap(outer, box) : FOLDED;
}

/**
 * For an element with no role that is still worth a line.
 * @param {Element} element @param {CSSStyleDeclaration} style @param {Context} outer
 */
function unmarkedRole(element, style, outer) {
  const looksPressable = !outer.isInControl && style.cursor === "pointer" && outer.cursor !== "pointer";
  // One with a text is listed as that text.
  if (looksPressable && !element.querySelector(CONTROLS) && !is(element, "label") && !tidy(contentText(element))) {
    return "button";
  }
  return scrolls(element, style) || element.ariaLabel || element === focusedElement() ? "pane" : "";
}

/**
 * @param {Element} element @param {string} role @param {CSSStyleDeclaration} style @param {Context} outer
 * @returns {Context}
 */
function innerContext(element, role, style, outer) {
  const clip = clipInside(element, style, outer.clip);
  const control = element instanceof HTMLLabelElement ? element.control : null;
  const namesControl =
    control?.matches(":not([aria-label], [aria-labelledby])") && (control.checkVisibility() || standInFor(control));
  const startsAnew = role === "menu" || role === "group" || role === "dialog";
  return {
    depth: outer.depth + (role ? 1 : 0),
    clip,
    absoluteClip: style.position === "static" ? outer.absoluteClip : clip,
    isNamed: !startsAnew && (outer.isNamed || NAMED_BY_CONTENT.has(role) || Boolean(namesControl)),
    isFaded: outer.isFaded || style.opacity === "0",
    isInControl:
      !startsAnew && (outer.isInControl || Boolean(control) || (NAMED_BY_CONTENT.has(role) && role !== "cell")),
    cursor: style.cursor,
    style,
  };
}

/** @param {Limits} limits */
function tree(limits) {
  const listing = new Listing(limits);
  listing.movePopupsIntoDialog();
  if (chooser) listing.addChooser(chooserEntry(chooser.input, limits));
  const loading = document.readyState === "loading" ? "the page is still loading" : undefined;
  return {
    entries: listing.entries,
    gap: listing.gap ?? loading,
    geometry: geometry(),
    mayHideRoots: likelyHosts.size > 0,
  };
}

/** One element, which may be a row out of view. @param {string} id @param {Limits} limits */
function entryOf(id, limits) {
  const node = nodeOf(id);
  if (node === chooser?.input) return chooserEntry(chooser.input, limits);
  // A text runs on through its neighbours.
  const { entries } = new Listing(limits, node instanceof Element ? lineage(node) : undefined);
  const listed = entries.find((entry) => entry.id === id);
  if (listed) return listed;
  if (node instanceof Element && is(node, ROWS)) return hiddenRow(node, limits);
  throw new Refusal("gone", "it is no longer shown");
}
