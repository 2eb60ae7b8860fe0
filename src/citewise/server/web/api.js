// The server's routes: ours, and the platform's for threads and runs.

import { t } from "./words.js";

const GRAPH = "agent";

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** @param {RequestInit & { json?: object, query?: object }} request */
async function send(method, path, request = {}) {
  const { json, query, ...options } = request;
  const key = localStorage.getItem("key");
  // The session's cookie counts only beside this header, which another site cannot add.
  const headers = { "x-citewise-page": "1", ...(key && { "x-api-key": key }), ...(json && { "content-type": "application/json" }) };
  const address = query ? `${path}?${new URLSearchParams(query)}` : path;
  let reply;
  try {
    reply = await fetch(address, { method, headers, body: json && JSON.stringify(json), ...options });
  } catch (error) {
    throw error.name === "AbortError" ? error : new Refusal(t("unreachable"), 0);
  }
  if (reply.ok) return reply;
  if (reply.status === 401) dispatchEvent(new Event("key-refused"));
  const body = await reply.json().catch(() => ({}));
  if (reply.status === 401) throw new Refusal(t("keyNeeded"), 401);
  const refusal = new Refusal(body.error?.message ?? body.detail ?? (reply.status === 413 ? t("tooLargeOnTheWay") : `HTTP ${reply.status}`), reply.status);
  throw Object.assign(refusal, { notice: body.error?.notice });
}

const call = async (method, path, request) => (await send(method, path, request)).json();
const thread = (id) => `threads/${encodeURIComponent(id)}`;

export const me = () => call("GET", "me");
export const model = () => call("GET", "model");
export const setModel = (json) => call("PUT", "model", { json });
export const removeModel = () => call("DELETE", "model");
export const collections = () => call("GET", "collections");
export const addCollection = (name) => send("PUT", `collections/${encodeURIComponent(name)}`);
export const deleteCollection = (name) => send("DELETE", `collections/${encodeURIComponent(name)}`);
export const documents = (query) => call("GET", "documents", { query });
export const topics = (collection) => call("GET", "topics", { query: { collection } });
export const missingSources = async (collection, within) => (await call("POST", "sources/missing", { json: { collection, within } })).missing;
export const templates = () => call("GET", "notices");
export const original = async ({ document, collection }) =>
  (await send("GET", `documents/${document}/original`, { query: { collection } })).blob();
export const picture = async ({ document, collection, revision }, number) =>
  (await send("GET", `documents/${document}/pictures/${number}`, { query: { collection, revision } })).blob();
export const rate = (id, feedback) => call("POST", `feedback/${encodeURIComponent(id)}`, { json: feedback });
export const upload = (collection, file) =>
  call("PUT", "documents", { query: { collection, source: file.name }, body: file });
export const remove = (collection, id) =>
  call("POST", "documents/remove", { query: { collection }, json: { ids: [id] } });
export const source = (cited) => call("POST", "source", { json: cited });

export const search = (collection, query) => call("POST", "search", { json: { collection, query, limit: 8 } });

export const waysIn = () => call("GET", "sign-in");
export const acceptInvitation = (invitation) => send("POST", "sign-in/invitation", { json: { invitation } });
export const signOut = () => send("POST", "sign-out");
export const face = () => call("GET", "desk");
export const suggestions = (json, signal) => call("POST", "suggestions", { json, signal });

const person = (name) => `people/${encodeURIComponent(name)}`;
export const people = async () => (await call("GET", "people")).people;
export const addPerson = (json) => call("POST", "people", { json });
export const changePerson = (name, json) => call("PATCH", person(name), { json });
export const removePerson = (name) => send("DELETE", person(name));
export const replaceKey = (name) => call("POST", `${person(name)}/key`);
export const invite = (name) => call("POST", `${person(name)}/invitation`);
export const restrictions = async (collection) => (await call("GET", "restrictions", { query: { collection } })).restrictions;
export const restrict = (collection, path, groups) => call("PUT", "restrictions", { json: { collection, path, groups } });
export const lift = (collection, path) => send("DELETE", "restrictions", { query: { collection, path } });
export const asked = (collection) => call("GET", "questions", { query: { collection } });
export const dismiss = (id) => send("DELETE", `questions/${id}`);
export const approved = async (collection) => (await call("GET", "approved", { query: { collection } })).approved;
export const approvedAsQuestions = async (collection) => (await call("GET", "approved/questions", { query: { collection } })).lines;
export const teach = (collection, json, id) => call(id ? "PUT" : "POST", id ? `approved/${id}` : "approved", { query: { collection }, json });
export const withdraw = (collection, id) => send("DELETE", `approved/${id}`, { query: { collection } });
export const desk = () => call("GET", "desk/settings");
export const changeDesk = (json) => call("PATCH", "desk/settings", { json });

export const file = async (path, json) => (await send(json ? "POST" : "GET", `files/${path}`, { json })).blob();
export const grid = (json, signal) => call("POST", "grid", { json, signal });
export const cell = (json, signal) => call("POST", "grid/cell", { json, signal });

export const createThread = (metadata) => call("POST", "threads", { json: { metadata: { graph_id: GRAPH, ...metadata } } });
export const about = (id) => call("GET", thread(id));
export const threads = (limit) =>
  call("POST", "threads/search", {
    json: { limit, sort_by: "updated_at", sort_order: "desc", select: ["thread_id", "metadata"] },
  });
export const state = async (id) => (await call("GET", `${thread(id)}/state`)).values ?? {};
export const deleteThread = (id) => send("DELETE", thread(id));

/** Oldest first. */
export async function runs(id) {
  const latest = await call("GET", `${thread(id)}/runs`, { query: { limit: 20 } });
  return latest.sort((a, b) => a.created_at.localeCompare(b.created_at));
}

export const isUnfinished = (run) => ["pending", "running"].includes(run.status);

export async function stop(id) {
  for (const { run_id } of (await runs(id)).filter(isUnfinished).reverse()) {
    await send("POST", `${thread(id)}/runs/${run_id}/cancel`, { query: { wait: 1 } }).catch(() => {});
  }
}

// These two give the graph's steps, drafts and answer. Aborting stops the listening, not the run.

export async function start(id, request, signal) {
  const fixed = { assistant_id: GRAPH, stream_mode: ["custom"], on_disconnect: "continue", multitask_strategy: "enqueue" };
  return events(await send("POST", `${thread(id)}/runs/stream`, { json: { ...fixed, ...request }, signal }));
}

export const rejoin = async (id, run, signal) => events(await send("GET", `${thread(id)}/runs/${run}/stream`, { signal }));

async function* events(reply) {
  const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  let event = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop();
    for (const line of lines) {
      if (line.startsWith("event:")) event = line.slice(6).trim();
      else if (line.startsWith("data:") && event === "custom") yield JSON.parse(line.slice(5));
    }
  }
}
