// Playing a recording or a cut of one, guarding a transcript that is not saved yet, and following the machine's hearing.

import { isBusy } from "./pace.js";
import { showFailure } from "./signs.js";

const headers = { "X-Rotstift-Project": document.body.dataset.project };
const POLL_MS = 1500;
const player = () => document.getElementById("recording");
const transcript = () => document.querySelector("[name=transcript]");
const seconds = (field) => Number(field.value.replace(",", "."));
let [stopAt, shownSource, position] = [Infinity, "", 0];

function play(from = 0, to = Infinity) {
  const audio = player();
  stopAt = to;
  audio.currentTime = from;
  // A browser refuses sound before the first click, and a damaged file reports itself.
  audio.play().then(watchEnd, () => audio.error && showFailure(audio.dataset.failed));
}

// The event timeupdate comes only four times a second, which would play a syllable too many.
function watchEnd() {
  const audio = player();
  if (!audio || audio.paused || stopAt === Infinity) return;
  if (audio.currentTime < stopAt) return requestAnimationFrame(watchEnd);
  audio.pause();
  stopAt = Infinity;
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-plays], [data-takes-time]");
  if (!button) return;
  const fields = button.form.elements;
  if (button.dataset.takesTime) {
    const field = fields[button.dataset.takesTime];
    field.value = player().currentTime.toLocaleString(document.documentElement.lang, { maximumFractionDigits: 2, useGrouping: false });
    field.dispatchEvent(new Event("input", { bubbles: true }));
  } else if (button.hasAttribute("data-cut")) play(seconds(fields.start) || 0, seconds(fields.end) || Infinity);
  else play();
});

document.addEventListener("change", ({ target }) => {
  if (target.id === "autoplay") localStorage.setItem("autoplay", target.checked ? "on" : "off");
});
document.addEventListener("timeupdate", ({ target }) => target === player() && (position = target.currentTime), true);

function arrive() {
  const [audio, box] = [player(), document.getElementById("autoplay")];
  const same = audio?.src === shownSource;
  shownSource = audio?.src;
  if (box) box.checked = localStorage.getItem("autoplay") === "on";
  if (box?.checked && !same) play();
  document.querySelector(".cut[data-wanted]")?.scrollIntoView({ block: "center" });
  if (audio && !box && same) audio.currentTime = position;
}
document.addEventListener("rotstift:shown", arrive);
arrive();

// A transcript is corrected, not replaced, so its key must not leave it selected. Control and Space play while typing.
document.addEventListener("keyup", ({ key, target }) => {
  const all = target === transcript() && target.selectionEnd - target.selectionStart === target.value.length;
  if (all && key.toLowerCase() === "t") target.setSelectionRange(target.value.length, target.value.length);
});
document.addEventListener("keydown", (event) => {
  if (event.target !== transcript()) return;
  if (event.key === "Escape") event.target.value = event.target.defaultValue;
  if (event.key === " " && event.ctrlKey && player()) (event.preventDefault(), play());
});

// A grade leads to the next answer, which would drop what was typed.
addEventListener("submit", (event) => {
  const field = transcript();
  if (event.target.getAttribute("id") !== "decide" || !field || field.value === field.defaultValue) return;
  event.preventDefault();
  event.stopPropagation();
  showFailure(field.dataset.unsaved);
  field.focus();
}, { capture: true });

async function followHearing() {
  const due = () => !isBusy() && document.querySelector("[data-hearing]");
  try {
    const response = due() && (await fetch("/recordings/status", { headers }));
    const card = response?.ok && new DOMParser().parseFromString(await response.text(), "text/html").getElementById("hearing");
    if (!card || !due()) return;
    due().replaceWith(card);
    const typing = [...document.querySelectorAll("main input")].some((field) => field.value !== field.defaultValue && field.type === "text");
    if (!due() && !typing && (player()?.paused ?? true)) location.reload();
  } catch {
    // The next request of the user's own says that Rotstift does not answer.
  } finally {
    setTimeout(followHearing, POLL_MS);
  }
}
setTimeout(followHearing, POLL_MS);
