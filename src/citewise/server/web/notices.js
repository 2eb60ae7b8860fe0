// What the server warns of, in the reader's language.

import * as api from "./api.js";
import { $, el } from "./dom.js";
import { language } from "./words.js";

let templates = null;

function worded({ code, values, further }, zh) {
  const parts = values.map((value) => (typeof value === "string" ? value : worded(value, zh)));
  let next = 0;
  const own = code ? zh[code].replace(/\{(\d?)\}/g, (_, at) => parts[at || next++]) : parts[0];
  return [own, ...further.map((clause) => worded(clause, zh))].join("；");
}

/** The English shows if it came with no code, or the server cannot give the Chinese. */
export function said(english, notice) {
  if (language === "en" || !notice?.code) return el("span", english);
  const node = el("span");
  (templates ??= api.templates())
    .then((zh) => (node.textContent = worded(notice, zh)))
    .catch(() => ([templates, node.textContent] = [null, english]));
  return node;
}

let problem = null;

export function showProblem(error) {
  if (error?.message === problem?.message) return;
  problem = error;
  $("#problem").replaceChildren(...(error ? [said(error.message, error.notice)] : []));
  $("#problem").hidden = !error;
}

export const forgetOutage = () => problem?.status === 0 && showProblem(null);
