// Decisions: those of the folder's table, which the page was made with, under those made since,
// which the browser keeps. Each has a record of its own, so two tabs do not overwrite each other.

const unkept = new Map(); // what the browser refused to keep
const recordKey = (photo) => `lightmill ${photo.key}`;

// A record is its decision, then what the table may say without being newer than it.
function readRecord(photo) {
  try {
    return (unkept.get(photo) ?? localStorage.getItem(recordKey(photo)))?.split(",");
  } catch {
    return undefined;
  }
}

function load(photo) {
  const [own, ...replaced] = readRecord(photo) ?? [];
  const newer = replaced.includes(photo.decision) && own !== photo.decision;
  photo.chosen = newer ? own : photo.decision;
  if (own !== undefined && !newer && !unkept.delete(photo)) localStorage.removeItem(recordKey(photo));
}

function record(photo, decision) {
  const replaced = new Set([photo.decision, ...(readRecord(photo) ?? [])]);
  const text = [decision, ...replaced].join();
  photo.chosen = decision;
  try {
    localStorage.setItem(recordKey(photo), text);
    unkept.delete(photo);
  } catch {
    unkept.set(photo, text);
  }
}

// "./" keeps a name from being read as a formula.
const nameCell = (name) => `"${/^[a-z0-9]/i.test(name) ? "" : "./"}${name.replaceAll('"', '""')}"`;

function saveTable(photos) {
  const rows = photos.map((photo) => [
    nameCell(photo.name),
    photo.chosen || (readRecord(photo) ? "undecided" : ""),
    photo.disagreement.toFixed(5),
    photo.matte_hash,
  ]);
  // The byte-order mark makes spreadsheets read it as UTF-8.
  const text = ["\ufeffname,decision,disagreement,matte_hash", ...rows, ""].join("\n");
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  el("a", { href, download: "decisions.csv" }).click();
}
