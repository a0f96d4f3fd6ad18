"""Judge a derivation: a tick or a cross for each of its equals signs."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

import numpy as np

from ..hints.wording import diagnosing
from ..verdict import CheckFailed, Inconclusive, Kind, Row, Status, Verdict, undecided
from .compiler import InDefinition
from .equations import Equation, body_of, conditions, head_of, prepared, readings
from .evaluation.terms import Meter, Misfit, TooLarge
from .given import GivenError
from .grammar.cursor import FAIR
from .grammar.parser import Reading
from .mistakes import diagnose, diagnose_shapes, example
from .printing import latex, plain
from .symbols import Definition, Symbols, base_of
from .text.statements import Claim, claims, is_index_test
from .text.tokens import Token, Tokens, text_of
from .tree import Node, Unread, node

MAX_READINGS = 48  # of one step
ORDINALS = str.split("first second third fourth fifth sixth seventh eighth ninth tenth")
MARKS = {Status.PASS: "✓", Status.FAIL: "✗", Status.INCONCLUSIVE: "?"}
HYPOTHESIS = "it is not an identity"
BUILT_IN = re.compile(r"(I|pi|e_|delta_|[JDH]_)(_.*)?")


class Step(NamedTuple):
    """The verdict on one =. Its sides are LaTeX for the reading that was judged, if any."""

    status: Status
    kind: str = Kind.CORRECT
    hint: str = ""
    left: str = ""
    right: str = ""
    inputs: str = ""
    table: tuple[Row, ...] = ()
    is_definition: bool = False

    @property
    def sign(self) -> str:
        """A definition gets no tick: `g = 2Aw` names a formula, and may still be wrong."""
        return ":=" if self.is_definition else MARKS[self.status]


@dataclass(frozen=True, repr=False)
class DerivationVerdict(Verdict):
    """Its hint and example are those of the first cross. `details` has a `Step` for each =."""

    details: tuple[Step, ...] = ()

    @property
    def steps(self) -> tuple[Status, ...]:
        return tuple(step.status for step in self.details)

    def __repr__(self) -> str:
        marks = " ".join(step.sign for step in self.details)
        return f"{marks}\n{super().__repr__()}".strip()

    def _repr_html_(self) -> None:  # type: ignore[override]
        """None, since Colab and VS Code typeset formulas in Markdown alone."""

    def _repr_markdown_(self) -> str:
        blocks, before = [], ""
        for step in self.details:
            left = "" if step.left == before != "" else step.left or r"\ldots"
            right, before = step.right or r"\ldots", step.right
            blocks.append(rf"{step.sign} &ensp; $\displaystyle {left} = {right}$")
            if step.hint:
                blocks.append(f"> {_as_text(step.hint)}")
            if step.table:
                example = Verdict(step.status, step.kind, "", step.inputs, step.table).example
                blocks.append(f"```\n{example}\n```")
        if any(step.is_definition for step in self.details):
            blocks.append("A step marked := only defines a new name, so nothing was compared.")
        return "\n\n".join(blocks or [_as_text(self.hint)])


def compare_derivation(text: str, given: str = "") -> DerivationVerdict:
    r"""Judge each = in `text`, which is LaTeX, plain text, or Markdown with formulas in it.

    `given` declares the symbols, one to a line. Any text gets a verdict, but a `given` that cannot
    be read raises a ValueError that names its line.

        verdict = compare_derivation(r"\nabla w^\top A w = 2Aw", "A: d x d\nw: d")
        verdict.steps  # ("fail",)
        verdict.hint  # "The first = holds only if A is symmetric. ..."
    """
    try:
        return verdict_of(judge_steps(text, prepared(given).for_one_text()))
    except Unread as error:
        return DerivationVerdict(Status.INCONCLUSIVE, Kind.UNREAD, f"Nothing was judged: {error}.")


def check_derivation(text: str, given: str = "") -> None:
    r"""For test cells: raise `CheckFailed` or `Inconclusive` unless every step of `text` holds.

    For example, `check_derivation(r"\nabla w^\top w = 2w", "w: d")` returns None.
    """
    require(lambda: compare_derivation(text, given))


def require(judge: Callable[[], Verdict]) -> None:
    """Raise unless the verdict is a pass. An author's slip is not the student's failure."""
    try:
        verdict = judge()
    except GivenError as error:
        raise undecided(Kind.QUESTION_ERROR, str(error)) from error
    if not verdict:
        raise (CheckFailed if verdict.status is Status.FAIL else Inconclusive)(verdict)


def count_steps(text: str) -> int:
    """How many top-level = there are, with nothing judged. `count_steps("a = b = c")` is 2."""
    return len(claims(text))


@np.errstate(all="ignore")
def judge_steps(text: str, symbols: Symbols, is_solving: bool = False) -> tuple[Step, ...]:
    """Adds the text's own definitions to `symbols`. Raises Unread if it is past a limit.

    In a text that `is_solving` for an unknown, `… = 0` and `w = …` need not be identities.
    """
    found = claims(text) if isinstance(text, str) else []
    for place, claim in enumerate(found) if is_solving else ():
        if text_of(claim.right) == "0" or text_of(claim.left) in symbols.variables:
            found[place] = claim._replace(may_solve=True)
    symbols.varying |= _varying(found, symbols)
    steps = dict(_steps(found, symbols, Meter()))
    return tuple(_numbered(steps[place], place) for place in range(len(found)))


def verdict_of(steps: Iterable[Step]) -> DerivationVerdict:
    if not (steps := tuple(steps)):
        return DerivationVerdict(Status.INCONCLUSIVE, Kind.UNREAD, "There is no = here to judge.")
    severity = [Status.FAIL, Status.INCONCLUSIVE, Status.PASS]
    first = min(steps, key=lambda step: (severity.index(step.status), not step.hint))
    return DerivationVerdict(first.status, first.kind, first.hint, first.inputs, first.table, steps)


def _steps(found: list[Claim], symbols: Symbols, meter: Meter) -> Iterator[tuple[int, Step]]:
    """What rests on the text's own hypothesis need not always hold, so it is left to a person."""
    doubt, unread = "", []
    for place, claim in enumerate(found):
        is_own = claim.may_suppose or (claim.may_solve and not symbols.conditions)
        reason = f"{HYPOTHESIS}, and may be a hypothesis" if is_own else doubt
        claim = claim._replace(doubt=claim.doubt or reason)
        yield place, (step := _judge(claim, symbols, meter))
        if is_own and step.status is not Status.PASS:
            doubt = f"{HYPOTHESIS}, but may follow from an earlier hypothesis"
        if step.hint.endswith("is not declared."):
            unread.append((place, claim, len(symbols.definitions)))
    for place, claim, known in unread:  # a name may come before its "where r = Xw − y"
        if len(symbols.definitions) > known:
            yield place, _judge(claim, symbols, meter)


