"""Build one page without the others: its references to them are marked, and not refused."""

from typing import Any

from docutils import nodes
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform


class MarkOutsideReferences(SphinxPostTransform):
    default_priority = 1  # before any extension tries to resolve them

    def run(self, **kwargs: Any) -> None:
        if not self.config.external_site_map.meta.get("alone"):
            return
        here = {
            *self.env.domaindata["std"]["anonlabels"],
            *self.env.domaindata["math"]["objects"],
            *getattr(self.env, "proof_list", ()),
        }
        for reference in list(self.document.findall(pending_xref)):
            if (target := reference["reftarget"]) not in here:
                print(f"Not on this page, so not checked: {target}")
                text = reference.astext() if reference.get("refexplicit") else f"[{target}]"
                reference.replace_self(nodes.inline(text=text, classes=["elsewhere"]))


def setup(app: Sphinx) -> None:
    app.add_post_transform(MarkOutsideReferences)
