"""What to say about a result, or a part of one, that is a multiple of the right one."""

import numpy as np

from .arrays import Args
from .verdict import Kind

Finding = tuple[str, str]  # a kind and a hint

COUNT = "That factor looks like a count: is it a mean or a sum, and how many terms contribute?"
TRUNCATED = (
    "Your entries are the right ones with their fractions cut off. An array of integers does that "
    "to whatever is stored in it, so start from floats, such as `np.zeros` gives."
)


def near(a: float, b: float) -> bool:
    return abs(a - b) <= 1e-4 * (abs(b) or 0.5)


def scaled(subject: str, ratio: float, args: Args, *, whole: bool, rest: str = "") -> Finding:
    """`subject` is `ratio` times what it should be. `args` show what a mean might divide by.

    Unless the subject is the `whole` result it is a term, and `rest` may speak of the others.
    """
    if near(ratio, 0) and not whole:
        return Kind.MISSING_TERM, f"{subject} is missing.{rest}"
    if near(ratio, -1):
        return Kind.SIGN, f"{subject} has the wrong sign.{rest} Follow each minus sign through."
    large = abs(ratio) > 1
    times = abs(ratio) if large else 1 / abs(ratio)
    digits = max(4, 2 - int(np.log10(max(times - 1, 1e-8))))  # enough to tell it from 1
    fact = f"{subject} is {times:.{digits}g} times too {'large' if large else 'small'}"
    fact += f", and has the wrong sign.{rest}" if ratio < 0 else f".{rest}"
    if _is_count(times, args):
        return Kind.MEAN_VS_SUM, f"{fact} {COUNT}"
    if not near(times, 2):
        advice = "Look for a constant factor that was dropped or added."
    elif large:
        advice = "Is it doubled, or is a ½ lost?"
    else:
        advice = "Is a factor of 2 lost, or a ½ added?"
    return Kind.FACTOR if whole else Kind.TERM_FACTOR, f"{fact} {advice}"


def _is_count(times: float, args: Args) -> bool:
    """Whether `times` looks like a number of examples. A 2 is far more often a square's."""
    arrays = [arg for arg in args if isinstance(arg, np.ndarray) and arg.ndim]
    counts = {count for array in arrays for count in (*array.shape, array.size)}
    if len(args) == 1 and 5 <= times < 1e7:  # the data are hidden in f
        counts.add(round(times))
    return any(count > 2 and abs(times - count) < min(1e-5 * count, 0.01) for count in counts)
