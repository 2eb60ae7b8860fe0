// The form in which an owner picks a section, or writes a text, as a question's answer.

import * as api from "./api.js";
import { collection } from "./collections.js";
import { button, el } from "./dom.js";
import { area, audienceOf, choice, closeDialog, edit, field, groupPicker, input, knownGroups, linesOf } from "./forms.js";
import { said } from "./notices.js";
import { isMarkdown, plainly } from "./rendering.js";
import { t } from "./words.js";

const radio = (name, value, checked) => input({ type: "radio", name, value, checked, required: true });

/** `answer` is one that is approved already, or only has `questions`. */
export async function teach(answer, onSaved) {
  const isWritten = Boolean(answer.id) && !answer.source;
  const questions = area({ required: true, value: answer.questions.join("\n") });
  const kinds = [answer.source && !answer.is_held && "keep", "section", "text"].filter(Boolean);
  const kind = kinds.map((each) => radio("kind", each, each === (isWritten ? "text" : kinds[0])));
  const text = area({ required: true, rows: 6, value: isWritten ? answer.text : "" });
  const sections = sectionPicker(() => (answer.is_held && answer.heading) || linesOf(questions)[0]);
  const audience = audiencePicker(await knownGroups(), answer);
  const written = el("fieldset.plain", field("writtenText", text, t("markdownHint")), audience.node);
  const chosen = () => kind.find((each) => each.checked).value;

  function showKind() {
    sections.node.hidden = sections.node.disabled = chosen() !== "section";
    written.hidden = written.disabled = chosen() !== "text";
    if (chosen() === "section") sections.searchOnce();
  }

  async function save() {
    const kept = { groups: isWritten ? [] : (answer.groups ?? []) };
    const own = { keep: () => kept, section: () => ({ ...kept, ...sections.chosen() }), text: () => ({ text: text.value, groups: audience.groups() }) };
    // The form shows who will see it, so opening one that was restricted is the owner's choice.
    await api.teach(collection(), { questions: linesOf(questions), for_everyone: true, ...own[chosen()]() }, answer.id);
    await onSaved();
    closeDialog();
  }

  const kindField = el("fieldset", el("legend", t("theAnswer")), el("div.choices", kind.map((each) => choice(each, t(`kind ${each.value}`)))));
  kindField.addEventListener("change", showKind);
  showKind();
  const former = answer.is_held && el("p.notice", t("formerSection", [answer.source, answer.heading].filter(Boolean).join(" · ")));
  edit(t(answer.id ? "changeAnswer" : "addAnswer"), [field("wordings", questions, t("wordingsHint")), former, kindField, sections.node, written], "approveIt", save);
}

/** A new text has no audience until the owner chooses one. */
function audiencePicker(known, { id, source, groups = [] }) {
  const wasChosen = Boolean(id) && !source;
  const [everyone, some] = [radio("audience", "everyone", wasChosen && !groups.length), radio("audience", "some", wasChosen && groups.length > 0)];
  const picker = groupPicker(known, groups);
  const node = el("fieldset", el("legend", t("audience")), el("div.choices", choice(everyone, t("forEveryone")), choice(some, t("someGroups"))), picker.node);
  picker.node.hidden = !some.checked;
  node.addEventListener("change", () => (picker.node.hidden = !some.checked));
  return {
    node,
    groups() {
      if (some.checked && !picker.groups().length) throw new Error(t("chooseAGroup"));
      return some.checked ? picker.groups() : [];
    },
  };
}

function sectionPicker(question) {
  const words = input({ type: "search", ariaLabel: t("searchSections"), placeholder: t("searchSections") });
  const list = el("div.found");
  let found = null;

  async function search() {
    words.value ||= question() ?? "";
    if (!words.value.trim()) return;
    list.replaceChildren(el("p.hint", t("working")));
    try {
      found = (await api.search(collection(), words.value)).passages;
      const audiences = await audiencesOf(found);
      list.replaceChildren(...(found.length ? found.map((each, at) => offer(each, at, audiences.get(each.document))) : [el("p.hint", t("notFound"))]));
    } catch (error) {
      list.replaceChildren(el("p.notice.bad", said(error.message, error.notice)));
    }
  }

  words.addEventListener("keydown", (event) => event.key === "Enter" && (event.preventDefault(), search()));
  return {
    node: el("fieldset.plain", el("div.tools", words, button("", t("search"), search)), list, el("small", t("asRestricted"))),
    searchOnce: () => found ?? search(),
    chosen() {
      const passage = found?.[list.querySelector(":checked")?.value];
      if (!passage) throw new Error(t("chooseASection"));
      return { source: passage.document, heading: passage.heading, position: passage.position };
    },
  };
}

async function audiencesOf(passages) {
  const lists = await Promise.all([...new Set(passages.map(({ source }) => source))].map((name) => api.documents({ collection: collection(), name })));
  return new Map(lists.flatMap(({ documents }) => documents.map((each) => [each.id, each.restricted_to])));
}

function offer({ source, heading, text }, at, audience = []) {
  const place = el("b", [source, heading].filter(Boolean).join(" · "));
  return choice(radio("section", String(at), false), place, audience.length > 0 && el("small.reason", audienceOf(audience)), el("small", plainly(text, isMarkdown(source) ? "" : text)));
}
