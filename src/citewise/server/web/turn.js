// One question and what became of it.

import * as api from "./api.js";
import { chart } from "./chart.js";
import { button, copier, download, el } from "./dom.js";
import { suggestion } from "./face.js";
import { figuresOf } from "./figures.js";
import { me } from "./identity.js";
import { isMarkdown, plainly, render } from "./rendering.js";
import { offerOfAModel } from "./model.js";
import { said, showProblem } from "./notices.js";
import { rating } from "./rating.js";
import { openSource } from "./source.js";
import { language, placeOf, t } from "./words.js";

const isReader = () => me.role === "reader";

export class Turn {
  constructor(question) {
    this.question = question;
    this.summary = el("summary", t("working"));
    this.list = el("ol");
    this.steps = Object.assign(el("details.steps", this.summary, this.list), { hidden: true });
    this.body = el("div.reply");
    this.node = el("article.turn", el("p.asked", question), this.steps, this.body);
  }

  begin() {
    this.summary.textContent = t("working");
    Object.assign(this.steps, { hidden: false, open: !isReader() });
    this.node.ariaBusy = "true";
    this.body.replaceChildren();
  }

  showStep(step) {
    this.list.append(el("li", el("b", t(step.step)), el("span", describe(step))));
  }

  showDraft(text) {
    this.body.replaceChildren(el("div.draft", el("small", t("draft")), render(text)));
  }

  spoken() {
    return (this.body.querySelector(".answer") ?? this.body).innerText;
  }

  showNotice(text, bad) {
    this.end(null);
    this.body.replaceChildren(el(bad ? "p.notice.bad" : "p.hint", text));
  }

  showAnswer(answer, decide) {
    const { status, citations = [], related = [], suggestions = [], warnings = [], notices = [], pending = [] } = answer;
    if (status === "failed") return this.showNotice(said(answer.answer, answer.error?.notice), true);
    this.end(answer.retrieval_score);
    const marker = (n) => {
      const cited = citations.find((citation) => citation.n === n);
      return cited && opener(".marker", String(n), cited, t("openSource", n, cited.source));
    };
    // "I don't know" may end with what was searched for, and the names of the sections that follow.
    const paragraphs = answer.answer.split("\n\n");
    const [searched] = status === "unknown" && related.length && paragraphs.length > 2 ? paragraphs.splice(-2) : [];
    let text = paragraphs.join("\n\n");
    if (pending.length) text = t(answer.wasStopped ? "stoppedTool" : "needsApproval");
    const verbatim = citations.map((cited) => verbatimOf(cited, `${cited.header}\n${cited.quote}`)).join("\n");
    const linked = citations.map((cited) => cited.quote).join("\n");
    this.body.replaceChildren(
      el(
        "div",
        answer.approved && el("p.badge", t("approvedBadge")),
        el(`div.answer.${status}`, render(text, { marker, verbatim, linked }), searched && !isReader() && el("p.hint", searched)),
        citations.map((cited) => [cited.chart && chart(cited.chart), figuresOf(cited)]),
        warnings.map((warning, at) => el("p.notice", said(warning, notices[at]))),
        citations.length > 0 && el("div.cards", citations.map((cited) => card(cited.n, cited, text))),
        suggestions.length > 0 && [el("p.heading", t("didYouMean")), el("div.suggestions", suggestions.map(suggestion))],
        related.length > 0 && el("p.heading", t(status === "unknown" ? "nearest" : "related")),
        related.map((each, index) => section(each, status === "unknown" && index < 2)),
        offerOfAModel(answer),
        el("div.actions", citations.length > 0 && saving(answer, this.question), answer.thread_id && ["answered", "unknown"].includes(status) && rating(answer)),
        pending.map((call) => [el("pre.call", `${call.tool} ${JSON.stringify(call.args, null, 2)}`), el("p.hint", said(call.reason, { code: call.code, values: [], further: [] }))]),
        pending.length > 0 &&
          el(
            "div.buttons",
            !answer.wasStopped && button(".primary", t("approve"), () => decide("approve")),
            button("", t(answer.wasStopped ? "settle" : "reject"), () => decide("reject")),
          ),
      ),
    );
  }

