// Parts that the answers of Odds, Prove and Design share.

import { h, problem } from "./dom.js";
import { link, setUpOf } from "./links.js";

/** A table whose first column names its rows. It scrolls sideways where it does not fit. */
export function gridOf({ title, columns, rows }) {
  // A long fraction breaks at its stroke first.
  const figure = (cell) => h("td", { class: cell.length > 30 && "long" }, cell.split(/(?=\/)/).map((part) => [part, h("wbr")]));
  const row = ([name, ...cells]) => h("tr", {}, h("th", { scope: "row" }, name), cells.map(figure));
  const head = h("tr", {}, columns.map((column) => h("th", { scope: "col" }, column)));
  const table = h("table", {}, h("thead", {}, head), h("tbody", {}, rows.map(row)));
  return h("div.scroller", { tabindex: 0, role: "group", "aria-label": title }, table);
}

export function replayLink(label, entry, fields, replay) {
  return h("a.button.primary", { href: link("play", entry.name, { ...setUpOf(fields), seed: 0, replay }) }, label);
}

/** A job's error, with a link to the run that caused it if there is one. */
export function failure({ error, replay }, entry, fields) {
  return problem(error, replay !== undefined && replayLink("Open this run in Play", entry, fields, replay));
}
