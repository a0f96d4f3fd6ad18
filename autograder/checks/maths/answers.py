"""Judge an answer: whether a text reaches the result that is asked for, in the right form."""

import itertools
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..hints.wording import Diagnosis
from ..numerical.arrays import Array
from ..verdict import Kind, Status
from .compiler import Compiler
from .derivation import (
    HYPOTHESIS,
    MAX_READINGS,
    DerivationVerdict,
    Step,
    judge_steps,
    new_definition,
    require,
    verdict_of,
)
from .equations import Equation, head_of, prepared, readings
from .evaluation.terms import Meter, Misfit
from .forms import Form, read_form
from .given import GivenError
from .grammar.parser import Reading
from .mistakes import diagnose, diagnose_numbers, diagnose_shapes, example
from .printing import latex, plain
from .symbols import Definition, Symbols, base_of
from .text.statements import Chain, chains, claims, count_words
from .text.tokens import Tokens
from .tree import NOTHING, Node, Unread, node, nodes, number

RATIO = re.compile(r"is \S+ times too (large|small)")
SPACED = re.compile(r"(?=.*\d +\d)[-\d./ ]+")
ENTRY = re.compile(r"[^=]*?_?\{?([1-9])\}?\s*=([^=]+)")
LOOSE = {"up to a factor", "in any order"}

Parse = Callable[[Reading], Node]  # gives one expression of a text, on any reading


class Goal(NamedTuple):
    """What a question asks for."""

    question: Node
    is_label: bool  # whether the question is a name that means nothing yet, such as w*
    model: Node
    form: Form
    is_vector: bool
    indices: int  # how many are free
    uses: frozenset[str]  # the variables that the model depends on
    supposing: bool  # whether the model is right only where the conditions hold

    def fault(self, tree: Node, reading: Reading) -> str:
        model = (
            number(0) if self.model == self.question else self.model
        )  # a question sets no example
        return self.form.fault(tree, None if self.is_label else self.question, model, reading)


class Match(NamedTuple):
    """How one expression compares with a value. `is_equal` is None if that is in doubt."""

    is_equal: bool | None
    tree: Node | None = None
    reading: Reading | None = None
    cause: Equation | Misfit | Unread | None = None
    indices: int = 0


def compare_answer(text: str, given: str, result: str, form: str = "") -> DerivationVerdict:
    r"""Judge `text`, a formula or a derivation, as an answer whose model is the equation `result`.

    It passes if no step is crossed, and it ends with the result's value, worked out and in `form`.
    A `given`, `result` or `form` that cannot be read raises a ValueError.

        given = "A: d x d\nw: d\nf(w) = w^T A w"
        compare_answer("Aw + A^T w", given, r"\nabla f(w) = (A + A^T) w", "in matrices")
    """
    with np.errstate(all="ignore"):
        goal, symbols = read_goal(given, result, form), prepared(given).for_one_text()
        if not text.strip():
            return DerivationVerdict(Status.FAIL, Kind.NOT_ANSWERED, "Type your answer first.")
        try:
            text = re.sub(r"≈|\\approx", "=", text) if _is_numerical(goal) else text
            text = _as_vector(text) if goal.is_vector else text
            steps, found = judge_steps(text, symbols, goal.is_label), _chains(text)
            if [len(chain) for chain in found] == [2] and asks(found[0], goal, symbols):
                steps = ()  # the one step is the answer
            if any(step.status is Status.FAIL for step in steps):
                return verdict_of(_discreet(step, goal) for step in steps)
            last = _last_step(_answer(found, goal, symbols), goal)
        except Unread as error:
            hint = f"Nothing was judged: {error}."
            return DerivationVerdict(Status.INCONCLUSIVE, Kind.UNREAD, hint)
    unread = (s for s in steps if s.status is Status.INCONCLUSIVE and HYPOTHESIS not in s.hint)
    if last.status is not Status.PASS and any(unread):
        return verdict_of(steps)  # the answer may lie in what was not understood
    details = steps if steps and last.status is Status.PASS else (*steps, last)
    return DerivationVerdict(last.status, last.kind, last.hint, last.inputs, last.table, details)


def check_answer(text: object, given: str, result: str, form: str = "") -> None:
    r"""For test cells: raise `CheckFailed` or `Inconclusive` unless `compare_answer` passes.

    In a test that students can read, give the question alone as the `result`, if it has a value:

        check_answer("2w", "w: d", r"\nabla w^\top w")
    """
    require(lambda: _remembered(str(text), given, result, form))


