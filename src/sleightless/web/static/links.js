// The page's whole state is in its address: #view/procedure?name=value&...

export function readLink() {
  const [, view, name, query] = location.hash.match(/^#?([^/?]*)\/?([^?]*)\??(.*)$/s);
  const procedure = new URLSearchParams(`name=${name}`).get("name");
  return { view, procedure, fields: Object.fromEntries(new URLSearchParams(query)) };
}

export function link(view, procedure = "", fields = {}) {
  const given = Object.entries(fields).filter(
    ([name, value]) => value !== undefined && (value !== "" || name.startsWith("set.")),
  );
  const query = new URLSearchParams(given).toString().replaceAll("%2C", ",");
  const name = encodeURIComponent(procedure).replaceAll("%3A", ":");
  return `#${view}${name && `/${name}`}${query && `?${query}`}`;
}

/** Keep the address up to date, with no new entry in the history. */
export function remember(view, procedure, fields) {
  history.replaceState(null, "", link(view, procedure, fields));
  dispatchEvent(new Event("linkchange"));
}

/** The fields that say which procedure is meant, and so travel from view to view. */
export function setUpOf(fields) {
  return Object.fromEntries(Object.entries(fields).filter(([name]) => /^(set|design)\./.test(name)));
}
