"""Read a result that has several parts, and give one verdict for them all."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from .numerical.nested import Path, items, name
from .verdict import CheckFailed, Inconclusive, Kind, Verdict, VerdictError, failed, format_value


def parts_like(tree: Any, result: Any, path: Path = ()) -> dict[Path, Any]:
    """The parts of a student's result, which must have the form of `tree`."""
    if (held := items(tree)) is None:
        return {path: result}
    if result is None and not path:
        raise failed(Kind.NO_RESULT, "Your function returned None. Is a `return` missing?")
    subject = f"In your result, {name(path)}" if path else "Your result"
    if isinstance(tree, Mapping):
        require_keys(tree, result, subject)
    elif not is_sequence(result) or len(result) != len(tree):
        raise failed(Kind.SHAPE, f"{subject} should be a list or a tuple of {len(tree)} items.")
    found = (parts_like(item, result[key], (*path, key)) for key, item in held.items())
    return {p: part for each in found for p, part in each.items()}


def is_sequence(result: Any) -> bool:
    return result.ndim > 0 if isinstance(result, np.ndarray) else isinstance(result, tuple | list)


def require_keys(wanted: Mapping[Any, Any], result: Any, subject: str = "Your result") -> None:
    hint = f"{subject} should be a dict with the keys {format_value(list(wanted))}."
    if not isinstance(result, Mapping):
        raise failed(Kind.SHAPE, hint)
    if missing := [key for key in wanted if key not in result]:
        hint += f" It lacks {format_value(missing)}."
    if extra := [key for key in result if key not in wanted]:
        hint += f" It should not have {format_value(extra)}."
    if missing or extra:
        raise failed(Kind.SHAPE, hint)


def summary(verdicts: dict[str, Verdict]) -> VerdictError:
    """One verdict for all the named parts, with the hint of the last that is wrong.

    Backpropagation carries a mistake to the earlier layers, so the last is the likeliest source.
    """
    wrong, unsure, right = (
        [part for part, verdict in verdicts.items() if verdict.status == status]
        for status in ("fail", "inconclusive", "pass")
    )
    verdict = verdicts[shown := (wrong or unsure)[-1]]
    clauses = []
    if wrong == [shown]:
        clauses.append(f"{shown} is {'transposed' if verdict.kind == Kind.TRANSPOSE else 'wrong'}")
    elif wrong:
        clauses.append(f"{', '.join(wrong)} are wrong")
    if unsure:
        clauses.append(f"{', '.join(unsure)} could not be judged")
    if right:
        clauses.append("the others are right" if len(right) > 1 else f"{right[0]} is right")
    explained: dict[str, list[str]] = {}  # parts that are unsure for one reason go together
    for part in wrong[-1:] or unsure:
        explained.setdefault(verdicts[part].hint, []).append(part)
    hints = (f"For {', '.join(parts)}: {hint}" for hint, parts in explained.items())
    verdict = replace(verdict, hint=f"{'; '.join(clauses)}. {' '.join(hints)}")
    return CheckFailed(verdict) if wrong else Inconclusive(verdict)
