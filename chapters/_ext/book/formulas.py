"""Typeset formulas with KaTeX during the build, and refuse those that it cannot read."""

import re
from functools import cache

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.math import get_node_equation_number
from sphinx.writers.html5 import HTML5Translator
from sphinxcontrib import katex

logger = logging.getLogger(__name__)

PUNCTUATION = re.compile(r"[,.;:?!)]+")
CLOSING = "</span>" * 3  # of .base, .katex-html and .katex


def attach_punctuation(app: Sphinx, page: nodes.document, name: str) -> None:
    """A browser may break the line after a formula, and so begin the next one with a comma."""
    for formula in list(page.findall(nodes.math)):
        after = formula.next_node(descend=False, siblings=True)
        if isinstance(after, nodes.Text) and (mark := PUNCTUATION.match(after)):
            formula["punctuation"] = mark[0]
            siblings = formula.parent
            siblings[siblings.index(formula) + 1] = nodes.Text(after[mark.end() :])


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
    html = markup(node, display=False)
    if mark := node.get("punctuation"):
        # Once for screen readers, and once at the end of the last piece that cannot break.
        html = html.replace("</math>", f"</math>{mark}").removesuffix(CLOSING) + mark + CLOSING
    writer.body.append(html)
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
    app.connect("doctree-resolved", attach_punctuation, priority=700)  # after the notebook
    app.add_html_math_renderer("katex", (visit_inline, None), (visit_display, None))
