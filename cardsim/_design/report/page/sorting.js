"use strict";

const alphabet = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const isNumber = heading.classList.contains("number");
  const before = heading.getAttribute("aria-sort");
  const descending = before ? before === "ascending" : isNumber;
  const entries = Array.from(body.rows, (row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, key: (isNumber ? cell.dataset.key : cell.textContent.trim()) ?? "" };
  });
  entries.sort((one, other) => {
    // Blanks go last, whichever way the rest are sorted.
    if (!one.key || !other.key) return !one.key - !other.key;
    const order = isNumber ? one.key - other.key : alphabet.compare(one.key, other.key);
    return descending ? -order : order;
  });
  for (const each of heading.parentElement.cells) each.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  body.replaceChildren(...entries.map((entry) => entry.row));
}

for (const button of document.querySelectorAll(".sortable thead button")) {
  button.addEventListener("click", () => sortBy(button.parentElement));
}
