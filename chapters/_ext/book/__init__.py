"""The book's Sphinx extension. Each module does one job and connects itself in its `setup`."""

from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata

from . import (
    alone,
    assignments,
    boxes,
    execution,
    folds,
    formulas,
    guards,
    images,
    live,
    notebooks,
    practice,
    rebuilds,
    references,
    runtime,
    sources,
    theme,
    weight,
)

MODULES = (
    sources,
    rebuilds,
    execution,
    guards,
    references,
    alone,
    assignments,
    boxes,
    folds,
    practice,
    live,
    formulas,
    notebooks,
    images,
    weight,
    theme,
    runtime,
)


def setup(app: Sphinx) -> ExtensionMetadata:
    for module in MODULES:
        module.setup(app)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
