// An owner gives the desk its face, and says who may sign in and which sites may embed it.

import * as api from "./api.js";
import { $, ask, copier, el } from "./dom.js";
import { showFace } from "./face.js";
import { area, field, form, input, linesOf, localOnly } from "./forms.js";
import { t } from "./words.js";

const LISTS = ["starters", "origins", "oidc_domains", "oidc_groups"];

export async function openDesk() {
  let desk = await api.desk();
  const controls = {
    name: input({}),
    welcome: area({}),
    starters: area({}),
    contact: input({}),
    keep_questions: input({ type: "number", min: 0, max: 3650, required: true }),
    ...(desk.has_provider && { oidc_domains: area({ rows: 2 }), oidc_groups: area({ rows: 2 }) }),
    origins: area({ rows: 2 }),
  };
  const fields = Object.entries(controls).map(([name, control]) => {
    Object.assign(control, { value: [desk[name]].flat().join("\n"), disabled: desk.fixed.includes(name) });
    return field(`desk ${name}`, control, t(control.disabled ? "modelFixed" : `desk ${name} hint`));
  });

  async function save() {
    const valueOf = (name, control) => (LISTS.includes(name) ? linesOf(control) : name === "keep_questions" ? control.valueAsNumber : control.value.trim());
    const given = Object.entries(controls).map(([name, control]) => [name, valueOf(name, control)]);
    const changes = Object.fromEntries(given.filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(desk[name])));
    if (changes.keep_questions === 0 && !(await ask(t("confirmStopKeeping")))) return false;
    desk = await api.changeDesk(changes);
    await showFace();
    return true;
  }

  const snippet = `<iframe src="${new URL(".", location.href).href}" title="Help desk" width="420" height="640" allow="clipboard-write"></iframe>`;
  $("#desk").replaceChildren(form([fields, el("div.secret", el("code", snippet), copier(t("copy"), snippet), localOnly(location.href))], "save", save));
}
