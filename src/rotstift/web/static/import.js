// The import page reads the file again as soon as a role or an option changes, and keeps the user's place.

import { setBusy } from "./pace.js";
import { sentences, showFailure, speak } from "./signs.js";

const headers = { "X-Rotstift-Project": document.body.dataset.project };
// What was typed for the new project, by the upload and the field's id. A field may vanish for one reading.
const typed = new Map();
const waiting = [];

const formOf = (field) => field.form?.getAttribute("id");
const keyOf = (field) => `${field.form.elements.upload.value} ${field.id || `${field.name} ${field.value}`}`;

// A reading option is never carried into the next page: the server says what became of it.
addEventListener("input", (event) => formOf(event.target) === "reading" && event.stopPropagation(), { capture: true });

document.addEventListener("input", ({ target }) => {
  if (formOf(target) === "importing") typed.set(keyOf(target), target.type === "checkbox" ? target.checked : target.value);
});

function restoreTyped() {
  for (const field of document.getElementById("importing")?.elements ?? []) {
    if (!typed.has(keyOf(field))) continue;
    field[field.type === "checkbox" ? "checked" : "value"] = typed.get(keyOf(field));
    field.closest("details")?.setAttribute("open", "");
  }
}

// The buttons that scroll the columns show only where some are out of sight.
function offerScrolling() {
  const [table, buttons] = [document.getElementById("columns"), document.querySelector(".scrolling")];
  if (buttons) buttons.hidden = table.scrollWidth <= table.clientWidth + 1;
}
addEventListener("resize", offerScrolling);
offerScrolling();

function arrange() {
  restoreTyped();
  offerScrolling();
}
document.addEventListener("rotstift:shown", arrange);

function show(page, changed) {
  const focused = document.activeElement;
  const { selectionStart, selectionEnd } = focused;
  const place = (field) => document.getElementById(field.id)?.getBoundingClientRect().top ?? 0;
  const [left, top] = [document.getElementById("columns")?.scrollLeft, place(changed)];
  document.querySelector("main").replaceWith(page.querySelector("main"));
  arrange();
  if (changed.name !== "part") document.getElementById("columns")?.scrollTo(left, 0);
  scrollBy(0, place(changed) - top);
  const next = focused.id && document.getElementById(focused.id);
  if (next) next.focus({ preventScroll: true });
  if (next && selectionStart != null) {
    if (focused !== changed) next.value = focused.value;
    next.setSelectionRange(selectionStart, selectionEnd);
  }
  speak([...document.querySelectorAll("main [data-speak]")].map((part) => part.textContent).join(" "));
}

function requestFor(field) {
  const all = new FormData(field.form);
  const names = ["stamp", "upload", field.name];
  return new URLSearchParams(names.flatMap((name) => all.getAll(name).map((value) => [name, value])));
}

// Changes go one after the other, and only the reply to the last is shown.
async function sendWaiting() {
  setBusy(true);
  showFailure("");
  while (waiting.length) {
    const { field, body } = waiting[0];
    try {
      const response = await fetch("/import/options", { method: "POST", body, headers });
      const text = await response.text();
      if (!response.ok) showFailure(text);
      else if (waiting.length === 1) show(new DOMParser().parseFromString(text, "text/html"), field);
    } catch {
      showFailure(sentences.offline);
    }
    waiting.shift();
  }
  setBusy(false);
}

document.addEventListener("click", ({ target }) => {
  const table = target.dataset.scrolls && document.getElementById("columns");
  if (table) table.scrollBy({ left: 0.8 * table.clientWidth * target.dataset.scrolls, behavior: "smooth" });
});

document.addEventListener("change", ({ target }) => {
  // A field that loses the focus as the page is replaced reports a change too.
  if (formOf(target) !== "reading" || !target.isConnected) return;
  if (waiting.push({ field: target, body: requestFor(target) }) === 1) sendWaiting();
});
