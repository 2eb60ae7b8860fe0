// What the browser keeps for one key must never be shown to the next. Import this before the rest.

/** It tells keys apart, and is too short to give one away. */
function tagOf(key) {
  let tag = 0;
  for (const character of key ?? "") tag = (Math.imul(tag, 31) + character.codePointAt(0)) | 0;
  return String(tag);
}

const tag = tagOf(localStorage.getItem("key"));

// A tab that was closed or frozen misses the change of key, so it is checked at every start.
if (sessionStorage.getItem("owner") !== tag) sessionStorage.clear();
sessionStorage.setItem("owner", tag);

/** With null, the key is forgotten. */
export function setKey(key) {
  const isPersonal = (name) => name === "collection" || name.startsWith("sources ");
  for (const name of Object.keys(localStorage).filter(isPersonal)) localStorage.removeItem(name);
  if (key) localStorage.setItem("key", key);
  else localStorage.removeItem("key");
  sessionStorage.clear();
}

function leaveIfChanged() {
  if (tagOf(localStorage.getItem("key")) === tag) return;
  sessionStorage.clear();
  document.body.hidden = true;
  location.replace(".");
}

addEventListener("storage", leaveIfChanged);
addEventListener("pageshow", leaveIfChanged); // Back and Forward show a page as it was left.
