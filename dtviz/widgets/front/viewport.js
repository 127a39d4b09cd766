// One tree diagram with panning, zooming, folding and selection, by mouse or keyboard.

const MAX_INITIAL_SCALE = 1.25;
const MARGIN = 24;
const MINIMAP_WIDTH = 90; // including its margins
const ROOT_ID = 0;

const createIcon = (path) =>
  `<svg viewBox="0 0 16 16" aria-hidden="true"><path d="${path}"/></svg>`;
const createToolButton = (name, content) =>
  `<button data-tool="${name}" data-title="${name}" data-label="${name}">${content}</button>`;
const clamp = (value, min, max) => Math.min(Math.max(value, min), max);

const PANE_TEMPLATE = `
  <div class="dtv-viewport" tabindex="0" role="application" data-label="viewport"
    data-lm-suppress-shortcuts><div class="dtv-canvas"></div></div>
  <div class="dtv-legend"></div>
  <svg class="dtv-minimap" aria-hidden="true"><path class="dtv-edges"/><path/><rect/></svg>
  <div class="dtv-toolbar">
    ${createToolButton("zoom_in", createIcon("M3 8h10M8 3v10"))}
    ${createToolButton("zoom_out", createIcon("M3 8h10"))}
    ${createToolButton("fit", createIcon("M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4"))}
    ${createToolButton("fold", createIcon("M4 2l4 4 4-4M4 14l4-4 4 4"))}
    ${createToolButton("fullscreen", createIcon("M9 2h5v5M14 2l-4.5 4.5M7 14H2V9M2 14l4.5-4.5"))}
    <details>
      <summary data-title="save">${createIcon("M8 2v8M4.5 7L8 10.5 11.5 7M3 14h10")}</summary>
      <div>${["svg", "png", "pdf"].map((format) => createToolButton(format, format)).join("")}</div>
    </details>
  </div>`;

class Viewport {
  x = 0;
  y = 0;
  scale = 1;
  cursorId = ROOT_ID;
  selectedId = null;
  mode = "auto"; // "fit" shows the whole tree, and "manual" follows a pan or a zoom

  constructor(element, labels, minScale, sendAction) {
    element.className = "dtv-tree-pane";
    element.innerHTML = PANE_TEMPLATE;
    applyLabels(element, labels);
    Object.assign(this, { element, minScale, sendAction });
    this.container = element.querySelector(".dtv-viewport");
    this.canvas = element.querySelector(".dtv-canvas");
    this.minimap = element.querySelector(".dtv-minimap");
    this.resizeObserver = new ResizeObserver(([{ contentRect }]) => {
      this.containerSize = contentRect.width ? contentRect : undefined;
      this.updateTransforms();
    });
    this.resizeObserver.observe(this.container);
    this.container.onpointerdown = (event) => this.handlePointerDown(event);
    this.minimap.onpointerdown = (event) => this.handleMinimapPointer(event);
    this.minimap.onpointermove = this.minimap.onpointerdown;
    this.container.onkeydown = (event) => this.handleKeydown(event);
    this.container.addEventListener("wheel", this.handleWheel.bind(this), { passive: false });
    element.querySelector(".dtv-toolbar").onclick = (event) =>
      this.runTool(event.target.closest("[data-tool]")?.dataset.tool);
  }

  findNode(id) {
    return this.canvas.querySelector(`g.node[data-id="${id}"]`);
  }

  // The bounding box of a node, in SVG user units.
  getBox(id) {
    const [x, y, width, height, parentId] = this.boxes[id];
    return { x, y, width, height, centerX: x + width / 2, parentId: Math.max(parentId, ROOT_ID) };
  }

  renderTree({ svg, boxes, legend, focus: focusId }) {
    setHtml(this.element.querySelector(".dtv-legend"), legend);
    if (svg === this.svg) return;
    // The node that was folded, or else the root, keeps its position on the screen.
    const anchorId = this.anchorId ?? ROOT_ID;
    const previousBox = this.mode === "manual" && anchorId in this.boxes && this.getBox(anchorId);
    setHtml(this.canvas, svg);
    const { width, height } = this.canvas.firstElementChild.viewBox.baseVal;
    Object.assign(this, { svg, boxes, focusId, width, height });
    if (previousBox && anchorId in boxes) {
      this.x += (previousBox.centerX - this.getBox(anchorId).centerX) * this.scale;
      this.y += (previousBox.y - this.getBox(anchorId).y) * this.scale;
    }
    this.drawMinimap();
    this.updateTransforms();
    this.anchorId = null;
  }

