// Getting in and out: by a key, an invitation or the organisation's own sign-in.

import * as api from "./api.js";
import { $, announce, ask, button, el } from "./dom.js";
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

async function askForKey() {
  const key = await ask(t(localStorage.getItem("key") ? "wrongKey" : "key"), { type: "password", pattern: "[ -~]+" });
  if (!key) return;
  setKey(key);
  location.reload();
}

async function offerWaysIn() {
  document.body.classList.add("signed-out");
  announce("");
  const { name, has_provider: hasProvider } = await api.waysIn();
  // A provider's page refuses to be shown inside another's.
  const link = Object.assign(el("a.button.primary", t("signIn")), { href: "sign-in/start", target: self === top ? "" : "_blank" });
  $("#sign-in").replaceChildren(
    el("h2", name || "citewise"),
    refusal ? el("p.notice.bad", t(refusal)) : el("p", t(hasProvider ? "signInFirst" : "keyNeeded")),
    el("div.buttons", hasProvider && link, button("", t("enterKey"), askForKey)),
  );
  if (!hasProvider && !refusal) askForKey();
}

addEventListener("key-refused", offerWaysIn, { once: true });
$("#sign-out").addEventListener("click", async () => {
  const needsAnInvitation = !localStorage.getItem("key") && !(await api.waysIn()).has_provider;
  if (needsAnInvitation && !(await ask(t("confirmSignOut")))) return;
  await api.signOut();
  setKey(null);
  location.replace(".");
});
