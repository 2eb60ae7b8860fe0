// Lists, tables and code as elements. Nothing becomes a link or a picture.

import { copier, el } from "./dom.js";
import { t } from "./words.js";

// Emphasis must hug words, so that the stars of logs/*.old or 2**8 stay.
const INLINE =
  /`([^`\n]+)`|(?<![\w*/])\*\*(?=[^\s*/])((?:[^\n]|\n(?!\n))+?)(?<=\S)\*\*(?![\w/])|(?<![^\s(（])\*(?=\p{L})([^*\n]+)(?<=\p{L})\*(?![^\s.,;:)。，])|\[(\d+)\]|!?\[([^\]\n]*)\]\(([^)\s]*)\)/gu;
const ITEM = /^\s*(?:[-*+•]|(\d{1,3})[.)])\s+(.*)/;
const RULE = /^[\s|:-]*-[\s|:-]*$/;
const WRAPPED = /(?:[^\n]{50}|[\u3000-\u9fff，；：]{25})$/;
const COMMAND = /[|{}\\$=<>]|\s(?:--?\w|[.~]?\/\w)/;
const KINDS = [["table", /^\s*\|/], ["list", ITEM], ["heading", /^#{1,6}\s/], ["blank", /^\s*$/]];

export const isMarkdown = (source) => /\.(md|markdown|mdx|ipynb)$/i.test(source);
const squeezed = (text) => text.replace(/\s/g, "");

/**
 * `marker` makes the node for [n], or returns nothing. `marked` picks table rows to highlight.
 * `verbatim` is a source's own text: what looks like Markdown in it is shown as it stands.
 */
export function render(text, { marker = () => null, marked = () => false, verbatim = "" } = {}) {
  const own = squeezed(verbatim);
  const isOwn = (words) => own.includes(squeezed(words));
  const inline = (line) => spans(line, marker, isOwn);
  return blocks(text).map(({ kind, lines }) => {
    if (kind === "code") return listing(lines);
    if (kind === "table") return table(lines, inline, marked);
    if (kind === "list") return list(lines, inline);
    if (kind === "heading" && !isOwn(lines[0])) return el("p.heading", inline(lines.join(" ").replace(/^#+\s/, "")));
    return el("p", inline(lines.reduce(rejoined)));
  });
}

/** On one line, as for a card. */
export function plainly(text, verbatim) {
  const node = el("div", render(text, { verbatim }));
  for (const copy of node.querySelectorAll(".copy")) copy.remove();
  for (const cell of node.querySelectorAll(":is(td, th):not(:last-child)")) cell.append(" · ");
  for (const part of node.querySelectorAll("p, li, tr, pre")) part.append(" ");
  return node.textContent.trim();
}

/** Wraps these words in <mark>, in however many elements they lie. `before` is the text ahead of them. */
export function mark(root, words, before, verbatim) {
  const flat = (text) => textNodes(el("div", render(text, { verbatim }))).map((node) => squeezed(node.data)).join("");
  root.normalize();
  const places = textNodes(root).flatMap((node) => [...node.data.matchAll(/\S/g)].map(({ index }) => [node, index]));
  const [all, wanted] = [places.map(([node, index]) => node.data[index]).join(""), flat(words)];
  const start = [all.indexOf(wanted, flat(before).length - 4), all.indexOf(wanted)].find((at) => at >= 0);
  const covered = start === undefined ? [] : places.slice(start, start + wanted.length);
  for (const [node, spots] of Map.groupBy(covered, ([node]) => node)) {
    const range = new Range();
    range.setStart(node, spots[0][1]);
    range.setEnd(node, spots.at(-1)[1] + 1);
    range.surroundContents(el("mark"));
  }
}

/** Prose that an editor wrapped flows again, as in an answer. Two commands stay on two lines. */
function rejoined(text, line) {
  const last = text.slice(text.lastIndexOf("\n") + 1);
  if (!WRAPPED.test(last) || COMMAND.test(last) || COMMAND.test(line)) return `${text}\n${line}`;
  return text + (/\p{sc=Han}/u.test(last.at(-1) + line[0]) ? "" : " ") + line;
}

function textNodes(node) {
  if (node.nodeType === Node.TEXT_NODE) return [node];
  return node.matches("button") ? [] : [...node.childNodes].flatMap(textNodes);
}

function listing(lines) {
  const indent = Math.min(...lines.filter((line) => line.trim()).map((line) => line.search(/\S/)));
  const code = lines.map((line) => line.slice(indent)).join("\n");
  return el("div.listing", Object.assign(el("pre", el("code", code)), { tabIndex: 0 }), copier(t("copy"), code));
}

function blocks(text) {
  const found = [];
  let fenced = false;
  for (const line of text.split("\n")) {
    if (/^\s*```/.test(line)) {
      fenced = !fenced;
      found.push({ kind: fenced ? "code" : "blank", lines: [] });
      continue;
    }
    const kind = fenced ? "code" : (KINDS.find(([, pattern]) => pattern.test(line))?.[0] ?? "text");
    if (kind === "text" && found.at(-1)?.kind === "list") found.at(-1).lines.push(`${found.at(-1).lines.pop()} ${line.trim()}`);
    else if (found.at(-1)?.kind === kind) found.at(-1).lines.push(line);
    else found.push({ kind, lines: [line] });
  }
  return found.filter((block) => block.kind !== "blank");
}

function spans(text, marker, isOwn) {
  const nodes = [];
  let done = 0;
  for (const match of text.matchAll(INLINE)) {
    const [whole, code, strong, emphasis, number, words, address] = match;
    nodes.push(text.slice(done, match.index));
    if (number) nodes.push(marker(Number(number)) ?? whole);
    else if (isOwn(whole)) nodes.push(whole);
    else if (code) nodes.push(el("code", code));
    else if (strong) nodes.push(el("strong", spans(strong, marker, isOwn)));
    else if (emphasis) nodes.push(el("em", spans(emphasis, marker, isOwn)));
    else nodes.push(/^https?:/.test(address) && address !== words ? `${words} (${address})` : words);
    done = match.index + whole.length;
  }
  return [...nodes, text.slice(done)];
}

function list(lines, inline) {
  const items = lines.map((line) => line.match(ITEM));
  const node = el(items[0][1] ? "ol" : "ul");
  for (const [whole, number, text] of items) {
    const item = node.appendChild(el("li", inline(text)));
    item.style.marginInlineStart = `${Math.min(whole.search(/\S/), 8) / 2}em`;
    if (number) item.value = Number(number);
  }
  return node;
}

function table(lines, inline, marked) {
  const row = (line, tag) => {
    const cells = line.trim().replace(/^\||\|$/g, "").split(/(?<!\\)\|/);
    const nodes = cells.map((cell) => el(cell.trim() ? tag : "td", inline(cell.trim().replaceAll("\\|", "|"))));
    return el(tag === "td" && marked(line) ? "tr.marked" : "tr", nodes);
  };
  const headed = RULE.test(lines[1] ?? "");
  const body = el("tbody", lines.slice(headed ? 2 : 0).map((line) => row(line, "td")));
  const scroller = el("div.table", el("table", headed && el("thead", row(lines[0], "th")), body));
  scroller.tabIndex = 0;
  return scroller;
}
