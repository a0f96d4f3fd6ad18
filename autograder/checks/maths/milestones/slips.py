"""Tell whether a wrong milestone follows rightly from an earlier one that was wrong."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ..answers import Goal, Match, match, whole
from ..equations import Equation
from ..evaluation.terms import Meter
from ..grammar.parser import Reading
from ..tree import Node, name, node, rewritten
from .work import Line, Work

Change = Callable[[Node], Node]
Link = tuple[Change, Change]  # to an earlier milestone and to a later one, which make the two equal


class Slip(NamedTuple):
    goal: Goal
    line: Line
    written: Match  # what stands in the place of the milestone
    kind: str


class Trail:
    """The slips so far, and the values that the answer has given to its milestones since."""

    def __init__(self, work: Work) -> None:
        self.work, self.slips = work, list[Slip]()
        self.values: dict[str, Node] = {}

    def note(self, goal: Goal, written: Match) -> None:
        """Later work may put this value in the place of the milestone's name."""
        if self.slips and goal.question.op in ("name", "call") and written.tree:
            self.values[goal.question.args[0]] = self._substituted(written.tree)

    def link(self, slip: Slip, goal: Goal) -> Link | None:
        """How the model gets from the one milestone to the other, if that is a usual way."""
        if not isinstance(slip.written.cause, Equation):
            return None
        earlier = whole(slip.goal.model, Reading(self.work.symbols, Meter()))
        for forward, back in _links(sorted(goal.uses | slip.goal.uses)):
            if self._is_equal(back, goal.model, forward(earlier), goal):
                return forward, back
        return None

    def by_link(self, slip: Slip, goal: Goal, link: Link) -> Match | None:
        """What the answer gets from its slip in the model's own way, if it is there."""
        assert isinstance(slip.written.cause, Equation)
        (forward, back), written = link, slip.written.cause.trees[1]
        orders = [written, node("T", written)][: max(slip.written.indices, 1)]  # of two indices
        return self._ending(goal, back, [*map(forward, orders)])

    def by_substitution(self, goal: Goal) -> Match | None:
        """What it gets by putting its own values into the question or the model, as H into vᵀHv."""
        trees = (goal.model,) if goal.is_label else (goal.model, goal.question)
        values = [value for tree in trees if (value := self._substituted(tree)) != tree]
        return self._ending(goal, self._substituted, values) if values else None

    def _ending(self, goal: Goal, change: Change, values: Sequence[Node]) -> Match | None:
        lasts = (side for line in self.work.lines for side in [*self.work.written(line, goal)][-1:])
        for side in lasts:
            if side.tree and any(self._is_equal(change, side.tree, v, goal) for v in values):
                return side
        return None

    def _is_equal(self, change: Change, tree: Node, value: Node, goal: Goal) -> bool:
        def changed(reading: Reading) -> Node:
            return change(whole(tree, reading))

        return bool(match(changed, value, goal, self.work.symbols).is_equal)

    def _substituted(self, tree: Node) -> Node:
        """A defined name is written out only if one of the answer's values is hidden in it."""
        symbols = self.work.symbols

        def value(found: Node) -> Node | None:
            key = found.args[0] if found.op in ("name", "call") else ""
            known, body = symbols.definitions.get(key), self.values.get(key)
            if not body and key in symbols.lines and known and not known.indices:
                meaning = Reading(symbols, Meter()).meaning(known)
                body = changed if (changed := self._substituted(meaning)) != meaning else None
            if not (body and known):
                return body
            arguments = zip(map(name, known.parameters), found.args[1:], strict=False)
            return rewritten(body, dict(arguments).get)

        return rewritten(tree, value)


def _links(variables: Sequence[str]) -> Iterator[Link]:
    """Rewriting, transposing, differentiating, and reading a gradient from a differential."""

    def same(tree: Node) -> Node:
        return tree

    yield same, same
    yield lambda tree: node("T", tree), same
    for x in map(name, variables):

        def slope(tree: Node, x: Node = x) -> Node:
            return node("derivative", tree, x)

        def curvature(tree: Node, x: Node = x) -> Node:
            return node("derivative", node("derivative", tree, x), x)

        def along(tree: Node, x: Node = x) -> Node:
            return node("inner", tree, node("differential", x))

        yield from ((slope, same), (curvature, same), (same, along))
    yield lambda tree: node("differential", tree), same
