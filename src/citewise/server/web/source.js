// The pane that shows a citation in its document.

import * as api from "./api.js";
import { $, el } from "./dom.js";
import { render } from "./markdown.js";
import { placeOf, t } from "./words.js";

const pane = $("#source");
const content = pane.querySelector(".content");
let current = null;
let opener = null;

export async function openSource(cited, from) {
  [current, opener] = [cited, from];
  pane.querySelector("h2").textContent = cited.source;
  const heading = cited.heading === cited.sheet ? "" : cited.heading;
  pane.querySelector("header p").textContent = [placeOf(cited), heading].filter(Boolean).join(" · ");
  content.replaceChildren(el("p.hint", t("loading")));
  pane.hidden = false;
  pane.focus();
  let nodes;
  try {
    nodes = cited.document ? fromLibrary(cited, await api.source(cited)) : [link(cited), quotation(cited)];
  } catch (error) {
    nodes = [el("p.notice.bad", error.message), quotation(cited)];
  }
  if (current !== cited) return;
  content.replaceChildren(...nodes.filter(Boolean));
  await content.querySelector("img")?.decode();
  content.querySelector(".highlight, .cited mark, .cited .marked")?.scrollIntoView({ block: "center" });
}

export function closeSource() {
  if (pane.hidden) return;
  pane.hidden = true;
  current = null;
  opener?.focus();
}

function fromLibrary(cited, { state, passages, image, boxes }) {
  const notice = state !== "same" && el("p.notice", t(state));
  if (image && boxes.length) return [sheet(cited, image, boxes)];
  if (!passages.length) return [notice, el("h3", t("asCited")), quotation(cited)];
  const shown = passages.map((passage, index) => [
    passage.heading !== passages[index - 1]?.heading && passage.heading && el("h3", passage.heading),
    el(`div.passage${passage.cited ? ".cited" : ""}`, withMark(passage.text, passage.cited && !cited.rows?.length && cited.quote)),
  ]);
  return [notice, ...shown.flat(), image && sheet(cited, image, [])];
}

function sheet(cited, image, boxes) {
  const picture = Object.assign(el("img"), { src: `data:image/png;base64,${image}`, alt: cited.quote });
  const highlights = boxes.map((box) => {
    const [left, top, width, height] = box.map((share) => `${share * 100}%`);
    const node = el("span.highlight");
    Object.assign(node.style, { left, top, width, height });
    return node;
  });
  return el("div.sheet", picture, highlights);
}

function withMark(text, quote) {
  if (!quote) return render(text);
  if (/^\s*\|/.test(quote)) return render(text, { marked: (row) => quote.split("\n").includes(row) });
  const start = text.indexOf(quote);
  return el("p.verbatim", text.slice(0, start), el("mark", quote), text.slice(start + quote.length));
}

function quotation({ header, quote }) {
  const text = header ? `${header}\n${quote}` : quote;
  return el("div.passage.cited", withMark(text, quote));
}

function link({ kind, source }) {
  if (kind !== "web" || !/^https?:\/\//i.test(source)) return null;
  return el("p", Object.assign(el("a", source), { href: source, target: "_blank", rel: "noreferrer" }));
}

pane.querySelector("header button").addEventListener("click", closeSource);
