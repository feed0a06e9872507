// Places and areas, in the pixels of this document's viewport.

/** @typedef {[x: number, y: number, width: number, height: number]} Box */
/** @typedef {[x: number, y: number]} Spot */

/** @param {DOMRect} rect @returns {Box} */
function boxOf(rect) {
  return [rect.x, rect.y, rect.width, rect.height];
}

/** Without the scroll bars. @returns {Box} */
function viewport() {
  return [0, 0, visualViewport?.width ?? innerWidth, visualViewport?.height ?? innerHeight];
}

/** Takes a spot in a frame's own page to this one, through every CSS transform. @param {HTMLElement} frame */
function frameMatrix(frame) {
  const whole = lineage(frame).reduceRight((outer, element) => outer.multiply(transformOf(element)), new DOMMatrix());
  const [outline, style] = [frame.getBoundingClientRect(), getComputedStyle(frame)];
  const left = frame.clientLeft + parseFloat(style.paddingLeft);
  const top = frame.clientTop + parseFloat(style.paddingTop);
  // However it is turned, its middle is that of its outline.
  return new DOMMatrix([
    whole.a,
    whole.b,
    whole.c,
    whole.d,
    outline.x + outline.width / 2,
    outline.y + outline.height / 2,
  ])
    .scale(frame.currentCSSZoom ?? 1)
    .translate(left - frame.offsetWidth / 2, top - frame.offsetHeight / 2);
}

/** @param {Element} element */
function transformOf(element) {
  const { rotate, scale, transform } = getComputedStyle(element);
  const [across, down = across] = scale === "none" ? [1] : scale.split(" ").map(Number);
  const degrees = /^\S+deg$/.test(rotate) ? parseFloat(rotate) : 0;
  return new DOMMatrix().rotate(degrees).scale(across, down).multiply(new DOMMatrix(transform));
}

/** @param {DOMMatrix} matrix @param {Spot} spot @returns {Spot} */
function mapped(matrix, [x, y]) {
  const point = matrix.transformPoint({ x, y });
  return [point.x, point.y];
}

/** Where a frame's own page lies. @param {HTMLElement} frame @returns {Box} */
function contentBox(frame) {
  const [matrix, style] = [frameMatrix(frame), getComputedStyle(frame)];
  const width = frame.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight);
  const height = frame.clientHeight - parseFloat(style.paddingTop) - parseFloat(style.paddingBottom);
  const corners = [0, width].flatMap((x) => [0, height].map((y) => matrix.transformPoint({ x, y })));
  return boxOf(new DOMQuad(...corners).getBounds());
}

/** @param {Node} first @param {Node} last */
function rangeOver(first, last) {
  const range = new Range();
  range.setStartBefore(first);
  range.setEndAfter(last);
  return range;
}

/** It has no area if they do not meet. @param {Box} one @param {Box} other @returns {Box} */
function overlap(one, other) {
  const [x, y] = [Math.max(one[0], other[0]), Math.max(one[1], other[1])];
  const right = Math.min(one[0] + one[2], other[0] + other[2]);
  return [x, y, right - x, Math.min(one[1] + one[3], other[1] + other[3]) - y];
}

/** @param {Box} box */
function hasArea(box) {
  return box[2] > 0 && box[3] > 0;
}

/** @param {Box} box @returns {Spot} */
function middleOf([x, y, width, height]) {
  return [x + width / 2, y + height / 2];
}

/** The browser window in screen units, and the page in its own. */
function geometry() {
  return {
    window: [screenX, screenY, outerWidth, outerHeight],
    page: [innerWidth, innerHeight],
    scale: devicePixelRatio,
    isVisible: document.visibilityState === "visible",
  };
}
