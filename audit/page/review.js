// The queue, four panes that zoom and pan as one, and the keys.

// A lone member has none to disagree with, so nothing vouches for it.
const doubt = (photo) => (photo.members < 2 ? 2 : photo.disagreement);
const queue = report.photographs.filter((photo) => photo.shown).sort((a, b) => doubt(b) - doubt(a));
const byId = (id) => document.getElementById(id);
const address = (file) => file.split("/").map(encodeURIComponent).join("/");
const PANES = {
  Image: (photo) => `review/${photo.key}.jpg`,
  Matte: (photo) => address(photo.matte),
  Composite: (photo) => `review/${photo.key}.png`,
  "Disagreement × 4": (photo) => address(photo.map),
};
const BACKINGS = ["#00b140", "#000", "#fff", "repeating-conic-gradient(#888 0 25%, #ccc 0 50%) 0 0 / 24px 24px"];
const MARKS = { accept: ["✓", "clean"], reject: ["✗", "serious"], "": ["", ""] };
const LISTED = 100; // on each side of the current one

let at = 0;
let backing = 0;
let view; // zoom, over the whole picture's; and the point in the middle, as shares of its sides
const trail = [];
const figures = Object.keys(PANES).map((title) => el("figure", {}, el("img"), el("figcaption", {}, title)));
const fit = () => Math.min(figures[0].clientWidth / queue[at].width, figures[0].clientHeight / queue[at].height);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function place() {
  const scale = fit() * view.zoom;
  const [width, height] = [queue[at].width * scale, queue[at].height * scale];
  const [across, down] = [figures[0].clientWidth / 2, figures[0].clientHeight / 2];
  const inside = (share, margin) => (margin < 0.5 ? clamp(share, margin, 1 - margin) : 0.5);
  view.x = inside(view.x, across / width);
  view.y = inside(view.y, down / height);
  const box = { width, height, left: across - view.x * width, top: down - view.y * height };
  for (const figure of figures)
    for (const [side, length] of Object.entries(box)) figure.firstChild.style[side] = `${length}px`;
  figures[2].firstChild.style.background = BACKINGS[backing % BACKINGS.length];
  byId("panes").classList.toggle("close", scale >= 3);
}

function pan(right, down) {
  view.x -= right / (queue[at].width * fit() * view.zoom);
  view.y -= down / (queue[at].height * fit() * view.zoom);
}

// The point that far from the pane's middle stays where it is.
function zoom(factor, right = 0, down = 0) {
  pan(-right, -down);
  view.zoom = clamp(view.zoom * factor, 1, Math.max(32 / fit(), 4));
  pan(right, down);
  place();
}

function queueRow(photo, index) {
  const [mark, tone] = MARKS[photo.chosen];
  return el(
    "div",
    { class: `${tone} ${index === at ? "current" : ""}`, title: photo.name, onclick: () => go(index) },
    el("b", {}, mark),
    el("span", {}, photo.name),
    el("small", {}, photo.disagreement.toFixed(4)),
  );
}

function describe() {
  const photo = queue[at];
  const count = (decision) => number(queue.filter(({ chosen }) => chosen === decision).length);
  const unsaved = queue.filter(({ chosen, decision }) => chosen !== decision).length;
  byId("counts").textContent = `${count("accept")} accepted, ${count("reject")} rejected, ${count("")} undecided`;
  byId("unsaved").textContent = unkept.size
    ? "This browser is not keeping decisions: save the table before you leave."
    : unsaved ? `${counted(unsaved, "decision")} to save, for lightmill matte review --decisions` : "";
  byId("name").textContent = photo.name;
  const facts = [
    photo.chosen && badge(`${photo.chosen}ed`, MARKS[photo.chosen][1]),
    !photo.chosen && photo.outdated && badge("changed since it was decided", "warning"),
    photo.members < report.members && badge(`${photo.members} of ${report.members} members`, "warning"),
    `${number(at + 1)} of ${number(queue.length)} · ${photo.width}×${photo.height} · `,
    `disagreement ${photo.disagreement.toFixed(4)}`,
  ];
  byId("facts").replaceChildren(...facts.filter(Boolean));
  const first = Math.max(at - LISTED, 0);
  byId("queue").replaceChildren(...queue.slice(first, at + LISTED).map((row, i) => queueRow(row, first + i)));
  document.querySelector(".current").scrollIntoView({ block: "nearest" });
}

function go(index) {
  at = clamp(index, 0, queue.length - 1);
  view = { zoom: 1, x: 0.5, y: 0.5 };
  // New elements, or the last photograph would stay in view under this one's name while it loads.
  Object.entries(PANES).forEach(([alt, file], i) => {
    figures[i].firstChild.replaceWith(el("img", { src: file(queue[at]), alt, draggable: "false" }));
    if (queue[at + 1]) new Image().src = file(queue[at + 1]);
  });
  byId("panes").classList.toggle("tall", queue[at].height > 1.6 * queue[at].width);
  describe();
  place();
}

function decide(decision) {
  trail.push([at, queue[at].chosen]);
  record(queue[at], decision);
  go(decision ? at + 1 : at);
}

function undo() {
  if (!trail.length) return;
  const [index, decision] = trail.pop();
  record(queue[index], decision);
  go(index);
}

function goToUndecided(from) {
  const later = queue.findIndex((photo, i) => i >= from && !photo.chosen);
  const any = later < 0 ? queue.findIndex((photo) => !photo.chosen) : later;
  go(any < 0 ? at : any);
}

const ONCE = {
  a: () => decide("accept"),
  r: () => decide("reject"),
  c: () => decide(""),
  u: undo,
  s: () => saveTable(report.photographs),
  z: () => zoom(view.zoom > 1 ? 0.001 : Math.max(1 / fit(), 2)),
  b: () => (backing++, place()),
};
const REPEATED = {
  arrowright: () => go(at + 1),
  arrowdown: () => go(at + 1),
  arrowleft: () => go(at - 1),
  arrowup: () => go(at - 1),
  n: () => goToUndecided(at + 1),
  "+": () => zoom(1.5),
  "=": () => zoom(1.5),
  "-": () => zoom(1 / 1.5),
};

// A key that is held down must not decide on photographs that nobody saw.
function press(event) {
  const key = event.key.toLowerCase();
  const action = REPEATED[key] ?? (!event.repeat && ONCE[key]);
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
}

function follow(figure) {
  figure.onwheel = (event) => {
    const { left, top, width, height } = figure.getBoundingClientRect();
    event.preventDefault();
    zoom(2 ** (-event.deltaY / 300), event.clientX - left - width / 2, event.clientY - top - height / 2);
  };
  figure.onpointerdown = (event) => figure.setPointerCapture(event.pointerId);
  figure.onpointermove = (event) => {
    if (!event.buttons) return;
    pan(event.movementX, event.movementY);
    place();
  };
}

function start() {
  report.photographs.forEach(load);
  if (queue.length) {
    byId("panes").append(...figures);
    figures.forEach(follow);
    Object.assign(window, { onkeydown: press, onresize: place });
    window.onstorage = () => (report.photographs.forEach(load), describe());
    window.onbeforeunload = (event) => void (unkept.size && event.preventDefault());
    for (const id of ["accept", "reject", "save"]) byId(id).onclick = ONCE[id[0]];
    goToUndecided(0);
  } else {
    byId("name").textContent = "No photograph could be read.";
  }
}

// A local page that asks for localStorage before a busy Chromium has taken in its arrival gets an
// empty one that keeps nothing, with no error. Any answer from the browser comes after that.
const started = Promise.allSettled([navigator.storage?.estimate?.()]).then(start);
