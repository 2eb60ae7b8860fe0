// Elements are built from nodes and strings, never from HTML, so no text can become markup.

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

/** Resolves to what was typed, or to true if there is no field, or to null if cancelled. */
export function ask(text, field) {
  const dialog = $("#dialog");
  const input = dialog.querySelector("input");
  $("#dialog-text").textContent = text;
  Object.assign(input, { value: "", hidden: !field, required: Boolean(field) }, field);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    const answer = () => (dialog.returnValue ? !field || input.value.trim() : null);
    dialog.addEventListener("close", () => resolve(answer()), { once: true });
  });
}

export function showProblem(error) {
  $("#problem").textContent = error?.message ?? "";
  $("#problem").hidden = !error;
}
