// Each split has its own lane and scale, so that a small one compares with a large one.

const WIDTH = 280, HEIGHT = 110, MOST_BARS = 32;

const figure = (title, meaning, ...body) =>
    el("figure", {class: "card"}, el("h3", {}, title), faint(meaning), body);
const canvasOf = (height, label, ...marks) =>
    svg("svg", {viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": label}, marks);
const label = (x, y, text, anchor = "middle") => svg("text", {x, y, "text-anchor": anchor}, text);

function ticks(low, high) {
  const power = 10 ** Math.floor(Math.log10((high - low) / 5));
  const step = [1, 2, 5, 10].map((m) => m * power).find((s) => (high - low) / s <= 6);
  const first = Math.ceil(low / step - 1e-9);
  const count = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({length: count}, (_, i) => (first + i) * step);
}

// `heights` run from 0 to 1, and stand on `base`.
function steps(split, heights, left, width, base = HEIGHT, room = HEIGHT) {
  const path = heights.map((h, i) => `V${base - room * h}H${left + (i + 1) * width}`).join("");
  return svg("path", {class: `steps ${split}`, d: `M${left},${base}${path}V${base}`});
}

function histogram(plot) {
  const splits = Object.entries(plot.splits), lane = HEIGHT / splits.length;
  const bins = splits[0][1].counts.length;
  const samples = sum(splits.map(([, split]) => split.samples));
  const merged = Math.ceil(bins / Math.min(MOST_BARS, Math.ceil(2 * Math.sqrt(samples))));
  const bars = Math.ceil(bins / merged), spare = Math.ceil(Math.max(0, 9 - bars) / 2);
  const slots = bars + 2 * spare, width = WIDTH / slots;
  const low = plot.from - spare * merged * plot.step, span = slots * merged * plot.step;
  const lanes = splits.map(([name, {counts}], k) => {
    const sums = Array.from(
        {length: bars},
        (_, i) => sum(counts.slice(i * merged, (i + 1) * merged)),
    );
    const heights = sums.map((count) => count && Math.max(0.04, count / Math.max(...sums)));
    return steps(name, heights, spare * width, width, (k + 1) * lane, lane - 5);
  });
  const axis = ticks(low, low + span).map((value) => {
    const x = ((value - low) / span) * WIDTH;
    const rule = svg("path", {class: "rule", d: `M${x},0V${HEIGHT + 3}`});
    return [rule, label(x, HEIGHT + 14, number(value))];
  });
  const means = splits.map(
      ([name, {mean}]) => badge(`${name} ${number(+mean.toPrecision(3))}`, name),
  );
  return figure(
      `${plot.title} (${plot.units})`,
      plot.meaning,
      canvasOf(HEIGHT + 18, plot.title, axis, lanes),
      faint("mean ", means),
  );
}

// The cells have equal solid angles, and a dot's area is its cell's count.
function sky({rows, columns, splits}) {
  const size = WIDTH / columns, height = rows * size;
  const top = Math.max(...Object.values(splits).flat());
  const dots = SPLITS.map(
      (split) =>
          splits[split].map((count, i) => count > 0 && svg("circle", {
                                            class: `solid ${split}`,
                                            cx: ((i % columns) + 0.5) * size,
                                            cy: (Math.floor(i / columns) + 0.5) * size,
                                            r: size * Math.max(0.15, 0.55 * Math.sqrt(count / top)),
                                          })),
  );
  const lines = `M0,0H${WIDTH}V${height}H0ZM0,${height / 2}H${WIDTH}M${WIDTH / 2},0V${height}`;
  const names = ["behind", "left", "ahead", "right", "behind"];
  const anchors = ["start", "middle", "middle", "middle", "end"];
  return top > 0 &&
      figure(
             "Light direction",
             "the strongest light on an equal-area map of the sphere",
             canvasOf(
                 height + 16, "Light direction", svg("path", {class: "rule", d: lines}), dots,
                 names.map((name, i) => label((i * WIDTH) / 4, height + 12, name, anchors[i]))),
      );
}

function samplesPerSource(splits) {
  const used = Object.entries(splits).filter(([, split]) => split.sources);
  const total = sum(used.map(([, split]) => split.sources));
  const all = used.flatMap(([, split]) => split.ranked), top = Math.max(1, ...all);
  let left = 0;
  const marks = used.map(([name, {sources, ranked}]) => {
    const width = (WIDTH * sources) / total;
    left += width;
    return steps(name, ranked.map((count) => count / top), left - width, width / ranked.length);
  });
  return figure(
      "Samples a source",
      `most ${number(top)}, fewest ${number(Math.min(...all))}; in falling order within each split`,
      canvasOf(
          HEIGHT + 18, "Samples a source", marks,
          label(WIDTH / 2, HEIGHT + 14, counted(total, "source"))),
  );
}

function balance(title, meaning, unit, counts) {
  const rows = Object.entries(counts).map(
      ([name, row]) => ({...row, name, all: sum(SPLITS.map((s) => row[s]))}));
  const top = Math.max(1, ...rows.map((row) => row.all));
  const bar = (row) =>
      el("div", {class: "bar"}, SPLITS.map((split) => el("span", {
                                             class: split,
                                             style: `width:${(100 * row[split]) / top}%`,
                                             title: `${split}: ${row[split]}`
                                           })));
  return rows.length > 0 && figure(title, meaning, table(rows, {
                                     "": (row) => row.name,
                                     [unit]: (row) => row.inputs,
                                     samples: (row) => row.all,
                                     " ": bar,
                                   }));
}

function drawPlots(section) {
  const {histograms, light_direction, samples_per_source, balance: by} = report.plots;
  const balances = [
    balance(
        "Balance of skin tone", "each subject's median measured tone", "subjects", by.skin_tone),
    balance(
        "Balance of subjects' tags", "as the user's table gives them", "subjects", by.subject_tags),
    balance(
        "Balance of sources' tags", "as the user's table gives them", "sources", by.source_tags),
  ];
  for (const card of balances)
    if (card) card.classList.add("wide");
  section.append(el(
      "div",
      {class: "plots"},
      Object.values(histograms).map(histogram),
      sky(light_direction),
      report.kind !== "panoramas" && samplesPerSource(samples_per_source),
      balances,
      ));
}
