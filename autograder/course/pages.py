"""HTML that stands alone: templates that escape everything, and Markdown with MathML in it."""

import base64
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, lru_cache
from html import escape
from typing import Any

import nh3
from jinja2 import Environment, PackageLoader, StrictUndefined
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from ..runner.result import picture_kind

MAX_MARKDOWN = 50_000  # characters, pictures aside. A longer cell is shown as it was typed.
MAX_FORMULA = 5_000
EMBEDDED = re.compile(r"\((data:image/(?:png|jpeg);base64,[A-Za-z0-9+/=]+)\)")
IMAGE = re.compile(r'<img src="([^"]*)" alt="([^"]*)"[^>]*>')

MATHML_TAGS = """math mrow mi mn mo ms mtext mspace msub msup msubsup mfrac msqrt mroot mover munder
    munderover mtable mtr mtd mstyle mpadded mphantom menclose"""
MATHML_ATTRIBUTES = """display displaystyle mathvariant stretchy fence form accent width
    linethickness columnalign minsize maxsize lspace rspace scriptlevel movablelimits"""
MATHML = nh3.Cleaner(
    tags=set(MATHML_TAGS.split()), attributes={"*": set(MATHML_ATTRIBUTES.split())}
)


def render(template: str, **values: Any) -> bytes:
    return _templates().get_template(template).render(values).encode()


def markdown(text: str, attachments: Mapping[str, Mapping[str, str]] | None = None) -> Markup:
    """Raw HTML stays text, and no picture is fetched from elsewhere."""
    pictures = {
        f"attachment:{name}": f"data:{kind};base64,{data}"
        for name, kinds in (attachments or {}).items()
        for kind, data in kinds.items()
    }

    def set_aside(match: re.Match[str]) -> str:
        pictures[name := f"attachment:embedded-{len(pictures)}"] = match[1]
        return f"({name})"

    def embed(image: re.Match[str]) -> str:
        address = pictures.pop(image[1], None)  # once, however often it is referred to
        return f'<img src="{address}" alt="{image[2]}">' if address else f"[picture: {image[2]}]"

    html = _markdown(EMBEDDED.sub(set_aside, text))
    return Markup(IMAGE.sub(embed, html))


@lru_cache(maxsize=256)
def _markdown(text: str) -> str:
    return (
        str(_parser().render(text)) if len(text) <= MAX_MARKDOWN else f"<pre>{escape(text)}</pre>"
    )


@lru_cache(maxsize=4096)
def _formula(latex: str, display: str) -> str:
    if len(latex) <= MAX_FORMULA and not re.search(
        r"\\(def|(re)?newcommand|newenvironment)", latex
    ):
        with suppress(Exception):  # latex2mathml has no common class for its errors
            aligned = re.sub(r"\\(begin|end)\{aligned\}", r"\\\1{align*}", latex)
            return MATHML.clean(convert(aligned, display=display))
    return f"<code>{escape(latex)}</code>"


@cache
def _parser() -> MarkdownIt:
    def dollars(latex: str, options: dict[str, Any]) -> str:
        return _formula(latex, "block" if options["display_mode"] else "inline")

    parser = MarkdownIt("js-default")
    parser.use(dollarmath_plugin, allow_labels=False, double_inline=True, renderer=dollars)
    return parser.use(amsmath_plugin, renderer=lambda latex: _formula(latex, "block"))


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("autograder.course"),
        autoescape=True,
        undefined=StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["markdown"] = markdown
    templates.filters["number"] = number
    templates.filters["base64"] = lambda content: base64.b64encode(content).decode()
    templates.filters["kind"] = picture_kind
    return templates


def number(value: float) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".")
