// Prepares the page for trusted input, watches it arrive, and sets what no input can reach in the background.

const PICKED_TYPES = ["range", "color", "date", "datetime-local", "month", "time", "week"];
const TIME_FORMATS = "2025-12-31, 2025-12-31T23:59, 2025-12, 2025-W52 or 23:59";
const PRESS_EVENTS = "pointerdown mousedown pointerup mouseup click auxclick dblclick contextmenu".split(" ");
/** For a gesture whose end we are never told of. */
const LONGEST_GESTURE_MS = 3000;

/** @param {string} id */
async function focusOn(id) {
  const element = elementOf(id);
  await refuseOverlay(id);
  element.focus();
  const focused = focusedElement();
  // The page may have passed the focus on, even to a password field.
  if (!focused || !lineage(focused).includes(element) || isPassword(focused)) {
    throw new Refusal("denied", "it does not take the focus; click it instead");
  }
}

/** @param {string} id @param {boolean} opens Whether the key opens a picker. */
async function prepareKey(id, opens) {
  const element = elementOf(id);
  // Its page would have told which of its elements has the focus, had it been read.
  if (is(element, FRAMES)) throw new Refusal("denied", "the focus is in a frame, maybe in a password; give a `target`");
  if (opens) refusePicker(element);
  if (element !== focusedElement()) await focusOn(id);
}

/** How its value or choice is changed. @param {string} id */
function kindOf(id) {
  const element = elementOf(id);
  if (element instanceof HTMLInputElement && element.type === "file") return "file";
  const isPicked = element instanceof HTMLInputElement && PICKED_TYPES.includes(element.type);
  return isPicked || element instanceof HTMLOptionElement ? "assigned" : "operated";
}

/** Frameworks watch the setter in the page's own world, so they see this as the person's change. */
async function assign(/** @type {string} */ id, /** @type {string} */ value) {
  const element = elementOf(id);
  const control = element.closest("select, input");
  if (!control) throw new Refusal("denied", "it is only a suggestion; `set` its field");
  await refuseOverlay(idOf(control));
  if (control instanceof HTMLSelectElement && element instanceof HTMLOptionElement) {
    control.selectedIndex = element.index;
  } else if (control instanceof HTMLInputElement) {
    refuseMalformed(control, value);
    control.value = value;
  }
  for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}

/** An input drops its value when it is given one that it cannot read. @param {HTMLInputElement} input @param {string} value */
function refuseMalformed({ type }, value) {
  const trial = Object.assign(document.createElement("input"), { type, value });
  if (type === "color" ? !/^#[0-9a-f]{6}$/i.test(value) : value !== "" && trial.value === "") {
    throw new Refusal("denied", `a ${type} input takes a value such as ${type === "color" ? "#ff8800" : TIME_FORMATS}`);
  }
}

/** What is watched while our input is on its way. @type {{ listening: AbortController, miss?: Refusal, dragStart?: Event }} */
let gesture = { listening: new AbortController() };

/** @param {string} id @param {boolean} presses Whether the pointer must press that element. */
function beginGesture(id, presses) {
  gesture.listening.abort();
  const [element, listening] = [elementOf(id), new AbortController()];
  [gesture, chooser] = [{ listening }, undefined];
  setTimeout(() => listening.abort(), LONGEST_GESTURE_MS);
  const options = { capture: true, signal: listening.signal };
  if (presses) cancelStrayPress(element, options);
  addEventListener("contextmenu", (event) => holdBackMenu(event, listening.signal), options);
  addEventListener("dragstart", (event) => (gesture.dragStart = event), options);
}

/** The page may move or cover the element between our aim and our press. @param {Element} element @param {AddEventListenerOptions} options */
function cancelStrayPress(element, options) {
  let isJudged = false;
  const judge = (/** @type {Event} */ event) => {
    if (!event.isTrusted || !(event instanceof MouseEvent)) return;
    const spot = /** @type {Spot} */ ([event.clientX, event.clientY]);
    if (!isJudged && !reaches(element, spot, true)) gesture.miss = covered(spot);
    isJudged = true;
    if (!gesture.miss) return;
    event.stopImmediatePropagation();
    event.preventDefault();
  };
  for (const type of PRESS_EVENTS) addEventListener(type, judge, options);
}

/** The browser's own menu would open above the person's window. The page's handlers run first. */
function holdBackMenu(/** @type {Event} */ event, /** @type {AbortSignal} */ signal) {
  for (const target of event.composedPath()) {
    const ifLast = () => (event.cancelBubble || target === window) && event.preventDefault();
    target.addEventListener(event.type, ifLast, { signal });
  }
}

function hasDragStarted() {
  return gesture.dragStart !== undefined && !gesture.dragStart.defaultPrevented;
}

/** Refuses if the press was cancelled. */
function endGesture() {
  gesture.listening.abort();
  if (gesture.miss) throw gesture.miss;
}
