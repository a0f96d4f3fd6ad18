"""Wrong answers that a question's author expects, each with its own hint."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from .arrays import Args, Function, copies


class Mistake(NamedTuple):
    """A known wrong answer: `wrong` takes the answer's arguments and makes the mistake.

    `kind` is a short phrase that a class report counts, such as "forgot the chain rule".
    """

    kind: str
    hint: str
    wrong: Function


# In the short form, {hint: wrong}, the hint is also the kind.
Mistakes = Sequence[Mistake] | Mapping[str, Function] | None


def recognised(mistakes: Mistakes, args: Args, same: Callable[[Any], bool]) -> Mistake | None:
    """The first known mistake whose result on `args` is the `same` as the student's."""
    if isinstance(mistakes, Mapping):
        mistakes = [Mistake(hint, hint, wrong) for hint, wrong in mistakes.items()]
    for mistake in mistakes or ():
        try:
            if same(mistake.wrong(*copies(args))):
                return mistake
        except Exception:  # a wrong formula need not work at every size
            continue
    return None
