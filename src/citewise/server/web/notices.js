// What the server warns of, in the reader's language.

import * as api from "./api.js";
import { $, el } from "./dom.js";
import { language } from "./words.js";

const known = new Map();
let waiting = [];

/** The English shows only if the server cannot give the Chinese. */
export function said(text) {
  if (language === "en" || known.has(text)) return el("span", known.get(text) ?? text);
  const node = el("span");
  if (waiting.push([node, text]) === 1) queueMicrotask(translate);
  return node;
}

async function translate() {
  const asked = waiting;
  waiting = [];
  const notices = await api.notices([...new Set(asked.map(([, text]) => text))]).catch(() => []);
  for (const { en, zh } of notices) known.set(en, zh);
  for (const [node, text] of asked) node.textContent = known.get(text) ?? text;
}

let problem = null;

export function showProblem(error) {
  if (error?.message === problem?.message) return;
  problem = error;
  const isOurs = [0, 401].includes(error?.status);
  $("#problem").replaceChildren(...(error ? [isOurs ? error.message : said(error.message)] : []));
  $("#problem").hidden = !error;
}

export const forgetOutage = () => problem?.status === 0 && showProblem(null);
