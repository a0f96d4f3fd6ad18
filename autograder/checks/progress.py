"""The last cell of an assignment: every visible test at once."""

from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from typing import Any

PASSES, UNANSWERED, NOT_RUN = "passes", "not answered yet", "not run yet"
ADVICE = {
    NOT_RUN: "Run All stops at the first test that fails, so run the later cells yourself.",
    UNANSWERED: "If you wrote an answer, remove its `raise NotImplementedError()` and rerun it.",
}


@dataclass(frozen=True, repr=False)
class Progress:
    rows: tuple[tuple[str, str], ...]  # a question, and how it stands

    def __repr__(self) -> str:
        return "\n".join([self._headline(), *(f"{name}: {state}" for name, state in self.rows)])

    def _repr_html_(self) -> str:
        cell = '<td style="text-align: left">{}</td>'
        rows = ("".join(cell.format(escape(text)) for text in row) for row in self.rows)
        return f"<p>{self._headline()}</p><table>{''.join(f'<tr>{r}</tr>' for r in rows)}</table>"

    def _headline(self) -> str:
        passed = sum(state == PASSES for _, state in self.rows)
        states = {state.partition(":")[0] for _, state in self.rows}
        advice = (sentence for state, sentence in ADVICE.items() if state in states)
        return " ".join([f"{passed} of {len(self.rows)} visible tests pass.", *advice])


def progress(tests: list[tuple[str, str]], namespace: Mapping[str, Any]) -> Progress:
    """Run each (question, test source) on a copy of the notebook's names."""
    names, questions = dict(namespace), [question for question, _ in tests]
    rows = ((_label(questions, k), _state(source, names)) for k, (_, source) in enumerate(tests))
    return Progress(tuple(rows))


def _label(questions: list[str], k: int) -> str:
    question = questions[k]
    place, count = questions[: k + 1].count(question), questions.count(question)
    return f"{question} (test {place} of {count})" if count > 1 else question


def _state(source: str, names: dict[str, Any]) -> str:
    try:
        exec(source, names)
    except NameError as error:
        return f"{NOT_RUN}: run the cell that defines {error.name}"
    except Exception as error:
        if isinstance(error.__cause__ or error, NotImplementedError):
            return UNANSWERED
        return "does not pass. " + (str(error).partition("\n")[0] or type(error).__name__)
    return PASSES
