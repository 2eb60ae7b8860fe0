// The desk's own name, what askers are told of their questions, and suggestions while they type.

import * as api from "./api.js";
import { collection, scope } from "./collections.js";
import { $, button, el } from "./dom.js";
import { t } from "./words.js";

const PAUSE_MS = 300;
const SHORTEST = 2;
const LONGEST = 500;

const offered = $("#typing");
let typing = new AbortController();

/** Resolves to the desk's face. */
export async function showFace() {
  const face = await api.face();
  document.title = $(".brand span").textContent = face.name || "citewise";
  $("#keeping").hidden = !face.keep_questions;
  $("#keeping").textContent = t("keeping", face.keep_questions);
  return face;
}

export const suggestion = (text) => button("", text, () => dispatchEvent(new CustomEvent("suggestion-chosen", { detail: text })));

export function stopSuggesting() {
  typing.abort();
  offered.hidden = true;
}

async function suggest(text, signal) {
  const { suggestions } = await api.suggestions({ text, collection: collection(), within: scope.within }, signal);
  offered.replaceChildren(el("small", t("approvedQuestions")), ...suggestions.map(suggestion));
  offered.hidden = !suggestions.length;
}

$("#question").addEventListener("input", ({ target }) => {
  const text = target.value.trim();
  if (text.length < SHORTEST || text.length > LONGEST) return stopSuggesting();
  typing.abort();
  const { signal } = (typing = new AbortController());
  setTimeout(() => signal.aborted || suggest(text, signal).catch(() => {}), PAUSE_MS);
});
// An owner may switch the list of questions on while this page is open.
$("#question").addEventListener("focus", () => $("#send").disabled || showFace().catch(() => {}));
