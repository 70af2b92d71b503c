// Forms are sent in the background. The page changes only once the server has the decision on disk;
// otherwise it says so, and keeps what was typed.

const failure = document.getElementById("failure");
const headers = { "X-Rotstift-Project": document.body.dataset.project };
let busy = false;

function setBusy(value) {
  busy = value;
  document.body.setAttribute("aria-busy", value);
}

// A comment is saved only with a grade, so it must outlast pulling a stray out or turning the group's page.
function keepComment(before, after) {
  if (!before || before.answer.value !== after?.answer.value) return;
  if (before.comment.value !== before.comment.defaultValue) after.comment.value = before.comment.value;
}

async function show(response, { quietly = false } = {}) {
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (page.body.dataset.project !== document.body.dataset.project) return location.assign(response.url);
  const samePage = new URL(response.url).pathname === location.pathname;
  const main = page.querySelector("main");
  const focused = document.activeElement.getAttribute("href");
  if (quietly) main.prepend(...document.querySelectorAll("main > .notice[data-speak]"));
  keepComment(document.getElementById("decide"), main.querySelector("#decide"));
  document.querySelector("main").replaceWith(main);
  document.title = page.title;
  if (!quietly) document.querySelector("header").replaceWith(page.querySelector("header"));
  history[samePage ? "replaceState" : "pushState"](null, "", response.url);
  if (quietly) {
    if (focused) main.querySelector(`[href="${CSS.escape(focused)}"]`)?.focus();
  } else {
    main.focus({ preventScroll: true });
    scrollTo(0, 0);
    document.getElementById("spoken").textContent = [...main.querySelectorAll("[data-speak]")]
      .map((part) => part.textContent)
      .join(" ");
  }
  document.dispatchEvent(new Event("rotstift:shown"));
}

async function save(response) {
  const disposition = response.headers.get("Content-Disposition");
  const link = document.createElement("a");
  link.download = decodeURIComponent(disposition.match(/filename(?:\*=utf-8''|=")([^"]+)/i)[1]);
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  // The page may have news about the file; the choice of format stays.
  const chosen = [...document.querySelectorAll("input[type=radio]:checked")];
  await show(await fetch(location.href, { headers }));
  for (const { name, value } of chosen) document.querySelector(`input[name="${name}"][value="${value}"]`)?.click();
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  // A key pressed before the next answer is on the screen was not meant for that answer.
  if (busy) return;
  setBusy(true);
  const data = new FormData(form, event.submitter);
  const body = form.enctype === "multipart/form-data" ? data : new URLSearchParams(data);
  const address = event.submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  const failed = /^\/(export|report)/.test(address) ? "" : `${document.body.dataset.failed} `;
  try {
    const response = await fetch(address, { method: "POST", body, headers });
    // After a redirect the change was saved, and only the page that follows it was refused.
    if (!response.ok && response.redirected) return location.assign(response.url);
    failure.textContent = response.ok ? "" : failed + (await response.text());
    if (response.ok) await (response.headers.has("Content-Disposition") ? save : show)(response);
  } catch {
    failure.textContent = failed + document.body.dataset.offline;
  } finally {
    setBusy(false);
  }
});

document.addEventListener("click", async (event) => {
  const turn = event.target.closest("#decide .pager a");
  if (!turn) return;
  event.preventDefault();
  if (busy) return;
  setBusy(true);
  try {
    await show(await fetch(turn.href));
  } catch {
    failure.textContent = document.body.dataset.offline;
  } finally {
    setBusy(false);
  }
});

addEventListener("popstate", () => location.reload());

async function watchPreparation() {
  if (!busy && document.querySelector("main[data-refresh]")) {
    const response = await fetch(location.href, { headers }).catch(() => null);
    if (response?.ok && !busy && document.querySelector("main[data-refresh]")) await show(response, { quietly: true });
  }
  setTimeout(watchPreparation, 700);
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
