// File inputs, and the chooser that a page opens for a hidden one.

/** The paths that we gave, since a page is told only the files' names. @type {WeakMap<File, string>} */
const filePaths = new WeakMap();
/**
 * The input whose chooser was held back, with the files that the page has received through it. Pages empty such an
 * input as soon as they have read it.
 * @type {{ input: HTMLInputElement, received: File[] } | undefined}
 */
let chooser;

/** @param {HTMLInputElement} input */
function adoptChooser(input) {
  const opened = { input, received: /** @type {File[]} */ ([]) };
  chooser = opened;
  const note = () => {
    if (input.files?.length) opened.received = [...input.files];
  };
  input.addEventListener("input", note, { capture: true, once: true });
}

/** @param {HTMLInputElement} input */
function filesOf(input) {
  return input === chooser?.input && !input.files?.length ? chooser.received : [...(input.files ?? [])];
}

/** @param {HTMLInputElement} input */
function chosenFiles(input) {
  return filesOf(input)
    .map((file) => filePaths.get(file) ?? file.name)
    .join("\n");
}

/** @param {string} id @param {string[]} paths */
function notePaths(id, paths) {
  for (const [index, file] of filesOf(/** @type {HTMLInputElement} */ (elementOf(id))).entries()) {
    if (paths[index]?.endsWith(file.name)) filePaths.set(file, paths[index]);
  }
}
