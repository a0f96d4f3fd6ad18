"""Give a tree its shape and its value: look names up, bind indices, and take derivatives."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from ..numerical.arrays import Array
from .evaluation import binding, functions, terms
from .evaluation.terms import CALL, ONE, Misfit, Point, Size, Term, TooLarge
from .grammar.cursor import FAIR, FAR_FETCHED
from .grammar.parser import Reading
from .printing import plain
from .symbols import Definition
from .tree import ALL, NOTHING, VARIABLE, Node, Unread, name, node, rewritten

MAX_DEPTH = 60  # of a tree, with its definitions written out
MAX_INDICES = 8  # that are bound at once
USUAL_VARIABLES = ("w", "theta", "beta", "x", "W", "Theta", "X", "z", "v", "u", "t")
PIECEWISE = ("abs", "sign", "relu", "max", "min", "sqrt")
TESTS = {
    "=": np.equal,
    "≠": np.not_equal,
    "<": np.less,
    ">": np.greater,
    "≤": np.less_equal,
    "≥": np.greater_equal,
}
REDUCTIONS: dict[str, tuple[Callable[..., Array], float]] = {
    "sum": (np.sum, 0),
    "prod": (np.prod, 1),
    "max": (np.max, -np.inf),
    "min": (np.min, np.inf),
}


class InDefinition(Unread):
    """The shapes do not fit in a definition, whose own step has the cross."""


class Compiler:
    """For example, `Compiler(reading)(tree)` is a Term. The sides of a step share one compiler."""

    def __init__(self, reading: Reading) -> None:
        self.reading, self.symbols = reading, reading.symbols
        self.free: dict[str, Size] = {}  # the range of each index that nothing binds
        self.indices: dict[str, Size] = {}
        self.parameters: dict[str, Term] = {}
        self.moved: dict[Node, Any] = {}  # expressions that a derivative treats as its variable
        self.unknown: list[Size] = []
        self.open: list[str] = []  # the definitions that are being written out
        self.depth = 0
        self.is_piecewise = False  # so that a few samples may all miss one piece

    def __call__(self, tree: Node) -> Term:
        """A tree that means the same wherever it stands is compiled once for a text."""
        if self.parameters or self.moved:
            return self._compiled(tree)
        key, known = (tree, *self.symbols.targets), self.symbols.terms
        if key not in known:
            choices, sizes = self.reading.count, len(self.unknown)
            was_piecewise, self.is_piecewise = self.is_piecewise, False
            try:
                term = self._compiled(tree)
            finally:
                is_piecewise, self.is_piecewise = (
                    self.is_piecewise,
                    self.is_piecewise or was_piecewise,
                )
            if (
                self.reading.count > choices
                or not all(size.values for size in self.unknown[sizes:])
                or not all(isinstance(used, str) for used in term.uses)
            ):
                return term
            known[key] = binding.remembered(term), is_piecewise
        term, is_piecewise = known[key]
        self.is_piecewise |= is_piecewise
        return term

    def _compiled(self, tree: Node) -> Term:
        self.reading.meter.spend(2 * CALL)
        self.depth += 1
        try:
            if self.depth > MAX_DEPTH or len(self.indices) + len(self.free) > MAX_INDICES:
                raise TooLarge("it is nested too deep, or has too many indices")
            if tree in (ALL, NOTHING, VARIABLE):
                raise Unread("a subscript in it is not understood")
            term: Term = getattr(self, f"_{tree.op.lower()}")(*tree.args)
        finally:
            self.depth -= 1
        return (
            binding.movable(term, self.moved[tree]) if self.moved and tree in self.moved else term
        )

    def settle_sizes(self) -> None:
        """Choose a size wherever nothing has fixed one, as in tr I."""
        for size in self.unknown:
            if size.values is None:
                known = list(self.symbols.sizes.values()) or [Size.fixed(3)]
                if len(known) != 1 or not self.symbols.sizes:
                    self.reading.guessing("the size of an I, a 1 or an index in it cannot be told")
                size.fits(known[self.reading.choose("size", *[FAIR] * (len(known) - 1))])

    @contextmanager
    def _setting(self, table: str, entries: dict[Any, Any]) -> Iterator[None]:
        before = getattr(self, table)
        setattr(self, table, before | entries)
        try:
            yield
        finally:
            setattr(self, table, before)

    def _size(self, tree: Node) -> Size:
        if tree.op == "name" and tree.args[0] in self.symbols.sizes:
            return self.symbols.sizes[tree.args[0]]
        if tree.op == "number" and tree.args[0] in "23456789":
            return Size.fixed(int(tree.args[0]))
        self.unknown.append(size := Size())
        return size

    # Names and definitions

    def _number(self, text: str) -> Term:
        if not 1e-6 <= (value := float(text[:30])) <= 1e9 and value:
            raise Unread(f"{text[:12]} is too large or too small to compare with the rest")
        if len(text.partition(".")[2].rstrip("5")) > 1 and len(text.partition(".")[2]) < 10:
            self.reading.guessing(f"{text} may be rounded")
        return terms.constant(value)

    def _name(self, key: str) -> Term:
        if key in self.parameters:
            shape = self.parameters[key]
            return Term(shape.rows, shape.columns, lambda p: p.bound[key], frozenset({key}), key)
        if key in self.symbols.definitions:
            return self._defined(self.symbols.definitions[key])
        if size := self.symbols.sizes.get(key):
            return Term(ONE, ONE, lambda point: np.full((1, 1), float(size.at(point.draw.place))))
        if key in ("e", "pi") and key not in self.symbols:
            return terms.constant(getattr(math, key))
        if key not in self.symbols:
            self.reading.guessing(f"{plain(name(key))} is not declared, and was taken for a number")
        rows, columns, properties = self.symbols.variables.get(key, (ONE, ONE, ()))
        self.is_piecewise |= bool({"signs", "binary", "one-hot"} & set(properties))

        def value(point: Point) -> Array:
            return point.bound[key] if key in point.bound else point.draw[key]

        return Term(rows, columns, value, frozenset({key}), key)

    def _fixed(self, tree: Node) -> Term:
        """A variable that no derivative moves. A diagnosis puts this in."""
        return replace(self(tree), compute=lambda point: point.draw[tree.args[0]], source=None)

    def _defined(self, definition: Definition) -> Term:
        """One with indices is the whole vector or matrix, with a row for each first index."""
        key, tree = definition.key, self.reading.meaning(definition)
        if key in self.open:
            raise Unread(f"{plain(name(key))} is defined by itself")
        if len(definition.indices) > 2:
            raise Unread(f"{plain(name(key))} has more than two indices")
        if len(definition.indices) == 2:
            tree = node("stack", definition.indices[1], NOTHING, tree)
        if definition.indices:
            tree = node("stack", definition.indices[0], NOTHING, tree)
        self.open.append(key)
        try:
            term = self(tree)
        except Misfit as error:
            raise InDefinition(f"in the definition of {plain(name(key))}, {error}") from None
        finally:
            self.open.pop()
        return term if term.source else binding.movable(term, key)

    def _call(self, key: str, *args: Node) -> Term:
        definition = self.symbols.definitions[key]
        pairs = zip(definition.parameters, args, strict=False)
        changed = {k: self._in_place_of(k, arg) for k, arg in pairs if arg != name(k)}
        with self._setting("parameters", changed):
            term = self._defined(definition)
        return binding.bound(term, changed)

    def _at(self, tree: Node, variable: Node, value: Node) -> Term:
        if (key := variable.args[0]) not in self.symbols.variables:
            raise Unread("only a declared variable can be given a value")
        old, new = self(variable), self._in_place_of(key, value)
        if not new.fits(old):
            raise Misfit(f"{new} is put in the place of {old}")
        return binding.bound(self(tree), {key: new})

    def _in_place_of(self, key: str, value: Node) -> Term:
        """The 0 of f(0) has the shape of f's variable."""
        if value != node("number", "0") or key not in self.symbols.variables:
            return self(value)
        rows, columns, _ = self.symbols.variables[key]
        return Term(
            rows, columns, lambda p: np.zeros((rows.at(p.draw.place), columns.at(p.draw.place)))
        )

    def _identity(self, size: Node) -> Term:
        n = self._size(size)
        return Term(n, n, lambda point: np.eye(n.at(point.draw.place)))

    def _ones(self, size: Node) -> Term:
        n = self._size(size)
        return Term(n, ONE, lambda point: np.ones((n.at(point.draw.place), 1)))

    def _basis(self, index: Node) -> Term:
        if index.op not in ("index", "number"):
            raise Unread(f"e_{plain(index)} is not declared")
        return self._entry(node("identity", NOTHING), ALL, index)

    # Arithmetic

    def _sum(self, *parts: Node) -> Term:
        return terms.added([self(part) for part in parts])

    def _neg(self, tree: Node) -> Term:
        a = self(tree)
        return replace(a, compute=lambda point: -a(point), source=None)

    def _scalar(self, tree: Node) -> Term:
        if not (a := self(tree)).is_number:
            raise Unread("a number was expected")
        return a

    def _product(self, *factors: Node) -> Term:
        """A factor that cannot yet be multiplied waits, since what follows may be a number."""
        waiting: list[tuple[str, Term]] = []  # each with the sign that stands before it
        sign = ""
        for factor in factors:
            if factor.op == "sign":
                sign = factor.args[0]
                continue
            term = self(factor)
            while waiting and (result := self._times(waiting[-1][1], sign, term)):
                (sign, _), term = waiting.pop(), result
            waiting.append((sign, term))
            sign = ""
        if len(waiting) > 1:
            (_, a), (sign, b) = waiting[:2]
            if sign and not a.is_vector and a.fits(b):
                self.reading.guessing(f"{sign} between two matrices was taken entry by entry")
                return reduce(
                    lambda x, y: terms.entrywise(np.multiply, x, y), (t for _, t in waiting)
                )
            raise Misfit(f"{a} is multiplied by {b}")
        return waiting[0][1]

    def _times(self, a: Term, sign: str, b: Term) -> Term | None:
        is_square = sign == "*" and a.rows is not ONE and a.rows.values == a.columns.values
        if is_square and a.fits(b) and self.reading.choose("star", FAR_FETCHED):
            return terms.entrywise(np.multiply, a, b)
        if product := terms.multiplied(a, b):
            return product
        if not a.is_vector or not (sign or a.is_entrywise or b.is_entrywise) or not a.fits(b):
            return None
        is_inner = bool(sign) and (sign == "·") != bool(
            self.reading.choose(("vectors", sign, a.is_entrywise, b.is_entrywise), FAIR)
        )
        return terms.inner(a, b) if is_inner else terms.entrywise(np.multiply, a, b)

    def _div(self, top: Node, bottom: Node) -> Term:
        a, b = self(top), self(bottom)
        if not (b.is_number or b.is_vector or b.is_entrywise):
            self.reading.guessing("a division by a matrix was taken entry by entry")
        result = terms.entrywise(np.divide, a, b, verb="combined in a fraction with")
        return replace(
            result,
            is_literal=a.is_literal and b.is_literal,
            is_entrywise=a.is_entrywise or not b.is_number,
        )

    def _t(self, tree: Node) -> Term:
        return terms.transposed(self(tree))

    def _power(self, base: Node, exponent: Node) -> Term:
        a, k = self(base), self(exponent)
        self.is_piecewise |= exponent.op not in ("number", "neg")
        is_matrix, is_inverse = not (a.is_number or a.is_vector), exponent.op == "neg"
        if not a.is_entrywise and ((is_matrix and k.is_number) or (a.is_vector and is_inverse)):
            if not a.is_square:
                verb = "inverted" if is_inverse else "raised to a power"
                raise Misfit(f"{a}, which is not square, is {verb}")
            return functions.matrix_power(a, k)
        is_squared_vector = a.is_vector and exponent == node("number", "2")
        if is_squared_vector and self.reading.choose("squared vector", FAIR):
            return terms.inner(a, a)
        if is_matrix and a.is_square and self.reading.choose("matrix power", FAIR):
            return functions.matrix_power(a, k)
        return terms.entrywise(functions.power, a, k)

    def _entrywise_power(self, base: Node, exponent: Node) -> Term:
        return terms.entrywise(functions.power, self(base), self(exponent))

    def _hadamard(self, left: Node, right: Node) -> Term:
        product = terms.entrywise(
            np.multiply, self(left), self(right), verb="multiplied entry by entry with"
        )
        return replace(product, is_entrywise=False)

    def _kronecker(self, left: Node, right: Node) -> Term:
        a, b = self(left), self(right)
        if a.columns is b.columns is ONE and self.reading.choose("outer", FAIR):
            return terms.kronecker(a, terms.transposed(b))
        self.settle_sizes()
        return terms.kronecker(a, b)

    def _inner(self, left: Node, right: Node) -> Term:
        return terms.inner(self(left), self(right))

    def _bars(self, tree: Node) -> Term:
        a = self(tree)
        self.is_piecewise = True
        usual = "abs" if a.is_number else "norm" if a.is_vector or not a.is_square else "det"
        return functions.function(
            "abs" if a.is_vector and self.reading.choose("bars", FAIR) else usual, a
        )

    def _norm(self, tree: Node, which: Node) -> Term:
        a, order = self(tree), which.args[0] if which.op == "sign" else ""
        is_matrix = not (a.is_number or a.is_vector)
        if which.op == "sign" and order in ("", "2", "F"):
            is_spectral = is_matrix and order != "F"
            if is_spectral:  # people write ‖A‖ and ‖A‖₂ for either norm
                is_spectral = (order == "2") != bool(self.reading.choose(("norm", order), FAIR))
            return functions.function("spectral" if is_spectral else "norm", a)
        if is_matrix:
            self.reading.guessing("that norm of a matrix was taken entry by entry")
        self.is_piecewise = True
        if order:
            return functions.function(
                "sum" if order == "1" else "max", functions.function("abs", a)
            )
        if (p := self(which)).is_number:
            return terms.applied(lambda x, p: terms.total(abs(x) ** p) ** (1 / p), ONE, ONE, a, p)
        return self(node("function", "sqrt", node("product", node("T", tree), which, tree)))

    def _function(self, called: str, *args: Node) -> Term:
        a, *others = map(self, args)
        self.is_piecewise |= called in PIECEWISE
        if called in ("max", "min") and others:
            pair = np.maximum if called == "max" else np.minimum
            return terms.entrywise(lambda *values: reduce(pair, values), a, *others)
        if called == "dot" and len(others) == 1:
            return self._product(args[0], node("sign", "·"), args[1])
        if called == "outer" and len(others) == 1:
            return self._product(args[0], node("T", args[1]))
        if others:
            raise Unread(f"{called} with {len(args)} arguments is not understood")
        is_square = not a.is_number and a.rows.values == a.columns.values
        if called in ("exp", "log", "sqrt") and is_square:
            self.reading.guessing(f"{called} of a square matrix was taken entry by entry")
        if called in ("rank", "pinv"):
            self.reading.guessing(f"{called} depends on which size is the larger")
        result = functions.function(called, a)
        if called == "diag" and not a.is_vector and self.reading.choose("diag", FAIR):
            return functions.function("diag", result)
        return result

    def _matrix(self, *rows: Node) -> Term:
        table = [[self(entry) for entry in row.args] for row in rows]
        has_blocks = not all(term.is_number for line in table for term in line)
        if has_blocks and any(node("number", "0") in row.args for row in rows):
            self.reading.guessing("the size of a block of zeros in it cannot be told")
        return terms.blocks(table)

    def _test(self, relation: str, left: Node, right: Node) -> Term:
        self.is_piecewise |= left.op != "index"
        if left.op == right.op == "index":
            self._range(left.args[0]).fits(self._range(right.args[0]))
        return terms.entrywise(lambda a, b: 1.0 * TESTS[relation](a, b), self(left), self(right))

    def _delta(self, i: Node, j: Node) -> Term:
        return self._test("=", i, j)

    def _cases(self, *cases: Node) -> Term:
        result = terms.constant(np.nan)
        for value, condition in reversed([case.args for case in cases]):
            test = terms.constant(1) if condition == NOTHING else self(condition)
            result = terms.entrywise(np.where, test, self(value), result)
        return result

    # Indices

    def _range(self, letter: str) -> Size:
        if letter not in self.indices and letter not in self.free:
            self.free[letter] = self._size(NOTHING)
        return self.indices.get(letter) or self.free[letter]

    def _index(self, letter: str) -> Term:
        self._range(letter)
        return Term(ONE, ONE, lambda point: point.bound["#", letter], frozenset({("#", letter)}))

    def _entry(self, base: Node, *indices: Node) -> Term:
        a = self(base)
        is_sliced_vector = a.is_vector and len(indices) == 2 and ALL in indices
        if a.is_number or len(indices) > 2 or is_sliced_vector:
            raise Unread(f"the subscript on {plain(base)[:30]}, which is {a}, is not understood")
        if len(indices) == 2:
            if a.is_vector:
                self.reading.guessing(f"{plain(base)[:30]} is a vector, but has two indices")
            return self._picked(self._picked(a, -2, indices[0], base), -1, indices[1], base)
        if a.is_vector:
            return self._picked(a, -2 if a.columns is ONE else -1, indices[0], base)
        self.reading.guessing(f"{plain(base)[:30]} has one index, which may mean a row or a column")
        way = self.reading.choose(("line", base), FAIR, FAIR)
        line = self._picked(a, -1 if way == 2 else -2, indices[0], base)
        return terms.transposed(line) if way == 1 else line

    def _member(self, base: Node, *indices: Node) -> Term:
        """One of a family such as x_i, which is a row of the whole, stood up as a column."""
        if ALL in indices:
            return self._entry(base, *indices)
        a = self(base)
        if not indices or len(indices) > (1 if a.is_vector else 2):
            raise Unread(f"the subscript on {plain(base)[:30]} is not understood")
        row = terms.transposed(self._picked(a, -2, indices[0], base))
        return self._picked(row, -2, indices[1], base) if len(indices) == 2 else row

    def _picked(self, a: Term, axis: int, index: Node, base: Node) -> Term:
        if index == ALL:
            return a
        size, place = a.rows if axis == -2 else a.columns, self(index)
        if not place.is_number or any(isinstance(key, str) for key in place.uses):
            raise Unread(f"{plain(index)[:30]} cannot be an index")
        if index.op == "index" and not (known := self._range(index.args[0])).fits(size):
            what = "entries" if a.is_vector else "rows" if axis == -2 else "columns"
            has = f"{plain(base)[:30]} has {size.name} {what}"
            raise Misfit(f"{plain(index)} runs to {known.name}, but {has}")
        return terms.picked(a, axis, place)

    def _over(self, kind: str, letter: str, low: Node, high: Node, test: Node, body: Node) -> Term:
        size, index = self._size(high), node("index", letter)
        tests = [] if test == NOTHING else [test]
        if low == node("number", "0") or high.op == "number":
            self.reading.guessing(f"the limits of {letter} may not be those of the declared sizes")
        if low == node("number", "0"):
            size = self._size(NOTHING)
        elif low not in (NOTHING, node("number", "1")):
            tests.append(node("test", "≥", index, low))
        if high != NOTHING and size.values is None and low != node("number", "0"):
            tests.append(node("test", "≤", index, high))
        with self._setting("indices", {letter: size}):
            term = self(body)
            reduction, neutral = REDUCTIONS[kind]
            if tests:
                term = terms.entrywise(
                    lambda keep, x: np.where(keep, x, neutral), self._product(*tests), term
                )
        if kind == "prod" and not (term.is_number or term.is_vector):
            raise Unread("a product of matrices over an index is not known")
        self.is_piecewise |= kind in PIECEWISE
        each = binding.for_each(term, letter, size)
        return Term(
            term.rows,
            term.columns,
            lambda p: reduction(each(p), axis=0),
            term.uses - {("#", letter)},
        )

    def _stack(self, letter: str, high: Node, body: Node) -> Term:
        """A row for each value of the index. A column is laid down to make one."""
        size = self._size(high)
        with self._setting("indices", {letter: size}):
            term = self(body)
        if term.rows is not ONE and (term.columns is not ONE or high != NOTHING):
            raise Unread(f"a list in which each item is {term} is not known")
        row = term if term.rows is ONE else terms.transposed(term)
        each = binding.for_each(row, letter, size)
        return Term(
            size,
            row.columns,
            lambda p: np.moveaxis(each(p)[..., 0, :], 0, -2),
            row.uses - {("#", letter)},
            row.source,
        )

    # Derivatives

    def _usual_variable(self, uses: frozenset[Any] = frozenset()) -> Node:
        """What a bare ∇ differentiates by: as elsewhere in the text, or else by custom."""
        stated = [
            k
            for k in (*self.symbols.targets, *self.symbols.parameters())
            if k in self.symbols.variables
        ]
        usual = [key for key in USUAL_VARIABLES if key in self.symbols.variables]
        if not (candidates := [*dict.fromkeys([*stated, *usual])]):
            candidates = [key for key in self.symbols.variables if key in uses]
            if len(candidates) != 1:
                self.reading.guessing("it does not say which variable a derivative is taken by")
        if not candidates:
            raise Unread("it does not say which variable a derivative is taken by")
        first, others = candidates[0], [key for key in candidates[1:] if key in uses]
        if first not in uses and others:
            return name([others[0], first][self.reading.choose("absent variable", FAIR)])
        others = [] if first in stated else others[:1]
        return name([first, *others][self.reading.choose("variable", *[not usual] * len(others))])

    def _gradient(self, body: Node, target: Node) -> Term:
        return self._derivative(body, target)

    def _derivative(self, body: Node, target: Node) -> Term:
        if VARIABLE in (target, *target.args):
            variable = self._usual_variable(self(body).uses)
            target = rewritten(target, lambda tree: variable if tree == VARIABLE else None)
        by = self(target)
        key, whole, moved = by.source, target, dict[Node, Any]()
        if isinstance(key, str) and key in self.symbols.definitions:
            whole = name(key)
            known = self.symbols.definitions[key]  # whose formula may stand in place of its name
            moved = {whole if known.indices else self.reading.meaning(known): key}
        elif isinstance(key, str):
            whole = name(key)
            self.symbols.targets += [key] * (key not in self.symbols.targets)
        else:
            key, moved = target, {target: target}
        if self.moved and not moved:
            raise Unread("a derivative inside one by a defined name is not known")
        with self._setting("moved", moved):
            x, by, f = self(whole), self(target), self(body)
        if moved and key not in f.uses:
            raise Unread(f"{plain(body)[:30]} is not written in terms of {plain(target)[:30]}")
        result = binding.derivative(f, x, key, by)
        is_row_by_column = f.is_vector and by.is_vector and f.rows is by.columns is ONE
        if is_row_by_column and self.reading.choose("row by column", FAIR):
            return terms.transposed(result)
        return result

    def _slope(self, kind: str, target: Node, function: Node) -> Term:
        """The derivative of a function by its own argument, at the argument that it is given."""
        call = function.args[0] if function.op == "member" else function
        keys: tuple[str, ...]
        if call.op == "function":
            keys, args = ("·",), call.args[1:]
        elif call.op == "call":
            keys, args = self.symbols.definitions[call.args[0]].parameters, call.args[1:]
        else:
            keys, args = (), ()
        pairs = zip(keys, args, strict=False)
        values = {key: self._in_place_of(key, arg) for key, arg in pairs if arg != name(key)}
        if target == VARIABLE and keys:
            target = name(keys[0])
            if len(keys) > 1:
                self.reading.guessing(
                    "a function of several variables was differentiated by its first"
                )
            if values and kind == "∇" and self.reading.choose("composite", FAR_FETCHED):
                target, values = VARIABLE, {}
        elif values:
            with self._setting("parameters", values):
                source = self(target).source
            if source not in values or any(source in value.uses for value in values.values()):
                values = {}
        if values:
            plain_call = Node(call.op, (call.args[0], *map(name, keys)))
            function = rewritten(function, lambda tree: plain_call if tree == call else None)
        with self._setting("parameters", values):
            return binding.bound(self._differentiated(kind, function, target), values)

    def _differentiated(self, kind: str, function: Node, target: Node) -> Term:
        if kind.startswith("'"):
            x, f = self(target), self(function)
            if x.source is None:
                raise Unread(f"{plain(target)[:30]} is not a variable to differentiate by")
            declared = self.symbols.variables.get(x.source, (ONE,))
            if declared[0] is ONE and f.fits(x) and function.args[0] != "softmax":
                for _ in kind:
                    f = binding.along(f, {x.source: (x, terms.constant(1))})
                return replace(f, is_entrywise=True)
            if not x.is_number and self.reading.choose("prime", FAIR):
                return terms.transposed(self._derivative(function, target))
        if kind in ("∇²", "''"):
            return self._derivative(node("derivative", function, target), target)
        result = self._derivative(function, target)
        return terms.transposed(result) if kind == "J" and self(function).is_number else result

    def _differential(self, body: Node) -> Term:
        """The change of an expression when its variables move in arbitrary directions."""
        f, variables = self(body), self.symbols.variables
        varying = (
            self.symbols.varying
            or {k for k in self.symbols.parameters() if k in variables}
            or variables.keys()
        )
        moves = {}
        for key in sorted(k for k in f.uses if k in variables and (k in varying or k == f.source)):
            if variables[key].properties & {"unit", "orthonormal"}:
                raise Unread(
                    f"the differential of {plain(name(key))}, which is constrained, is not known"
                )
            moves[key] = self._name(key), self._direction(key)
        if body.op == "name" and body.args[0] in moves:
            return moves[body.args[0]][1]
        return binding.along(f, moves)

    def _direction(self, key: str) -> Term:
        rows, columns, _ = self.symbols.variables[key]
        return Term(rows, columns, lambda point: point.draw[f"d {key}"])
