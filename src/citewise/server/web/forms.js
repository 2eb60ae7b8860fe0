// The parts that an owner's views are built from.

import * as api from "./api.js";
import { $, button, copier, el } from "./dom.js";
import { said } from "./notices.js";
import { t } from "./words.js";

export const input = (properties) => Object.assign(el("input"), { autocomplete: "off", ...properties });
export const area = (properties) => Object.assign(el("textarea"), { rows: 3, ...properties });
export const field = (label, control, hint) => el("label", el("span", t(label)), control, hint && el("small", hint));
export const choice = (control, ...words) => el("label.choice", control, el("span", words));
export const linesOf = (control) => control.value.split("\n").map((line) => line.trim()).filter(Boolean);
export const item = (lines, actions) => el("li", el("div.lines", lines), el("div.buttons", actions));
export const rows = (items, otherwise) => el("ul.rows", items.length ? items : el("li.hint", t(otherwise)));

/** Each list is of groups, and a reader must be in one of each. */
export const audienceOf = (lists) => (lists.length ? t("onlyFor", lists.map((groups) => groups.join(t("or"))).join(t("andAlso"))) : t("forEveryone"));

/** An address on this machine's loopback is of no use to anyone else. */
export const localOnly = (address) => /^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(address).hostname) && el("p.notice", t("localAddress"));

export const knownGroups = async () => (await api.people()).flatMap((each) => [...each.groups, ...each.provider_groups]);

/** A tick box for each group that is known, and a line for new ones. */
export function groupPicker(known, chosen = []) {
  const boxes = [...new Set([...known, ...chosen])].sort().map((value) => input({ type: "checkbox", value, checked: chosen.includes(value) }));
  const others = input({ placeholder: t("newGroups"), ariaLabel: t("newGroups") });
  const node = el("fieldset", el("legend", t("groups")), el("div.choices", boxes.map((box) => choice(box, box.value))), others);
  const groups = () => [...boxes.filter((box) => box.checked).map((box) => box.value), ...others.value.split(/[,，、]/)].map((name) => name.trim()).filter(Boolean);
  return { node, groups };
}

/** What goes wrong in `onSubmit` is shown in the form, which keeps all that was typed. */
export function form(children, label, onSubmit, ...otherButtons) {
  const news = Object.assign(el("div"), { role: "alert" });
  const submit = el("button.primary", t(label));
  const node = el("form", children, el("footer", news, el("div.buttons", submit, otherButtons)));
  let lastChanged = null;
  node.addEventListener("input", ({ target }) => (lastChanged = target));
  node.addEventListener("submit", async (event) => {
    event.preventDefault();
    submit.disabled = true;
    news.replaceChildren();
    try {
      if (await onSubmit()) news.replaceChildren(el("p.hint", t("saved")));
    } catch (error) {
      news.replaceChildren(el("p.notice.bad", said(error.message, error.notice)));
      lastChanged?.scrollIntoView({ block: "center" }); // The message may have covered it.
    }
    submit.disabled = false;
  });
  return node;
}

function showInDialog(title, ...content) {
  const dialog = $("#editor");
  dialog.replaceChildren(Object.assign(el("h2", title), { id: "editor-title" }), ...content);
  if (!dialog.open) dialog.showModal();
  dialog.querySelector("input, textarea, button")?.focus();
}

export const closeDialog = () => $("#editor").close();

export function edit(title, children, label, onSubmit) {
  showInDialog(title, form(children, label, onSubmit, button("", t("cancel"), closeDialog)));
}

/** Each secret is its label, its text and any note. Resolves when the dialog is closed. */
export function showSecrets(title, secrets) {
  const shown = secrets.map(([label, text, note]) => el("div.secret", el("p", label), el("code", text), copier(t("copy"), text), note));
  showInDialog(title, ...shown, el("div.buttons", button(".primary", t("done"), closeDialog)));
  return new Promise((resolve) => $("#editor").addEventListener("close", resolve, { once: true }));
}
