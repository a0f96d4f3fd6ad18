"""Say how an answer behaves unlike the right one, by trying both on altered inputs.

A rule yields sentences, and each must hold on two draws. None needs the right formula.
"""

from collections.abc import Callable, Iterator
from itertools import chain, combinations
from typing import Any

import numpy as np

from ...numerical.arrays import Array, largest
from ..errors import listed
from ..wording import position
from .case import Case, Path
from .sample import Inputs, Sample, ratio

EFFECTS = {1: "leaves {} unchanged", -1: "flips the sign of {}", 0: "makes {} 0", 2: "doubles {}"}
MIXING = "Check how entries are combined: sums, transposes, the order of factors, `*` or `@`."
SUMMING = "Check which entries are combined, and what each sum or loop runs over."

# What a formula may wrongly assume of one input, by its number of axes.
ASSUMPTIONS: dict[int, dict[str, Callable[[Array], Any]]] = {
    0: {"is 1": np.ones_like},
    1: {
        "has length 1": lambda v: v / np.linalg.norm(v),
        "is sorted": np.sort,
        "has no negative entry": abs,
    },
    2: {
        "is symmetric": lambda A: (A + A.T) / 2,
        "has columns of mean 0": lambda A: A - A.mean(axis=0),
        "has perpendicular unit columns": lambda A: np.linalg.qr(A)[0].reshape(A.shape),
        "is diagonal": lambda A: A * np.eye(len(A)),
    },
}


