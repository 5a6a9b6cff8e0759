// Tiles of pictures. Radiance comes as logarithmic codes, so a table gives it at any exposure.

const DARKEST_STOP = -12, BRIGHTEST_STOP = 14;  // as in thumbnail.h
const tiles = report.gallery ?? [];
const view = {
  stops: 0,
  masks: false,
  lights: false
};

const isRadiance = (picture) => picture.role === "map" || picture.role === "hdr";
const sameSize = (a, b) => a.size[0] === b.size[0] && a.size[1] === b.size[1];

function pixelsOf(picture) {
  return (picture.pixels ??= new Promise((resolve) => {
            const image = new Image();
            image.onload = () => {
              const {width, height} = image;
              const context =
                  el("canvas", {width, height}).getContext("2d", {willReadFrequently: true});
              context.drawImage(image, 0, 0);
              resolve(context.getImageData(0, 0, width, height));
            };
            image.src = picture.url;
          }));
}

function expose(data, stops) {
  const codes = Uint8ClampedArray.from({length: 256}, (_, code) => {
    const linear =
        code && 2 ** (stops + DARKEST_STOP + ((code - 1) / 254) * (BRIGHTEST_STOP - DARKEST_STOP));
    return 255 * (linear <= 0.0031308 ? 12.92 * linear : 1.055 * linear ** (1 / 2.4) - 0.055);
  });
  for (let i = 0; i < data.length; i++)
    if (i % 4 < 3) data[i] = codes[data[i]];
}

// What a mask leaves out is dimmed, its rim is drawn, and what is not valid is hatched.
function overlay({data, width}, mask, role) {
  const level = (i) => Math.max(mask[i], mask[i + 1], mask[i + 2]) / 255;
  for (let i = 0; i < data.length; i += 4) {
    const x = (i / 4) % width, y = Math.floor(i / 4 / width);
    if (role === "valid") {
      if (level(i) < 0.5 && (x + y) % 4 < 2) data.set([255, 40, 40], i);
      continue;
    }
    const around = [x > 0 ? i - 4 : i, x < width - 1 ? i + 4 : i, i - 4 * width, i + 4 * width];
    const rim = level(i) >= 0.5 && around.some((k) => level(k) < 0.5);
    for (let c = i; c < i + 3; c++)
      data[c] = rim ? mask[c] / level(i) : data[c] * (0.3 + 0.7 * level(i));
  }
}

function drawLights(context, lights) {
  const {width, height} = context.canvas;
  for (const [rank, [u, v, radius]] of [...lights.entries()].reverse())
    for (const [colour, lineWidth] of [["#000", 3], [rank ? "#5fe0ff" : "#ffd21f", 1.5]])
      for (const turn of [-1, 0, 1]) {
        Object.assign(context, {strokeStyle: colour, lineWidth}).beginPath();
        context.arc(
            (u + turn) * width, v * height, Math.max(4, (radius / Math.PI) * height), 0,
            2 * Math.PI);
        context.stroke();
      }
}

async function paint(canvas, tile, picture) {
  const masks = tile.pictures.filter(
      (other) => ["mask", "alpha", "valid"].includes(other.role) && sameSize(other, picture) &&
          (other.role === "alpha" ? picture.role === "view" : picture.role === "map"));
  const [source, ...layers] = await Promise.all([picture, ...masks].map(pixelsOf));
  const image = new ImageData(source.data.slice(), source.width, source.height);
  if (isRadiance(picture)) expose(image.data, view.stops);
  if (view.masks) masks.forEach((mask, i) => overlay(image, layers[i].data, mask.role));
  const context =
      Object.assign(canvas, {width: image.width, height: image.height}).getContext("2d");
  context.putImageData(image, 0, 0);
  if (view.lights && picture.role === "map") drawLights(context, tile.lights);
}

function pictureRow(tile, isShown) {
  return tile.pictures.filter(isShown).map((picture) => {
    const [width, height] = picture.size;
    const canvas = el("canvas", {title: picture.field, style: `aspect-ratio:${width}/${height}`});
    canvas.repaint = () => paint(canvas, tile, picture);
    canvas.repaint();
    return canvas;
  });
}

const caption = (site) =>
    [el("div", {class: "mono"}, splitBadge(site.split), site.id),
     el("div", {class: "faint"}, [site.source, site.subject].filter(Boolean).join(" · ")),
];

const fieldsWith = (test) =>
    new Set(tiles.flatMap((tile) => tile.pictures.filter(test).map((p) => p.field)));
const mainFields = fieldsWith((picture) => picture.main).size ?
    fieldsWith((picture) => picture.main) :
    fieldsWith(() => true);

