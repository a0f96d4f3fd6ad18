// The predictions Xw for three examples fill a plane, and the labels y lie above it.

import { Plot, fixed, vector } from "../drawing.js";
import { add, dot, norm, range, scale, subtract, times, unit } from "../maths.js";

const X = [[1, 0], [1, 1], [1, 2]];
const COLUMNS = [[1, 1, 1], [0, 1, 2]];
const Y = [2, 1, 6];
const FOOT = times(X, [1, 2]);

export const alt = "A point y above a plane, joined to the foot of its perpendicular and to the chosen prediction.";
export const sliders = [
  { label: "*w*_{1}", values: range(0, 3, 0.1), start: 2.5, show: (w) => fixed(w, 1) },
  { label: "*w*_{2}", values: range(0.5, 2.5, 0.1), start: 2, show: (w) => fixed(w, 1) },
];
export const stops = [["the best weights", 1, 2], ["another choice", 2.5, 2]];

// Axes for the drawing: along the best prediction, across the plane, and up towards y.
const ALONG = unit(FOOT);
const UP = unit(subtract(Y, FOOT));
const ACROSS = unit(subtract(COLUMNS[1], scale(dot(COLUMNS[1], ALONG), ALONG)));
const VIEW = [add(ALONG, scale(0.45, ACROSS)), add(scale(0.6, ACROSS), scale(1.15, UP))];
const see = (point) => times(VIEW, point);

export function compute(...w) {
  const prediction = times(X, w);
  const r = subtract(prediction, Y);
  return { w, prediction, squared: dot(r, r), gradient: times(COLUMNS, r) };
}

export function draw({ w, prediction }) {
  const plot = new Plot([-1.7, 10.6], [-2.5, 3.7], { left: 0, right: 0, top: 0 });
  const [origin, top, foot, chosen] = [[0, 0, 0], Y, FOOT, prediction].map(see);
  const corners = [[-0.2, -3.2], [11.2, -3.2], [9.7, 1.8], [-1.7, 1.8]];
  plot.polygon(corners.map(([a, b]) => see(add(scale(a, ALONG), scale(b, ACROSS)))), "blue");
  plot.label([1.2, -2.25], "column space of *X*", "blue");

  const [first, second] = COLUMNS.map((column, j) => see(scale(w[j], column)));
  plot.arrow(origin, first, "blue");
  plot.arrow(first, second, "blue");
  if (w[0] >= 0.8) plot.label(scale(0.5, first), "*w*_{1}*X*_{:1}", "blue bare", [-14, -13]);
  if (w[1] >= 1) plot.label(add(first, scale(0.5, second)), "*w*_{2}*X*_{:2}", "blue bare", [0, -13]);
  plot.arrow(origin, top);
  plot.arrow(top, subtract(foot, top), "orange");

  const miss = subtract(prediction, FOOT);
  if (norm(miss) > 0) {
    const [side, rise] = [unit(miss), UP].map((v) => scale(Math.min(0.4, norm(miss)), v));
    plot.line([side, add(side, rise), rise].map((v) => see(add(FOOT, v))), "", 0.8);
    plot.line([top, chosen, foot], "red dashed");
    plot.dot(chosen, "red");
    plot.label(chosen, "*Xw*", "red bare", [12, -13]);
  }
  [origin, top, foot].forEach((point) => plot.dot(point, "", 2.6));
  plot.label(origin, "0", "bare", [-9, 5]);
  plot.label(top, "*y*", "", [0, 13]);
  plot.label(foot, "*Xw*^{★}", "bare", [-28, 11]);
  return [plot];
}

export function describe({ squared, gradient }) {
  const verdict = norm(gradient) ? "" : ", so *r* is perpendicular to the plane";
  return `‖*Xw* − *y*‖^{2} = 6 + ${fixed(squared - 6)}, by Pythagoras.
    *X*^{T}*r* = ${vector(gradient)}${verdict}.`;
}
