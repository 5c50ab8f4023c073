// The page's whole state is its address: #/VIEW?PARAMETERS, with the API's parameter names.

const SCOPE = ["periods", "where", "lemma", "exclude_names", "case_sensitive", "pos", "unit", "seed"];
const METHOD = ["method", "k", "min_count"];
export const DRAWER = ["sentences", "cluster", "period", "order"];

export function here() {
  const [, view, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  return { view, parameters: new URLSearchParams(query) };
}

export const read = (name) => here().parameters.get(name);
export const readAll = (name) => here().parameters.getAll(name);

function pick(names) {
  const { parameters } = here();
  const given = names.filter((name) => parameters.has(name));
  return Object.fromEntries(given.map((name) => [name, parameters.getAll(name)]));
}

export const scope = () => pick(SCOPE);
/** Only k-means scores by `k`. */
export const scoring = () =>
  pick([...SCOPE, ...METHOD].filter((name) => name !== "k" || read("method")?.endsWith("kmeans")));
/** A method that makes no clusters leaves them to the default. */
export const clustering = (about) =>
  pick(about.clusterers.includes(read("method")) ? [...SCOPE, "method", "k"] : [...SCOPE, "k"]);

/** An array repeats its name, and an empty value is left out. */
export function encode(values) {
  const pairs = Object.entries(values).flatMap(([name, value]) => [value].flat().map((each) => [name, each]));
  return String(new URLSearchParams(pairs.filter(([, value]) => value || value === 0)));
}

function address(view, values) {
  const query = encode(values);
  return `#/${view}${query && "?"}${query}`;
}

/** Another view, under the present settings. */
export const link = (view, values = {}) => address(view, { ...scoring(), ...values });

/** This view with some parameters changed. */
export const changed = (values) => address(here().view, { ...pick([...here().parameters.keys()]), ...values });

/** This view with the list of sentences open, or closed if there is no word. */
export const sentences = (word, { cluster, period, order } = {}) =>
  changed({ sentences: word, cluster, period, order });

export function go(target) {
  location.hash = target;
}

export const set = (values) => go(changed(values));

/** Change the address without drawing the view again. */
export function remember(values) {
  history.replaceState(history.state, "", changed(values));
  dispatchEvent(new Event("remembered"));
}
