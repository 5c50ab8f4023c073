// Requests to the service.

import { encode } from "./address.js";

let edition = 0; // of the edits, as far as this page knows

async function request(path, options) {
  let response;
  try {
    response = await fetch(path, options);
  } catch (error) {
    throw error.name === "AbortError" ? error : new Error("The service does not answer. Is wordrift serve running?");
  }
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({ detail: `The service failed with ${response.status}.` }));
  throw Object.assign(new Error(detail), { status: response.status });
}

export const url = (question, values) => `api/${question}?${encode(values)}`;

export async function ask(question, values = {}, signal = undefined) {
  const response = await request(url(question, values), { signal });
  const body = await response.json();
  return {
    ...(question.startsWith("figures/") ? body : { answer: body }),
    total: Number(response.headers.get("x-total-count")),
    notes: JSON.parse(response.headers.get("x-notes") ?? "[]"),
  };
}

/** An `ask` for one view, whose sections share their answers until an edit makes those stale. */
export function sharing(signal) {
  const answers = new Map();
  return (question, values = {}) => {
    const key = `${edition} ${url(question, values)}`;
    const forget = (error) => (answers.delete(key), Promise.reject(error));
    if (!answers.has(key)) answers.set(key, ask(question, values, signal).catch(forget));
    return answers.get(key);
  };
}

export function askAgain() {
  edition += 1;
  dispatchEvent(new Event("stale"));
}

/** Save an edit and give its number, if it changed anything. */
export async function edit(action, values) {
  // The address holds every setting as a list, and only `where` is one.
  const lists = ["where", "clusters", "usages", "examples"];
  const single = ([name, value]) => [name, lists.includes(name) ? value : [value].flat()[0]];
  const body = JSON.stringify(Object.fromEntries(Object.entries(values).map(single)));
  const headers = { "content-type": "application/json" };
  const response = await request(`api/${action}`, { method: "POST", headers, body });
  askAgain();
  return Number(response.headers.get("x-edit"));
}
