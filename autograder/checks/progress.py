"""The last cell of an assignment: every visible test at once."""

from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from typing import Any

PASSES, UNANSWERED = "passes", "not answered yet"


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
        return f"{passed} of {len(self.rows)} visible tests pass."


def progress(tests: list[tuple[str, str]], namespace: Mapping[str, Any]) -> Progress:
    """Run each (question, test source) on a copy of the notebook's names."""
    names = dict(namespace)
    return Progress(tuple((question, _state(source, names)) for question, source in tests))


def _state(source: str, names: dict[str, Any]) -> str:
    try:
        exec(source, names)
    except NameError as error:
        return f"{UNANSWERED}: run the cell that defines {error.name}"
    except Exception as error:
        if isinstance(error.__cause__ or error, NotImplementedError):
            return UNANSWERED
        return "does not pass. " + (str(error).partition("\n")[0] or type(error).__name__)
    return PASSES
