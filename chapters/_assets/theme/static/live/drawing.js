// Draw in the coordinates of the mathematics, and get SVG. A figure is WIDTH units wide.

import { add, norm, scale, subtract, unit } from "./maths.js";

export const WIDTH = 360;

const minus = (text) => text.replace("-", "−");
export const fixed = (x, digits = 2) => minus((Number(x.toFixed(digits)) + 0).toFixed(digits));
export const vector = (v) => `(${v.map((entry) => fixed(entry)).join(", ")})`;

export function scientific(x) {
  const [digits, exponent] = x.toExponential(1).split("e");
  return x ? `${minus(digits)}\u00a0×\u00a010^{${minus(String(Number(exponent)))}}` : "0";
}

// In a label, *w* is a variable, _{1} a subscript and ^{2} a superscript.
export const html = (text) =>
  text
    .replace(/\*(.+?)\*/g, '<span class="math">$1</span>')
    .replace(/_\{(.+?)\}/g, "<sub>$1</sub>")
    .replace(/\^\{(.+?)\}/g, "<sup>$1</sup>");

const shifted = (dy) =>
  `<tspan dy="${dy}" font-size="78%">$1</tspan><tspan dy="${-dy}">\u200b</tspan>`;
const spans = (text) =>
  text
    .replace(/\*(.+?)\*/g, '<tspan class="math">$1</tspan>')
    .replace(/_\{(.+?)\}/g, shifted(4))
    .replace(/\^\{(.+?)\}/g, shifted(-5));

const path = (pixels, style, width) => {
  const d = pixels.map((pixel) => pixel.map((entry) => entry.toFixed(2))).join("L");
  return `<path class="${style}" stroke-width="${width}" d="M${d}"/>`;
};
const text = ([x, y], words, style, more = 'text-anchor="middle"') =>
  `<text class="${style}" x="${x}" y="${y}" ${more}>${spans(words)}</text>`;

// A window on the plane, at equal scales unless it is given a height. A `style` is a list of
// classes from interactive.css, such as "blue dashed".
export class Plot {
  constructor(xs, ys, { left = 44, right = 8, top = 8, height } = {}) {
    const width = WIDTH - left - right;
    height ??= (width * (ys[1] - ys[0])) / (xs[1] - xs[0]);
    Object.assign(this, { xs, ys, left, top, width, height, inside: [], over: [] });
    this.bottom = this.extent = top + height;
  }

  pixel([x, y]) {
    const fraction = (value, [low, high]) => (value - low) / (high - low);
    return [
      this.left + this.width * fraction(x, this.xs),
      this.bottom - this.height * fraction(y, this.ys),
    ];
  }

  axes(xTicks, yTicks, names = ["*w*_{1}", "*w*_{2}"], tick = (value) => fixed(value, 0)) {
    const { left, top, bottom, width, height, over } = this;
    over.push(path([[left, top], [left, bottom], [left + width, bottom]], "grey", 0.8));
    for (const value of xTicks) {
      const [x] = this.pixel([value, 0]);
      over.push(path([[x, bottom], [x, bottom + 3]], "grey", 0.8));
      over.push(text([x, bottom + 14], tick(value), "grey"));
    }
    for (const value of yTicks) {
      const [, y] = this.pixel([0, value]);
      over.push(path([[left - 3, y], [left, y]], "grey", 0.8));
      over.push(text([left - 6, y], tick(value), "grey", 'text-anchor="end"'));
    }
    const aside = Math.max(...yTicks.map((value) => tick(value).length)) > 2 ? 52 : 32;
    const [x, y] = [left - aside, top + height / 2];
    over.push(text([left + width / 2, bottom + 31], names[0], ""));
    over.push(text([x, y], names[1], "", `text-anchor="middle" transform="rotate(-90 ${x} ${y})"`));
    this.extent = bottom + 44;
  }

  line(points, style = "", width = 1.6) {
    this.inside.push(path(points.map((point) => this.pixel(point)), style, width));
  }

  // The branches of a contour.
  curves(branches, style = "grey", width = 0.8) {
    branches.forEach((points) => this.line(points, style, width));
  }

  polygon(corners, style, width = 0) {
    this.line([...corners, corners[0]], `${style} tinted`, width);
  }

  dot(point, style = "", radius = 3.5) {
    const [x, y] = this.pixel(point);
    this.inside.push(`<circle class="${style}" cx="${x}" cy="${y}" r="${radius}"/>`);
  }

  arrow(start, move, style = "") {
    const [tail, tip] = [start, add(start, move)].map((point) => this.pixel(point));
    const length = norm(subtract(tip, tail));
    if (length < 1) return;
    const [x, y] = scale(Math.min(8, length), unit(subtract(tip, tail)));
    const [neck, side] = [subtract(tip, [x, y]), scale(0.4, [-y, x])];
    this.inside.push(path([tail, neck], style, 1.8));
    this.inside.push(path([tip, add(neck, side), subtract(neck, side)], `${style} solid`, 0));
  }

  // The offset is in the figure's units, rightwards and upwards.
  label(point, words, style = "", [right, up] = [0, 0]) {
    this.over.push(text(add(this.pixel(point), [right, -up]), words, style));
  }

  toString() {
    const { left, top, width, height } = this;
    const frame = `x="${left}" y="${top}" width="${width}" height="${height}"`;
    const clipped = `<svg ${frame} viewBox="${[left, top, width, height]}">`;
    return `${clipped}${this.inside.join("")}</svg>${this.over.join("")}`;
  }
}
