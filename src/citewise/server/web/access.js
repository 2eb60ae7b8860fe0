// An owner restricts files and folders to groups.

import * as api from "./api.js";
import { collection } from "./collections.js";
import { $, ask, button, el } from "./dom.js";
import { audienceOf, closeDialog, edit, field, groupPicker, input, item, knownGroups, rows } from "./forms.js";
import { showProblem } from "./notices.js";
import { t } from "./words.js";

const MOST_OFFERED = 2000;

export async function openAccess() {
  const restrictions = await api.restrictions(collection());
  const add = button(".primary", t("restrictOne"), () => restrict({ path: null, groups: [] }).catch(showProblem));
  $("#access").replaceChildren(el("p", t("aboutAccess")), el("div.tools", add), rows(restrictions.map(row), "nothingRestricted"));
}

function row(restriction) {
  const { path, groups, documents, is_carried: isCarried } = restriction;
  const action = (label, work) => button(".quiet", t(label), () => work(restriction).catch(showProblem), `${t(label)}: ${path}`);
  const facts = el("small", `${audienceOf([groups])} · ${t("documentCount", documents)}`);
  return item([el("b", path), facts, isCarried && el("small.reason", t("carried")), !documents && el("small", t("nothingThere"))], [action("change", restrict), action("lift", lift)]);
}

/** Every folder, and then every file. A name that two folders have is given whole. */
async function places() {
  const { documents } = await api.documents({ collection: collection(), limit: MOST_OFFERED });
  const hasSeveralRoots = new Set(documents.map(({ root }) => root)).size > 1;
  const paths = documents.map(({ root, source }) => [...(hasSeveralRoots ? [root] : []), ...source.split("/")]);
  const folders = paths.flatMap((parts) => parts.slice(0, -1).map((_, at) => parts.slice(0, at + 1).join("/")));
  return [...new Set([...folders.sort(), ...paths.map((parts) => parts.join("/"))])];
}

async function restrict({ path: now, groups }) {
  const [known, offered] = await Promise.all([knownGroups(), now ? [] : places()]);
  const [path, picker] = [input({ required: true, value: now ?? "", readOnly: Boolean(now) }), groupPicker(known, groups)];
  path.setAttribute("list", "places");
  const list = Object.assign(el("datalist", offered.map((each) => new Option(each))), { id: "places" });
  edit(t("restrictOne"), [field("fileOrFolder", path, !now && t("placeHint")), list, picker.node], "save", async () => {
    await api.restrict(collection(), path.value.trim(), picker.groups());
    await openAccess();
    closeDialog();
  });
}

async function lift({ path }) {
  if (await ask(t("confirmLift", path))) await api.lift(collection(), path).then(openAccess);
}
