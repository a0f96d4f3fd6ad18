"""An answer as lines, and what each line does for each milestone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

from ...hints.wording import diagnosing
from ...verdict import Status
from ..answers import Goal, Match, Parse, asks, is_in_form, match, parser, unfinished
from ..derivation import HYPOTHESIS, MAX_READINGS, Step, judge_steps
from ..equations import Equation, readings
from ..evaluation.terms import Meter
from ..forms import HAS_DERIVATIVE, REPEATS, has_indices
from ..symbols import Symbols, base_of
from ..text.statements import Chain, chains, claims, denied
from ..text.tokens import text_of
from ..tree import Node, Unread, name, nodes, number, rewritten

MENTION = 3  # tokens. A formula as short as w_k only names something


@dataclass(frozen=True, eq=False)
class Line:
    """A chain, with the verdict on each of its equals signs."""

    chain: Chain
    steps: tuple[Step, ...]
    is_inner: bool = False  # whether it stands for what is under its derivative signs

    def parse(self, place: int) -> Parse:
        parse = parser(self.chain[place])
        return (lambda reading: _inner(parse(reading))) if self.is_inner else parse

    @property
    def crosses(self) -> list[int]:
        """The places of the sides that follow a cross."""
        return [k for k, step in enumerate(self.steps, 1) if step.status is Status.FAIL]

    @property
    def is_mention(self) -> bool:
        return not self.steps and len(self.chain[0]) <= MENTION

    @property
    def is_definition(self) -> bool:
        return bool(self.steps) and self.steps[0].is_definition

    @property
    def is_true(self) -> bool:
        return all(step.status is Status.PASS for step in self.steps)


def _inner(tree: Node) -> Node:
    """In ∂f/∂wₖ = ∂/∂wₖ Σ …, the sum is written out, though not on a line of its own."""
    return rewritten(tree, lambda n: n.args[0] if n.op in ("derivative", "gradient") else None)


class Work:
    """For example, `work.reaches(work.lines[0], goal)`. Raises Unread if it is past a limit."""

    def __init__(self, text: str, symbols: Symbols, goals: Sequence[Goal]) -> None:
        self.symbols, self.goals, self.denied = symbols, goals, denied(text)
        sides = ((text_of(claim.left), text_of(claim.right)) for claim in claims(text))
        token = diagnosing.set(False)  # only a slip on a milestone gets a hint
        try:
            verdicts = dict(zip(sides, judge_steps(text, symbols), strict=True))
        finally:
            diagnosing.reset(token)
        pairs = ((chain, pairwise(map(text_of, chain))) for chain in chains(text))
        self.lines = [Line(chain, tuple(verdicts[p] for p in links)) for chain, links in pairs]
        self.inner = [
            replace(line, is_inner=True)
            for line in self.lines
            if re.search("[∂∇d]", "".join(map(text_of, line.chain[1:])))
        ]
        self.names = {line: key for line in self.lines if (key := self._name_defined(line))}
        for line, key in self.names.items():
            if line.is_true:  # after s = Σ xᵢ = Xᵀ1, the name s hides no sum
                known = symbols.definitions[key]
                symbols.define(replace(known, tokens=line.chain[-1], tree=None))
        self.at, self.may_be_in_form = cache(self._at), cache(self._may_be_in_form)
        self.asks = cache(self._asks)

    def _name_defined(self, line: Line) -> str:
        head = self.symbols.head(*line.chain[:2]) if line.is_definition else None
        known = head and self.symbols.definitions.get(head.key)
        return known.key if known and text_of(known.tokens) == text_of(line.chain[1]) else ""

    def _at(self, line: Line, place: int, goal: Goal) -> Match:
        return match(line.parse(place), goal.model, goal, self.symbols)

    def _may_be_in_form(self, line: Line, place: int, goal: Goal) -> bool:
        ways = readings(self.symbols, Meter(), MAX_READINGS)
        return any(is_in_form(line.parse(place), goal, reading) for reading in ways)

    def _asks(self, line: Line, goal: Goal) -> bool:
        return asks(line.chain, goal, self.symbols)

    def sides(self, line: Line, goal: Goal) -> Iterator[Match]:
        return (self.at(line, place, goal) for place in range(len(line.chain)))

    def written(self, line: Line, goal: Goal, first: int = 0) -> Iterator[Match]:
        """The sides that are in the milestone's form. A last `= 0` only starts to solve."""
        places = (k for k in range(first, len(line.chain)) if self.may_be_in_form(line, k, goal))
        sides = (self.at(line, place, goal) for place in places)
        return (side for side in sides if not unfinished(side, goal) and side.tree != number(0))

    def reaches(self, line: Line, goal: Goal) -> bool:
        return any(side.is_equal for side in self.written(line, goal))

    def is_about(self, line: Line, goal: Goal) -> bool:
        """Whether it sets out from the question, or from something equal that is not the answer."""
        return self.asks(line, goal) or any(
            side.is_equal and side.indices == goal.indices and unfinished(side, goal)
            for side in self.sides(line, goal)
        )

    def slip_in(self, line: Line, goal: Goal) -> Match | None:
        """The last thing in the milestone's form, if it is false and the line is about that."""
        is_named = goal.is_label and self.asks(line, goal)
        first = 1 if is_named else min(line.crosses, default=len(line.chain))
        written = [*self.written(line, goal, first)][: 1 if line.is_inner else None]
        if written and written[-1].is_equal is False:
            is_own = self.is_about(line, goal) or self.reaches(line, goal)
            return written[-1] if is_own else None
        return None

    # Doubts about a line that reaches a milestone

    def is_meant(self, line: Line, goal: Goal) -> bool:
        """Whether the line offers its value as the milestone, and nothing else is offered."""
        if self.asks(line, goal):
            return True
        if text_of(line.chain[0]) in self.denied:
            return False
        if self._names_something_else(line, goal) or self._is_coincidence(line, goal):
            return False
        return self.is_about(line, goal) or not any(
            self._is_rival(other, line, goal) for other in self.lines if other is not line
        )

    def _names_something_else(self, line: Line, goal: Goal) -> bool:
        """As in M = …, where nothing says that M is what was asked for. ŵ may stand for w."""
        if not (key := self.names.get(line)) or self.is_about(line, goal):
            return False
        is_name = goal.question.op in ("name", "call")
        return not (is_name and base_of(key) == base_of(goal.question.args[0]))

    def _is_shorthand(self, line: Line) -> bool:
        """As in "let c = 4‖w‖², so H = cI": a new name that other lines build on."""
        if not (key := self.names.get(line)):
            return False
        others = (other for other in self.lines if other is not line and not other.is_mention)
        ends = (self.at(other, len(other.chain) - 1, self.goals[0]).tree for other in others)
        is_used = any(name(key) in nodes(tree) for tree in ends if tree)
        return is_used and not self.symbols.definitions[key].indices and len(line.steps) == 1

    def _is_coincidence(self, line: Line, goal: Goal) -> bool:
        """As in 2ν = …, which is the value of aᵀw only by a condition that the text never draws."""
        if not goal.supposing or any(self.asks(other, goal) for other in self.lines):
            return False
        head = self.at(line, 0, goal).cause
        return isinstance(head, Equation) and not head.holds()

    def _is_rival(self, other: Line, line: Line, goal: Goal) -> bool:
        """Whether another formula, with another value, could as well be meant as the milestone."""
        if other.steps and self.asks(other, goal):
            return self.at(other, len(other.steps), goal).is_equal is None
        is_of_something_else = other.steps and other.is_true and not other.is_definition
        if bool(other.steps) != bool(line.steps) or is_of_something_else:
            return False
        return any(
            side.is_equal is False
            and isinstance(side.cause, Equation)
            and side.tree
            and side.tree.op not in ("name", "entry", "member")
            and not any(self.is_about(other, each) for each in self.goals)
            and not self._is_shorthand(other)
            for side in self.written(other, goal, len(other.steps))
        )

    # Doubts about a milestone that seems to be left out

    def near_misses(self, line: Line, goal: Goal) -> Iterator[str]:
        """For each side that has the milestone's value, what keeps it from having its form."""
        for place, side in enumerate(self.sides(line, goal)):
            if side.is_equal and side.tree and side.reading:
                fault = goal.fault(side.tree, side.reading)
                is_question = fault in (REPEATS, place == 0 and HAS_DERIVATIVE)
                if not is_question and has_indices(side.tree) == has_indices(goal.model):
                    yield fault

    def strays(self, line: Line, goal: Goal) -> bool:
        """Whether it sets out for the milestone, and comes to some other value."""
        is_unequal = any(not s.is_equal and s.tree != number(0) for s in self.sides(line, goal))
        return is_unequal and self.is_about(line, goal)

    def is_other_work(self, line: Line) -> bool:
        """Whether it has to do with no milestone, as when a sum is taken term by term."""
        if line.is_mention or any(
            self.is_about(line, goal) or self.reaches(line, goal) for goal in self.goals
        ):
            return False
        if len(line.steps) != 1 or not line.is_definition:
            return True
        # A new name may stand for a milestone, as gₖ for a partial derivative.
        named = (side for goal in self.goals for side in self.written(line, goal, 1))
        return any(isinstance(s.cause, Equation) and s.tree and has_indices(s.tree) for s in named)

    # Doubts about the whole

    def is_false(self, line: Line) -> bool:
        """v = xᵢ is no false step, where v is what a function takes."""
        is_argument = len(line.steps) == 1 and text_of(line.chain[0]) in self.symbols.parameters()
        return bool(line.crosses) and not (is_argument and not self.symbols.conditions)

    def is_unread(self, line: Line) -> bool:
        """A hypothesis was read, though it got no tick."""
        if line.steps or line.is_mention:
            undecided = (step for step in line.steps if step.status is Status.INCONCLUSIVE)
            return any(HYPOTHESIS not in step.hint for step in undecided)
        return isinstance(self.at(line, 0, self.goals[0]).cause, Unread)
