// What the labs add to the shared view: one action for each double click, typed values that are
// never clamped, and a grid in which adjacent trees are not cropped.

const DOUBLE_CLICK_MS = 250; // a slower second click on a toolbar button is taken as intended
const READOUT = ".widget-readout[contenteditable='true']";

// In the view, the first click may put another node's button under the pointer, so every repeat is
// dropped. In the toolbar, a fast second click is withheld, and replayed if a third click follows.
function createClickFilter() {
  let withheldButton = null;
  let lastClickTime = 0;
  return (event) => {
    const { target, detail: clickCount, timeStamp } = event;
    const button = target.closest(".jupyter-button");
    const shouldReplay = button && button === withheldButton && clickCount > 2;
    const isDoubleClick = clickCount === 2 && timeStamp - lastClickTime < DOUBLE_CLICK_MS;
    withheldButton = isDoubleClick ? button : null;
    lastClickTime = timeStamp;
    if (shouldReplay) button.click();
    const isRepeatInView = clickCount > 1 && target.closest("[data-action]");
    if (withheldButton || isRepeatInView) event.stopPropagation();
  };
}

// A stock slider clamps or truncates typed text. Such text goes to the kernel instead.
function forwardTypedValue(lab, model, { target, type, key }) {
  if (!target.matches(READOUT) || (type === "keydown" && key !== "Enter")) return;
  const handle = target.closest(".widget-slider").querySelector(".noUi-handle");
  const [min, max, value] = ["min", "max", "now"].map((name) =>
    Number(handle.getAttribute(`aria-value${name}`)),
  );
  const text = target.textContent.trim();
  if (/^\d+$/.test(text) && min <= Number(text) && Number(text) <= max) return;
  target.textContent = value;
  model.send({ index: [...lab.querySelectorAll(READOUT)].indexOf(target), text });
}

// Use as many columns as fit at `minScale`. The viewports choose their scale themselves.
function layOutTrees(lab, minScale) {
  const main = lab.querySelector(".dtv-main");
  const sizes = [...lab.querySelectorAll(".dtv-canvas > svg")].map((svg) => svg.viewBox.baseVal);
  if (!main?.clientWidth || !sizes.length) return;
  const widths = sizes.map((size) => size.width + 2);
  // A column is as wide as its widest tree.
  const getColumnWidths = (count) =>
    Array.from({ length: count }, (_, column) =>
      Math.max(...widths.filter((_, index) => index % count === column)),
    );
  const getScale = (count) => main.clientWidth / getColumnWidths(count).reduce((a, b) => a + b);
  let columnCount = sizes.length;
  while (columnCount > 1 && getScale(columnCount) < minScale) columnCount--;
  const columns = getColumnWidths(columnCount).map((width) => `minmax(0, ${width}fr)`);
  const minHeight = minScale * Math.max(...sizes.map((size) => size.height));
  main.style.setProperty("--dtv-columns", columns.join(" "));
  main.style.setProperty("--dtv-tree-height", `${sizes.length > 1 ? minHeight : 0}px`);
}

function attachListeners(lab, model, signal) {
  const options = { capture: true, signal };
  lab.addEventListener("click", createClickFilter(), options);
  for (const type of ["keydown", "blur"]) {
    lab.addEventListener(type, (event) => forwardTypedValue(lab, model, event), options);
  }
  const updateLayout = () => layOutTrees(lab, model.get("min_tree_scale"));
  const resizeObserver = new ResizeObserver(updateLayout);
  const mutationObserver = new MutationObserver(updateLayout);
  resizeObserver.observe(lab);
  mutationObserver.observe(lab, { subtree: true, childList: true, attributeFilter: ["viewBox"] });
  signal.onabort = () => [resizeObserver, mutationObserver].forEach((each) => each.disconnect());
}

function render({ model, el }) {
  const controller = new AbortController();
  // The element may be rendered before it is inserted into its lab.
  function attachWhenInserted() {
    const lab = el.closest(".dtv-lab");
    if (controller.signal.aborted) return;
    if (lab) attachListeners(lab, model, controller.signal);
    else requestAnimationFrame(attachWhenInserted);
  }
  attachWhenInserted();
  return () => controller.abort();
}

export default { render };
