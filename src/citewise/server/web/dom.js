// Elements are built from nodes and strings, so no text can become markup.

import { t } from "./words.js";

export const $ = (selector) => document.querySelector(selector);

export function el(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

export function button(spec, content, onClick, label) {
  const node = el(`button${spec}`, content);
  node.type = "button";
  node.addEventListener("click", onClick);
  if (label) node.title = node.ariaLabel = label;
  return node;
}

let asking = Promise.resolve();

/** Resolves to what was typed, to true if there is no field, or to null if cancelled. One at a time. */
export const ask = (text, field) => (asking = asking.then(() => showDialog(text, field, null)));

/** The same for a step that cannot be undone. Its button says what it does. */
export const confirmLoss = (text, action) => (asking = asking.then(() => showDialog(text, null, action)));

function showDialog(text, field, action) {
  const dialog = $("#dialog");
  const input = dialog.querySelector("input");
  $("#dialog-text").textContent = text;
  Object.assign(dialog.querySelector("button"), { textContent: action ?? t("ok"), className: action ? "primary danger" : "primary" });
  Object.assign(input, { value: "", hidden: !field, required: Boolean(field) }, field);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    const answer = () => (dialog.returnValue ? !field || input.value.trim() : null);
    dialog.addEventListener("close", () => resolve(answer()), { once: true });
  });
}

export function announce(text) {
  $("#announcer").textContent = text;
}

export function copier(label, text) {
  const node = button(".quiet.copy", label, async () => {
    // Browsers give the clipboard only to local and https pages; elsewhere the text is offered.
    if (!(await navigator.clipboard?.writeText(text).then(() => true, () => false))) return prompt(label, text);
    node.textContent = `${label} ✓`;
    setTimeout(() => (node.textContent = label), 1500);
  });
  return node;
}
export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(el("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
