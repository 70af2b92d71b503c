// The written trial: a cross, the sentence, a pause, and a field to type it in. Each changes with a frame.
"use strict";

const FIXATION_MS = 600;
const HALF_FRAME_MS = 8;
// A hidden tab draws no frames, and its time must run all the same.
const HIDDEN_STEP_MS = 100;
// An Enter this early belongs to the screen before.
const EARLIEST_BLANK_MS = 700;
const MOST_LETTERS_IN_BOTH_CASES = 6;

function nextFrame() {
  return new Promise((resolve) => {
    const request = requestAnimationFrame(() => (clearTimeout(timer), resolve(performance.now())));
    const timer = setTimeout(() => (cancelAnimationFrame(request), resolve(performance.now())), HIDDEN_STEP_MS);
  });
}

// Resolves in the frame that is nearest to `time`, with that frame's time. `goOn` can end the wait sooner.
async function frameAt(time, goOn = () => true) {
  let now = await nextFrame();
  while (now + HALF_FRAME_MS < time && goOn(now)) now = await nextFrame();
  return now;
}

// Counts how often and how long the learner is in another window or tab. Returns what ends that.
function watchLeaving(measured, changed) {
  let since = null;
  const note = (away) => {
    if (away === (since !== null)) return;
    if (away) measured.window_leavings += 1;
    else measured.away_ms += Math.round(performance.now() - since);
    since = away ? performance.now() : null;
    changed();
  };
  const watching = new AbortController();
  const options = { signal: watching.signal };
  addEventListener("blur", () => note(true), options);
  addEventListener("focus", () => note(false), options);
  document.addEventListener("visibilitychange", () => note(document.hidden), options);
  note(document.hidden);
  return () => (note(false), watching.abort());
}

function letterButtons(field, { letters, language }) {
  const capital = (letter) => [letter.toLocaleUpperCase(language), letter].find((form) => [...form].length === 1);
  const few = [...letters].length <= MOST_LETTERS_IN_BOTH_CASES;
  const shown = few ? [...new Set([...letters, ...[...letters].map(capital)])] : [...letters];
  // The field keeps the focus, and a phone its keyboard.
  const button = (label, attributes) =>
    element("button", { type: "button", onmousedown: (event) => event.preventDefault(), ...attributes }, label);
  const setCapitals = (on) => {
    shift.setAttribute("aria-pressed", on);
    keys.forEach((key, at) => (key.textContent = on ? capital(shown[at]) : shown[at]));
  };
  const insert = ({ target }) => {
    if (field.value.length < field.maxLength) {
      field.setRangeText(target.textContent, field.selectionStart, field.selectionEnd, "end");
    }
    field.focus();
    field.dispatchEvent(new Event("input"));
    setCapitals(false);
  };
  const keys = shown.map((letter) => button(letter, { lang: language, onclick: insert }));
  const toggle = () => setCapitals(shift.getAttribute("aria-pressed") !== "true");
  const shift = button("⇧", { "aria-label": say("capitals"), "aria-pressed": false, onclick: toggle });
  const needsShift = !few && shown.some((letter) => capital(letter) !== letter);
  const group = { class: "letters", role: "group", "aria-label": say("letters"), translate: "no" };
  return letters && element("div", group, needsShift && shift, ...keys);
}

