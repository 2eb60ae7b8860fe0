// The conversation on screen, and the list of past ones.

import * as api from "./api.js";
import { $, ask, button, el, showProblem } from "./dom.js";
import { Turn } from "./turn.js";
import { t } from "./words.js";

const THREADS_PER_PAGE = 30;
const LONGEST_TITLE = 80;

const question = $("#question");
let threadId = null;
let running = null;
let within = null;
let threadsShown = THREADS_PER_PAGE;

export async function openChat(id) {
  running?.abort();
  threadId = id;
  const values = id ? await api.state(id) : {};
  if (threadId !== id) return;
  const turns = replay(values);
  $("#turns").replaceChildren(...(turns.length ? turns.map((turn) => turn.node) : [welcome()]));
  $("#title").textContent = textOf(values.messages?.[0]) || t("newChat");
  if (id) askOnly(values.options?.within);
  scrollDown();
  if (matchMedia("(pointer: fine)").matches) question.focus();
}

export function askOnly(path) {
  within = path ?? null;
  $("#scope").hidden = !within;
  $("#scope span").textContent = within ? t("only", within.split("/").at(-1)) : "";
}

export async function listThreads() {
  const threads = await api.threads(threadsShown);
  const items = threads.map(({ thread_id: id, metadata }) => {
    const title = String(metadata?.title || t("untitled"));
    const link = Object.assign(el("a", title), { href: `#chat/${id}`, title });
    if (location.hash === link.hash) link.ariaCurrent = "page";
    return el("li", link, button(".quiet", "✕", () => forget(id, title), t("removeNamed", title)));
  });
  const older = () => ((threadsShown += THREADS_PER_PAGE), listThreads());
  if (threads.length === threadsShown) items.push(el("li", button(".quiet", t("older"), older)));
  $("#threads").replaceChildren(...items);
}

async function forget(id, title) {
  if (!(await ask(t("confirmDelete", title)))) return;
  await api.deleteThread(id).catch(showProblem);
  if (id === threadId) location.hash = "";
  await listThreads();
}

function welcome() {
  const add = Object.assign(el("a", t("addDocuments")), { href: "#library" });
  return el("div.welcome", el("h2", t("welcome")), el("p", t("promise")), add);
}

function textOf(message) {
  const content = message?.content ?? "";
  return typeof content === "string" ? content : content.map((part) => part.text ?? part).join("");
}

function replay(values) {
  const turns = [];
  for (const message of values.messages ?? []) {
    if (message.type === "human") {
      turns.push(new Turn(textOf(message)));
      turns.at(-1).showNotice(t("stopped"));
    } else if (message.type === "ai") {
      turns.at(-1)?.showAnswer({ status: "chat", ...message.response_metadata, answer: textOf(message) });
    }
  }
  if (values.status === "needs_approval") show(turns.at(-1), values);
  return turns;
}

function show(turn, answer) {
  turn.showAnswer(answer, (decision) => running || follow(turn, { command: { resume: decision } }));
}

async function submit(event) {
  event.preventDefault();
  const text = question.value.trim();
  if (!text || running || $("#send").disabled) return;
  question.value = "";
  $("#turns .welcome")?.remove();
  for (const stale of document.querySelectorAll("#turns .buttons")) stale.remove();
  const turn = new Turn(text);
  $("#turns").append(turn.node);
  const context = { collection: $("#collection").value, within };
  const sent = await follow(turn, { input: { messages: [{ role: "user", content: text }] }, context }, text);
  if (!sent && !question.value) question.value = text;
}

/** False if the turn failed on its way, so that the question can be given back. */
async function follow(turn, request, title) {
  const controller = new AbortController();
  setRunning(controller);
  turn.begin();
  scrollDown();
  let answer = null;
  try {
    threadId ??= await startThread(title);
    for await (const event of api.run(threadId, request, controller.signal)) {
      if (event.answer) answer = event.answer;
      else if (event.step) turn.showStep(event);
      else if ("draft" in event) turn.showDraft(event.draft);
      scrollDown();
    }
    if (answer) show(turn, answer);
    else turn.showNotice(t("brokeOff"), true);
  } catch (error) {
    if (controller.signal.aborted) turn.showNotice(t("stopped"));
    else turn.showNotice(error instanceof api.Refusal ? error.message : t("unreachable"), true);
  }
  if (running === controller) setRunning(null);
  turn.node.scrollIntoView({ block: "nearest" });
  return Boolean(answer) || controller.signal.aborted;
}

async function startThread(title) {
  const { thread_id: id } = await api.createThread([...title].slice(0, LONGEST_TITLE).join(""));
  history.replaceState(null, "", `#chat/${id}`);
  $("#title").textContent = title;
  listThreads().catch(showProblem);
  return id;
}

function setRunning(controller) {
  running = controller;
  const hadFocus = [$("#send"), $("#stop")].includes(document.activeElement);
  $("#send").hidden = Boolean(running);
  $("#stop").hidden = !running;
  if (hadFocus) question.focus();
}

function scrollDown() {
  $("#scroller").scrollTop = $("#scroller").scrollHeight;
}

$("#composer").addEventListener("submit", submit);
$("#stop").addEventListener("click", () => running?.abort());
$("#scope button").addEventListener("click", () => askOnly(null));
question.addEventListener("keydown", (event) => {
  // Safari ends the composition before this event, and marks it only with key code 229.
  const composing = event.isComposing || event.keyCode === 229;
  if (event.key === "Enter" && !event.shiftKey && !composing) submit(event);
});
