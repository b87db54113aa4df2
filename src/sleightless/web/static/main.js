// The frame of the page: which view is shown, and the files that reload.

import { designView } from "./design.js";
import { fill, h, problem } from "./dom.js";
import { homeView } from "./home.js";
import { link, readLink, setUpOf } from "./links.js";
import { oddsView } from "./odds.js";
import { playView } from "./play.js";
import { proveView } from "./prove.js";
import { get, GONE } from "./server.js";

const VIEWS = { play: playView, odds: oddsView, prove: proveView, design: designView };
const FIRST = "simon";
const POLL_MS = 1000;
const [picker, tabs, alerts, main] = ["picker", "tabs", "alerts", "view"].map((id) => document.getElementById(id));

let shelves = []; // each file's procedures, and then the catalogue's
let leave = new AbortController();
let last = { procedure: "", fields: {} };

function entryOf(procedure, fields) {
  if (procedure === "design") {
    return { name: "design", title: "Your design", summary: "", rules: [], fields: [], back: link("design", "", setUpOf(fields)) };
  }
  return shelves.flatMap((shelf) => shelf.done ?? []).find((entry) => entry.name === procedure);
}

function drawHeader() {
  const here = readLink();
  if (here.procedure) last = here;
  const procedure = last.procedure || shelves.find((shelf) => shelf.file && shelf.done)?.done[0].name || FIRST;
  picker.value = entryOf(here.procedure, here.fields) && here.procedure !== "design" ? here.procedure : "";
  for (const tab of tabs.children) {
    const view = tab.dataset.view;
    const designed = last.procedure === "design" ? setUpOf(last.fields) : {};
    tab.href = view === "design" ? link(view, "", designed) : link(view, procedure, setUpOf(last.fields));
    tab.ariaCurrent = view === here.view ? "page" : null;
  }
}

function show() {
  leave.abort();
  leave = new AbortController();
  const { view, procedure, fields } = readLink();
  const entry = entryOf(procedure, fields);
  const known = Object.hasOwn(VIEWS, view);
  drawHeader();
  document.title = [procedure, known && view[0].toUpperCase() + view.slice(1), "Sleightless"].filter(Boolean).join(" · ");
  if (!known || (!procedure && view !== "design")) fill(main, homeView(shelves));
  else if (entry || view === "design") fill(main, VIEWS[view](entry, fields, leave.signal));
  else if (shelves.some((shelf) => shelf.error && procedure.startsWith(shelf.file))) fill(main);
  else fill(main, problem(`There is no procedure “${procedure}” here.`), homeView(shelves));
}

async function load(files) {
  const paths = [...Array.from({ length: files }, (_, n) => `files/${n}`), "catalogue"];
  shelves = await Promise.all(paths.map(get));
  const group = ({ file, done }) =>
    done && h("optgroup", { label: file || "Catalogue" }, done.map(({ name }) => h("option", { value: name }, name.split(":").at(-1))));
  fill(picker, h("option", { value: "", disabled: true }, "Pick a trick…"), shelves.map(group));
  const advice = h("p", {}, "Mend the file and save it: this page then reloads it.");
  fill(alerts, shelves.map(({ file, error }) => error && problem(`In ${file}:\n${error}`, advice.cloneNode(true))));
  show();
}

async function follow() {
  let seen;
  try {
    for (let files = 1; files; await new Promise((wake) => setTimeout(wake, POLL_MS))) {
      const now = await get("edition");
      if (now.edition !== seen) await load(now.files);
      [seen, files] = [now.edition, now.files];
    }
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    fill(alerts, problem(GONE, h("p", {}, "Start it again, and reload this page.")));
  }
}

fill(tabs, Object.keys(VIEWS).map((view) => h("a", { "data-view": view }, view[0].toUpperCase() + view.slice(1))));
fill(main, h("p.waiting", { role: "status" }, "Laying the table…"));
picker.addEventListener("change", () => {
  const { view } = readLink();
  location.hash = link(["odds", "prove"].includes(view) ? view : "play", picker.value);
});
addEventListener("hashchange", () => {
  show();
  scrollTo(0, 0);
  if (document.activeElement === document.body) main.focus({ preventScroll: true });
});
addEventListener("linkchange", drawHeader);
addEventListener("pagehide", () => leave.abort());
addEventListener("pageshow", (event) => event.persisted && show());
follow();
