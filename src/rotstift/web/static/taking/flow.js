// The learner's way from the code to the last screen, as a jsPsych timeline.
// `makeTest` gives where sentences come from and answers go: see served.js and standalone.js.
"use strict";

// Keys that come this soon after a sentence were still meant for it.
const SETTLE_MS = 350;
const SETTLE_AFTER_CUT_MS = 1200;

const forever = () => new Promise(() => {});
const jsPsych = initJsPsych({ display_element: "test", use_webaudio: false, override_safe_mode: true });

// A step between the trials, which runs a function with the display.
class StepPlugin {
  static info = { name: "step", version: "1", parameters: { run: { type: jsPsychModule.ParameterType.FUNCTION } }, data: {} };

  async trial(display, { run }) {
    try {
      await run(display);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      await attempt.refused(display, error);
    }
  }
}

class Attempt {
  standpoint = null;
  turn = null;
  news = "";
  begun = false;

  constructor(source) {
    this.source = source;
    this.memory = source.memory;
  }

  get oral() {
    return this.standpoint.test.oral;
  }

  get goesOn() {
    const { left, practice_left, awaited } = this.standpoint;
    return Boolean(left || practice_left || awaited || this.turn);
  }

  async refused(display, { message, again }) {
    this.memory.keep(again ? { session: null, problem: message } : { held: null });
    if (!again) await this.#waitFor(display, message, say("goOn"));
    location.reload();
    await forever();
  }

  async admit(display) {
    // From the QR code on a learner's slip. It is taken out of the address, and so out of the history.
    const scanned = location.hash.slice(1);
    if (scanned) history.replaceState(null, "", location.pathname + location.search);
    this.standpoint = (!scanned && (await this.source.resume())) || (await this.#entry(display, scanned));
    const { held, request } = this.memory.values;
    const own = held && held.code === this.standpoint.code && held.trial === this.standpoint.awaited;
    if (own && (held.result || TRIAL_KINDS[held.kind].canResume(held))) {
      this.turn = held;
      this.begun = true;
    } else if (this.standpoint.awaited && !request) {
      this.news = say(this.oral ? "oralLost" : "lost");
    }
  }

  #entry(display, scanned) {
    return new Promise((resolve) => {
      const problem = element("p", { role: "alert", class: "problem" }, this.memory.values.problem);
      const form = (name, label, attributes) => {
        const field = element("input", { ...UNAIDED, name, id: name, required: "", maxlength: 100, ...attributes });
        const button = element("button", { class: "primary" }, say(name === "code" ? "enter" : "enterName"));
        const send = async (event) => {
          event.preventDefault();
          button.disabled = true;
          try {
            resolve(await this.source.enter({ [name]: field.value.trim() }));
            this.memory.keep({ problem: null });
          } catch (error) {
            problem.textContent = error.message;
            button.disabled = false;
            field.focus();
          }
        };
        return element("form", { onsubmit: send }, element("label", { for: name }, say(label)), field, button);
      };
      const switchTo = (language) => () => {
        preferences.keep({ language });
        labelPage();
        resolve(this.#entry(display, display.querySelector("#code")?.value ?? ""));
      };
      const others = Object.keys(setup.texts).filter((code) => code !== interfaceLanguage());
      showScreen(
        display,
        say("title"),
        problem,
        setup.codes && form("code", "code", { autocapitalize: "characters", class: "code", value: scanned }),
        setup.names && form("name", setup.codes ? "orName" : "name", { autocapitalize: "words", pattern: ".*\\S.*" }),
        ...others.map((lang) => element("button", { lang, class: "subtle", onclick: switchTo(lang) }, setup.texts[lang].own)),
      );
      display.querySelector("input").focus();
    });
  }

  // Shows a screen until its button or Enter is pressed. Space does nothing, as it may be the rest of an answer.
  async #waitFor(display, heading, label, parts = [], settle = SETTLE_MS) {
    const button = element("button", { class: "primary", disabled: "", "aria-keyshortcuts": "Enter" }, label);
    showScreen(display, heading, ...parts, button, element("p", { class: "quiet keys" }, say("orEnter")));
    await sleep(settle);
    button.disabled = false;
    const pressed = (event) => event.key === "Enter" && !event.repeat && button.click();
    addEventListener("keydown", pressed);
    await new Promise((resolve) => button.addEventListener("click", () => resolve(this.oral || holdKeyboard())));
    removeEventListener("keydown", pressed);
    button.disabled = true;
  }

