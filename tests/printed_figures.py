"""Helpers that read a document's finished text as a reviewer would, by adding up what is printed."""

import json
import re

import pytest

from page_wording import wording_of
from reportgen.document.blocks import Table
from reportgen.document.context import Context
from reportgen.document.document import make_document
from reportgen.render.html.pages import Pages
from reportgen.schema.brief import Look
from reportgen.schema.stored import load_figures

SIZES = {"": 1, "k": 1e3, "m": 1e6, "bn": 1e9, "tn": 1e12}


def value(text):
    plain = re.sub("[$£,%†\xa0–]", "", text).replace("−", "-")
    digits, suffix = re.fullmatch(r"([-+\d.]+)([a-z]*)", plain or "0").groups()
    return float(digits) * SIZES[suffix]


def same(amount):
    return pytest.approx(amount, rel=1e-12, abs=1e-7)


def frozen(figures):
    return load_figures(json.dumps(figures).encode(), "")


def document_of(figures):
    return make_document(Context(figures), "")


def tables(section, name):
    return [block for block in section.topic(name).blocks if isinstance(block, Table)]


def texts(table, title):
    at = [field.title for field in table.fields].index(title)
    return [row.cells[at].text for row in table.rows]


def column(table, title):
    return [value(text) for text in texts(table, title)]


def adds_up(table, *titles):
    return all(sum(column(table, title)[:-1]) == same(column(table, title)[-1]) for title in titles)


def text_of(figures):
    return wording_of(Pages(figures, "", Look(None, {})).html(for_pdf=True))
