// Tells the wait loop of the next change.

/** @type {Promise<void> | undefined} */
let awaitedChange;

function nextChange() {
  awaitedChange ??= new Promise((resolve) => {
    const listening = new AbortController();
    const done = () => {
      observer.disconnect();
      listening.abort();
      awaitedChange = undefined;
      resolve();
    };
    const observer = new MutationObserver(done);
    observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
    for (const type of ["input", "focusin", "scroll", "transitionend"]) {
      addEventListener(type, done, { capture: true, signal: listening.signal });
    }
  });
  return awaitedChange;
}
