// The report, and the few elements that every section is made of. Text only ever enters the page as
// text nodes.

// An id has more digits than a JavaScript number keeps.
const report = JSON.parse(
    document.getElementById("report").textContent.replace(/([{,]"id":)(\d+)/g, '$1"$2"'),
);
const SPLITS = ["train", "val", "test"];
const MOST_ROWS = 500;

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on"))
      node[name] = value;
    else if (value !== false)
      node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

const el = (tag, attributes = {}, ...children) =>
    fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
    fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const number = (value) => (value + 0).toLocaleString("en", {maximumFractionDigits: 2});
const counted = (count, unit) => `${number(count)} ${unit}${count === 1 ? "" : "s"}`;
const sum = (values) => values.reduce((total, value) => total + value, 0);
const words = (name) => name.replaceAll("_", " ");
const badge = (text, tone = "") => el("span", {class: `badge ${tone}`}, text);
const splitBadge = (split) => SPLITS.includes(split) && badge(split, split);
const faint = (...children) => el("p", {class: "faint"}, children);

function cell(value) {
  if (typeof value === "number") return el("td", {class: "number"}, number(value));
  return el("td", {class: typeof value === "string" && value.length > 24 ? "" : "short"}, value);
}

// `columns` maps a heading to a function of the row. A column that is empty throughout is dropped.
function table(rows, columns) {
  const shown = rows.slice(0, MOST_ROWS);
  const used = Object.entries(columns).filter(
      ([, of]) => shown.some((row) => of(row) || of(row) === 0),
  );
  return el(
      "div",
      {class: "scroll"},
      el(
          "table",
          {},
          el("tr", {}, used.map(([heading]) => el("th", {}, heading))),
          shown.map((row) => el("tr", {}, used.map(([, of]) => cell(of(row))))),
          ),
      rows.length > shown.length && faint(`The first ${MOST_ROWS} of ${number(rows.length)}.`),
  );
}

function searchableTable(rows, columns) {
  const holder = el("div", {}, table(rows, columns));
  const oninput = ({target}) => {
    const wanted = target.value.toLowerCase();
    const found = rows.filter(
        (row) => Object.values(row).join(" ").toLowerCase().includes(wanted),
    );
    holder.replaceChildren(table(found, columns));
  };
  const search = el("input", {type: "search", placeholder: "Search", oninput});
  return [rows.length > 12 && el("p", {}, search), holder];
}
