// Each shortcut presses the control that names it in data-key, so a key and a click always do the same.

import { moveChoice, pullButton } from "./group.js";
import { mustWait } from "./pace.js";
import { showHint } from "./signs.js";
import { isTextField } from "./typing.js";

const STEPS = { arrowdown: 1, j: 1, arrowup: -1, k: -1 };
const MODIFIERS = ["Shift", "CapsLock", "NumLock"];

const enabled = () => localStorage.getItem("shortcuts") !== "off";
const controlFor = (name) => document.querySelector(`[data-key~="${CSS.escape(name)}"]`);
const groupControlFor = (name) => controlFor(`Shift+${name}`);
const groupBar = () => document.querySelector(".together");

// The key's name, and whether Shift asks for the whole group. It does not where the layout needs it to type a digit.
function read(event) {
  const typed = event.key.toLowerCase();
  if (/^\d$/.test(typed)) return { name: typed, shifted: false };
  const digit = event.code.match(/^Digit(\d)$/)?.[1];
  // With Caps Lock, Shift turns a French keyboard's digits back into signs.
  const shifted = event.shiftKey && !(digit && event.getModifierState("CapsLock"));
  if (digit && controlFor(digit)) return { name: digit, shifted };
  // On a keyboard for another script, letters go by their place.
  const letter = /^\p{L}$/u.test(typed) && !/[a-z]/.test(typed) && event.code.match(/^Key(.)$/)?.[1].toLowerCase();
  return { name: letter || typed, shifted: shifted && /^\p{L}$/u.test(typed) };
}

function leaveField(event) {
  if (event.key !== "Escape" && !(event.key === "Enter" && event.target.id === "comment")) return;
  event.preventDefault();
  document.querySelector("main").focus({ preventScroll: true });
}

// What the key does, or nothing if it is no shortcut on this page.
function actionOf(event, forGroup) {
  const { name, shifted } = read(event);
  const own = name === "x" ? pullButton() : controlFor(name);
  const group = (shifted || forGroup) && groupControlFor(name);
  if (shifted && !group && own?.matches(".grade")) return () => showHint("noGroup");
  const control = group || own;
  if (control?.matches("input")) return () => (control.focus(), control.select());
  if (control) return () => mustWait() || control.click();
  if (!document.getElementById("decide")) return null;
  if (name === "s") return () => mustWait() || (groupBar() ? groupBar().classList.add("armed") : showHint("noGroup"));
  const pad = event.code.match(/^Numpad(\d)$/)?.[1];
  return pad && controlFor(pad) && !/^(arrow|page)/.test(name) ? () => showHint("numLock") : null;
}

document.addEventListener("keydown", (event) => {
  if (event.isComposing || !event.key || MODIFIERS.includes(event.key)) return;
  if (event.ctrlKey || event.metaKey || event.altKey || event.getModifierState("AltGraph")) return;
  if (isTextField(event.target)) return leaveField(event);
  if (!enabled()) return;
  const step = STEPS[read(event).name];
  if (step && moveChoice(step)) return event.preventDefault();
  const action = actionOf(event, groupBar()?.classList.contains("armed"));
  if (action) event.preventDefault();
  // A key that is held down must not grade one answer after another.
  if (event.repeat) return;
  groupBar()?.classList.remove("armed");
  action?.();
});

document.addEventListener("change", (event) => {
  if (event.target.id !== "shortcuts") return;
  localStorage.setItem("shortcuts", event.target.checked ? "on" : "off");
  showSwitch();
});

function showSwitch() {
  const box = document.getElementById("shortcuts");
  if (box) box.checked = enabled();
  document.body.classList.toggle("without-keys", !enabled());
}
document.addEventListener("rotstift:shown", showSwitch);
showSwitch();
