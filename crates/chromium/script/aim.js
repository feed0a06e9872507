// Finds where the pointer reaches an element, and refuses one that it cannot reach.

/** Where in an element to try the pointer, as parts of its width and height. */
const SPOTS = [0.5, 0.15, 0.85].flatMap((down) => [0.5, 0.15, 0.85].map((across) => [across, down]));
const CONTROLS = "a[href], button, input, select, textarea, [role]:not([role=none], [role=presentation], [role=img])";
/** A page that is not painted has no frames to wait for. */
const LONGEST_FRAME_MS = 100;
/** Pixels. A smaller field is a hidden one that takes the keys for an editor. */
const SMALLEST_FIELD = 8;
/** What lies over a field is its placeholder or decoration, unless it is this many times as large. */
const OVERLAY_RATIO = 4;

/** @param {Spot} spot */
function elementAt([x, y]) {
  let element = document.elementFromPoint(x, y);
  for (;;) {
    const inner = element && shadowRootOf(element)?.elementFromPoint(x, y);
    if (!inner || inner === element) return (inner && slotAt(inner, [x, y])) ?? element;
    element = inner;
  }
}

/** A hit on a slotted text names its host, and not what it is drawn in. @param {Element} host @param {Spot} spot */
function slotAt(host, [x, y]) {
  const isHit = (/** @type {DOMRect} */ rect) => hasArea(overlap(boxOf(rect), [x - 1, y - 1, 2, 2]));
  const text = [...host.childNodes].find(
    (it) => it instanceof Text && [...rangeOver(it, it).getClientRects()].some(isHit),
  );
  return text && slotOf(text);
}

/**
 * Whether the pointer reaches the element there. A press must not land on another control inside it.
 * @param {Element} element @param {Spot} spot @param {boolean} presses
 */
function reaches(element, spot, presses) {
  const line = lineage(elementAt(spot));
  // A caption that lets the pointer through is pressed by what it lies in.
  const isCaption = !is(element, CONTROLS) && getComputedStyle(element).pointerEvents === "none";
  if (isCaption && lineage(element).includes(line[0])) return true;
  const level = line.indexOf(element);
  if (level < 0) return labelsOf(element).some((label) => label === line.find((it) => is(it, "label, a, button")));
  const isOther = (/** @type {Element} */ inner) =>
    is(inner, CONTROLS) && roleOf(inner) !== "cell" && tidy(contentText(inner)) !== tidy(contentText(element));
  return !presses || !line.slice(0, level).some(isOther);
}

/** An element may have no box of its own. @param {Element} element */
function contentOf(element) {
  const { firstChild, lastChild } = element;
  return firstChild && lastChild && !hasArea(boxOf(element.getBoundingClientRect()))
    ? [rangeOver(firstChild, lastChild)]
    : [];
}

/** @param {Node} node @returns {Spot[]} */
function spotsOf(node) {
  const parts = node instanceof Element ? [node, ...labelsOf(node), ...contentOf(node)] : [rangeOver(node, node)];
  const rects = parts.flatMap((part) => [...part.getClientRects()].map(boxOf));
  const boxes = node === document.documentElement ? [viewport()] : rects.map((box) => overlap(box, viewport()));
  return boxes.filter(hasArea).flatMap(([x, y, width, height]) => {
    // In a tree item, only the first line is the item's own.
    const shares = [...SPOTS, [0.5, Math.min(8 / height, 0.5)]];
    return shares.map(([across, down]) => /** @type {Spot} */ ([x + width * across, y + height * down]));
  });
}

/** Input is routed by what was last painted. @param {string} id */
async function reveal(id) {
  const element = elementOf(id);
  (standInFor(element) ?? element).scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  await painted();
}

function painted() {
  return new Promise((resolve) => {
    requestAnimationFrame(() => requestAnimationFrame(() => resolve(null)));
    setTimeout(resolve, LONGEST_FRAME_MS);
  });
}

/** @param {Spot | undefined} spot */
function covered(spot) {
  const cover = spot && elementAt(spot);
  if (!cover) return new Refusal("denied", "it has no place in the page that the pointer can reach");
  const what = `<${cover.localName}> ${JSON.stringify(cut(tidy(contentText(cover)), 60))}`;
  return new Refusal("denied", `it is covered by ${what}; close that first, or aim at it`);
}

/** @param {string} id @param {boolean} presses @returns {Promise<Spot | undefined>} */
async function freeSpot(id, presses) {
  const find = () => spotsOf(nodeOf(id)).find((spot) => reaches(elementOf(id), spot, presses));
  return find() ?? (await reveal(id).then(find));
}

/** @param {string} id @param {boolean} presses */
async function aim(id, presses) {
  if (presses) refusePicker(elementOf(id));
  const spot = await freeSpot(id, presses);
  if (!spot) throw covered(spotsOf(nodeOf(id))[0]);
  return spot;
}

/** For a step that needs no pointer, which a person could still not take. @param {string} id */
async function refuseOverlay(id) {
  const element = elementOf(id);
  const own = element.getBoundingClientRect();
  if (element === focusedElement() || Math.min(own.width, own.height) < SMALLEST_FIELD) return;
  if (await freeSpot(id, false)) return;
  const [spot, around] = [spotsOf(element)[0], lineage(element)];
  const isOverlay = (/** @type {Element} */ cover) => {
    const { width, height } = cover.getBoundingClientRect();
    return getComputedStyle(cover).position === "fixed" || width * height > OVERLAY_RATIO * own.width * own.height;
  };
  const covers = spot ? lineage(elementAt(spot)).filter((cover) => !around.includes(cover)) : [];
  if (covers.some(isOverlay)) throw covered(spot);
}

/** The browser would open a window of its own, above the person's. @param {Element} target */
function refusePicker(target) {
  const element = target instanceof HTMLLabelElement ? (target.control ?? target) : target;
  if (is(element, "input[type=color]")) throw new Refusal("denied", "use `set` on it");
  if (element instanceof HTMLSelectElement && roleOf(element) === "combobox") {
    throw new Refusal("denied", "use `select` with an `option`");
  }
}

/** For a position that the agent chose. @param {string} id @param {Spot} spot @param {boolean} presses */
function confirmAim(id, spot, presses) {
  if (presses) refusePicker(elementOf(id));
  if (!reaches(elementOf(id), spot, presses)) throw covered(spot);
}

/** From a spot in this document to the same one in a frame. @param {string} id @param {Spot} spot */
function enterFrame(id, spot) {
  confirmAim(id, spot, false);
  return mapped(frameMatrix(elementOf(id)).inverse(), spot);
}

/** The other way. @param {string} id @param {Spot} inside */
function leaveFrame(id, inside) {
  const spot = mapped(frameMatrix(elementOf(id)), inside);
  confirmAim(id, spot, false);
  return spot;
}
