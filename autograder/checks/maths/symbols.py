"""The names that a question declares or a derivation defines."""

import copy
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from .evaluation.draws import Draw, Variable
from .evaluation.terms import Size, Term
from .text.atoms import atoms
from .text.statements import Claim
from .text.tokens import Token, Tokens, split, text_of
from .tree import KEY, Node

LABEL = r"[*']|\((\w+|[a-z][+-]\d)\)|\[\w+\]"


@dataclass
class Definition:
    key: str
    indices: tuple[str, ...]
    parameters: tuple[str, ...]
    tokens: Tokens
    tree: Node | None = None  # once it is known to have one reading only


@dataclass
class Symbols:
    """For example, `read_given("w: d").variables["w"].rows.name` is "d"."""

    variables: dict[str, Variable] = field(default_factory=dict)
    sizes: dict[str, Size] = field(default_factory=dict)
    definitions: dict[str, Definition] = field(default_factory=dict)
    conditions: list[Claim] = field(default_factory=list)
    lines: dict[str | int, str] = field(default_factory=dict)  # of definitions and conditions
    letters: set[str] = field(default_factory=set)  # the bases of all the names
    targets: list[str] = field(default_factory=list)  # variables that the text differentiates by
    varying: set[str] = field(default_factory=set)  # and those whose differentials it writes
    draws: dict[tuple[int, bool], Draw] = field(default_factory=dict)  # with conditions, or not
    # What has been worked out for one text. It holds until a name is added.
    parses: dict[Any, Any] = field(default_factory=dict)
    terms: dict[Any, tuple[Term, bool]] = field(default_factory=dict)
    formulas: dict[Node, Node] = field(default_factory=dict)  # with defined names written out

    def __contains__(self, key: str) -> bool:
        return key in self.variables or key in self.definitions or key in self.sizes

    def for_one_text(self) -> "Symbols":
        """A copy that can take a text's own definitions."""
        other = copy.copy(self)
        other.definitions, other.letters = dict(self.definitions), set(self.letters)
        other.targets, other.varying = [], set()
        other.forget()
        return other

    def define(self, definition: Definition) -> None:
        self.definitions[definition.key] = definition
        self.letters.add(base_of(definition.key))
        self.forget()

    def forget(self) -> None:
        self.parses, self.terms, self.formulas = {}, {}, {}

    def parameters(self) -> Iterator[str]:
        return (key for known in self.definitions.values() for key in known.parameters)

    def draw(self, place: int) -> Draw:
        if (place, False) not in self.draws:
            self.draws[place, False] = Draw(self.variables, place)
        return self.draws[place, False]

    def head(self, left: Tokens, right: Tokens) -> Definition | None:
        """What `left = right` would define, if the left is a name with indices or parameters."""
        first, *rest = self.folded(left) or [Token("unknown")]
        parameters: list[str] = []
        if len(rest) == 1 and rest[0].text == "(" and not rest[0].scripts:
            lists = split(rest.pop().items, ",")
            parameters = [key_of(part[0]) if len(part) == 1 else "" for part in lists]
        if rest or not all(parameters) or not key_of(first):
            return None
        used = set(re.findall(r"[_^][^ ]*", " ".join(_scripts_in(self.folded(right)))))
        key, indices = first.text, list[str]()
        labels = {script.text: text_of(script.items) for script in first.scripts}
        for sign in sorted(labels):  # a raised index comes first
            letters = re.fullmatch(
                r"\(([a-z])\)" if sign == "^" else r"([a-z]),?([a-z])?", labels[sign]
            )
            found = [letter for letter in letters.groups() if letter] if letters else []
            is_index = found and all(
                (k not in self.variables and any(k in text for text in used)) or k in "ij"
                for k in found
            )
            if is_index:
                indices += found
                labels[sign] = "()" if sign == "^" else ""
        if labels.get("^") == "()" and labels.get("_") == "":
            del labels["_"]
        key += "".join(sign + labels[sign] for sign in "_^" if sign in labels)
        return Definition(key, tuple(indices), tuple(parameters), right)

    def folded(self, tokens: Tokens) -> list[Token]:
        return atoms(tokens, self.letters, lambda _: False)


def base_of(key: str) -> str:
    """The letter or word that is left without accents and labels."""
    parts = KEY.fullmatch(key)
    return parts[2] if parts else key


def is_label(script: Token) -> bool:
    """Whether a script can be part of a name: any subscript, a star, a prime, (t+1) or [l]."""
    return script.text == "_" or bool(re.fullmatch(LABEL, text_of(script.items)))


def key_of(atom: Token) -> str:
    """Its key, if the atom is a name and no more."""
    labels = {script.text: text_of(script.items) for script in atom.scripts if is_label(script)}
    is_tidy = re.fullmatch(r"[\w ,()\[\]*'+-]*", "".join(labels.values()))
    if atom.kind != "name" or len(labels) < len(atom.scripts) or not is_tidy:
        return ""
    return atom.text + "".join(sign + labels[sign] for sign in "_^" if sign in labels)


def _scripts_in(tokens: Tokens) -> Iterator[str]:
    for token in tokens:
        yield text_of(token.scripts)
        yield from _scripts_in(token.items)
