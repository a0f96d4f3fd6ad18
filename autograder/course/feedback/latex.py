"""A formula as MathML. Its macros must be expanded first: latex2mathml has no bound on its own."""

import re
import unicodedata
from contextlib import suppress
from functools import lru_cache
from html import unescape
from xml.etree.ElementTree import tostring

import nh3
from latex2mathml.converter import convert_to_element

from ...checks.maths.text.macros import DEFINITION

RESPELLINGS = {  # of what MathJax reads and latex2mathml does not
    r"\\(begin|end)\{(equation|displaymath)\*?\}": "",
    r"(?<=\\begin\{align)(ed)?at\*?\}\{\d+\}": "}",
    r"\\(begin|end)\{(align(ed)?(at)?|flalign|split)\*?\}": r"\\\1{align*}",
    r"\\begin\{eqnarray\*?\}": r"\\begin{array}{rcl}",
    r"\\end\{eqnarray\*?\}": r"\\end{array}",
    r"\\(begin|end)\{(gather(ed)?|multline)\*?\}": r"\\\1{matrix}",
    # Grouped, or a power would take the brackets apart, and they would grow with a neighbour.
    r"\\begin\{[pbBvV]matrix\}": r"{\g<0>",
    r"\\end\{[pbBvV]matrix\}": r"\g<0>}",
    r"\\[lr]Vert(?![A-Za-z])": r"\\|",  # or one bar of a squared norm stretches, and not the other
    r"\\label\{[^{}]*\}|\\no(number|tag)\b|(?<=\\\\)\[-?[\d.]+ ?[a-z]{2}\]": "",
    r"(\\operatorname\*?\{[A-Za-z]+)\\[,;: ]": r"\1",
    r"\\mathrm\{([A-Za-z])\}": r"\\mathrm{ \1}",  # or it comes out in italics
    r"(?<!\\)\$([^$]*)\$": r"}\1\\text{",  # a formula within \text
}
MATHML_TAGS = """math mrow mi mn mo ms mtext mspace msub msup msubsup mfrac msqrt mroot mover munder
    munderover mtable mtr mtd mstyle mpadded mphantom menclose"""
MATHML_ATTRIBUTES = """display displaystyle mathvariant stretchy fence form accent width notation
    linethickness columnalign minsize maxsize lspace rspace scriptlevel movablelimits"""
MATHML = nh3.Cleaner(
    tags=set(MATHML_TAGS.split()), attributes={"*": set(MATHML_ATTRIBUTES.split())}
)


@lru_cache(maxsize=4096)
def to_mathml(latex: str, display: str) -> str:
    """`display` is "inline" or "block". It raises if the formula cannot be read."""
    for pattern, spelling in RESPELLINGS.items():
        latex = re.sub(pattern, spelling, latex)
    if DEFINITION.search(latex):
        raise ValueError("latex2mathml would expand this without bound")
    if not latex.strip():
        return ""
    math = convert_to_element(latex, display=display)
    for element in math.iter():  # symbols come as character references, and \text as it was typed
        text = re.sub(r"\\([%&_#$])", r"\1", unescape(element.text or ""))
        element.text = "".join(_styled(letter, element.get("mathvariant", "")) for letter in text)
    return MATHML.clean(tostring(math, encoding="unicode", short_empty_elements=False))


def _styled(letter: str, variant: str) -> str:
    """Unicode's bold, script or other form of a letter, since Chromium ignores `mathvariant`."""
    plain = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(letter, ""))
    style = variant.replace("bold-", "bold ")
    for name in (f"MATHEMATICAL {style} {plain}", f"{style} {plain}"):
        with suppress(KeyError):
            return unicodedata.lookup(name)
    return letter
