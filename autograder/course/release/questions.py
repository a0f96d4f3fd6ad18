"""Kinds of question that an author writes in a few lines, and the cells that each becomes."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from string import ascii_lowercase

from ...checks.maths.answers import read_goal
from ...checks.maths.derivation import compare_derivation
from ...checks.maths.given import GivenError
from ...checks.maths.milestones import COMMENT, Scheme, mark_derivation, scheme_in
from ...checks.verdict import Status
from .blocks import Block, Fault, in_words
from .generated import Part, Questions
from .markup import MARKER, without_comments

MARKS = """\
**Marks go to:** {milestones}.

Type in the cell below, with LaTeX between dollar signs, and join each step to the last with `=`.
A slip costs only its own step. Or paste a picture of your work, for a person to mark."""

CHECK = '''\
# To have each step checked, paste your answer between the last quotes, and run this cell.
# Only the answer above is marked. It may use these symbols, and any that you define.
from autograder import compare_derivation

compare_derivation(given=r"""
{given}
""", text=r"""

""")'''

CHOICE = re.compile(r"^[-*] \[([ xX])\] +(.+(?:\n +[^>\s].*)*)((?:\n *>.*)*)", re.MULTILINE)
CHOOSE = """\
# Give {what} in quotes, like this: {name} = "{example}"
### BEGIN SOLUTION
{name} = "{right}"
### END SOLUTION"""
CHOSEN = """\
# This looks only at the form of your answer. Your feedback will say whether it is right.
from autograder import check_choice

check_choice({name}, "{letters}")
### BEGIN HIDDEN TESTS
check_choice({name}, "{letters}", right="{right}", hints={hints!r})
### END HIDDEN TESTS"""

TYPE = """\
Type your result as mathematics, in LaTeX or in plain text such as `2 X'(Xw - y)`. Use {asked}."""
FORMULAS = """\
# Write it like this, and keep the r:
{blanks}
### BEGIN SOLUTION
{worked}
{answers}
### END SOLUTION"""
FORMULA_TEST = '''\
from autograder import check_answer

given = r"""
{given}
"""
{visible}
### BEGIN HIDDEN TESTS
{hidden}
### END HIDDEN TESTS'''


def expanded(block: Block, assignment: str, questions: Questions) -> Iterator[Block]:
    """For most blocks, just the block, without the author's comments."""
    if "choices" in block.attributes:
        yield from _multiple_choice(block)
    elif "generate" in block.attributes:
        yield from _generated(block, assignment, questions)
    elif not block.is_code and (milestones := COMMENT.search(block.text)):
        yield from _derivation(block, milestones)
    else:
        yield block if block.is_code else replace(block, text=without_comments(block.text))


def _derivation(block: Block, written: re.Match[str]) -> Iterator[Block]:
    """The milestones stay inside the solution, where nbgrader's own tools clear them too."""
    line = block.line_at(written.start())
    if not block.answer:
        raise Fault(line, "milestones belong inside a written answer, after its #region line.")
    comment = f"<!-- milestones\n{block.given}\n{written[1].strip()}\n-->"
    model = without_comments(block.text)
    try:
        scheme = scheme_in(comment)
        assert scheme
        _prove(scheme, re.sub(rf".*{MARKER.pattern}.*", "", model), block.attributes["points"])
    except GivenError as error:
        raise Fault(line, str(error)) from None
    names = (f"{m.name[0].lower()}{m.name[1:]} ({m.points:g})" for m in scheme.milestones)
    yield Block(MARKS.format(milestones="; ".join(names)), block.line)
    yield replace(
        block, text=re.sub(".*BEGIN SOLUTION.*", lambda m: f"{m[0]}\n{comment}", model, count=1)
    )
    yield Block(CHECK.format(given=block.given), block.line, True, {"checks": block.answer})


def _prove(scheme: Scheme, model: str, points: float) -> None:
    awards = mark_derivation(model, scheme)
    if not math.isclose(total := sum(m.points for m in scheme.milestones), points):
        raise GivenError(f"the milestones carry {total:g} points, and the answer {points:g}.")
    for milestone, award in zip(scheme.milestones, awards, strict=True):
        if award.status is not Status.PASS:
            # The hint of a step tells of a name that only a comment defines.
            step = compare_derivation(model, scheme.given)
            raise GivenError(
                f"the model answer does not earn “{milestone.name}”, marked as a student's would "
                f"be: {award.note.rstrip('.')}." + ("" if step else f" {step.hint}")
            )


