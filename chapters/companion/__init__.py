"""What the chapters share: one figure style, a few drawing helpers and the real data."""

from .datasets import Dataset, load_longley, load_spambase, longley_certified, split_spambase
from .drawing import arrow, contours, label, matrix, plane
from .style import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PURPLE,
    RED,
    WIDTH,
    number,
    tint,
    use_style,
)

__all__ = [
    "BLUE",
    "GREEN",
    "GREY",
    "INK",
    "ORANGE",
    "PURPLE",
    "RED",
    "WIDTH",
    "Dataset",
    "arrow",
    "contours",
    "label",
    "load_longley",
    "load_spambase",
    "longley_certified",
    "matrix",
    "number",
    "plane",
    "split_spambase",
    "tint",
    "use_style",
]
