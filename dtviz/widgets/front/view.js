// Renders each trait of the view and reports user input. All state and all text come from Python.

const UPLOAD_CHUNK_BYTES = 4 * 2 ** 20;
const VIEW_TEMPLATE = `
  <div class="dtv-charts"></div>
  <div class="dtv-summary">
    <div class="dtv-stats" aria-live="polite"></div>
    <div class="dtv-notes"></div>
    <div class="dtv-tabs"></div>
  </div>
  <div class="dtv-busy" data-text="busy"></div>
  <div class="dtv-error">
    <div role="alert"></div><button data-action="dismiss" data-text="dismiss"></button>
  </div>
  <div class="dtv-body">
    <div class="dtv-main"></div>
    <div class="dtv-panel" tabindex="0"></div>
  </div>
  <div class="dtv-code">
    <code></code><button data-text="copy" data-title="copy_title"></button>
  </div>`;

function handleControlKeydown(event) {
  const { target, key } = event;
  if (!target.closest?.(".dtv-controls")) return;
  // JupyterLab must not treat a dropdown's arrows and letters as shortcuts, but keeps Ctrl+S.
  const isShortcut = event.ctrlKey || event.metaKey || (event.shiftKey && key === "Enter");
  target.toggleAttribute("data-lm-suppress-shortcuts", !isShortcut);
  // In ipywidgets' slider, End goes to the initial maximum and not the current one.
  const slider = key === "End" && target.closest(".noUi-target:not([disabled])")?.noUiSlider;
  if (!slider) return;
  slider.set(Number.MAX_SAFE_INTEGER);
  event.preventDefault();
  event.stopPropagation();
}
addEventListener("keydown", handleControlKeydown, { capture: true });

// Fill in the translations that the data-text, data-title and data-label attributes refer to.
function applyLabels(root, labels) {
  for (const element of root.querySelectorAll("[data-text], [data-title], [data-label]")) {
    const { text, title, label } = element.dataset;
    if (text) element.textContent = labels[text];
    if (title) element.title = labels[title];
    if (label) element.ariaLabel = labels[label];
  }
}

// Update `current` to equal `next`. Equal nodes are kept, so their text is not laid out again.
function patchNode(current, next) {
  if (current.isEqualNode(next)) return;
  // A form control has state that its attributes do not reflect.
  const isReusable = current.nodeName === next.nodeName && current.matches?.(":not(input, select)");
  if (!isReusable) return current.replaceWith(next);
  for (const name of new Set([...current.getAttributeNames(), ...next.getAttributeNames()])) {
    const value = next.getAttribute(name);
    if (value === null) current.removeAttribute(name);
    else if (value !== current.getAttribute(name)) current.setAttribute(name, value);
  }
  patchChildren(current, next);
}

function patchChildren(current, next) {
  const [currentChildren, nextChildren] = [[...current.childNodes], [...next.childNodes]];
  nextChildren.forEach((child, index) => {
    if (currentChildren[index]) patchNode(currentChildren[index], child);
    else current.append(child);
  });
  currentChildren.slice(nextChildren.length).forEach((child) => child.remove());
}

// Replace the content of `element`, and restore the keyboard focus.
function setHtml(element, html) {
  if (element.renderedHtml === html) return;
  const findControls = () => [...element.querySelectorAll("[data-action]")];
  const focusedIndex = findControls().indexOf(document.activeElement);
  const next = document.createElement("div");
  next.innerHTML = element.renderedHtml = html;
  patchChildren(element, next);
  findControls()[focusedIndex]?.focus({ preventScroll: true });
}

