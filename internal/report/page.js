"use strict";
const filter = document.getElementById("filter");
const severity = document.getElementById("severity");
const workloads = Array.from(document.querySelectorAll("section"), (section) => ({
  section,
  names: Array.from(section.querySelectorAll("h2, h3, code"), (name) => name.textContent).join(" ").toLowerCase(),
}));

function show() {
  const words = filter.value.toLowerCase().split(/\s+/);
  let shown = 0;
  for (const { section, names } of workloads) {
    const matches = words.every((word) => names.includes(word)) && (!severity.value || section.querySelector(severity.value) !== null);
    section.hidden = !matches;
    shown += matches;
  }
  document.getElementById("shown").textContent = `${shown} of ${workloads.length} shown`;
}

filter.form.addEventListener("input", show);
filter.form.addEventListener("submit", (event) => event.preventDefault());
show();
