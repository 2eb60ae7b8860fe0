// The answers that an owner has approved.

import * as api from "./api.js";
import { collection } from "./collections.js";
import { $, ask, button, download, el } from "./dom.js";
import { audienceOf, item, rows } from "./forms.js";
import { showProblem } from "./notices.js";
import { isMarkdown, render } from "./rendering.js";
import { teach } from "./teaching.js";
import { t } from "./words.js";

export async function openApproved() {
  const answers = await api.approved(collection());
  const save = async () => download(new Blob([await api.approvedAsQuestions(collection())]), "approved.jsonl");
  const tools = el(
    "div.tools",
    button(".primary", t("addAnswer"), () => teach({ questions: [] }, openApproved).catch(showProblem)),
    answers.length > 0 && button("", t("saveForEval"), () => save().catch(showProblem)),
  );
  $("#approved").replaceChildren(el("p", t("aboutApproved")), tools, rows(answers.map(row), "nothingApproved"));
}

function row(answer) {
  const { id, questions, text, source, heading, restricted_to: audience, approved, is_held: isHeld, is_gone: isGone } = answer;
  const action = (label, work) => button(".quiet", t(label), () => work().catch(showProblem), `${t(label)}: ${questions[0]}`);
  const remove = async () => (await ask(t("confirmWithdraw", questions[0]))) && api.withdraw(collection(), id).then(openApproved);
  const shown = render(text, { verbatim: source && !isMarkdown(source) ? text : "", linked: text });
  return item(
    [
      el("b", questions[0]),
      questions.length > 1 && el("small", t("alsoAskedAs", questions.slice(1).join(" | "))),
      el("small", [source || t("writtenText"), heading, audienceOf(audience), approved].filter(Boolean).join(" · ")),
      isHeld ? el("p.notice", t(isGone ? "heldGone" : "heldChanged")) : el("details", el("summary", t("whatAskersSee")), el("div.closest", shown)),
    ],
    [action("change", () => teach(answer, openApproved)), action("remove", remove)],
  );
}
