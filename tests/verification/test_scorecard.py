"""`verify` on the measured figures: the scorecard, campaigns, the approved budget, pacing and the sign-off."""

import re
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

import reportgen
from businesses import young_shop
from forgery import codes_of, values_of, with_attachment_edited, without_attachment
from helpers import market
from reportgen.render.html.pages import Pages
from reportgen.render.outputs import render
from reportgen.verification import carried, verdict
from reportgen.verification.verdict import verify


def built(folder, **options):
    report = reportgen.build(
        young_shop(folder, **options) | {"attach_data": True, "period": None if not options else "current"}
    )
    (pdf,) = report.save(folder / "out", "pdf")
    return SimpleNamespace(report=report, pdf=pdf, files=sorted(folder.glob("*.csv")), budget=folder / "targets.csv")


@pytest.fixture(scope="module")
def quarter(tmp_path_factory):
    return built(tmp_path_factory.mktemp("quarter"))


@pytest.fixture(scope="module")
def progress(tmp_path_factory):
    return built(tmp_path_factory.mktemp("progress"), last="2026-11-04")


def printed_from(shop, **figures):
    """Return a PDF that agrees with itself in every way, and whose figures were changed before it was printed."""
    brief = shop.report._brief
    forged = replace(brief, figures=replace(brief.figures, **figures))
    Path("forged.pdf").write_bytes(render(forged, ["pdf"]).files["brief.pdf"])
    return Path("forged.pdf")


def paths_that_differ(found):
    return values_of(found.differences, "figure_differs", "path")


@pytest.mark.parametrize("kind", ["quarter", "progress"])
def test_everything_recomputes_from_the_files_and_from_the_attachments(request, kind):
    shop = request.getfixturevalue(kind)
    assert (shop.report.to_dict()["pacing"] is None) == (kind == "quarter")
    from_files = verify(shop.pdf, shop.files)
    assert (from_files.differences, from_files.not_checked) == ((), ())
    assert {"budget_file_matches", "figures_recompute", "pages_match_figures"} <= set(codes_of(from_files.checked))
    attached = verify(shop.pdf, [])
    assert (attached.differences, codes_of(attached.not_checked)) == ((), ["budget_file_not_given"])


def test_the_budget_file_alone_completes_the_attachments_and_another_one_fails(quarter):
    found = verify(quarter.pdf, [quarter.budget])
    assert (found.passed, found.not_checked) == (True, ())
    Path("targets.csv").write_text(quarter.budget.read_text().replace("12000", "12500"))
    found = verify(quarter.pdf, [Path("targets.csv")])
    assert "other_source_file" in codes_of(found.differences)
    assert "budget.spend.approved" in paths_that_differ(found)


def test_a_budget_file_that_only_the_pdf_names_is_never_opened(quarter):
    Path("targets.csv").write_text("This is no budget.")
    assert verify(quarter.pdf, []).passed


def test_edited_or_missing_campaigns_fail(quarter):
    def swap(data):
        return data.replace(b"Video test", b"Shopping")

    for edit in (
        lambda: with_attachment_edited(quarter.pdf, "campaigns.csv", swap),
        lambda: without_attachment(quarter.pdf, "campaigns.csv"),
    ):
        assert values_of(verify(edit(), []).differences, "attachment_changed", "name") == ["campaigns.csv"]


def flattered(figures):
    """Return changed copies of the scorecard, a campaign, the budget and the sign-off."""
    google = figures.scorecard.channels["Google"]
    channels = figures.scorecard.channels | {"Google": replace(google, now=replace(google.now, clicks=99_999.0))}
    first, *others = figures.campaigns
    return {
        "scorecard": replace(figures.scorecard, channels=channels),
        "campaigns": (replace(first, now=replace(first.now, reported=50_000.0)), *others),
        "budget": replace(figures.budget, spend=replace(figures.budget.spend, approved=50_000.0)),
        "sign_off": replace(figures.sign_off, approved_by="The board"),
    }


def test_a_consistent_pdf_of_false_figures_fails_against_the_data(quarter, monkeypatch):
    forged = printed_from(quarter, **flattered(quarter.report._brief.figures))
    measured = {"scorecard.channels.Google.now.clicks", "campaigns[0].now.reported", "budget.spend.approved"}
    for files in ([], quarter.files):
        assert set(paths_that_differ(verify(forged, files))) == {*measured, "sign_off.approved_by"}
    for module in (carried, verdict):  # a later release has another model, but can still redo what was measured
        monkeypatch.setattr(module, "VERSION", "99.0.0")
    assert measured <= set(paths_that_differ(verify(forged, [])))


def test_false_pacing_fails_against_the_data(progress):
    pacing = progress.report._brief.figures.pacing
    outcome = replace(pacing.outcome, expected=1.01 * pacing.outcome.expected)
    forged = printed_from(progress, pacing=replace(pacing, outcome=outcome, total=replace(pacing.total, left=1.0)))
    assert set(paths_that_differ(verify(forged, []))) == {"pacing.outcome.expected", "pacing.total.left"}


def test_new_pages_that_were_edited_with_their_wording_fail(quarter, monkeypatch):
    clicks = f"{quarter.report.to_dict()['scorecard']['channels']['Meta']['now']['clicks']:,.0f}"
    edits = {clicks: "77,777", "Video test": "Video hit", "$36,000": "$46,000", "Marketing analytics": "Internal audit"}
    honest = Pages.html

    def edited(*arguments, **options):
        return re.sub("|".join(map(re.escape, edits)), lambda found: edits[found[0]], honest(*arguments, **options))

    with monkeypatch.context() as patch:
        patch.setattr(Pages, "html", edited)
        (pdf,) = quarter.report.save("edited", "pdf")
    missing = " ".join(values_of(verify(pdf, []).differences, "passage_missing", "text"))
    assert [text for text in edits if text not in missing] == []


def test_a_later_release_verifies_a_progress_report(progress, monkeypatch):
    for module in (carried, verdict):
        monkeypatch.setattr(module, "VERSION", "99.0.0")
    found = verify(progress.pdf, progress.files)
    assert found.differences == ()
    assert {"key_amounts_match", "facts_recompute", "estimates_recompute"} <= set(codes_of(found.checked))


def test_a_typed_budget_is_checked_with_no_file():
    table, config = market(30)
    config |= {"approved_budget": {"2026-Q3": {"spend": {"tv": 14_000, "radio": 12_000}}}, "attach_data": True}
    (pdf,) = reportgen.build(config, table).save("out", "pdf")
    found = verify(pdf, [])
    assert (found.passed, found.not_checked) == (True, ())
