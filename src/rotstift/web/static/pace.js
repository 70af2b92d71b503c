// A key or a click counts only if it was meant for what is on the screen now.

import { showHint } from "./signs.js";

// The taps of a double tap are up to 300 ms apart. Reading one word and choosing its key takes longer than this.
const REPEAT_MS = 400;
// No one reacts to anything new in less.
const REACTION_MS = 200;

let shownAt = performance.now();
// A click may have opened this page.
let input = "pointer";
let previous = { input, at: shownAt };

addEventListener("keydown", (event) => (input = event.code || event.key), { capture: true });
addEventListener("pointerdown", () => (input = "pointer"), { capture: true });
document.addEventListener("rotstift:shown", () => (shownAt = performance.now()));

export const isBusy = () => document.body.getAttribute("aria-busy") === "true";

export function setBusy(busy) {
  document.body.setAttribute("aria-busy", busy);
}

// Whether to ignore a control because a reply is awaited. If so, the page says it.
export function mustWait() {
  if (!isBusy()) return false;
  previous = { input, at: performance.now() };
  showHint("busy");
  return true;
}

// Whether to ignore a control because no one can have read the page yet. If so, the page says it.
export function comesTooSoon(control) {
  const now = performance.now();
  const repeats = input === previous.input;
  const soon = repeats
    ? now - Math.max(shownAt, previous.at) < REPEAT_MS
    : control.hasAttribute("data-decides") && now - shownAt < REACTION_MS;
  previous = { input, at: now };
  showHint(soon ? "tooSoon" : "");
  return soon;
}
