"""PDFs of other versions. Those in tests/stored were built by their own releases, from sample.csv."""

import json
from pathlib import Path

import pandas as pd
import pypdf
import pytest

import reportgen
from forgery import (
    codes_of,
    values_of,
    with_attachment_edited,
    with_text_added,
    with_wording_edited,
    with_wording_to_match,
    without_attachment,
)
from helpers import ROOT, market, run, write
from reportgen.analysis import readiness
from reportgen.figures import assemble
from reportgen.model.spec import ModelSpec, ReturnPrior
from reportgen.problems import Problem
from reportgen.render.html.pages import Pages
from reportgen.schema.brief import sha256
from reportgen.verification import carried, comparison, verdict
from reportgen.verification.verdict import verify
from reportgen.version import VERSION

STORED = ROOT / "tests" / "stored"
SAMPLE = STORED / "sample.csv"
RELEASED = pytest.mark.parametrize("file", sorted(STORED.glob("brief-*.pdf")), ids=lambda file: file.stem)
WEEKS_AFTER = pd.date_range("2026-10-05", periods=13, freq="7D")


def built(**more):
    table, config = market(30)
    return reportgen.build(config | {"attach_data": True} | more, table).save("out", "pdf")[0]


def upgrade(monkeypatch):
    for module in (assemble, carried, verdict):
        monkeypatch.setattr(module, "VERSION", "99.0.0")


@RELEASED
@pytest.mark.parametrize("data", [[], [SAMPLE]], ids=["attached", "files"])
def test_every_released_version_verifies(file, data):
    found = verify(file, data)
    assert (found.differences, found.obstacles) == ((), ())
    assert "facts_recompute" in codes_of(found.checked)


def test_an_old_joint_line_that_was_fitted_to_impressions_is_not_held_to_todays():
    table, config = market(30)
    channels = {"tv": {"spend": "tv", "impressions": "seen"}, "radio": "radio"}
    now = reportgen.build(config | {"channels": channels}, table.assign(seen=90 * table.tv)).to_dict()
    changed = now | {"together": now["together"] | {"r2": 0.1}}
    old = {key: value for key, value in changed.items() if key not in comparison.MEASURED}
    assert comparison.fact_differences(old, now) == []
    assert values_of(comparison.fact_differences(changed, now), "figure_differs", "path") == ["together.r2"]


def test_the_command_says_what_it_did_not_check_in_an_old_pdf():
    done = run("verify", STORED / "brief-0.1.0.pdf")
    assert done.returncode == 0
    assert "Verified, as far as" in done.stdout
    assert "Not checked: The rest of the text" in done.stdout
    assert "has changed since 0.1.0" in done.stdout


@RELEASED
@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("brief.json", b'"gain": ', b'"gain":  '), ("settings.json", b"0.4", b"0.5"), ("table.csv", b"week", b"Week")],
)
def test_an_old_pdf_with_an_edited_attachment_fails(file, name, old, new):
    edited = with_attachment_edited(file, name, lambda data: data.replace(old, new, 1))
    assert name in values_of(verify(edited, []).differences, "attachment_changed", "name")


@RELEASED
def test_an_old_pdf_fails_against_other_data(file):
    *rows, last = SAMPLE.read_text().splitlines()
    found = verify(file, [Path(write("sample.csv", "\n".join([*rows, last.replace(",", ",1", 1)])))])
    assert {"period.outcome", "alone.TV.slope"} <= set(values_of(found.differences, "figure_differs", "path"))


@RELEASED
def test_an_old_pdf_with_a_page_added_fails(file):
    writer = pypdf.PdfWriter(clone_from=file)
    writer.add_blank_page()
    writer.write("edited.pdf")
    assert codes_of(verify(Path("edited.pdf"), []).differences) == ["page_count_changed"]


def test_words_added_to_a_pdf_of_the_last_release_fail():
    found = verify(with_text_added(STORED / "brief-0.4.0.pdf", 0, "Approved"), [])
    assert values_of(found.differences, "page_changed", "added") == ["Approved"]


