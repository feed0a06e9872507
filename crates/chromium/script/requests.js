// All that the program can ask. Arguments arrive as values, and are never part of a script.

/** @type {Record<string, Function>} */
const REQUESTS = {
  aim,
  assign,
  beginGesture,
  confirmAim,
  endGesture,
  enterFrame,
  entryOf,
  focusOn,
  geometry,
  hasDragStarted,
  items,
  kindOf,
  leaveFrame,
  nextChange,
  notePaths,
  painted,
  prepareKey,
  refuseOverlay,
  reveal,
  rootId: () => idOf(document.documentElement),
  selectText,
  selection,
  tree,
};

/** One string crosses the protocol faster than an object does. @param {string} name @param {unknown[]} args */
async function answer(name, args) {
  try {
    return JSON.stringify({ done: (await REQUESTS[name](...args)) ?? null });
  } catch (error) {
    if (error instanceof Refusal) return JSON.stringify({ [error.kind]: error.message });
    throw error;
  }
}

// An element's id would hide a global of the same name.
Object.assign(globalThis, {
  [Symbol.for("quiethand")]: { answer, elementOf, takeLikelyHosts, adoptRoot, adoptChooser },
});
