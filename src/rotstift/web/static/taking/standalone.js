// The test without Rotstift's server: the page has all sentences. It runs on JATOS, on a plain web server,
// and for the teacher who tries it.
"use strict";

// A leading apostrophe keeps a spreadsheet from taking text for a formula. Rotstift drops it again.
const csvCell = (value) => `"${String(value ?? "").replace(/^(?='*(\s*[=+\-@]|[\t\r\n]))/, "'").replaceAll('"', '""')}"`;
const csvLine = (cells) => `${cells.map(csvCell).join(",")}\n`;

class StandaloneTest {
  constructor(storage, run = "") {
    this.memory = new Memory(storage, `rotstift-${setup.id}-${run}`);
  }

  get state() {
    return this.memory.values;
  }

  standpoint() {
    const { name, order, sent, awaited } = this.state;
    const left = order.slice(sent).map((at) => setup.sentences[at]);
    const practice = left.filter((sentence) => sentence.practice).length;
    return { name, awaited, test: setup.test, practice_left: practice, left: left.length - practice };
  }

  async resume() {
    return this.state.order ? this.standpoint() : null;
  }

  async enter({ name }) {
    const places = [...setup.sentences.keys()];
    const counted = places.filter((at) => !setup.sentences[at].practice);
    const ordered = setup.shuffled ? jsPsych.randomization.shuffle(counted) : counted;
    const order = [...places.filter((at) => setup.sentences[at].practice), ...ordered];
    this.memory.keep({ name, order, sent: 0, awaited: null, answers: [] });
    return this.standpoint();
  }

  async next(request) {
    if (!this.state.awaited || request !== this.state.lastRequest) {
      const sent = this.state.sent + 1;
      if (sent > this.state.order.length) return this.memory.keep({ awaited: null }) ?? null;
      this.memory.keep({ sent, awaited: sent, lastRequest: request });
    }
    const { text, practice, times } = this.sentenceOf(this.state.sent);
    return { trial: this.state.sent, kind: "written", sentence: text, practice, times };
  }

  sentenceOf(trial) {
    return setup.sentences[this.state.order[trial - 1]];
  }

  async answer(trial, result) {
    if (!this.sentenceOf(trial).practice && !this.state.answers.some((answer) => answer.trial === trial)) {
      await this.deliver({ trial, ...result });
      this.memory.keep({ answers: [...this.state.answers, { trial, ...result }] });
    }
    this.memory.keep({ awaited: null });
    return this.standpoint();
  }

  async deliver() {}

  // A row per answer. Practice and lost sentences have none, so that neither is scored.
  table(answers) {
    const practice = setup.sentences.filter((sentence) => sentence.practice).length;
    const row = ({ trial, text, measured }) => {
      const sentence = this.sentenceOf(trial);
      const typed = text.replace(new RegExp(setup.cutOffMark, "gi"), (mark) => `${mark[0]} ${mark.slice(1)}`);
      const cells = {
        ...measured,
        ...Object.fromEntries(Object.entries(sentence.times).map(([name, ms]) => [`planned_${name}`, ms])),
        student: this.state.name,
        item: sentence.id,
        stimulus: sentence.text,
        response: measured.cut_off && typed.trim() ? typed + setup.cutOffMark : typed,
        language: setup.test.language,
        position: trial - practice,
        cut_off: Number(measured.cut_off),
      };
      return setup.columns.map((column) => cells[column]);
    };
    return [setup.columns, ...answers.map(row)].map(csvLine).join("");
  }
}

// A plain web server takes no data, so the learner saves a file and hands that in.
class DownloadedTest extends StandaloneTest {
  savesAt = "keptHere";

  async end(display) {
    const file = new Blob(["\ufeff", this.table(this.state.answers)], { type: "text/csv" });
    const name = `answers-${this.state.name.replace(/[^\p{L}\p{N}]+/gu, "-")}.csv`;
    const leave = () => confirm(say("reallyDelete")) && (this.memory.forget(), location.reload());
    showScreen(
      display,
      say("lastStep"),
      element("p", {}, say("notSent")),
      element("p", {}, element("a", { class: "button primary", href: URL.createObjectURL(file), download: name }, say("download"))),
      element("button", { onclick: leave }, say("delete")),
    );
  }
}

class JatosTest extends StandaloneTest {
  // Each part has its header, so that the parts can be joined in any way.
  deliver(answer) {
    return persistently(() => jatos.appendResultData(this.table([answer])));
  }

  async resume() {
    const query = jatos.urlQueryParameters ?? {};
    const name = String(query.participant ?? query.PROLIFIC_PID ?? `jatos-${jatos.studyResultId}`);
    return (await super.resume()) ?? this.enter({ name });
  }

  async end(display) {
    showScreen(display, say("thanks"), element("p", {}, say("allSaved")));
    // All at once in place of the parts, of which a repeated request may have doubled one.
    await persistently(() => jatos.submitResultData(this.table(this.state.answers.slice(this.earlier))));
    jatos.endStudy();
  }

  // After a reload JATOS begins a new result. The answers until then are in the one before.
  earlier = this.state.answers?.length ?? 0;
}

// Nothing of the teacher's try is stored. Rotstift only scores it, for the last screen.
class TriedTest extends StandaloneTest {
  savesAt = "notKept";

  async resume() {
    this.memory.forget();
    return this.enter({ name: "" });
  }

  async next(request) {
    const turn = await super.next(request);
    if (!turn || !setup.test.oral) return turn;
    const reply = await persistently(() => fetch(`/give/recording?digest=${this.sentenceOf(turn.trial).digest}`));
    if (!reply.ok) throw new Refusal(say("back"));
    return { ...turn, kind: "oral", sound: await toBase64(await reply.blob()) };
  }

  answer(trial, { text, measured }) {
    return super.answer(trial, { text, measured });
  }

  async end(display, { test }) {
    const scores = element("div", { role: "status" });
    const back = element("a", { class: "button", href: "/give/prepare" }, say("back"));
    showScreen(display, say("thanks"), element("p", {}, say("notKept")), scores, back);
    if (test.ending === "nothing") return;
    const body = new URLSearchParams();
    for (const { trial, text, measured } of this.state.answers) {
      body.append("item", this.sentenceOf(trial).id);
      body.append("typed", text);
      body.append("cut_off", measured.cut_off ? "1" : "");
    }
    await showFeedback(scores, async () => {
      const headers = { "Accept-Language": interfaceLanguage(), "X-Rotstift-Project": setup.stamp };
      const reply = await persistently(() => fetch("/give/try", { method: "POST", headers, body }));
      return reply.ok ? reply.json() : { total: "", notes: [await reply.text()], sentences: [] };
    });
  }
}

async function makeTest() {
  if (setup.stamp) return new TriedTest("sessionStorage");
  if (!window.jatos) return new DownloadedTest("localStorage");
  await new Promise((resolve) => jatos.onLoad(resolve));
  return new JatosTest("localStorage", jatos.studyResultId);
}
