"""Finding a page's code cells, and their parts, in the tree that MyST-NB builds."""

from docutils import nodes


def code_cells(tree: nodes.Element) -> list[nodes.container]:
    return [node for node in tree.findall(nodes.container) if is_cell(node)]


def is_cell(node: nodes.Element) -> bool:
    return bool(node.get("nb_element") == "cell_code")


def tags(cell: nodes.Element) -> list[str]:
    return list(cell["cell_metadata"].get("tags", []))


def tagged(cell: nodes.Element, kind: str) -> list[str]:
    """The NAME of each of the cell's tags that reads KIND:NAME."""
    return [tag.removeprefix(f"{kind}:") for tag in tags(cell) if tag.startswith(f"{kind}:")]


def source(cell: nodes.Element) -> str:
    parts = cell.findall(nodes.container)
    return "".join(part.astext() for part in parts if part.get("nb_element") == "cell_code_source")
