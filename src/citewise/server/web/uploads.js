// Files that are chosen or dropped, sent one at a time.

import * as api from "./api.js";
import { collection } from "./collections.js";
import { $, ask, button, el } from "./dom.js";
import { because, refreshLibrary, row } from "./library.js";
import { t } from "./words.js";

const MAX_BYTES = 200_000_000;
const UPLOAD_ROOT = "uploads";

let queue = Promise.resolve();
let unsent = 0;

function add(files) {
  const target = collection();
  $("#filter").value = ""; // It could hide what becomes of them.
  for (const file of files) {
    let line = $("#uploads").appendChild(row(file.name, "waiting"));
    const become = (next) => (line.replaceWith(next), (line = next));
    unsent += 1;
    queue = queue.then(async () => {
      become(row(file.name, "reading", Object.assign(el("progress"), { ariaLabel: t("reading") })));
      const failure = await upload(target, file).catch((error) => ({ reason: error.message, notice: error.notice }));
      unsent -= 1;
      await refreshLibrary();
      if (failure && !(failure.isFirst && isListedAsFailed(file.name))) become(refused(file.name, failure));
      else line.remove();
    });
  }
}

/** Resolves to the reason and any code for it, if it failed. */
async function upload(target, file) {
  if (file.size > MAX_BYTES) return { reason: t("tooLarge") };
  const { documents } = await api.documents({ collection: target, name: file.name });
  const namesakes = documents.filter((each) => each.source === file.name);
  if (namesakes.some((each) => each.watched)) return { reason: t("watchedNamesake") };
  if (!file.size && namesakes.some((each) => each.passages)) return { reason: t("emptyNamesake") };
  if (namesakes.some((each) => each.passages) && !(await ask(t("replace", file.name)))) return null;
  const { failed } = await api.upload(target, file);
  for (const each of failed.length ? [] : namesakes) {
    if (each.root !== UPLOAD_ROOT) await api.remove(target, each.id);
  }
  // A first failure is shown by the document's own row.
  return failed[0] && { ...failed[0], isFirst: !namesakes.length };
}

const isListedAsFailed = (name) => [...document.querySelectorAll("#documents li:has(.state.failed) b")].some((node) => node.textContent === name);

function refused(name, { reason, notice }) {
  const node = row(name, "failed", because(reason, notice), button(".quiet", t("close"), () => node.remove()));
  return node;
}

function dropped(event) {
  event.preventDefault();
  $("#drop").classList.remove("over");
  if ($("#library").hidden) location.hash = "#library";
  for (const item of event.dataTransfer.items) {
    const file = item.getAsFile();
    if (item.webkitGetAsEntry?.()?.isDirectory) $("#uploads").append(refused(file.name, { reason: t("folder"), notice: null }));
    else if (file) add([file]);
  }
}

const hasFiles = (event) => event.dataTransfer.types.includes("Files");
document.addEventListener("dragover", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  $("#drop").classList.add("over");
});
document.addEventListener("dragleave", () => $("#drop").classList.remove("over"));
document.addEventListener("drop", (event) => hasFiles(event) && dropped(event));
addEventListener("beforeunload", (event) => unsent && event.preventDefault());
$("#choose").addEventListener("click", () => $("#files").click());
$("#files").addEventListener("change", ({ target }) => {
  add([...target.files]);
  target.value = "";
});
