"""Match the rules of `slips` against a student's function, and make the edits that they name."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import combinations, pairwise
from numbers import Integral, Number
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from ...numerical.arrays import Args
from .slips import Slips
from .source import Edit, Run, Source, Span

Pieces = list[str | Span]
Bound = dict[str, Any]  # by letter: an operand, or for `*A` a call's arguments

AXES = {"S": (0,), "V": (1,), "W": (1,), "M": (2,), "P": (2,), "Y": (1, 2, 3), "Z": (1, 2, 3)}
REDUCTIONS = {"sum", "mean", "max", "min", "argmax", "argmin", "norm", "std", "var", "cumsum"}
SIZED = {"range", "arange", "eye", "identity", "zeros", "ones", "empty"}
MISTYPED = {b"*": "** + /", b"/": "*", b"//": "/", b"@": "+", b"+": "@ *", b"&": "|", b"|": "&"}
ORDINALS = ("first", "second", "third", "fourth", "fifth")


class Change(NamedTuple):
    """The edits that undo one slip, and what the student is told if they do."""

    edits: list[Edit]
    lines: list[int]
    sentence: Callable[[], str]  # of the first edit


class Call(NamedTuple):
    """`np.sum(A, axis=0)`, `sum(A, axis=0)` and `A.sum(axis=0)` are the same call."""

    name: str
    args: list[ast.expr]
    keywords: list[ast.keyword]


class Editor:
    """Makes the changes that suit a function, at its `suspects`, given a `run` of it.

    for change in Editor(source, args, source.run(args), source.operands).changes(slips.COMMON): ...
    """

    def __init__(self, source: Source, args: Args, run: Run, suspects: list[ast.expr]) -> None:
        self.source, self.values, self.scopes_at = source, run.values, run.scopes
        # Later lines first: what is said of a quantity there is true, wherever it went wrong.
        self.suspects = sorted(suspects, key=lambda node: -node.lineno)
        self.quotes = {node: source.quote(node) for node in suspects}
        self.letters: dict[tuple[str, ast.AST], bool] = {}
        given = dict(zip(source.parameters, args, strict=False))
        named = given | source.reads
        self.names = {name: 0 for name, value in named.items() if _is_numeric(value)}
        for node in source.parents:  # each name, and the line from which it has a value
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                self.names[node.id] = min(node.lineno, self.names.get(node.id, node.lineno))
        arrays = {name: value for name, value in named.items() if isinstance(value, np.ndarray)}
        self.sizes = [f"{name}.shape[{k}]" for name, a in arrays.items() for k in range(a.ndim)]
        self.calls: dict[ast.AST, Call] = {
            node: self._call(node) for node in source.operands if isinstance(node, ast.Call)
        }

    def changes(self, slips: Slips) -> Iterator[Change]:
        """Each slip's edits one by one, then all those of one text, of one line, and of all."""
        for rules, sentence in slips.items():
            groups = defaultdict(list)
            for node, bound, pieces in self._rewritten(rules):
                edits, lines = [Edit(self._at(node), pieces)], [self.source.line(node)]
                yield (change := Change(edits, lines, partial(self._told, sentence, node, bound)))
                if bound:
                    replacement = tuple(p if isinstance(p, str) else "" for p in pieces)
                    for shared in (self.quotes[node], node.lineno, None):
                        groups[replacement, shared].append(change)
            seen = set()
            for (_, shared), group in groups.items():
                # "Every matrix" or "every name" is no one slip, and "every `*`" is.
                is_one_slip = isinstance(shared, str) or not re.match(r"[A-Z] ->", rules)
                if group[1:] and is_one_slip and (key := tuple(map(id, group))) not in seen:
                    seen.add(key)
                    lines = sorted({change.lines[0] for change in group})
                    yield Change([change.edits[0] for change in group], lines, group[0].sentence)

    def _told(self, sentence: str, node: ast.expr, bound: Bound) -> str:
        quote = self.source.quote
        beside = (other for other in self.source.operands if other.lineno == node.lineno)
        same = [other for other in beside if quote(other) == quote(node)]
        k = sorted(same, key=self._at).index(node)
        which = f" (the {ORDINALS[k]})" if len(same) > 1 and k < len(ORDINALS) else ""
        parts = {name: quote(part) for name, part in bound.items() if f"{{{name}}}" in sentence}
        return sentence.format(quote(node) + which, **parts)

    def _rewritten(self, rules: str) -> Iterator[tuple[ast.expr, Bound, Pieces]]:
        for rule in rules.split(";"):
            pattern, arrow, replacements = map(str.strip, rule.partition("->"))
            for node in self.suspects:
                bound: Bound = {}
                if not arrow:
                    yield from ((node, bound, pieces) for pieces in getattr(self, pattern)(node))
                elif self._matches(_parsed(pattern), node, bound):
                    for parts in self._filled(replacements, node):
                        yield node, bound, self._pieces(parts, bound)

    def _filled(self, replacements: str, node: ast.expr) -> Iterator[list[str]]:
        """Each replacement, split at its letters, with each choice of N, O or L."""
        for parts in _split(replacements):
            for choice in self._choices(parts, node):
                yield [f" {choice}" if part in ("N", "O", "L") else part for part in parts]

    def _choices(self, parts: list[str], node: ast.expr) -> list[str]:
        if "O" in parts and (scope := self.scopes_at.get(node)) and node in self.values:
            axes = getattr(self.values[node], "ndim", 0)
            return [n for n in self._names(node) if getattr(scope.get(n), "ndim", 0) == axes]
        if "N" in parts or "O" in parts:
            return self._names(node)
        return self.sizes if "L" in parts else [""]

    def _names(self, node: ast.expr) -> list[str]:
        return [name for name, line in self.names.items() if line <= node.lineno]

    def _pieces(self, parts: Sequence[str], bound: Bound) -> Pieces:
        pieces: Pieces = []
        for part in parts:
            if part not in bound:
                pieces.append(part)
            elif isinstance(bound[part], list):
                pieces += [p for item in bound[part] for p in (self.source.span(item), ",")]
            else:
                pieces += ["(", self.source.span(bound[part]), ")"]
        return pieces

    def _matches(self, pattern: Any, node: Any, bound: Bound) -> bool:
        if isinstance(pattern, ast.Name):
            bound[pattern.id] = node
            if (key := (pattern.id, node)) not in self.letters:
                self.letters[key] = self._is(*key)
            return self.letters[key]
        call = self.calls.get(node) if isinstance(node, ast.Call) else None
        if isinstance(pattern, ast.Call):
            if not call or call.name != getattr(pattern.func, "id", ""):
                return False
            if isinstance(pattern.args[0], ast.Starred):
                bound["A"] = [*call.args, *call.keywords]
                return True
            return not call.keywords and self._matches(pattern.args, call.args, bound)
        if call and call.name in ("dot", "matmul") and len(call.args) == 2:
            node = ast.BinOp(call.args[0], ast.MatMult(), call.args[1])
        if type(pattern) is not type(node):
            return False
        if isinstance(pattern, list):
            pairs = zip(pattern, node, strict=False)
            return len(pattern) == len(node) and all(self._matches(*p, bound) for p in pairs)
        if isinstance(pattern, ast.AST):
            fields = ast.iter_fields(pattern)
            return all(self._matches(part, getattr(node, k), bound) for k, part in fields)
        return bool(pattern == node)

    def _is(self, letter: str, node: ast.AST) -> bool:
        """An operand that was never reached may be anything."""
        if isinstance(node, ast.Slice | ast.Tuple) or self._is_unpacked(node):
            return False
        if letter in "AB":
            return True
        value: Any = node.value if isinstance(node, ast.Constant) else self.values.get(node, ...)
        if value is not ... and not _is_numeric(value):
            return False
        is_typed = isinstance(getattr(node, "operand", node), ast.Constant)
        is_count = isinstance(value, Integral)
        if letter in AXES:
            return value is ... or np.ndim(value) in AXES[letter]
        if letter == "F":
            return isinstance(node, ast.Name) and isinstance(self.source.parents[node], ast.BinOp)
        if letter in "KQJ":
            return {"K": is_typed, "Q": isinstance(node, ast.Name), "J": is_count}[letter]
        # A size that grew could fill the memory.
        if self._is_index(node) or (is_count and not is_typed):
            return letter == "I"
        return self._is_term(node) if letter == "E" else letter == "R" and not is_typed

    def _is_unpacked(self, node: ast.AST) -> bool:
        """`U, V = inputs` only names what was given, so it holds no slip."""
        targets = getattr(self.source.parents.get(node), "targets", [None])
        return isinstance(node, ast.Name) and isinstance(targets[0], ast.Tuple)

    def _is_term(self, node: ast.AST) -> bool:
        """Whether a factor or a term put here could do what none would further out."""
        parent = self.source.parents[node]
        outer, own = getattr(parent, "op", None), getattr(node, "op", None)
        if isinstance(own, ast.Add | ast.Sub):
            return True
        if isinstance(outer, ast.MatMult):
            return self._is("V", node)
        is_factor = isinstance(outer, ast.Mult | ast.USub | ast.Pow)
        return not (is_factor or isinstance(parent, ast.Attribute))

    def _is_index(self, node: ast.AST) -> bool:
        parent = self.source.parents[node]
        if isinstance(parent, ast.Tuple | ast.Slice | ast.UnaryOp):
            return self._is_index(parent)
        call = self.calls.get(parent)
        return getattr(parent, "slice", None) is node or bool(call and call.name in SIZED)

    def _call(self, node: ast.Call) -> Call:
        function, args = node.func, list(node.args)
        if isinstance(function, ast.Attribute) and not self.source.is_module(function):
            args.insert(0, function.value)
        return Call(getattr(function, "attr", getattr(function, "id", "")), args, node.keywords)

    # The rules that no pattern can state. Each gives replacements for one operand.

    def brackets(self, node: ast.expr) -> Iterator[Pieces]:
        """Brackets around any run of terms or both sides of a sign, or one pair taken away."""
        (start, end), (chain, signs) = self._at(node), self._signs(node)
        # Each operand reaches to the signs beside it, so that its own brackets go with it.
        starts, ends = [start, *(s[1] for s in signs)], [*(s[0] for s in signs), end]
        for i, j in combinations(range(len(chain)), 2):
            yield [(start, starts[i]), "(", (starts[i], ends[j]), ")", (ends[j], end)]
            if isinstance(chain[i], ast.Call):  # it was closed too soon
                closed = self._at(chain[i])[1]
                yield [(start, closed - 1), (closed, ends[j]), ")", (ends[j], end)]
        for sign in signs:
            yield ["(", (start, sign[0]), ")", sign, "(", (sign[1], end), ")"]
        for k, operand in enumerate(chain):
            if isinstance(operand, ast.BinOp):
                yield [(start, starts[k]), self._at(operand), (ends[k], end)]

    def operators(self, node: ast.expr) -> Iterator[Pieces]:
        """Another sign in the text, which may also change what binds to what."""
        start, end = self._at(node)
        for before, after in self._signs(node)[1]:
            for new in MISTYPED.get(self.source.text[before:after], "").split():
                yield [(start, before), new, (after, end)]

    def _signs(self, node: ast.expr) -> tuple[list[ast.expr], list[Span]]:
        """The operands of a whole run without brackets, and the signs between them."""
        parent = self.source.parents[node]
        is_part = isinstance(parent, ast.BinOp) and node not in self._chain(parent)
        chain = self._chain(node) if isinstance(node, ast.BinOp) and not is_part else []
        return chain, [self._sign(a, b) for a, b in pairwise(chain)]

    def _chain(self, node: ast.expr) -> list[ast.expr]:
        """The operands that the signs of `node` join, down to the next brackets."""
        if not isinstance(node, ast.BinOp):
            return [node]
        chain = []
        for k, side in enumerate((node.left, node.right)):
            is_bracketed = self._at(side)[k] != self._at(node)[k]
            chain += [side] if is_bracketed else self._chain(side)
        return chain

    def _sign(self, left: ast.expr, right: ast.expr) -> Span:
        start, end = self.source.span(left)[1], self.source.span(right)[0]
        sign = re.compile(rb"[^\s()\\]+").search(self.source.text, start, end)
        return sign.span() if sign else (start, start)

    def scopes(self, node: ast.expr) -> Iterator[Pieces]:
        """An operation moved into a call or out of it, or two calls exchanged."""
        for call in ast.walk(node):
            if call is not node and isinstance(call, ast.Call) and (inner := self._argument(call)):
                yield self._around(call, inner, self._around(node, call, [self._at(inner)]))
        if isinstance(inner := self._argument(node), ast.BinOp):
            for side in (inner.left, inner.right):
                yield self._around(inner, side, self._around(node, inner, [self._at(side)]))

    def renamed(self, node: ast.expr) -> Iterator[Pieces]:
        """Another name for one that stands on both sides, as in `u @ u`."""
        call = self.calls.get(node)
        sides = (
            [node.left, node.right] if isinstance(node, ast.BinOp) else call.args if call else []
        )
        names = {self.source.quote(side).strip("`").removesuffix(".T") for side in sides}
        if len(sides) == 2 and len(names) == 1 and (old := names.pop()) in self.names:
            text = self.source.text[slice(*self._at(node))].decode()
            for new in self._names(node):
                yield [re.sub(rf"(?<!\.)\b{old}\b", new, text)]

    def assigned(self, node: ast.expr) -> Iterator[Pieces]:
        """Another name in a line such as `q_bar = 1`, before any use of `q_bar` is blamed."""
        is_whole = isinstance(self.source.parents[node], ast.Assign) and not self._is_unpacked(node)
        if is_whole and isinstance(node, ast.Name | ast.Constant):
            for name in self._names(node):
                yield [name]

    def accumulated(self, node: ast.expr) -> Iterator[Pieces]:
        """`=` for `+=` in a loop."""
        line = self.source.parents[node]
        if isinstance(line, ast.Assign) and isinstance(self.source.parents[line], ast.For):
            yield [self._at(line.targets[0]), "+ (", self._at(node), ")"]

    def exchanged(self, node: ast.expr) -> Iterator[Pieces]:
        """Two names, or the indices 0 and 1, exchanged throughout a whole right-hand side."""
        if isinstance(self.source.parents[node], ast.stmt):
            words = re.split(r"(?<!\.)\b(\w+)", self.source.text[slice(*self._at(node))].decode())
            for a, b in [*combinations([name for name in self.names if name in words], 2), "01"]:
                yield ["".join({a: b, b: a}.get(word, word) for word in words)]

    def arguments(self, node: ast.expr) -> Iterator[Pieces]:
        if isinstance(node, ast.Call) and len(node.args) == 2:
            (start, end), a, b = map(self._at, [node, *node.args])
            yield [(start, a[0]), b, (a[1], b[0]), a, (b[1], end)]

    def axes(self, node: ast.expr) -> Iterator[Pieces]:
        if (call := self.calls.get(node)) and call.name in REDUCTIONS and call.args:
            function = f"_np.{'linalg.' * (call.name == 'norm')}{call.name}("
            others = [k for k in call.keywords if k.arg not in ("axis", "keepdims")]
            kept = [piece for keyword in others for piece in (",", self._at(keyword))]
            for axis in ("None", "0", "1", "1, keepdims=True"):
                yield [function, self._at(call.args[0]), f", axis={axis}", *kept, ")"]

    def unwrapped(self, node: ast.expr) -> Iterator[Pieces]:
        if inner := self._argument(node):
            yield [self._at(inner)]

    def wrapped(self, node: ast.expr) -> Iterator[Pieces]:
        """A call of one of the student's own functions, such as `sigmoid`."""
        for name, value in self.source.reads.items():
            if isinstance(value, FunctionType) and self._is("R", node):
                yield [name, "(", self._at(node), ")"]

    def parts(self, node: ast.expr) -> Iterator[Pieces]:
        if isinstance(value := self.values.get(node), tuple):
            for k in range(len(value)):
                yield [self._at(node), f"[{k}]"]

    def _argument(self, node: ast.expr) -> ast.expr | None:
        call = self.calls.get(node)
        return call.args[0] if call and call.args else None

    def _around(self, outer: ast.expr, inner: ast.expr, new: Pieces) -> Pieces:
        """The text of `outer`, with `new` in place of `inner`."""
        (start, end), (before, after) = self._at(outer), self._at(inner)
        return [(start, before), "(", *new, ")", (after, end)]

    def _at(self, node: ast.AST) -> Span:
        return self.source.span(node)


@cache
def _parsed(pattern: str) -> ast.expr:
    return ast.parse(pattern, mode="eval").body


@cache
def _split(replacements: str) -> list[list[str]]:
    texts = replacements.replace("np.", "_np.").split("|")
    return [re.split(r"(?<!\.)\b([A-Z])\b", text) for text in texts]


def _is_numeric(value: Any) -> bool:
    return isinstance(value, Number | np.ndarray)
