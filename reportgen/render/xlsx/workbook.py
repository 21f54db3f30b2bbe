"""The brief as a workbook whose answers are live formulas."""

import io
from datetime import datetime

import xlsxwriter

from reportgen.render.xlsx.decision import DecisionSheets
from reportgen.render.xlsx.evidence import EvidenceSheets
from reportgen.render.xlsx.rows import LongRows
from reportgen.schema.brief import Brief

CREATED = datetime(2000, 1, 1)  # fixed, so that the same input gives the same bytes
OPTIONS = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}


def render_workbook(brief: Brief) -> bytes:
    file = io.BytesIO()
    long_rows = LongRows()
    with xlsxwriter.Workbook(file, OPTIONS) as book:
        book.set_properties({"title": brief.figures.about.title, "created": CREATED})
        book.set_custom_property("Figures", brief.fingerprint)
        _write_sheets(DecisionSheets(book, brief, long_rows), EvidenceSheets(book, brief, long_rows), brief)
    return long_rows.filled_in(file)


def _write_sheets(decision: DecisionSheets, evidence: EvidenceSheets, brief: Brief) -> None:
    detail = brief.detail
    decision.write_inputs()
    decision.write_profit()
    decision.write_plan()
    if brief.figures.plan.calendar:
        decision.write_calendar()
    if detail.dates:
        evidence.write_contributions()
    evidence.write_lines()
    evidence.write_table()
    if detail.days:
        evidence.write_days()
    evidence.write_model()
    if detail.refit:
        evidence.write_data_alone(detail.refit)
    decision.write_curves()
