// Which collection is being asked, and which files of it.

import * as api from "./api.js";
import { $, el } from "./dom.js";
import { showProblem } from "./notices.js";
import { t } from "./words.js";

const MOST_LISTED = 1000;

const picker = $("#collection");
export const scope = { within: null, usual: null };

export const collection = () => picker.value;

export async function listCollections() {
  const { collections, default: usual } = await api.collections();
  const names = [...new Set([usual, ...collections])];
  // A tab keeps its own through a reload. A new one starts with the last that was chosen.
  const [name, within] = JSON.parse(sessionStorage.getItem("scope")) ?? [localStorage.getItem("collection")];
  scope.usual = usual;
  picker.replaceChildren(...names.map((each) => el("option", each)));
  if (names.includes(name)) showScope(name, within);
  else showScope(usual, null);
}

export function showScope(name, within) {
  if (![...picker.options].some((option) => option.value === name)) picker.append(el("option", name));
  picker.value = name;
  const names = [within ?? []].flat();
  scope.within = names.length ? names : null;
  sessionStorage.setItem("scope", JSON.stringify([name, scope.within]));
  $("#scope").hidden = !names.length;
  $("#scope span").textContent = t("only", names.length > 1 ? t("someSources", names.length) : names[0]?.split("/").at(-1));
}

const pathOf = ({ root, source }) => `${root}/${source}`;

/** Takes any source that has left the library out of the set, and says so. True if there was one. */
async function untickMissing(ticked) {
  const missing = ticked.size ? await api.missingSources(collection(), [...ticked]) : [];
  for (const name of missing) ticked.delete(name);
  if (missing.length) showProblem({ message: t("sourcesGone", missing.map((name) => name.split("/").at(-1)).join("”, “")) });
  return missing.length > 0;
}

function choose(ticked) {
  showScope(collection(), [...ticked]);
  dispatchEvent(new Event("sources-chosen"));
}

/** True if one of the conversation's sources had gone. The asker then decides whether to go on. */
export async function dropMissingSources() {
  const ticked = new Set(scope.within);
  const wasMissing = await untickMissing(ticked);
  if (wasMissing) choose(ticked);
  return wasMissing;
}

/** A tick box for each folder and document. `ticked` is a set of paths, which they keep up to date. True if one had gone. */
export async function tickBoxes(place, ticked, onChange) {
  const [{ documents, total }, wasMissing] = await Promise.all([api.documents({ collection: collection(), limit: MOST_LISTED }), untickMissing(ticked)]);
  if (wasMissing) onChange();
  const readable = documents.filter((each) => each.passages > 0);
  const filter = Object.assign(el("input"), { type: "search", placeholder: t("filter"), ariaLabel: t("filter") });
  const folders = readable.flatMap(({ root, source }) => [...source.matchAll(/\//g)].map(({ index }) => ({ root, source: source.slice(0, index), mark: "/" })));
  const places = new Map([...folders, ...readable].map((each) => [pathOf(each), each]));
  const labels = [...places].map(([path, { source, mark }]) => {
    const box = Object.assign(el("input"), { type: "checkbox", checked: ticked.has(path) });
    box.addEventListener("change", () => (ticked[box.checked ? "add" : "delete"](path), onChange()));
    return el("label", box, el(mark ? "b" : "span", source, mark));
  });
  filter.addEventListener("input", () => labels.forEach((label) => (label.hidden = !label.textContent.toLowerCase().includes(filter.value.toLowerCase()))));
  filter.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  const rest = total - documents.length;
  place.replaceChildren(el("p.hint", t("noneMeansAll")), filter, el("div.boxes", labels), rest ? el("p.hint", t("notListed", rest)) : "");
  return wasMissing;
}

$("#sources").addEventListener("toggle", ({ target }) => {
  const ticked = new Set(scope.within);
  if (target.open) tickBoxes(target.querySelector("div"), ticked, () => choose(ticked)).catch(showProblem);
});

$("#scope button").addEventListener("click", () => {
  choose([]);
  $("#sources").open = false;
  $("#question").focus();
});
