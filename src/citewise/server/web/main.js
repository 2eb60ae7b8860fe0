// Start-up, and moving between views.

import * as api from "./api.js";
import { askOnly, listThreads, openChat } from "./chat.js";
import { $, ask, el, showProblem } from "./dom.js";
import { refreshLibrary } from "./library.js";
import { closeSource } from "./source.js";
import { language, t, translatePage } from "./words.js";

const root = document.documentElement;
const picker = $("#collection");

async function navigate() {
  const inLibrary = location.hash === "#library";
  $("#library").hidden = !inLibrary;
  $("#chat").hidden = inLibrary;
  $("#to-library").ariaCurrent = inLibrary ? "page" : null;
  showProblem(null);
  showMenu(false);
  closeSource();
  if (inLibrary) $("#title").textContent = t("library");
  const view = inLibrary ? refreshLibrary() : openChat(location.hash.match(/^#chat\/(.+)/)?.[1] ?? null);
  await Promise.all([view, listThreads()]).catch(showProblem);
}

function showMenu(open) {
  document.body.classList.toggle("menu-open", open);
  $("#menu").ariaExpanded = String(open);
}

function chooseCollection(name) {
  if (![...picker.options].some((option) => option.value === name)) picker.append(el("option", name));
  picker.value = name;
  localStorage.setItem("collection", name);
  askOnly(null);
  refreshLibrary();
}

async function signIn() {
  for (let prompt = "key"; ; prompt = "wrongKey") {
    try {
      return await api.me();
    } catch (error) {
      const key = error.status === 401 && (await ask(t(prompt), { type: "password", pattern: "[ -~]+" }));
      if (!key) throw error;
      localStorage.setItem("key", key);
    }
  }
}

async function start() {
  const me = await signIn();
  $("#sign-out").hidden = !me.name;
  document.body.classList.toggle("read-only", !me.can_write);
  const { collections, default: usual } = await api.collections();
  picker.replaceChildren(...[...new Set([usual, ...collections])].map((name) => el("option", name)));
  const remembered = localStorage.getItem("collection");
  if (collections.includes(remembered)) picker.value = remembered;
  await navigate();
  $("#send").disabled = false;
}

root.dataset.theme = localStorage.getItem("theme") ?? "";
translatePage();
addEventListener("hashchange", navigate);
addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  closeSource();
  showMenu(false);
});
picker.addEventListener("change", () => chooseCollection(picker.value));
$("#new").addEventListener("click", () => {
  askOnly(null);
  showMenu(false);
});
$("#menu").addEventListener("click", () => showMenu($("#menu").ariaExpanded !== "true"));
$("main").addEventListener("click", ({ target }) => target === $("#menu") || showMenu(false));
$("#add-collection").addEventListener("click", async () => {
  const name = await ask(t("nameCollection"), { type: "text", pattern: "[\\p{L}\\p{N}_\\-]{1,64}" });
  if (name) chooseCollection(name);
});
$("#language").addEventListener("click", () => {
  localStorage.setItem("language", language === "zh" ? "en" : "zh");
  location.reload();
});
$("#theme").addEventListener("click", () => {
  const now = root.dataset.theme || (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  localStorage.setItem("theme", (root.dataset.theme = now === "dark" ? "light" : "dark"));
});
$("#sign-out").addEventListener("click", () => {
  localStorage.removeItem("key");
  location.replace(".");
});
start().catch(showProblem);
