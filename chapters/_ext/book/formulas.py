"""Typeset formulas with KaTeX during the build, and refuse those that it cannot read."""

from functools import cache

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.math import get_node_equation_number
from sphinx.writers.html5 import HTML5Translator
from sphinxcontrib import katex

logger = logging.getLogger(__name__)


@cache
def typeset(latex: str, display: bool) -> str:
    options = {"displayMode": display, "throwOnError": True, "strict": "error"}
    return str(katex.render_latex(latex, options))


def markup(node: nodes.Element, display: bool) -> str:
    try:
        return typeset(node.astext(), display)
    except katex.KaTeXError as error:
        logger.warning(f"bad formula {node.astext().strip()}: {error}", location=node)
        return ""


def visit_inline(writer: HTML5Translator, node: nodes.math) -> None:
    writer.body.append(markup(node, display=False))
    raise nodes.SkipNode


def visit_display(writer: HTML5Translator, node: nodes.math_block) -> None:
    writer.body += [writer.starttag(node, "div", CLASS="equation"), markup(node, display=True)]
    if node.get("number"):
        number = get_node_equation_number(writer, node)
        writer.body.append(f'<a class="eqno" href="#{node["ids"][0]}">({number})</a>')
    writer.body.append("</div>\n")
    raise nodes.SkipNode


def setup(app: Sphinx) -> None:
    katex.STARTUP_TIMEOUT = katex.RENDER_TIMEOUT = 60  # a busy machine is not a bad formula
    app.add_html_math_renderer("katex", (visit_inline, None), (visit_display, None))
