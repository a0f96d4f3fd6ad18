"""Say what an exception or a wrong shape means, with sizes in the question's letters."""

import ast
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..numerical.arrays import Args, Shape
from .code.source import Run, Source

Letters = dict[int, str]  # what the question calls each size of one problem

PROBE = (11, 7)  # an (n, d) at which no two sizes are equal by chance
SQUARE = ("inv", "solve", "det", "slogdet", "eig", "eigh", "eigvals", "eigvalsh", "cholesky")
MISSING = r"name '(\w+)' is not defined|'(?:numpy|list)[^']*'(?: object)? has no attribute '(\w+)'"
WRONG_SHAPE = re.compile(r"has shape (\([\d, ]*\)), and it should have shape (\([\d, ]*\))\.")

PRODUCT = "A product needs its sign: `2 * w`, or `A @ w` for matrices."

# What Python says, and what a beginner most likely did.
ADVICE = {
    r"invalid decimal literal|'(int|float|numpy\.float64)' object is not callable": PRODUCT,
    r"bitwise_xor|for \^:": "In Python a power is `**`, not `^`.",
    r"name '[dkKmn]' is not": "A size or an index needs a value first, as from `len` or `.shape`.",
    r"name 'I' is not": "An identity matrix is made by `np.eye`.",
    r"name 'e' is not": "A power of e is made by `np.exp`.",
    r"name 'ln' is not|attribute 'ln'": "The natural logarithm is `np.log`.",
    r"name 'T' is not|attribute 't'": "A transpose is written `A.T`.",
    r"invalid character": "Use the keyboard's own signs: `-`, `*`, `** 2` and `A.T`.",
    r"'numpy.ndarray' object is not callable": (
        "Round brackets after an array call it. A product needs `*` or `@`, an index needs "
        "square brackets, and `.T` needs none."
    ),
    r"'tuple' object is not callable": "An index needs square brackets, as in `X.shape[0]`.",
    r"(function|method|Dispatcher|ufunc)' object is not subscriptable": (
        "A function is called with round brackets."
    ),
    r"unsupported operand.*(function|method)'": "A method must be called, as in `a.sum()`.",
    r"can't multiply sequence|unsupported operand.*'(list|range)'|can only concatenate list": (
        "A list or a range does no arithmetic. Make an array of it with `np.array`."
    ),
    r"list indices must be integers or slices, not tuple": (
        "Is a comma missing between two rows? Or is this a list, where an array is needed?"
    ),
    r"(tuple|Result)' object has no attribute": "That result has several parts. Pick one of them.",
    r"mismatch in its core dimension": "The inner sizes of a product `@` must agree.",
    r"local variable": "It is used above the line that gives it a value.",
    r"truth value of an array": (
        "`if`, `and`, `or`, `max` and a chain of comparisons need single values. For arrays there "
        "are `np.where`, `&`, `|` and `np.maximum`, with brackets around each comparison."
    ),
    r"arrays can be converted to Python scalars": (
        "One number is needed here. The functions of `math` take no arrays, and those of `np` do."
    ),
    r"out of bounds|index out of range": (
        "Python counts from 0, so the last index is one less than the size."
    ),
    r"as a data type|(stack|array)\(\) takes .* positional": (
        "The entries, the columns or the sizes go together in one list, as in `np.ones([2, 3])`."
    ),
}


def advice(message: str) -> str:
    """A sentence to follow an exception's message, or nothing.

    advice("name 'sqrt' is not defined")    # " NumPy has it as `np.sqrt`."
    """
    if missing := re.search(MISSING, message):
        name = missing[1] or missing[2]
        for prefix, module in (("np", np), ("np.linalg", np.linalg)):
            if callable(vars(module).get(name)):
                return f" NumPy has it as `{prefix}.{name}`."
    return next((f" {text}" for said, text in ADVICE.items() if re.search(said, message)), "")


def juxtaposed(source: Source, run: Run) -> str | None:
    """The hint for `Xw`, typed as it is printed."""
    name = getattr(run.failed, "id", "")
    known = {*source.function.__code__.co_varnames, *source.reads}
    if run.failed is None or len(name) < 2 or not set(name) <= known:
        return None
    return f"On line {source.line(run.failed)}, Python reads `{name}` as one name. {PRODUCT}"


