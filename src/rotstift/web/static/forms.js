// Forms are sent in the background. The page changes only once the server has the decision on disk;
// otherwise it says so, and keeps what was typed.
// A field hides its form's property of the same name (method, action, id), so only attributes are read.

import { keepChoice, markVisibleRows } from "./group.js";
import { comesTooSoon, isBusy, mustWait, setBusy } from "./pace.js";
import { sentences, showFailure, speak } from "./signs.js";
import { carryTyping, startRequest } from "./typing.js";

const headers = { "X-Rotstift-Project": document.body.dataset.project };
const SLOW_MS = 5000;
// Only a decision is given up on, since sending one again is harmless. Exports and uploads take as long as they need.
const GIVE_UP_MS = 20_000;

const addressNow = () => location.pathname + location.search;
let shownAddress = addressNow();

// `quietly`: no one asked for it. `stays`: it shows the same answer, of which something was pulled out.
async function show(response, { quietly = false, stays = false } = {}) {
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (page.body.dataset.project !== document.body.dataset.project) return location.assign(response.url);
  const samePage = new URL(response.url).pathname === location.pathname;
  const main = page.querySelector("main");
  const focused = document.activeElement.getAttribute("href");
  const [restoreChoice, top] = [keepChoice(), scrollY];
  const restoreTyping = carryTyping(page, { follows: stays });
  if (quietly) main.prepend(...document.querySelectorAll("main > .notice[data-speak]"));
  document.querySelector("main").replaceWith(main);
  document.title = page.title;
  if (!quietly) document.querySelector("header").replaceWith(page.querySelector("header"));
  history[samePage ? "replaceState" : "pushState"](null, "", response.url);
  shownAddress = addressNow();
  if (quietly) {
    if (focused) main.querySelector(`[href="${CSS.escape(focused)}"]`)?.focus();
  } else {
    main.focus({ preventScroll: true });
    scrollTo(0, stays ? top : 0);
    speak([...main.querySelectorAll("[data-speak]")].map((part) => part.textContent).join(" "));
  }
  if (stays) restoreChoice();
  restoreTyping();
  document.dispatchEvent(new Event("rotstift:shown"));
}

async function download(response) {
  const disposition = response.headers.get("Content-Disposition");
  const link = document.createElement("a");
  link.download = decodeURIComponent(disposition.match(/filename(?:\*=utf-8''|=")([^"]+)/i)[1]);
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  // The page may have news about the file; the choice of format stays.
  const chosen = [...document.querySelectorAll("input[type=radio]:checked")];
  await show(await fetch(location.href, { headers }));
  for (const { name, value } of chosen) {
    document.querySelector(`input[name="${CSS.escape(name)}"][value="${CSS.escape(value)}"]`)?.click();
  }
}

// Runs a request while the page waits, and says so if the server is slow or silent.
async function awaiting(request, { saves, limited }) {
  const stop = new AbortController();
  const timers = [setTimeout(() => showFailure(saves ? sentences.slowSave : sentences.slow), SLOW_MS)];
  if (limited) timers.push(setTimeout(() => stop.abort(), GIVE_UP_MS));
  setBusy(true);
  showFailure("");
  try {
    showFailure((await request(stop.signal)) ?? "");
  } catch {
    showFailure(saves ? sentences.unknown : sentences.offline);
  } finally {
    timers.forEach(clearTimeout);
    setBusy(false);
    markVisibleRows();
  }
}

// The sentence for a refusal. A question about two tabs' clashing edits goes into the form instead.
async function refused(response, form, saves) {
  const text = await response.text();
  const question = response.headers.get("Content-Type").startsWith("text/html") && form.querySelector(".clashes");
  if (question) {
    question.innerHTML = text;
    question.focus();
    return sentences.failed;
  }
  return saves && response.status < 500 ? `${sentences.failed} ${text}` : text;
}

async function send(form, submitter) {
  const data = new FormData(form, submitter);
  const body = form.getAttribute("enctype") === "multipart/form-data" ? data : new URLSearchParams(data);
  const address = submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  const saves = !/^\/(export|report)/.test(address);
  const stays = submitter?.hasAttribute("data-stays");
  const keepTyping = startRequest(stays ? undefined : form);
  let accepted = false;
  const request = async (signal) => {
    const response = await fetch(address, { method: "POST", body, headers, signal });
    accepted = response.ok || response.redirected;
    if (!accepted) return refused(response, form, saves);
    // After a redirect the change was saved, and only the page that follows it was refused.
    if (!response.ok) return location.assign(response.url);
    if (response.headers.has("Content-Disposition")) return download(response);
    // The server shows the same answer again, with news that the rater must see first.
    const unsaved = new URL(response.url).searchParams.has("unsaved");
    if (unsaved) keepTyping();
    await show(response, { stays: stays || unsaved });
    return unsaved ? sentences.failed : "";
  };
  await awaiting(request, { saves, limited: form.hasAttribute("data-paced") });
  if (!accepted) keepTyping();
}

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if ((submitter?.getAttribute("formmethod") ?? form.getAttribute("method")) !== "post") return;
  event.preventDefault();
  if (mustWait() || (form.hasAttribute("data-paced") && comesTooSoon(submitter))) return;
  markVisibleRows();
  send(form, submitter);
});

document.addEventListener("click", (event) => {
  const turn = event.target.closest("#decide .pager a");
  if (!turn) return;
  event.preventDefault();
  if (mustWait()) return;
  startRequest();
  const request = async (signal) => {
    const response = await fetch(turn.href, { headers, signal });
    return response.ok ? show(response) : response.text();
  };
  awaiting(request, { saves: false, limited: true });
});

// A link within the page, such as "Skip to the content", also fires this.
addEventListener("popstate", () => addressNow() !== shownAddress && location.reload());

async function watchPreparation() {
  const due = () => !isBusy() && document.querySelector("main[data-refresh]");
  try {
    const response = due() && (await fetch(location.href, { headers }).catch(() => null));
    if (response?.ok && due()) await show(response, { quietly: true });
  } finally {
    setTimeout(watchPreparation, 700);
  }
}
setTimeout(watchPreparation, 300);

// A file dropped anywhere goes to the page's drop field, rather than making the browser leave the page.
addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length || event.target.matches("input[type=file]:not(.drop *)")) return;
  event.preventDefault();
  const input = document.querySelector(".drop input");
  if (!input) return;
  input.files = event.dataTransfer.files;
  if (!input.form.querySelector("details[open]")) input.form.requestSubmit();
});
