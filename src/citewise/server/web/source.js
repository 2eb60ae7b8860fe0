// The pane that shows a citation in its document, and lets the reader turn its pages.

import * as api from "./api.js";
import { $, button, download, el } from "./dom.js";
import { figuresOf } from "./figures.js";
import { isMarkdown, mark, render } from "./rendering.js";
import { said } from "./notices.js";
import { placeOf, t } from "./words.js";

const pane = $("#source");
const content = pane.querySelector(".content");
const tools = pane.querySelector(".tools");
const coversThePage = matchMedia("(max-width: 760px)");
const ZOOMS = [0.5, 0.75, 1, 1.5, 2, 3];
let zoom = 1;
let hasZoomed = false;
let current = null;
let opener = null;

export function openSource(cited, from) {
  opener = from;
  pane.querySelector("h2").textContent = cited.source;
  tools.replaceChildren();
  content.replaceChildren(el("p.hint", t("loading")));
  pane.hidden = false;
  $("main").inert = coversThePage.matches;
  // There it looks like a page of its own, so Back must return to the answer.
  if (coversThePage.matches && !history.state?.showsSource) history.pushState({ showsSource: true }, "");
  return show(cited, cited);
}

export function closeSource() {
  if (pane.hidden) return;
  pane.hidden = true;
  $("main").inert = false;
  current = null;
  opener?.focus();
  if (history.state?.showsSource) history.back();
}

/** `place` is the citation itself, or a position in its document. */
async function show(cited, place, chosen = 0) {
  current = place;
  let source = null;
  let nodes = [quotation(cited)];
  try {
    if (cited.document) nodes = fromLibrary(cited, place, (source = await api.source(place)));
  } catch (error) {
    nodes.unshift(el("p.notice.bad", said(error.message, error.notice)));
  }
  if (current !== place) return;
  const heading = place === cited && cited.heading !== cited.sheet && cited.heading;
  const where = placeOf(place === cited ? cited : { source: cited.source, page: source?.page });
  pane.querySelector("header p").textContent = [where, heading].filter(Boolean).join(" · ");
  const focused = [...tools.children].indexOf(document.activeElement);
  tools.replaceChildren(...[...(source?.image ? zooming() : []), ...(source ? turning(cited, source, chosen) : []), original(cited, source)].filter(Boolean));
  content.replaceChildren(...nodes.filter(Boolean));
  (tools.children[focused]?.disabled === false ? tools.children[focused] : pane).focus();
  await content.querySelector("img")?.decode();
  content.scrollTop = 0;
  fitTheMark();
  showTheMark();
}

const showTheMark = () => (content.querySelector(".cited mark mark") ?? content.querySelector(".highlight, .cited mark, .cited .marked"))?.scrollIntoView({ block: "center" });

/** A phone shows part of a page. It zooms out if the quotation's lines would be cut off. */
function fitTheMark() {
  const widest = Math.max(0, ...[...content.querySelectorAll(".highlight")].map((each) => each.clientWidth));
  const fitting = ZOOMS.findLast((each) => each <= zoom && (widest * each) / zoom <= content.clientWidth);
  if (!hasZoomed && fitting) content.style.setProperty("--zoom", (zoom = fitting));
}

function zooming() {
  const step = (by) => () => {
    hasZoomed = true;
    zoom = ZOOMS[ZOOMS.indexOf(zoom) + by] ?? zoom;
    content.style.setProperty("--zoom", zoom);
    showTheMark();
  };
  return [button("", "−", step(-1), t("zoomOut")), button("", "+", step(1), t("zoomIn"))];
}

