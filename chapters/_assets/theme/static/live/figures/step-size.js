// Fifteen steps of gradient descent on ½‖Xw − y‖², with X = [[2, 1], [1, 2]] and y = (5, 1).

import { Plot, fixed, scientific } from "../drawing.js";
import { contour, form, range, scale, subtract, times } from "../maths.js";

const A = [[5, 4], [4, 5]]; // XᵀX
const MU = [9, 1];
const BEST = [3, -1];
const LIMIT = 2 / MU[0];

export const alt = "The path of gradient descent across elliptical contours, for the chosen step size.";
export const sliders = [
  {
    label: "step size *α*",
    values: [...range(0.005, 0.22, 0.005), LIMIT, ...range(0.225, 0.26, 0.005)],
    start: 0.2,
    show: (alpha) => (alpha === LIMIT ? "2/9" : fixed(alpha, 3)),
  },
];
export const stops = [["0.03", 0.03], ["0.1", 0.1], ["0.2", 0.2], ["2/9", LIMIT], ["0.25", 0.25]];

export function compute(alpha) {
  const path = [[0, 0]];
  while (path.length <= 15) {
    const w = path.at(-1);
    path.push(subtract(w, scale(alpha, times(A, subtract(w, BEST)))));
  }
  const contours = [0.5, 2, 6, 13, 25].map((level) => ({
    level,
    branches: contour(A, 2 * level, BEST),
  }));
  return { alpha, path, f: form(A, subtract(path.at(-1), BEST)) / 2, contours };
}

export function draw({ alpha, path, contours }) {
  const plot = new Plot([-1.4, 6], [-3.3, 2.5]);
  const colour = alpha < LIMIT ? "blue" : "red";
  plot.axes([0, 2, 4], [-2, 0, 2]);
  contours.forEach(({ branches }) => plot.curves(branches));
  plot.line(path, colour, 1.2);
  path.forEach((w) => plot.dot(w, colour, 2.4));
  plot.label(BEST, "★");
  plot.label([0, 0], "start", colour, [-24, 0]);
  return [plot];
}

export function describe({ alpha, f }) {
  const fate = ["converge", "bounce for ever", "diverge"];
  const value = f < 0.1 || f > 999 ? scientific(f) : fixed(f);
  return `Fifteen steps take *f* from 13 to ${value}.
    The iterates ${fate[1 + Math.sign(alpha - LIMIT)]}.`;
}
