// f(w) = wᵀAw on the unit circle g(w) = wᵀw − 1 = 0.

import { Plot, fixed, vector } from "../drawing.js";
import { add, contour, direction, dot, form, norm, range, scale, subtract, times, unit } from "../maths.js";

const A = [[5, 2], [2, 2]];
const TOP = (Math.atan2(1, 2) * 180) / Math.PI; // the angle of the leading eigenvector, (2, 1)
const ANGLES = [...range(0, 360, 2), ...range(0, 270, 90).map((turn) => TOP + turn)];

export const alt = "The gradients of f and g at the chosen point of the unit circle, and the contour of f through it.";
export const sliders = [
  {
    label: "angle of *w*",
    values: ANGLES.sort((a, b) => a - b),
    start: 90,
    show: (degrees) => `${fixed(degrees, degrees % 1 ? 1 : 0)}°`,
  },
];
export const stops = [["(0, 1)", 90], ["maximum", TOP], ["minimum", TOP + 90]];

export function compute(degrees) {
  const w = direction((degrees * Math.PI) / 180);
  const [f, gradF, gradG] = [form(A, w), scale(2, times(A, w)), scale(2, w)];
  const along = subtract(gradF, scale(dot(gradF, w), w));
  return { w, f, gradF, gradG, along, contours: [{ level: f, branches: contour(A, f) }] };
}

export function draw({ w, gradF, gradG, along, contours }) {
  const plot = new Plot([-2.6, 2.6], [-2.3, 2.3]);
  const [forF, forG] = [scale(1 / 10, gradF), scale(1 / 4, gradG)];
  plot.axes([-2, -1, 0, 1, 2], [-2, -1, 0, 1, 2]);
  plot.curves(contours[0].branches, "grey", 1);
  plot.curves(contour([[1, 0], [0, 1]], 1), "", 1.4);
  plot.arrow(w, scale(1 / 10, along), "green dashed");
  // The shorter arrow goes on top, so that both show when they line up.
  const arrows = [[forF, "blue"], [forG, "orange"]].sort(([u], [v]) => norm(v) - norm(u));
  arrows.forEach(([move, colour]) => plot.arrow(w, move, colour));
  plot.dot(w);
  // The two labels go on opposite sides, so that they never meet.
  const side = norm(along) > 1e-9 ? unit(along) : [-w[1], w[0]];
  plot.label(add(w, forF), "∇*f*", "blue", add(scale(14, side), scale(8, w)));
  plot.label(add(w, forG), "∇*g*", "orange", add(scale(-16, side), scale(4, w)));
  plot.label(scale(-1, w), "*g* = 0", "", scale(-20, w)); // just outside the circle, opposite w
  return [plot];
}

export function describe({ w, f, along }) {
  const finding =
    norm(along) > 1e-9
      ? `The part of ∇*f* along the circle has length ${fixed(norm(along))}.`
      : `The gradients line up: ∇*f* = ${fixed(f, 0)}\u2009∇*g*.`;
  return `At *w* = ${vector(w)}, *f*(*w*) = ${fixed(f)}.\n${finding}`;
}
