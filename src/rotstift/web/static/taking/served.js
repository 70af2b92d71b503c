// The test as Rotstift serves it: each sentence is fetched in its turn, and each answer goes to its disk.
"use strict";

const GIVE_UP_MS = 10_000;
const GIVE_UP_UPLOAD_MS = 60_000;

class ServedTest {
  // For this tab alone, so that the next person at a shared computer finds nothing.
  memory = new Memory("sessionStorage", "rotstift-test");

  // A `recording` is the whole body, and the values then go in a header.
  #post(path, values = {}, recording = null) {
    return persistently(async () => {
      const stop = new AbortController();
      setTimeout(() => stop.abort(), recording ? GIVE_UP_UPLOAD_MS : GIVE_UP_MS);
      const json = JSON.stringify({ session: this.memory.values.session, ...values });
      const headers = recording ? { "X-Rotstift-Answer": json } : { "Content-Type": "application/json" };
      const reply = await fetch(path, {
        method: "POST",
        headers: { ...headers, "Accept-Language": interfaceLanguage() },
        body: recording ?? json,
        signal: stop.signal,
      });
      if (reply.ok) return reply.json();
      const passing = reply.status >= 500 || reply.status === 408 || (reply.status === 429 && path !== "/enter");
      throw passing ? new Error(reply.statusText) : new Refusal(await reply.text(), reply.status === 403);
    });
  }

  async resume() {
    return this.memory.values.session ? this.standpoint() : null;
  }

  standpoint() {
    return this.#post("/standpoint");
  }

  async enter(given) {
    const { session, ...standpoint } = await this.#post("/enter", given);
    this.memory.keep({ session });
    return standpoint;
  }

  next(request) {
    return this.#post("/next", { request });
  }

  answer(trial, { text, recording, measured }, request) {
    if (recording) return this.#post("/recording", { trial, measured, request }, fromBase64(recording));
    return this.#post("/answer", { trial, text, measured, request });
  }

  async end(display, { test }) {
    const leave = () => (this.memory.forget(), location.reload());
    const scores = element("div", { role: "status" });
    const done = element("button", { onclick: leave }, say("leave"));
    showScreen(display, say("thanks"), element("p", {}, say("allSaved")), scores, done);
    if (test.ending !== "nothing") await showFeedback(scores, () => this.#post("/feedback"));
  }
}

const makeTest = async () => new ServedTest();
