// Rate an answer, with a comment if the reader has one.

import * as api from "./api.js";
import { announce, button, el } from "./dom.js";
import { showProblem } from "./notices.js";
import { t } from "./words.js";

export function rating({ thread_id: thread, message_id, run_id, feedback }) {
  let helpful = feedback?.helpful;
  const comment = Object.assign(el("input"), { value: feedback?.comment ?? "", maxLength: 2000, placeholder: t("addComment"), ariaLabel: t("addComment") });
  const submit = el("button.quiet", t("saveComment"));
  const choices = [true, false].map((choice) => button(".quiet", t(choice ? "helpful" : "unhelpful"), () => save(choice)));
  const form = el("form.rating", choices, comment, submit);

  function show() {
    choices.forEach((node, index) => (node.ariaPressed = String(helpful === !index)));
    comment.hidden = submit.hidden = helpful === undefined;
  }

  async function save(choice) {
    try {
      await api.rate(thread, { helpful: choice, comment: comment.value, message_id, run_id });
    } catch (error) {
      return showProblem(error);
    }
    helpful = choice;
    submit.textContent = `${t("saveComment")}${comment.value && " ✓"}`;
    announce(t("rated"));
    show();
    form.scrollIntoView({ block: "nearest" });
    dispatchEvent(new Event("rated"));
  }

  comment.addEventListener("input", () => (submit.textContent = t("saveComment")));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    save(helpful);
  });
  show();
  return form;
}