  selectNode(id) {
    const hasChanged = id !== this.selectedId;
    this.selectedId = id;
    if (hasChanged && id !== null) this.cursorId = id;
    if (!this.findNode(this.cursorId)) this.cursorId = ROOT_ID;
    this.moveClass("dtv-selected", id);
    this.moveClass("dtv-cursor", this.cursorId);
    if (hasChanged) this.revealNode(id);
  }

  // Make the node `id` the only one with `className`.
  moveClass(className, id) {
    this.canvas.querySelector(`.${className}`)?.classList.remove(className);
    this.findNode(id)?.classList.add(className);
  }

  // The largest scale at which the whole tree is visible.
  get fitScale() {
    return Math.min(this.containerSize.width / this.width, this.containerSize.height / this.height);
  }

  // Adjacent trees share one scale, so a change to one updates all.
  updateTransforms() {
    const viewports = [...(this.element.parentElement?.children ?? [])]
      .map((element) => element.viewport)
      .filter((viewport) => viewport?.containerSize && viewport.svg);
    const maxScale = viewports.length === 1 ? MAX_INITIAL_SCALE : 1;
    const sharedScale = Math.min(maxScale, ...viewports.map((viewport) => viewport.fitScale));
    for (const viewport of viewports) {
      // Only the "fit" mode goes below `minScale`.
      const fitScale = Math.min(viewport.fitScale, maxScale);
      viewport.setScale(viewport.mode === "fit" ? fitScale : Math.max(sharedScale, this.minScale));
      if (viewport !== this && viewport.mode === "manual") continue;
      viewport.revealNode(viewport.anchorId ?? viewport.selectedId ?? viewport.focusId);
    }
  }

  // Apply `scale` and center the tree, unless the user has panned or zoomed.
  setScale(scale) {
    const { width, height } = this.containerSize;
    if (this.mode !== "manual") {
      this.scale = scale;
      const freeWidth = width - this.width * this.scale;
      const rootCenteredX = width / 2 - this.getBox(ROOT_ID).centerX * this.scale;
      this.x = freeWidth >= -1 ? freeWidth / 2 : clamp(rootCenteredX, freeWidth, 0);
      // Aligned near the top, so that the root does not move when the depth changes.
      this.y = clamp((height - this.height * this.scale) / 2, 0, MARGIN);
    }
    this.panBy(0, 0);
  }

  panBy(deltaX, deltaY) {
    const { width, height } = this.containerSize;
    const [scaledWidth, scaledHeight] = [this.width * this.scale, this.height * this.scale];
    this.x = clamp(this.x + deltaX, 2 * MARGIN - scaledWidth, width - 2 * MARGIN);
    this.y = clamp(this.y + deltaY, 2 * MARGIN - scaledHeight, height - 2 * MARGIN);
    const [x, y] = [Math.round(this.x), Math.round(this.y)];
    this.canvas.style.transform = `translate(${x}px, ${y}px) scale(${this.scale})`;
    const overflow = Math.max(-x, -y, x + scaledWidth - width, y + scaledHeight - height);
    this.element.classList.toggle("dtv-overflows", overflow > MARGIN / 2);
    if (this.mode !== "manual") {
      // The minimap moves off the root, but not in "manual" mode, where it may be being dragged.
      const root = this.getBox(ROOT_ID);
      const rootRight = x + (root.x + root.width) * this.scale;
      this.minimap.classList.toggle("dtv-bottom-left", rootRight > width - MINIMAP_WIDTH);
    }
    for (const [name, value] of Object.entries({ x: -x, y: -y, width, height })) {
      this.minimap.lastChild.setAttribute(name, value / this.scale);
    }
  }

  // The minimap is visible while the tree overflows the viewport.
  drawMinimap() {
    const boxes = Object.keys(this.boxes).map((id) => this.getBox(id));
    const formatEdge = (box) => {
      const parent = this.getBox(box.parentId);
      return `M${box.centerX} ${box.y}L${parent.centerX} ${parent.y + parent.height}`;
    };
    const formatBox = ({ x, y, width, height }) => `M${x} ${y}h${width}v${height}h${-width}z`;
    const [edgePath, boxPath] = this.minimap.children;
    this.minimap.setAttribute("viewBox", `0 0 ${this.width} ${this.height}`);
    edgePath.setAttribute("d", boxes.slice(1).map(formatEdge).join(""));
    boxPath.setAttribute("d", boxes.map(formatBox).join(""));
  }

  handleMinimapPointer({ buttons, clientX, clientY }) {
    if (buttons !== 1) return;
    const screenToSvg = this.minimap.getScreenCTM().inverse();
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(screenToSvg);
    this.mode = "manual";
    this.x = this.containerSize.width / 2 - x * this.scale;
    this.y = this.containerSize.height / 2 - y * this.scale;
    this.panBy(0, 0);
  }