function downloadFile(fileName, bytes) {
  const href = URL.createObjectURL(new Blob([bytes]));
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// Send a file in chunks. For an empty or oversized file, send only the size: Python rejects it.
async function uploadFile(model, input) {
  const [file] = input.files;
  if (!file) return;
  const { name, size } = file;
  const isValidSize = size > 0 && size <= Number(input.dataset.limit);
  const { action } = input.dataset;
  if (!isValidSize) model.send({ action, value: { name, size, start: 0 } });
  for (let start = 0; isValidSize && start < size; start += UPLOAD_CHUNK_BYTES) {
    const bytes = await file.slice(start, start + UPLOAD_CHUNK_BYTES).arrayBuffer();
    model.send({ action, value: { name, size, start } }, undefined, [bytes]);
  }
  input.value = ""; // otherwise selecting the same file again fires no change event
}

function render({ model, el }) {
  const labels = model.get("labels");
  el.innerHTML = VIEW_TEMPLATE;
  applyLabels(el, labels);
  const getSection = (name) => el.querySelector(`.dtv-${name}`);
  const main = getSection("main");
  const [codeLine, copyButton] = getSection("code").children;
  let isDownloadPending = false; // a widget can have several views; only the requester downloads

  function sendAction(action, value, paneIndex = 0) {
    isDownloadPending ||= action === "save";
    model.send({ action, value, pane_index: paneIndex });
  }

  function removeItem(element) {
    element.viewport?.resizeObserver.disconnect();
    element.remove();
  }

  function renderSelection() {
    const [paneIndex, nodeId] = model.get("selected");
    [...main.children].forEach(({ viewport }, index) =>
      viewport?.selectNode(index === paneIndex ? nodeId : null),
    );
  }

  function renderMain(items) {
    items.forEach((item, index) => {
      let element = main.children[index];
      if (!element || "svg" in item !== "viewport" in element) {
        if (element) removeItem(element);
        element = main.insertBefore(document.createElement("div"), main.children[index] ?? null);
        element.className = "dtv-page";
        const sendPaneAction = (action, value) => sendAction(action, value, index);
        if ("svg" in item) {
          element.viewport = new Viewport(element, labels, model.get("min_scale"), sendPaneAction);
        }
      }
      if (element.viewport) element.viewport.renderTree(item);
      else setHtml(element, item.html);
    });
    [...main.children].slice(items.length).forEach(removeItem);
    renderSelection();
  }

  const renderers = {
    main: renderMain,
    selected: renderSelection,
    error: (message) => (getSection("error").firstElementChild.textContent = message),
    busy: (isBusy) => getSection("busy").classList.toggle("dtv-active", isBusy),
    code: (code) => (codeLine.textContent = code.split("\n").at(-1)),
  };
  for (const name of ["charts", "stats", "notes", "tabs", "panel"]) {
    renderers[name] = (html) => setHtml(getSection(name), html);
  }
  for (const [name, renderTrait] of Object.entries(renderers)) {
    model.on(`change:${name}`, () => renderTrait(model.get(name)));
    renderTrait(model.get(name));
  }

  model.on("msg:custom", (message, [bytes]) => {
    if (isDownloadPending) downloadFile(message.download, bytes);
    isDownloadPending = false;
  });
  el.onclick = ({ target }) => {
    const control = target.closest("[data-action]:not(select, input)");
    if (control) sendAction(control.dataset.action, control.getAttribute("value"));
  };
  el.onchange = ({ target }) => {
    if (target.type === "file") return uploadFile(model, target);
    sendAction(target.dataset.action, target.type === "checkbox" ? target.checked : target.value);
  };
  // Otherwise JupyterLab treats Enter and the arrow keys as its own shortcuts.
  for (const name of ["summary", "error", "body", "code"]) {
    getSection(name).dataset.lmSuppressShortcuts = "";
  }
  copyButton.onclick = async () => {
    // The clipboard API exists only in a secure context (HTTPS or localhost).
    if (!navigator.clipboard) return getSelection().selectAllChildren(codeLine);
    await navigator.clipboard.writeText(model.get("code"));
    copyButton.textContent = labels.copied;
    setTimeout(() => (copyButton.textContent = labels.copy), 1500);
  };
  return () => [...main.children].forEach(removeItem);
}

export default { render };
