// Ridge regression through (0, 2), (1, 1) and (2, 6), with an intercept.

import { Plot, fixed, vector } from "../drawing.js";
import { contour, dot, form, norm, range, solve, subtract } from "../maths.js";

const GRAM = [[3, 3], [3, 5]]; // XᵀX
const MOMENTS = [9, 13]; // Xᵀy
const BEST = [1, 2]; // where the loss is 3

const DECADE = [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8];
const STRENGTHS = [0, ...[-1, 0, 1, 2].flatMap((e) => DECADE.map((m) => Number(`${m}e${e}`))), 1000];

export const alt = "The ridge path, and the contours of loss and penalty that touch at the chosen strength.";
export const sliders = [{ label: "strength *λ*", values: STRENGTHS, start: 10, show: String }];
export const stops = [0, 1, 3, 10, 50].map((lam) => [String(lam), lam]);

const ridge = (lam) =>
  solve(GRAM.map((row, j) => row.map((entry, k) => entry + lam * (j === k))), MOMENTS);
const PATH = range(-3, 4, 0.05).map((exponent) => ridge(10 ** exponent));

export function compute(lam) {
  const w = ridge(lam);
  const excess = form(GRAM, subtract(w, BEST));
  const loss = 3 + excess / 2;
  return { w, loss, contours: [{ level: loss, branches: contour(GRAM, excess, BEST) }] };
}

export function draw({ w, contours }) {
  const plot = new Plot([-1.2, 2.6], [-0.4, 2.5]);
  plot.axes([-1, 0, 1, 2], [0, 1, 2]);
  plot.curves(contours[0].branches, "grey", 1.1);
  plot.curves(contour([[1, 0], [0, 1]], dot(w, w)), "orange dashed", 1.3);
  plot.line(PATH, "blue", 2);
  plot.dot(BEST, "", 2.5);
  plot.label(BEST, "least squares", "", [46, 6]);
  plot.label([0, 0], "+");
  plot.dot(w, "blue", 5);
  plot.label(w, "*w*(*λ*)", "blue", [24, -10]);
  return [plot];
}

export const describe = ({ w, loss }) =>
  `*w*(*λ*) = ${vector(w)}, of length ${fixed(norm(w))}.\nThe loss there is ${fixed(loss)}.`;
