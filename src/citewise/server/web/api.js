// The server's routes: ours, and the platform's for threads and runs.

import { t } from "./words.js";

const GRAPH = "agent";

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

async function send(method, path, { json, query, ...options } = {}) {
  const key = localStorage.getItem("key");
  const headers = { ...(key && { "x-api-key": key }), ...(json && { "content-type": "application/json" }) };
  const address = query ? `${path}?${new URLSearchParams(query)}` : path;
  let reply;
  try {
    reply = await fetch(address, { method, headers, body: json && JSON.stringify(json), ...options });
  } catch (error) {
    throw error.name === "AbortError" ? error : new Refusal(t("unreachable"), 0);
  }
  if (reply.ok) return reply;
  const body = await reply.json().catch(() => ({}));
  throw new Refusal(body.error?.message ?? body.detail ?? `HTTP ${reply.status}`, reply.status);
}

const call = async (...request) => (await send(...request)).json();
const thread = (id) => `threads/${encodeURIComponent(id)}`;

export const me = () => call("GET", "me");
export const collections = () => call("GET", "collections");
export const documents = async (collection) =>
  (await call("GET", "documents", { query: { collection } })).documents;
export const upload = (collection, file) =>
  call("PUT", "documents", { query: { collection, source: file.name }, body: file });
export const remove = (collection, id) =>
  call("POST", "documents/remove", { query: { collection }, json: { ids: [id] } });
export const source = (cited) => call("POST", "source", { json: cited });

export const createThread = (title) =>
  call("POST", "threads", { json: { metadata: { graph_id: GRAPH, title } } });
export const threads = (limit) =>
  call("POST", "threads/search", {
    json: { limit, sort_by: "updated_at", sort_order: "desc", select: ["thread_id", "metadata"] },
  });
export const state = async (id) => (await call("GET", `${thread(id)}/state`)).values ?? {};
export const deleteThread = (id) => send("DELETE", thread(id));

/** Yields the graph's steps, drafts and answer. Aborting cancels the run. */
export async function* run(id, request, signal) {
  const fixed = { assistant_id: GRAPH, stream_mode: ["custom"], on_disconnect: "cancel", multitask_strategy: "enqueue" };
  const reply = await send("POST", `${thread(id)}/runs/stream`, { json: { ...fixed, ...request }, signal });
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
