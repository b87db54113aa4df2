// Odds: a simulation as it fills in, and then the exact answer beside it if that is in reach.

import { chartOf } from "./chart.js";
import { button, fill, h, onResize } from "./dom.js";
import { field, form, heading, parameterFields } from "./forms.js";
import { remember, setUpOf } from "./links.js";
import { failure, gridOf } from "./reports.js";
import { job, PRIVATE, stop, turns } from "./server.js";

const DOWNLOADS = { png: "Chart", xlsx: "Workbook", html: "Report" };
const FIRST_SECONDS = 30;
const LONGER_SECONDS = 300;

export function oddsView(entry, given, signal) {
  let fields = given;
  let picture, halt;
  let solved = {}; // the exact answer's job, and the set-up that it is for
  const nextTurn = turns(signal);

  const [chart, facts, table, downloads, notes, trouble] = ["chart-box", "facts", "figures", "row.downloads", "stack", "stack"].map((name) => h(`div.${name}`));
  const status = h("p.note");
  const meter = h("progress", { "aria-label": "Runs played", hidden: true });
  const exactly = h("div.row.exactly", { role: "status" });
  const key = h("p.chart-key");
  const log = h("input", { type: "checkbox", checked: fields.scale === "log", onchange: rescale });
  const stopButton = button("Stop", () => halt(), { disabled: true });
  const top = h("div.row.spaced", {}, key, h("label.row.check", {}, log, "Log scale"));
  const result = h("section.panel.stack", { hidden: true, "aria-label": "Result" }, top, chart, meter, status, exactly, facts, table, downloads);
  const invitation = h("p.panel.invitation", {}, "Press Run to play this many times and chart what comes.");

  function rescale() {
    fields.scale = log.checked ? "log" : "";
    remember("odds", entry.name, fields);
    drawChart();
  }

  function drawChart() {
    fill(chart, picture?.rows.length > 0 && chart.clientWidth > 0 && chartOf(picture, chart.clientWidth, log.checked));
  }

  function draw(next) {
    picture = next;
    const has = (part) => picture.rows.some((row) => row[part]);
    const mark = (name, text) => h("span", {}, h("i", { class: name }), text);
    fill(key, has("sampled") && [mark("bar", "sampled"), mark("whisker", "95% interval")], has("exact") && mark("exact", "exact"));
    drawChart();
    meter.value = picture.share;
    fill(status, picture.method);
    fill(facts, picture.facts.map(([lead, text, tone]) => h("p", { class: tone }, lead && h("b", {}, `${lead} `), text)));
    const { scrollTop = 0, scrollLeft = 0 } = table.firstChild ?? {};
    fill(table, picture.rows.length > 0 && gridOf(picture.table));
    table.firstChild?.scrollTo(scrollLeft, scrollTop);
  }

  function offer(title, id) {
    const to = ([kind, label]) => h("a.button", { href: `${PRIVATE}/jobs/${id}/result.${kind}`, download: true, "aria-label": `${label} of the ${title}` }, label);
    return h("span.row", {}, h("span", {}, `Download the ${title}:`), Object.entries(DOWNLOADS).map(to));
  }

  function running(how) {
    halt = how;
    stopButton.disabled = !how;
  }

  function finish(id) {
    stop(id);
    running();
    fill(exactly, h("span.waiting", {}, "Stopping…"));
  }

  async function simulate(settings) {
    fields = { ...settings, scale: fields.scale };
    remember("odds", entry.name, fields);
    const setUp = JSON.stringify(setUpOf(fields));
    if (solved.setUp !== setUp) solved = {};
    picture = undefined;
    for (const part of [chart, key, facts, table, downloads, notes, trouble, exactly]) fill(part);
    fill(status, h("span.waiting", {}, "Shuffling…"));
    invitation.hidden = true;
    result.hidden = meter.hidden = false;
    meter.value = 0;
    result.scrollIntoView({ block: "nearest" });
    const answer = await job("simulate", { procedure: entry.name, ...fields, beside: solved.job }, nextTurn(), (message) => {
      if (message.job) running(() => finish(message.job));
      if (message.note) notes.append(h("pre.panel", {}, message.note));
      if (message.progress) draw(message.progress);
    });
    running();
    meter.hidden = true;
    fill(exactly);
    if (answer.error) {
      result.hidden = true;
      return fill(trouble, failure(answer, entry, fields));
    }
    draw(answer.done);
    fields.seed = answer.done.seed;
    remember("odds", entry.name, fields);
    const overlaid = answer.done.rows.some((row) => row.exact);
    fill(downloads, offer("sample", answer.job), overlaid && offer("exact odds", solved.job));
    const solve = (seconds) => findExact(seconds, answer.job, setUp, solve);
    if (overlaid || !answer.done.rows.length) return;
    if (answer.done.stopped) fill(exactly, button("Find the exact odds", () => solve(FIRST_SECONDS)));
    else solve(FIRST_SECONDS);
  }

  async function findExact(seconds, sample, setUp, again) {
    const waiting = h("span.waiting", {}, `Looking for the exact odds, for up to ${seconds}\u00a0s…`);
    fill(exactly, waiting);
    running(() => {
      nextTurn();
      running();
      fill(exactly, button("Find the exact odds", () => again(seconds)));
    });
    const answer = await job("exact", { procedure: entry.name, ...setUpOf(fields), seconds, beside: sample }, nextTurn());
    running();
    if (answer.error) return fill(exactly, failure(answer, entry, fields));
    if (answer.done.beyond) {
      const why = h("details", {}, h("summary", {}, `The exact odds are out of reach in ${seconds} s`), h("pre", {}, answer.done.beyond));
      return fill(exactly, why, seconds < LONGER_SECONDS && button("Try for 5 minutes", () => again(LONGER_SECONDS)));
    }
    solved = { job: answer.job, setUp };
    fill(exactly);
    draw(answer.done);
    downloads.append(offer("exact odds", answer.job));
  }

  const question = form(
    entry,
    fields,
    simulate,
    h("div.fields", {}, parameterFields(entry, fields)),
    h(
      "div.fields",
      {},
      field({ name: "trials", label: "Runs", value: fields.trials ?? "10M", help: "Such as 500 or 1B." }),
      field({ name: "seed", label: "Seed", value: fields.seed, placeholder: "any", help: "The same seed gives the same counts." }),
    ),
    h("div.row.even", {}, h("button.primary", { type: "submit" }, "Run"), stopButton),
  );
  onResize(chart, drawChart, signal);
  return [heading(entry), h("div.asking", {}, h("section.panel", {}, question), h("div.stack", {}, trouble, invitation, result, notes))];
}