def _numbered(step: Step, place: int) -> Step:
    ending = {1: "st", 2: "nd", 3: "rd"}.get((place + 1) % 10 * (place % 100 // 10 != 1), "th")
    ordinal = ORDINALS[place] if place < len(ORDINALS) else f"{place + 1}{ending}"
    return step._replace(hint=step.hint and f"The {ordinal} = {step.hint}")


def _varying(found: list[Claim], symbols: Symbols) -> set[str]:
    """The variables that stand directly behind a d anywhere. The others are constants."""

    def behind_a_d(atoms: Tokens) -> Iterator[str]:
        for before, marker, atom in zip([Token("end"), *atoms], atoms, atoms[1:], strict=False):
            if marker.text in ("d", "∂") and not marker.scripts and before.text != "/":
                yield text_of(atom.items) if len(atom.items) == 1 else atom.text
        for atom in atoms:
            yield from behind_a_d(atom.items) if atom.kind != "frac" else ()

    keys: set[str] = set()
    for side in (side for claim in found for side in (claim.left, claim.right)):
        with suppress(Unread):
            keys.update(
                behind_a_d(symbols.folded(side)) if re.search("[d∂]", text_of(side)) else ()
            )
    return {key for key in symbols.variables if key in keys or base_of(key) in keys}


def _judge(claim: Claim, symbols: Symbols, meter: Meter) -> Step:
    try:
        left, right = text_of(claim.left), text_of(claim.right)
        if is_index_test(f"{left}={right}") and left not in symbols.variables:
            return Step(Status.PASS, left=left, right=right, is_definition=True)  # as in j = k
        if definition := new_definition(claim, symbols):
            return _define(definition, claim.doubt, symbols, meter)
        return _compare(claim, symbols, meter)
    except Unread as error:
        return _undecided(str(error))
    except RecursionError:
        return _undecided("it is nested too deep")


def _step(status: Status, kind: str, hint: str, sides: Sequence[Node]) -> Step:
    left, right = map(latex, sides) if sides else ("", "")
    return Step(status, kind, hint + "." * (hint[-1:] not in ".?"), left, right)


def _undecided(reason: str, sides: Sequence[Node] = ()) -> Step:
    return _step(Status.INCONCLUSIVE, Kind.UNREAD, f"was not judged: {reason}", sides)


def new_definition(claim: Claim, symbols: Symbols) -> Definition | None:
    """The definition that this = makes, if one side is a name that means nothing yet."""
    for side, other in ((claim.left, claim.right), (claim.right, claim.left)):
        if not (definition := symbols.head(side, other)):
            continue
        key, reading = definition.key, Reading(symbols, Meter())
        is_renamed = claim.may_define and key in symbols.variables and side is claim.left
        is_new = key not in symbols.parameters() and not definition.parameters
        if is_renamed and is_new and all(atom.text != key for atom in symbols.folded(other)):
            return definition  # as in "let v = w − c", though v was declared
        base = key.removesuffix("_")
        if key in symbols or (definition.indices and base in symbols) or BUILT_IN.fullmatch(key):
            continue
        try:
            reading.parse(side, definition.parameters)
            is_new = bool(reading.guess) or key == "e" or "_0" in key
            is_new |= key.partition("_")[0] in symbols.sizes  # K₁ is no entry of the size K
        except Unread:
            is_new = True
        if is_new and (side is claim.left or not definition.indices):
            return definition
    return None


def _define(definition: Definition, doubt: str, symbols: Symbols, meter: Meter) -> Step:
    head, errors = head_of(definition), list[tuple[Exception, Reading]]()
    try:
        for reading in readings(symbols, meter, MAX_READINGS):
            try:
                tree = body_of(definition, reading)
                return Step(Status.PASS, left=latex(head), right=latex(tree), is_definition=True)
            except (Unread, Misfit) as error:
                errors.append((error, reading))
    finally:
        symbols.define(definition)  # even if it is faulty, or a later claim would pass for it
    fault, reading = errors[0]
    if isinstance(fault, Unread) or (doubt := doubt or reading.guess):
        return _undecided(doubt if isinstance(fault, Misfit) else str(fault))
    sides = head, reading.meaning(definition)
    return _step(Status.FAIL, Kind.SHAPE, f"has shapes that do not fit: {fault}", sides)


class _Failure(NamedTuple):
    reading: Reading
    sides: tuple[Node, Node]
    cause: Equation | Misfit

    @property
    def is_about_numbers(self) -> bool:
        return isinstance(self.cause, Equation) and self.cause.left.is_number


def _compare(claim: Claim, symbols: Symbols, meter: Meter) -> Step:
    """A pass on any fair reading. A cross only if every reading was tried, and none is in doubt."""
    failures, doubts, unread = list[_Failure](), list[Step](), list[Step]()
    for count, reading in enumerate(readings(symbols, meter, MAX_READINGS), 1):
        sides: tuple[Node, ...] = ()
        try:
            sides = left, right = _sides(claim, reading)
            equation = Equation(reading, left, right)
            if not equation.left.is_number and any(f.is_about_numbers for f in failures):
                continue  # tr ACB is a number, and is not read as tr(AC) B to make a step hold
            holds = equation.holds()
            is_supposed = not holds and bool(symbols.conditions)
            holds = equation.holds(supposing=True) if is_supposed else holds
        except Misfit as misfit:
            failures += [_Failure(reading, (left, right), misfit)] * reading.is_fair
            continue
        except Unread as error:
            is_likeliest = count == 1 and not isinstance(error, InDefinition)
            is_doubt = is_likeliest or isinstance(error, TooLarge)
            (doubts if is_doubt else unread).append(_undecided(str(error), sides))
            continue
        if holds and reading.is_fair:
            return _step(Status.PASS, Kind.CORRECT, _where(symbols) if is_supposed else "", sides)
        if holds:
            doubts.append(
                _undecided("it holds only as shown. Add brackets if that is meant", sides)
            )
        elif holds is None and reading.is_fair:
            doubts.append(_undecided("a side is undefined at the values that were tried", sides))
        elif reading.is_fair:
            failures.append(_Failure(reading, (left, right), equation))
    failure = min(failures, key=lambda failure: isinstance(failure.cause, Misfit), default=None)
    if not failure or (isinstance(failure.cause, Misfit) and failure.reading.picks):
        doubts += unread
    if doubts or not failure:
        return doubts[0] if doubts else _undecided("no reading of it makes sense")
    if count == MAX_READINGS:
        return _undecided("it can be read in too many ways. Add brackets", failure.sides)
    return _cross(claim, *failure)


def _cross(
    claim: Claim, reading: Reading, sides: tuple[Node, Node], cause: Equation | Misfit
) -> Step:
    if reason := claim.doubt or reading.guess:
        return _undecided(reason, sides)
    if _is_update(*sides):
        return _undecided("it looks like an update, not an equation", sides)
    if not diagnosing.get():
        return Step(Status.FAIL, Kind.MISMATCH)
    if isinstance(cause, Misfit):
        return _step(Status.FAIL, *diagnose_shapes(reading, *sides, cause), sides)
    supposing = bool(reading.symbols.conditions)
    step = _step(Status.FAIL, *diagnose(cause, supposing), sides)
    inputs, table = example(cause, supposing)
    return step._replace(inputs=inputs, table=table)


def _sides(claim: Claim, reading: Reading) -> tuple[Node, Node]:
    sides = reading.parse(claim.left), reading.parse(claim.right)
    if pick := reading.choose("condition", *[FAIR] * len(claim.conditions)):
        test = reading.condition(claim.conditions[pick - 1])
        return node("product", test, sides[0]), node("product", test, sides[1])
    return sides


def _is_update(left: Node, right: Node) -> bool:
    """As in w = w − α∇f(w)."""
    return (
        left.op in ("name", "entry")
        and right.op == "sum"
        and right.args[0] == left
        and right.args[-1].op in ("neg", "product")
        and len(right.args) == 2
    )


def _where(symbols: Symbols) -> str:
    stated = (" = ".join(map(plain, equation.trees)) for equation in conditions(symbols, Meter()))
    return f"holds where {' and '.join(stated)}."


def _as_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]$~|#!]", lambda sign: f"&#{ord(sign[0])};", escape(text, quote=False))
