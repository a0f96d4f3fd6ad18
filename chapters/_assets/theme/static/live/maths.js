// Vectors as arrays, and matrices as arrays of rows.

export const dot = (u, v) => u.reduce((sum, entry, j) => sum + entry * v[j], 0);
export const norm = (v) => Math.hypot(...v);
export const add = (u, v) => u.map((entry, j) => entry + v[j]);
export const scale = (c, v) => v.map((entry) => c * entry);
export const subtract = (u, v) => add(u, scale(-1, v));
export const unit = (v) => scale(1 / norm(v), v);
export const times = (A, v) => A.map((row) => dot(row, v));
export const form = (A, v) => dot(v, times(A, v));
export const direction = (angle) => [Math.cos(angle), Math.sin(angle)];

export function solve([[a, b], [c, d]], [u, v]) {
  return scale(1 / (a * d - b * c), [d * u - b * v, a * v - c * u]);
}

// From `first` to `last`, rounded so that 0.1 + 0.2 is 0.3.
export function range(first, last, step) {
  const length = Math.round((last - first) / step) + 1;
  return Array.from({ length }, (_, i) => Number((first + i * step).toFixed(10)));
}

// The curve (w − centre)ᵀA(w − centre) = level, as one list of points for each of its branches.
export function contour(A, level, centre = [0, 0]) {
  const branches = [[]];
  for (const degrees of range(0, 360, 0.5)) {
    const q = direction((degrees * Math.PI) / 180);
    const radius = Math.sqrt(level / form(A, q)); // NaN where this ray misses the curve
    if (radius < 100) branches.at(-1).push(add(centre, scale(radius, q)));
    else branches.push([]);
  }
  return branches.filter((points) => points.length > 1);
}
