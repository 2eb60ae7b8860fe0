// An owner adds, changes and removes those who may ask.

import * as api from "./api.js";
import { $, ask, button, confirmLoss, el } from "./dom.js";
import { closeDialog, edit, field, groupPicker, input, item, localOnly, rows, showSecrets } from "./forms.js";
import { me, setKey } from "./identity.js";
import { showProblem } from "./notices.js";
import { t } from "./words.js";

const ROLES = ["reader", "editor", "owner"];

export async function openPeople() {
  const people = await api.people();
  const known = people.flatMap((each) => [...each.groups, ...each.provider_groups]);
  // Once there is a person the server asks for keys, so the first must be whoever is here.
  const isFirst = !me.name && !people.length;
  const add = button(".primary", t(isFirst ? "addYourself" : "addPerson"), () => addPerson(known, isFirst));
  $("#people").replaceChildren(el("p", t(isFirst ? "firstPerson" : "aboutPeople")), el("div.tools", add), rows(people.map((each) => row(each, known)), "nobodyYet"));
}

function row(person, known) {
  const { name, role, groups, provider_groups: given } = person;
  const action = (label, work) => button(".quiet", t(label), () => work(person, known).catch(showProblem), `${t(label)}: ${name}`);
  const isMe = name === me.name.split(":")[0];
  return item(
    [el("b", name), el("small", [t(role), ...new Set([...groups, ...given])].join(" · "))],
    [action("change", change), action("invite", invite), action("newKey", replaceKey), !isMe && action("remove", remove)],
  );
}

function rolePicker(chosen) {
  return el("select", ROLES.map((role) => new Option(`${t(role)}: ${t(`${role}May`)}`, role, false, role === chosen)));
}

function addPerson(known, isFirst) {
  const [name, role, picker] = [input({ required: true }), rolePicker(isFirst ? "owner" : "reader"), groupPicker(known)];
  role.disabled = isFirst;
  edit(t(isFirst ? "addYourself" : "addPerson"), [field("name", name, t("nameHint")), field("role", role), picker.node, isFirst && el("p.notice", t("listStartsAfresh"))], "add", async () => {
    const added = await api.addPerson({ name: name.value, role: role.value, groups: picker.groups() });
    if (isFirst) return keepOwnKey(added);
    const link = await linkFor(added.name);
    await openPeople();
    showSecrets(added.name, [link, [t("keyOnce"), added.key]]);
  });
}

async function keepOwnKey({ name, key }) {
  setKey(key);
  await showSecrets(name, [[t("ownKey"), key]]);
  location.reload();
}

async function linkFor(name) {
  const { link, days } = await api.invite(name);
  const { href } = new URL(link, location.href);
  return [t("invitationLink", days), href, localOnly(href)];
}

const invite = async ({ name }) => showSecrets(name, [await linkFor(name)]);

async function change({ name, role: now, groups }, known) {
  const [role, picker] = [rolePicker(now), groupPicker(known, groups)];
  edit(name, [field("role", role), picker.node], "save", async () => {
    await api.changePerson(name, { role: role.value, groups: picker.groups() });
    await openPeople();
    closeDialog();
  });
}

async function replaceKey({ name }) {
  if (!(await ask(t("confirmNewKey", name)))) return;
  const made = await api.replaceKey(name);
  await (name === me.name.split(":")[0] ? keepOwnKey(made) : showSecrets(name, [[t("keyOnce"), made.key]]));
}

async function remove({ name }) {
  if (await confirmLoss(t("confirmRemovePerson", name), t("remove"))) await api.removePerson(name).then(openPeople);
}
