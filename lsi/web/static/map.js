// The collection as points, to zoom, drag and click. Each group also lists its documents.

import { ask, counted, documentLink, element, filters } from "./page.js";

const REACH = 12, LISTED = 10;
// Steps of the golden angle keep any number of hues apart.
const colour = (group) => `oklch(${group % 2 ? 0.72 : 0.58} 0.16 ${250 + 137.5 * group})`;

export async function mapView(signal) {
  const { documents, groups, points } = await ask("map", filters(), signal);
  const sample = points.length < documents ? `A sample of ${points.length.toLocaleString()} of ` : "";
  const legend = groups.map((label, group) => {
    const dot = element("span", { className: "dot", ariaHidden: true }, "●");
    dot.style.color = colour(group);
    const central = points.filter((point) => point.group === group).slice(0, LISTED);
    return element("li", {}, element("details", { className: "group" },
      element("summary", {}, dot, label),
      element("ul", {}, central.map((point) => element("li", {}, documentLink(point))))));
  });
  return {
    title: "Map",
    status: [`${sample}${counted(documents, "document")}. Near points are alike. Zoom in to read them, and click one to open it.`],
    parts: [chart(points), element("aside", {}, element("h2", {}, "Subjects"), element("ul", {}, legend))],
  };
}

function chart(points) {
  const canvas = element("canvas", { tabIndex: 0, role: "img", ariaLabel: "Map. Arrow keys move it; plus and minus zoom." });
  const tip = element("p", { className: "tip" });
  const [across, up] = ["x", "y"].map((axis) => {
    const values = points.map((point) => point[axis]);
    const least = Math.min(...values), extent = Math.max(...values) - least || 1;
    return values.map((value) => 0.04 + (0.92 * (value - least)) / extent);
  });
  const view = { zoom: 1, x: 0, y: 0 };
  const spot = (place) => [
    view.x + view.zoom * canvas.clientWidth * across[place],
    view.y + view.zoom * canvas.clientHeight * (1 - up[place]),
  ];
  let spots = [], pressed = null, dragged = 0;

  function draw() {
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    spots = points.map((point, place) => [...spot(place), point])
      .filter(([x, y]) => x > 0 && y > 0 && x < width && y < height);
    for (const [x, y, point] of spots) {
      pen.fillStyle = colour(point.group);
      pen.beginPath();
      pen.arc(x, y, spots.length > 500 ? 2 : 4.5, 0, 2 * Math.PI);
      pen.fill();
    }
    if (spots.length < 300) name(pen, spots, width, getComputedStyle(document.body));
  }
  function change(factor, dx = 0, dy = 0, x = canvas.clientWidth / 2, y = canvas.clientHeight / 2) {
    const zoom = Math.min(Math.max(view.zoom * factor, 1), 500), by = zoom / view.zoom;
    const within = (offset, size) => Math.min(Math.max(offset, size * (1 - zoom)), 0);
    view.x = within(x + by * (view.x - x) + dx, canvas.clientWidth);
    view.y = within(y + by * (view.y - y) + dy, canvas.clientHeight);
    view.zoom = zoom;
    draw();
  }
  function point({ offsetX, offsetY }) {
    const distances = spots.map(([x, y]) => Math.hypot(x - offsetX, y - offsetY));
    const least = Math.min(...distances);
    tip.replaceChildren(least < REACH ? documentLink(spots[distances.indexOf(least)][2]) : "");
    canvas.style.cursor = least < REACH ? "pointer" : "grab";
  }

  const keys = {
    "+": [1.5], "=": [1.5], "-": [1 / 1.5],
    ArrowLeft: [1, 60], ArrowRight: [1, -60], ArrowUp: [1, 0, 60], ArrowDown: [1, 0, -60],
  };
  canvas.onkeydown = (event) => {
    if (!keys[event.key]) return;
    event.preventDefault();
    change(...keys[event.key]);
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    change(event.deltaY < 0 ? 1.2 : 1 / 1.2, 0, 0, event.offsetX, event.offsetY);
  };
  canvas.onpointerdown = (event) => { [pressed, dragged] = [event, 0]; };
  canvas.onpointermove = (event) => {
    if (!event.buttons || !pressed) return point(event);
    const [dx, dy] = [event.clientX - pressed.clientX, event.clientY - pressed.clientY];
    [pressed, dragged] = [event, dragged + Math.hypot(dx, dy)];
    change(1, dx, dy);
  };
  canvas.onclick = (event) => {
    point(event);
    if (dragged < 5) tip.querySelector("a")?.click();
  };
  new ResizeObserver(draw).observe(canvas);
  const button = (sign, ariaLabel) => element("button", { ariaLabel, onclick: () => change(...keys[sign]) }, sign);
  return element("section", { className: "map" },
    canvas, element("div", { className: "zoom" }, button("+", "Zoom in"), button("-", "Zoom out")), tip);
}

/** Write the titles that do not run into each other. */
function name(pen, spots, width, { color, backgroundColor }) {
  const taken = [];
  Object.assign(pen, { fillStyle: color, strokeStyle: backgroundColor, lineWidth: 3, font: "12px system-ui, sans-serif" });
  for (const [x, y, { title, id }] of spots) {
    const text = (title || id).slice(0, 28), length = pen.measureText(text).width;
    const left = x + 7 + length > width ? x - 7 - length : x + 7;
    if (taken.some(([a, b, c]) => left < b + 8 && left + length > a - 8 && Math.abs(y - c) < 16)) continue;
    taken.push([left, left + length, y]);
    pen.strokeText(text, left, y + 4);
    pen.fillText(text, left, y + 4);
  }
}
