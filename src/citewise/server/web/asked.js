// The owner's list of what was asked.

import * as api from "./api.js";
import { collection } from "./collections.js";
import { $, button, el } from "./dom.js";
import { item, rows } from "./forms.js";
import { showProblem } from "./notices.js";
import { teach } from "./teaching.js";
import { t } from "./words.js";

const USUAL_DAYS = 30;
const MOST_SHOWN = 300;

export async function openAsked() {
  const { questions, keep_questions: days } = await api.asked(collection());
  const switchOn = button(".primary", t("startKeeping", USUAL_DAYS), () => api.changeDesk({ keep_questions: USUAL_DAYS }).then(openAsked, showProblem));
  const rest = questions.length - MOST_SHOWN;
  $("#asked").replaceChildren(
    el("p", days ? t("aboutAsked", days) : t("notKeeping")),
    days ? "" : el("div.tools", switchOn),
    days || questions.length ? rows(questions.slice(0, MOST_SHOWN).map(row), "nothingAsked") : "",
    rest > 0 ? el("p.hint", t("notListed", rest)) : "",
  );
}

function row({ id, question, wordings, count, unanswered, disliked, comments, sources, last_asked: day, is_approved: isApproved }) {
  const failures = [unanswered && t("unansweredCount", unanswered), disliked && t("dislikedCount", disliked)].filter(Boolean).join(" · ");
  const answer = async () => {
    const earlier = isApproved && (await api.approved(collection())).find((each) => each.questions.includes(question));
    await teach(earlier || { questions: [question, ...wordings].slice(0, 20) }, openAsked);
  };
  const action = (spec, label, work) => button(spec, t(label), () => work().catch(showProblem), `${t(label)}: ${question}`);
  return item(
    [
      el("b", question),
      el("small", t("askedCount", count, day), failures && [" · ", el("span.reason", failures)], isApproved && [" · ", el("span.badge", t("approvedBadge"))]),
      wordings.length > 0 && el("small", t("alsoAskedAs", wordings.join(" | "))),
      sources.length > 0 && el("small", t("answeredFrom", sources.join("; "))),
      comments.map((comment) => el("q", comment)),
    ],
    [action("", isApproved ? "change" : "answerIt", answer), action(".quiet", "dismiss", () => api.dismiss(id).then(openAsked))],
  );
}
