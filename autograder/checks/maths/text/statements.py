"""Find the steps in a text: each top-level =, with what stands on its two sides."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from ..tree import LETTERS, Unread
from .macros import DEFINITION, Macros
from .tokens import CLOSED, Token, Tokens, split, text_of, tokenise

MAX_LENGTH = 20_000  # characters
MAX_STEPS = 200

TEXT = r"\\text\{(?:[^{}]|\{[^{}]*\})*\}"  # which may hold dollar signs
FORMULA = re.compile(
    rf"\$\$(.*?)\$\$|\$((?:{TEXT}|(?!{TEXT})[^$])+)\$"
    r"|(?<!\\)\\\[((?:\\[^\[\]]|[^\\])*)\\\]|(?<!\\)\\\(((?:\\[^()]|[^\\])*)\\\)"
    r"|(\\begin\{(align|equation|eqnarray|gather|multline)\*?\}.*?\\end\{\6\*?\})",
    re.DOTALL,
)
PICTURE = re.compile(r"!\[[^\[\]\n]*\]\([^()\s]*\)")
BOLD = re.compile(r"(?<!\S)\*\*([^\s*][^*\n]*=[^*\n]*[^\s*])\*\*(?![\w(])")
# An operator between operands, a script or a command. Words and Markdown have none of these.
STRAY = re.compile(r"[\^\\|‖²ᵀ⁻⊙∘√∑Σ∇∂]|[\w)] ?[+@/−·] ?[\w(]|[\w)]( \* |[*_])[\w(]|\d[^\W\d]\b")
COMMENT = re.compile(r"(?<![\\\d])%.*")
TABLES = ("array", "matrix", "cases")  # which lay out equations only if they begin with one
RESTRICTS = re.compile(r"\b(if|when|whenever|unless|provided|at|for(?! (all|any|each|every)))\b")
DEFINES = re.compile(r"\b(let|where|define|denote|write|writing|put|set|with)\b[^.]*$")
NEGATES = re.compile(r"(\b(can)?not|n t)( (be|equal|equal to))?$")  # a remark has no apostrophes
UNEQUAL = ("≠", "<", ">")  # the relations that rule out =
ROWS = ("row", "line", "$")
SUPPOSES = re.compile(
    r"\b(suppos|assum)"
    r"|\b(iff?|when|whenever|unless|provided|need|needs|require|requires)\b(?! (we|you|to)\b)[^.]*$"
    r"|\b(let|take|taking|(?<!arrive )at|such that)$"
)
SOLVES = re.compile(
    r"\b(set|setting|to zero|vanish\w*|satisf\w+|equality|equating|at a stationary)\b[^.]*$"
)
LINKS = ("sign", "times", "infix")


Chain = tuple[Tokens, ...]  # expressions with = between them, or one that stands alone


class Claim(NamedTuple):
    """One =, as it was typed."""

    left: Tokens
    right: Tokens
    may_define: bool  # whether it is worded as a definition
    may_suppose: bool  # or as a hypothesis
    may_solve: bool  # or as a condition to be solved, which the question may have declared
    doubt: str  # why a cross would not be safe, if so
    conditions: tuple[Tokens, ...]  # such as i ≠ j, next to its statement


@dataclass
class _Statement:
    tokens: list[Token] = field(default_factory=list)
    before: list[Token] = field(default_factory=list)  # the breaks, stops and remarks before it
    doubt: str = ""

    @property
    def has_relation(self) -> bool:
        return any(token.kind == "relation" for token in self.tokens)

    @property
    def remark(self) -> str:
        return " ".join(token.text for token in self.before if token.kind == "remark")

    def follows(self, *separators: str) -> bool:
        return any(token.kind in separators or token.text in separators for token in self.before)


def claims(text: str) -> list[Claim]:
    r"""For example, `a = b \\ = c, \quad d \le e = f` holds three: a = b, b = c and e = f."""
    statements = _statements(text)
    found, remark = [], ""  # the words since the last relation, as in "if $A$ is symmetric"
    for place, statement in enumerate(statements[:-1]):
        following = statements[place + 1]
        neighbours = (*statements[max(place - 1, 0) : place], following)
        conditions = tuple(n.tokens for n in neighbours if is_index_test(text_of(n.tokens)))
        doubt = statement.doubt
        is_aside = not following.follows("$") or is_index_test(text_of(following.tokens))
        if RESTRICTS.search(following.remark) and is_aside:
            doubt = "it may be meant only under the condition that follows it"
        sides = split(statement.tokens, "relation")
        relations = [token.text for token in statement.tokens if token.kind == "relation"]
        remark = f"{remark} {statement.remark}".strip(" ,")
        supposes, solves = bool(SUPPOSES.search(remark)), bool(SOLVES.search(remark))
        solves |= text_of(sides[-1]) == "0" and len(sides) == 2 and following.follows("⇒")
        for k, relation in enumerate(relations):
            if relation in ("=", ":="):
                defines = relation == ":=" or (k == 0 and bool(DEFINES.search(statement.remark)))
                unsure = "it is written as an assignment" if relation == ":=" else doubt
                left, right = sides[k : k + 2]
                found.append(Claim(left, right, defines, supposes, solves, unsure, conditions))
        remark = "" if relations else remark
    if len(found) > MAX_STEPS:
        raise Unread(f"it has over {MAX_STEPS} steps")
    return found


def chains(text: str) -> list[Chain]:
    r"""For example, `a = b \le c, d` holds three: a = b, then c, and then d."""
    runs = (
        run
        for statement in _statements(text)
        for run in split(statement.tokens, lambda t: t.kind == "relation" and "=" not in t.text)
    )
    return [tuple(split(run, "relation")) for run in runs if run]


def denied(text: str) -> set[str]:
    """What is said to differ from something. For example, `a = b ≠ c` gives b and c."""
    found = set[str]()
    for statement in _statements(text):
        sides = [*map(text_of, split(statement.tokens, "relation"))]
        relations = (token.text for token in statement.tokens if token.kind == "relation")
        for k, relation in enumerate(relations):
            found.update(sides[k : k + 2] if relation in UNEQUAL else ())
        found.update(sides[:1] if NEGATES.search(statement.remark) else ())
    return found


def count_words(text: str) -> int:
    """Of the prose around the formulas."""
    return sum(len(re.findall("[a-z]{2,}", statement.remark)) for statement in _statements(text))


def closing_words(text: str) -> str:
    """The prose after the last =, in lower case."""
    after = itertools.takewhile(lambda s: not s.has_relation, reversed(_statements(text)))
    return " ".join(statement.remark for statement in after)


def has_stray_maths(text: str) -> bool:
    """Whether a formula stands in the prose, as in "$H = 2A$, so α is 2w^T w", and is not read."""
    lines = FORMULA.sub("\n", text).split("\n") if _is_markdown(text) else ()
    return any(STRAY.search(line) for line in lines if "=" not in line)


def _is_markdown(text: str) -> bool:
    return bool(re.search(r"\$|(?<!\\)\\[\[(]", re.sub(TEXT, "", text)))


@lru_cache(maxsize=4)  # one text is read for its claims, its chains and its words
def _statements(text: str) -> list[_Statement]:
    if len(text := PICTURE.sub("", text[: 1000 * MAX_LENGTH])) > MAX_LENGTH:
        raise Unread(f"it is longer than {MAX_LENGTH:,} characters")
    return _joined(list(_pieces(_flat(tokenise(_formulas(text))))))


def is_index_test(text: str) -> bool:
    """Whether it only compares an index with another or with 1, as in i ≠ j."""
    return bool(re.fullmatch(r"[i-l][=≠<>≤≥][i-n1]", text))


def _formulas(text: str) -> str:
    """The formulas of a Markdown text with its prose as remarks, or else the whole of it."""
    macros = Macros()

    def formula(latex: str) -> str:
        latex = COMMENT.sub("", latex)
        try:
            return macros.expand(latex) if macros.defined or DEFINITION.search(latex) else latex
        except (ValueError, IndexError) as error:
            raise Unread("its macros cannot be expanded") from error

    def prose(line: str) -> str:
        if "=" in line or DEFINITION.search(line):
            return formula(line)
        words = " ".join(re.findall(r"[A-Za-z]+|[.,]", line))
        return rf"\text{{ {words}}}" if words else line.strip(" #*>-`")

    text = BOLD.sub(r"\1", text)
    if not _is_markdown(text):
        return formula(text.replace("`", " "))
    parts, end = list[str](), 0
    for found in FORMULA.finditer(text):
        parts += map(prose, text[end : found.start()].split("\n"))
        parts.append(formula(next(filter(None, found.groups()), "")).replace("\n", " "))
        end = found.end()
    return " $ ".join([*parts, *map(prose, text[end:].split("\n"))])


def _flat(tokens: Tokens) -> Iterator[Token]:
    """With the environments opened that only lay equations out."""
    for token in tokens:
        is_environment = token.kind == "group" and token.text.isalpha()
        first = next((t for t in token.items if t.kind == "relation" or t.text == "row"), None)
        if token.text in ("cases", "dcases"):
            first = next((t for t in token.items if t.kind == "relation" or t.text == "&"), None)
        is_table = token.text.endswith(TABLES) and not (first and first.kind == "relation")
        if is_environment and not is_table:
            yield from (Token("break", "row"), *_flat(token.items), Token("break", "row"))
        elif token.text in ("(", "[") and any(t.kind == "remark" for t in token.items):
            yield Token("remark", " ".join(t.text for t in token.items if t.kind == "remark"))
        else:
            yield token


def _pieces(tokens: Iterator[Token]) -> Iterator[_Statement]:
    """The runs of tokens between separators. The last is empty, and holds what trails."""
    piece = _Statement()
    for token in tokens:
        is_script = bool(piece.tokens) and piece.tokens[-1].text in ("_", "^")
        if token.text == ":" and not piece.tokens:
            token = Token("stop", ":")
        if token.kind not in ("break", "stop", "remark") or is_script:
            piece.tokens.append(token)
            continue
        if piece.tokens:
            yield piece
            piece = _Statement()
        piece.before.append(token)
    yield piece
    if piece.tokens:
        yield _Statement()


def _joined(pieces: list[_Statement]) -> list[_Statement]:
    """Rows and spaces may part two statements, or only break one."""
    statements: list[_Statement] = []
    for piece, following in itertools.pairwise(pieces):
        last = statements[-1] if statements else None
        is_complete = last and last.tokens[-1].kind in (*CLOSED, "word", "script", "bar")
        if is_complete and _is_label(piece, following):
            following.before[:0] = piece.before
        elif last and _continues(last, piece, following):
            if last.tokens[-1].text == piece.tokens[0].text and piece.tokens[0].text in "=+":
                last.tokens.pop()  # written at the end of one row and the start of the next
            last.tokens += piece.tokens
        else:
            statements.append(piece)
    return [*statements, pieces[-1]]


def _is_label(piece: _Statement, following: _Statement) -> bool:
    r"""An equation's number, or a remark of one word such as \text{linearity}."""
    only, *others = piece.tokens
    if others or not piece.follows("quad", "&"):
        return False
    if only.kind == "name":
        ends_its_row = following.follows(*ROWS) or not following.tokens
        return only.text not in LETTERS and len(only.text) > 2 and ends_its_row
    is_number = re.fullmatch(r"\((\d+(\.\d+)?|\*+|[a-z]{4,})\)", text_of([only]))
    return bool(is_number) and not any(token.kind == "name" for token in only.items)


