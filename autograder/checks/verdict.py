"""The outcome of a check, how it displays, and the two exceptions that carry it."""

from dataclasses import dataclass
from enum import StrEnum
from html import escape
from typing import Self


class Status(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    INCONCLUSIVE = "inconclusive"


class Kind(StrEnum):
    """What a verdict found. The values are stable, and each label can follow "10%" in a report."""

    label: str

    def __new__(cls, value: str, label: str = "") -> Self:
        kind = str.__new__(cls, value)
        kind._value_, kind.label = value, label
        return kind

    CORRECT = "correct", "were right"

    NOT_ANSWERED = "not_answered", "did not answer"
    EXCEPTION = "exception", "raised an exception"
    NO_RESULT = "no_result", "returned nothing"
    NOT_NUMERIC = "not_numeric", "returned the wrong type"
    NOT_FINITE = "not_finite", "returned NaN or infinity"
    SHAPE = "shape", "returned the wrong shape"

    SIGN = "sign", "flipped a sign"
    FACTOR = "factor", "were off by a constant factor"
    MEAN_VS_SUM = "mean_vs_sum", "confused a mean with a sum"
    TRANSPOSE = "transpose", "missed or added a transpose"
    ONE_ENTRY = "one_entry", "got one entry wrong"
    MISSING_TERM = "missing_term", "left out a term"
    WRONG_TERM = "wrong_term", "left out or mistook one term"
    TERM_FACTOR = "term_factor", "gave one term the wrong weight"
    SYMMETRY = "symmetric_assumed", "assumed a matrix symmetric"
    ELEMENTWISE = "elementwise_vs_matmul", "confused an elementwise and a matrix product"
    CHAIN_RULE = "chain_rule", "missed a factor of the chain rule"
    PRODUCT_RULE = "product_rule", "missed or mistook half of a product rule"
    NOT_SYMMETRIC = "not_symmetric", "gave a Hessian that is not symmetric"
    BROADCAST = "broadcast", "were off by one number across the entries"
    ZERO = "zero", "returned zeros"
    TRUNCATED = "truncated", "stored fractions in an array of integers"
    MISMATCH = "mismatch", "gave wrong values of another kind"

    NOT_MINIMISER = "not_minimiser", "missed the minimum"
    NOT_EIGENVECTOR = "not_eigenvector", "gave no eigenvector"
    WRONG_EIGENVALUE = "wrong_eigenvalue", "chose the wrong eigenvalue"
    NOT_UNIT = "not_unit", "did not normalise"
    NOT_WITNESS = "not_witness", "gave no witness"
    PROPERTY = "property", "missed the required property"

    UNRESOLVED = "unresolved", "could not be judged numerically"
    QUESTION_ERROR = "question_error", "met an error in the question's own code"


Row = tuple[str, ...]


@dataclass(frozen=True, repr=False)
class Verdict:
    """What a check decided. It is true only if it is a pass."""

    status: Status
    kind: str  # a Kind, or the name of an author's Mistake
    hint: str = ""  # on a pass, empty or a remark
    inputs: str = ""  # the arguments at which the table was made
    table: tuple[Row, ...] = ()  # a header, then a few entries

    @property
    def label(self) -> str:
        """A short phrase for a class report, such as "assumed a matrix symmetric"."""
        return self.kind.label if isinstance(self.kind, Kind) else self.kind

    @property
    def example(self) -> str:
        """The inputs and the table, as plain text. It may be empty."""
        widths = [max(map(len, column)) for column in zip(*self.table, strict=True)]
        rows = ["  ".join(map(str.rjust, row, widths)).rstrip() for row in self.table]
        return "\n".join(filter(None, [self.inputs, *rows]))

    def __bool__(self) -> bool:
        return self.status is Status.PASS

    def __repr__(self) -> str:
        return f"{self._headline()}\n{self.example}".rstrip()

    def _repr_html_(self) -> str:
        inputs = f"<pre>{escape(self.inputs)}</pre>" if self.inputs else ""
        rows = "".join(_html_row(row, "td" if i else "th") for i, row in enumerate(self.table))
        table = f"<table>{rows}</table>" if rows else ""
        headline = f"<p>{escape(self._headline())}</p>"
        return f'<div class="verdict verdict-{self.status}">{headline}{inputs}{table}</div>'

    def _headline(self) -> str:
        word = {"pass": "Passed", "fail": "Failed", "inconclusive": "Inconclusive"}[self.status]
        return f"{word}. {self.hint}".rstrip()


def _html_row(row: Row, tag: str) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row) + "</tr>"


class VerdictError(Exception):
    """An exception that carries a verdict."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict)
        self.verdict = verdict

    def __str__(self) -> str:
        return f"{self.verdict.hint}\n{self.verdict.example}".rstrip()

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback through the checker."""
        return f"{type(self).__name__}: {self}".splitlines()


class CheckFailed(VerdictError, AssertionError):
    """The answer is wrong. `verdict` says how."""


class Inconclusive(VerdictError):
    """The check could not decide. That is never the student's failure."""


def failed(kind: str, hint: str, table: tuple[Row, ...] = ()) -> CheckFailed:
    return CheckFailed(Verdict(Status.FAIL, kind, hint, table=table))


def undecided(kind: Kind, hint: str) -> Inconclusive:
    return Inconclusive(Verdict(Status.INCONCLUSIVE, kind, hint))
