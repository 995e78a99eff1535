// Sends each action to the server, in order, and shows what it answers. Nothing is worked out here.

import { Grid } from "./grid.js";
import { morph } from "./morph.js";

const BUSY_MS = 100, IDLE_MS = 1000;
const { dataset } = document.body;
const [screen, toast, offline, question] = ["screen", "toast", "offline", "question"].map((id) => document.getElementById(id));
// A tab keeps its name from screen to screen. Each screen that it loads is a new page.
const tab = (sessionStorage.tab ??= crypto.randomUUID()), page = crypto.randomUUID();
const first = JSON.parse(dataset.state);
let revision = first?.revision ?? 0, stamp = "", unanswered = 0, queue = Promise.resolve(), timer, fading, refusedAt;

function tell(lines, isProblem) {
  toast.firstElementChild.textContent = lines.join("\n");
  toast.className = isProblem ? "bad" : "";
  toast.hidden = false;
  clearTimeout(fading);
  if (!isProblem) fading = setTimeout(() => (toast.hidden = true), 6000);
}
toast.lastElementChild.onclick = () => (toast.hidden = true);

// `answers` are labels, by what is to be returned. Cancelling returns "".
function ask(text, answers) {
  const buttons = question.lastElementChild, cancel = buttons.lastElementChild;
  const button = ([value, textContent]) => Object.assign(document.createElement("button"), { value, textContent });
  question.firstElementChild.textContent = text;
  buttons.replaceChildren(...Object.entries(answers).map(button), cancel);
  question.returnValue = "";
  question.showModal();
  return new Promise((resolve) => question.addEventListener("close", () => resolve(question.returnValue), { once: true }));
}

async function post(fields) {
  fields.set("tab", tab);
  fields.set("page", page);
  const response = await fetch(location.pathname, { method: "POST", body: fields }).catch(() => null);
  // The server may also stop halfway through its answer.
  const answer = response?.ok ? await response.json().catch(() => null) : { problem: [dataset.failed] };
  if (!response || !answer || response.status === 403) {
    if (!offline.open) offline.showModal();
    return { problem: [] };
  }
  offline.close();
  return answer;
}

function show(answer) {
  if (answer.problem?.length && !answer.isMarked) tell(answer.problem, true);
  else if (answer.notice) tell(answer.notice);
  else if (answer.elsewhere > revision) tell([dataset.elsewhere]);
  if (answer.html) {
    ({ revision, stamp } = answer);
    const wanted = document.createElement("template"), focused = document.activeElement;
    const controls = () => [...screen.querySelectorAll("main button, main a")];
    const place = controls().indexOf(focused);
    wanted.innerHTML = answer.html;
    morph(screen, wanted.content);
    // A refusal was about the deck as it then was.
    if (!answer.problem && answer.revision !== refusedAt && toast.matches(".bad")) toast.hidden = true;
    if (answer.problem) refusedAt = answer.revision;
    // A button that has done its work gives the keyboard to the one that takes its place.
    if (place >= 0 && !focused.isConnected) (controls()[place] ?? controls().at(-1))?.focus();
    grid?.show(answer.grid);
  }
  clearTimeout(timer);
  if (first) timer = setTimeout(refresh, answer.busy ? BUSY_MS : IDLE_MS);
}

function refresh() {
  queue = queue.then(async () => {
    if (unanswered) return;
    const fields = new FormData();
    fields.set("stamp", stamp);
    const answer = await post(fields);
    if (answer.go) location.assign(dataset.root + answer.go);
    show(answer);
  });
}

// `seen` is the revision that was on the screen when the designer began this change.
function send(action, fields = new FormData(), seen = revision, answered = () => {}) {
  if (fields.getAll("file").some((file) => file.size > dataset.mostBytes)) return tell([dataset.tooBig], true);
  fields.set("action", action);
  fields.set("revision", seen);
  fields.set("request", crypto.randomUUID());
  unanswered += 1;
  toast.hidden = true;
  document.body.classList.add("sending");
  queue = queue.then(async () => {
    const answer = await post(fields);
    document.body.classList.toggle("sending", --unanswered > 0);
    answered(answer);
    if (answer.go) location.assign(dataset.root + answer.go);
    else show(answer);
    if (answer.question) {
      ask(answer.question, answer.answers).then((into) => {
        fields.set("into", into);
        if (into) send(action, fields);
      });
    }
  });
}