def _multiple_choice(block: Block) -> Iterator[Block]:
    choices = dict(zip(ascii_lowercase, CHOICE.finditer(block.text), strict=False))
    right = "".join(letter for letter, choice in choices.items() if choice[1] != " ")
    hints = {k: " ".join(re.sub(r"(?m)^ *>", "", c[3]).split()) for k, c in choices.items()}
    if stray := without_comments(CHOICE.sub("", block.text)).strip():
        line = block.line_at(block.text.find(stray.partition("\n")[0]))
        raise Fault(
            line, "write each choice as `- [ ] TEXT` or `- [x] TEXT`, and a hint as `> TEXT`."
        )
    if not 0 < len(right) < len(choices):
        raise Fault(block.line, "tick a right choice as `- [x]`, and leave a wrong one as `- [ ]`.")
    for letter, choice in choices.items():
        if letter not in right and not hints[letter]:
            line = block.line_at(choice.start())
            raise Fault(line, "a wrong choice needs a hint: a line below it that starts with >.")
    listed = (f"**({letter})** {without_comments(c[2])}" for letter, c in choices.items())
    what = "the letter of your choice" if len(right) == 1 else "the letter of every right choice"
    fields = {"name": block.answer, "letters": "".join(choices), "right": right}
    yield Block("\n\n".join(listed), block.line)
    answer = CHOOSE.format(what=what, example="z" if len(right) == 1 else "yz", **fields)
    test = CHOSEN.format(hints={k: hint for k, hint in hints.items() if hint}, **fields)
    yield from _answer_and_tests(block, answer, [test])


def _generated(block: Block, assignment: str, questions: Questions) -> Iterator[Block]:
    """Its answers are formulas in strings, so that any nbgrader can grade them."""
    skill, level = str(block.attributes["generate"]), block.attributes.get("level", 2)
    try:
        question = questions.get(f"{assignment}/{block.answer}", skill, level)
    except ValueError as error:
        raise Fault(block.line - 1, str(error)) from None
    name, parts = f"{block.answer}_{question.tag}", question.parts
    names = [name] if len(parts) == 1 else [f"{name}_{k}" for k in ascii_lowercase[: len(parts)]]
    named = dict(zip(names, parts, strict=True))
    asked = (f"`{key}` for ${p.left}${f', {p.form}' if p.form else ''}" for key, p in named.items())
    worth, how = in_words(block.attributes["points"]), TYPE.format(asked="; ".join(asked))
    yield Block(f"*{worth}.* {question.statement}\n\n{how}", block.line)
    answer = FORMULAS.format(
        blanks="\n".join(f'#     {key} = r"YOUR FORMULA"' for key in named),
        worked="\n".join(f"#: {line}".rstrip() for line in question.solution.splitlines()),
        answers="\n".join(f'{key} = r"{part.answer}"' for key, part in named.items()),
    )
    attributes = {"section": question.section} | block.attributes | {"answer": name}
    tests = [_formula_test(key, part) for key, part in named.items()]
    yield from _answer_and_tests(replace(block, attributes=attributes), answer, tests)


def _formula_test(name: str, part: Part) -> str:
    """The visible check has only the question, which is enough unless that is a new name."""
    result = f"{part.left} = {part.answer}"
    visible = f"check_answer({name}, given, {part.left!r}, {part.form!r})"
    if read_goal(part.given, result, part.form).is_label:
        visible = f"assert str({name}).strip()  # Your feedback will say whether it is right."
    hidden = f"check_answer({name}, given, {result!r}, {part.form!r})"
    return FORMULA_TEST.format(given=part.given, visible=visible, hidden=hidden)


def _answer_and_tests(block: Block, answer: str, tests: list[str]) -> Iterator[Block]:
    """The tests share the points, in quarters as far as they can."""
    if not block.answer.isidentifier():
        raise Fault(block.line - 1, f"{block.answer} will name a variable, so it can hold no -.")
    own = {key: value for key, value in block.attributes.items() if key in ("answer", "section")}
    yield Block(answer, block.line, True, own)
    points = block.attributes["points"]
    shares = [points * 4 // len(tests) / 4] * (len(tests) - 1)
    for k, (test, share) in enumerate(zip(tests, [*shares, points - sum(shares)], strict=True)):
        name = f"{block.answer}_test_{k + 1}" if k else None
        yield Block(test, block.line, True, {"test": name, "points": share})