_remembered = lru_cache(maxsize=1024)(compare_answer)  # in a class, short answers often coincide


def value_of(text: str, given: str = "") -> Array:
    """The numbers that a text ends with. For example, `value_of("v = (1, -2)/2")` is [0.5, -1].

    Raises Unread, with a message that ends a sentence, unless they are numbers alone.
    """
    with np.errstate(all="ignore"):
        symbols = prepared(given).for_one_text()
        reading = Reading(symbols, Meter())
        tree = reading.parse(_chains(_as_vector(text))[-1][-1])
        try:
            equation = Equation(reading, tree, tree)
        except Misfit as misfit:
            raise Unread(str(misfit)) from None
        if equation.left.uses:
            raise Unread("it is to be written in numbers alone")
        value: Array = equation.at(symbols.draw(0)).left[0].squeeze()
    if not np.isfinite(value).all():
        raise Unread("its value is undefined")
    return value


def reading_of(text: str, given: str = "") -> list[str]:
    r"""LaTeX for each chain of equals signs, as it is read. Nothing is judged.

    For example, `reading_of("grad w'w = 2w", "w: d")` is one line. What is unread is a `?`.
    """
    symbols, lines = prepared(given).for_one_text(), []
    with suppress(Unread):
        for claim in claims(text):
            with suppress(Unread, RecursionError):
                if definition := new_definition(claim, symbols):
                    symbols.define(definition)
        for chain in _chains(text):
            lines.append(" = ".join(_read(side, symbols) for side in chain))
    return lines


def _read(side: Tokens, symbols: Symbols) -> str:
    try:
        return latex(Reading(symbols, Meter()).parse(side))
    except (Unread, RecursionError):
        return r"\text{?}"


@lru_cache(maxsize=256)
def read_goal(given: str, result: str, form: str = "") -> Goal:
    """Raises GivenError unless `result` is one true equation whose right side is in `form`."""
    symbols = prepared(given).for_one_text()
    try:
        if len(found := claims(result) or claims(f"{result} = {result}")) != 1:
            raise Unread("it needs exactly one =")
        wanted, label = read_form(form, symbols), new_definition(found[0], symbols)
        fault: Exception = Unread("it is false")
        for reading in readings(symbols, Meter(), MAX_READINGS):
            try:
                model = reading.parse(found[0].right, label.parameters if label else ())
                question = head_of(label) if label else reading.parse(found[0].left)
                equation = Equation(reading, model if label else question, model)
            except (Unread, Misfit) as error:
                fault = error
                continue
            supposing = not equation.holds()
            if supposing and not (symbols.conditions and equation.holds(supposing=True)):
                continue
            uses, shape = (
                frozenset(equation.variables),
                (equation.right.is_vector, len(equation.free)),
            )
            goal = Goal(question, bool(label), model, wanted, *shape, uses, supposing)
            if model != question and (reason := goal.fault(model, reading)):
                raise Unread(reason)
            return goal
        raise Unread(str(fault))
    except Unread as error:
        raise GivenError(f"In the result `{result[:80]}`: {error}.") from None


def match(parse: Parse, value: Node, goal: Goal, symbols: Symbols) -> Match:
    """Whether an expression has `value` on some fair reading. Free indices may be any letters.

    A reading on which it is also finished comes first: dWᵀW may be d(WᵀW), or (dW)ᵀW.
    """
    found: list[Match] = []
    for reading in readings(symbols, Meter(), MAX_READINGS):
        if any(one.is_equal for one in found) and not is_in_form(parse, goal, reading):
            continue
        for one in _matches(parse, value, goal, reading):
            if reading.is_fair and one.is_equal and not unfinished(one, goal):
                return one
            if reading.is_fair and not (found and isinstance(one.cause, Unread)):
                found.append(one)

    def rank(one: Match) -> tuple[int, bool]:
        return [True, None, False].index(one.is_equal), isinstance(one.cause, Misfit)

    best = min(map(rank, found))
    first, *others = (one for one in found if rank(one) == best)
    finished = (one for one in (first, *others) if others and not unfinished(one, goal))
    return next(finished, first)


def is_in_form(parse: Parse, goal: Goal, reading: Reading) -> bool:
    """This costs far less to tell than a value does."""
    with suppress(Unread, RecursionError):
        return not goal.fault(parse(reading), reading)
    return False


