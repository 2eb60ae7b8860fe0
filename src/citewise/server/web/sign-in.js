// Getting in and out: by a key, an invitation or the organisation's own sign-in.

import * as api from "./api.js";
import { $, announce, ask, el } from "./dom.js";
import { field, input } from "./forms.js";
import { setKey } from "./identity.js";
import { t } from "./words.js";

let refusal = null;

/** Takes what the address brings. True if the page is about to load again. */
export async function arrive() {
  const [, kind, value] = location.hash.match(/^#(invite|refused)=(.*)/) ?? [];
  if (!kind) return false;
  history.replaceState(null, "", location.pathname);
  if (kind === "refused") refusal = value === "not_admitted" ? "notAdmitted" : "signInFailed";
  else await api.acceptInvitation(value).catch((error) => (refusal = error.status === 403 ? "invitationSpent" : "signInFailed"));
  if (refusal) return false;
  setKey(null);
  location.reload();
  return true;
}

function keyForm(isTheOnlyWay) {
  const key = input({ type: "password", pattern: "[ -~]+", required: true });
  const node = el("form", field("yourKey", key), el(isTheOnlyWay ? "button.primary" : "button", t("useKey")));
  node.addEventListener("submit", (event) => {
    event.preventDefault();
    setKey(key.value.trim());
    location.reload();
  });
  return node;
}

async function offerWaysIn() {
  document.body.classList.add("signed-out");
  announce("");
  const { name, has_provider: hasProvider } = await api.waysIn();
  // A provider's page refuses to be shown inside another's.
  const link = Object.assign(el("a.button.primary", t("signIn")), { href: "sign-in/start", target: self === top ? "" : "_blank" });
  const problem = refusal ?? (localStorage.getItem("key") && "wrongKey");
  const logo = Object.assign(el("img"), { src: "web/icon.svg", alt: "", width: 44, height: 44 });
  const words = problem ? el("p.notice.bad", t(problem)) : el("p", t(hasProvider ? "signInFirst" : "key"));
  $("#sign-in").replaceChildren(el("div", logo, el("h2", name || "citewise"), words, hasProvider && link, keyForm(!hasProvider)));
  if (!hasProvider) $("#sign-in input").focus();
}

addEventListener("key-refused", offerWaysIn, { once: true });
$("#sign-out").addEventListener("click", async () => {
  const needsAnInvitation = !localStorage.getItem("key") && !(await api.waysIn()).has_provider;
  if (needsAnInvitation && !(await ask(t("confirmSignOut")))) return;
  await api.signOut();
  setKey(null);
  location.replace(".");
});
