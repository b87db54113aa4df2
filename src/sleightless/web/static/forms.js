// The heading and the form that a procedure's docstring and parameters make.

import { h } from "./dom.js";

let serial = 0;

export function heading(entry) {
  const rules = entry.rules.length > 0 && h("details", {}, h("summary", {}, "Rules"), entry.rules.map((text) => h("p", {}, text)));
  const title = entry.title ?? entry.name.split(":").at(-1);
  const about = entry.back ? h("a", { href: entry.back }, "Back to the set-up card") : entry.summary;
  return h("div.heading", {}, h("h1", {}, title), h("p", {}, about), rules);
}

/** A labelled control. `options`, as [value, label] pairs, makes it a menu. */
export function field({ name, label, value = "", help = "", options, wide, ...more }) {
  const id = `field-${serial++}`;
  const properties = { id, name, "aria-describedby": help && `${id}-help`, ...more };
  const control = options
    ? h("select", properties, options.map(([key, text]) => h("option", { value: key, selected: key === value }, text)))
    : h("input", { value, autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...properties });
  return h("div.field", { class: wide && "wide" }, h("label", { for: id }, label), control, help && h("small", { id: `${id}-help` }, help));
}

export function parameterFields(entry, fields) {
  return entry.fields.map(({ name, kind, text, help }) => {
    const options = kind === "switch" ? [["true", "yes"], ["false", "no"]] : undefined;
    const typed = fields[`set.${name}`] ?? text;
    const value = options ? String(/^(true|yes|on|1)$/i.test(typed)) : typed;
    return field({ name: `set.${name}`, label: name, value, help: help.replace(/^./, (first) => first.toUpperCase()), options, wide: text.length > 24 || help.length > 70, disabled: kind === "fixed" });
  });
}

/** A form that hands `submit` its fields, less the parameters that are as the procedure has them. */
export function form(entry, fields, submit, ...children) {
  const defaults = Object.fromEntries((entry?.fields ?? []).map(({ name, text }) => [`set.${name}`, text]));
  const designed = Object.entries(fields).filter(([name]) => entry && name.startsWith("design."));
  const element = h("form", {}, children);
  element.read = () => Object.fromEntries([...designed, ...[...new FormData(element)].filter(([name, text]) => text !== defaults[name])]);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    submit(element.read());
  });
  return element;
}
