// f(w) = w₁² + c w₁w₂ + w₂² = ½wᵀAw, as c passes 2.

import { Plot, fixed } from "../drawing.js";
import { contour, direction, form, range, scale } from "../maths.js";

export const alt = "The graph of a quadratic form beside its contours, for the chosen c.";
export const sliders = [{ label: "*c*", values: range(0.2, 3.5, 0.05), start: 1, show: fixed }];
export const stops = [["bowl", 1], ["trough", 2], ["saddle", 3]];

const LEVELS = [-1, -0.25, 0.25, 1, 2.25, 4];

export function compute(c) {
  const A = [[2, c], [c, 2]];
  const contours = LEVELS.map((level) => ({ level, branches: contour(A, 2 * level) }));
  return { A, mu: [2 + c, 2 - c], contours };
}

// The graph over an ellipse whose long axis is the line w₂ = −w₁, seen from a little above.
function graph(A) {
  const plot = new Plot([-1.3, 1.3], [-2.2, 1.5], { left: 0, right: 194, height: 195 });
  const [sideways, above] = [direction(0.5), direction(0.45)];
  const see = (along, across) => {
    const depth = across * sideways[0] - along * sideways[1];
    const height = form(A, [across + along, across - along]) / 2;
    const x = along * sideways[0] + across * sideways[1];
    return { depth, point: [x, 0.62 * height * above[0] + 1.6 * depth * above[1] - 0.5] };
  };
  const at = (ring, spoke) => {
    const [along, across] = scale(ring / 6, direction((spoke * Math.PI) / 12));
    return see(1.25 * along, 0.65 * across);
  };
  const tiles = range(0, 5, 1).flatMap((i) =>
    range(0, 23, 1).map((j) => [at(i, j), at(i + 1, j), at(i + 1, j + 1), at(i, j + 1)]),
  );
  const depth = (tile) => tile[0].depth + tile[2].depth;
  for (const tile of tiles.sort((a, b) => depth(b) - depth(a))) {
    plot.polygon(tile.map(({ point }) => point), "blue", 0.4);
  }
  plot.line(range(-1.25, 1.25, 0.05).map((t) => see(t, 0).point), "orange", 2.6);
  plot.dot(see(0, 0).point);
  return plot;
}

export function draw({ A, contours }) {
  const plot = new Plot([-1.6, 1.6], [-1.6, 1.6], { left: 208, right: 2, top: 16 });
  plot.axes([-1, 0, 1], [-1, 0, 1]);
  for (const { level, branches } of contours) plot.curves(branches, level < 0 ? "grey dashed" : "grey");
  plot.line([[-1.25, 1.25], [1.25, -1.25]], "orange", 2.6);
  plot.dot([0, 0]);
  return [graph(A), plot];
}

export function describe({ mu }) {
  const shape = [
    "A saddle: *f* curves down along the thick line.",
    "A trough: *f* is level along the thick line.",
    "A bowl: *f* curves up in every direction.",
  ][1 + Math.sign(mu[1])];
  return `${shape}\nThe Hessian has eigenvalues ${fixed(mu[0])} and ${fixed(mu[1])}.`;
}
