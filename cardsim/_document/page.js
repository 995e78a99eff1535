"use strict";

const alphabet = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });

function sortBy(heading) {
  const table = heading.closest("table");
  const isNumber = heading.classList.contains("number");
  const before = heading.getAttribute("aria-sort");
  const descending = before ? before === "ascending" : isNumber;
  const entries = Array.from(table.tBodies, (body) => {
    const cell = body.rows[0].cells[heading.cellIndex];
    return { body, key: (isNumber ? cell.dataset.key : cell.textContent.trim()) ?? "" };
  });
  entries.sort((one, other) => {
    // Blanks go last, whichever way the rest are sorted.
    if (!one.key || !other.key) return !one.key - !other.key;
    const order = isNumber ? one.key - other.key : alphabet.compare(one.key, other.key);
    return descending ? -order : order;
  });
  for (const each of heading.parentElement.cells) each.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  table.append(...entries.map((entry) => entry.body));
}

for (const button of document.querySelectorAll(".sortable thead button")) {
  button.addEventListener("click", () => sortBy(button.parentElement));
}

// Paper cannot be clicked.
addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("details:not([open])");
  for (const each of closed) each.open = true;
  addEventListener("afterprint", () => closed.forEach((each) => (each.open = false)), { once: true });
});
