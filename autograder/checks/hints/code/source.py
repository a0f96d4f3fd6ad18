"""The text of a student's function: edit it, watch it run, and limit how long it runs."""

import ast
import inspect
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from ...numerical.arrays import Args, Function, copies

Span = tuple[int, int]  # of bytes, in which `ast` counts
Scope = dict[str, Any]  # the variables at one moment

OPERANDS = 300  # at most: a longer function is no formula, and has too many variants
LONGEST, LARGEST = 64, 2000  # an axis and an array, beyond which a line is no measure of work
LIBRARIES = {"autograder", "numpy", "scipy", *sys.stdlib_module_names}
PURE_MODULES = {"numpy", "scipy", "math", "itertools", "functools", "builtins"}
IMPURE = {"open", "input", "random", "save", "savez", "savetxt", "tofile", "exec", "eval"}
# These cannot stand in brackets by themselves, or are not part of a formula.
NOT_OPERANDS = (ast.Slice, ast.Starred, ast.GeneratorExp, ast.Lambda, ast.Tuple)
LOOPS = (ast.For, ast.While, ast.comprehension)
NOT_FORMULAS = (ast.Assert, ast.Raise, ast.JoinedStr, ast.arguments)


class Edit(NamedTuple):
    """New text for a span. A piece that is a span stands for the student's own text there."""

    span: Span
    pieces: Sequence[str | Span]


class Run(NamedTuple):
    values: dict[ast.AST, Any]  # the last that each operand had
    failed: ast.expr | None  # the innermost operand that raised
    scopes: dict[ast.AST, Scope | None]  # of each operand that was reached; None if more than once


class Source:
    """A function's text, with its operands, outermost first. `of` makes one."""

    def __init__(self, function: FunctionType) -> None:
        lines, first = inspect.getsourcelines(function)
        lines.insert(0, "if True:\n" if lines[0][0].isspace() else "\n")
        self.function, self.text, self._line_0 = function, "".join(lines).encode(), first - 2
        self._starts = np.cumsum([0, 0, *(len(line.encode()) for line in lines)]).tolist()
        nodes = list(ast.walk(ast.parse(self.text)))
        self.tree = next(node for node in nodes if isinstance(node, ast.FunctionDef))
        self.parents = {child: node for node in nodes for child in ast.iter_child_nodes(node)}
        cells = (cell.cell_contents for cell in function.__closure__ or ())
        scope = function.__globals__ | dict(zip(function.__code__.co_freevars, cells, strict=True))
        named = [node.id for node in nodes if isinstance(node, ast.Name)]
        local = function.__code__.co_varnames
        self.reads = {name: scope[name] for name in named if name in scope and name not in local}
        self.parameters = [argument.arg for argument in self.tree.args.args]
        self.operands = [node for line in self.tree.body for node in self._operands(line)]
        self.operand_at = {self.span(node): node for node in self.operands}

    @classmethod
    def of(cls, function: object) -> "Source | None":
        """None unless it is a plain `def`, whose text is known and whose variants do no harm."""
        if not isinstance(function, FunctionType) or function.__name__ == "<lambda>":
            return None
        try:
            source = cls(function)
        except (OSError, SyntaxError, ValueError, StopIteration, RecursionError):
            return None
        tree = source.tree
        plain = tree.name == function.__code__.co_name and not tree.decorator_list
        return source if plain and len(source.operands) <= OPERANDS and source._is_pure() else None

    def span(self, node: Any) -> Span:
        start = self._starts[node.lineno] + node.col_offset
        return start, self._starts[node.end_lineno] + node.end_col_offset

    def line(self, node: ast.expr | ast.stmt) -> int:
        return self._line_0 + node.lineno

    def quote(self, node: ast.AST) -> str:
        text = " ".join(self.text[slice(*self.span(node))].decode().split())
        return f"`{text}`" if len(text) <= 70 else f"`{text[:60]} …`"

    def statement(self, node: ast.AST) -> ast.stmt:
        return node if isinstance(node, ast.stmt) else self.statement(self.parents[node])

    def is_module(self, node: ast.AST) -> bool:
        """Whether it is a module or a name in one, like `np.linalg`."""
        while isinstance(node, ast.Attribute):
            node = node.value
        name = getattr(node, "id", "")
        return name in ("np", *PURE_MODULES) or isinstance(self.reads.get(name), ModuleType)

    def edited(self, edits: Sequence[Edit]) -> Function:
        """The function with these edits, reading copies of its global variables."""
        ordered = sorted(edits, key=lambda edit: (edit.span[0], -edit.span[1]))
        module = compile(self._written((0, len(self.text)), ordered), "<edited>", "exec")
        code = [constant for constant in module.co_consts if isinstance(constant, CodeType)][-1]
        names = dict(zip(self.reads, copies(tuple(self.reads.values())), strict=True))
        return FunctionType(code, names | {"_np": np}, None, self.function.__defaults__)

    def run(self, args: Args) -> Run:
        """Call the function, and note what each operand comes to."""
        values: dict[ast.AST, Any] = {}
        scopes: dict[ast.AST, Scope | None] = {}
        begun: list[ast.expr] = []

        def begin(k: int) -> None:
            begun.append(node := self.operands[k])
            scopes[node] = None if node in scopes else _scope(sys._getframe(1))

        def end(_: None, value: Any) -> Any:
            values[begun.pop()] = _snapshot(value)
            return value

        with suppress(Exception, SystemExit):
            _with_globals(self._watched, _begin=begin, _end=end)(*copies(args))
        return Run(values, begun[-1] if begun else None, scopes)

    def replacing(self, values: dict[Span, Any]) -> Function:
        """The function with values in place of some operands. Unlike `edited`, it compiles once."""
        return _with_globals(self._switched, _new=values)

    def evaluated(self, pieces: Sequence[str | Span], scope: Scope, run: Run) -> Any:
        """The value of new text. An operand in brackets becomes a name, so that texts recur."""
        words: list[str] = []
        known: Scope = {}
        for k, piece in enumerate(pieces):
            if isinstance(piece, str):
                words.append(piece)
            elif (node := self.operand_at.get(piece)) in run.values and _is_bracketed(pieces, k):
                known[name := f"_{len(known)}"] = run.values[node]
                words.append(name)
            else:
                words.append(self.text[slice(*piece)].decode())
        return eval(_compiled("".join(words)), scope | known)

    @cached_property
    def may_loop(self) -> bool:
        """If not, no variant runs for ever, and its lines need no counting."""
        calls = any(isinstance(value, FunctionType) for value in self.reads.values())
        return calls or any(isinstance(node, LOOPS) for node in self.parents)

    @cached_property
    def _watched(self) -> Function:
        spans = enumerate(map(self.span, self.operands))
        return self.edited([Edit(span, (f"_end(_begin({k}), (", span, "))")) for k, span in spans])

    @cached_property
    def _switched(self) -> Function:
        edits = [Edit(s, (f"_new[{s}] if {s} in _new else (", s, ")")) for s in self.operand_at]
        return self.edited(edits)

    def _written(self, span: Span, edits: list[Edit]) -> bytes:
        (at, end), parts = span, []
        for k, ((start, stop), pieces) in enumerate(edits):
            if at <= start and stop <= end:
                inner = edits[k + 1 :]
                new = (
                    p.encode() if isinstance(p, str) else self._written(p, inner) for p in pieces
                )
                parts += [self.text[at:start], b"(", *new, b")"]
                at = stop
        return b"".join([*parts, self.text[at:end]])

    def _operands(self, node: ast.AST) -> Iterator[ast.expr]:
        if isinstance(node, (*NOT_FORMULAS, ast.Expr)) or self.is_module(node):
            is_call = isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
            if not is_call or ast.unparse(node).startswith("print("):
                return
        called = getattr(self.parents[node], "func", None) is node
        stored = isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
        is_whole = isinstance(self.parents[node], ast.Return) or not isinstance(node, NOT_OPERANDS)
        if isinstance(node, ast.expr) and is_whole and not (called or stored):
            yield node
        for child in ast.iter_child_nodes(node):
            yield from self._operands(child)

    def _is_pure(self) -> bool:
        """Whether it names only data, mathematics and other functions of its own notebook."""
        modules = [_home(value, self.function.__module__) for value in self.reads.values()]
        for node in self.parents:
            if getattr(node, "id", getattr(node, "attr", "")) in IMPURE:
                return False
            if isinstance(node, ast.ExceptHandler) and not node.type:
                return False  # it would catch Exhausted
            if isinstance(node, ast.Import):
                modules += [alias.name for alias in node.names]
            if isinstance(node, ast.ImportFrom):
                modules.append(node.module or "")
        paths = [name.split(".") for name in modules]
        return all(path[0] in PURE_MODULES and "random" not in path for path in paths)


