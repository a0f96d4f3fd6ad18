"""What a check and the judge that runs it tell each other. In a notebook nobody listens."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Literal

Role = Literal["objective", "derivative"]

# Set by a check around its calls: "objective" while it differentiates f, and "derivative" while
# it calls the answer that is claimed to be f's gradient, Hessian or Jacobian.
role: ContextVar[Role | None] = ContextVar("role", default=None)

# Set by the judge, one for each test cell, so that a class shares the work done on f alone.
memo: ContextVar[dict[Hashable, Any] | None] = ContextVar("memo", default=None)

# Set by the judge, to hear what a check noticed about an answer that passed: plain sentences.
remarks: ContextVar[list[str] | None] = ContextVar("remarks", default=None)


@contextmanager
def playing(part: Role | None) -> Iterator[None]:
    """Set `role` for the calls made inside."""
    token = role.set(part)
    try:
        yield
    finally:
        role.reset(token)