// A case's thumbnail also shows the field that its detail names.
function caseTile(one) {
  const tile = tiles.find((tile) => tile.position === one.position);
  const isShown = ({field}) => mainFields.has(field) || one.detail.startsWith(`${field}:`);
  return tile &&
      el("figure", {class: "tile"}, el("div", {class: "pictures"}, pictureRow(tile, isShown)),
         caption(one), el("div", {}, one.detail));
}

function galleryTile(tile, fields) {
  const cases = report.findings.filter(
      (finding) => finding.kind !== "splits_differ" &&
          finding.cases.some((one) => one.position === tile.position));
  const labels = [...new Set([...cases.map((finding) => finding.kind), ...tile.labels.flat()])];
  const toneOf = (label) => report.findings.find((finding) => finding.kind === label)?.severity;
  const pictures = el("div", {class: "pictures", onclick: () => node.classList.toggle("large")});
  const measure = el("div", {class: "faint"});
  const title =
      Object.entries(tile.measures).map(([name, value]) => `${words(name)}: ${value}`).join("\n");
  const node =
      el("figure", {class: "tile card"}, pictures, el("div", {title}, caption(tile)),
         labels.map((text) => badge(text, toneOf(text))), measure);
  const refill = () =>
      pictures.replaceChildren(...pictureRow(tile, ({field}) => fields.has(field)));
  refill();
  const text = [tile.id, tile.source, tile.subject, ...labels].join(" ").toLowerCase();
  return {tile, node, labels, text, measure, refill};
}

function drawGallery(section) {
  if (!tiles.length) {
    section.append(el("p", {class: "card"}, "This report holds no pictures."));
    return;
  }
  const fields = new Set(mainFields);
  const items = tiles.map((tile) => galleryTile(tile, fields));
  const grid = el("div", {class: "row"}), tally = el("span", {class: "faint"});
  const select = (id, none, values) =>
      el("select", {id, "aria-label": id, oninput: arrange}, el("option", {value: ""}, none),
         [...new Set(values)].map((value) => el("option", {value}, value)));
  const split = select("split", "all splits", SPLITS);
  const tag = select("label", "any fault or tag", items.flatMap((item) => item.labels).sort());
  const order = select("order", "findings first", Object.keys(report.plots.histograms));
  const search =
      el("input",
         {id: "search", type: "search", placeholder: "Id, source or subject", oninput: arrange});

  function arrange() {
    const key = ({tile}) => tile.measures[order.value] ?? Number.MAX_VALUE;
    const found = items.filter(
        ({tile, labels, text}) => (!split.value || tile.split === split.value) &&
            (!tag.value || labels.includes(tag.value)) &&
            text.includes(search.value.toLowerCase()));
    for (const item of found)
      item.measure.textContent =
          order.value && `${words(order.value)} ${item.tile.measures[order.value] ?? "none"}`;
    grid.replaceChildren(...found.sort((a, b) => key(a) - key(b)).map((item) => item.node));
    tally.textContent = `${found.length} of ${number(report.summary.samples)}`;
  }

  const readout = el("output", {}, "0 stops");
  const change = (settings) => {
    Object.assign(view, settings);
    readout.textContent = `${view.stops > 0 ? "+" : ""}${view.stops} stops`;
    for (const canvas
             of [...document.querySelectorAll("#findings canvas"),
                 ...items.flatMap((item) => [...item.node.querySelectorAll("canvas")])])
      canvas.repaint();
  };
  const toggle = (text, attributes, act) =>
      el("label", {},
         el("input", {type: "checkbox", ...attributes, oninput: ({target}) => act(target.checked)}),
         ` ${text}`);
  const slider = el("input", {
    id: "exposure",
    type: "range",
    min: -12,
    max: 8,
    step: 0.5,
    value: 0,
    oninput: ({target}) => change({stops: +target.value}),
  });
  section.append(
      el("div", {class: "controls card"}, split, tag, order, search,
         fieldsWith(isRadiance).size > 0 && el("label", {}, "Exposure ", slider, " ", readout),
         toggle("Masks", {id: "masks"}, (masks) => change({masks})),
         toggle("Lights", {id: "lights"}, (lights) => change({lights})), tally),
      el("p", {class: "controls faint"},
         [...fieldsWith(() => true)].map(
             (field) => toggle(
                 field, {checked: fields.has(field)},
                 (on) => {
                   fields[on ? "add" : "delete"](field);
                   items.forEach((item) => item.refill());
                 }))),
      grid,
  );
  arrange();
}
