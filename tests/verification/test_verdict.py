import json
from dataclasses import FrozenInstanceError
from pathlib import Path

import pandas as pd
import pypdf
import pytest
from pypdf.annotations import FreeText

import reportgen
from forgery import codes_of, values_of, with_attachment_edited, with_text_added
from helpers import AWKWARD_NAMES, QUARTERLY, SHOP, market, run, write
from reportgen.render.html.pages import Pages
from reportgen.verification.verdict import verify

SAMPLE = QUARTERLY.with_suffix(".csv")


@pytest.fixture(scope="module")
def example():
    return reportgen.build(QUARTERLY)


def test_a_true_brief_verifies_and_says_what_was_not_done(quarterly):
    assert "no_data_to_recompute" in codes_of(verify(quarterly / "brief.pdf", []).not_checked)
    stages = []
    verdict = verify(quarterly / "brief.pdf", [SAMPLE], lambda stage, share: stages.append((share, stage)))
    assert (verdict.passed, verdict.not_checked) == (True, ())
    assert {"figures_recompute", "pages_match_figures", "files_match"} <= set(codes_of(verdict.checked))
    assert [stage for _, stage in sorted(stages)] == ["read", "recompute", "reprint"]
    with pytest.raises(FrozenInstanceError):
        verdict.differences = ()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("$186,623", "$186,628"),
        ("$186,623", "$186,6230"),
        (">Unclear<", ">Clear<"),
        ("</header>", "<p>Gain: $9,000,000</p></header>"),
        (">0.", ">1."),
        ("</header>", "<p>Approved by finance</p></header>"),
        ("</header>", "<p>Одобрено</p></header>"),
        ("$10.13m<td", "$10.13m5<td"),
        ("</body>", "<p>Approved by finance</p></body>"),
        ('<div id="decision-end">', '<p>Approved by finance</p><div id="decision-end">'),
    ],
)
def test_a_page_and_its_wording_that_were_edited_alike_fail(example, monkeypatch, old, new):
    honest = Pages.html
    with monkeypatch.context() as patch:
        patch.setattr(Pages, "html", lambda *args, **options: honest(*args, **options).replace(old, new, 1))
        file = example.save("out", "pdf")[0]
    assert verify(file, []).differences[0].code in ("passage_missing", "text_added")


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("brief.json", b'"used": 157', b'"used": 158'),
        ("brief.json", b'"gain": ', b'"gain": 1'),
        ("brief.json", b"{", b"["),
        ("settings.json", b"0.4", b"0.5"),
        ("brief.json", b'"version": "', b'"version": "9'),
        ("brief.json", b'"own_templates": false', b'"own_templates": true'),
        ("wording.json", b"Base sales are not free", b"Base sales are free"),
    ],
)
def test_an_edited_attachment_fails(quarterly, name, old, new):
    verdict = verify(with_attachment_edited(quarterly / "brief.pdf", name, lambda data: data.replace(old, new, 1)), [])
    assert verdict.differences


def test_a_brief_that_was_printed_without_its_warning_fails(monkeypatch):
    table, config = market(40)
    table.to_csv("d.csv", index=False)
    config |= {"data": "d.csv", "ledger": {"outcome": 5}}
    with monkeypatch.context() as patch:
        patch.setattr("reportgen.findings.data._ledger", lambda *_: ())
        (file,) = reportgen.build(config).save("out", "pdf")
    assert codes_of(verify(file, [Path("d.csv")]).differences) == ["finding_missing"]


def test_a_changed_source_file_fails_and_names_what_differs(quarterly):
    *rows, last = SAMPLE.read_text().splitlines()
    done = run(
        "verify", quarterly / "brief.pdf", "--data", write("copy.csv", "\n".join([*rows, last.replace(",", ",1", 1)]))
    )
    assert done.returncode == 1
    assert "copy.csv is not the file" in done.stdout
    assert "period.outcome is" in done.stdout


