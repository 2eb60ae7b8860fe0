// The conversation on screen. The server holds it; this draws it, and again whenever it changes.

import * as api from "./api.js";
import { collection, dropMissingSources, scope, showScope } from "./collections.js";
import { $, announce, download, el } from "./dom.js";
import { showFace, stopSuggesting, suggestion } from "./face.js";
import { forgetOutage, showProblem } from "./notices.js";
import { listThreads } from "./threads.js";
import { Turn } from "./turn.js";
import { t } from "./words.js";

const LONGEST_TITLE = 80;
const LONGEST_QUESTION = 2000;
const LOOK_EVERY_MS = 2000;
const NEAR_THE_END = 60;

const question = $("#question");
const scroller = $("#scroller");
let view = null;

/** What belongs to one visit of one conversation, so that a late reply cannot touch the next. */
function visit(id) {
  view?.leaving.abort();
  $("#save-chat").hidden = true;
  view = { id, leaving: new AbortController(), busy: false, drawn: null, isEmpty: false };
  setBusy(view, false);
  return view;
}

export const leaveChat = () => visit(null);

export async function openChat(id) {
  const opened = visit(id);
  $("#turns").replaceChildren();
  $("#sources").open = false;
  $("#title").textContent = t("newChat");
  if (matchMedia("(pointer: fine)").matches) question.focus();
  await (id ? Promise.all([draw(opened), showFace()]) : welcome(opened));
}

async function welcome(opened) {
  const [face, { total }] = await Promise.all([showFace(), api.documents({ collection: collection(), limit: 1 })]);
  if (opened !== view || opened.busy || $("#turns .turn") || (opened.isEmpty && !total)) return;
  opened.isEmpty = !total;
  const add = Object.assign(el("a.writes", t(total ? "addDocuments" : "dropFirst")), { href: "#library" });
  const offers = el("div.suggestions");
  $("#turns").replaceChildren(el("div.welcome", el("h2", face.name || t("welcome")), el("p", face.welcome || t("promise")), offers, add));
  if (scope.within) return;
  // The server tries each one first, so nothing waits for them.
  const asked = face.starters.length ? Promise.resolve({ questions: face.starters }) : api.topics(collection());
  asked.then(({ questions }) => offers.append(...questions.map(suggestion))).catch(() => {});
}

async function draw(opened) {
  let about, runs, values;
  try {
    // In this order, so that a run which ends meanwhile is not missed.
    about = await api.about(opened.id);
    runs = await api.runs(opened.id);
    values = await api.state(opened.id);
  } catch (error) {
    if (![404, 422].includes(error.status)) throw error;
    return opened === view && showDeleted();
  }
  if (opened !== view || opened.busy) return;
  const asked = values.options ?? about.metadata ?? {};
  const ticked = JSON.parse(localStorage.getItem(`sources ${opened.id}`));
  if (opened.drawn === null) showScope(asked.collection ?? scope.usual, ticked ?? asked.within);
  $("#save-chat").hidden = !values.messages?.length;
  opened.drawn = about.updated_at;
  const run = runs.find(api.isUnfinished);
  const turns = replay(values, run, about.metadata ?? {});
  if (values.status === "needs_approval" && !run) {
    const last = runs.at(-1);
    show(turns.at(-1), { ...values, wasStopped: last?.run_id !== values.run_id && ["interrupted", "error"].includes(last?.status) });
  }
  $("#title").textContent = textOf(values.messages?.[0]) || about.metadata?.title || t("newChat");
  keepingTheEnd(() => $("#turns").replaceChildren(...turns.map((turn) => turn.node)));
  if (run && turns.length) follow(opened, turns.at(-1), (signal) => api.rejoin(opened.id, run.run_id, signal));
}

function showDeleted() {
  visit(null);
  const another = Object.assign(el("a", t("startAnother")), { href: "#" });
  $("#turns").replaceChildren(el("div.welcome", el("p", t("deleted")), another));
  announce(t("deleted"));
  listThreads().catch(showProblem);
}