class Behaviour:
    """`Behaviour(case, path, "result").fact()` is about the part of the result at `path`."""

    def __init__(self, case: Case, path: Path, subject: str) -> None:
        self.case, self.path, self.subject = case, path, subject
        draws = case.args, case.problems[0]
        self.samples = [Sample(case, path, *draws), Sample(case, path, *draws[::-1])]
        self.first = self.samples[0]
        self.inputs, self.name = self.first.inputs, self.first.name

    def fact(self) -> str | None:
        """The most telling one that holds."""
        if any(sample.right is None or sample.is_right({}) for sample in self.samples):
            return None
        rules = [self.assumptions(), self.degree(), self.equality(), self.terms()]
        rules += [self.sparsity(), self.sizes(), self.signs()]
        if self.first.yours is None:
            rules = []
        elif any(sample.is_choice() for sample in self.samples):  # which is often right by chance
            rules = [self.degree(), self.example()]
        return next(chain(self.dependence(), self.entries(), *rules), None)

    def dependence(self) -> Iterator[str]:
        if all(s.yours is not None and largest(s.yours) < 1e-12 for s in self.samples):
            yield f"Your {self.subject} is 0 on every input tried. Does something cancel?"
        if ignored := self._inputs(Sample.is_ignored):
            yield f"The right {self.subject} depends on {listed(ignored)}, and yours does not."
        if needless := self._inputs(Sample.is_needless):
            yield f"Your {self.subject} depends on {listed(needless)}, and the right one does not."

    def entries(self) -> Iterator[str]:
        """The wrong entries may be those of a diagonal, or those where a variable has one sign."""
        for where, mask in self.first.masks().items():
            others = (Sample(self.case, self.path, args, args) for args in self.case.problems)
            fits = (s.is_wrong_only(s.masks().get(where, True)) for s in others)
            if self.first.is_wrong_only(mask) and not mask.all() and all(fits):
                yield f"Your {self.subject} is wrong only {where}."

    def assumptions(self) -> Iterator[str]:
        right = f"Your {self.subject} is right when"
        for path, value in self.inputs.items():
            for assumption, altered in ASSUMPTIONS.get(value.ndim, {}).items():
                if self._is_right({path: altered}):
                    yield f"{right} {self.name(path)} {assumption}, which need not be so."

    def equality(self) -> Iterator[str]:
        right = f"Your {self.subject} is right when"
        for (p, a), (q, b) in combinations(self.inputs.items(), 2):
            alike = a.ndim and a.shape == b.shape
            if alike and all(s.is_right({q: s.inputs[p]}) for s in self.samples):
                order = " The order of matrix factors matters." * (a.ndim > 1)
                yield f"{right} {self.name(q)} equals {self.name(p)}, but not otherwise.{order}"

    def degree(self) -> Iterator[str]:
        """As with units: if the right result is homogeneous in an input, the answer must be too."""
        for name, effects in self._scaled(2):
            yield f"Doubling {name} {effects}. Count the factors of {name} in each term."

    def signs(self) -> Iterator[str]:
        for name, effects in self._scaled(0):
            yield f"Setting {name} to 0 {effects}. Does a term lack that factor?"
        for name, effects in self._scaled(-1):
            yield f"Negating {name} {effects}."

    def example(self) -> Iterator[str]:
        """A result that counts cases may go wrong in just one kind of case."""
        shapes = {value.shape for value in self.inputs.values()}
        if len(shapes) > 1 or len(shape := shapes.pop()) != 1:
            return
        cases = [{p: value[[k]] for p, value in self.inputs.items()} for k in range(shape[0])]
        wrong = [one for one in cases if self.first.is_wrong(one)]
        if 0 < len(wrong) < len(cases):
            values = listed([f"{self.name(p)} is {value[0]:g}" for p, value in wrong[0].items()])
            yield f"Taken one at a time, some entries are handled wrongly, as when {values}."

    def terms(self) -> Iterator[str]:
        """The terms with some input may be all that is wrong, or all that is right."""
        zeros = [path for path in self.inputs if self._is_right({path: np.zeros_like})]
        if zeros := [path for path in zeros if not self.inputs[path].ndim] or zeros:
            names = listed([self.name(path) for path in zeros], " or ")
            yield f"Your {self.subject} is right when {names} is 0. Check the terms with {names}."
        for name in self.first.variables:
            if all(sample.is_off_along(name) for sample in self.samples):
                yield (
                    f"Your {self.subject} is off by a multiple of `{name}`. "
                    "Is such a term missing, or is its coefficient wrong?"
                )
        if sound := self._inputs(Sample.leaves_error):
            yield f"The terms with {listed(sound)} are right. The mistake is in a term without."

    def sparsity(self) -> Iterator[str]:
        """Which entries of a vector each entry of the result depends on."""
        vectors = (
            p for p, value in self.inputs.items() if value.ndim == 1 and self.first.right.ndim
        )
        for path, k in ((p, k) for p in vectors for k in range(len(self.inputs[p]))):
            links = self.first.wrong_links(path, k)
            for i, is_needed in sorted(links and links & self.samples[1].wrong_links(path, k)):
                entry = f"Entry {position(i, self.first.right.shape)} of your {self.subject}"
                on = f"depend on {self.name(path)[:-1]}[{k}]`"
                yield (
                    f"{entry} should {on}, and does not."
                    if is_needed
                    else f"{entry} should not {on}."
                )

    def sizes(self) -> Iterator[str]:
        """With one example, a sum is a mean. With one entry, every kind of product is the same."""
        lengths = {size for value in self.inputs.values() for size in value.shape} - {1}
        right = f"Your {self.subject} is right"
        advice = MIXING if any(value.ndim > 1 for value in self.inputs.values()) else SUMMING
        for size in sorted(lengths) if len(lengths) > 1 else ():
            if all(sample.is_right(sample.cut({size})) for sample in self.samples):
                path, value = next((p, a) for p, a in self.inputs.items() if size in a.shape)
                unit = "entry" if value.ndim == 1 else "row" if len(value) == size else "column"
                yield f"{right} when {self.name(path)} has one {unit}, but not with more. {advice}"
        times, *others = {ratio(*sample.altered(sample.cut(lengths))) for sample in self.samples}
        when = "when each array holds one number"
        if lengths and times == 1 and not others:
            yield f"{right} {when}, but not with more. {advice}"
        elif lengths and times and not others:
            yield (
                f"Even {when}, your {self.subject} is {times} times the right one. "
                "Work that case by hand: is a term missing, or counted too often?"
            )

    def _inputs(self, holds: Callable[[Sample, Path], bool]) -> list[str]:
        return [self.name(p) for p in self.inputs if all(holds(s, p) for s in self.samples)]

    def _is_right(self, inputs: Inputs) -> bool:
        return all(sample.is_right(inputs) for sample in self.samples)

    def _scaled(self, factor: int) -> Iterator[tuple[str, str]]:
        """Each input, or all at once, whose scaling scales the right result and not the answer."""
        for paths in [*([path] for path in self.inputs), list(self.inputs)]:
            wanted, got = found = self.first.scaled(paths, factor)
            if wanted not in (None, got) and self.samples[1].scaled(paths, factor) == found:
                does = "not yours" if got is None else _effect(got, "yours")
                should = _effect(wanted, f"the right {self.subject}")
                yield listed([*map(self.name, paths)]), f"{should}, but {does}"


def _effect(times: Any, subject: str) -> str:
    general = f"divides {{}} by {1 / times}" if 0 < times < 1 else f"multiplies {{}} by {times}"
    return EFFECTS.get(times, general).format(subject)
