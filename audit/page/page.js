// The heading, the findings and the datasheet.

const CASES_SHOWN = 6;
const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;

function drawHeading(header) {
  const {summary, findings, serious} = report;
  const warnings = findings.filter((finding) => finding.severity === "warning").length;
  const verdict = `${serious ? counted(serious, "serious finding") : "No serious finding"}, ${
      counted(warnings, "warning")}`;
  const total = (value, name) =>
      value > 0 && el("div", {class: "card"}, el("b", {}, number(value)), name);
  const folder = report.kind === "panoramas";
  document.title = `${report.name}: lightmill audit`;
  fill(header, {}, [
    el("h1", {}, report.name),
    el("p",
       {class: `verdict ${
            serious      ? "serious" :
                warnings ? "warning" :
                           "clean"}`},
       verdict),
    faint([
      summary.recipe && `${summary.recipe} recipe`, report.kind,
      `${number(report.audited)} of ${number(summary.samples)} read`,
      `lightmill ${report.lightmill}`
    ].filter(Boolean)
              .join(" · ")),
    el("div", {class: "row totals"}, !folder && total(summary.samples, "samples"),
       SPLITS.map((split) => total(summary.splits[split].samples, splitBadge(split))),
       ["sources", "scenes", "subjects", "people"].map((name) => total(summary[name], name)),
       summary.bytes < 1e9 ? total(Math.ceil(summary.bytes / 1e6), "MB") :
                             total(summary.bytes / 1e9, "GB"),
       total(report.rejects?.length, "rejects")),
  ]);
}

function findingCard(finding) {
  const {cases, count} = finding;
  const thumbnails = cases.slice(0, CASES_SHOWN).map(caseTile).filter(Boolean);
  const list = table(cases, {
    id: (one) => one.id,
    split: (one) => splitBadge(one.split),
    source: (one) => one.source,
    subject: (one) => one.subject,
    detail: (one) => one.detail,
  });
  return el(
      "article", {class: `card finding ${finding.severity}`},
      el("h3", {}, badge(finding.severity, finding.severity), finding.title, " ",
         el("span", {class: "faint"}, counted(count, finding.unit))),
      faint(sentence(finding.remedy)),
      thumbnails.length > 0 && el("div", {class: "row"}, thumbnails),
      thumbnails.length < count &&
          el("details", {open: thumbnails.length < Math.min(cases.length, CASES_SHOWN)},
             el("summary", {},
                cases.length < count ? `${cases.length} of the ${number(count)}` : `All ${count}`),
             list));
}

function download(name, value) {
  const href =
      URL.createObjectURL(new Blob([JSON.stringify(value, null, 2)], {type: "application/json"}));
  return el("a", {href, download: name}, name);
}

function drawDatasheet(section) {
  const {summary, datasheet, rejects, croissant} = report;
  const card = (title, rows, ...body) =>
      rows?.length > 0 && el("div", {class: "card"}, el("h3", {}, title), body);
  const listing = (title, rows, columns) =>
      card(title, rows, rows && searchableTable(rows, columns));
  const column = (name) => (row) => row[name];
  const columns = (...names) =>
      Object.fromEntries(names.map((name) => [words(name), column(name)]));
  const input = {
    ...columns("path"),
    member: (row) => summary.members?.[row.member].path,
    split: (row) => splitBadge(row.split),
    ...columns("scene", "person", "collection", "skin_tone"),
    size: (row) => row.width && `${row.width}x${row.height}`,
    "samples read": column("audited"),
    tags: (row) => row.tags?.join(", "),
    faults: (row) => row.faults?.join(", "),
    hash: (row) => row.hash?.slice(0, 16),
  };
  const fields = Object.entries(summary.fields ?? {}).map(([name, field]) => ({name, ...field}));
  fill(section, {}, [
    report.cut > 0 &&
        faint(`${
            number(report.cut)} rows were left out to keep this page small; --json has them all.`),
    listing("Licences and credits", datasheet.collections, {
      collection: (row) => row.name || "(in no collection)",
      licence: (row) => row.licence || "not stated",
      credit: (row) => row.credit || "not stated",
      ...columns("inputs"),
    }),
    listing("Members", summary.members, columns("path", "recipe", "weight", "draws", "hash")),
    listing("Rejects", rejects, columns("path", "reason")),
    listing("Sources", datasheet.sources, input),
    listing("Subjects", datasheet.subjects, input),
    listing("Files left out", datasheet.skipped, columns("path", "reason")),
    card("Fields", fields, table(fields, {
           ...columns("name"),
           shape: (field) => field.shape.join("x"),
           ...columns("type", "encoding", "units", "meaning"),
         })),
    card(
        "Config", datasheet.configs,
        summary.plan && faint(`seed ${summary.seed} · plan ${summary.plan}`),
        datasheet.configs.map(
            (config) =>
                el("pre", {class: "scroll"},
                   JSON.stringify(config, (_, value) => value ?? undefined, 2)))),
    croissant && el("p", {}, "Croissant metadata: ", download("croissant.json", croissant)),
  ]);
}

drawHeading(document.getElementById("heading"));
fill(document.getElementById("findings"), {}, [
  report.findings.map(findingCard),
  !report.findings.length && el("p", {class: "card"}, "Nothing was found."),
]);
drawPlots(document.getElementById("plots"));
drawGallery(document.getElementById("gallery"));
drawDatasheet(document.getElementById("datasheet"));
