"""This module fits the decision on page 1, whichever engine lays the pages out."""

from collections.abc import Callable
from typing import TypeVar

from reportgen.render.html.pages import RUNS_ON, Pages

Layout = TypeVar("Layout")


def fit_page_one(pages: Pages, lay_out: Callable[[int], Layout], overflows: Callable[[Layout], bool]) -> Layout:
    """Return the first layout whose page 1 does not overflow, trying ever tighter settings. The last one runs on."""
    for squeeze in range(pages.likely_squeeze(), RUNS_ON + 1):
        layout = lay_out(squeeze)
        if not overflows(layout):
            break
    return layout
