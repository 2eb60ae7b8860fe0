// What the browser keeps for one person must never be shown to the next. Import this before the rest.

/** It tells keys and sessions apart, and is too short to give one away. */
function currentTag() {
  let tag = 0;
  for (const character of `${localStorage.getItem("key")} ${localStorage.getItem("session")}`) tag = (Math.imul(tag, 31) + character.codePointAt(0)) | 0;
  return String(tag);
}

/** With null, the key is forgotten. Signing in or out calls it so too. */
export function setKey(key) {
  const isPersonal = (name) => name === "collection" || name.startsWith("sources ");
  for (const name of Object.keys(localStorage).filter(isPersonal)) localStorage.removeItem(name);
  if (key) localStorage.setItem("key", key);
  else localStorage.removeItem("key");
  localStorage.setItem("session", String(Math.random()));
  sessionStorage.clear();
}

/** Who is using the page, as the server's /me has it. */
export const me = { name: "", role: "reader", can_write: false, is_owner: false };

// The provider's sign-in comes back here.
if (location.hash === "#signed-in") {
  setKey(null);
  history.replaceState(null, "", location.pathname);
}

const tag = currentTag();

// A tab that was closed or frozen misses the change of person, so it is checked at every start.
if (sessionStorage.getItem("owner") !== tag) sessionStorage.clear();
sessionStorage.setItem("owner", tag);

function leaveIfChanged() {
  if (currentTag() === tag) return;
  sessionStorage.clear();
  document.body.hidden = true;
  location.replace(".");
}

addEventListener("storage", leaveIfChanged);
addEventListener("pageshow", leaveIfChanged); // Back and Forward show a page as it was left.
