"use strict";
const filter = document.getElementById("filter");
const severity = document.getElementById("severity");
const overview = document.getElementById("overview");
const legend = document.querySelector(".legend");

// Each row has its link, the words that the filter searches, and its detail once that has been opened.
const rows = Array.from(overview?.tBodies[0].rows ?? [], (element) => ({
  element,
  link: element.querySelector("a"),
  words: [...Array.from(element.cells, (cell) => cell.textContent).slice(0, 5), element.dataset.rules].join(" ").toLowerCase(),
  detail: null,
}));
const rowOf = new Map(rows.map((row) => [row.element, row]));
const headings = Array.from(overview?.tHead.rows[0].cells ?? []);
// These stand outside the table: diagnoses and CRDs.
const sections = Array.from(document.querySelectorAll("main > section"));
let sorted = rows;

function isOpen(row) {
  return row.link.ariaExpanded === "true";
}

function applyFilter() {
  const wanted = filter.value.toLowerCase().split(/\s+/);
  const hasWords = (text) => wanted.every((word) => text.includes(word));
  let shown = 0;
  for (const row of rows) {
    const matches = hasWords(row.words) && (!severity.value || row.element.matches(severity.value));
    row.element.hidden = !matches;
    if (row.detail) {
      row.detail.hidden = !matches || !isOpen(row);
    }
    shown += matches;
  }
  for (const section of sections) {
    const isGraveEnough = !severity.value || section.querySelector(severity.value) !== null;
    section.hidden = !hasWords(section.querySelector("h2").textContent.toLowerCase()) || !isGraveEnough;
  }
  if (overview) {
    document.getElementById("shown").textContent = `${shown} of ${rows.length} shown`;
    document.getElementById("none").hidden = shown > 0;
  }
}

// newDetail copies the section of a row's workload, and marks the row's own probe in the copy.
function newDetail(row) {
  const section = document.querySelector(row.link.hash).cloneNode(true);
  section.removeAttribute("id");
  for (const article of section.querySelectorAll("article")) {
    article.classList.toggle("chosen", article.dataset.probe === row.element.dataset.probe);
  }
  if (section.querySelector(".timeline")) {
    section.append(legend.cloneNode(true));
  }
  const detail = document.createElement("tr");
  detail.className = "detail";
  const cell = detail.insertCell();
  cell.colSpan = headings.length;
  cell.append(section);
  return detail;
}

function setOpen(row, open) {
  row.detail ??= newDetail(row);
  row.element.after(row.detail);
  row.detail.hidden = !open;
  row.link.ariaExpanded = String(open);
}

// sortBy sorts by a column, and turns the order round if it is sorted by that already. Equal rows stay riskiest first.
function sortBy(heading) {
  const direction = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of headings) {
    other.ariaSort = null;
  }
  heading.ariaSort = direction > 0 ? "ascending" : "descending";
  const collator = new Intl.Collator("en", { numeric: true });
  const keyed = rows.map((row) => {
    const cell = row.element.cells[heading.cellIndex];
    return { row, key: cell.dataset.key ?? cell.textContent };
  });
  const isBlank = (item) => Number(item.key === "");
  keyed.sort((a, b) => isBlank(a) - isBlank(b) || direction * collator.compare(a.key, b.key));
  sorted = keyed.map((item) => item.row);
  const body = overview.tBodies[0];
  body.replaceChildren(); // moving rows that are still in the page is far slower
  for (const row of sorted) {
    body.append(row.element, row.detail ?? "");
  }
}

function onClick(event) {
  const heading = event.target.closest("thead th");
  const row = rowOf.get(event.target.closest("tr"));
  const isSelectingText = !getSelection().isCollapsed && !event.target.closest("a");
  if (heading) {
    sortBy(heading);
  } else if (row && !isSelectingText) {
    event.preventDefault();
    setOpen(row, !isOpen(row));
    row.link.focus();
  }
}

function onKey(event) {
  const row = rowOf.get(event.target.closest("tr"));
  if (!row || event.altKey || event.ctrlKey || event.metaKey) {
    return;
  }
  const shown = sorted.filter((other) => !other.element.hidden);
  const index = shown.indexOf(row);
  const actions = {
    ArrowDown: () => shown[index + 1]?.link.focus(),
    ArrowUp: () => shown[index - 1]?.link.focus(),
    Home: () => shown[0].link.focus(),
    End: () => shown.at(-1).link.focus(),
    Escape: () => setOpen(row, false),
    " ": () => setOpen(row, !isOpen(row)),
  };
  // An open detail may be taller than the window, so the arrow scrolls until its end is in sight.
  const isReading = event.key === "ArrowDown" && isOpen(row) && row.detail.getBoundingClientRect().bottom > innerHeight;
  if (actions[event.key] && !isReading) {
    event.preventDefault();
    actions[event.key]();
  }
}

// Without a script, each link leads to its section further down.
for (const { link } of rows) {
  link.role = "button";
  link.ariaExpanded = "false";
}
overview?.addEventListener("click", onClick);
overview?.addEventListener("keydown", onKey);
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== filter) {
    event.preventDefault();
    filter.focus();
  }
});
filter.form.addEventListener("input", applyFilter);
filter.form.addEventListener("submit", (event) => event.preventDefault());
applyFilter();

// An address that names a workload, as a copied link does, opens its first row.
const linked = rows.find((row) => row.link.hash === location.hash);
if (linked) {
  setOpen(linked, true);
  linked.link.focus();
}
