// What the scripts say to the user. The sentences are attributes of the two places where they appear.

const failure = document.getElementById("failure");
const hint = document.getElementById("hint");
const HINT_MS = 4000;
let hintTimer;

export const sentences = failure.dataset;

export function showFailure(text) {
  failure.textContent = text;
}

// Says for a moment why a key or a click did nothing. Without a name, takes the hint away.
export function showHint(name) {
  hint.textContent = name ? hint.dataset[name] : "";
  clearTimeout(hintTimer);
  hintTimer = setTimeout(() => (hint.textContent = ""), HINT_MS);
}

export function speak(text) {
  document.getElementById("spoken").textContent = text;
}
