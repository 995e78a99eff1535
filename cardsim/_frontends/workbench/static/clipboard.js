// Rows of cells as spreadsheets copy and paste them: parted by tabs, and quoted where need be.

// A spreadsheet may split pasted text at any separator, so a formula could start after each.
const BEFORE_FORMULA = /((?:^|[,;|\t\r\n])[ "]*)(?='*[-+=@])/g;
const GUARD = /((?:^|[,;|\t\r\n])[ "]*)'(?='*[-+=@])/g;
const NUMBER = /^[-+]?[\d.,\s]+$/;
const CELL = /(?:"((?:[^"]|"")*)"|([^\t\r\n]*))(\t|\r\n?|\n|$)/g;

export function toClipboard(rows) {
  const written = (cell) => {
    const text = NUMBER.test(cell) ? cell : cell.replace(BEFORE_FORMULA, "$1'");
    return /^"|[\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  return rows.map((row) => row.map(written).join("\t")).join("\n");
}

export function fromClipboard(text) {
  const rows = [[]];
  for (const [, quoted, bare, end] of text.replace(/[\r\n]+$/, "").matchAll(CELL)) {
    rows.at(-1).push((quoted?.replaceAll('""', '"') ?? bare).replace(GUARD, "$1"));
    if (!end) break;
    if (end !== "\t") rows.push([]);
  }
  return rows;
}
