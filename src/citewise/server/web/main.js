// Start-up, and moving between views.

import { me } from "./identity.js";
import { openAccess } from "./access.js";
import * as api from "./api.js";
import { openApproved } from "./approved.js";
import { openAsked } from "./asked.js";
import { leaveChat, openChat } from "./chat.js";
import { collection, listCollections, showScope } from "./collections.js";
import { leaveCompare, openCompare } from "./compare.js";
import { openDesk } from "./desk.js";
import { $, announce, ask, confirmLoss } from "./dom.js";
import { showFace } from "./face.js";
import { refreshLibrary } from "./library.js";
import { loadModel, openModel } from "./model.js";
import { showProblem } from "./notices.js";
import { openPeople } from "./people.js";
import { arrive } from "./sign-in.js";
import { closeSource } from "./source.js";
import { listThreads } from "./threads.js";
import "./uploads.js";
import { language, t, translatePage } from "./words.js";

const VIEWS = { library: refreshLibrary, compare: openCompare, asked: openAsked, approved: openApproved, people: openPeople, access: openAccess, desk: openDesk, model: openModel };

const root = document.documentElement;

async function navigate() {
  showMenu(false);
  if (!(await arrive())) await showView();
}

async function showView() {
  const name = Object.keys(VIEWS).find((each) => location.hash === `#${each}`);
  for (const each of Object.keys(VIEWS)) {
    $(`#${each}`).hidden = each !== name;
    $(`#to-${each}`).ariaCurrent = each === name ? "page" : null;
  }
  $("#chat").hidden = Boolean(name);
  leaveCompare();
  showProblem(null);
  announce("");
  closeSource();
  $("#editor").close();
  if (name) {
    leaveChat();
    $("#title").textContent = t(name);
  }
  const view = name ? VIEWS[name]() : openChat(location.hash.match(/^#chat\/(.+)/)?.[1] ?? null);
  await Promise.all([view, listThreads(), name && showFace()]).catch(showProblem);
}

function showMenu(open) {
  if (open === document.body.classList.contains("menu-open")) return;
  document.body.classList.toggle("menu-open", open);
  $("#menu").ariaExpanded = String(open);
  $("main").inert = open;
  $(open ? "#new" : "#menu").focus();
}

/** A conversation keeps its collection, so choosing another begins a new one. */
function chooseCollection(name) {
  localStorage.setItem("collection", name);
  showScope(name, null);
  if (location.hash.startsWith("#chat/")) location.hash = "";
  else navigate();
}

async function start() {
  if (await arrive()) return;
  Object.assign(me, await api.me());
  $("#sign-out").hidden = !me.name;
  $("#who").textContent = me.name.split(":")[0];
  document.body.classList.toggle("read-only", !me.can_write);
  document.body.classList.toggle("owner", me.is_owner);
  await Promise.all([listCollections(), me.is_owner && loadModel()]);
  await showView(); // The menu may have been opened meanwhile, and stays so.
  $("#send").disabled = false;
}

root.dataset.theme = localStorage.getItem("theme") ?? "";
translatePage();
addEventListener("hashchange", navigate);
addEventListener("keydown", ({ key }) => {
  if (key !== "Escape" || $("dialog[open]")) return;
  closeSource();
  showMenu(false);
});
addEventListener("resize", () => $("#menu").checkVisibility() || showMenu(false));
document.body.addEventListener("click", ({ target }) => target === document.body && showMenu(false));
$("#collection").addEventListener("change", () => chooseCollection(collection()));
$("#new").addEventListener("click", () => {
  showScope(collection(), null);
  if (!location.hash) navigate();
});
$("#menu").addEventListener("click", () => showMenu(true));
$("#add-collection").addEventListener("click", async () => {
  const name = await ask(t("nameCollection"), { type: "text", pattern: "[\\p{L}\\p{N}_\\-]{1,64}" });
  if (name) await api.addCollection(name).then(() => chooseCollection(name), showProblem);
});
$("#delete-collection").addEventListener("click", async () => {
  if (!(await confirmLoss(t("confirmDeleteCollection", collection()), t("delete")))) return;
  await api.deleteCollection(collection()).then(listCollections).then(navigate, showProblem);
  $("#collection").focus();
});
$("#language").addEventListener("click", () => {
  localStorage.setItem("language", language === "zh" ? "en" : "zh");
  location.reload();
});
$("#theme").addEventListener("click", () => {
  const now = root.dataset.theme || (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  localStorage.setItem("theme", (root.dataset.theme = now === "dark" ? "light" : "dark"));
});
start().catch(showProblem);
