// What the learners' scripts share. They are no modules, so that an exported folder also runs from a disk.
"use strict";

const setup = JSON.parse(document.getElementById("setup").textContent);

// Keeps values through a reload. Where the browser allows no storage, they last as long as the page.
class Memory {
  constructor(storage, key) {
    this.values = {};
    try {
      this.values = JSON.parse(window[storage].getItem(key)) ?? {};
      this.write = () => window[storage].setItem(key, JSON.stringify(this.values));
    } catch {}
  }

  keep(changes) {
    Object.assign(this.values, changes);
    try {
      this.write?.();
    } catch {}
  }

  forget() {
    this.values = {};
    this.keep({});
  }
}

const preferences = new Memory("sessionStorage", "rotstift-language");

function interfaceLanguage() {
  const wanted = [preferences.values.language, ...navigator.languages.map((tag) => tag.slice(0, 2))];
  return wanted.find((code) => code in setup.texts) ?? "en";
}

function say(name, values = {}) {
  return setup.texts[interfaceLanguage()][name].replace(/\{(\w+)\}/g, (_, key) => values[key]);
}

// Children that are strings stay text, whatever they hold.
function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) made.addEventListener(name.slice(2), value);
    else made.setAttribute(name, value);
  }
  made.append(...children.filter(Boolean));
  return made;
}

// Shows a screen, and moves the focus to its heading, from where screen readers begin.
function showScreen(display, heading, ...parts) {
  const title = element("h1", { tabindex: -1 }, heading);
  display.replaceChildren(title, ...parts.filter(Boolean));
  title.focus({ preventScroll: true });
  scrollTo(0, 0);
}

const UNAIDED = {
  autocomplete: "off",
  autocorrect: "off",
  autocapitalize: "none",
  spellcheck: "false",
  writingsuggestions: "false",
  "data-gramm": "false",
  "data-lt-active": "false",
};

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const randomId = () => Array.from(crypto.getRandomValues(new Uint32Array(3)), (part) => part.toString(36)).join("");

// A refusal with a sentence for the learner. With `again`, they have to enter their code anew.
class Refusal extends Error {
  constructor(message, again = false) {
    super(message);
    this.again = again;
  }
}

// Tries until it works or is refused, and tells the learner while it does not.
async function persistently(attempt) {
  const banner = document.getElementById("connection");
  for (let failures = 0; ; failures++) {
    try {
      const result = await attempt();
      banner.textContent = "";
      return result;
    } catch (error) {
      banner.textContent = error instanceof Refusal ? "" : say("offline");
      if (error instanceof Refusal) throw error;
      await sleep(Math.min(3000, 500 * 2 ** failures) * (0.5 + Math.random()));
    }
  }
}

// The jsPsych plugin for each kind of trial. Each takes the parameters below, and ends with what was
// `measured`, and a `text` or a `recording`.
const TRIAL_KINDS = {};
const TRIAL_PARAMETERS = {
  turn: { type: jsPsychModule.ParameterType.OBJECT },
  test: { type: jsPsychModule.ParameterType.OBJECT },
  // Takes all that the trial needs to go on after a reload. It then comes back as `turn.progress`.
  keep: { type: jsPsychModule.ParameterType.FUNCTION },
};
