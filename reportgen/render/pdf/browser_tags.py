"""A browser names tagged elements after its own nodes, whose numbers shift with the timing of each run."""

from collections.abc import Iterator
from typing import Any

from pypdf import PdfWriter
from pypdf.generic import NameObject, TextStringObject

CHILD_KEYS = ("/K", "/A", "/IDTree", "/Kids")


def renumber_tags(writer: PdfWriter) -> None:
    """Number the tags from 0, so that two runs give the same bytes. Their order is kept, as the ID tree is sorted."""
    places = list(_places_of_ids(writer.root_object.get("/StructTreeRoot")))
    ids = sorted({str(holder[key]) for holder, key in places})
    ranks = {name: rank for rank, name in enumerate(ids)}
    for holder, key in places:
        holder[key] = TextStringObject(f"tag{ranks[str(holder[key])]:08}")


def _places_of_ids(root: Any) -> Iterator[tuple[Any, Any]]:
    """Yield the container and the key of every mention of a tag's ID in the PDF's structure tree."""
    waiting = [root] if root else []
    while waiting:
        node = waiting.pop().get_object()
        if isinstance(node, list):
            waiting += node
        elif isinstance(node, dict):
            waiting += [node[key] for key in CHILD_KEYS if key in node]
            if "/ID" in node:
                yield node, NameObject("/ID")
            for key, step in (("/Headers", 1), ("/Limits", 1), ("/Names", 2)):
                yield from ((node[key], at) for at in range(0, len(node.get(key, ())), step))
