// What was typed and not yet saved outlasts a change of the page, or the browser asks before it is lost.
// It is kept in memory only, since a browser's storage would put remarks on learners on the disk.

import { showHint } from "./signs.js";

const FIELDS = "textarea, select, input:not([type=hidden], [type=radio], [type=file])";
const POSTED = "form[method=post] *";
const edited = new Set();
// Fields that were entered or typed in while a reply was awaited.
const late = new Set();
// Comments on answers that have left the screen undecided, by the answer's id.
const drafts = new Map();

export const isTextField = (element) => element.matches("textarea, select, input:not([type=checkbox], [type=radio])");

document.addEventListener("input", ({ target }) => {
  if (target.matches(FIELDS)) [edited, late].forEach((fields) => fields.add(target));
});
document.addEventListener("focusin", ({ target }) => isTextField(target) && late.add(target));

function isChanged(field) {
  if (field.type === "checkbox") return field.checked !== field.defaultChecked;
  if (!field.options) return field.value !== field.defaultValue;
  return field.selectedIndex !== Math.max(0, [...field.options].findIndex((option) => option.defaultSelected));
}

addEventListener("beforeunload", (event) => {
  const unsaved = (field) => field.isConnected && field.matches(`${POSTED}, #comment`) && isChanged(field);
  if ([...edited].some(unsaved)) event.preventDefault();
});

// Marks the start of a request that saves the fields of `form`, if any. Returns what to call if it fails.
export function startRequest(form) {
  const sent = [...edited].filter((field) => field.form === form);
  sent.forEach((field) => edited.delete(field));
  late.clear();
  return () => sent.forEach((field) => edited.add(field));
}

// A form is known again by its address and its hidden fields, but for the one that records what it showed.
function identity(form) {
  const hidden = [...form.querySelectorAll("input[type=hidden]:not([name=shown])")];
  return JSON.stringify([form.getAttribute("action"), hidden.map(({ name, value }) => [name, value])]);
}

function counterpart(field, page) {
  if (field.id) return page.getElementById(field.id);
  const namesakes = (form) => [...form.querySelectorAll(`[name="${CSS.escape(field.name)}"]`)];
  const form = field.form && [...page.forms].find((other) => identity(other) === identity(field.form));
  return form ? namesakes(form)[namesakes(field.form).indexOf(field)] : null;
}

function fill(field, { value, checked }) {
  Object.assign(field, field.type === "checkbox" ? { checked } : { value });
  field.closest("details")?.setAttribute("open", "");
  edited.add(field);
}

function carryField(field, page) {
  const next = counterpart(field, page);
  if (!next) return;
  fill(next, field);
  // The server then still knows which stored values these edits started from.
  const [shown, shownNext] = [field, next].map(({ form }) => form?.querySelector("[name=shown]"));
  if (shown && shownNext) shownNext.value = shown.value;
}

// A comment stays with its answer. One typed during the wait, or before pulling something out, goes with the rater.
function carryComment(page, { follows }) {
  const old = document.getElementById("comment");
  const next = page.getElementById("comment");
  if (edited.has(old)) {
    const owner = next && (follows || late.has(old)) ? next : old;
    if (owner.dataset.answer !== old.dataset.answer && !follows) showHint("commentMoved");
    drafts.set(owner.dataset.answer, old.value);
  }
  if (next && drafts.has(next.dataset.answer)) {
    fill(next, { value: drafts.get(next.dataset.answer) });
    drafts.delete(next.dataset.answer);
  }
  // No answer follows. The field stays, or the rest of the comment would be taken for shortcuts.
  if (!next && late.has(old)) {
    (page.querySelector(".saved") ?? page.querySelector("h1")).after(old.closest("label"));
    edited.add(old);
    showHint("commentLeft");
  }
}

// Moves unsaved typing into the page that is about to be shown. Returns what to call once it is on the screen.
export function carryTyping(page, options) {
  const focused = document.activeElement;
  const { selectionStart, selectionEnd } = focused;
  const typing = late.has(focused) && isTextField(focused);
  const kept = [...edited].filter((field) => field.id !== "comment" && (field.matches(POSTED) || late.has(field)));
  kept.forEach((field) => carryField(field, page));
  carryComment(page, options);
  const next = typing && counterpart(focused, page);
  return () => {
    [...edited].filter((field) => !field.isConnected).forEach((field) => edited.delete(field));
    if (!next) return;
    next.focus({ preventScroll: true });
    if (!edited.has(next)) next.select?.();
    else if (selectionStart != null) next.setSelectionRange(selectionStart, selectionEnd);
  };
}
