// The answers and spellings beneath the one being graded: which is chosen, and which of them are on the screen.

import { speak } from "./signs.js";

const choices = () => [...document.querySelectorAll("[data-choice]")];
const chosen = () => document.querySelector("[data-choice][aria-current]");

export const pullButton = () => chosen()?.querySelector(":scope > :is(button, label)");

function choose(choice) {
  chosen()?.removeAttribute("aria-current");
  choice.setAttribute("aria-current", "true");
}

export function moveChoice(step) {
  const next = choices()[choices().indexOf(chosen()) + step];
  if (!next) return false;
  choose(next);
  next.scrollIntoView({ block: "nearest" });
  speak(next.querySelector(".written").textContent);
  return true;
}

// Returns what puts the choice back in its place, once the same answer is shown again.
export function keepChoice() {
  const place = choices().indexOf(chosen());
  return () => place >= 0 && choices().length && choose(choices()[place] ?? choices().at(-1));
}

document.addEventListener("click", ({ target }) => {
  const choice = target.closest("[data-choice]");
  if (choice) choose(choice);
});

// A group's grade goes only to the rows that are wholly in view, since only their fields are enabled.
export function markVisibleRows() {
  const dock = document.querySelector(".dock");
  const rows = [...document.querySelectorAll(".followers > li")];
  if (!rows.length) return;
  const top = Math.max(0, document.getElementById("failure").getBoundingClientRect().bottom);
  const bottom = Math.min(dock.getBoundingClientRect().top, document.documentElement.clientHeight);
  const visible = rows.filter((row) => {
    const box = row.getBoundingClientRect();
    return box.top >= top - 1 && box.bottom <= bottom + 1;
  });
  for (const row of rows) row.querySelector("[name=follower]").disabled = !visible.includes(row);
  document.getElementById("on-screen").textContent = visible.length + 1;
  document.documentElement.style.scrollPaddingBottom = `${dock.offsetHeight}px`;
}

addEventListener("scroll", markVisibleRows, { passive: true });
addEventListener("resize", markVisibleRows);
document.addEventListener("rotstift:shown", markVisibleRows);
markVisibleRows();