function turning(cited, { state, outline, earlier, later, page, page_count: count }, chosen) {
  if (state === "removed") return [];
  const { document, collection, revision } = cited;
  const go = (position, index) => show(cited, { document, collection, revision, position }, index);
  // A PDF turns by pages, as one may have a picture and no text.
  const turn = (by) => (page + by >= 1 && page + by <= count ? { page: page + by } : null);
  const [back, on] = count ? [turn(-1), turn(1)] : [earlier, later].map((position) => position !== null && { position });
  const step = (sign, place, label) => Object.assign(button("", sign, () => show(cited, { document, collection, revision, ...place }), t(label)), { disabled: !place });
  const options = outline.map(({ heading, depth, position }) => new Option("\u2003".repeat(depth) + heading, position));
  const sections = Object.assign(el("select", new Option(t("outline"), ""), options), { ariaLabel: t("outline"), disabled: !options.length, selectedIndex: chosen });
  sections.addEventListener("change", () => sections.value && go(Number(sections.value), sections.selectedIndex));
  return [step("‹", back, "earlier"), step("›", on, "later"), sections, button("", t("toCitation"), () => show(cited, cited))];
}

function original(cited, source) {
  const address = cited.url ?? (cited.kind === "web" && cited.source);
  if (/^https?:\/\//i.test(address)) return Object.assign(el("a", t("original")), { href: address, target: "_blank", rel: "noreferrer" });
  const save = async () => download(await api.original(cited), cited.source.split("/").at(-1));
  const failed = (error) => content.prepend(el("p.notice.bad", said(error.message, error.notice)));
  return source?.has_original && button("", t("original"), () => save().catch(failed));
}

function fromLibrary(cited, place, { state, warning, notice: coded, passages, image, boxes, page, other_pages: others }) {
  const notice = warning ? el("p.notice", said(warning, coded)) : state !== "same" && el("p.notice", t(state));
  const pages = [{ image, boxes, page }, ...others.filter((each) => each.boxes.length)].sort((a, b) => a.page - b.page);
  if (place === cited && cited.worked_out?.sql) return [notice, el("div.passage.cited.query", render(cited.quote))];
  if (image && (boxes.length || place !== cited)) return [notice, ...pages.map((each) => sheet(place.quote ?? passages[0].text, each.image, each.boxes))];
  if (!passages.length) return [notice, el("h3", t("asCited")), quotation(cited)];
  const shown = passages.map((passage, index) => [
    passage.heading !== passages[index - 1]?.heading && passage.heading && el("h3", passage.heading),
    marked(cited, passage.text, passage.cited),
  ]);
  return [notice, ...shown.flat(), ...(place === cited ? figuresOf(cited) : []), image && sheet(cited.quote, image, [])];
}

function sheet(alt, image, boxes) {
  const picture = Object.assign(el("img"), { src: `data:image/png;base64,${image}`, alt });
  const highlights = boxes.map((box) => {
    const [left, top, width, height] = box.map((share) => `${share * 100}%`);
    const node = el("span.highlight");
    Object.assign(node.style, { left, top, width, height });
    return node;
  });
  return el("div.sheet", picture, highlights);
}

function marked({ source, kind, quote, highlight, rows }, text, isCited) {
  const verbatim = isMarkdown(source) || kind === "approved" ? "" : text;
  const isMarked = isCited && !rows?.length;
  const areRows = quote.split("\n").every((line) => /^\s*\|/.test(line));
  const rowIsMarked = (row) => isMarked && areRows && quote.split("\n").includes(row);
  const node = el(`div.passage${isCited ? ".cited" : ""}`, render(text, { verbatim, marked: rowIsMarked, linked: text }));
  for (const words of isMarked && !areRows ? [quote, highlight !== quote && highlight] : []) {
    if (words) mark(node, words, text.slice(0, text.indexOf(words, text.indexOf(quote))), verbatim);
  }
  return node;
}

const quotation = (cited) => marked(cited, cited.header ? `${cited.header}\n${cited.quote}` : cited.quote, true);

addEventListener("popstate", closeSource);
pane.querySelector("header button").addEventListener("click", closeSource);
coversThePage.addEventListener("change", () => pane.hidden || ($("main").inert = coversThePage.matches));
