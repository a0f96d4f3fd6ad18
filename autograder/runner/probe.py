"""Find out, before any student's code runs, whether workers are really shut in."""

from collections.abc import Sequence
from pathlib import Path

from .code import analyse
from .limits import Limits
from .messages import Run
from .program import Step
from .sandbox import CannotConfine, Sandbox, Seal
from .session import Session

ATTEMPT = """
for path in {paths!r}:
    try:
        open(path, "rb").close()
        print(path)
    except OSError:
        pass
"""


def first_sandbox(limits: Limits, seals: Sequence[Seal], secrets: Sequence[Path] = ()) -> Sandbox:
    """A sandbox with the first of these seals that holds on this machine."""
    sandbox = None
    try:
        probe(sandbox := Sandbox(limits, seals[0]), secrets)
    except CannotConfine:
        if sandbox:
            sandbox.close()
        if len(seals) == 1:
            raise
        return first_sandbox(limits, seals[1:], secrets)
    return sandbox


def probe(sandbox: Sandbox, secrets: Sequence[Path]) -> None:
    """Raise unless a worker can start and yet can read none of these files."""
    if sandbox.seal is Seal.NONE:
        return
    code = analyse(ATTEMPT.format(paths=[str(path.resolve()) for path in secrets]))
    session = Session(sandbox, [Step(0, code, Run(code.statements), False)], {})
    try:
        session.begin()
    finally:
        session.end()
    if session.stopped:
        raise CannotConfine("the kernel refused Landlock or seccomp")
    if readable := session.ran[0].output.splitlines():
        raise CannotConfine(
            f"{readable[0]} lies in a folder that students' code must be able to read"
        )
