// Values and selections. Offsets that leave or enter this file count characters, not UTF-16 units.

/** @typedef {{ text: string, node: Node }} Piece Part of an editor's text. A line break has the node after it. */

/** @param {Element} editor */
function piecesOf(editor) {
  /** @type {Piece[]} */
  const pieces = [];
  let endsLine = false;
  /** @param {Node} node @param {string} text */
  const add = (node, text) => {
    if (endsLine) pieces.push({ text: "\n", node });
    pieces.push({ text, node });
    endsLine = false;
  };
  /** @param {Node} node */
  const visit = (node) => {
    if (node instanceof Text) {
      const isIndentation =
        /^\s*\n\s*$/.test(node.data) && !hasArea(boxOf(rangeOver(node, node).getBoundingClientRect()));
      // Editors type a space that would collapse as a no-break space.
      if (!isIndentation) add(node, node.data.replaceAll("\u00A0", " ").replaceAll("\uFEFF", ""));
    } else if (node instanceof HTMLBRElement) {
      add(node, "");
      endsLine = true;
    } else if (node instanceof Element) {
      const { display, pointerEvents } = getComputedStyle(node);
      const isPlaceholder = pointerEvents === "none" && is(node, "[contenteditable=false]");
      if (isPlaceholder) return;
      const isBlock = !display.startsWith("inline") && display !== "none";
      endsLine ||= isBlock && pieces.length > 0;
      if (display !== "none") node.childNodes.forEach(visit);
      endsLine ||= isBlock && pieces.length > 0;
    }
  };
  editor.childNodes.forEach(visit);
  return pieces;
}

/** @param {Element} element @param {string} role @returns {string | undefined} */
function shownValue(element, role) {
  if (isPassword(element) || hasEditContext(element) || ["button", "checkbox", "radio", "list"].includes(role))
    return undefined;
  if (element instanceof HTMLInputElement && element.files) return chosenFiles(element);
  if (isField(element)) return element.value;
  if (element instanceof HTMLSelectElement) return element.selectedOptions[0]?.label ?? "";
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) return String(element.value);
  if (["edit", "document", "combobox"].includes(role)) {
    return piecesOf(element)
      .map((piece) => piece.text)
      .join("");
  }
  return element.ariaValueNow ?? undefined;
}

/** @param {string} id @returns {number[]} */
function selection(id) {
  const element = elementOf(id);
  const text = shownValue(element, roleOf(element)) ?? "";
  const range = getSelection()?.rangeCount ? getSelection()?.getRangeAt(0) : undefined;
  let units = [text.length, text.length];
  if (isField(element)) {
    units = [element.selectionStart ?? text.length, element.selectionEnd ?? text.length];
  } else if (range && element.contains(range.commonAncestorContainer)) {
    units = [
      unitsBefore(element, range.startContainer, range.startOffset),
      unitsBefore(element, range.endContainer, range.endOffset),
    ];
  }
  return units.map((end) => [...text.slice(0, end)].length);
}

/** @param {Element} editor @param {Node} node @param {number} offset */
function unitsBefore(editor, node, offset) {
  const place = new Range();
  place.setStart(node, offset);
  let units = 0;
  for (const piece of piecesOf(editor)) {
    if (place.comparePoint(piece.node, 0) > 0) break;
    const isInside = piece.node === node && !(piece.text === "\n" && piece.node.nodeValue !== "\n");
    units += isInside ? Math.min(offset, piece.text.length) : piece.text.length;
  }
  return units;
}

/** @param {Element} editor @param {number} units @returns {[Node, number]} */
function placeAfter(editor, units) {
  let left = units;
  for (const { text, node } of piecesOf(editor)) {
    const isBreak = text === "\n" && node.nodeValue !== "\n";
    if (!isBreak && left <= text.length) return [node, left];
    left -= text.length;
  }
  return [editor, editor.childNodes.length];
}

/**
 * Focuses a field and selects part of it. False if only keys can select there.
 * @param {string} id @param {"all" | "end" | "same" | number[]} part
 */
async function selectText(id, part) {
  const element = elementOf(id);
  const hasOffsets = isField(element) ? element.selectionStart !== null : element.isContentEditable;
  if (!hasOffsets && !isField(element) && !hasEditContext(element))
    throw new Refusal("denied", "it takes no typed text");
  if (!hasOffsets && Array.isArray(part)) throw new Refusal("denied", "it tells no selection; use `set`, or `key`");
  const wanted = part === "same" && hasOffsets ? selection(id) : part;
  await focusOn(id);
  if (hasOffsets) select(element, wanted);
  return hasOffsets;
}

/** @param {HTMLElement} element @param {string | number[]} wanted */
function select(element, wanted) {
  if (typeof wanted === "string") {
    if (isField(element)) element.select();
    else getSelection()?.selectAllChildren(element);
    if (wanted === "end") getSelection()?.modify("move", "forward", "documentboundary");
    return;
  }
  const characters = [...(shownValue(element, roleOf(element)) ?? "")];
  const [start, end] = wanted.map((count) => characters.slice(0, count).join("").length);
  if (isField(element)) element.setSelectionRange(start, end);
  else getSelection()?.setBaseAndExtent(...placeAfter(element, start), ...placeAfter(element, end));
}