def _scope(frame: FrameType) -> Scope:
    return frame.f_globals | {name: _snapshot(value) for name, value in frame.f_locals.items()}


def _snapshot(value: Any) -> Any:
    """A copy, which a later `+=` cannot change. Large arrays are never edited, and need none."""
    is_small = isinstance(value, list) or (isinstance(value, np.ndarray) and value.size <= LARGEST)
    return value.copy() if is_small else value


def _with_globals(function: Any, **names: Any) -> Function:
    scope = function.__globals__ | names
    return FunctionType(function.__code__, scope, None, function.__defaults__)


def _is_bracketed(pieces: Sequence[str | Span], k: int) -> bool:
    return 0 < k < len(pieces) - 1 and pieces[k - 1] == "(" and pieces[k + 1] == ")"


@lru_cache(maxsize=1024)
def _compiled(text: str) -> CodeType:
    return compile(f"({text})", "<edited>", "eval")


def _home(value: Any, notebook: str) -> str:
    """The module that a value is, or comes from."""
    if isinstance(value, ModuleType):
        return value.__name__
    if isinstance(value, FunctionType) and value.__module__ == notebook:
        return "builtins"
    return getattr(value, "__module__", None) or type(value).__module__


class Exhausted(BaseException):
    """A call has run its share of lines. No `except Exception` on the way may stop it."""


class Budget:
    """Work, counted in lines of Python outside the libraries, so that every machine agrees.

    Budget(1000).call(100, function, x)    # raises Exhausted at its 101st line
    """

    def __init__(self, lines: int) -> None:
        self.left = lines

    def call(self, most: int, function: Function, *args: Any) -> Any:
        floor = self.left - most

        def count(frame: FrameType, event: str, _: Any) -> Any:
            self.left -= event == "line"
            if self.left < floor:
                raise Exhausted
            return count

        def enter(frame: FrameType, *_: Any) -> Any:
            module = str(frame.f_globals.get("__name__"))
            return None if module.partition(".")[0] in LIBRARIES else count

        previous = sys.gettrace()
        sys.settrace(enter)
        try:
            return function(*args)
        finally:
            sys.settrace(previous)