  async prepareTurn(display) {
    if (this.turn) return;
    const { left, practice_left, awaited } = this.standpoint;
    const again = awaited && this.memory.values.request;
    if (left || practice_left || again) {
      do {
        if (this.oral && !microphone.works) await checkMicrophone(display, this.news);
        await this.#ready(display);
      } while (this.oral && !microphone.works);
    } else {
      await this.#waitFor(display, say("title"), say("goOn"), [element("p", { class: "news" }, this.news)]);
    }
    // Asking with the same id gives the same sentence. The id is dropped just before that is shown.
    this.memory.keep({ held: null, request: this.memory.values.request ?? randomId() });
    this.turn = await this.source.next(this.memory.values.request);
    if (!this.turn) Object.assign(this.standpoint, { left: 0, practice_left: 0, awaited: null });
    this.begun = true;
  }

  #ready(display) {
    const { test, name, code, left, practice_left, awaited } = this.standpoint;
    const unshown = awaited && this.memory.values.request ? 1 : 0;
    const practising = practice_left > 0 || (unshown && left === test.counted);
    const place = practising
      ? say("practice", { n: test.practice - practice_left + 1 - unshown, all: test.practice })
      : say("place", { n: test.counted - left + 1 - unshown, all: test.counted });
    const parts = [this.news && element("p", { class: "news" }, this.news)];
    if (!this.begun) {
      parts.push(
        element("p", { class: "instructions", dir: "auto" }, test.instructions || say(this.oral ? "oralInstructions" : "instructions")),
        element("p", { class: "quiet" }, this.#whatIsRecorded()),
        code && element("p", { class: "quiet" }, name && element("bdi", {}, `${name}. `), say("yourCode", { code })),
      );
    }
    if (practising) parts.push(element("p", {}, say("practiceNote")));
    else if (test.practice && left + unshown === test.counted) parts.push(element("p", {}, element("b", {}, say("nowCounts"))));
    return this.#waitFor(display, place, say(this.oral ? "play" : "show"), parts, this.wasCutOff ? SETTLE_AFTER_CUT_MS : SETTLE_MS);
  }

  #whatIsRecorded() {
    const { savesAt } = this.source;
    const names = this.oral ? [savesAt ?? "oralRecorded"] : ["recorded", savesAt];
    return names.filter(Boolean).map((name) => say(name)).join(" ");
  }

  // The sentence itself is never kept, so that no reload can show it again.
  hold(changes) {
    this.turn = { ...this.turn, ...changes };
    this.memory.keep({ request: null, held: { ...this.turn, sentence: null, sound: null, code: this.standpoint.code } });
  }

  async save(display) {
    if (!this.turn) return;
    showScreen(display, say("saving"));
    if (this.turn.result.recording === null) return this.#goOnWithoutRecording();
    // Rotstift saves the id of the next request with the answer, and so can reply to that request at once.
    this.memory.keep({ request: this.memory.values.request ?? randomId() });
    this.standpoint = await this.source.answer(this.turn.trial, this.turn.result, this.memory.values.request);
    this.wasCutOff = this.turn.result.measured.cut_off;
    this.news = [this.wasCutOff && say("timeUp"), !this.source.savesAt && say("saved")].filter(Boolean).join(" ");
    this.turn = null;
    this.memory.keep({ held: null });
  }

  async #goOnWithoutRecording() {
    microphone.close();
    this.standpoint = await this.source.standpoint();
    Object.assign(this, { turn: null, news: say("microphoneFailed") });
    this.memory.keep({ held: null });
  }

  timeline() {
    const step = (run) => ({ type: StepPlugin, run });
    const trials = Object.entries(TRIAL_KINDS).map(([kind, type]) => ({
      conditional_function: () => this.turn?.kind === kind && !this.turn.result,
      timeline: [
        {
          type,
          turn: () => this.turn,
          test: () => this.standpoint.test,
          keep: (progress) => this.hold({ progress }),
          on_finish: ({ text, recording, measured }) => this.hold({ result: { text, recording, measured } }),
        },
      ],
    }));
    const sentence = [step((display) => this.prepareTurn(display)), ...trials, step((display) => this.save(display))];
    return [
      step((display) => this.admit(display)),
      { timeline: sentence, conditional_function: () => this.goesOn, loop_function: () => this.goesOn },
      step(() => microphone.close()),
      // The last step never ends, since jsPsych would then clear the screen.
      step((display) => this.source.end(display, this.standpoint).then(forever)),
    ];
  }
}

// A phone opens its keyboard only at a touch. This field keeps it open until the answer's field takes over.
function holdKeyboard() {
  if (matchMedia("(pointer: coarse)").matches) document.getElementById("keyboard").focus({ preventScroll: true });
}

function labelPage() {
  document.documentElement.lang = interfaceLanguage();
  document.title = say("title");
  document.getElementById("keyboard").setAttribute("aria-label", say("wait"));
}

let attempt;
labelPage();
document.getElementById("keyboard").addEventListener("input", ({ target }) => (target.value = ""));
addEventListener("hashchange", () => location.reload());
makeTest().then((source) => {
  attempt = new Attempt(source);
  return jsPsych.run(attempt.timeline());
});
