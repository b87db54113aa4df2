// Play: one run, step by step, with the spectator's choices.

import { cardOf, openPile } from "./cards.js";
import { button, calm, counted, fill, h, onResize, problem } from "./dom.js";
import { field, form, heading, parameterFields } from "./forms.js";
import { framesOf, happening } from "./frames.js";
import { link, remember, setUpOf } from "./links.js";
import { job, turns } from "./server.js";
import { Table } from "./table.js";

const MOVE_MS = 380;
const LOG_STEPS = 200;
const newSeed = () => String(Math.floor(Math.random() * 1e6));

export function playView(entry, given, signal) {
  let fields = { seed: given.replay === undefined ? newSeed() : "0", ...given };
  let run, scene, timer;
  let at = 0;
  const nextTurn = turns(signal);
  const last = () => scene.frames.length - 1;
  const xray = () => fields.view !== "audience";

  const table = new Table((face) => change({ follow: face === fields.follow ? "" : face }));
  const patter = h("p.patter", { "aria-live": "polite" });
  const code = h("p.code");
  const turn = h("div.turn", { "aria-live": "polite" });
  const trouble = h("div");
  const log = h("ol.log");
  const counter = h("span.counter");
  const slider = h("input", { type: "range", min: 0, "aria-label": "Step", oninput: () => go(Number(slider.value)) });
  const follow = h("select", { "aria-label": "Follow a card", onchange: () => change({ follow: follow.value }) }, h("option", { value: "" }, "Follow a card…"));
  const views = [["xray", "X-ray"], ["audience", "Audience"]].map(([view, label]) => button(label, () => change({ view })));
  const runButton = button("Run", () => (timer ? go(at) : roll(at === last() ? 0 : at + 1)), { class: "run", title: "Run or pause (space)" });
  const undoButton = button("Undo choice", undo, { title: "Take back the last choice (U)", disabled: true });
  const [first, back, next, end] = [
    ["«", "First step", () => 0],
    ["‹", "Back", () => at - 1],
    ["›", "Next", () => at + 1],
    ["»", "Last step", last],
  ].map(([sign, label, to]) => button(sign, () => go(to()), { class: "sign", "aria-label": label, title: label }));
  const stepper = h("div.stepper", {}, h("div.row", {}, first, back, runButton, next, end), slider, counter);
  const stage = h("div.stage", { hidden: true }, h("div.felt", {}, patter, table.element, code), h("div.dock", {}, turn, stepper));

  async function deal(changes, arrive) {
    go(at);
    const wanted = { ...fields, ...changes };
    stage.ariaBusy = "true";
    const answer = await job("play", { procedure: entry.name, ...wanted }, nextTurn());
    stage.ariaBusy = "false";
    stage.hidden = !answer.done;
    fill(trouble, answer.error && problem(answer.error));
    fields = wanted;
    if (answer.error) {
      scene = undefined;
      setUp.open = undoButton.disabled = follow.disabled = true;
      return fill(log);
    }
    run = answer.done;
    if (!run.steps.length) run.steps.push({ move: "start", source: "", says: "", changed: [], read: [], decided: [] });
    scene = framesOf(run);
    setUpForm.elements.seed.value = fields.seed;
    const faces = Object.keys(run.names).filter((face) => scene.faces.has(face));
    fill(follow, follow.firstChild, faces.map((face) => h("option", { value: face }, run.names[face])));
    slider.max = last();
    arrive();
  }

  function dealAfresh(settings) {
    fields = { view: fields.view, follow: fields.follow, ...settings, seed: settings.seed || newSeed() };
    deal({}, () => go(0));
  }

  function choose(index) {
    if (stage.ariaBusy === "true") return;
    const from = run.steps.length;
    const changes = index === undefined ? { rest: "random" } : { choices: [...run.choices, index].join(".") };
    deal(changes, () => (calm() ? go(last()) : roll(from)));
  }

  /** A counterexample's choices are part of its replay, which then ends before the last of them. */
  function undo() {
    if (undoButton.disabled || stage.ariaBusy === "true") return;
    const replay = run.choices.length ? fields.replay : fields.replay.replace(/(^|,)c[0-9]+(,[^c,][^,]*)*$/, "");
    deal({ choices: run.choices.slice(0, -1).join("."), rest: "", replay }, () => go(last()));
  }

  function change(changes) {
    Object.assign(fields, changes);
    if (scene) draw(0);
  }

  /** Show a step, and stay there. */
  function go(step) {
    clearTimeout(timer);
    timer = undefined;
    if (!scene || signal.aborted) return;
    const near = Math.abs(step - at) === 1;
    at = Math.max(0, Math.min(step, last()));
    draw(near ? MOVE_MS : 0);
  }

  /** Show a step, and go on from there by itself, leaving time to read. */
  function roll(step) {
    at = Math.min(step, last());
    const { says, changed } = scene.frames[at].step;
    const pause = says ? 700 + 28 * Math.min(says.length, 100) : changed.length ? MOVE_MS + 120 : 160;
    timer = at < last() ? setTimeout(() => roll(at + 1), pause) : undefined;
    draw(MOVE_MS);
  }

  function draw(ms) {
    const frame = scene.frames[at];
    const focus = document.activeElement;
    const inLog = log.contains(focus);
    const hadFocus = inLog || stage.contains(focus);
    table.draw(scene, frame, run.names, { xray: xray(), follow: fields.follow, ms });
    const said = scene.frames.findLast(({ step }, n) => n <= at && step.says);
    if (patter.textContent !== (said?.step.says ?? "")) fill(patter, said?.step.says);
    patter.hidden = !run.steps.some((step) => step.says) && !run.question;
    patter.classList.toggle("old", said !== frame);
    const { line, source, move } = frame.step;
    fill(code, xray() && line && [h("span", {}, `line ${line}`), h("code", {}, source || move)], scene.turns && xray() && h("em", {}, "Tinted cards lie face down"));
    drawTurn(frame);
    drawLog();
    slider.value = at;
    slider.ariaValueText = counter.textContent = `Step ${at + 1} of ${(last() + 1).toLocaleString("en")}`;
    first.disabled = back.disabled = at === 0;
    next.disabled = end.disabled = at === last();
    runButton.textContent = timer ? "Pause" : at === last() ? "Replay" : "Run";
    runButton.classList.toggle("primary", at < last());
    undoButton.disabled = !run.choices.length && !/(^|,)c/.test(fields.replay ?? "");
    views.forEach((view, n) => (view.ariaPressed = String(xray() === (n === 0))));
    follow.value = scene.faces.has(fields.follow) ? fields.follow : "";
    follow.disabled = !xray();
    // The keyboard's place must not vanish with a button.
    if (hadFocus && (!focus.isConnected || focus.disabled || (focus === runButton && at === last()))) {
      (inLog ? log.querySelector("[aria-current]") : (turn.querySelector("button") ?? runButton)).focus({ preventScroll: true });
    }
    remember("play", entry.name, { ...fields, step: at + 1 });
  }

  function drawTurn(frame) {
    if (at < last()) {
      const hint = at === 0 && !timer && "Press Run, or go step by step with the arrow keys.";
      const moved = frame.step.changed.map(([name]) => frame.piles.get(name).label).join(", ");
      const told = happening(frame, run.names) || (moved && `${frame.step.move}: ${moved}`);
      // Only the patter is read aloud while the steps go by themselves.
      return fill(turn, h("p.quiet", { "aria-hidden": Boolean(timer) && "true" }, hint || (xray() && told)));
    }
    if (run.ending) {
      const { tone, title, text, error, cards } = run.ending;
      const skipped = run.omitted > 0 && h("p", {}, `The last ${counted(run.omitted, "line")} ran unwatched.`);
      const words = cards ? openPile("Outcome", cards, run.names) : h("h2", {}, title);
      return fill(turn, h("div.ending", { class: tone }, words, text && h("p", {}, text), error && h("pre", {}, error), skipped));
    }
    const { prompt, options, more } = run.question;
    const option = ({ label, card }, n) => button(card ? cardOf(card, label) : label, () => choose(n), { class: card ? "pick" : "option" });
    fill(
      turn,
      h("h2", { id: "prompt" }, prompt || "The spectator chooses"),
      h("div.options", { role: "group", "aria-labelledby": "prompt" }, options.map(option)),
      h(
        "div.row.lots",
        {},
        more > 0 && h("span", {}, `and ${more.toLocaleString("en")} more`),
        button("Choose for me", () => choose(Math.floor(Math.random() * (options.length + more)))),
        button("Choose all the rest for me", () => choose()),
      ),
    );
  }

  function drawLog() {
    const start = Math.max(0, at - LOG_STEPS);
    const item = (frame) => {
      const { step, index } = frame;
      const words = step.says ? h("q", {}, step.says) : (xray() && happening(frame, run.names)) || h("code", {}, step.source || step.move);
      return h("li", {}, button([h("span", {}, index + 1), words], () => go(index), { "aria-current": index === at && "step", tabindex: index === at ? 0 : -1 }));
    };
    const silent = (step) => !step.says && !step.decided.length;
    const repeated = (step, index) => silent(step) && !step.changed.length && (step.source === run.steps[index + 1].source || run.steps[index + 1].says);
    const listed = ({ step, index }) => index === at || (xray() ? !repeated(step, index) : step.says);
    fill(log, scene.frames.slice(start, at + 1).filter(listed).map(item));
    log.scrollTop = log.scrollHeight;
    log.classList.toggle("patter-only", !xray());
  }

  function onKey(event) {
    const typing = event.target.matches("input, select") || event.altKey || event.ctrlKey || event.metaKey;
    const keys = {
      ArrowLeft: () => go(at - 1),
      ArrowRight: () => go(at + 1),
      Home: () => go(0),
      End: () => go(last()),
      u: undo,
      x: () => change({ view: xray() ? "audience" : "xray" }),
      " ": !event.target.matches("button, a, summary") && (() => runButton.click()),
    };
    if (typing || !scene || !keys[event.key]) return;
    event.preventDefault();
    keys[event.key]();
  }

  async function copyLink(event) {
    go(at);
    const address = new URL(link("play", entry.name, { ...fields, step: at + 1 }), location.href);
    const copied = await navigator.clipboard.writeText(address.href).then(() => "Copied", () => "Copy the address bar");
    event.target.textContent = copied;
    setTimeout(() => (event.target.textContent = "Copy link"), 1500);
  }

  const setUpForm = form(
    entry,
    fields,
    dealAfresh,
    h(
      "div.fields",
      {},
      parameterFields(entry, fields),
      field({ name: "seed", label: "Seed", value: fields.seed, help: "The same seed gives the same shuffles." }),
      field({ name: "deck", label: "Stack the deck", value: fields.deck, help: "The result of the first shuffle, top card first." }),
    ),
    h("button", { type: "submit" }, "Deal with this set-up"),
  );
  const setUp = h("details.panel", {}, h("summary", {}, "Set-up"), setUpForm);
  const tools = h(
    "div.row.tools",
    {},
    h("div.switch", { role: "group", "aria-label": "View" }, views),
    follow,
    undoButton,
    button("New deal", () => dealAfresh(setUpOf(fields))),
    button("Copy link", copyLink),
  );
  const side = h("aside", {}, h("section.panel.steps", {}, h("h2", {}, "So far"), log), setUp);

  addEventListener("keydown", onKey, { signal });
  signal.addEventListener("abort", () => clearTimeout(timer));
  onResize(table.element, () => table.redrawPaths(), signal);
  deal({}, () => go(fields.step === "last" ? last() : Math.floor(fields.step) - 1 || 0));
  return [heading(entry), h("div.play", {}, h("div", {}, tools, trouble, stage), side)];
}
