// The slope of exp at 0, which is 1, measured in the browser's own 64-bit arithmetic.

import { Plot, fixed, scientific } from "../drawing.js";
import { range } from "../maths.js";

const POWERS = range(-15, -1, 0.1);
const EPS = Number.EPSILON;
const power = (exponent) => `10^{${fixed(exponent, exponent % 1 ? 1 : 0)}}`;

export const alt = "The errors of forward and centred differences against the step, with the chosen step marked.";
export const sliders = [{ label: "step *h*", values: POWERS, start: -5, show: power }];
export const stops = [-14, -8, -5, -2].map((exponent) => [power(exponent), exponent]);

export function compute(exponent) {
  const h = 10 ** exponent;
  return {
    exponent,
    h,
    forward: (Math.exp(h) - 1) / h,
    centred: (Math.exp(h) - Math.exp(-h)) / (2 * h),
    bound: h ** 2 / 6 + EPS / h,
  };
}

const CURVE = POWERS.map(compute);
const error = (slope) => Math.abs(slope - 1);

export function draw(chosen) {
  const plot = new Plot([-15.5, -0.5], [-14, 0], { left: 62, top: 14, height: 225 });
  const point = (row, rule) => [row.exponent, Math.log10(Math.max(error(row[rule]), EPS))];
  plot.axes(range(-14, -2, 3), range(-12, 0, 3), ["step *h*", "size of the error"], power);
  plot.line([[chosen.exponent, -14], [chosen.exponent, 0]], "grey", 0.8);
  plot.line(CURVE.map(({ exponent, bound }) => [exponent, Math.log10(bound)]), "dotted");
  for (const [rule, colour, width] of [["forward", "orange", 1.1], ["centred", "blue", 1.7]]) {
    plot.line(CURVE.map((row) => point(row, rule)), colour, width);
    plot.dot(point(chosen, rule), colour, 4.5);
  }
  plot.label([-5.2, -3], "forward", "orange");
  plot.label([-2, -8], "centred", "blue");
  plot.label([-12.8, -12.5], "rounding", "grey");
  plot.label([-2.5, -12.5], "truncation", "grey");
  return [plot];
}

export function describe({ forward, centred }) {
  const line = (name, slope) => `${name} ${fixed(slope, 12)}, error ${scientific(error(slope))}`;
  return `The true slope is 1.\n${line("Forward:", forward)}\n${line("Centred:", centred)}`;
}
