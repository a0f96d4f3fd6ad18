"""A figure's cell tagged `live:NAME` is redrawn in the browser by the theme's figures/NAME.js."""

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging

from .cells import code_cells, tagged
from .theme import ROOT

logger = logging.getLogger(__name__)

FIGURES = ROOT / "chapters/_assets/theme/static/live/figures"


def mark_figures(app: Sphinx, page: nodes.document) -> None:
    known = sorted(path.stem for path in FIGURES.glob("*.js"))
    for cell in code_cells(page):
        for name in tagged(cell, "live"):
            figure = cell.next_node(nodes.figure)
            if name not in known:
                logger.warning(f"live:{name} is none of {', '.join(known)}", location=cell)
            elif figure is None:
                logger.warning(f"live:{name} has no static figure to fall back on", location=cell)
            else:
                figure["classes"] += ["live", f"live-{name}"]


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", mark_figures)