def letters(draw: Callable[[int, int], Args], names: Sequence[str]) -> Letters:
    """Name each size of the problem `draw(*PROBE)`, by whether it grows with n or with d."""
    n, d = PROBE
    found: Letters = {}
    sizes, by_n, by_d = (_sizes(draw(*size)) for size in (PROBE, (n + 1, d), (n, d + 1)))
    rows = [size for size, other in zip(sizes, by_n, strict=False) if size != other]
    columns = [s for s, other in zip(sizes, by_d, strict=False) if s != other and s not in rows]
    for name, exact, grown in zip(names, PROBE, (rows, columns), strict=True):
        if grown:  # a problem may draw n + d rows, for a question that calls them n
            size = exact if exact in grown else grown[0]
            found |= {size - 1: f"{name} − 1", size + 1: f"{name} + 1", size: name}
    others = [size for size in dict.fromkeys(rows + columns) if size not in found]
    return found | dict(zip(others, (name for name in "mkp" if name not in names), strict=False))


def _sizes(args: Any) -> list[int]:
    if isinstance(args, dict | list | tuple):
        items = args.values() if isinstance(args, dict) else args
        return [size for item in items for size in _sizes(item)]
    return list(getattr(args, "shape", ()))


def described(shape: Shape, letters: Letters, verbs: tuple[str, str] = ("is", "has")) -> str:
    """`described((11, 7), {11: "n", 7: "d"})` is "is n×d"."""
    sizes = [letters.get(size, str(size)) for size in shape]
    if len(sizes) == 1:
        return f"{verbs[1]} {sizes[0]} {'entry' if shape == (1,) else 'entries'}"
    return f"{verbs[0]} " + ("×".join(f"({s})" if " " in s else s for s in sizes) or "one number")


def wrong_shape(hint: str, letters: Letters) -> str | None:
    """The hint for a result of the wrong shape, in letters, up to where it starts to guess."""
    if not (found := WRONG_SHAPE.search(hint)):
        return None
    got, wanted = map(ast.literal_eval, found.groups())
    should = described(wanted, letters, ("be", "have"))
    return f"{hint[: found.start()]}{described(got, letters)}, and it should {should}."


def clash(source: Source, run: Run, letters: Letters) -> str | None:
    """The shapes that met in the operation that raised, if they are why it did."""
    if (node := run.failed) is None:
        return None
    parts = [part for part in _parts(node) if part in run.values]
    shapes = [_shape(run.values[part]) for part in parts]
    if None in shapes or not (rule := _broken_rule(node, [s for s in shapes if s is not None])):
        return None
    facts = [
        f"{source.quote(part)} {described(shape or (), letters)}"
        for part, shape in zip(parts, shapes, strict=True)
    ]
    return f"The shapes do not fit on line {source.line(node)}: {listed(facts, ', and ')}. {rule}"


def listed(items: list[str], last: str = " and ") -> str:
    return last.join(filter(None, [", ".join(items[:-1]), items[-1]]))


def _parts(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.BinOp):
        return [node.left, node.right]
    if isinstance(node, ast.Compare):
        return [node.left, *node.comparators]
    if not isinstance(node, ast.Call):
        return []
    receiver = [node.func.value] if isinstance(node.func, ast.Attribute) else []
    return receiver + [item for arg in node.args for item in getattr(arg, "elts", [arg])]


def _shape(value: Any) -> Shape | None:
    return np.shape(value) if isinstance(value, np.ndarray | np.generic | int | float) else None


def _broken_rule(node: ast.expr, shapes: list[Shape]) -> str:
    function = getattr(node, "func", getattr(node, "op", None))
    name = getattr(function, "attr", getattr(function, "id", type(function).__name__))
    if not shapes:
        return ""
    a, b = shapes[0], shapes[-1]
    if name in SQUARE and (len(a) != 2 or a[0] != a[1]):
        return f"`{name}` needs a square matrix."
    if name == "solve" and a[:1] != b[:1]:
        return "`solve` needs an entry on the right for each row of the matrix."
    if name.endswith("stack") or name == "concatenate":
        return "Pieces that are joined must agree in size." if len(set(shapes)) > 1 else ""
    if name in ("MatMult", "dot", "matmul") and len(shapes) == 2:
        if not (a and b):
            return "`@` takes no single numbers, which multiply with `*`."
        if len(a) == len(b) == 1 and a != b:
            return "Two vectors have an inner product only if their lengths agree."
        return "The inner sizes of a product must agree." if a[-1] != b[-2:][0] else ""
    entrywise = not isinstance(node, ast.Call) or isinstance(getattr(np, name, None), np.ufunc)
    if entrywise and any(1 != p != q != 1 for p, q in zip(a[::-1], b[::-1], strict=False)):
        return "They are combined entry by entry, so their last sizes must agree."
    return ""
