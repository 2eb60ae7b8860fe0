// The grid: each question, put to each document. It is kept in this tab, so a reload goes on with it.

import * as api from "./api.js";
import { collection, tickBoxes } from "./collections.js";
import { $, button, confirmLoss, download, el } from "./dom.js";
import { plainly } from "./rendering.js";
import { said, showProblem } from "./notices.js";
import { openSource } from "./source.js";
import { placeOf, t } from "./words.js";

const LONGEST_OPTION = 80;
const FORMATS = [["csv", "CSV"], ["xlsx", "Excel"], ["md", "Markdown"]];

let ticked = new Set();
let grid = null;
let filling = null;

const place = (what) => `${what} ${collection()}`;
const kept = (what) => JSON.parse(sessionStorage.getItem(place(what)));
const keepForm = () => keep("form", { text: $("#questions").value, ticked: [...ticked] });
const listDocuments = () => tickBoxes($("#compare details div"), ticked, keepForm);

export async function openCompare() {
  grid = kept("grid") ?? { questions: [], rows: [] };
  ticked = new Set(kept("form")?.ticked);
  $("#questions").value = kept("form")?.text ?? "";
  draw();
  await Promise.all([listDocuments(), kept("filling") && whileFilling(askEach)]);
}

export function leaveCompare() {
  filling?.abort();
  filling = null;
  setFilling(false);
}

function stop() {
  keep("filling", false);
  leaveCompare();
  showProgress();
}

async function whileFilling(work) {
  const { signal } = (filling = new AbortController());
  setFilling(true);
  try {
    await work(signal);
  } catch (error) {
    // A reload breaks the request too, and the grid is then to go on.
    if (!signal.aborted && error.status === 0) return leaveCompare(), showProblem(error);
    if (!signal.aborted) showProblem(error);
  }
  if (!signal.aborted) stop();
}

async function fill(signal) {
  showProblem(null);
  const questions = [...new Set($("#questions").value.split("\n").map((line) => line.trim()).filter(Boolean))];
  if (!questions.length) throw new Error(t("typeAQuestion"));
  if (await listDocuments()) return;
  const next = await api.grid({ collection: collection(), questions, within: [...ticked], earlier: grid }, signal);
  const lost = checkedIn(grid) - checkedIn(next);
  if (lost > 0 && !(await confirmLoss(t("confirmLoseChecks", lost), t("discardChecks")))) return;
  grid = next;
  keep("grid", grid);
  keep("filling", true);
  draw();
  await askEach(signal);
}

const checkedIn = ({ rows }) => rows.flatMap((row) => row.checked).length;

async function askEach(signal) {
  showProgress();
  for (const row of grid.rows) {
    for (const [column, question] of grid.questions.entries()) {
      if (row.cells[column]) continue;
      row.cells[column] = await api.cell({ collection: collection(), question, document: row.document }, signal);
      keep("grid", grid);
      redraw(row, column);
      showProgress();
    }
  }
}

function keep(what, value) {
  try {
    sessionStorage.setItem(place(what), JSON.stringify(value));
  } catch {
    showProblem({ message: t("gridNotKept") });
  }
}

function setFilling(isOn) {
  const hadFocus = [$("#fill"), $("#halt")].includes(document.activeElement);
  $("#fill").hidden = isOn;
  $("#halt").hidden = !isOn;
  if (hadFocus) $(isOn ? "#halt" : "#fill").focus();
}

/** A path wraps after its slashes, before it would in the middle of a name. */
const breakable = (path) => path.split(/(?<=\/)/).map((part) => [part, el("wbr")]);

function draw() {
  const head = el("thead", el("tr", [t("document"), ...grid.questions].map((text) => Object.assign(el("th", text), { scope: "col" }))));
  const rows = grid.rows.map((row) => el("tr", Object.assign(el("th", breakable(row.source)), { scope: "row" }), row.cells.map((_, column) => el("td", shown(row, column)))));
  $("#grid").replaceChildren(el("table", head, el("tbody", rows)));
  $("#grid").hidden = $("#grid-saving").hidden = !rows.length;
  showProgress();
}

function showProgress() {
  const cells = grid.rows.flatMap((row) => row.cells);
  const done = cells.filter(Boolean);
  const counts = t("cellsFilled", done.length, cells.length, done.filter((cell) => cell.citations.length).length);
  $("#grid-progress").textContent = cells.length ? `${counts} ${done.length < cells.length && !filling ? t("gridStopped") : ""}` : "";
}

function shown(row, column) {
  const cell = row.cells[column];
  if (!cell) return "…";
  if (cell.status === "failed") return el("span.notice.bad", said(cell.answer, cell.error?.notice));
  const [cited] = cell.citations;
  const source = cited ?? (cell.related[0] && asCitation(cell.related[0]));
  const text = cited ? cell.text : el("em", t("notFound"));
  const where = source && whereOf(source);
  const opener = source ? button(".cell", [el("span", text), where && el("small", cited ? where : t("nearestIs", where))], (event) => openBeside(source, event.currentTarget)) : text;
  return el("div", opener, cell.is_provisional && el("small.reason", t("provisional")), reviewing(row, column));
}

/** The pane narrows the grid, which could push the cell out of view. */
function openBeside(source, cell) {
  openSource(source, cell);
  cell.scrollIntoView({ block: "nearest", inline: "nearest" });
}

const asCitation = (passage) => ({ ...passage, n: 1, quote: passage.text });
const whereOf = (source) => [source.heading !== source.sheet && source.heading.split(" > ").at(-1), placeOf(source)].filter(Boolean).join(" · ");

/** A person can mark the cell as checked. Choosing another passage for it does that too. */
function reviewing(row, column) {
  const cell = row.cells[column];
  const change = (apply, control) => () => {
    apply();
    keep("grid", grid);
    redraw(row, column).querySelector(control).focus();
  };
  const options = cell.related.map((each) => new Option(`${whereOf(each)}: ${plainly(each.text, "").slice(0, LONGEST_OPTION)}`));
  const others = Object.assign(el("select", new Option(t("otherPassage")), options, new Option(t("notFound"))), { ariaLabel: t("otherPassage") });
  const choose = () => {
    const chosen = cell.related[others.selectedIndex - 1];
    const former = cell.citations.slice(0, 1).map((each) => ({ ...each, text: each.quote, score: 0 }));
    const related = [...former, ...cell.related.filter((each) => each !== chosen)];
    const text = chosen?.text ?? "";
    row.cells[column] = { status: chosen ? "answered" : "unknown", answer: text, text, citations: chosen ? [asCitation(chosen)] : [], related };
    row.checked = [...new Set([...row.checked, column])];
  };
  others.addEventListener("change", change(choose, "select"));
  const box = Object.assign(el("input"), { type: "checkbox", checked: row.checked.includes(column) });
  const tick = () => (row.checked = [...row.checked.filter((each) => each !== column), ...(box.checked ? [column] : [])]);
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
$("#questions").addEventListener("input", keepForm);
$("#compare form").addEventListener("submit", (event) => (event.preventDefault(), filling || whileFilling(fill)));
// Stop takes the other button's place, so the second half of a double click lands on it.
$("#halt").addEventListener("click", ({ detail }) => detail < 2 && stop());
