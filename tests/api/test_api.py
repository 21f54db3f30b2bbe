import gc
import html
import os
import signal
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest
from PIL import Image

import reportgen
from helpers import QUARTERLY, market, write


def test_build_writes_nothing_and_leaves_the_table_alone():
    table, config = market(30)
    before = table.copy()
    report = reportgen.build(config, table)
    assert not list(Path().iterdir())
    assert table.equals(before)
    assert report.tables["channels"].loc["tv", "return"] == report.to_dict()["channels"]["tv"]["return"]
    assert report.tables["contributions"]["outcome"].tolist() == table.sales.tolist()
    assert html.escape(report.to_html()) in report._repr_html_()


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


def test_the_callers_process_is_left_as_it_was():
    def state():
        return (
            gc.get_threshold(),
            gc.isenabled(),
            signal.getsignal(signal.SIGINT),
            tempfile.gettempdir(),
            {**os.environ},
        )

    table, config = market(30)
    before = state()
    reportgen.build(config, table).save("out")
    reportgen.build_all(config | {"by": "region"}, table.assign(region="North"), jobs=2)
    with pytest.raises(reportgen.ReportError):
        reportgen.build(config)
    assert state() == before


@pytest.mark.parametrize(("backend", "kept"), [("module://matplotlib_inline.backend_inline", ""), ("pdf", "pdf")])
def test_any_mplbackend_works_and_the_callers_plots_keep_a_good_one(backend, kept):
    program = f"""
import os, reportgen
reportgen.build({str(QUARTERLY)!r}).save("out", "html")
import matplotlib
print(os.environ["MPLBACKEND"], matplotlib.get_backend(auto_select=False))
"""
    environment = os.environ | {"MPLBACKEND": backend}
    done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True)
    assert done.stdout.startswith(f"{backend} {kept}"), done.stderr


def test_check_returns_totals_and_prints_nothing(capfd):
    table, config = market(30)
    checked = reportgen.check(config, table)
    (summary,) = checked.tables.values()
    assert summary.columns["tv"].total == pytest.approx(table.tv.sum())
    assert (summary.rows_usable, summary.grain, summary.period, checked.problems) == (30, "week", "2026-Q3", ())
    assert tuple(capfd.readouterr()) == ("", "")


def test_init_build_and_verify_return_records_and_report_progress(capfd):
    stages = []
    started = reportgen.init([])
    report = reportgen.build(started.config, progress=lambda stage, share: stages.append((stage, share)))
    (pdf,) = report.save("out", "pdf")
    assert stages[-1] == ("Fitting the model", 1)
    assert reportgen.verify(pdf, data="sample.csv").passed
    assert tuple(capfd.readouterr()) == ("", "")


@pytest.mark.parametrize(
    ("change", "refits"),
    [
        (reportgen.Change("set", ("margin",), "25%"), False),
        (reportgen.Change("set", ("plan", "total"), 30_000), False),
        (reportgen.Change("set", ("commentary", "summary"), "A good quarter."), False),
        (reportgen.Change("set", ("period",), "2026-Q2"), True),
        (None, True),
    ],
)
def test_a_fit_is_reused_only_where_a_new_one_would_be_the_same(change, refits):
    table, config = market(40)
    table.to_csv("d.csv", index=False)
    first = reportgen.build(reportgen.ConfigFile(write("c.yaml", config | {"data": "d.csv"})))
    if change:
        reportgen.edit_config("c.yaml", [change])
    else:
        table.assign(tv=table.tv[::-1].to_numpy()).to_csv("d.csv", index=False)
    stages = []
    second = reportgen.build(reportgen.ConfigFile("c.yaml"), reuse=first, progress=lambda *said: stages.append(said))
    assert bool(stages) == refits
    assert second.to_dict() == reportgen.build("c.yaml").to_dict() != first.to_dict()


def test_a_run_of_plans_on_one_fit_leaves_no_trace_in_the_last():
    table, config = market(60)
    table.assign(price=40 + table.index % 5).to_csv("d.csv", index=False)
    config = reportgen.ConfigFile(write("c.yaml", config | {"data": "d.csv", "controls": ["price"]}))
    report = reportgen.build(config)
    for key, value in {
        "plan.controls.price": 44,
        "plan.period": "2027-Q1",
        "attach_data": True,
        "margin": "9%",
    }.items():
        config = config.edited([reportgen.Change("set", tuple(key.split(".")), value)])
        report = reportgen.build(config, reuse=report)
        assert report.to_dict() == reportgen.build(config).to_dict()
    warm, cold = (each.save(name, "html,xlsx") for name, each in {"a": report, "b": reportgen.build(config)}.items())
    assert [path.read_bytes() for path in warm] == [path.read_bytes() for path in cold]


def test_a_total_that_lacks_a_zero_is_doubted():
    table, config = market(40)
    usual = round(reportgen.build(config, table).to_dict()["plan"]["usual"], -2)
    (doubt,) = reportgen.build(config | {"plan": {"total": usual / 10}}, table).doubts
    assert (doubt.code, [choice.edit[0].value for choice in doubt.choices]) == ("unusual_total", [usual])
    assert reportgen.build(config | {"plan": {"total": usual / 2}}, table).doubts == ()


def test_a_cameras_jpeg_serves_as_a_logo_on_the_slides():
    picture = Image.new("RGB", (40, 20), "navy")
    picture.save("logo.jpg", "MPO", save_all=True, append_images=[picture])
    table, config = market(30)
    (deck,) = reportgen.build(config | {"brand": {"logo": "logo.jpg"}}, table).save("out", "pptx")
    assert any(name.startswith("ppt/media/") for name in zipfile.ZipFile(deck).namelist())
