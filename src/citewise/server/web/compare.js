// The grid: each question, put to each document. It is kept in this tab, so a reload goes on with it.

import * as api from "./api.js";
import { collection, pathOf, tickBoxes } from "./collections.js";
import { $, button, download, el } from "./dom.js";
import { plainly } from "./rendering.js";
import { said, showProblem } from "./notices.js";
import { openSource } from "./source.js";
import { placeOf, t } from "./words.js";

const MOST_CELLS = 2000;
const LONGEST_OPTION = 80;
const FORMATS = [["csv", "CSV"], ["xlsx", "Excel"], ["md", "Markdown"]];

const ticked = new Set();
let grid = null;
let filling = null;

const place = () => `grid ${collection()}`;
const isProvisional = (cell) => cell.warning_codes?.some((code) => ["still_indexing", "vectors_missing"].includes(code));
const listDocuments = () => tickBoxes($("#compare details div"), ticked, () => {});

export async function openCompare() {
  grid = JSON.parse(sessionStorage.getItem(place())) ?? { questions: [], rows: [], ticked: [] };
  ticked.clear();
  for (const path of grid.ticked) ticked.add(path);
  $("#questions").value = grid.questions.join("\n");
  draw();
  await listDocuments();
}

export const leaveCompare = () => filling?.abort();

async function fill(event) {
  event.preventDefault();
  showProblem(null);
  const questions = [...new Set($("#questions").value.split("\n").map((line) => line.trim()).filter(Boolean))];
  const { documents, isWhole } = await listDocuments();
  const chosen = documents.filter((each) => !ticked.size || ticked.has(pathOf(each)));
  if (!chosen.length) return showProblem({ message: t("empty"), status: 0 });
  if (questions.length * chosen.length > MOST_CELLS || !(isWhole || ticked.size)) return showProblem({ message: t("gridTooLarge", MOST_CELLS), status: 0 });
  const rows = chosen.map(({ source, id, revision }) => {
    const earlier = grid.rows.find((row) => row.document === id && row.revision === revision);
    const places = questions.map((question) => grid.questions.indexOf(question));
    const checked = [...places.keys()].filter((column) => earlier?.checked?.includes(places[column]));
    const cells = places.map((at, column) => {
      const cell = earlier?.cells[at];
      return cell && cell.status !== "failed" && (checked.includes(column) || !isProvisional(cell)) ? cell : null;
    });
    return { source, document: id, revision, cells, checked };
  });
  grid = { questions, rows, ticked: [...ticked] };
  await askEach(grid, place(), collection());
}

async function askEach(own, key, name) {
  const { signal } = (filling = new AbortController());
  setFilling(true);
  draw();
  try {
    keep(key, own);
    for (const row of own.rows) {
      for (const [column, question] of own.questions.entries()) {
        if (row.cells[column]) continue;
        const { status, answer, citations, related, llm_calls, error, warning_codes } = await api.cell(question, { collection: name, within: row.document, brief: true }, signal);
        row.cells[column] = { status, answer, citations, llm_calls, error, warning_codes, related };
        keep(key, own);
        redraw(row, column);
        showProgress();
      }
    }
  } catch (error) {
    if (!signal.aborted) showProblem(error);
  }
  setFilling(false);
}

function keep(key, own) {
  try {
    sessionStorage.setItem(key, JSON.stringify(own));
  } catch {
    showProblem({ message: t("gridNotKept"), status: 0 });
  }
}

function setFilling(isOn) {
  const hadFocus = [$("#fill"), $("#halt")].includes(document.activeElement);
  $("#fill").hidden = isOn;
  $("#halt").hidden = !isOn;
  if (hadFocus) $(isOn ? "#halt" : "#fill").focus();
}

function draw() {
  const head = el("thead", el("tr", [t("document"), ...grid.questions].map((text) => Object.assign(el("th", text), { scope: "col" }))));
  const rows = grid.rows.map((row) => el("tr", Object.assign(el("th", row.source), { scope: "row" }), row.cells.map((_, column) => el("td", shown(row, column)))));
  $("#grid").replaceChildren(el("table", head, el("tbody", rows)));
  $("#grid").hidden = $("#grid-saving").hidden = !rows.length;
  showProgress();
}

function showProgress() {
  const cells = grid.rows.flatMap((row) => row.cells);
  $("#grid-progress").textContent = cells.length ? t("cellsFilled", cells.filter(Boolean).length, cells.length) : "";
}

function shown(row, column) {
  const cell = row.cells[column];
  if (!cell) return "…";
  if (cell.status === "failed") return el("span.notice.bad", said(cell.answer, cell.error?.notice));
  const [cited] = cell.citations;
  const source = cited ?? (cell.related[0] && asCitation(cell.related[0]));
  const isQuoted = cited && !cell.llm_calls && !cited.worked_out;
  const words = isQuoted ? cited.quote : plainly(cell.answer.replace(/ ?\[\d+\]/g, ""), "");
  const text = cited ? words : el("em", t("notFound"));
  const where = source && whereOf(source);
  const opener = source ? button(".cell", [el("span", text), where && el("small", cited ? where : t("nearestIs", where))], (event) => openSource(source, event.currentTarget)) : text;
  return el("div", opener, isProvisional(cell) && el("small.notice", t("provisional")), reviewing(row, column));
}

const asCitation = (passage) => ({ ...passage, n: 1, quote: passage.text });
const whereOf = (source) => [source.heading.split(" > ").at(-1), placeOf(source)].filter(Boolean).join(" · ");

/** Another passage can take the cell's place, and a person can mark the cell as checked. */
function reviewing(row, column) {
  const cell = row.cells[column];
  const change = (apply, control) => () => {
    apply();
    keep(place(), grid);
    redraw(row, column).querySelector(control).focus();
  };
  const options = cell.related.map((each) => new Option(`${whereOf(each)}: ${plainly(each.text, "").slice(0, LONGEST_OPTION)}`));
  const others = Object.assign(el("select", new Option(t("otherPassage")), options, new Option(t("notFound"))), { ariaLabel: t("otherPassage") });
  const choose = () => {
    const chosen = cell.related[others.selectedIndex - 1];
    const former = cell.citations.slice(0, 1).map((each) => ({ ...each, text: each.quote, score: 0 }));
    const related = [...former, ...cell.related.filter((each) => each !== chosen)];
    row.cells[column] = { status: chosen ? "answered" : "unknown", answer: chosen?.text ?? "", citations: chosen ? [asCitation(chosen)] : [], related };
  };
  others.addEventListener("change", change(choose, "select"));
  const box = Object.assign(el("input"), { type: "checkbox", checked: row.checked?.includes(column) });
  const tick = () => (row.checked = [...(row.checked ?? []).filter((each) => each !== column), ...(box.checked ? [column] : [])]);
  box.addEventListener("change", change(tick, "input"));
  return el("div.reviewing", others, el("label", box, t("checked")));
}

function redraw(row, column) {
  const node = $("#grid tbody").rows[grid.rows.indexOf(row)]?.cells[column + 1];
  node?.replaceChildren(shown(row, column));
  return node;
}

const save = (format) => api.file("grid", { grid, format }).then((blob) => download(blob, `grid.${format}`), showProblem);

$("#grid-saving").append(...FORMATS.map(([format, name]) => button(".quiet", t("saveAs", name), () => save(format))));
$("#compare form").addEventListener("submit", (event) => fill(event).catch(showProblem));
$("#halt").addEventListener("click", leaveCompare);
