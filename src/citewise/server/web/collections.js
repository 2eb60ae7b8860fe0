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
  const remembered = localStorage.getItem("collection");
  scope.usual = usual;
  picker.replaceChildren(...names.map((name) => el("option", name)));
  picker.value = names.includes(remembered) ? remembered : usual;
}

export function showScope(name, within) {
  if (![...picker.options].some((option) => option.value === name)) picker.append(el("option", name));
  picker.value = name;
  const names = [within ?? []].flat();
  scope.within = names.length ? names : null;
  $("#scope").hidden = !names.length;
  $("#scope span").textContent = t("only", names.length > 1 ? t("someDocuments", names.length) : names[0]?.split("/").at(-1));
}

export const pathOf = ({ root, source }) => `${root}/${source}`;

/** A tick box for each document. `ticked` is a set of paths, which they keep up to date. */
export async function tickBoxes(place, ticked, onChange) {
  const { documents, total } = await api.documents({ collection: collection(), limit: MOST_LISTED });
  const readable = documents.filter((each) => each.passages > 0);
  const filter = Object.assign(el("input"), { type: "search", placeholder: t("filter"), ariaLabel: t("filter") });
  const labels = readable.map((each) => {
    const box = Object.assign(el("input"), { type: "checkbox", checked: ticked.has(pathOf(each)) });
    box.addEventListener("change", () => (ticked[box.checked ? "add" : "delete"](pathOf(each)), onChange()));
    return el("label", box, el("span", each.source), each.date && el("small", each.date.slice(0, 10)));
  });
  filter.addEventListener("input", () => labels.forEach((label) => (label.hidden = !label.textContent.toLowerCase().includes(filter.value.toLowerCase()))));
  filter.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  const rest = total - documents.length;
  place.replaceChildren(el("p.hint", t("noneMeansAll")), filter, el("div.boxes", labels), rest ? el("p.hint", t("notListed", rest)) : "");
  return { documents: readable, isWhole: !rest };
}

$("#sources").addEventListener("toggle", ({ target }) => {
  const ticked = new Set(scope.within);
  const changed = () => (showScope(collection(), [...ticked]), dispatchEvent(new Event("sources-chosen")));
  if (target.open) tickBoxes(target.querySelector("div"), ticked, changed).catch(showProblem);
});

$("#scope button").addEventListener("click", () => {
  showScope(collection(), null);
  $("#sources").open = false;
  dispatchEvent(new Event("sources-chosen"));
  $("#question").focus();
});
