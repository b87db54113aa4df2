// Walks along a spread, as arcs from card to card: above it and below it by turns, solid and dashed.

import { h, svg } from "./dom.js";

const COLOURS = ["#5fd4ff", "#ff9d76", "#c9f26b", "#f5a3ff", "#ffffff"];
const MOST_NAMED = 10;

/** The walks on this pile, as far as they have come by this step. */
export function pathsOn(pile, walks, index) {
  const paths = walks
    .filter((walk) => walk.on === pile)
    .map((walk, n) => ({
      label: walk.label || `From card ${walk.stops[0][1]}`,
      colour: COLOURS[n % COLOURS.length],
      below: n % 2 === 1,
      positions: walk.stops.filter(([step]) => step <= index).map(([, position]) => position),
    }))
    .filter(({ positions }) => positions.length);
  const met = (path, n) => path.positions.find((position) => paths.slice(0, n).some((other) => other.positions.includes(position)));
  return paths.map((path, n) => ({ ...path, met: met(path, n) }));
}

export function legendOf(paths) {
  const item = ({ met, ...path }) => {
    const key = h("i", { class: path.below && "below", "--path": path.colour });
    const meeting = met && h("b", {}, paths.length === 2 ? `The paths meet at card ${met}` : `joins at ${met}`);
    return h("li", {}, key, path.label, meeting);
  };
  return h("ul.legend", { "aria-label": "Paths" }, paths.slice(0, MOST_NAMED).map(item));
}

export function drawPaths(spread, items, paths) {
  const pitch = items[0].offsetWidth;
  const height = items[0].offsetHeight;
  const rightmost = Math.max(...items.map((item) => item.offsetLeft)) + pitch;
  const shapes = paths.map(({ colour, below, positions, met }) => {
    const way = below ? 1 : -1;
    // Among many, a path that only follows another from some card on is not drawn twice.
    const onward = (path) => String(path.filter((position) => position >= met));
    const follows = paths.length > 2 && met && paths.some((other) => other.positions !== positions && onward(other.positions).startsWith(onward(positions)));
    const points = positions.filter((position) => !follows || position <= met).map((position) => {
      const { offsetLeft, offsetTop } = items[position - 1];
      return [offsetLeft + pitch / 2, offsetTop + (below ? height + 3 : -3)];
    });
    const arcs = points.slice(1).map(([x, y], n) => {
      const [x0, y0] = points[n];
      const rise = way * 16;
      if (y === y0) return `M${x0} ${y}C${x0} ${y + rise * 1.3} ${x} ${y + rise * 1.3} ${x} ${y}`;
      // The spread wraps: out at the right, and in again at the left.
      return `M${x0} ${y0}q0 ${rise} 18 ${rise}H${rightmost + pitch}M-8 ${y + rise}H${Math.max(x - 18, -8)}Q${x} ${y + rise} ${x} ${y}`;
    });
    const dots = points.map(([cx, cy]) => svg("circle", { cx, cy, r: 4.5 }));
    return svg("g", { class: below && "below", "--path": colour }, svg("path", { d: arcs.join("") }), dots);
  });
  spread.parentNode.querySelector("svg")?.remove();
  spread.after(svg("svg.paths", { "aria-hidden": "true" }, shapes));
}
