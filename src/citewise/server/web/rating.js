// Rate an answer, with a comment if the reader has one. Pressing the same button again withdraws it.

import * as api from "./api.js";
import { announce, button, el } from "./dom.js";
import { said } from "./notices.js";
import { t } from "./words.js";

const LONGEST_COMMENT = 2000;

export function rating({ thread_id: thread, message_id, run_id, feedback }) {
  let helpful = feedback?.helpful ?? null;
  let saving = Promise.resolve();
  const comment = Object.assign(el("input"), { value: feedback?.comment ?? "", placeholder: t("addComment"), ariaLabel: t("addComment") });
  const submit = el("button.quiet", t("saveComment"));
  const problem = Object.assign(el("small.reason"), { role: "alert" });
  const choices = [true, false].map((choice) => button(".quiet", t(choice ? "helpful" : "unhelpful"), ({ detail }) => detail < 2 && inTurn(() => (helpful === choice ? null : choice))));
  const form = el("form.rating", choices, comment, submit, problem);

  /** Quick presses are saved in their order, each from where the last one left it. */
  const inTurn = (choose) => (saving = saving.then(() => save(choose())).catch((error) => problem.replaceChildren(said(error.message, error.notice))));

  function show() {
    choices.forEach((node, index) => (node.ariaPressed = String(helpful === !index)));
    comment.hidden = submit.hidden = helpful === null;
  }

  async function save(choice) {
    if (choice === null) comment.value = "";
    const { length } = [...comment.value];
    if (length > LONGEST_COMMENT) throw new Error(t("tooLong", length, LONGEST_COMMENT));
    await api.rate(thread, { helpful: choice, comment: comment.value, message_id, run_id });
    helpful = choice;
    problem.replaceChildren();
    submit.textContent = `${t("saveComment")}${comment.value && " ✓"}`;
    announce(t(choice === null ? "ratingWithdrawn" : "rated"));
    show();
    form.scrollIntoView({ block: "nearest" });
    dispatchEvent(new Event("rated"));
  }

  comment.addEventListener("input", () => (submit.textContent = t("saveComment")));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    inTurn(() => helpful);
  });
  show();
  return form;
}
