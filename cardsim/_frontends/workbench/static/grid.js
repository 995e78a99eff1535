// The cards as a spreadsheet. What is typed shows at once, and stays until the server has answered.

import { fromClipboard, toClipboard } from "./clipboard.js";

const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1], PageUp: [-15, 0], PageDown: [15, 0], Home: [0, -99], End: [0, 99] };
const SIGNS = { strong: "▲", weak: "▼", unclear: "?", exempt: "★" };
const FULL_BAR = 0.06, PREVIEW_MS = 150;
const clamp = (number, count) => Math.max(0, Math.min(count - 1, number));
const between = (list, one, other) => list.slice(Math.min(one, other), Math.max(one, other) + 1);

function make(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export class Grid {
  lines = new Map(); // By row's id: its <tr>.
  order = []; // The ids that are shown. It holds still while cards are edited.
  pending = new Map();
  refused = new Map(); // By cell: why what was typed there was not taken.
  at = [0, 0];
  anchor = [0, 0];
  selected = [];

  constructor(editor, revision, tell, send) {
    Object.assign(this, { revision, tell, send, words: editor.dataset });
    const parts = ["#grid", "#filter", "#only-faulty", "#refusals", "#preview img", "#new-card"];
    [this.table, this.filter, this.onlyFaulty, this.refusals, this.picture, this.newName] = parts.map((id) => editor.querySelector(id));
    this.refusals.lastElementChild.onclick = () => this.mark([...this.refused.keys()], null);
    this.picture.onload = this.picture.onerror = ({ type }) => (this.picture.hidden = type === "error");
    this.body = this.table.createTBody();
    // Laying out hundreds of rows after each change would hold up typing, so far ones are emptied.
    this.watcher = new IntersectionObserver((entries) => {
      for (const { target, isIntersecting } of entries) target.classList.toggle("far", !isIntersecting);
    }, { root: this.table.parentNode, rootMargin: "1800px" });
    this.choices = editor.appendChild(make("datalist", { id: "choices" }));
    this.newName.addEventListener("keydown", ({ key, isComposing }) => key === "Enter" && !isComposing && this.addNamed());
    this.filter.oninput = this.onlyFaulty.onchange = () => this.arrange();
    for (const button of editor.querySelectorAll("[data-cells]")) button.onclick = () => this.press(button.dataset.cells);
    this.body.onkeydown = (event) => (this.typing ? this.typingKey(event) : this.key(event));
    this.body.onmousedown = (event) => this.point(event, event.shiftKey);
    this.body.onmouseover = (event) => event.buttons === 1 && !this.typing && this.point(event, true);
    this.body.ondblclick = () => this.typing || this.startTyping();
    const inGrid = () => !this.typing && this.body.contains(document.activeElement);
    document.addEventListener("copy", (event) => inGrid() && this.copy(event));
    document.addEventListener("paste", (event) => inGrid() && this.paste(event));
  }

  show(data) {
    const known = this.rows;
    this.data = data;
    this.rows = new Map(data.rows.map((row) => [row.id, row]));
    this.table.className = data.state;
    const heading = JSON.stringify([data.columns, data.effect]);
    if (heading !== this.heading) this.drawHeading((this.heading = heading));
    for (const row of data.rows) this.draw(row);
    const ids = data.rows.map((row) => row.id), added = ids.filter((id) => !known?.has(id));
    const kept = this.order.filter((id) => this.rows.has(id));
    // New cards come last. One that comes back goes to its own place.
    if (!this.body.rows.length || added.some((id) => !ids.slice(-added.length).includes(id))) this.arrange();
    else if (added.length || kept.length < this.order.length) this.place([...kept, ...added]);
    else if (this.onlyFaulty.checked && data.state !== "stale" && !this.typing) this.arrange(this.order[this.at[0]]);
    this.preview();
  }

  preview() {
    const row = this.rows.get(this.order[this.at[0]]);
    clearTimeout(this.previewing);
    if (typeof row?.number !== "number" || row.cells.some((cell) => cell.blank)) return void (this.picture.hidden = true);
    const address = `card/${row.number}?revision=${this.revision()}`;
    this.previewing = setTimeout(() => {
      if (this.picture.getAttribute("src") !== address) this.picture.src = address;
      else this.picture.hidden = !this.picture.naturalWidth;
    }, PREVIEW_MS);
  }

  // A refused cell stays marked until something is taken there. No problem clears the marks.
  mark(keys, problem) {
    for (const key of keys) {
      if (problem) this.refused.set(key, problem);
      else this.refused.delete(key);
    }
    this.refusals.hidden = !this.refused.size;
    this.refusals.firstElementChild.textContent = [...new Set(this.refused.values())].join(" ");
    for (const row of this.data.rows) this.draw(row);
  }

  drawHeading() {
    this.stopTyping();
    this.watcher.disconnect();
    this.lines.clear();
    this.refused.clear();
    this.body.replaceChildren();
    const titles = [...this.data.columns.map((column) => column.title), this.data.effect];
    const cells = titles.map((title, column) => {
      const isNumber = column < titles.length - 1 && !/^(name|element|tier)$/.test(this.data.columns[column].key);
      const button = make("button", { type: "button", title, tabIndex: -1, onclick: () => this.sortBy(column), onkeydown: (event) => this.headingKey(event, column) }, title);
      return make("th", { scope: "col", className: isNumber ? "number" : this.data.columns[column]?.key ?? "" }, button);
    });
    this.table.createTHead().replaceChildren(make("tr", {}, ...cells));
  }

  draw(row) {
    if (!this.lines.has(row.id)) {
      const cells = [...row.cells, row.effect].map(() => make("td", { tabIndex: -1 }));
      this.lines.set(row.id, make("tr", {}, ...cells));
      this.watcher.observe(this.lines.get(row.id));
    }
    const { cells } = this.lines.get(row.id);
    const ifChanged = (cell, content, draw) => {
      const key = JSON.stringify(content);
      if (cell.drawn !== key && cell !== this.typing?.cell) draw((cell.drawn = key));
    };
    row.cells.forEach((data, column) => {
      const cell = cells[column], text = this.text(row.id, column), refusal = this.refused.get(`${row.id} ${column}`);
      ifChanged(cell, [data, text, refusal], () => {
        // A value is shown as the sheet shows it, and typed in full.
        cell.textContent = text === data.text ? (data.shown ?? text) : text;
        const isName = this.data.columns[column].key === "name";
        const kinds = { name: isName, number: "key" in data, blank: data.blank, locked: data.locked, edited: data.edited, fault: refusal };
        cell.className = Object.keys(kinds).filter((kind) => kinds[kind]).join(" ");
        cell.title = [refusal, data.locked, data.edited].filter(Boolean).join(" ");
        cell.ariaReadOnly = data.locked ? "true" : null;
      });
    });
    const cell = cells[row.cells.length], { effect } = row;
    ifChanged(cell, effect, () => {
      cell.className = `effect ${effect?.verdict ?? ""}`;
      cell.title = effect?.interval ?? "";
      if (!effect) return cell.replaceChildren();
      const bar = make("i", { className: "bar" }), share = Math.max(-1, Math.min(1, effect.key / FULL_BAR)) * 50;
      bar.style.cssText = `--from: ${50 + Math.min(0, share)}%; --to: ${50 + Math.max(0, share)}%`;
      const words = effect.verdict === "fine" ? "" : `${SIGNS[effect.verdict]} ${effect.word}${effect.table ? ` (${effect.table})` : ""}`;
      cell.title += ` ${words}`;
      cell.replaceChildren(bar, make("span", { className: "figure" }, effect.text), make("span", { className: "change" }, effect.change), make("span", { className: "word" }, words));
    });
  }

  text(id, column) {
    const row = this.rows.get(id);
    return this.pending.get(`${id} ${column}`)?.text ?? (row.cells[column] ?? row.effect)?.text ?? "";
  }

  sortBy(column) {
    const way = this.sort?.column === column ? this.sort.way : 0;
    this.sort = way < 0 ? null : { column, way: way ? -1 : 1 };
    [...this.table.tHead.rows[0].cells].forEach((cell, index) => {
      cell.ariaSort = index === this.sort?.column ? (way ? "descending" : "ascending") : null;
    });
    this.arrange();
  }

  // The card that is `staying` is shown even if it no longer fits the filter.
  arrange(staying) {
    const words = this.filter.value.toLowerCase().split(/\s+/);
    const rows = this.data.rows.filter((row) => {
      const text = row.cells.filter((cell) => !("key" in cell)).map((cell) => cell.text).join(" ").toLowerCase();
      if (row.id === staying && row.cells.some((cell) => cell.edited)) return true;
      return words.every((word) => text.includes(word)) && (!this.onlyFaulty.checked || /strong|weak/.test(row.effect?.verdict));
    });
    if (this.sort) {
      const { column, way } = this.sort, isTier = this.data.columns[column]?.key === "tier";
      const key = (row) => {
        const cell = row.cells[column] ?? { key: row.effect?.key ?? 0 };
        return isTier ? this.data.choices.tier.indexOf(cell.text) : (cell.key ?? cell.text);
      };
      const { compare } = new Intl.Collator(document.documentElement.lang, { numeric: true });
      rows.sort((one, other) => way * (typeof key(one) === "string" ? compare(key(one), key(other)) : key(one) - key(other)));
    }
    this.place(rows.map((row) => row.id));
  }

  place(order) {
    const hadFocus = this.body.contains(document.activeElement), wanted = new Set(order.map((id) => this.lines.get(id)));
    const follow = ([row, column]) => [order.includes(this.order[row]) ? order.indexOf(this.order[row]) : row, column];
    [this.at, this.anchor, this.order] = [follow(this.at), follow(this.anchor), order];
    for (const line of [...this.body.rows]) if (!wanted.has(line)) line.remove();
    let next = this.body.firstChild;
    for (const line of wanted) {
      if (line === next) next = next.nextSibling;
      else this.body.insertBefore(line, next);
    }
    this.select(this.at, true, hadFocus && !this.typing);
  }

  select([row, column], isExtending, takesFocus = true) {
    for (const cell of this.selected) Object.assign(cell, { ariaSelected: null, tabIndex: -1 });
    const inside = ([row, column]) => [clamp(row, this.order.length), clamp(column, this.data.columns.length + 1)];
    this.at = inside([row, column]);
    this.anchor = inside(isExtending ? this.anchor : this.at);
    this.selected = this.range().flat().map(([id, column]) => this.lines.get(id).cells[column]);
    for (const cell of this.selected) cell.ariaSelected = "true";
    const cell = this.lines.get(this.order[this.at[0]])?.cells[this.at[1]];
    if (cell) cell.tabIndex = 0;
    if (takesFocus) cell?.focus();
    this.preview();
  }

  // The selection, as rows of [id, column].
  range() {
    const columns = between([...Array(this.data.columns.length + 1).keys()], this.at[1], this.anchor[1]);
    return between(this.order, this.at[0], this.anchor[0]).map((id) => columns.map((column) => [id, column]));
  }

  point(event, isExtending) {
    const cell = event.target.closest("td");
    if (!cell || cell === this.typing?.cell) return;
    event.preventDefault();
    this.stopTyping(true);
    this.select([cell.parentNode.sectionRowIndex, cell.cellIndex], isExtending);
  }

  key(event) {
    const { key, shiftKey } = event, isCommand = (event.ctrlKey || event.metaKey) && !event.altKey;
    const [row, column] = this.at, last = this.order.length - 1;
    if (key === "ArrowUp" && row === 0 && !shiftKey) this.table.tHead.rows[0].cells[column].firstChild.focus();
    else if (key in STEPS) this.select(STEPS[key].map((step, axis) => this.at[axis] + step * (isCommand ? 1e4 : 1)), shiftKey);
    else if (key === "Enter" || key === "F2") this.startTyping();
    else if (key === "Delete" || key === "Backspace") this.edit(this.range().flat().map((cell) => [...cell, ""]));
    else if (isCommand && (key === " " || event.code === "KeyA")) {
      this.anchor = [last, key === " " ? column : 99];
      this.select([0, key === " " ? column : 0], true);
    } else return void ((key.length === 1 || key === "Dead" || key === "Process") && !isCommand && this.startTyping(""));
    event.preventDefault();
  }

  headingKey(event, column) {
    const [down, across] = STEPS[event.key] ?? [], { cells } = this.table.tHead.rows[0];
    if (down > 0) this.select([0, column]);
    else if (across) cells[clamp(column + across, cells.length)].firstChild.focus();
    else return;
    event.preventDefault();
  }

  // Given no text, the cell's own is edited, and the arrow keys move inside it.
  startTyping(text) {
    const [id, column] = [this.order[this.at[0]], this.at[1]], about = this.data.columns[column];
    if (!about) return;
    const cell = this.lines.get(id).cells[column];
    const input = make("input", { value: text ?? this.text(id, column), ariaLabel: about.title, autocomplete: "off", onblur: () => this.stopTyping(true) });
    this.choices.replaceChildren(...(this.data.choices[about.key] ?? []).map((value) => make("option", { value })));
    if (this.choices.firstChild) input.setAttribute("list", "choices");
    this.typing = { id, column, cell, input, seen: this.revision(), isFresh: text === "" && !this.choices.firstChild };
    cell.append(input);
    input.focus();
    input.select();
  }

  typingKey(event) {
    const back = event.shiftKey ? -1 : 1;
    const step = { Enter: [back, 0], Tab: [0, back], Escape: [0, 0] }[event.key] ?? (this.typing.isFresh && event.key.startsWith("Arrow") && STEPS[event.key]);
    if (!step || event.isComposing) return;
    event.preventDefault();
    this.stopTyping(event.key !== "Escape");
    // A list of names is typed with Enter after each, so the last must not be typed over.
    const isPastNames = this.at[0] + step[0] === this.order.length && this.data.columns[this.at[1]].key === "name";
    if (isPastNames && event.key === "Enter") this.newName.focus();
    else this.select([this.at[0] + step[0], this.at[1] + step[1]]);
  }

  addNamed() {
    const name = this.newName.value.trim();
    this.newName.value = "";
    if (name) this.send("edit", [[-1, "name", name]], undefined, () => requestAnimationFrame(() => this.newName.scrollIntoView({ block: "nearest" })));
  }

  stopTyping(keeps) {
    if (!this.typing) return;
    const { id, column, input, seen } = this.typing;
    this.typing = input.onblur = null;
    input.remove();
    if (!this.rows.has(id)) return;
    if (keeps && input.value !== this.text(id, column)) this.edit([[id, column, input.value]], seen);
    this.draw(this.rows.get(id));
  }

  copy(event) {
    event.preventDefault();
    this.copied = toClipboard(this.range().map((row) => row.map((cell) => this.text(...cell))));
    event.clipboardData.setData("text/plain", this.copied);
  }

  // One value fills the selection. Rows that reach past the last card become new cards.
  paste(event) {
    event.preventDefault();
    const text = event.clipboardData.getData("text/plain"), rows = fromClipboard(text);
    if (rows.flat().length === 1) return this.edit(this.range().flat().map((cell) => [...cell, rows[0][0]]));
    const [top, left] = [0, 1].map((axis) => Math.min(this.at[axis], this.anchor[axis]));
    const isOwn = text.replaceAll("\r", "") === this.copied, places = this.placesFrom(left, rows, isOwn);
    if (rows.some((row) => row.slice(places.length).some(Boolean))) return this.tell([this.words.tooWide], true);
    const cells = rows.flatMap((row, down) => row.map((text, across) => [this.order[top + down] ?? -1 - down, places[across], text]));
    this.edit(cells.filter(([, column]) => column >= 0));
    if (cells.some(([, column, text]) => column < 0 && text)) this.tell([this.words.passedOver]);
  }

  // The grid's column for each that is pasted, or -1. The designer's sheet may have more between.
  placesFrom(left, rows, isOwn) {
    const keys = this.data.columns.map((column) => column.key), { layout } = this.data;
    const sheet = [...layout, ...keys.filter((key) => !layout.includes(key))];
    const startsWithNumber = keys[left] === "name" && !layout[0] && /^\d+$/.test(rows[0][0]);
    const isWholeRow = left === 0 && (rows[0].length >= layout.length || startsWithNumber);
    const order = isOwn ? keys : sheet, start = isWholeRow && !isOwn ? 0 : order.indexOf(keys[left]);
    return start < 0 ? [] : order.slice(start).map((key) => keys.indexOf(key));
  }

  edit(wanted, seen) {
    const cells = wanted.filter(([, column]) => column < this.data.columns.length), token = {};
    if (!cells.length) return;
    for (const [id, column, text] of cells) this.pending.set(`${id} ${column}`, { text, token });
    for (const row of new Set(cells.map(([id]) => this.rows.get(id)))) if (row) this.draw(row);
    this.send("edit", cells.map(([id, column, text]) => [id, this.data.columns[column].key, text]), seen, (answer) => {
      for (const [key, typed] of this.pending) if (typed.token === token) this.pending.delete(key);
      if (answer.problem || this.refused.size) this.mark(cells.map(([id, column]) => `${id} ${column}`), answer.problem?.join(" "));
      answer.isMarked = true;
    });
  }

  press(action) {
    const cells = this.range().flat().map(([id, column]) => [id, this.data.columns[column]?.key ?? "name"]);
    this.send(action, cells, undefined, (answer) => queueMicrotask(() => {
      if (action === "add" && !answer.problem) this.select([this.order.length - 1, this.data.columns.findIndex(({ key }) => key === "name")]);
      else this.select(this.at, action !== "remove");
    }));
  }
}