def test_an_attached_table_recomputes_and_an_edit_to_it_fails():
    table, config = market(60, [*AWKWARD_NAMES[:3], "テレビ", "תקציב"])
    table["kind"] = ["=a", "", "b"] * 20
    table.loc[20, "sales"] = None
    reportgen.build(config, table, period="2026-Q2").save("q2", "json")
    config |= {
        "attach_data": True,
        "controls": ["kind"],
        "previous": "q2/brief.json",
        "locale": "fr_FR",
        "currency": "EUR",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("warnings.warn", lambda *_, **__: None)  # this machine may have no font for those names
        file = reportgen.build(config, table.drop(30)).save("out", "pdf")[0]
    Path("q2/brief.json").unlink()
    verdict = verify(file, [])
    assert verdict.differences == ()
    assert "figures_recompute" in codes_of(verdict.checked)
    edited = with_attachment_edited(file, "table.csv", lambda data: data.replace(b"2026-09-28,", b"2026-09-28,1"))
    assert values_of(verify(edited, []).differences, "attachment_changed", "name") == ["table.csv"]


def test_several_sources_recompute_from_the_files_or_the_attached_table():
    config = (SHOP / "shop.yaml").read_text().replace("file: ", f"file: {SHOP.as_posix()}/") + "attach_data: true\n"
    file = reportgen.build(write("shop.yaml", config)).save("out", "pdf")[0]
    files = [path for path in SHOP.iterdir() if path.suffix in (".csv", ".xlsx")]
    assert verify(file, files).differences == verify(file, []).differences == ()
    assert codes_of(verify(file, files[1:]).differences) == ["source_file_not_given"]
    assert SHOP.as_posix() not in json.dumps([data[0].decode() for data in pypdf.PdfReader(file).attachments.values()])


def test_a_brief_from_own_templates_verifies_without_running_them():
    write("mine/caveats.html", "<p>Spend was {{ printed.spend }}.</p>")
    table, config = market(20)
    file = reportgen.build(config | {"templates": "mine"}, table).save("out", "pdf")[0]
    Path("mine/caveats.html").unlink()
    verdict = verify(file, [])
    assert verdict.differences == ()
    assert "own_templates" in codes_of(verdict.not_checked)
    assert codes_of(verify(with_text_added(file, 1, "Approved"), []).differences) == ["page_changed"]


def test_a_text_box_over_a_page_or_an_extra_page_fails(quarterly):
    writer = pypdf.PdfWriter(clone_from=quarterly / "brief.pdf")
    writer.add_annotation(0, FreeText(text="$999", rect=(100, 500, 160, 520)))
    writer.add_blank_page()
    writer.write("edited.pdf")
    assert codes_of(verify(Path("edited.pdf"), []).differences) == ["page_overlaid", "page_count_changed"]


def test_a_regional_test_recomputes_from_the_attached_regions_and_an_edit_to_them_fails():
    parts = [market(60, seed=seed, noise=100) for seed in range(8)]
    table = pd.concat([part.assign(region=f"R{at}") for at, (part, _) in enumerate(parts)], ignore_index=True)
    paused = table["region"].isin(["R0", "R1", "R2"]) & table["day"].between("2026-06-01", "2026-07-26")
    table.loc[paused, "sales"] -= table.loc[paused, "tv"]
    table.loc[paused, "tv"] = 0
    test = {"channel": "tv", "from": "2026-06-01", "to": "2026-07-26", "regions": ["R0", "R1", "R2"]}
    config = parts[0][1] | {"regions": "region", "experiments": [test], "attach_data": True}
    (file,) = reportgen.build(config, table).save("out", "pdf")
    verdict = verify(file, [])
    assert (verdict.differences, verdict.not_checked) == ((), ())
    edited = with_attachment_edited(file, "regions.csv", lambda data: data.replace(b"R0,outcome,", b"R0,outcome,x"))
    assert values_of(verify(edited, []).differences, "attachment_changed", "name") == ["regions.csv"]
