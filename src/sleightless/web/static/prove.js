// Prove: the verdict, and the counterexample if there is one.

import { button, fill, h } from "./dom.js";
import { field, form, heading, parameterFields } from "./forms.js";
import { remember } from "./links.js";
import { failure, replayLink } from "./reports.js";
import { job, turns } from "./server.js";

const STATUSES = {
  proved: ["good", "✓", "Proved"],
  refuted: ["bad", "✗", "Refuted"],
  vacuous: ["wary", "∅", "Vacuous"],
  unknown: ["wary", "?", "Unknown"],
};

export function proveView(entry, given, signal) {
  const nextTurn = turns(signal);
  const invitation = h("p.panel.invitation", {}, "Press Prove to try every shuffle and every choice that the spectator could make.");
  const result = h("div.stack", { "aria-live": "polite" }, invitation);
  const stopButton = button("Stop", halt, { disabled: true });

  function halt() {
    nextTurn();
    stopButton.disabled = true;
    fill(result, h("p.panel.invitation", {}, "Stopped, with no verdict."));
  }

  async function prove(fields) {
    remember("prove", entry.name, fields);
    const progress = h("span", { "aria-hidden": "true" });
    fill(result, h("p.panel.waiting", {}, "Trying every case… ", progress));
    stopButton.disabled = false;
    const notes = [];
    const answer = await job("prove", { procedure: entry.name, ...fields }, nextTurn(), (message) => {
      if (message.progress) fill(progress, message.progress);
      if (message.note) notes.push(h("pre.panel", {}, message.note));
    });
    stopButton.disabled = true;
    fill(result, answer.error ? failure(answer, entry, fields) : verdictOf(answer.done, fields), notes);
    result.scrollIntoView({ block: "nearest" });
  }

  function verdictOf({ status, findings, method, counterexample }, fields) {
    const [tone, sign, title] = STATUSES[status];
    const decision = ([what, answer]) => h("li", {}, what, " → ", h("b", {}, answer));
    return [
      h("section.panel.verdict", { class: tone }, h("i", { "aria-hidden": "true" }, sign), h("h2", {}, title), h("div", {}, findings.map((text) => h("p", {}, text)), h("p.note", {}, method))),
      counterexample &&
        h(
          "section.panel.stack.counterexample",
          {},
          h("h2", {}, "A run in which it fails"),
          counterexample.decisions.length ? h("ol", {}, counterexample.decisions.map(decision)) : h("p", {}, "It fails with no shuffle and no choice."),
          counterexample.more > 0 && h("p.note", {}, `and ${counterexample.more.toLocaleString("en")} more decisions`),
          replayLink("Open in Play", entry, fields, counterexample.replay),
        ),
    ];
  }

  const question = form(
    entry,
    given,
    prove,
    h("div.fields", {}, parameterFields(entry, given), field({ name: "seconds", label: "Seconds to try", value: given.seconds, placeholder: "60" })),
    h("div.row.even", {}, h("button.primary", { type: "submit" }, "Prove"), stopButton),
  );
  return [heading(entry), h("div.asking", {}, h("section.panel", {}, question), result)];
}