@RELEASED
def test_an_old_pdf_serves_as_previous(file):
    later = SAMPLE.read_text() + "".join(f"{day:%F},800000,1000,20000\n" for day in WEEKS_AFTER)
    config = json.loads(pypdf.PdfReader(file).attachments["settings.json"][0])
    config |= {"data": write("later.csv", later), "previous": str(file), "period": "2026-Q4"}
    assert reportgen.build(config).to_dict()["previous"]["published"]["label"] == "2026-Q3"


def test_a_later_release_checks_the_text_and_says_if_the_model_has_changed(monkeypatch):
    file = built()
    upgrade(monkeypatch)
    assert "estimates_recompute" in codes_of(verify(file, []).checked)
    monkeypatch.setattr(assemble, "ModelSpec", lambda: ModelSpec(returns=ReturnPrior(typical_return=5)))
    found = verify(file, [])
    assert found.passed
    assert "model_changed" in codes_of(found.not_checked)
    assert codes_of(verify(with_text_added(file, 1, "Approved"), []).differences) == ["page_changed"]
    assert not verify(without_attachment(file, "wording.json"), []).passed
    forged = verify(with_wording_to_match(with_text_added(file, 0, "Approved")), [])
    assert values_of(forged.not_checked, "reworded", "text") == ["Approved"]


def test_a_later_release_that_would_question_the_config_still_checks_the_facts(monkeypatch):
    table, config = market(30)
    table.to_csv("data.csv", index=False)
    (file,) = reportgen.build(config | {"data": "data.csv"}).save("out", "pdf")
    upgrade(monkeypatch)
    monkeypatch.setattr(readiness, "unit_questions", lambda *_: [Problem("later_version")])
    found = verify(file, [Path("data.csv")])
    assert found.passed
    assert "facts_recompute" in codes_of(found.checked)


def test_a_later_release_finds_a_budget_that_was_edited_in_page_and_wording_alike(monkeypatch):
    table, config = market(30)
    report = reportgen.build(config, table)
    spend = f">{report.to_dict()['channels']['tv']['spend']:,.0f}<"
    honest = Pages.html
    monkeypatch.setattr(Pages, "html", lambda *args, **options: honest(*args, **options).replace(spend, ">99,000<"))
    (file,) = report.save("out", "pdf")
    upgrade(monkeypatch)
    (difference,) = verify(file, []).differences
    assert (difference.code, difference.values["channel"]) == ("key_amount_missing", "tv")


@pytest.mark.parametrize("claimed", ["0.1.0", "0.2.0", "0.2.5", "99.0.0"])
@pytest.mark.parametrize("keeps_wording", [True, False])
def test_claiming_another_version_in_the_attachments_fails(quarterly, claimed, keeps_wording):
    figures = (quarterly / "brief.json").read_bytes().replace(f'"{VERSION}"'.encode(), f'"{claimed}"'.encode())
    file = with_attachment_edited(quarterly / "brief.pdf", "brief.json", lambda _: figures)
    if keeps_wording:
        file = with_wording_edited(file, figures_sha256=sha256(figures))
    else:
        file = without_attachment(file, "wording.json")
    assert "version_not_printed" in codes_of(verify(file, []).differences)


def test_claiming_own_templates_in_the_attachments_fails(quarterly):
    figures = (quarterly / "brief.json").read_bytes().replace(b'"own_templates": false', b'"own_templates": true')
    file = with_attachment_edited(quarterly / "brief.pdf", "brief.json", lambda _: figures)
    (difference,) = verify(with_wording_edited(file, figures_sha256=sha256(figures)), []).differences
    assert (difference.code, difference.values["name"]) == ("attachment_changed", "brief.json")


def test_a_pdf_from_a_later_version_is_neither_passed_nor_accused(monkeypatch):
    monkeypatch.setattr(assemble, "VERSION", "99.0.0")
    done = run("verify", built())
    assert done.returncode == 1
    assert "made by reportgen '99.0.0'" in done.stdout
    assert "Upgrade reportgen" in done.stdout
    assert "does not verify" not in done.stdout


def test_fields_that_were_added_since_are_no_change_to_the_model():
    was = {"channels": {"tv": {"spend": 1.0}}, "combined": [{"spend": 2.0}]}
    now = {"channels": {"tv": {"spend": 1.0, "new": 3}}, "combined": [{"spend": 2.0, "new": None}], "new": []}
    assert comparison.without_later_keys(now, was) == was
