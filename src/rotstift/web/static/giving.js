// Keeps the list of learners up to date, without touching the forms around it.

const EVERY_MS = 2000;
const headers = { "X-Rotstift-Project": document.body.dataset.project };

async function update(list) {
  const reply = await fetch(location.href, { headers }).catch(() => null);
  const page = reply?.ok && new DOMParser().parseFromString(await reply.text(), "text/html");
  const fresh = page && page.body.dataset.project === document.body.dataset.project && page.querySelector("[data-live]");
  if (!list.isConnected) return;
  document.getElementById("stale").hidden = Boolean(fresh);
  if (!fresh || fresh.innerHTML === list.innerHTML) return;
  const focused = list.contains(document.activeElement) && document.activeElement;
  const scrolled = list.querySelector(".table")?.scrollLeft;
  list.replaceWith(fresh);
  fresh.querySelector(".table")?.scrollTo(scrolled, 0);
  const href = focused && focused.getAttribute("href");
  if (focused) fresh.querySelector(href ? `[href="${CSS.escape(href)}"]` : ".table")?.focus({ preventScroll: true });
}

async function watch() {
  const list = document.querySelector("[data-live]");
  try {
    if (list && !document.hidden) await update(list);
  } finally {
    setTimeout(watch, EVERY_MS);
  }
}
setTimeout(watch, EVERY_MS);

document.addEventListener("click", ({ target }) => target.closest("[data-print]") && print());
