"""Load each image only as the reader nears it, into a space that is kept for it."""

import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from sphinx.application import Sphinx
from sphinx.util.images import get_image_size

# An image that has been given a size has a style after its source, and is left alone.
SOURCE = re.compile(r' src="[./]*_images/([^"]+)"(?= />)')


def defer(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    files = {name: Path(app.srcdir, path) for path, name in app.builder.images.items()}

    # In the HTML, since docutils writes a size as a style, which a narrow screen would distort.
    def deferred(source: re.Match[str]) -> str:
        file = files.get(unquote(source[1]))
        if size := file and get_image_size(str(file)):
            return f'{source[0]} width="{size[0]}" height="{size[1]}" loading="lazy"'
        return source[0]

    if "body" in context:
        context["body"] = SOURCE.sub(deferred, context["body"])


def setup(app: Sphinx) -> None:
    app.connect("html-page-context", defer)
