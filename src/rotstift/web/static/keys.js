// Each shortcut presses the control that names it in data-key, so a key and a click always do the same.

const enabled = () => localStorage.getItem("shortcuts") !== "off";

function nameOf(event) {
  // Digits go by their place on the keyboard, since what Shift makes of them differs between layouts.
  const digit = event.key === "/" ? undefined : event.code.match(/^(?:Digit|Numpad)(\d)$/)?.[1];
  const key = digit ?? event.key.toLowerCase();
  return event.shiftKey && /^\w$/.test(key) ? `Shift+${key}` : key;
}

function moveChoice(step) {
  const current = document.querySelector(".followers [aria-current]");
  const next = step > 0 ? current?.nextElementSibling : current?.previousElementSibling;
  if (!next) return false;
  current.removeAttribute("aria-current");
  next.setAttribute("aria-current", "true");
  next.scrollIntoView({ block: "nearest" });
  document.getElementById("spoken").textContent = next.querySelector(".written").textContent;
  return true;
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target.matches("input:not([type=checkbox], [type=radio]), textarea, select")) {
    if (event.key === "Escape" || (event.key === "Enter" && event.target.matches(".comment input"))) {
      event.preventDefault();
      document.querySelector("main").focus({ preventScroll: true });
    }
    return;
  }
  if (!enabled()) return;
  const name = nameOf(event);
  const step = { arrowdown: 1, j: 1, arrowup: -1, k: -1 }[name];
  if (step && moveChoice(step)) return event.preventDefault();
  const control = document.querySelector(
    name === "x" ? ".followers [aria-current] button" : `[data-key~="${CSS.escape(name)}"]`,
  );
  if (!control) return;
  event.preventDefault();
  // A key that is held down must not grade one answer after another.
  if (event.repeat) return;
  if (control.matches("input")) control.select();
  else control.click();
});

document.addEventListener("change", (event) => {
  if (event.target.id === "shortcuts") localStorage.setItem("shortcuts", event.target.checked ? "on" : "off");
});

function showSwitch() {
  const box = document.getElementById("shortcuts");
  if (box) box.checked = enabled();
}
document.addEventListener("rotstift:shown", showSwitch);
showSwitch();
