// Draws the data of views/graph.py with vis-network, as a Streamlit component or in an exported page.
// Labels reach the page only as canvas text or textContent.

const INK = "#1f242b";
const HIGHLIGHT = "#d55e00";
const FONT = "'Source Sans', system-ui, sans-serif";

function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

function library() {
  window.visLoaded ??= window.vis
    ? Promise.resolve()
    : new Promise((onload) => document.head.append(element("script", { src: "mindmerge/vis-network.js", onload })));
  return window.visLoaded;
}

// Long text is first made smaller, then narrower, and only then cut.
function writeFitted(context, text, x, y, room, size, weight = 400) {
  const width = () => context.measureText(text).width;
  for (const smaller of [0, 1]) {
    context.font = `${weight} ${size - smaller}px ${FONT}`;
    if (width() <= room) break;
  }
  for (let letters = [...text]; width() > 1.4 * room && letters.pop(); ) text = `${letters.join("")}…`;
  context.fillText(text, x, y, room);
}

function curveOf({ path, head }) {
  const curve = new Path2D();
  curve.moveTo(...path[0]);
  for (let point = 1; point + 3 < path.length; point += 3) curve.bezierCurveTo(...path.slice(point, point + 3).flat());
  if (!head) curve.lineTo(...path.at(-1));
  return curve;
}

function drawArc(context, arc, colour, emphasis) {
  context.save();
  context.strokeStyle = context.fillStyle = arc.tint ?? colour;
  context.globalAlpha = emphasis < 0 ? 0.25 : emphasis > 0 || arc.tint ? 1 : 0.62;
  context.lineWidth = arc.width + (emphasis > 0 ? 0.8 : arc.tint ? 0.5 : 0);
  context.setLineDash(arc.dashes);
  context.stroke(arc.curve);
  if (arc.head) {
    const [[x, y], [tipX, tipY]] = arc.path.slice(-2);
    const spread = (3 + arc.width * 0.7) / Math.hypot(tipX - x, tipY - y);
    const [dx, dy] = [(tipY - y) * spread, (x - tipX) * spread];
    context.fill(new Path2D(`M${tipX} ${tipY}L${x + dx} ${y + dy}L${x - dx} ${y - dy}Z`));
  }
  context.restore();
}

// The arcs of what is under the pointer, or else of what is selected, stand out from the rest.
function drawArcs(context, view) {
  const focus = view.pointed ?? view.data.selected;
  view.colour = getComputedStyle(view.canvas).color;
  for (const arc of view.arcs) {
    drawArc(context, arc, view.colour, focus == null ? 0 : [arc.id, arc.from, arc.to].includes(focus) ? 1 : -1);
  }
}

const probe = document.createElement("canvas").getContext("2d");

function thingAt(view, point) {
  const { x, y } = view.network.DOMtoCanvas(point);
  const arcWithin = (reach) => {
    probe.lineWidth = reach / view.network.getScale();
    return view.arcs.find((arc) => probe.isPointInStroke(arc.curve, x, y))?.id;
  };
  return view.network.getNodeAt(point) ?? arcWithin(4) ?? arcWithin(14);
}

function drawNode(context, node, x, y, [width, height], isSelected, textColour) {
  const [left, top] = [x - width / 2, y - height / 2];
  context.save();
  context.beginPath();
  context.roundRect(left, top, width, height, 6);
  context.fillStyle = node.fill;
  context.fill();
  context.lineWidth = isSelected ? 4 : node.caption ? 2.5 : 1;
  context.strokeStyle = isSelected ? HIGHLIGHT : node.caption ? textColour : "#8a8f98";
  context.stroke();
  Object.assign(context, { fillStyle: INK, textAlign: "center", textBaseline: "middle" });
  const hasFoot = node.bars.length > 0 || node.caption;
  writeFitted(context, `${node.sign} ${node.label}`, x, hasFoot ? top + 11 : y + 1, width - 8, 14, 600);
  if (node.caption) {
    writeFitted(context, node.caption, x, top + height - 9, width - 8, 13);
  } else {
    const step = (width - 16) / node.bars.length;
    node.bars.forEach((chance, state) => {
      const bar = (share) => context.fillRect(left + 9 + state * step, top + height - 3, step - 2, -13 * share);
      context.fillStyle = "#ffffff90";
      bar(1);
      context.fillStyle = "#33404d";
      bar(chance);
    });
  }
  context.restore();
}