// Many pictures would be too much for one request, so each is sent by itself.
function upload(files) {
  const isExtra = (file) => first && /\.(png|jpe?g|webp|gif|bmp|[ot]tf)$/i.test(file.name);
  for (const batch of [...files.filter(isExtra).map((file) => [file]), files.filter((file) => !isExtra(file))]) {
    const fields = new FormData();
    for (const file of batch) fields.append("file", file);
    if (batch.length) send("upload", fields);
  }
}

async function submit(form) {
  if (form.id === "picker") {
    upload(new FormData(form).getAll("file").filter((file) => file.name));
    form.typedAt = null;
    return form.reset();
  }
  if (form.dataset.question && !(await ask(form.dataset.question, { yes: form.dataset.yes }))) return;
  const seen = form.matches("#print, #compare, #ask, #deal") ? revision : form.typedAt?.revision;
  form.typedAt = null;
  send(form.dataset.action, new FormData(form), seen, (answer) => {
    // These keep what was chosen in them, though the page is drawn again.
    if (form.matches("#print, #compare, #ask")) form.typedAt = {};
    const isOwn = form.hasAttribute("data-auto") || form.matches("#save, #keep");
    if (isOwn && !answer.problem && !form.typedAt) queueMicrotask(() => form.reset());
  });
}

// The second click of a double click would act on whatever the first has put in its place.
screen.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button") && !event.target.closest("th")) {
    event.preventDefault();
    event.stopPropagation();
  }
}, true);
screen.addEventListener("input", ({ target }) => target.form && (target.form.typedAt ??= { revision }));
screen.addEventListener("submit", (event) => {
  event.preventDefault();
  submit(event.target);
});
screen.addEventListener("change", ({ target }) => {
  if (target.form?.dataset.auto === "" && target.type !== "text") submit(target.form);
});
screen.addEventListener("focusout", ({ target: { form }, relatedTarget }) => {
  if (form?.typedAt && form.hasAttribute("data-auto") && !form.contains(relatedTarget)) submit(form);
});
screen.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link) for (const form of screen.querySelectorAll("[data-auto]")) if (form.typedAt) submit(form);
  if (event.target.closest("[data-card]")?.classList.toggle("picked") !== undefined) {
    const picked = [...screen.querySelectorAll(".picked")].map((card) => card.dataset.card);
    for (const move of screen.querySelectorAll("[data-cards]")) {
      move.hidden = !picked.every((card) => move.dataset.cards.split(" ").includes(card));
    }
  }
  if (link && unanswered) {
    event.preventDefault();
    queue.then(() => toast.matches(".bad:not([hidden])") || link.click());
  }
});
for (const kind of ["mouseover", "focusin"]) {
  screen.addEventListener(kind, ({ target }) => {
    const cards = target.closest("[data-cards]")?.dataset.cards.split(" ") ?? [];
    for (const card of screen.querySelectorAll("[data-card]")) card.classList.toggle("raised", cards.includes(card.dataset.card));
  });
}
addEventListener("beforeunload", (event) => {
  document.activeElement.blur();
  if (unanswered) event.preventDefault();
});
addEventListener("keydown", (event) => {
  // By the key's place, so that it works in any keyboard layout.
  const key = /^[a-z]$/i.test(event.key) ? event.key.toLowerCase() : event.code.at(-1)?.toLowerCase();
  if (first && (event.ctrlKey || event.metaKey) && "zy".includes(key) && !event.target.matches("input")) {
    event.preventDefault();
    const fields = new FormData();
    fields.set("keys", "");
    send(key === "y" || event.shiftKey ? "redo" : "undo", fields);
  }
});
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  upload([...event.dataTransfer.files]);
});
offline.addEventListener("cancel", (event) => event.preventDefault());

const editor = document.getElementById("editor");
const grid = editor && new Grid(editor, () => revision, tell, (action, cells, seen, answered) => {
  const fields = new FormData();
  fields.set("cells", JSON.stringify(cells));
  send(action, fields, seen, answered);
});
grid?.show(first.grid);
if (first) refresh();
