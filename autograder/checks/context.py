"""What a check and the grader share: the role of a call, remarks, and the memo of work on f."""

import dis
import hashlib
import sys
from collections.abc import Callable, Hashable
from contextvars import ContextVar
from functools import lru_cache, partial
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Any, Literal, TypeVar

import numpy as np

from .numerical.arrays import Args, Function

T = TypeVar("T")
Role = Literal["objective", "derivative"]

# Set by a check around its calls: "objective" while it differentiates f, and "derivative" while
# it calls the answer that is claimed to be f's gradient, Hessian or Jacobian.
role: ContextVar[Role | None] = ContextVar("role", default=None)

# Set by the grader, one for each test cell, so that a class shares the work done on f alone.
memo: ContextVar[dict[Hashable, Any] | None] = ContextVar("memo", default=None)

# Set by the grader, to collect what a check noticed about an answer that passed: plain sentences.
remarks: ContextVar[list[str] | None] = ContextVar("remarks", default=None)

MEMO_POINTS = 256  # the memo forgets its oldest point beyond this

# These give the same results for every student, except through the names in IMPURE.
LIBRARIES = ("numpy", "numpy.linalg", "math", "scipy.linalg", "scipy.special")
BUILTINS = {"abs", "all", "any", "enumerate", "len", "map", "max", "min", "pow", "range", "sum"}
BUILTINS |= {"float", "int", "isinstance", "list", "reversed", "round", "sorted", "tuple", "zip"}
IMPURE = {"random", "load", "loadtxt", "genfromtxt", "fromfile", "fromregex", "memmap"}

ATOMS = {type(None), bool, int, str, bytes}
COLLECTIONS = {tuple, list, set, frozenset, dict}
CODE = {ModuleType, FunctionType, BuiltinFunctionType, type, np.ufunc, type(np.sum)}


def call_as(part: Role | None, function: Function, *args: Any) -> Any:
    """`function(*args)`, with `role` set for the call."""
    token = role.set(part)
    try:
        return function(*args)
    finally:
        role.reset(token)


class SharedWork:
    """Results for f at one point, shared through `memo` while nothing that f reads has changed."""

    def __init__(self, f: Function, args: Args) -> None:
        self.f, self.key = f, None
        self.results: dict[Hashable, Any] = {}
        if (points := memo.get()) is not None and (key := _key(f)) and (inputs := _key(args)):
            self.key, self.results = key, points.setdefault((key, inputs), {})
            if len(points) > MEMO_POINTS:
                del points[next(iter(points))]

    def __call__(self, name: Hashable, work: Callable[[], T]) -> T:
        known = self._valid() and name in self.results
        result: T = self.results[name] if known else work()
        if not known and self._valid():
            self.results[name] = result
        return result

    def _valid(self) -> bool:
        """The answer, or f itself, may have changed a variable that f reads. Sharing then ends."""
        if self.key and self.key != _key(self.f):
            self.key = None
        return self.key is not None


def _key(value: Any) -> Hashable | None:
    """Equal for two values only if they behave alike. None where that cannot be established."""
    try:
        return _contents(value, [])
    except (ValueError, RecursionError):
        return None


def _contents(value: Any, seen: list[Function]) -> tuple[Any, ...]:
    """Data by content, and a function by all that it can read. Other things raise ValueError."""
    kind = type(value)  # exactly, since a subclass may hold more
    if kind in ATOMS:
        return kind, value
    if kind in (float, complex, range):
        return kind, repr(value)  # since -0.0 == 0.0
    if kind in COLLECTIONS:
        return kind, *[_contents(x, seen) for x in (value.items() if kind is dict else value)]
    if (kind is np.ndarray or issubclass(kind, np.generic)) and not value.dtype.hasobject:
        digest = hashlib.blake2b(value.tobytes()).digest()
        return kind, value.dtype, value.shape, value.strides, digest  # layout affects rounding
    if kind is partial:
        return kind, _contents((value.func, value.args, value.keywords, vars(value)), seen)
    if _is_library(value) or _is_ours(value):
        return kind, value
    if kind is not FunctionType:
        raise ValueError(f"a {kind.__name__} may depend on anything")
    if value in seen:  # recursion
        return kind, seen.index(value)
    seen.append(value)
    own, built_in = value.__globals__, value.__builtins__
    # A missing name stands as `...`, which is refused.
    reads = [own[n] if n in own else built_in.get(n, ...) for n in _global_names(value.__code__)]
    reads += [cell.cell_contents for cell in value.__closure__ or ()]
    reads += [value.__defaults__, value.__kwdefaults__, vars(value) or None]
    return value.__code__, _contents(reads, seen)


def _is_ours(value: Any) -> bool:
    """Whether it is a function of this package, which holds only what a `partial` gives it."""
    is_plain = type(value) is FunctionType and not value.__closure__
    return is_plain and str(value.__globals__.get("__name__")).startswith(f"{__package__}.")


def _is_library(value: Any) -> bool:
    """Whether it is one of LIBRARIES, a function or class of one, or one of BUILTINS."""
    if type(value) not in CODE or (name := value.__name__) in IMPURE:
        return False
    if type(value) is ModuleType:
        return name in LIBRARIES
    homes = (*LIBRARIES, "builtins") if name in BUILTINS else LIBRARIES
    return any(vars(sys.modules[k]).get(name) is value for k in homes if k in sys.modules)


@lru_cache(maxsize=1024)
def _global_names(code: CodeType) -> list[str]:
    """The globals that `code` reads, with those of its lambdas and comprehensions."""
    names = []
    for step in dis.get_instructions(code):
        name = step.argval if step.opcode in dis.hasname else ""
        if step.opname == "IMPORT_NAME" or name in IMPURE or name.startswith("__"):
            raise ValueError(f"{name} may lead anywhere")
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            names.append(name)
        elif isinstance(step.argval, CodeType):
            names += _global_names(step.argval)
    return [*dict.fromkeys(names)]
