// Points on a canvas, to zoom, drag, pinch and click. They come in the unit square.

import { element } from "./dom.js";

const MARGIN = 34, REACH = 14, MOST_ZOOM = 200, LONGEST_TITLE = 30;
// Titles are written once no more than this many points are in sight for each million pixels.
const TITLED_DENSITY = 260;

// Steps of the golden angle keep any number of hues apart.
export const colour = (group) => `oklch(${[0.6, 0.72, 0.66][group % 3]} 0.15 ${262 + 137.5 * group})`;

const darkMode = matchMedia("(prefers-color-scheme: dark)");
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];

export class Plot {
  #scene; #listeners; #canvas; #labels; #bounds;
  #view = { scale: 1, x: 0.5, y: 0.5 };
  #pointers = new Map();
  #dragged = 0;
  #pointed = null;
  #frame;

  /** `scene` has the points, the groups' labels, the hits or null, and the chosen group or null. */
  constructor(scene, zoom, listeners) {
    const lit = new Set(scene.hits?.map((hit) => hit.id));
    this.#scene = { ...scene, points: scene.points.filter((point) => !lit.has(point.id)) };
    this.#listeners = listeners;
    this.#labels = [...Map.groupBy(scene.points, (point) => point.group)]
      .sort(([, one], [, other]) => other.length - one.length)
      .map(([group, members]) => {
        // A label would hide much of a small group, so it goes above.
        const isSmall = members.length < 80, heights = members.map((p) => p.y);
        return { group, x: median(members.map((p) => p.x)), y: isSmall ? Math.min(...heights) : median(heights), lift: isSmall ? 18 : 0 };
      });
    this.#bounds = ["x", "y"].map((axis) => scene.points.reduce((most, p) => Math.max(most, 2 * Math.abs(p[axis] - 0.5)), 0.5));
    const [scale, x, y] = (zoom ?? "").split("_").map(Number);
    if ([scale, x, y].every(Number.isFinite)) this.#view = { scale: clamp(scale, 1, MOST_ZOOM), x, y };

    this.#canvas = element("canvas", {
      tabindex: 0,
      role: "img",
      "data-key": "plot",
      "aria-label": "Map. Arrow keys move it; plus and minus zoom. Its documents are listed beside it.",
      onkeydown: (event) => this.#onKey(event),
      onwheel: (event) => this.#onWheel(event),
      onpointerdown: (event) => this.#onPress(event),
      onpointermove: (event) => this.#onMove(event),
      onpointerup: (event) => this.#pointers.delete(event.pointerId),
      onpointercancel: (event) => this.#pointers.delete(event.pointerId),
      onpointerleave: () => this.pointAt(null),
      onclick: (event) => this.#onClick(event),
    });
    const button = (label, sign, factor) =>
      element("button", { "aria-label": label, title: label, "data-key": label, onclick: () => this.#move(factor) }, sign);
    this.element = element("div", { class: "plot" },
      this.#canvas,
      element("div", { class: "zoom" }, button("Zoom in", "+", 1.6), button("Zoom out", "−", 1 / 1.6), button("Show all", "□", 0)));
    new ResizeObserver(() => this.#draw()).observe(this.#canvas);
    darkMode.onchange = () => this.#redraw();
  }

  /** The view as text for the address, or null for the whole map. */
  get zoom() {
    const { scale, x, y } = this.#view;
    return scale > 1 ? [scale, x, y].join("_") : null;
  }

  pointAt(point) {
    if (point === this.#pointed) return;
    this.#pointed = point;
    this.#canvas.style.cursor = point ? "pointer" : "";
    this.#redraw();
  }

  /** Pixels to a unit of each axis. The map stretches to fill the canvas, which keeps neighbours near. */
  get #units() {
    const sizes = [this.#canvas.clientWidth, this.#canvas.clientHeight];
    return sizes.map((size, axis) => (this.#view.scale * (size - 2 * MARGIN)) / this.#bounds[axis]);
  }

  #projection() {
    const [across, down] = this.#units, { clientWidth, clientHeight } = this.#canvas, { x, y } = this.#view;
    return (point) => [clientWidth / 2 + across * (point.x - x), clientHeight / 2 + down * (point.y - y)];
  }

  /** Zoom by a factor about a spot, which is in pixels from the middle, and shift by some pixels. */
  #move(factor, shift = [0, 0], spot = [0, 0]) {
    const view = this.#view, before = this.#units;
    view.scale = clamp(view.scale * factor, 1, MOST_ZOOM);
    this.#units.forEach((unit, axis) => {
      const name = "xy"[axis], slack = (0.6 * this.#bounds[axis]) * (1 - 1 / view.scale);
      view[name] = clamp(view[name] + spot[axis] / before[axis] - (spot[axis] + shift[axis]) / unit, 0.5 - slack, 0.5 + slack);
    });
    // Short numbers keep the address short, and it then gives back exactly this view.
    for (const name in view) view[name] = Number(view[name].toPrecision(6));
    this.#redraw();
    this.#listeners.moved();
  }

  #spotOf({ clientX, clientY }) {
    const { left, top, width, height } = this.#canvas.getBoundingClientRect();
    return [clientX - left - width / 2, clientY - top - height / 2];
  }

  #onKey(event) {
    const move = {
      "+": [1.6], "=": [1.6], "-": [1 / 1.6],
      ArrowLeft: [1, [60, 0]], ArrowRight: [1, [-60, 0]], ArrowUp: [1, [0, 60]], ArrowDown: [1, [0, -60]],
    }[event.key];
    if (!move || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    this.#move(...move);
  }

  #onWheel(event) {
    event.preventDefault();
    // A touchpad's pinch comes as a wheel with Ctrl held, in small steps.
    this.#move(Math.exp(-clamp(event.deltaY * (event.ctrlKey ? 5 : 1), -120, 120) / 400), [0, 0], this.#spotOf(event));
  }

  #onPress(event) {
    this.#canvas.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, this.#spotOf(event));
    if (this.#pointers.size === 1) this.#dragged = 0;
  }

  /** One pointer drags. With two, the one that moves pinches about the other. */
  #onMove(event) {
    const before = this.#pointers.get(event.pointerId), now = this.#spotOf(event);
    if (!before) return this.pointAt(this.#nearest(event));
    this.#pointers.set(event.pointerId, now);
    const shift = [now[0] - before[0], now[1] - before[1]];
    const other = [...this.#pointers.values()].find((spot) => spot !== now);
    const spread = (spot) => Math.max(Math.hypot(spot[0] - other[0], spot[1] - other[1]), 1);
    this.#dragged += Math.hypot(...shift);
    if (other) this.#move(spread(now) / spread(before), [0, 0], other);
    else this.#move(1, shift);
  }

  /** A finger cannot hover, so its first tap names a point and its second opens it. */
  #onClick(event) {
    const point = this.#nearest(event);
    if (this.#dragged > 5) return;
    if (point && (event.pointerType !== "touch" || point === this.#pointed)) this.#listeners.open(point);
    else this.pointAt(point);
  }

  #nearest({ offsetX, offsetY }) {
    const project = this.#projection();
    let best = null, least = REACH;
    for (const point of [...(this.#scene.hits ?? []), ...this.#scene.points]) {
      const [x, y] = project(point), distance = Math.hypot(x - offsetX, y - offsetY);
      if (distance < least) [best, least] = [point, distance];
    }
    return best;
  }

  #redraw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.#draw());
  }

  #draw() {
    const canvas = this.#canvas, { clientWidth: width, clientHeight: height } = canvas;
    if (!width) return;
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const { points, groups, hits, group } = this.#scene, project = this.#projection();
    const inSight = (all) => all.map((point) => [point, ...project(point)]).filter(([, x, y]) => x > 0 && y > 0 && x < width && y < height);
    const [spots, lit] = [inSight(points), inSight(hits ?? [])];
    const density = ((spots.length + lit.length) * 1e6) / (width * height);
    const radius = clamp(110 / Math.sqrt(density), 1.3, 5), pen = new Pen(canvas, width, height);
    const isDim = (point) => (group === null ? hits !== null : point.group !== group);

    for (const [point, x, y] of spots) pen.dot(x, y, radius, colour(point.group), isDim(point) ? 0.35 : 0.9);
    for (const [point, x, y] of lit.toReversed()) pen.ring(x, y, radius + 2, colour(point.group));
    for (const [point, x, y] of inSight(this.#pointed ? [this.#pointed] : [])) {
      pen.ring(x, y, radius + 5, colour(point.group));
      pen.write(point.title || point.id, x, y - 22, { font: "600 14px" });
    }
    const title = ([{ title, id }, x, y]) => pen.write(shortened(title || id), x, y + radius + 11, { font: "12px" });
    lit.slice(0, 3).forEach(title);
    for (const [label, x, y] of inSight(this.#labels)) {
      const words = groups[label.group].split(", ").slice(0, width * this.#view.scale < 600 ? 1 : 2).join(", ");
      [0, -22, 22].some((by) => pen.write(words, x, y - label.lift + by, { font: "600 13px", border: colour(label.group) }));
    }
    lit.slice(3, density < TITLED_DENSITY ? undefined : 8).forEach(title);
    if (density < TITLED_DENSITY) spots.forEach(title);
  }
}

const shortened = (text) => (text.length > LONGEST_TITLE ? `${[...text].slice(0, LONGEST_TITLE - 1).join("")}…` : text);

/** Draws in the page's colours, and writes only what fits: inside the canvas, and over no other text. */
class Pen {
  #context; #style; #size;
  #taken = [];

  constructor(canvas, width, height) {
    this.#context = Object.assign(canvas.getContext("2d"), { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
    this.#context.scale(devicePixelRatio, devicePixelRatio);
    this.#style = getComputedStyle(canvas);
    this.#size = [width, height];
  }

  dot(x, y, radius, fillStyle, globalAlpha = 1) {
    const context = Object.assign(this.#context, { fillStyle, globalAlpha });
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    context.fill();
  }

  ring(x, y, radius, fill) {
    this.dot(x, y, radius, fill);
    Object.assign(this.#context, { strokeStyle: this.#style.color, lineWidth: 1.5 }).stroke();
  }

  write(text, x, y, { font, border }) {
    const { color, backgroundColor, fontFamily } = this.#style;
    const context = Object.assign(this.#context, { font: `${font} ${fontFamily}`, globalAlpha: 1 });
    const reach = Math.min(context.measureText(text).width / 2 + 7, this.#size[0] / 2 - 2);
    [x, y] = [clamp(x, reach + 2, this.#size[0] - reach - 2), clamp(y, 12, this.#size[1] - 12)];
    if (this.#taken.some(([a, b, other]) => Math.abs(x - a) < reach + other && Math.abs(y - b) < 21)) return false;
    this.#taken.push([x, y, reach]);
    if (border) {
      Object.assign(context, { fillStyle: backgroundColor, strokeStyle: border, lineWidth: 1, globalAlpha: 0.88 });
      context.beginPath();
      context.roundRect(x - reach, y - 10, 2 * reach, 20, 10);
      context.fill();
      context.stroke();
    } else {
      Object.assign(context, { strokeStyle: backgroundColor, lineWidth: 4 }).strokeText(text, x, y, 2 * reach);
    }
    Object.assign(context, { fillStyle: color, globalAlpha: 1 }).fillText(text, x, y, 2 * reach);
    return true;
  }
}