def _continues(last: _Statement, piece: _Statement, following: _Statement) -> bool:
    """Where the layout leaves it unclear, the statement is given a doubt."""
    first, end = piece.tokens[0], last.tokens[-1]
    if first.kind == "relation" or end.kind == "relation":
        return first.kind == "relation" or not piece.follows("stop")
    if piece.follows("stop") or (piece.follows("$") and piece.follows("remark")):
        return False
    if piece.follows("remark") and first.kind not in LINKS:
        is_set_apart = piece.has_relation or piece.follows(*ROWS, "quad", "&")
        if not (is_set_apart or " " in piece.remark or RESTRICTS.search(piece.remark)):
            last.doubt = "words stand in the middle of it"
        return False
    if (end.kind in LINKS and end.text != "*") or (first.kind in LINKS and first.text != "-"):
        return True
    precedes_a_relation = bool(following.tokens) and following.tokens[0].kind == "relation"
    starts_a_chain = precedes_a_relation and not following.follows(*ROWS)
    if first.text == "-":
        if piece.has_relation or (starts_a_chain and not piece.follows("&")):
            last.doubt = piece.doubt = "it is not clear whether the minus goes on from the last row"
            return False
        return True
    could_stand_alone = not last.has_relation or piece.has_relation or precedes_a_relation
    if piece.follows("$") or (piece.follows(*ROWS) and could_stand_alone):
        return False
    if last.has_relation and (piece.has_relation or starts_a_chain):
        return False
    if last.has_relation and end.kind not in ("big", "operator", "function"):
        last.doubt = "it is not clear where its statement ends"
    return True
