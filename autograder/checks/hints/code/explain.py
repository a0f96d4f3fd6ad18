"""Choose what a student is told, from all that their code shows."""

import ast
import re

from ...numerical.arrays import Args
from .. import errors
from ..wording import Kind
from .behaviour import Behaviour
from .case import Case
from .location import location, part_name
from .search import Search
from .source import Source

Probe = tuple[Args, errors.Letters]  # a problem whose sizes have letters

FOR_FINDINGS = 9_000  # lines of Python

# These already say what is wrong, and better than a place in the code would.
NAMED = {Kind.SIGN, Kind.SYMMETRY, Kind.PRODUCT_RULE, Kind.TRUNCATED, Kind.NOT_UNIT}
NAMED |= {Kind.NO_RESULT, Kind.NOT_ANSWERED}
# These say something that a slip adds to.
FACTS = {Kind.PROPERTY, Kind.NOT_WITNESS, Kind.WRONG_EIGENVALUE}
# These need no more, unless they are vague.
TOLD = {Kind.EXCEPTION, Kind.MISMATCH, Kind.ONE_ENTRY, Kind.TRANSPOSE, Kind.ZERO}
FACT = re.compile(
    r"(Your result|The term [^.]*) is (\S+ times too [^.]+|missing)|Your function raised \w+"
)
UNKNOWN_NAME = ("Your function raised NameError", "Your function raised AttributeError")
# These say no more than that the answer is wrong.
VAGUE = re.compile(
    r"Your result (is not the expected|differs from the numerical) one\."
    r"|(It is not the gradient|Derive one) .*"
)
PART_ALONE = re.compile(r"For `[^`]*`:\s*$")
# What is found replaces what was guessed.
GUESS = re.compile(r"(?<=[.?] )[A-Z][^.?]*\?")


def explain(case: Case, probe: Probe | None) -> str:
    kind, hint, _ = case.failure
    source = case.source
    if (kind in NAMED or not isinstance(kind, Kind)) and _recurs(case):
        return _with_part_names(case, hint)
    if kind is Kind.EXCEPTION and hint.startswith(UNKNOWN_NAME):
        return errors.juxtaposed(source, case.run) or hint
    shapes = _shapes(case, probe)
    # `return w`, or a blank, is no attempt, and hints must not lead it to the answer.
    is_attempt = len(source.operands) > 1 and not any(v is ... for v in case.run.values.values())
    if slip := _early_return(source) or (is_attempt and case.is_small and Search(case).hint()):
        fact = FACT.match(hint)
        before = shapes or (hint if kind in FACTS else f"{fact[0]}." if fact else "")
        return _with_part_names(case, f"{before} {slip}".strip())
    hint = _with_part_names(case, shapes or hint)
    is_told = kind in TOLD and not VAGUE.search(hint)
    if is_attempt and (shapes or not is_told) and (findings := _findings(case)):
        kept = VAGUE.sub("", GUESS.sub("", hint))
        hint = " ".join([*PART_ALONE.sub("", kept).split(), *findings])
    return hint + _forgotten(source)


def _findings(case: Case) -> list[str]:
    """Where the mistake lies, and what it does to the part whose table is shown."""
    right = case.right(case.args)
    if not (right and case.problems and case.is_small):
        return []
    path = (case.wrong or list(right))[-1 if case.is_derivative else 0]
    subject = (part_name(case, path) or "part") if path else "result"
    case.budget.left = FOR_FINDINGS
    place = location(case) if case.wrong else None
    return list(filter(None, [place, Behaviour(case, path, subject).fact()]))


def _with_part_names(case: Case, hint: str) -> str:
    """`V_bar`, where the check could only say `inputs[1]`, which is the name of an input."""
    for path in (case.is_derivative and case.right(case.args)) or ():
        if name := part_name(case, path):
            told = f"`{case.source.parameters[0]}" + "".join(f"[{key!r}]" for key in path) + "`"
            head, colon, rest = hint.partition(": ")
            hint = head.replace(told, name) + colon + rest
    return hint


def _recurs(case: Case) -> bool:
    """A pattern may fit one problem by chance, most of all if the result is a choice."""
    if case.is_derivative or not case.problems:  # a derivative's was seen at several points
        return True
    again = case.check(case.source.function, case.problems[0])
    return again is None or again.kind == case.failure.kind


def _shapes(case: Case, probe: Probe | None) -> str | None:
    if not (case.failure.kind is Kind.EXCEPTION or errors.wrong_shape(case.failure.hint, {})):
        return None
    for args, letters in filter(None, [probe, (case.args, {})]):
        if told := errors.clash(case.source, case.run_on(args), letters):
            return told
        failure = case.check(case.source.function, args)
        if failure and (told := errors.wrong_shape(failure.hint, letters)):
            return told
    return None


def _early_return(source: Source) -> str | None:
    for loop in source.parents:
        if isinstance(loop, ast.For | ast.While) and isinstance(loop.body[-1], ast.Return):
            line = source.line(loop.body[-1])
            return f"The `return` on line {line} is inside the loop, so the loop runs once."
    return None


def _forgotten(source: Source) -> str:
    """A sentence about a variable that has a line of its own, and is never read."""
    stored = (getattr(n.targets[0], "id", "") for n in source.parents if isinstance(n, ast.Assign))
    read = {node.id for node in source.parents if isinstance(node, ast.Name) and _is_read(node)}
    names = [f"`{name}`" for name in dict.fromkeys(stored) if name and name not in read]
    return f" Your code never uses {errors.listed(names)}." if names else ""


def _is_read(node: ast.Name) -> bool:
    return isinstance(node.ctx, ast.Load)
