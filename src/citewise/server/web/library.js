// The library view: uploads, and each document's state.

import * as api from "./api.js";
import { askOnly } from "./chat.js";
import { $, ask, button, el, showProblem } from "./dom.js";
import { t } from "./words.js";

const MAX_BYTES = 200_000_000;
const MOST_SHOWN = 200;
const REFRESH_MS = 2000;
const UPLOAD_ROOT = "uploads";

let documents = [];
let drawn = "";
let timer = null;
let queue = Promise.resolve();

export async function refreshLibrary() {
  clearTimeout(timer);
  if ($("#library").hidden) return;
  const collection = $("#collection").value;
  try {
    const found = await api.documents(collection);
    if (collection !== $("#collection").value) return;
    documents = found;
    showProblem(null);
    draw();
  } catch (error) {
    showProblem(error);
  }
  clearTimeout(timer);
  timer = setTimeout(refreshLibrary, REFRESH_MS + documents.length);
}

function draw() {
  const wanted = $("#filter").value.trim().toLowerCase();
  const matching = documents.filter((each) => each.source.toLowerCase().includes(wanted));
  const shown = matching.slice(0, MOST_SHOWN);
  const now = JSON.stringify([shown, matching.length]);
  if (now === drawn) return; // Drawing again would take the keyboard's focus away.
  drawn = now;
  const rest = matching.length - shown.length;
  const note = rest ? t("more", rest) : !shown.length && t("empty");
  $("#documents").replaceChildren(...shown.map(documentRow), ...(note ? [el("li.hint", note)] : []));
}

function documentRow(each) {
  const progress = Object.assign(el("progress"), {
    max: each.passages,
    value: each.passages - each.without_vectors,
  });
  const askIt = () => {
    location.hash = "";
    askOnly(`${each.root}/${each.source}`);
  };
  return row(
    each.source,
    each.state,
    [
      each.passages > 0 && el("small", t("passages", each.passages), each.without_vectors > 0 && progress),
      [each.error, ...each.warnings].map((reason) => reason && el("small.reason", reason)),
    ],
    [
      each.passages > 0 && button("", t("askThis"), askIt, t("askAbout", each.source)),
      button(".quiet.writes", t("remove"), () => remove(each), t("removeNamed", each.source)),
    ],
  );
}

function row(name, state, details, actions) {
  const text = el("div.lines", el("b", name), details);
  return el("li", text, el(`span.state.${state}`, t(state)), el("div.buttons", actions));
}

async function remove(each) {
  if (!(await ask(t("confirmRemove", each.source)))) return;
  await api.remove($("#collection").value, each.id).then(refreshLibrary, showProblem);
}

function add(files) {
  const collection = $("#collection").value;
  for (const file of files) {
    const waiting = $("#uploads").appendChild(row(file.name, "waiting"));
    queue = queue.then(() => upload(collection, file, waiting));
  }
}

async function upload(collection, file, waiting) {
  const isNamesake = (each) => each.root === UPLOAD_ROOT && each.source === file.name;
  if (documents.some((each) => isNamesake(each) && each.passages) && !(await ask(t("replace", file.name)))) {
    return waiting.remove();
  }
  const reading = row(file.name, "reading", el("progress"));
  waiting.replaceWith(reading);
  let reason = file.size > MAX_BYTES ? t("tooLarge") : null;
  try {
    reason ??= (await api.upload(collection, file)).failed[0]?.reason;
  } catch (error) {
    reason = error.message;
  }
  await refreshLibrary();
  const listed = documents.some((each) => isNamesake(each) && each.error);
  if (reason && !listed) reading.replaceWith(refused(file.name, reason));
  else reading.remove();
}

function refused(name, reason) {
  const node = row(name, "failed", el("small.reason", reason), button(".quiet", t("close"), () => node.remove()));
  return node;
}

function dropped(event) {
  event.preventDefault();
  $("#drop").classList.remove("over");
  if ($("#library").hidden) location.hash = "#library";
  for (const item of event.dataTransfer.items) {
    const file = item.getAsFile();
    if (item.webkitGetAsEntry?.()?.isDirectory) $("#uploads").append(refused(file.name, t("folder")));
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
$("#filter").addEventListener("input", draw);
$("#choose").addEventListener("click", () => $("#files").click());
$("#files").addEventListener("change", ({ target }) => {
  add([...target.files]);
  target.value = "";
});
