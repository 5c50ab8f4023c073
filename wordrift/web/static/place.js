// The reader's place in each entry of the browser's history: how far they scrolled, and what they opened.

const places = new Map();
const drawer = document.getElementById("drawer");
const fresh = () => ({ scroll: 0, drawerScroll: 0, opened: new Map() });
let place = fresh();

history.scrollRestoration = "manual";

/** Leave the present entry for the one that the address now names. A new one may carry on from the last. */
export function arrive({ carriesOn }) {
  Object.assign(place, { scroll: scrollY, drawerScroll: drawer.scrollTop });
  if (!places.has(history.state)) {
    history.replaceState(`${performance.timeOrigin} ${places.size}`, "");
    places.set(history.state, carriesOn ? { ...place, drawerScroll: 0, opened: new Map(place.opened) } : fresh());
  }
  place = places.get(history.state);
  return place;
}

export const kept = (key) => place.opened.get(key);
export const keep = (key, value) => place.opened.set(key, value);
