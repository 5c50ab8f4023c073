// Numbers and names as text.

export const count = (number) => number?.toLocaleString("en") ?? "";
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const fixed = (number, digits = 2) => number?.toFixed(digits) ?? "";
export const rate = (perMillion) =>
  perMillion >= 10 ? count(Math.round(perMillion)) : String(Number(perMillion?.toPrecision(2) ?? 0));
export const chance = (p) => (p === null ? "" : p < 0.001 ? "<0.001" : p.toFixed(3));
export const label = (cluster) => cluster.label || "unnamed";
export const numbered = (cluster) => `${cluster.cluster}. ${label(cluster)}`;

/** Only none is 0%, and only all is 100%. */
export function percent(share) {
  const rounded = Math.round(share * 100);
  return rounded === 0 && share > 0 ? "<1%" : rounded === 100 && share < 1 ? ">99%" : `${rounded}%`;
}
