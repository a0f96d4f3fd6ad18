"""What a call does to its arguments. The worker observes it, and the judge can act it out."""

from contextlib import suppress
from typing import Any

import numpy as np

from .messages import Alias

MUTABLE = (np.ndarray, list, dict, set)


def alias(result: Any, arguments: list[Any]) -> Alias | None:
    """The argument that `result` is, or is a view of."""
    for place, argument in enumerate(arguments):
        if result is argument and isinstance(result, MUTABLE):
            return Alias(place)
        if type(result) is type(argument) is np.ndarray and result.base is argument:
            return Alias(place, result.ctypes.data - argument.ctypes.data, result.strides)
    return None


def acted_out(arguments: list[Any], after: Any, result: Any, alias: Alias | None) -> Any:
    """Do to the test's own `arguments` what was done to the copies, and give the result."""
    with suppress(LookupError, AttributeError, TypeError, ValueError, OverflowError):  # untrusted
        for argument, value in zip(arguments, after or (), strict=False):
            _overwrite(argument, value)
        if alias and alias.strides is None:
            return arguments[alias.place]
        if alias and (viewed := arguments[alias.place]).dtype == result.dtype:
            return np.ndarray(result.shape, result.dtype, viewed, alias.offset, alias.strides)
    return result


def _overwrite(argument: Any, value: Any) -> None:
    if isinstance(argument, np.ndarray):
        np.copyto(argument, value)
    elif isinstance(argument, list):
        argument[:] = value
    elif isinstance(argument, dict | set):
        argument.clear()
        argument.update(value)