  end(score) {
    const count = this.list.children.length;
    Object.assign(this.steps, { open: false, hidden: !count || score === null });
    this.summary.textContent = isReader() ? t("howFound") : score ? t("steps", count, score.toFixed(2)) : t("stepsOnly", count);
    this.node.ariaBusy = "false";
  }
}

/** The graph words its steps in English, and sends the figures of the usual ones beside. */
function describe({ detail, facts }) {
  facts ??= {};
  if (facts.searched) return t("found", facts.new, facts.searched.join("”, “"));
  if (facts.verdict) return t(facts.verdict, facts.score.toFixed(2));
  if (facts.checked) return t("supported", facts.supported, facts.checked);
  return language === "en" ? detail : (facts.names ?? []).join("，");
}

function saving(answer, question) {
  const ofTable = answer.citations.some((cited) => cited.worked_out) && savingTable(answer.citations);
  const menu = el("div.menu", savingAnswer(answer, question), ofTable);
  const files = el("details", el("summary", t("saveFile")), menu);
  files.addEventListener("toggle", () => files.open && menu.scrollIntoView({ block: "nearest" }));
  return el("div.saving", copier(t("copyAnswer"), withSources(answer.answer, answer.citations)), files);
}

function savingAnswer({ status, answer, citations, notices }, question) {
  const json = { status, answer, citations, notices, original_query: question };
  const name = question.replace(/[^\p{L}\p{N}]+/gu, " ").slice(0, 50).trim() || "answer";
  const save = (format) => () => api.file("answer", { answer: json, format }).then((blob) => download(blob, `${name}.${format}`), showProblem);
  return [["docx", "Word"], ["html", "HTML"], ["md", "Markdown"]].map(([format, name]) => button(".quiet", t("saveAs", name), save(format)));
}

function savingTable(citations) {
  const save = (rows, format) => () =>
    api.file("table", { citations, rows, format }).then((blob) => download(blob, `${rows ? "rows" : "result"}.${format}`), showProblem);
  const kinds = [["csv", "CSV"], ["xlsx", "Excel"]];
  return el("div.of-table", [false, true].map((rows) => kinds.map(([format, name]) => button(".quiet", t(rows ? "saveRows" : "saveResult", name), save(rows, format)))));
}

const verbatimOf = ({ source, kind, worked_out: workedOut }, text) => (isMarkdown(source) || kind === "approved" || workedOut?.sql ? "" : text);

function withSources(text, citations) {
  const sources = citations.map((cited) => `[${cited.n}] ${[cited.url ?? cited.source, placeOf(cited), cited.heading !== cited.sheet && cited.heading].filter(Boolean).join(" · ")}`);
  return [text, "", ...sources].join("\n");
}

function opener(spec, content, cited, label) {
  return button(spec, content, (event) => openSource(cited, event.currentTarget), label);
}

/** A related section: its text unfolds in place, and its card opens the document. */
function section(passage, isOpen) {
  const name = passage.heading.split(" > ").at(-1) || passage.source;
  const text = render(passage.text, { verbatim: verbatimOf(passage, passage.text), linked: passage.text });
  const source = card("→", { ...passage, quote: passage.text }, passage.text);
  return Object.assign(el("details.related", el("summary", name, name !== passage.source && el("small", passage.source)), el("div.closest", text, source)), { open: isOpen });
}

const letters = (text) => text.replace(/[^\p{L}\p{N}]/gu, "");

/** It repeats no words that are already `shown`. */
function card(label, cited, shown) {
  const words = cited.highlight || cited.quote;
  const place = [placeOf(cited) || cited.heading, cited.date].filter(Boolean).join(" · ");
  const lines = [el("b", cited.source), place && el("small", place), !cited.rows?.length && !letters(shown).includes(letters(words)) && el("q", plainly(words, verbatimOf(cited, words)))];
  return opener(".card", [el("span.marker", String(label)), el("span.lines", lines)], cited);
}
