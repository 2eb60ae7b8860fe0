// The list of past conversations.

import * as api from "./api.js";
import { $, button, confirmLoss, el } from "./dom.js";
import { showProblem } from "./notices.js";
import { t } from "./words.js";

const PER_PAGE = 30;
let shown = PER_PAGE;
let drawn = "";

export async function listThreads() {
  const threads = await api.threads(shown);
  const now = JSON.stringify([threads, location.hash]);
  if (now === drawn) return; // Drawing again would swallow a click that has begun.
  drawn = now;
  const items = threads.map(({ thread_id: id, metadata }) => {
    const title = String(metadata?.title || t("untitled"));
    const link = Object.assign(el("a", title), { href: `#chat/${id}`, title });
    if (location.hash === link.hash) link.ariaCurrent = "page";
    return el("li", link, button(".quiet", "✕", () => forget(link, id, title), t("removeNamed", title)));
  });
  const older = () => ((shown += PER_PAGE), listThreads());
  if (threads.length === shown) items.push(el("li", button(".quiet", t("older"), older)));
  $("#threads").replaceChildren(...items);
}

async function forget(link, id, title) {
  if (!(await confirmLoss(t("confirmDelete", title), t("delete")))) return;
  await api.deleteThread(id).catch((error) => error.status === 404 || showProblem(error));
  $("#new").focus();
  if (location.hash === link.hash) location.hash = "";
  await listThreads();
}
