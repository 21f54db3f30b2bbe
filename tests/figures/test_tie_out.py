import pandas as pd
import pytest

import reportgen
from helpers import build, findings, market, pdf_pages


def test_days_tie_out_on_the_quarters_own_days():
    table, config = market(400, frequency="D")
    table["day"] += pd.Timedelta(days=10)
    quarter = table[table.day.between("2026-07-01", "2026-09-30")]
    ledger = {"outcome": round(quarter.sales.sum()), "spend": {"tv": quarter.tv.sum()}}
    brief = build(table, grain="week", ledger=ledger, **config)
    assert [(tie["basis"], tie["status"]) for tie in brief["tie_out"]] == [("days", "agrees")] * 2
    assert not findings(brief, "ledger_mismatch")


@pytest.mark.parametrize(
    ("factor", "status", "severities"), [(1, "agrees", []), (1.02, "timing", ["note"]), (1.3, "differs", ["warning"])]
)
def test_weeks_show_what_timing_could_explain(factor, status, severities):
    table, config = market()
    report = reportgen.build(config | {"ledger": {"outcome": round(table.sales[-13:].sum() * factor)}}, table)
    assert report.to_dict()["tie_out"][0]["status"] == status
    assert [finding["severity"] for finding in findings(report.to_dict(), "ledger_mismatch")] == severities
    assert ("differs from the ledger" in pdf_pages(report.save("out", "pdf")[0])[0]) == bool(severities)
