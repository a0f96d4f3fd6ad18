"""Tell whether an expression is written in the form that a question asks for.

A value alone proves little, since the question has the value of its own answer.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from .evaluation.terms import ONE
from .grammar.parser import Reading
from .printing import plain
from .symbols import Symbols, key_of
from .text.tokens import text_of, tokenise
from .tree import Node, Unread, name, node, nodes, rewritten

WORDS = ("in entries", "in matrices", "in numbers", "collected", "up to a factor", "in any order")
HAS_DERIVATIVE, REPEATS = "it still has a derivative to work out", "it repeats the question"
DERIVATIVES = ("derivative", "gradient", "slope", "differential")
INDEXED = ("over", "stack", "entry", "member", "index")
ARITHMETIC = ("number", "neg", "sum", "product", "div", "power", "sign", "matrix", "row")
# Other ways to write a function, by the word that `without` takes for it.
ALIASES = {"inv": "inverse", "bars": "det norm", "T": "transpose", "over": "sum"}


@dataclass(frozen=True)
class Form:
    """For example, `read_form("in matrices, without det", symbols)`."""

    words: frozenset[str] = frozenset()
    without: frozenset[str] = frozenset()  # the keys of names, and the words for functions

    def fault(self, tree: Node, question: Node | None, model: Node, reading: Reading) -> str:
        """What remains to be done, or "" if `tree` is in form. Whatever `model` does is allowed."""
        full, best = written_out(tree, reading), written_out(model, reading)
        asked = question and written_out(question, reading)
        if _differentiated(full) - _differentiated(best):
            return HAS_DERIVATIVE
        if asked in nodes(full) and asked not in nodes(best):
            return REPEATS
        if banned := self.without and self.without & {*_words(tree), *_words(full)}:
            return f"it is to be written without {plain(name(min(banned)))}"
        if "in numbers" in self.words and not _is_in_numbers(tree):
            return "it is to be worked out in numbers"
        if "in matrices" in self.words and has_indices(full):
            return "it is to be written with whole vectors and matrices, and no indices"
        if "collected" in self.words and not _is_collected(full):
            return "each trace is to have its differential at one end"
        if "in entries" in self.words:
            lacks_sum = _has_sum(best) and not _has_sum(full)
            if lacks_sum or not _is_in_entries(full, reading.symbols):
                return "it is to be written out in single entries"
        return ""


def read_form(text: str, symbols: Symbols) -> Form:
    phrases = {" ".join(phrase.split()) for phrase in text.split(",")} - {""}
    without = {phrase for phrase in phrases if phrase.startswith("without ")}
    if unknown := phrases - without - set(WORDS):
        raise Unread(f"`{min(unknown)}` is not one of: {', '.join(WORDS)}, without NAME")
    return Form(frozenset(phrases - without), frozenset(_key(p[8:], symbols) for p in without))


def _key(text: str, symbols: Symbols) -> str:
    if text in " ".join(ALIASES.values()).split():
        return text
    first, *others = symbols.folded(tokenise(text))
    key = text_of([first]) if first.kind == "function" else key_of(first)
    if others or not (first.kind == "function" or {key, f"{key}_"} & set(_keys(symbols))):
        raise Unread(f"`{text}` is neither a declared name nor a function")
    return key


def _keys(symbols: Symbols) -> Iterator[str]:
    yield from (*symbols.variables, *symbols.definitions, *symbols.sizes)


def written_out(tree: Node, reading: Reading) -> Node:
    """With formulas in the place of defined names, so that a name hides nothing.

    An entry of a name, as in u_i, stays. So does a vector that is defined entry by entry, unless
    it is the text's own and holds a sum, which could be the very one that was to be assembled.
    """
    symbols = reading.symbols

    def formula(found: Node) -> Node | None:
        if found.op in ("entry", "member") and found.args[0].op == "name":
            return found
        if found.op == "stack":  # (λ₁, …, λₙ) is λ
            item = _untransposed(found.args[2])
            is_entry = item.op in ("entry", "member") and item.args[0].op == "name"
            if is_entry and item.args[1:] == (node("index", found.args[0]),):
                return written_out(item.args[0], reading)
        key = found.args[0] if found.op in ("name", "call") else ""
        if not (known := symbols.definitions.get(key)):
            return None
        body = reading.meaning(known)
        if known.indices and (key in symbols.lines or not _has_sum(body)):
            return None
        values = dict(zip(map(name, known.parameters), found.args[1:], strict=False))
        return written_out(rewritten(body, values.get), reading)

    if tree in symbols.formulas:
        return symbols.formulas[tree]
    choices, full = reading.count, rewritten(tree, formula)
    if reading.count == choices:  # so it is the same on every reading
        symbols.formulas[tree] = full
    return full


def has_indices(tree: Node) -> bool:
    return any(found.op in INDEXED for found in nodes(tree))


def _has_sum(tree: Node) -> bool:
    return any(found.op == "over" for found in nodes(tree))


def _differentiated(tree: Node) -> set[Node]:
    """What stands under derivative signs. A bare dX is a direction, with nothing to work out."""
    return {
        found.args[2 if found.op == "slope" else 0]
        for found in nodes(tree)
        if found.op in DERIVATIVES
        and (found.op != "differential" or _untransposed(found.args[0]).op != "name")
    }


def _untransposed(tree: Node) -> Node:
    return tree.args[0] if tree.op == "T" else tree


def _words(tree: Node) -> Iterator[str]:
    for found in nodes(tree):
        word = found.args[0] if found.op in ("name", "call", "function") else found.op
        is_inverse = found.op == "power" and found.args[1].op == "neg"
        yield from ("inverse",) if is_inverse else ()
        yield from (re.sub("_$", "", word), *ALIASES.get(word, "").split())


def _is_in_entries(tree: Node, symbols: Symbols) -> bool:
    """Inside a sum, a row may still be multiplied by a vector, as in Σ (xᵢᵀw − yᵢ)²."""
    if tree.op in ("over", "stack"):
        return True
    if tree.op in ("entry", "member"):
        return _untransposed(tree.args[0]).op in ("name", "call")
    if tree.op == "name":
        return symbols.variables.get(tree.args[0], (ONE, ONE))[:2] == (ONE, ONE)
    return all(_is_in_entries(arg, symbols) for arg in tree.args if isinstance(arg, Node))


def _is_collected(tree: Node) -> bool:
    """As in tr(M dW) or tr(dWᵀ G), from which a gradient can be read."""
    for found in nodes(tree):
        factors = found.args if found.op == "product" else ()
        factors = tuple(factor for factor in factors if factor.op not in ("number", "sign"))
        for place, factor in enumerate(factors):
            parts = nodes(factor)
            is_trace = any(part.op == "inner" or part.args[:1] == ("tr",) for part in parts)
            if is_trace or not any(part.op == "differential" for part in parts):
                continue
            if 0 < place < len(factors) - 1 or factor.op == "sum":
                return False
    return True


def _is_in_numbers(tree: Node) -> bool:
    """At most one vector or matrix, whose entries may be like √2/3 or log 2."""

    def is_plain(found: Node) -> bool:
        has_matrix = any(inner.op == "matrix" for inner in nodes(found))
        if found.op in ("function", "power"):
            return not has_matrix or found.args[0] == "diag"
        return found.op in (*ARITHMETIC, "T", "identity", "ones", "nothing") or found in (
            name("e"),
            name("pi"),
        )

    parts = nodes(tree)
    return all(map(is_plain, parts)) and sum(found.op == "matrix" for found in parts) <= 1
