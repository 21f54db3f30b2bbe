"""The document as 16:9 slides, with charts and tables that can be edited."""

from reportgen.render.slides.deck_file import render_slides

__all__ = ["render_slides"]
