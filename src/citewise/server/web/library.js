// The library view: each document's state.

import * as api from "./api.js";
import { collection, scope, showScope } from "./collections.js";
import { $, button, confirmLoss, el } from "./dom.js";
import { audienceOf } from "./forms.js";
import { me } from "./identity.js";
import { forgetOutage, said, showProblem } from "./notices.js";
import { t } from "./words.js";

const MOST_SHOWN = 200;
const REFRESH_MS = 2000;

let drawn = "";
let timer = null;

const wanted = () => ({ collection: collection(), name: $("#filter").value.trim(), limit: MOST_SHOWN });

export async function refreshLibrary() {
  clearTimeout(timer);
  if ($("#library").hidden) return;
  const query = wanted();
  try {
    const found = await api.documents(query);
    if (JSON.stringify(query) === JSON.stringify(wanted())) draw(query, found);
    forgetOutage();
  } catch (error) {
    showProblem(error);
  }
  clearTimeout(timer);
  timer = setTimeout(refreshLibrary, REFRESH_MS);
}

function draw(query, { documents, unread, total }) {
  const now = JSON.stringify([query, documents, unread, total]);
  if (now === drawn) return; // Drawing again would take the keyboard's focus away.
  drawn = now;
  const rows = [
    ...documents.map((each) => documentRow(each, query.collection)),
    ...unread.map(({ source, reason, notice }) => row(source, "failed", [el("small", t("watched")), because(reason, notice)])),
  ];
  const rest = total - documents.length;
  const note = rest ? t("more", rest) : !rows.length && t(query.name ? "noMatch" : "empty");
  $("#documents").replaceChildren(...rows, ...(note ? [el("li.hint", note)] : []));
  $("#delete-collection").hidden = Boolean(total || query.name) || query.collection === scope.usual;
}

function documentRow(each, name) {
  const progress = Object.assign(el("progress"), {
    max: each.passages,
    value: each.passages - each.without_vectors,
    ariaLabel: t("keywords"),
  });
  const askIt = () => {
    showScope(name, `${each.root}/${each.source}`);
    location.hash = "";
  };
  const origin = each.watched ? t("watched") : each.root === "uploads" ? t("uploaded") : t("from", each.url ?? each.root);
  return row(
    each.source,
    each.state === "ready" && !each.passages ? "noText" : each.state,
    [
      me.can_write && el("small", origin, each.passages > 0 && ` · ${t("passages", each.passages)}`, each.without_vectors > 0 && progress),
      each.restricted_to.length > 0 && el("small", audienceOf(each.restricted_to)),
      [each.error, ...each.warnings].filter(Boolean).map((reason, at) => because(reason, each.notices[at])),
    ],
    [
      each.passages > 0 && button("", t("askThis"), askIt, t("askAbout", each.source)),
      button(".quiet.writes", t("remove"), () => remove(each, name), t("removeNamed", each.source)),
    ],
  );
}

export const because = (reason, notice) => el("small.reason", said(reason, notice));

export function row(name, state, details, actions) {
  const text = el("div.lines", el("b", name), details);
  return el("li", text, el(`span.state.${state}`, t(state)), el("div.buttons", actions));
}

async function remove(each, name) {
  if (!(await confirmLoss(t(each.watched ? "confirmRemoveWatched" : "confirmRemove", each.source), t("remove")))) return;
  await api.remove(name, each.id).then(refreshLibrary, showProblem);
  $("#filter").focus();
}

$("#filter").addEventListener("input", refreshLibrary);
