"""Dicts, lists and tuples of arrays and numbers, such as the parameters of a network."""

from collections.abc import Mapping
from functools import reduce
from operator import getitem
from typing import Any

import numpy as np

from .arrays import Function, real

Path = tuple[Any, ...]  # the keys and indices that lead to one part


def is_array(value: Any) -> bool:
    """Whether NumPy reads `value` as one array of numbers."""
    try:
        real(value)
    except (TypeError, ValueError):
        return False
    return True


def items(tree: Any) -> dict[Any, Any] | None:
    """What a container holds, by key or index. None for an array, or a list that spells one."""
    if isinstance(tree, np.ndarray):  # the usual case, and so the first
        return None
    if isinstance(tree, Mapping):
        return dict(tree)
    if not isinstance(tree, list | tuple):
        return None
    spelt = is_array(tree) and not any(getattr(item, "ndim", 0) for item in tree)
    return None if spelt else dict(enumerate(tree))


def parts(tree: Any, path: Path = ()) -> dict[Path, Any]:
    """Each array or number, by its path."""
    if (held := items(tree)) is None:
        return {path: tree}
    return {p: part for key, item in held.items() for p, part in parts(item, (*path, key)).items()}


def rebuilt(tree: Any, change: Function, path: Path = ()) -> Any:
    """A tree of the same form, with `change(path, part)` for each part."""
    if (held := items(tree)) is None:
        return change(path, tree)
    new = {key: rebuilt(item, change, (*path, key)) for key, item in held.items()}
    if isinstance(tree, Mapping):
        return new
    return getattr(tree, "_make", type(tree))(new.values())  # a named tuple has _make


def floats(x: Any) -> Any:
    """A float64 copy of x as f receives it: one array if it can be, and else of the same form."""
    return real(x)[()] if is_array(x) else rebuilt(x, lambda _, part: real(part)[()])


def replaced(tree: Any, path: Path, new: Any) -> Any:
    return rebuilt(tree, lambda p, part: new if p == path else part)


def with_part(tree: Any, path: Path, new: Any) -> Any:
    """As `floats`, with `new` for one part. It runs at every evaluation of f."""
    x = rebuilt(tree, lambda p, part: np.array(new if p == path else part, np.float64)[()])
    return x if isinstance(x, Mapping) or not is_array(x) else real(x)


def has_parts(x: Any) -> bool:
    """Whether x is several parameters. A list of numbers, or of equal rows, is one."""
    return items(x) is not None and (not is_array(x) or np.ndim(x) > 2)


def name(path: Path, whole: str = "") -> str:
    """A part as a student would type it, such as `W1`, `layers[0]['b']` or `params[1]`."""
    head, rest = (path[0], path[1:]) if isinstance(path[0], str) else (whole, path)
    return f"`{head}" + "".join(f"[{key!r}]" for key in rest) + "`"


def part_at(tree: Any, path: Path) -> Any:
    return reduce(getitem, path, tree)