TRIAL_KINDS.written = class {
  static info = {
    name: "written-imitation",
    version: "1",
    parameters: TRIAL_PARAMETERS,
    data: {
      text: { type: jsPsychModule.ParameterType.STRING },
      measured: { type: jsPsychModule.ParameterType.OBJECT },
    },
  };

  // Only a sentence that was shown to its end can be answered after a reload, and a blank only while there is time.
  static canResume({ times, progress }) {
    const timeLeft = Date.now() < progress.goneAt + times.pause_ms + times.answer_ms;
    return Boolean(progress.goneAt) && (timeLeft || progress.text.trim() !== "");
  }

  async trial(display, { turn, test, keep }) {
    const measured = { display_ms: 0, pause_ms: null, first_key_ms: null, window_leavings: 0, away_ms: 0, reloads: -1 };
    const progress = turn.progress ?? { text: "", measured };
    progress.measured.reloads += 1;
    Object.assign(this, { display, test, progress, times: turn.times, measured: progress.measured });
    this.keep = () => keep(progress);
    if (!turn.progress) await this.fixate();
    const stopWatching = watchLeaving(this.measured, this.keep);
    const gone = turn.progress ? performance.now() - (Date.now() - progress.goneAt) : await this.show(turn.sentence);
    await this.ask(await this.pause(gone));
    stopWatching();
    return { text: progress.text, measured: this.measured };
  }

  async fixate() {
    const attributes = { class: "stimulus", lang: this.test.language, dir: "auto", translate: "no", role: "status" };
    this.stimulus = element("p", attributes, element("span", { "aria-hidden": true }, "+"));
    this.display.replaceChildren(this.stimulus);
    await sleep(FIXATION_MS);
    // No sentence is spent on a screen that nobody can see.
    while (document.hidden) await sleep(FIXATION_MS);
  }

  async show(sentence) {
    this.keep();
    const shown = await nextFrame();
    this.stimulus.textContent = sentence;
    const gone = await frameAt(shown + this.times.display_ms);
    this.stimulus.textContent = "";
    this.measured.display_ms = Math.round(gone - shown);
    this.progress.goneAt = Date.now();
    this.keep();
    return gone;
  }

  // Returns when the time for the answer began. A reload does not stop that clock.
  async pause(gone) {
    const ends = gone + (this.measured.pause_ms ?? this.times.pause_ms);
    const opened = performance.now() < ends ? await frameAt(ends) : ends;
    this.measured.pause_ms = Math.round(opened - gone);
    return opened;
  }

  async ask(opened) {
    const { progress, measured, times } = this;
    const elapsed = () => Math.round(performance.now() - opened);
    let handedIn = null;
    const handIn = (event) => {
      event.preventDefault();
      if (field.value.trim() || elapsed() > EARLIEST_BLANK_MS) handedIn ??= elapsed();
    };
    const refuse = (event) => event.preventDefault();
    const field = element("textarea", {
      ...UNAIDED,
      id: "answer",
      rows: 2,
      maxlength: setup.mostCharacters,
      lang: this.test.language,
      dir: "auto",
      enterkeyhint: "done",
      onpaste: refuse,
      ondrop: refuse,
      onbeforeinput: (event) => {
        if (event.inputType.startsWith("insertFrom") && !event.inputType.endsWith("Composition")) refuse(event);
        if (event.inputType === "insertLineBreak") handIn(event);
      },
      onkeydown: (event) => event.key === "Enter" && event.repeat && refuse(event),
      oninput: () => {
        measured.first_key_ms ??= elapsed();
        progress.text = field.value;
        this.keep();
      },
    });
    field.value = progress.text;
    const bar = element("progress", { max: Math.ceil(times.answer_ms / 1000), "aria-hidden": true });
    const seconds = element("span", { role: "timer", class: "quiet" });
    const form = element(
      "form",
      { onsubmit: handIn },
      element("div", { class: "spread" }, element("label", { for: "answer" }, say("type")), seconds),
      bar,
      field,
      letterButtons(field, this.test),
      element("button", { class: "primary" }, say("handIn")),
    );
    const tick = (now) => {
      const left = Math.max(0, Math.ceil((opened + times.answer_ms - now) / 1000));
      if (left !== bar.value) {
        bar.value = left;
        seconds.textContent = say("secondsLeft", { n: left });
      }
      return handedIn === null;
    };
    tick(Math.max(opened, performance.now()));
    this.display.replaceChildren(form);
    field.focus();
    const ended = await frameAt(opened + times.answer_ms, tick);
    progress.text = field.value;
    Object.assign(measured, { cut_off: handedIn === null, answer_ms: handedIn ?? Math.round(ended - opened) });
  }
};
