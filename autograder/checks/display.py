"""Inputs and entries as short text, for the example that comes with a verdict."""

import inspect
from collections.abc import Sequence
from typing import Any

import numpy as np

from .arrays import Array
from .verdict import Row

ROWS = 6  # entries in a table
SHOWN = 24  # entries of the largest input that is written out


def parameter_names(count: int, *functions: object) -> list[str]:
    """Names for `count` arguments, each from the first of `functions` that has one for it."""
    names: list[str] = []
    for function in functions:
        if len(names) < count:
            names += _positional(function)[len(names) :]
    return (names + [f"argument {i + 1}" for i in range(len(names), count)])[:count]


def _positional(function: Any) -> list[str]:
    if inspect.isfunction(function):
        return list(function.__code__.co_varnames[: function.__code__.co_argcount])
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):  # a plain value, or a built-in that does not say
        return []
    return [p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]


def inputs(names: Sequence[str], args: Sequence[Any]) -> str:
    """An assignment for each argument, with a line for each row of a matrix."""
    lines = (
        f"{name} = " + text(arg).replace("], [", "],\n" + " " * (len(name) + 4) + "[")
        for name, arg in zip(names, args, strict=True)
    )
    return "\n".join(lines)


def text(value: Any) -> str:
    if isinstance(value, np.ndarray | np.generic):
        small = value.size <= SHOWN
        return text(value.tolist()) if small else f"an array of shape {value.shape}"
    if isinstance(value, list | tuple):
        more = ", ..." if len(value) > SHOWN else ""
        return "[" + ", ".join(map(text, value[:SHOWN])) + more + "]"
    if isinstance(value, float):
        return f"{value:.6g}"
    return "a function" if callable(value) else repr(value)[:80]


def position(flat: int, shape: tuple[int, ...]) -> str:
    """The index of an entry as a student would type it."""
    return str([int(i) for i in np.unravel_index(flat, shape)]) if shape else "value"


def table(yours: Array, truth: Array, wrong: Any, heading: str) -> tuple[Row, ...]:
    """A few entries side by side, the wrong ones first to get a row. NaN in `truth` is unknown."""
    wrong = np.ravel(wrong)
    known = np.flatnonzero(~np.isnan(truth))
    chosen = sorted(known[np.argsort(~wrong[known], kind="stable")[:ROWS]].tolist())
    rows = [
        (position(i, yours.shape), *_pair(yours.item(i), truth.item(i), wrong[i])) for i in chosen
    ]
    return (("entry", "yours", heading, "check"), *rows) if rows else ()


def _pair(a: float, b: float, wrong: bool) -> Row:
    digits = 10 if wrong and abs(a - b) < 1e-4 * abs(b) else 6
    return f"{a + 0:.{digits}g}", f"{b + 0:.{digits}g}", "differs" if wrong else "ok"
