"""Live figures: their numbers against NumPy's. test_pages.py moves their sliders."""

import json

import numpy as np
import pytest
from book.html.figures import FIGURES
from numpy.testing import assert_allclose
from playwright.sync_api import expect

from tests.browser import open_tab

# For every setting of the sliders: its numbers, with one in ten of each contour's points.
SWEEP = """async (address) => {
  const { sliders, stops, compute, draw, describe } = await import(address);
  const extend = (rows, { values }) => rows.flatMap((row) => values.map((v) => [...row, v]));
  const settings = sliders.reduce(extend, [[]]);
  for (const wanted of [sliders.map(({ start }) => start), ...stops.map((stop) => stop.slice(1))])
    if (!settings.some((setting) => `${setting}` === `${wanted}`)) throw Error(`no ${wanted}`);
  return JSON.stringify(settings.map((setting) => {
    const numbers = compute(...setting);
    if (/NaN|Infinity|undefined/.test(draw(numbers) + describe(numbers))) throw Error(`${setting}`);
    numbers.contours?.forEach((c) => (c.branches = c.branches.flat().filter((_, i) => i % 10 < 1)));
    return [setting, numbers];
  }));
}"""
X, Y = np.array([[1.0, 0], [1, 1], [1, 2]]), np.array([2.0, 1, 6])


def assert_close(actual, desired):
    assert_allclose(actual, desired, rtol=1e-9, atol=1e-9)


def assert_level(contours, f):
    assert any(contour["branches"] for contour in contours)
    for contour in contours:
        assert_close([f(np.array(w)) for w in contour["branches"]], contour["level"])


def bowl_to_saddle(c, *, A, mu, contours):
    assert_close(mu, np.linalg.eigvalsh([[2, c], [c, 2]])[::-1])
    assert_level(contours, lambda w: w[0] ** 2 + c * w[0] * w[1] + w[1] ** 2)


def step_size(chosen, *, alpha, path, f, contours):
    X, y = np.array([[2.0, 1], [1, 2]]), np.array([5.0, 1])
    w = np.zeros(2)
    assert len(path) == 16
    for iterate in path:
        assert_close(iterate, w)
        w = w - chosen * X.T @ (X @ w - y)
    assert_close(f, np.sum((X @ path[-1] - y) ** 2) / 2)
    assert_level(contours, lambda w: np.sum((X @ w - y) ** 2) / 2)


def difference_error(chosen, *, exponent, h, forward, centred, bound):
    eps = np.finfo(float).eps
    assert_allclose([h, bound], [10.0**chosen, h**2 / 6 + eps / h])
    # Two libraries' exp may differ in the last bit.
    assert abs(forward - (np.exp(h) - 1) / h) <= 1.01 * eps / h
    assert abs(centred - (np.exp(h) - np.exp(-h)) / (2 * h)) <= 1.01 * eps / h


def ridge_path(lam, *, w, loss, contours):
    assert_close(w, np.linalg.lstsq(np.vstack([X, lam**0.5 * np.eye(2)]), [*Y, 0, 0])[0])
    assert_close([loss, contours[0]["level"]], np.sum((X @ w - Y) ** 2) / 2)
    assert_level(contours, lambda w: np.sum((X @ w - Y) ** 2) / 2)


def projection(*chosen, w, prediction, squared, gradient):
    r = X @ chosen - Y
    assert_close([*prediction, squared, *gradient], [*X @ chosen, r @ r, *X.T @ r])


def alignment(degrees, *, w, f, gradF, gradG, along, contours):
    A, angle = np.array([[5, 2], [2, 2]]), np.radians(degrees)
    u, tangent = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    assert_close([w, gradF, gradG], [u, 2 * A @ u, 2 * u])
    assert_close(along, (2 * A @ u @ tangent) * tangent)
    assert_close([f, contours[0]["level"]], u @ A @ u)
    assert_level(contours, lambda w: w @ A @ w)


def gaussian_fit(first, second, shared, *, determinant, contours, spread=None, misses=None):
    X = np.array([[1.0, 6], [-1, 4], [-3, 2], [-5, 4]])
    Sigma, mean = np.array([[first, shared], [shared, second]]), X.mean(axis=0)
    assert_close(determinant, np.linalg.det(Sigma))
    if np.linalg.eigvalsh(Sigma)[0] < 1e-9:
        assert (contours, spread, misses) == ([], None, None)
        return
    P = np.linalg.inv(Sigma)
    assert_close(spread, 2 * np.linalg.slogdet(Sigma).logabsdet)
    assert_close(misses, 2 * np.trace(P @ np.cov(X.T, bias=True)))
    assert_level(contours, lambda x: (x - mean) @ P @ (x - mean))


def backward_pass(bias, y, *, z, a, prediction, f, r, zBar, WBar, vBar):
    x, b = np.array([1, 2]), np.array([-1, bias, 1])
    W, v = np.array([[2, 1, -1], [1, -2, 1]]), np.array([3, 1, -2])

    def loss(W, b, v):
        z = x @ W + b
        return (v @ np.where(z.real > 0, z, 0) - y) ** 2 / 2

    def slopes(g, at):
        """By the complex step, which takes the slope at a corner to be 0, as the chapter does."""
        nudges = 1e-20j * np.eye(at.size).reshape(-1, *at.shape)
        return np.reshape([g(at + nudge).imag * 1e20 for nudge in nudges], at.shape)

    assert_close([z, a], [x @ W + b, np.maximum(x @ W + b, 0)])
    assert_close([prediction, r, f], [v @ a, v @ a - y, loss(W, b, v)])
    assert_close(WBar, slopes(lambda W: loss(W, b, v), W))
    assert_close(zBar, slopes(lambda b: loss(W, b, v), b))
    assert_close(vBar, slopes(lambda v: loss(W, b, v), v))


@pytest.mark.parametrize("name", sorted(path.stem for path in FIGURES.glob("*.js")))
def test_the_numbers_are_numpys_at_every_setting(page, serve, specimen, name):
    """Each figure needs a function of its name, above."""
    page.goto(serve(specimen) + "chapters/intro.html")
    sweep = json.loads(page.evaluate(SWEEP, f"{page.url}/../../_static/live/figures/{name}.js"))
    assert len(sweep) > 20
    for setting, numbers in sweep:
        globals()[name.replace("-", "_")](*setting, **numbers)


def test_the_static_figure_stands_in_on_paper_and_without_javascript(browser, serve, specimen):
    for scripts, media in ((False, "screen"), (True, "print")):
        with open_tab(browser, java_script_enabled=scripts) as page:
            page.goto(serve(specimen) + "chapters/specimen.html")
            expect(page.locator(".stage")).to_have_count(int(scripts))
            page.emulate_media(media=media)
            expect(page.locator("figure.live img")).to_be_visible()
            expect(page.locator(".stage")).to_be_hidden()