def _matches(parse: Parse, value: Node, goal: Goal, reading: Reading) -> Iterator[Match]:
    """Two free indices may stand in either order, unless they are the model's own letters."""

    def is_guess() -> bool:
        is_rounded = _is_numerical(goal) and reading.guess.endswith("may be rounded")
        return bool(reading.guess) and not is_rounded

    def failed(cause: Exception, tree: Node | None, indices: int = 0) -> Match:
        if isinstance(cause, Misfit):
            return Match(None if is_guess() else False, tree, reading, cause, indices)
        return Match(None, tree, reading, Unread(str(cause)), indices)

    tree = None
    try:
        letters = _free(tree := parse(reading), reading)
    except (Misfit, Unread, RecursionError) as error:
        yield failed(error, tree)
        return
    is_renamed = len(letters) == 2 and letters != _free(value, reading)
    for order in [letters, letters[::-1]] if is_renamed else [letters]:
        try:
            equation = Equation(reading, whole(value, reading), _stacked(tree, order))
            is_equal = _is_equal(equation, goal)
        except (Misfit, Unread, RecursionError) as error:
            yield failed(error, tree, len(letters))
            continue
        is_doubt = not is_equal and is_guess()
        yield Match(None if is_doubt else is_equal, tree, reading, equation, len(letters))


def whole(tree: Node, reading: Reading) -> Node:
    """The vector or matrix that has `tree` for its entries. With no free index, `tree` itself."""
    return _stacked(tree, _free(tree, reading))


def _free(tree: Node, reading: Reading) -> list[str]:
    if not any(found.op == "index" for found in nodes(tree)):
        return []
    compiler = Compiler(reading)
    compiler(tree)
    return sorted(compiler.free)


def _stacked(tree: Node, letters: list[str]) -> Node:
    for letter in reversed(letters):
        tree = node("stack", letter, NOTHING, tree)
    return tree


def _is_equal(equation: Equation, goal: Goal) -> bool | None:
    if _is_numerical(goal):
        if not equation.left.fits(equation.right) and number(0) not in equation.trees:
            raise Misfit(
                f"its left side is {equation.left}, and its right side is {equation.right}"
            )
        return _has_same_numbers(equation, goal.form)
    return equation.holds() or (goal.supposing and equation.holds(supposing=True))


def _has_same_numbers(equation: Equation, form: Form) -> bool:
    """A decimal may be rounded to two places or more, as 0.71 is for 1/√2."""
    texts = (found.args[0] for found in nodes(equation.trees[1]) if found.op == "number")
    decimals = min({len(text.partition(".")[2]) for text in texts} - {0, 1}, default=0)
    for draw in itertools.islice(equation.draws(False), 2):
        model, typed, noise = equation.at(draw)
        if "in any order" in form.words:
            model, typed = (np.sort(x.reshape(*x.shape[:-2], -1, 1), -2) for x in (model, typed))
        if "up to a factor" in form.words:
            factor = (model * typed).sum((-2, -1)) / (model * model).sum((-2, -1))
            model = model * np.where(abs(factor) > 1e-6, factor, np.nan)[..., None, None]
        rounding = min(0.51 * 10.0**-decimals, 0.05 * abs(model).max()) if decimals else 0
        if not (abs(typed - model) <= rounding + 1e-8 * abs(model).max() + noise).all():
            return False
    return True


def _as_vector(text: str) -> str:
    """A list may be typed as `3, -1`, `3 0 -1`, `3 and 9`, or `w_1 = 3, w_2 = -1`."""
    if SPACED.fullmatch(text):
        return f"[{text.strip()}]"
    items = re.split(r",|\band\b|\n", text.strip(" .$\n"))
    entries = [ENTRY.fullmatch(item) for item in items]
    if len(items) > 1 and all(e and int(e[1]) == k for k, e in enumerate(entries, 1)):
        return f"({', '.join(entry[2] for entry in entries if entry)})"
    head, equals, rest = re.sub(r"\band\b", ",", text.strip(" .$")).rpartition("=")
    is_list = {len(chain) for chain in chains(text)[1:]} == {1} and "," in rest
    listed = f"{head}{equals}({rest})"
    return (
        listed
        if is_list and not count_words(f"{head}={rest}") and len(chains(listed)) == 1
        else text
    )


def _chains(text: str) -> list[Chain]:
    if not (found := chains(text)):
        raise Unread("there is no formula in it")
    return found


