"""Find a small edit with which an answer would pass.

Only the place and the kind of the slip are told. The edit is not, and it never changes a verdict.
"""

import ast
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import combinations, pairwise
from operator import itemgetter
from typing import Any

import numpy as np

from ...numerical.arrays import Array, Function, copies
from ..wording import Kind
from . import slips
from .case import DERIVATIVE_CHECK, Case, agree, holds, is_real, numbers, same
from .edits import Change, Editor
from .source import Exhausted

# Work, in lines of Python: for a whole search, and of that for pairs of edits.
SEARCH, FOR_PAIRS = 24_000, 4_000
VARIANT = 8  # and its call; if it is compiled, also a line for each 4 bytes
PAIRED = 100  # changes that are also tried two at a time
FACTORS = (1, -1, 2, 0.5, -2, -0.5)  # that a second slip may leave
SCALED = {Kind.FACTOR, Kind.SIGN, Kind.MEAN_VS_SUM}  # where such a factor is all there is to find


class Search:
    """`Search(case).hint()` names a slip, or is None."""

    def __init__(self, case: Case) -> None:
        self.case, self.source, self.run = case, case.source, case.run
        self.given, self.right = case.given(case.args), case.right(case.args)
        self.expected = list(case.failure.expected.values())
        right, yours = numbers(self.right or []), numbers(case.yours(case.args) or [])
        self.near, self.tol = np.outer(FACTORS, right), 1e-4 * abs(right) + 1e-7
        self.was_wrong = (
            abs(yours - right) > self.tol if case.wrong and len(yours) == len(right) else ...
        )
        self.ran = 0  # variants that gave a result
        self.results: set[bytes] = set()
        self.wrong_forms: set[str] = set()
        self.partly: str | None = None  # the hint for the first edit that leaves less wrong

    def hint(self) -> str | None:
        # Each part of a derivative has had a check of its own, which counts against the search.
        spent = DERIVATIVE_CHECK * len(self.right or ()) if self.case.is_derivative else 0
        self.case.budget.left = max(SEARCH - spent, SEARCH // 2)
        editor = Editor(self.source, self.given, self.run, self._suspects())
        if not (changes := self._first(self._candidates(editor))):
            return self.partly
        told = _located(changes)
        if not self.case.problems:
            return f"{told} At least, that would explain this example."
        if changes[1:]:
            return f"Two slips. {told}"
        if rival := self._first(self._rivals(editor, changes[0])):
            return f"{told} Or else, o{_located(rival)[1:]} One of the two is enough to change."
        return f"{told} The rest can stay."

    def _first(self, candidates: Iterable[list[Change]]) -> list[Change] | None:
        for changes in candidates:
            if self.case.budget.left < 0:
                break
            with suppress(Exception, SystemExit, Exhausted):
                if self._mends(changes):
                    return changes
        return None

    def _suspects(self) -> list[ast.expr]:
        """If some parts of the result are right, what they are made from is right too."""
        case = self.case
        sound = {p: part for p, part in (self.right or {}).items() if p not in case.wrong}

        def is_cleared(node: ast.expr) -> bool:
            value: Any = self.run.values.get(node)
            if not is_real(value):
                return False
            moved = case.yours(
                case.args, self.source.replacing({self.source.span(node): 1.1 * value + 0.1})
            )
            return moved is not None and not agree(moved, sound)

        operands = self.source.operands
        return [node for node in operands if not (case.wrong and sound and is_cleared(node))]

    def _candidates(self, editor: Editor) -> Iterator[list[Change]]:
        if not self.case.problems:
            yield from ([change] for change in editor.changes(slips.COMMON))
            return
        yield from ([change] for change in editor.changes(slips.EXTRA))
        pool = []
        for change in editor.changes(slips.COMMON | slips.BROAD):
            before = self.ran
            yield [change]
            # A function that gives wrong numbers is seldom mended by an edit that breaks it.
            if self.ran > before or not self.case.failure.expected:
                pool.append(change)
        for change in editor.changes(slips.RARER):
            if self.case.budget.left < FOR_PAIRS:
                break
            yield [change]
        # The likelier a slip, the more others are tried with it before the budget ends.
        ranked = combinations(enumerate(pool[:PAIRED], 1), 2)
        for (_, a), (_, b) in sorted(ranked, key=lambda pair: pair[0][0] * pair[1][0]):
            if not {edit.span for edit in a.edits} & {edit.span for edit in b.edits}:
                yield [a, b]

    def _rivals(self, editor: Editor, found: Change) -> Iterator[list[Change]]:
        """A wrong name or call elsewhere is as simple a slip, and results cannot tell which."""
        self.results.clear()
        reads = Counter(getattr(node, "id", None) for node in self.source.operands)
        for change in editor.changes(slips.RIVALS):
            node = self.source.operand_at[change.edits[0].span]
            if isinstance(node, ast.Constant):
                is_plausible = change.edits[0].span != found.edits[0].span
            else:  # a variable's only use is surely meant
                is_plausible = change.lines != found.lines and reads[getattr(node, "id", "")] != 1
            if is_plausible and not change.edits[1:]:
                yield [change]

    def _mends(self, changes: list[Change]) -> bool:
        """It may raise."""
        case = self.case
        case.budget.left -= VARIANT
        result = case.result(self._variant(changes), self.given)
        self.ran += 1
        if self.right is None:
            return self._is_promising(result) and self._passes(self._edited(changes), result)
        if not self._is_near(numbers(result)):
            return False
        yours = case.parts(result)
        if agree(yours, self.right):
            function, known = self._edited(changes), filter(case.right, case.problems)
            if not all(agree(case.yours(args, function), case.right(args)) for args in known):
                return False
            return _is_telling(result) and not case.check(function, case.args)
        if not (self.partly or changes[1:]) and (left := self._left(yours, self.right)):
            again = case.problems[0]
            if self._left(case.yours(again, self._edited(changes)), case.right(again)) == left:
                self.partly = f"{_located(changes)} {left}"
        return False

    def _variant(self, changes: list[Change]) -> Function:
        """Edits that cannot affect each other need only their new values."""
        edits = sorted((edit for change in changes for edit in change.edits), key=itemgetter(0))
        nodes = [self.source.operand_at[edit.span] for edit in edits]
        if self.run.failed and not any(node in self.run.scopes for node in nodes):
            raise ValueError("the function raises before it gets there")
        values, first = {}, self.source.statement(nodes[0])
        if all(a.span[1] <= b.span[0] for a, b in pairwise(edits)):
            for (span, pieces), node in zip(edits, nodes, strict=True):
                if (scope := self.run.scopes.get(node)) and self.source.statement(node) is first:
                    value = self.case.call(self.source.evaluated, pieces, scope, self.run)
                    (values[span],) = copies((value,))
        return self.source.replacing(values) if len(values) == len(edits) else self._edited(changes)

    def _is_near(self, result: Array) -> bool:
        """A quick test: whether an entry that was wrong is now right, but for a simple factor."""
        if result.size != self.near.shape[1]:
            return False
        return bool((abs(result - self.near) <= self.tol)[:, self.was_wrong].any())

    def _left(self, yours: Any, right: Any) -> str | None:
        """What an edit leaves to be mended, if that is plainly less than before."""
        wrong = self.case.wrong
        if wrong[1:] and any(same(yours[p], right[p]) and right[p].any() for p in wrong):
            return "That is one of several mistakes."
        if wrong and self.case.failure.kind not in SCALED:
            for factor in FACTORS[1:]:
                if same(numbers(yours), factor * numbers(right)):
                    return f"A {'sign' if factor == -1 else 'constant factor'} is wrong too."
        return None

    def _edited(self, changes: list[Change]) -> Function:
        self.case.budget.left -= 10 + len(self.source.text) // 4
        return self.source.edited([edit for change in changes for edit in change.edits])

    def _is_promising(self, result: Any) -> bool:
        """A quick test that spares nearly every variant the check itself."""
        if _form(result) in self.wrong_forms or (key := _key(result)) in self.results:
            return False
        self.results.add(key)
        return holds(numbers(result), self.expected)

    def _passes(self, function: Function, result: Any) -> bool:
        if failure := self.case.check(function, self.case.args):
            self.expected = self.expected or list(failure.expected.values())
            if failure.kind is Kind.SHAPE:
                self.wrong_forms.add(_form(result))
            return False
        if any(self.case.check(function, args) for args in self.case.problems):
            self.results.discard(_key(result))
            return False
        return _is_telling(result)


def _is_telling(result: Any) -> bool:
    """A variant may well hit a few yes-or-no results by chance."""
    return bool(set(abs(numbers(result)).tolist()) - {0, 1, 2})


def _located(changes: list[Change]) -> str:
    sentences = []
    for edits, lines, sentence in sorted(changes, key=lambda change: change.edits[0].span):
        where = f"line{'s' * (len(lines) > 1)} {' and '.join(map(str, lines))}"
        again = " That slip occurs more than once." if edits[1:] else ""
        sentences.append(f"On {where}, {sentence()}{again}")
    return " ".join(sentences)


def _key(value: Any) -> bytes:
    return _form(value).encode() + numbers(value).tobytes()


def _form(value: Any) -> str:
    if isinstance(value, dict | list | tuple):
        return str([_form(item) for item in (value.values() if isinstance(value, dict) else value)])
    return str(getattr(value, "shape", ()))
