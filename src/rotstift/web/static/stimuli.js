// Recording an oral test's sentences on the page. A recording is sent as if its file had been chosen.
// `Microphone` is that of the learners' page.

import { showFailure } from "./signs.js";

const microphone = new Microphone();
let running = null; // the button that records, and what ends that

const send = (form) => form.requestSubmit(form.querySelector("[data-stays]"));

async function record(button) {
  const { problems, stop: stopLabel, mostSeconds } = button.closest("#stimuli").dataset;
  const fail = (problem) => showFailure(JSON.parse(problems)[problem]);
  running = { button };
  showFailure("");
  try {
    const problem = await microphone.open();
    if (problem) return fail(problem);
    const [label, meter] = [button.textContent, document.createElement("meter")];
    const stop = microphone.record((level) => (meter.value = level));
    meter.ariaHidden = true;
    button.before(meter);
    button.textContent = stopLabel;
    button.classList.add("primary");
    await new Promise((end) => setTimeout((running.end = end), 1000 * (mostSeconds - 1)));
    const { blob, peak } = await stop();
    meter.remove();
    button.textContent = label;
    button.classList.remove("primary");
    if (!blob || peak < SILENT_BELOW) return fail("microphoneSilent");
    const chosen = new DataTransfer();
    chosen.items.add(new File([blob], "recording"));
    button.form.querySelector("[type=file]").files = chosen.files;
    send(button.form);
  } finally {
    microphone.close();
    running = null;
  }
}

document.addEventListener("click", ({ target }) => {
  if (running) return target === running.button && running.end?.();
  if (target.matches("[data-record]")) record(target);
  if (target.matches("[data-choose]")) target.form.querySelector("[type=file]").click();
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("#stimuli [type=file]") && target.files.length) send(target.form);
});

// A file that is dropped anywhere counts as a recording, except on the field for the sentences.
document.addEventListener("drop", (event) => {
  const input = event.target.closest(".giving .drop")?.querySelector("input");
  if (!input || !event.dataTransfer.files.length) return;
  event.preventDefault();
  event.stopPropagation();
  input.files = event.dataTransfer.files;
  input.form.requestSubmit();
});
