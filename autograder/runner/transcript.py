"""What happened when the student's cells ran, for the student and the marker to read."""

from collections.abc import Iterator

from msgspec.structs import replace

from .assignment import Role
from .code import analyse
from .examination import Examination
from .result import Entry, picture_kind


def shown(examination: Examination) -> Iterator[Entry]:
    """The student's cells, with what each one printed, drew and raised."""
    session = examination.session
    theirs = {step.place for step in session.steps if step.is_students}
    room = session.sandbox.limits.output_characters + 100
    for place, entry in enumerate(examination.mended.entries):
        if place in theirs and place in session.stopped:
            yield replace(entry, error=f"This cell {session.stopped[place]}.")
        elif place in theirs and (ran := session.ran.get(place)):
            error = ""
            if failure := ran.error:
                line = examination.answers.line(*failure.places)
                error = f"{failure.name}: {failure.text}\n{line}".strip()[:room]
            figures = tuple(filter(picture_kind, ran.figures))
            yield replace(entry, output=ran.output[:room], figures=figures, error=error)
        else:
            yield entry


def run_notes(examination: Examination) -> Iterator[str]:
    session = examination.session
    steps = [step for step in session.steps if step.is_students]
    if any(step.code.has_magics for step in steps):
        yield "Notebook magics and shell commands were passed over."
    ran = [session.ran[step.place] for step in steps if step.place in session.ran]
    if reasons := sorted({failure.text[:100] for cell in ran for failure in cell.skipped}):
        yield f"Lines that need something unavailable were passed over: {'; '.join(reasons[:5])}."
    for stop in session.stopped.values():
        yield f"A cell {stop}. The notebook was run again without it."
    for cell in examination.assignment.having(Role.ANSWER):
        for name in sorted(cell.names & examination.assignment.reads & analyse(cell.given).binds):
            if any(name in step.code.binds and not step.run.then for step in steps):
                yield f"{name} is defined outside its answer cell as well."
