// A grouped result, as bars or a line. The table beside it has the units.

import { el } from "./dom.js";

const [WIDTH, HEIGHT, MARGIN] = [600, 160, 8];

// The default of three decimals would show a small rate as 0.
/** @type {object} */
const DIGITS = { maximumFractionDigits: 3, maximumSignificantDigits: 3, roundingPriority: "morePrecision" };

export function chart({ kind, labels, values }) {
  const low = Math.min(0, ...values);
  const range = Math.max(0, ...values) - low || 1;
  const share = (value) => (value - low) / range;
  const node = el(`div.chart.${kind}`, kind === "line" ? line(labels, values, share) : bars(labels, values, share));
  node.ariaHidden = "true";
  return node;
}

function bars(labels, values, share) {
  return labels.flatMap((label, index) => {
    const [from, to] = [share(0), share(values[index])].sort((a, b) => a - b);
    const bar = el("i");
    Object.assign(bar.style, { marginInlineStart: `${from * 100}%`, width: `${(to - from) * 100}%` });
    return [el("span", label), el("span", bar), el("span", values[index].toLocaleString(undefined, DIGITS))];
  });
}

function line(labels, values, share) {
  const x = (index) => MARGIN + ((WIDTH - 2 * MARGIN) * index) / (values.length - 1);
  const y = (value) => HEIGHT - MARGIN - (HEIGHT - 2 * MARGIN) * share(value);
  const picture = svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}` });
  picture.append(
    svg("line", { x1: 0, x2: WIDTH, y1: y(0), y2: y(0) }),
    svg("polyline", { points: values.map((value, index) => `${x(index)},${y(value)}`).join(" ") }),
    ...values.map((value, index) => svg("circle", { cx: x(index), cy: y(value), r: 3 })),
  );
  return [picture, el("div", el("span", labels[0]), el("span", labels.at(-1)))];
}

function svg(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}
