// The Markdown that answers use, as elements. Links and images keep only their words.

import { el } from "./dom.js";

const INLINE = /`([^`\n]+)`|\*\*(?=\S)(.+?)\*\*|(?<![\w*])\*(?=\S)([^*\n]+)(?<=\S)\*(?!\w)|\[(\d+)\]|!?\[([^\]\n]*)\]\([^)\s]*\)/g;
const ITEM = /^\s*(?:[-*+•]|(\d{1,3})[.)])\s+(.*)/;
const RULE = /^[\s|:-]*-[\s|:-]*$/;
const KINDS = [["table", /^\s*\|/], ["list", ITEM], ["heading", /^#{1,6}\s/], ["blank", /^\s*$/]];

/** `marker` makes the node for [n], or returns nothing. `marked` picks table rows to highlight. */
export function render(text, { marker = () => null, marked = () => false } = {}) {
  const inline = (line) => spans(line, marker);
  return blocks(text).map(({ kind, lines }) => {
    if (kind === "code") return el("pre", el("code", lines.join("\n")));
    if (kind === "table") return table(lines, inline, marked);
    if (kind === "list") return list(lines, inline);
    if (kind === "heading") return el("h3", inline(lines.join(" ").replace(/^#+\s/, "")));
    return el("p", inline(lines.join("\n")));
  });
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

function spans(text, marker) {
  const nodes = [];
  let done = 0;
  for (const match of text.matchAll(INLINE)) {
    const [whole, code, strong, emphasis, number, words] = match;
    nodes.push(text.slice(done, match.index));
    if (code) nodes.push(el("code", code));
    else if (strong) nodes.push(el("strong", spans(strong, marker)));
    else if (emphasis) nodes.push(el("em", spans(emphasis, marker)));
    else nodes.push(number ? (marker(Number(number)) ?? whole) : words);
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
    const nodes = cells.map((cell) => el(tag, inline(cell.trim().replaceAll("\\|", "|"))));
    return el(tag === "td" && marked(line) ? "tr.marked" : "tr", nodes);
  };
  const headed = RULE.test(lines[1] ?? "");
  const body = el("tbody", lines.slice(headed ? 2 : 0).map((line) => row(line, "td")));
  const scroller = el("div.table", el("table", headed && el("thead", row(lines[0], "th")), body));
  scroller.tabIndex = 0;
  return scroller;
}
