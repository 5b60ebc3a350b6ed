"use strict";
const byId = (id) => document.getElementById(id);
const { title, report, lines, image, area } = JSON.parse(byId("data").textContent);
const map = byId("map");
/** A finding is shown with this many metres round it. */
const CLOSE_UP = 4;

function add(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  element.textContent = text;
  return parent.appendChild(element);
}

// The view is in metres, with y running down.
let view = area;
function show(box) {
  const { x, y, width, height } = (view = box);
  map.setAttribute("viewBox", [x, y, width, height].join(" "));
  map.style.setProperty("--pixel", metresPerPixel());
}
const metresPerPixel = () => Math.max(view.width / map.clientWidth, view.height / map.clientHeight);
const grown = ({ x, y, width, height }, by) => ({ x: x - by, y: y - by, width: width + 2 * by, height: height + 2 * by });

function zoom(factor, about = { x: view.x + view.width / 2, y: view.y + view.height / 2 }) {
  const [width, height] = [view.width * factor, view.height * factor];
  if (factor < 1 ? width > 0.2 : width < 4 * Math.max(area.width, area.height)) {
    show({ x: about.x + (view.x - about.x) * factor, y: about.y + (view.y - about.y) * factor, width, height });
  }
}

function mark(parent, kind, { x, y }, radius, label = "") {
  const group = add(parent, "g", { class: `mark ${kind}`, transform: `translate(${x} ${-y})` });
  add(group, "circle", { r: radius });
  add(group, "text", { y: -radius - 5 }, label);
}

function choose(button, caption, cause, line = "") {
  document.querySelector(".chosen")?.classList.remove("chosen");
  button.classList.add("chosen");
  byId("caption").textContent = caption;
  byId("trip").setAttribute("points", line);
  byId("cause").replaceChildren();
  if (cause) mark(byId("cause"), "", cause, 18);
}

function listFinding(finding) {
  const button = add(byId("findings"), "button");
  add(button, "b", {}, finding.kind.replaceAll("_", " "));
  button.append(finding.message);
  button.onclick = () => {
    choose(button, finding.message, finding);
    show(grown({ x: finding.x, y: -finding.y, width: 0, height: 0 }, CLOSE_UP));
  };
  mark(byId("marks"), "finding", finding, 10);
}

function listTrip(cell, trip, line) {
  const hasPlan = trip.status === "ok";
  const figures = hasPlan ? [`${trip.duration.toFixed(1)} s`, `${trip.length.toFixed(1)} m`] : ["none"];
  const button = add(cell, "button", { class: hasPlan ? "" : "failed", title: `${trip.from} to ${trip.to}` }, figures.join("\n"));
  button.onclick = () => {
    choose(button, `${button.title}: ${hasPlan ? figures.join(", ") : trip.message}`, trip.blocked_at, line);
    show(line ? grown(byId("trip").getBBox(), CLOSE_UP) : area);
  };
}

document.title = byId("title").textContent = `Site check of ${title}`;
byId("summary").textContent = report.summary;
Object.entries({ ...area, href: image }).forEach(([name, value]) => byId("floor").setAttribute(name, value));
report.findings.forEach(listFinding);
if (report.findings.length === 0) byId("findings").textContent = "None.";
const heading = add(byId("matrix"), "tr");
add(heading, "th");
report.places.forEach((place, from) => {
  mark(byId("marks"), "place", place, 5, place.name);
  add(heading, "th", { scope: "col", title: place.name }, from + 1);
  const row = add(byId("matrix"), "tr");
  add(row, "th", { scope: "row", title: place.name }, `${from + 1} ${place.name}`);
  report.trips[from].forEach((trip, to) => {
    const cell = add(row, "td");
    if (to !== from) listTrip(cell, trip, lines[from][to]);
  });
});

let grip = null;
const under = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(map.getScreenCTM().inverse());
map.onpointerdown = (event) => {
  map.setPointerCapture(event.pointerId);
  grip = under(event);
};
map.onlostpointercapture = () => (grip = null);
map.onpointermove = (event) => {
  const at = under(event);
  if (grip) show({ ...view, x: view.x + grip.x - at.x, y: view.y + grip.y - at.y });
};
map.onwheel = (event) => {
  event.preventDefault();
  zoom(1.2 ** Math.sign(event.deltaY), under(event));
};
byId("in").onclick = () => zoom(1 / 1.5);
byId("out").onclick = () => zoom(1.5);
byId("all").onclick = () => show(area);
window.onresize = () => show(view);
show(area);
