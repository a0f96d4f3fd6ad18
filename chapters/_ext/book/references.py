"""Resolve {numref} quickly. Sphinx loads the whole of the target's page again for each one."""

from functools import cache
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.domains.std import StandardDomain
from sphinx.environment import BuildEnvironment


class Remembering:
    """The environment, for a caller that only looks at the pages that it loads."""

    def __init__(self, env: BuildEnvironment) -> None:
        self.env, self.get_doctree = env, cache(env.get_doctree)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.env, name)


remembering = cache(Remembering)


class Labels(StandardDomain):
    def _resolve_numref_xref(self, env: BuildEnvironment, *reference: Any) -> nodes.Element | None:
        return super()._resolve_numref_xref(remembering(env), *reference)  # type: ignore[arg-type]


def setup(app: Sphinx) -> None:
    app.add_domain(Labels, override=True)
