"""Say where a mistake lies when no small edit mends it.

An operand is to blame if some other value in its place makes the result right. That is evidence
only if the result has more entries than the operand has ways to move.
"""

import ast
from collections.abc import Iterator
from typing import Any

import numpy as np

from ...numerical.arrays import Args, Array
from .case import Case, Path, agree, is_real, numbers
from .source import Run, Source

MOST = 24  # entries of a variable that is solved for


def location(case: Case) -> str | None:
    failing = (a for a in case.problems[1:] if not agree(case.yours(a), case.right(a)))
    runs = [(case.args, case.run), *((a, case.run_on(a)) for a in failing if case.right(a))]
    for node, scales_only, fault in _places(case):
        if case.budget.left < 0:
            break
        spare = []
        for args, run in runs:
            spare.append(_spare_equations(case, args, run, node, scales_only))
            if spare[-1] < 0:
                break
        if min(spare) >= 0 and sum(spare) > 1:
            return f"On line {case.source.line(node)}, {fault}"
    return None


def part_name(case: Case, path: Path) -> str | None:
    """The variable that the function returns as one part of its result, such as `V_bar`."""
    node: Any = getattr(case.source.tree.body[-1], "value", None)
    for key in path:
        if isinstance(node, ast.Dict):
            held = dict(zip((getattr(k, "value", k) for k in node.keys), node.values, strict=True))
        else:
            held = dict(enumerate(getattr(node, "elts", ())))
        node = held.get(key)
    return case.source.quote(node) if path and isinstance(node, ast.Name) else None


def _places(case: Case) -> Iterator[tuple[ast.expr, bool, str]]:
    """An operand, whether only its scale may change, and its fault.

    The last line comes first, since a mistake in an earlier one makes a later value wrong too.
    """
    source = case.source
    once = [node for node in source.operands if case.run.scopes.get(node)]
    for node in sorted(once, key=lambda node: -source.statement(node).lineno):
        parent, text = source.parents[node], source.quote(node)
        if isinstance(parent, ast.Assign) and isinstance(target := parent.targets[0], ast.Name):
            uses = (use for use in once if getattr(use, "id", "") == target.id)
            if all(_stands_alone(source, use) for use in uses):
                yield node, False, f"`{target.id}` gets the wrong value. The later lines can stay."
        elif isinstance(getattr(parent, "op", None), ast.Add | ast.Sub):
            fault = "is off by a factor, which may depend on the data."
            yield node, True, f"the term {text} {fault} The rest can stay."
        elif _is_product(parent) and _is_compound(node) and _stands_alone(source, node):
            yield node, False, f"the factor {text} is wrong. The rest can stay."


def _stands_alone(source: Source, node: ast.AST) -> bool:
    """Whether nothing multiplies it that might hold the mistake instead."""
    parent = source.parents[node]
    if isinstance(parent, ast.stmt):
        return True
    is_scaled = isinstance(getattr(parent, "op", None), ast.Mult | ast.Div) or _is_product(parent)
    others = (other for other in ast.iter_child_nodes(parent) if other is not node)
    return not (is_scaled and any(map(_is_compound, others))) and _stands_alone(source, parent)


def _is_product(node: ast.AST) -> bool:
    name = getattr(getattr(node, "func", None), "attr", "")
    return isinstance(getattr(node, "op", None), ast.MatMult) or name in ("dot", "outer")


def _is_compound(node: ast.AST) -> bool:
    return any(isinstance(inner, ast.Call | ast.BinOp) for inner in ast.walk(node))


def _spare_equations(case: Case, args: Args, run: Run, node: ast.expr, scales_only: bool) -> int:
    """How many more equations than unknowns a new value for `node` satisfies, or -1 if none does.

    One Newton step finds it, since a derivative is linear in most of its variables.
    """
    value = run.values.get(node)
    if not is_real(value):
        return -1
    value = np.asarray(value)
    if value.size > MOST and not scales_only:
        return 0
    moves = value[None] if scales_only else np.eye(value.size).reshape(value.size, *value.shape)

    def result(move: Array) -> Any:
        return case.yours(args, case.source.replacing({case.source.span(node): (value + move)[()]}))

    right, start = numbers(case.right(args)), numbers(result(0 * value))
    moved = [numbers(result(move)) for move in moves]
    if any(each.shape != right.shape or not np.isfinite(each).all() for each in (start, *moved)):
        return -1
    jacobian = (np.array(moved) - start).T
    weights, _, rank, _ = np.linalg.lstsq(jacobian, right - start, rcond=1e-9)
    if not agree(result(np.tensordot(weights, moves, 1)), case.right(args)):
        return -1
    # Mirror entries of a symmetric matrix are one equation.
    equations = len(np.unique(jacobian[jacobian.any(axis=1)].round(9), axis=0))
    return equations - int(rank)