  // Pan so that the node `id` is inside the viewport.
  revealNode(id) {
    if (!this.containerSize || !this.findNode(id)) return;
    const box = this.getBox(id);
    const getOffset = (start, size, limit) =>
      start < 0 ? MARGIN - start : start + size > limit ? limit - MARGIN - start - size : 0;
    this.panBy(
      getOffset(this.x + box.x * this.scale, box.width * this.scale, this.containerSize.width),
      getOffset(this.y + box.y * this.scale, box.height * this.scale, this.containerSize.height),
    );
  }

  zoomBy(factor, x = this.containerSize.width / 2, y = this.containerSize.height / 2) {
    const ratio = clamp(this.scale * factor, Math.min(this.scale, 0.05), 4) / this.scale;
    this.mode = "manual";
    this.scale *= ratio;
    this.panBy((this.x - x) * (ratio - 1), (this.y - y) * (ratio - 1));
  }

  toggleFold(id) {
    if (!this.findNode(id)) return;
    this.anchorId = id;
    this.sendAction("fold", id);
  }

  runTool(name) {
    if (name === "zoom_in") this.zoomBy(1.25);
    else if (name === "zoom_out") this.zoomBy(0.8);
    else if (name === "fold") this.toggleFold(this.selectedId ?? this.cursorId);
    else if (name === "fit") {
      this.mode = this.mode === "fit" ? "auto" : "fit";
      this.updateTransforms();
    } else if (name === "fullscreen") {
      if (document.fullscreenElement) document.exitFullscreen();
      else this.element.closest(".dtv").requestFullscreen();
    } else if (name) {
      this.element.querySelector("details").open = false;
      this.sendAction("save", name);
    }
  }

  // The wheel alone scrolls the notebook. With Ctrl, which a pinch also sets, it zooms.
  handleWheel(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const { x, y } = this.container.getBoundingClientRect();
    const factor = Math.exp(-clamp(event.deltaY, -25, 25) / 120);
    this.zoomBy(factor, event.clientX - x, event.clientY - y);
  }

  // A drag of 4 pixels or more pans. Anything shorter is a click.
  handlePointerDown(downEvent) {
    if (downEvent.button !== 0) return;
    let lastEvent = downEvent;
    this.container.setPointerCapture(downEvent.pointerId);
    this.container.onpointermove = (event) => {
      const deltaX = event.clientX - lastEvent.clientX;
      const deltaY = event.clientY - lastEvent.clientY;
      if (lastEvent === downEvent && Math.hypot(deltaX, deltaY) < 4) return;
      lastEvent = event;
      this.mode = "manual";
      this.panBy(deltaX, deltaY);
    };
    this.container.onlostpointercapture = () => (this.container.onpointermove = null);
    this.container.onpointerup = () => {
      if (lastEvent !== downEvent) return;
      const node = downEvent.target.closest("g.node");
      const id = node && Number(node.dataset.id);
      if (downEvent.target.closest(".more")) this.toggleFold(id);
      else this.sendAction("select", id);
    };
  }

  handleKeydown(event) {
    const arrows = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
    const tools = { "+": "zoom_in", "=": "zoom_in", "-": "zoom_out", 0: "fit" };
    const direction = arrows[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (direction && event.shiftKey) {
      this.mode = "manual";
      this.panBy(-60 * direction[0], -60 * direction[1]);
    } else if (direction) {
      this.cursorId = this.findNeighbor(...direction) ?? this.cursorId;
      this.moveClass("dtv-cursor", this.cursorId);
      this.revealNode(this.cursorId);
    } else if (event.key === "Enter") this.sendAction("select", this.cursorId);
    else if (event.key === "Escape") this.sendAction("select", null);
    else if (event.key === " ") this.toggleFold(this.cursorId);
    else if (event.key in tools) this.runTool(tools[event.key]);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  // The id of the cursor's parent, its first child, or the adjacent node at its depth.
  findNeighbor(stepX, stepY) {
    const cursorBox = this.getBox(this.cursorId);
    if (stepY < 0) return cursorBox.parentId;
    const ids = Object.keys(this.boxes).map(Number);
    ids.sort((a, b) => this.getBox(a).x - this.getBox(b).x);
    if (stepY > 0) {
      return ids.find((id) => id !== ROOT_ID && this.getBox(id).parentId === this.cursorId);
    }
    const levelIds = ids.filter((id) => this.getBox(id).y === cursorBox.y);
    return levelIds[levelIds.indexOf(this.cursorId) + stepX];
  }
}
