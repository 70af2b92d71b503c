// The oral trial: the sentence is played, a pause and a tone follow, and the answer is recorded.
// Before it comes a check of the microphone and the headphones.
"use strict";

const CHECK_MS = 3000;
const TONE = { hertz: 880, seconds: 0.2, volume: 0.2, fade: 0.01 };
// People press the button within their last word.
const TRAILING_MS = 300;

const microphone = new Microphone();
const levelMeter = () => element("meter", { "aria-hidden": true });

// Plays a buffer at a time on the sound's own clock, which no busy or hidden page delays. Resolves at its end.
function play(buffer, time = 0) {
  const source = new AudioBufferSourceNode(microphone.context, { buffer });
  source.connect(microphone.context.destination);
  source.start(time);
  return new Promise((resolve) => (source.onended = () => resolve(performance.now())));
}

function toneBuffer() {
  const rate = microphone.context.sampleRate;
  const buffer = new AudioBuffer({ length: Math.round(TONE.seconds * rate), sampleRate: rate });
  const sample = (_, at) => {
    const fading = Math.min(1, Math.min(at, buffer.length - at) / rate / TONE.fade);
    return TONE.volume * fading * Math.sin((2 * Math.PI * TONE.hertz * at) / rate);
  };
  buffer.copyToChannel(Float32Array.from({ length: buffer.length }, sample), 0);
  return buffer;
}

// Shows a screen with a button for each name, and resolves with the one that is chosen.
function choose(display, heading, parts, ...names) {
  return new Promise((resolve) => {
    const button = (name, at) => element("button", { class: at ? "" : "primary", onclick: () => resolve(name) }, say(name));
    showScreen(display, heading, ...parts, element("p", { class: "choices" }, ...names.map(button)));
  });
}

// Returns when the learner has recorded something and heard it again. Until then, no sentence is asked for.
async function checkMicrophone(display, news) {
  for (let problem = null; ; ) {
    const parts = [
      news && element("p", { class: "news" }, news),
      problem && element("p", { role: "alert", class: "problem" }, say(problem)),
      element("p", {}, say("checkNote")),
    ];
    await choose(display, say("check"), parts, "check");
    display.querySelector("button").disabled = true;
    problem = (await microphone.open()) ?? (await trySpeaking(display));
    if (!problem) return;
  }
}

async function trySpeaking(display) {
  const meter = levelMeter();
  const stop = microphone.record((level) => (meter.value = level));
  showScreen(display, say("sayAnything"), meter);
  await sleep(CHECK_MS);
  const { blob, peak } = await stop();
  if (!blob || peak < SILENT_BELOW) return "microphoneSilent";
  const heard = await microphone.context.decodeAudioData(await blob.arrayBuffer()).catch(() => null);
  if (!heard) return "microphoneInsecure";
  showScreen(display, say("listen"));
  await play(heard);
  return (await choose(display, say("heardYourself"), [], "yes", "no")) === "yes" ? null : "unclear";
}

// A recording is held as text, which lasts through a reload.
function toBase64(blob) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.slice(reader.result.lastIndexOf(",") + 1));
    reader.readAsDataURL(blob);
  });
}

const fromBase64 = (text) => Uint8Array.from(atob(text), (sign) => sign.charCodeAt(0));

TRIAL_KINDS.oral = class {
  static info = {
    name: "oral-imitation",
    version: "1",
    parameters: TRIAL_PARAMETERS,
    data: {
      recording: { type: jsPsychModule.ParameterType.STRING },
      measured: { type: jsPsychModule.ParameterType.OBJECT },
    },
  };

  // A reload ends the recording, and a second one would be a second try.
  static canResume() {
    return false;
  }

  async trial(display, { turn, keep }) {
    const measured = { first_key_ms: null, window_leavings: 0, away_ms: 0, reloads: 0 };
    const { context } = microphone;
    const sentence = await context.decodeAudioData(fromBase64(turn.sound).buffer);
    showScreen(display, say("listen"));
    // A phone stops all sound for a call, or while the page is hidden.
    while (document.hidden || context.state !== "running") await (context.resume(), sleep(FIXATION_MS));
    keep({});
    const stopWatching = watchLeaving(measured, () => {});
    const [begins, start] = [performance.now() + FIXATION_MS, context.currentTime + FIXATION_MS / 1000];
    const tone = play(toneBuffer(), start + sentence.duration + turn.times.pause_ms / 1000);
    const ended = await play(sentence, start);
    showScreen(display, say("waitForTone"));
    const opened = await tone;
    measured.display_ms = Math.max(0, Math.round(ended - begins));
    measured.pause_ms = Math.max(0, Math.round(opened - ended - 1000 * TONE.seconds));
    const { blob, peak } = await this.ask(display, opened, turn.times.answer_ms, measured);
    stopWatching();
    // A room is never wholly silent. A muted microphone is, and that must not become a blank.
    return { recording: blob && peak > 0 ? await toBase64(blob) : null, measured };
  }

  async ask(display, opened, allowed, measured) {
    const meter = levelMeter();
    const stop = microphone.record((level) => (meter.value = level));
    let handedIn = null;
    const handIn = () => {
      if (performance.now() - opened > EARLIEST_BLANK_MS) handedIn ??= Math.round(performance.now() - opened);
    };
    const pressed = (event) => event.key === "Enter" && !event.repeat && handIn();
    const seconds = element("p", { role: "timer", class: "quiet" });
    const button = element("button", { class: "primary", "aria-keyshortcuts": "Enter", onclick: handIn }, say("handIn"));
    showScreen(display, say("speak"), meter, seconds, button, element("p", { class: "quiet keys" }, say("orEnter")));
    display.querySelector("h1").classList.add("recording");
    addEventListener("keydown", pressed);
    const tick = (now) => {
      const left = say("secondsLeft", { n: Math.max(0, Math.ceil((opened + allowed - now) / 1000)) });
      if (seconds.textContent !== left) seconds.textContent = left;
      return handedIn === null && microphone.works;
    };
    const ended = await frameAt(opened + allowed, tick);
    removeEventListener("keydown", pressed);
    button.disabled = true;
    Object.assign(measured, { cut_off: handedIn === null, answer_ms: handedIn ?? Math.round(ended - opened) });
    if (handedIn !== null) await sleep(TRAILING_MS);
    return stop();
  }
};
