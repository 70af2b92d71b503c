// What a learner is told about their scores.
"use strict";

const ASK_EVERY_MS = 1500;
const PATIENT_ROUNDS = 20;

async function showFeedback(place, fetchFeedback) {
  for (let round = 0; ; round++) {
    const waiting = say(round < PATIENT_ROUNDS ? "scoring" : "scoringSlow");
    if (place.textContent !== waiting) place.replaceChildren(element("p", {}, waiting));
    const feedback = await fetchFeedback();
    if (feedback) return place.replaceChildren(...feedbackParts(feedback));
    await sleep(ASK_EVERY_MS * (round < PATIENT_ROUNDS ? 1 : 4));
  }
}

function feedbackParts({ total, notes, language, sentences }) {
  const written = (text) => element("span", { lang: language, dir: "auto", translate: "no" }, text);
  const line = (label, ...parts) => element("p", {}, element("span", { class: "label" }, say(label)), ...parts);
  const entry = ({ sentence, typed, cut_off, score, deviations }) =>
    element(
      "li",
      {},
      line("sentence", written(sentence)),
      line("typed", written(typed || "–"), cut_off && element("span", { class: "tag" }, say("cutOff"))),
      element("p", {}, element("b", {}, score)),
      deviations.length > 0 && element("ul", {}, ...deviations.map((text) => element("li", {}, text))),
    );
  return [
    element("p", { class: "total" }, total),
    ...notes.map((note) => element("p", {}, note)),
    ...(sentences.length ? [element("ol", { class: "feedback" }, ...sentences.map(entry))] : []),
  ];
}
