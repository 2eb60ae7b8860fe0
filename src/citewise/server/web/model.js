// Where an owner sets the chat model up. The server never gives a key back.

import * as api from "./api.js";
import { $, ask, el } from "./dom.js";
import { said, showProblem } from "./notices.js";
import { t } from "./words.js";

const WEAK_SCORE = 0.7;

const form = $("#model form");
const { provider, url, name, key } = form.elements;
let state = null;

export async function loadModel() {
  state = await api.model();
}

export async function openModel() {
  await loadModel();
  provider.replaceChildren(...Object.keys(state.presets).map((each) => new Option(t(`provider ${each}`), each)));
  if (state.url) provider.value = Object.keys(state.presets).find((each) => state.presets[each].url === state.url) ?? "other";
  fillIn(state.url ? state : state.presets[provider.value]);
  $("#model-news").replaceChildren();
  draw();
}

/** Once, under the first answer that a chat model would have bettered. */
export function offerOfAModel({ status, retrieval_score: score }) {
  const isWeak = status === "unknown" || (status === "answered" && score < WEAK_SCORE);
  if (!isWeak || !state || state.model || localStorage.getItem("model offered")) return null;
  localStorage.setItem("model offered", "yes");
  return el("p.hint.offer", t("modelOffer"), " ", Object.assign(el("a", t("setModelUp")), { href: "#model" }));
}

function fillIn(chosen) {
  [url.value, name.value, key.value] = [chosen.url, chosen.model ?? "", ""];
  explain();
}

function draw() {
  $("#model-now").textContent = state.model ? t("modelInUse", state.model) : t("noModel");
  $("#model-fixed").hidden = !state.is_fixed;
  form.hidden = state.is_fixed;
  $("#model-remove").hidden = !state.model;
  explain();
}

function explain() {
  const keepsItsKey = state.has_key && url.value.trim().replace(/\/+$/, "") === state.url;
  key.placeholder = keepsItsKey ? t("keyKept") : "";
  $("#model-sends").textContent = t("modelSends", URL.canParse(url.value) ? new URL(url.value).host : t("theProvider"));
}

async function change(request, waiting) {
  const buttons = form.querySelectorAll("button");
  showProblem(null);
  $("#model-news").replaceChildren(el("p.hint", waiting));
  for (const each of buttons) each.disabled = true;
  try {
    state = await request();
    key.value = "";
    const found = state.notices.map((notice, at) => notice.code.startsWith("trying") || el("li", said(state.messages[at], notice)));
    $("#model-news").replaceChildren(el("ul", found.filter((each) => each !== true)), state.model ? el("p", t("modelSaved")) : "");
    draw();
  } catch (error) {
    $("#model-news").replaceChildren(el("p.notice.bad", said(error.message, error.notice)));
  }
  for (const each of buttons) each.disabled = false;
}

provider.addEventListener("change", () => fillIn(state.presets[provider.value]));
url.addEventListener("input", explain);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  change(() => api.setModel({ url: url.value, model: name.value, key: key.value.trim() || null }), t("tryingModel"));
});
$("#model-remove").addEventListener("click", async () => (await ask(t("confirmRemoveModel"))) && change(api.removeModel, ""));
