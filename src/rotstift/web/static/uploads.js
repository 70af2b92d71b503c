// Recordings and folders are sent a few files at a time, since a test has thousands. Other uploads are plain forms.

import { mustWait, setBusy } from "./pace.js";
import { sentences, showFailure } from "./signs.js";

const headers = { "X-Rotstift-Project": document.body.dataset.project };
const PART_FILES = 40;
const PART_BYTES = 32 * 2 ** 20;

const uploadForm = () => document.querySelector("form[action='/upload']");
const endsIn = (name, suffixes) => suffixes.split(",").some((suffix) => name.toLowerCase().endsWith(suffix));

// Each of `found` is a file and its path.
function* parts(found) {
  let [part, bytes] = [[], 0];
  for (const entry of found) {
    if (part.length === PART_FILES || (part.length && bytes + entry.file.size > PART_BYTES)) {
      yield part;
      [part, bytes] = [[], 0];
    }
    part.push(entry);
    bytes += entry.file.size;
  }
  yield part;
}

async function post(address, upload, fill) {
  const body = new FormData();
  body.append("upload", upload);
  fill(body);
  const response = await fetch(address, { method: "POST", body, headers });
  if (!response.ok) throw new Error(await response.text(), { cause: "refused" });
  return response;
}

async function send(form, finding) {
  if (mustWait()) return;
  const progress = form.querySelector("progress");
  setBusy(true);
  showFailure("");
  try {
    const wanted = ({ file }) => endsIn(file.name, form.elements.files.accept) && !/^[.~]|\.rotstift$/.test(file.name);
    // In a folder, what Rotstift cannot read is passed over.
    const found = (await finding).filter((entry) => !entry.path.includes("/") || wanted(entry));
    Object.assign(progress, { hidden: false, value: 0, max: found.length + 1 });
    let upload = "";
    for (const part of parts(found)) {
      const fill = (body) => part.forEach(({ file, path }) => body.append("files", file, path));
      upload = await (await post("/upload/part", upload, fill)).text();
      progress.value += part.length;
    }
    const [items] = form.elements.items.files;
    location.assign((await post("/upload", upload, (body) => items && body.append("items", items))).url);
  } catch (error) {
    showFailure(error.cause === "refused" ? error.message : sentences.offline);
    progress.hidden = true;
    setBusy(false);
  }
}

const listed = (input) => [...input.files].map((file) => ({ file, path: file.webkitRelativePath || file.name }));

async function filesIn(entry) {
  if (entry.isFile) return [{ file: await new Promise((done, fail) => entry.file(done, fail)), path: entry.fullPath.slice(1) }];
  const [reader, found] = [entry.createReader(), []];
  // A folder is listed a hundred entries at a time.
  for (let some; (some = await new Promise((done, fail) => reader.readEntries(done, fail))).length; ) {
    for (const inner of some.filter(({ name }) => !name.startsWith("."))) found.push(...(await filesIn(inner)));
  }
  return found;
}

function takeOver(event, finding) {
  event.preventDefault();
  event.stopPropagation();
  send(uploadForm(), finding);
}

addEventListener("submit", (event) => {
  if (event.target !== uploadForm()) return;
  const found = listed(event.target.elements.files);
  if (found.some(({ path }) => endsIn(path, event.target.dataset.audio))) takeOver(event, found);
}, { capture: true });

addEventListener("drop", (event) => {
  const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (!uploadForm() || !entries.some((entry) => entry.isDirectory)) return;
  takeOver(event, Promise.all(entries.map(filesIn)).then((lists) => lists.flat()));
}, { capture: true });

document.addEventListener("change", (event) => {
  if (event.target.matches("[webkitdirectory]") && event.target.files.length) takeOver(event, listed(event.target));
});

// The Back button may bring this page back as it was left.
addEventListener("pageshow", (event) => event.persisted && uploadForm() && location.reload());
