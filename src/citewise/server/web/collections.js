// Which collection is being asked, and which file of it.

import * as api from "./api.js";
import { $, el } from "./dom.js";
import { t } from "./words.js";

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
  scope.within = within ?? null;
  $("#scope").hidden = !within;
  $("#scope span").textContent = within ? t("only", within.split("/").at(-1)) : "";
}

$("#scope button").addEventListener("click", () => {
  showScope(collection(), null);
  $("#question").focus();
});