function textOf(message) {
  const content = message?.content ?? message ?? "";
  return typeof content === "string" ? content : content.map((part) => part.text ?? part).join("");
}

function replay(values, run, metadata) {
  const turns = [];
  const messages = values.messages ?? [];
  for (const message of messages) {
    const kept = message.response_metadata ?? {};
    if (message.type === "human") {
      turns.push(new Turn(textOf(message)));
      turns.at(-1).showNotice(t("stopped"));
    } else if (message.type === "ai") {
      const noted = metadata[`rating ${message.id}`];
      const feedback = noted?.at >= (kept.feedback?.at ?? 0) ? noted : kept.feedback;
      turns.at(-1)?.showAnswer({ status: "chat", answer: textOf(message), ...kept, feedback, related: kept.passages, thread_id: view.id, message_id: message.id });
    }
  }
  // A run that waits in the queue has not put its question in the state yet.
  const queued = textOf((run?.kwargs?.input ?? run?.input)?.messages?.at(-1));
  const isStored = messages.at(-1)?.type === "human" && textOf(messages.at(-1)) === queued;
  if (queued && !isStored) turns.push(new Turn(queued));
  return turns;
}

function show(turn, answer) {
  turn.showAnswer(answer, async (type) => {
    const opened = view;
    if (opened.busy) return;
    question.focus();
    const resume = answer.pending.map(({ id }) => ({ type, id }));
    const wasSent = await follow(opened, turn, (signal) => api.start(opened.id, { command: { resume } }, signal));
    if (!wasSent) show(turn, answer);
  });
}

/** Says why not. The question then stays in its box. */
async function canSend(opened, text) {
  const { length } = [...text];
  if (length > LONGEST_QUESTION) return showProblem({ message: t("tooLong", length, LONGEST_QUESTION) });
  opened.busy = true;
  const wasMissing = await dropMissingSources().catch(() => false); // Sending will name an outage.
  opened.busy = false;
  return !wasMissing && opened === view;
}

async function send(text) {
  const [opened, typed] = [view, question.value];
  if (!text || opened.busy || $("#send").disabled || !(await canSend(opened, text))) return;
  $("#turns .welcome")?.remove();
  $("#turns .reply:has(.buttons)")?.replaceChildren(el("p.hint", t("passedOver")));
  const turn = new Turn(text);
  $("#turns").append(turn.node);
  scroller.scrollTop = scroller.scrollHeight;
  question.value = question.value.replace(typed, ""); // More may have been typed meanwhile.
  stopSuggesting();
  $("#sources").open = false;
  localStorage.removeItem(`sources ${opened.id}`);
  sessionStorage.setItem("question", text); // Until the server has it.
  const context = { collection: collection(), within: scope.within };
  const wasSent = await follow(opened, turn, async () => {
    opened.id ??= await startThread(opened, text, context);
    // No signal yet: leaving the page now must not take the question back.
    const events = await api.start(opened.id, { input: { messages: [{ role: "user", content: text }] }, context });
    sessionStorage.setItem("question", question.value);
    return events;
  });
  if (wasSent) return;
  turn.node.remove();
  question.value ||= text;
}

