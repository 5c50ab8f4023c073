// Requests to the service.

import { encode } from "./address.js";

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

/** Save an edit, and tell the page that its answers are stale. */
export async function edit(action, values) {
  // The address holds every setting as a list, and only `where` is one.
  const lists = ["where", "clusters", "usages"];
  const single = ([name, value]) => [name, lists.includes(name) ? value : [value].flat()[0]];
  const body = JSON.stringify(Object.fromEntries(Object.entries(values).map(single)));
  await request(`api/${action}`, { method: "POST", headers: { "content-type": "application/json" }, body });
  dispatchEvent(new Event("edited"));
}
