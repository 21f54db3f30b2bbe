from pathlib import Path

import pytest

import reportgen
from helpers import market


def test_build_writes_nothing_and_leaves_the_table_alone():
    table, config = market(30)
    before = table.copy()
    report = reportgen.build(config, table)
    assert not list(Path().iterdir())
    assert table.equals(before)
    assert report.tables["channels"].loc["tv", "return"] == report.to_dict()["channels"]["tv"]["return"]
    assert report.tables["contributions"]["outcome"].tolist() == table.sales.tolist()
    assert "Keep the budget" in report._repr_html_()


def test_mistakes_are_report_errors():
    table, config = market(30)
    for call in (
        lambda: reportgen.build(config),
        lambda: reportgen.build(config, [1, 2]),
        lambda: reportgen.build(config | {"by": "region"}, table),
        lambda: reportgen.build_all(config, table),
        lambda: reportgen.build(config, table).save("out", ["docx"]),
        lambda: reportgen.build("gone.yaml"),
    ):
        with pytest.raises(reportgen.ReportError):
            call()
