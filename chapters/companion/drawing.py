"""The drawings that recur: the plane, a function's contours, vectors and matrices."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.contour import QuadContourSet
from matplotlib.patches import FancyArrowPatch, Rectangle
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike, NDArray

from .style import BLUE, GREY, INK, tint

Pair = tuple[float, float]


def _pair(point: ArrayLike) -> Pair:
    first, second = np.asarray(point, dtype=float)
    return float(first), float(second)


def plane(ax: Axes, xlim: Pair, ylim: Pair, names: tuple[str, str] = ("$w_1$", "$w_2$")) -> None:
    """Show a window on the plane at equal scales, so that right angles look right."""
    ax.set(xlim=xlim, ylim=ylim, xlabel=names[0], ylabel=names[1], aspect="equal")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))


def contours(
    ax: Axes,
    f: Callable[[NDArray[np.float64]], float],
    levels: int | Sequence[float] = 8,
    *,
    colour: str = GREY,
    labelled: bool = False,
) -> QuadContourSet:
    """Draw level curves of f(w), w of shape (2,), over the current limits; negative ones dashed."""
    first, second = np.linspace(*ax.get_xlim(), 70), np.linspace(*ax.get_ylim(), 70)
    heights = [[f(np.array([u, v])) for u in first] for v in second]
    curves = ax.contour(first, second, heights, levels, colors=colour, linewidths=0.9, zorder=1)
    if labelled:
        ax.clabel(curves, fmt=lambda level: f"{level:g}".replace("-", "−"), fontsize=11)
    return curves


def arrow(
    ax: Axes, start: ArrayLike, vector: ArrayLike, colour: str = BLUE, *, dashed: bool = False
) -> None:
    """Draw `vector` with its tail at `start`. The limits of the axes stay as they are."""
    tip = np.add(start, vector)
    ax.add_artist(
        FancyArrowPatch(
            _pair(start),
            _pair(tip),
            arrowstyle="-|>",
            mutation_scale=14,
            shrinkA=0,
            shrinkB=0,
            color=colour,
            linewidth=2,
            linestyle=(0, (2, 1.5)) if dashed else "solid",
            zorder=4,
        )
    )


def label(ax: Axes, point: ArrayLike, text: str, colour: str = INK, offset: Pair = (0, 0)) -> None:
    """Centre `text` at `offset` (in points) from `point`, on a patch that hides lines behind it."""
    ax.annotate(
        text,
        _pair(point),
        xytext=offset,
        textcoords="offset points",
        color=colour,
        ha="center",
        va="center",
        bbox={"facecolor": "white", "edgecolor": "none", "pad": 1},
        zorder=5,
    )


def matrix(
    ax: Axes,
    entries: Sequence[Sequence[str]],
    corner: Pair = (0, 0),
    *,
    fills: Mapping[tuple[int, int], str] | None = None,
    cell: Pair = (1, 1),
) -> None:
    """Draw a grid of texts, top left at `corner`, tinting entry (i, j) with `fills[i, j]`."""
    width, height = cell
    for i, row in enumerate(entries):
        for j, text in enumerate(row):
            left, bottom = corner[0] + j * width, corner[1] - (i + 1) * height
            fill = tint(fills[i, j], 0.28) if fills and (i, j) in fills else "white"
            ax.add_patch(
                Rectangle((left, bottom), width, height, facecolor=fill, edgecolor=GREY, lw=0.8)
            )
            ax.text(left + width / 2, bottom + height / 2, text, ha="center", va="center")
    ax.set_aspect("equal")
    ax.set_axis_off()
    ax.autoscale_view()
