// The first page: everything that can be played.

import { cardOf } from "./cards.js";
import { fill, h } from "./dom.js";
import { link } from "./links.js";

export function homeView(shelves) {
  const list = h("div");
  const search = h("input", { type: "search", placeholder: "Search", "aria-label": "Search the tricks and games", oninput: draw });

  function draw() {
    const wanted = search.value.trim().toLowerCase();
    const fits = (entry) => [entry.name, entry.summary, ...entry.rules].join(" ").toLowerCase().includes(wanted);
    const found = shelves.map(({ file, done = [] }) => [file || "The catalogue", done.filter(fits)]).filter(([, all]) => all.length);
    const shelf = ([title, entries]) => h("section", {}, h("h2", {}, title), h("ul.gallery", {}, entries.map(tile)));
    fill(list, found.length ? found.map(shelf) : wanted && h("p.note", { role: "status" }, "Nothing matches that."));
  }

  draw();
  const fan = h("div.fan", { "aria-hidden": "true" }, ["back", "10C", "JD", "QH", "KS", "AH"].map((face, n) => cardOf(face, "", { "--n": n })));
  const starts = [
    ["play", "simon", "Perform Simon’s separation"],
    ["play", "kruskal", "Watch Kruskal’s count"],
    ["odds", "one-handed", "Chart one-handed solitaire"],
  ];
  const words = h(
    "div",
    {},
    h("h1", {}, "No sleight of hand. Only mathematics."),
    h("p", {}, "Play a card trick step by step, find its odds, prove that it works whatever the spectator does, or design your own."),
    h("div.row", {}, starts.map(([view, name, label]) => h("a.button", { href: link(view, name) }, label))),
  );
  return [h("section.felt.welcome", {}, words, fan), h("div.search", {}, search), list];
}

function tile({ name, summary }) {
  const title = name.split(":").at(-1);
  const to = (view, label) => h("a", { href: link(view, name), "aria-label": `${label}: ${title}` }, label);
  return h("li.panel", {}, h("h3", {}, title), h("p", {}, summary), h("div.row", {}, to("play", "Play"), to("odds", "Odds"), to("prove", "Prove")));
}