function legend({ kinds, styles }) {
  const swatches = kinds.map(([name, sign, fill]) =>
    element("span", {}, element("i", { style: `background:${fill}` }, sign), name));
  const lines = styles.map(([name, dashes, tint]) => {
    const stroke = `stroke="${tint ?? "currentColor"}" stroke-width="2.5" stroke-dasharray="${dashes}"`;
    const sample = element("span", { innerHTML: `<svg width="28" height="6"><path d="M0 3h28" ${stroke}/></svg>` });
    return element("span", {}, sample, name);
  });
  return [...swatches, ...lines];
}

function createView(parent) {
  const view = { nodes: new vis.DataSet(), arcs: [], key: element("div", { className: "mm-legend" }) };
  view.canvas = element("div", { className: "mm-canvas", role: "img" });
  view.fit = () => {
    if (!view.data || !view.canvas.clientWidth) return;
    const { nodes, size } = view.data;
    const span = (axis) => [Math.min, Math.max].map((end) => end(...nodes.map((node) => node[axis])));
    const [[left, right], [top, bottom]] = [span("x"), span("y")];
    const across = view.canvas.clientWidth / (right - left + size[0] + 24);
    const down = view.canvas.clientHeight / (bottom - top + size[1] + 24);
    view.network.moveTo({ position: { x: (left + right) / 2, y: (top + bottom) / 2 }, scale: Math.min(across, down, 1.25) });
  };
  const fit = element("button", { type: "button", onclick: view.fit }, "Fit");
  // The button is beside the legend, where it can cover no node.
  parent.append(element("div", { className: "mm-graph" }, view.canvas), element("div", { className: "mm-foot" }, view.key, fit));
  const ctxRenderer = ({ ctx, id, x, y }) => ({
    drawNode: () => drawNode(ctx, view.nodes.get(id), x, y, view.data.size, view.data.selected === id, view.colour),
    nodeDimensions: { width: view.data.size[0], height: view.data.size[1] },
  });
  view.network = new vis.Network(view.canvas, { nodes: view.nodes }, {
    physics: false,
    layout: { improvedLayout: false },
    interaction: { dragNodes: false, zoomSpeed: 0.6 },
    nodes: { shape: "custom", ctxRenderer },
  });
  // vis-network's own arcs can't go around nodes, so they are drawn here.
  view.network.on("beforeDrawing", (context) => view.data && drawArcs(context, view));
  view.network.on("click", ({ pointer }) => view.onClick?.(thingAt(view, pointer.DOM) ?? "nothing"));
  view.network.on("dragEnd", () => (view.isMoved = true));
  view.network.on("zoom", () => (view.isMoved = true));
  view.network.on("resize", () => view.isMoved || requestAnimationFrame(view.fit));
  const point = (thing) => {
    if (thing === view.pointed) return;
    view.pointed = thing;
    view.canvas.title = view.data.nodes[thing]?.hover ?? "";
    view.canvas.style.cursor = thing == null ? "" : "pointer";
    view.network.redraw();
  };
  view.canvas.onmousemove = ({ offsetX, offsetY }) => point(thingAt(view, { x: offsetX, y: offsetY }));
  view.canvas.onmouseleave = () => point(undefined);
  // The theme can change without new data. A transition of the colour reports that.
  view.canvas.ontransitionend = () => view.network.redraw();
  view.canvas.view = view;
  return view;
}

function update(view, data) {
  const places = JSON.stringify(data.nodes.map(({ name, x, y }) => [name, x, y]));
  const [isNew, wasSelected] = [places !== view.places, view.data?.selected];
  Object.assign(view, { data, places, arcs: data.edges.map((arc) => ({ ...arc, curve: curveOf(arc) })) });
  if (isNew) view.nodes.clear();
  view.nodes.update(data.nodes);
  view.canvas.ariaLabel = `A graph of ${data.nodes.length} variables and ${data.edges.length} arcs`;
  view.key.replaceChildren(...legend(data));
  if (isNew) {
    view.isMoved = false;
    view.fit();
  } else if (Number.isInteger(data.selected) && data.selected !== wasSelected) {
    bringIntoView(view, data.selected);
  }
}

function bringIntoView(view, id) {
  const { x, y } = view.network.canvasToDOM(view.network.getPosition(id));
  const isInside = x > 0 && y > 0 && x < view.canvas.clientWidth && y < view.canvas.clientHeight;
  if (!isInside || view.network.getScale() < 0.55) view.network.focus(id, { scale: 1, animation: { duration: 250 } });
}

export default function render({ parentElement, data, setTriggerValue }) {
  library().then(() => {
    const view = parentElement.querySelector(".mm-canvas")?.view ?? createView(parentElement);
    view.onClick = setTriggerValue && ((id) => setTriggerValue("clicked", id));
    update(view, data);
  });
}
