"""A browser names tagged elements after its own nodes, whose numbers shift with the timing of each run."""

from collections.abc import Iterator
from typing import Any

from pypdf import PdfWriter
from pypdf.generic import NameObject, TextStringObject

LEADING_DOWN = ("/K", "/A", "/IDTree", "/Kids")


def renumber_tags(writer: PdfWriter) -> None:
    """From 0, in the same order, so that the tree of names stays sorted."""
    places = list(_places_of_ids(writer.root_object.get("/StructTreeRoot")))
    ids = sorted({str(holder[key]) for holder, key in places})
    ranks = {name: rank for rank, name in enumerate(ids)}
    for holder, key in places:
        holder[key] = TextStringObject(f"tag{ranks[str(holder[key])]:08}")


def _places_of_ids(root: Any) -> Iterator[tuple[Any, Any]]:
    waiting = [root] if root else []
    while waiting:
        node = waiting.pop().get_object()
        if isinstance(node, list):
            waiting += node
        elif isinstance(node, dict):
            waiting += [node[key] for key in LEADING_DOWN if key in node]
            if "/ID" in node:
                yield node, NameObject("/ID")
            for key, step in (("/Headers", 1), ("/Limits", 1), ("/Names", 2)):
                yield from ((node[key], at) for at in range(0, len(node.get(key, ())), step))