/** False if the server never took the request. */
async function follow(opened, turn, open) {
  const { signal } = opened.leaving;
  let events, answer;
  setBusy(opened, true);
  showProblem(null);
  keepingTheEnd(() => turn.begin());
  try {
    events = await open(signal);
    for await (const event of events) {
      if (signal.aborted) break;
      answer = event.answer ?? answer;
      keepingTheEnd(() => (event.step ? turn.showStep(event) : "draft" in event && turn.showDraft(event.draft)));
    }
  } catch (error) {
    if (!signal.aborted && error.status !== 404) showProblem(error instanceof api.Refusal ? error : new api.Refusal(t("unreachable"), 0));
  }
  if (signal.aborted) return Boolean(events);
  // A late decision gets the answer of whichever turn is the latest, so the whole is drawn afresh.
  const late = answer?.notices.findLastIndex(({ code }) => code.startsWith("decision_late")) ?? -1;
  if (late >= 0) {
    showProblem({ message: answer.warnings[late], notice: answer.notices[late] });
    answer = null;
  }
  if (answer) {
    const wasAtTheEnd = isAtTheEnd();
    show(turn, answer);
    if (wasAtTheEnd) turn.node.scrollIntoView({ block: "start" });
    announce(turn.spoken());
    $("#save-chat").hidden = false;
    const about = await api.about(opened.id).catch(() => ({}));
    opened.drawn = about.status === "busy" ? "" : about.updated_at;
  } else {
    turn.showNotice(t("stopped"));
    opened.drawn = "";
  }
  setBusy(opened, false);
  if (!answer) look();
  return Boolean(events);
}

async function startThread(opened, title, context) {
  const { thread_id: id } = await api.createThread({ title: [...title].slice(0, LONGEST_TITLE).join(""), ...context });
  if (opened === view) {
    history.replaceState(null, "", `#chat/${id}`);
    $("#title").textContent = title;
  }
  listThreads().catch(showProblem);
  return id;
}

/** Another tab or program may have asked, decided or deleted. */
async function look() {
  const opened = view;
  // A watched folder may be giving up its first documents.
  if (opened?.isEmpty && !opened.id && !document.hidden) await welcome(opened).catch(() => {});
  if (!opened?.id || opened.busy || opened.drawn === null || document.hidden) return;
  const about = await api.about(opened.id).catch((error) => (error.status === 404 ? {} : null));
  if (about) forgetOutage();
  if (about && about.updated_at !== opened.drawn) await draw(opened).catch(showProblem);
}

function setBusy(opened, busy) {
  opened.busy = busy;
  if (opened !== view) return;
  const hadFocus = [$("#send"), $("#stop")].includes(document.activeElement);
  $("#send").hidden = busy;
  $("#stop").hidden = !busy;
  if (hadFocus) question.focus();
}

const isAtTheEnd = () => scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_THE_END;

function keepingTheEnd(change) {
  const wasAtTheEnd = isAtTheEnd();
  change();
  if (wasAtTheEnd) scroller.scrollTop = scroller.scrollHeight;
}

function submit(event) {
  event.preventDefault();
  send(question.value.trim());
}

question.value = sessionStorage.getItem("question") ?? "";
question.addEventListener("input", () => sessionStorage.setItem("question", question.value));
question.addEventListener("keydown", (event) => {
  // Safari ends the composition before this event, and marks it only with key code 229.
  const composing = event.isComposing || event.keyCode === 229;
  if (event.key === "Enter" && !event.shiftKey && !composing) submit(event);
});
$("#composer").addEventListener("submit", submit);
// Stop takes Ask's place, so the second half of a double click lands on it.
$("#stop").addEventListener("click", ({ detail }) => detail < 2 && view.id && api.stop(view.id).catch(showProblem));
$("#save-chat").addEventListener("click", () => api.file(`conversation/${view.id}`).then((blob) => download(blob, "conversation.md"), showProblem));
// The server has the sources of the last question. This keeps any that were ticked since.
addEventListener("sources-chosen", () => view?.id && localStorage.setItem(`sources ${view.id}`, JSON.stringify(scope.within ?? [])));
// A rating changes the thread, and drawing it afresh would take away a comment half typed.
addEventListener("rated", async () => {
  const opened = view;
  if (opened.busy) return;
  opened.drawn = null;
  opened.drawn = (await api.about(opened.id).catch(() => ({}))).updated_at ?? "";
});
addEventListener("suggestion-chosen", (/** @type {CustomEvent} */ { detail }) => send(detail));
setInterval(look, LOOK_EVERY_MS);
addEventListener("focus", () => $("#send").disabled || (look(), listThreads().catch(() => {})));