def _answer(found: list[Chain], goal: Goal, symbols: Symbols) -> Match:
    """The end of the last chain that has the goal's value. If none has, that of the main one."""
    if changed := redefined(goal, symbols):
        raise Unread(f"it gives {changed} a new meaning")
    if worked := [chain for chain in found if len(chain) > 1]:
        found = [*worked, *found[-1:]] if len(found[-1]) == 1 else worked
    elif len(found) > 1:
        raise Unread("it holds several formulas. Give one, or join them with =")

    def rank(end: tuple[Chain, Match]) -> tuple[bool, ...]:
        chain, last = end
        is_equal = bool(last.is_equal)
        return is_equal and not unfinished(last, goal), is_equal, asks(chain, goal, symbols)

    ends = ((chain, match(parser(chain[-1]), goal.model, goal, symbols)) for chain in found[::-1])
    return max(ends, key=rank)[1]


def unfinished(found: Match, goal: Goal) -> str:
    """What keeps an expression from being the answer, whatever its value. Nothing, if it is ""."""
    if found.indices != goal.indices:
        return "one entry is asked for" if goal.indices else "it is only one entry"
    return goal.fault(found.tree, found.reading) if found.tree and found.reading else "it is unread"


def parser(side: Tokens) -> Parse:
    return lambda reading: reading.parse(side)


def asks(chain: Chain, goal: Goal, symbols: Symbols) -> bool:
    """Whether a chain starts with the question, as it was put. A new name w* may be w or ŵ."""
    with suppress(Unread, RecursionError):
        first = Reading(symbols, Meter()).parse(chain[0])
        if goal.is_label and first.op == "name" and goal.question.op == "call":
            return base_of(first.args[0]) == base_of(goal.question.args[0])
        return plain(first) == plain(goal.question)
    return False


def redefined(goal: Goal, symbols: Symbols) -> str:
    """A variable of the question that the text has defined, as in "let c = 0", if there is one."""
    return next(
        (plain(node("name", k)) for k in sorted(goal.uses & symbols.definitions.keys())), ""
    )


def _last_step(found: Match, goal: Goal) -> Step:
    is_equal, tree, reading, cause, _ = found
    left, right = latex(goal.question), latex(tree) if tree else ""
    if is_equal is None or not (tree and reading):
        doubt = cause if isinstance(cause, Unread) else reading and reading.guess
        hint = f"Your answer was not judged: {doubt or 'it is undefined at the values tried'}."
        return Step(Status.INCONCLUSIVE, Kind.UNREAD, hint, left, right)
    if is_equal:
        if fault := unfinished(found, goal):
            hint = f"That is true, but it is not yet the answer: {fault}."
            return Step(Status.FAIL, Kind.UNFINISHED, hint, left, right)
        return Step(Status.PASS, left=left, right=right)
    kind, hint = diagnosis(found, goal)
    step = Step(Status.FAIL, kind, f"This equation {hint}", left, right)
    if isinstance(cause, Equation) and not _is_numerical(goal):
        inputs, table = example(cause, goal.supposing)
        return step._replace(inputs=inputs, table=table)
    return step


def diagnosis(found: Match, goal: Goal) -> Diagnosis:
    """The hint goes on from "This equation". It quotes the question, and nothing of the model."""
    _, tree, reading, cause, _ = found
    assert tree and reading
    if isinstance(cause, Equation) and _is_numerical(goal):
        return diagnose_numbers(cause, is_ordered=not goal.form.words & LOOSE)
    if tree.op == "number" and isinstance(cause, Misfit):
        return Kind.SHAPE, f"has shapes that do not fit: {cause}."
    left = _stacked(goal.question, _free(goal.model, reading))
    if goal.is_label:
        model = whole(goal.model, reading)
        reading.symbols.definitions["answer"] = Definition("answer", (), (), (), model)
        reading.symbols.forget()  # another milestone's answer
        left = node("name", "answer")
    if isinstance(cause, Equation):
        return diagnose(cause.edited(0, left), goal.supposing)
    return diagnose_shapes(reading, left, tree, Misfit(str(cause)))


def _is_numerical(goal: Goal) -> bool:
    return not goal.uses or bool(goal.form.words & LOOSE)


def _discreet(step: Step, goal: Goal) -> Step:
    """If the answer is a number, the ratio of a cross's sides or its example would tell it."""
    if goal.uses:
        return step
    return step._replace(hint=RATIO.sub("has the wrong size", step.hint), inputs="", table=())
