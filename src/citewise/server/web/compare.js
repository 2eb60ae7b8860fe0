// The grid: each question, put to each document. It is kept in this tab, so a reload goes on with it.

import * as api from "./api.js";
import { collection, pathOf, tickBoxes } from "./collections.js";
import { $, button, download, el } from "./dom.js";
import { plainly } from "./rendering.js";
import { said, showProblem } from "./notices.js";
import { openSource } from "./source.js";
import { placeOf, t } from "./words.js";

const MOST_CELLS = 2000;
const FORMATS = [["csv", "CSV"], ["xlsx", "Excel"], ["md", "Markdown"]];

const ticked = new Set();
let grid = null;
let filling = null;

const place = () => `grid ${collection()}`;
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
  const known = ({ id, revision }, question) => {
    const cell = grid.rows.find((row) => row.document === id && row.revision === revision)?.cells[grid.questions.indexOf(question)];
    return cell && cell.status !== "failed" ? cell : null;
  };
  const rows = chosen.map((each) => ({ source: each.source, document: each.id, revision: each.revision, cells: questions.map((question) => known(each, question)) }));
  grid = { questions, rows, ticked: [...ticked] };
  await askEach(grid, place(), collection());
}

async function askEach(own, key, name) {
  const { signal } = (filling = new AbortController());
  setFilling(true);
  draw();
  try {
    keep(key, own);
    for (const [at, row] of own.rows.entries()) {
      for (const [column, question] of own.questions.entries()) {
        if (row.cells[column]) continue;
        const { status, answer, citations, related, llm_calls, error } = await api.cell(question, { collection: name, within: row.document, brief: true }, signal);
        row.cells[column] = { status, answer, citations, llm_calls, error, related: citations.length ? [] : related.slice(0, 1) };
        keep(key, own);
        $("#grid tbody").rows[at].cells[column + 1].replaceChildren(shown(row.cells[column]));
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
  const rows = grid.rows.map((row) => el("tr", Object.assign(el("th", row.source), { scope: "row" }), row.cells.map((cell) => el("td", shown(cell)))));
  $("#grid").replaceChildren(el("table", head, el("tbody", rows)));
  $("#grid").hidden = $("#grid-saving").hidden = !rows.length;
  showProgress();
}

function showProgress() {
  const cells = grid.rows.flatMap((row) => row.cells);
  $("#grid-progress").textContent = cells.length ? t("cellsFilled", cells.filter(Boolean).length, cells.length) : "";
}

function shown(cell) {
  if (!cell) return "…";
  if (cell.status === "failed") return el("span.notice.bad", said(cell.answer, cell.error?.notice));
  const [cited] = cell.citations;
  const source = cited ?? (cell.related[0] && { ...cell.related[0], quote: cell.related[0].text });
  const isQuoted = cited && !cell.llm_calls && !cited.worked_out;
  const words = isQuoted ? cited.highlight || cited.quote : plainly(cell.answer.replace(/ ?\[\d+\]/g, ""), "");
  const text = cited ? words : el("em", t("notStated"));
  if (!source) return text;
  const where = placeOf(source) || source.heading.split(" > ").at(-1);
  return button(".cell", [el("span", text), where && el("small", cited ? where : t("nearestIs", where))], (event) => openSource(source, event.currentTarget));
}

const save = (format) => api.file("grid", { grid, format }).then((blob) => download(blob, `grid.${format}`), showProblem);

$("#grid-saving").append(...FORMATS.map(([format, name]) => button(".quiet", t("saveAs", name), () => save(format))));
$("#compare form").addEventListener("submit", (event) => fill(event).catch(showProblem));
$("#halt").addEventListener("click", leaveCompare);
