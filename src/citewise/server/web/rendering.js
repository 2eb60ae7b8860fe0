// Markdown as elements, by markdown-it and DOMPurify. Nothing becomes a picture, or a link
// that hides its address.

import { copier, el } from "./dom.js";
import { t } from "./words.js";

const WRAPPED = /(?:[^\n]{50}|[\u3000-\u9fff，；：]{25})$/;
const COMMAND = /[|{}\\$=<>]|\s(?:--?\w|[.~]?\/\w)/;
const ADDRESS = /(https?:\/\/(?:[^\s<>()[\]{}"'`|*\u3000-\u303f\uff00-\uffef“”]|\([^\s()]*\))*(?:[\p{L}\p{N}/=_#-]|\([^\s()]*\)))/gu;
const COMMAND_PARTS = [
  /<<-?\s*['"]?(?<end>\w+)[^]*?\n(?:> )?\s*\k<end>$/, // A here-document.
  /\b(?:do|then)\n[^]*?\n(?:> )?(?:done|fi)\b/,
  /(?:\\|&&|\|)\n|\n> |\\./, // The next line goes on with it.
  /[ \t]#.*|'[^']*'|"(?:\\[^]|[^"\\])*"|./,
];
const PROMPTED = new RegExp(`^[ \\t]*(?:\\(\\S+\\) )?\\$ ((?:${COMMAND_PARTS.map(({ source }) => source).join("|")})*)`, "gm");
const ALLOWED = {
  ALLOWED_TAGS: "p ul ol li pre code strong em table thead tbody tr th td blockquote hr span".split(" "),
  ALLOWED_ATTR: ["class", "start", "value", "data-n"],
  RETURN_DOM_FRAGMENT: true,
};

export const isMarkdown = (source) => /\.(md|markdown|mdx|ipynb)$/i.test(source);
const squeezed = (text) => text.replace(/\s/g, "");

// Indented lines are often only wrapped prose, and a lone "---" under a line makes no heading.
const parser = markdownit().disable(["code", "lheading", "reference", "autolink", "entity", "strikethrough", "newline"]);
parser.validateLink = () => true;
parser.inline.ruler.after("text", "own_words", ownWords);
parser.inline.ruler.after("text", "marker", markerRule);
parser.block.ruler.before("heading", "own_heading", ownHeading);
parser.core.ruler.before("inline", "unwrap", ({ tokens }) => {
  for (const token of tokens.filter(({ type }) => type === "inline")) token.content = token.content.split(/\n\s*/).reduce(rejoined);
});
const escaped = parser.utils.escapeHtml;
Object.assign(parser.renderer.rules, {
  marker: (tokens, at) => `<span data-n="${tokens[at].content}">[${tokens[at].content}]</span>`,
  heading_open: () => '<p class="heading">',
  heading_close: () => "</p>",
  list_item_open: (tokens, at) => (tokens[at].info ? `<li value="${Number(tokens[at].info)}">` : "<li>"),
  image: (tokens, at) => escaped(tokens[at].content),
  link_open: () => "",
  link_close(tokens, at) {
    const address = tokens.findLast(({ type }, n) => n < at && type === "link_open").attrGet("href");
    return /^https?:/.test(address) && address !== tokens[at - 1].content ? escaped(` (${address})`) : "";
  },
});

/**
 * `marker` makes the node for [n], or returns nothing. `marked` picks table rows by their text.
 * `verbatim` is a source's own text: what looks like Markdown in it is shown as it stands.
 * Only the addresses in `linked` can be clicked, so a chat model cannot make one up.
 */
export function render(text, { marker = (_) => null, marked = (_) => false, verbatim = "", linked = "" } = {}) {
  const env = { own: squeezed(verbatim) };
  const tokens = parser.parse(withHeaderRows(text), env);
  const lines = withHeaderRows(text).split("\n");
  for (const token of tokens) if (token.type === "tr_open" && marked(lines[token.map[0]])) token.attrSet("class", "marked");
  const root = DOMPurify.sanitize(parser.renderer.render(tokens, parser.options, env), ALLOWED);
  for (const node of root.querySelectorAll("[data-n]")) node.replaceWith(marker(Number(node.dataset.n)) ?? node.textContent);
  for (const node of root.querySelectorAll("pre")) node.replaceWith(listing(node.textContent.replace(/\n$/, "")));
  for (const node of root.querySelectorAll("thead")) if (!node.textContent.trim()) node.remove();
  for (const node of root.querySelectorAll("th:empty")) node.replaceWith(el("td"));
  for (const node of root.querySelectorAll("table")) {
    const scroller = Object.assign(el("div.table"), { tabIndex: 0 });
    node.replaceWith(scroller);
    scroller.append(node);
  }
  if (linked) addLinks(root, new Set(linked.match(ADDRESS)));
  return [...root.children];
}

function addLinks(root, allowed) {
  for (const node of [...root.children].flatMap(textNodes).filter((each) => !each.parentElement.closest("pre"))) {
    const link = (href) => Object.assign(el("a", href), { href, target: "_blank", rel: "noreferrer" });
    node.replaceWith(...node.data.split(ADDRESS).map((part) => (allowed.has(part) ? link(part) : part)));
  }
}

/** Markdown has no table without a header, so rows that lack one get an empty one. */
function withHeaderRows(text) {
  return text.replace(/^[ \t]*(`{3,})[^]*?\1|(?<=^|\n\n)(?<![^\n]\n)(\|.*\|)$(?!\n\|[\s|:]*-)/gm, (whole, fence, row) => {
    const count = row ? row.split(/(?<!\\)\|/).length - 2 : 0;
    return row ? `|${" |".repeat(count)}\n|${"-|".repeat(count)}\n${row}` : whole;
  });
}

function markerRule(state, silent) {
  const found = /^\[(\d+)\](?!\()/.exec(state.src.slice(state.pos, state.pos + 8));
  if (!found) return false;
  if (!silent) state.push("marker", "", 0).content = found[1];
  state.pos += found[0].length;
  return true;
}

/** Such as the stars of logs/*.old or 2**8, or the backslashes of a path. */
function ownWords(state, silent) {
  const { src, pos, env } = state;
  const [marks] = /^(?:[*_`\\]+|!?\[)/.exec(src.slice(pos, pos + 8)) ?? [];
  if (!marks || !env.own.includes(squeezed(src.slice(Math.max(0, pos - 1), pos + marks.length + 1)))) return false;
  if (!silent) state.pending += marks;
  state.pos += marks.length;
  return true;
}

/** Such as a comment that opens with #. */
function ownHeading(state, first) {
  const line = state.getLines(first, first + 1, 0, false).trim();
  if (!line.startsWith("#") || !state.env.own.includes(squeezed(line).slice(0, 12))) return false;
  state.push("paragraph_open", "p", 1);
  Object.assign(state.push("inline", "", 0), { content: line, children: [] });
  state.push("paragraph_close", "p", -1);
  state.line = first + 1;
  return true;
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

function listing(code) {
  return el("div.listing", Object.assign(el("pre", el("code", code)), { tabIndex: 0 }), copier(t("copy"), runnable(code)));
}

/** Of a terminal's transcript, the commands alone: without their prompts, or what they printed. */
function runnable(code) {
  if (!/^(\s*#.*\n)*\s*(\(\S+\) )?\$ /.test(code)) return code;
  return [...code.matchAll(PROMPTED)].map(([, command]) => command.replaceAll("\n> ", "\n")).join("\n");
}
