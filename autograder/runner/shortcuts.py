"""Read a traced call, in the judge, for evidence of finite differences or automatic derivatives."""

import ast
from collections.abc import Iterator, Mapping
from functools import lru_cache

from .code import Code, analyse
from .messages import Place, Trace

SMALL_STEP = 1e-2


def evidence(trace: Trace, cells: Mapping[str, Code]) -> tuple[str, Place | None] | None:
    """What the call did in place of evaluating a formula, and where. `cells` are the student's."""
    if trace.package:
        return f"used the package {trace.package[:40]}", trace.caller
    if trace.nudged:
        name = trace.nudged[:40] if trace.nudged[0].isalpha() else "a function"
        return f"evaluated {name} at several points beside the given one", trace.caller
    for filename, start in trace.functions:
        if filename in cells and (line := _quotients(cells[filename].text).get(start)):
            return "divided a difference by a small step", (filename, line)
    return None


@lru_cache(maxsize=1024)
def _quotients(text: str) -> dict[int, int]:
    """The line of each difference quotient, by the first line of its function."""
    if "/" not in text:
        return {}
    tree = analyse(text).tree
    found = {}
    for function in ast.walk(tree):
        if isinstance(function, ast.FunctionDef | ast.Lambda):
            steps = set(_small_names(function, tree))
            for node in ast.walk(function):
                match node:
                    case ast.BinOp(
                        ast.BinOp(op=ast.Sub()) | ast.Attribute(attr="imag"), ast.Div(), step
                    ) if _is_small(step, steps):
                        found[function.lineno] = node.lineno
    return found


def _small_names(function: ast.FunctionDef | ast.Lambda, cell: ast.Module) -> Iterator[str]:
    parameters = [parameter.arg for parameter in function.args.args]
    for name, default in zip(parameters[::-1], function.args.defaults[::-1], strict=False):
        if _is_small(default, set()):
            yield name
    for node in [*cell.body, *ast.walk(function)]:
        match node:
            case ast.Assign([ast.Name(name)], value) if _is_small(value, set()):
                if name not in parameters:
                    yield name


def _is_small(node: ast.expr, steps: set[str]) -> bool:
    match node:
        case ast.Constant(float(value)):
            return 0 < value <= SMALL_STEP
        case ast.Name(name):
            return name in steps
        case ast.BinOp(left, ast.Mult() | ast.Pow(), right):
            return _is_small(left, steps) or _is_small(right, steps)
    return False
