"""Everything that a judge and a worker can say to each other."""

from typing import Any

from msgspec import Struct

Place = tuple[str, int]  # a cell's file name and a line in it


class Statement(Struct, frozen=True, array_like=True):
    code: bytes  # marshalled, and only ever sent from the judge to the worker
    binds: tuple[str, ...]


class Failure(Struct, frozen=True, array_like=True):
    """An exception, as text."""

    name: str
    base: str  # its nearest standard class
    text: str
    places: tuple[Place, ...] = ()  # innermost last


class Trace(Struct, frozen=True, array_like=True):
    """What happened inside a call that should have evaluated a formula."""

    functions: tuple[Place, ...]
    package: str  # a differentiation package that it entered
    nudged: str  # a function that it called at several points beside x
    caller: Place | None


class Alias(Struct, frozen=True, array_like=True):
    """A result that is the argument in this place or, with strides, a view of it."""

    place: int
    offset: int = 0
    strides: tuple[int, ...] | None = None


class Message(Struct, frozen=True, array_like=True, tag=True):
    pass


class Keep(Struct, frozen=True, array_like=True):
    """Remember, as a scope, what `defines` and `sees` stand for. With no `sees`, every name."""

    scope: str
    defines: frozenset[str]
    sees: frozenset[str] | None = None


class Run(Message, frozen=True):
    statements: tuple[Statement, ...]
    is_setup: bool = False
    then: tuple[Keep, ...] = ()


class Ran(Message, frozen=True):
    output: str = ""
    figures: tuple[bytes, ...] = ()
    error: Failure | None = None
    skipped: tuple[Failure, ...] = ()  # statements that needed something which is not here


class Fetch(Message, frozen=True):
    scope: str
    name: str


class Call(Message, frozen=True):
    """Call a name from an answer cell or, with no scope given, a handle."""

    scope: str
    name: str
    arguments: Any  # packed (args, kwargs)
    traced: bool = False
    shared: bool = False  # whether to send back the arguments, if they change


class Returned(Message, frozen=True):
    value: Any = None  # packed
    error: Failure | None = None
    changed_arguments: bool = False
    trace: Trace | None = None
    alias: Alias | None = None
    arguments: Any = None  # packed, as the call left them


ToWorker = Run | Fetch | Call | Returned
ToJudge = Ran | Call | Returned
