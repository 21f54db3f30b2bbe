import subprocess
import sys
from pathlib import Path

import pytest

import reportgen
from helpers import D_CONFIG, QUARTERLY, SHOP, D, run, write


def test_build_prints_the_headline_the_findings_and_the_paths():
    done = run("build", write("tiny.yaml", D_CONFIG | {"data": "gone.csv"}), "--data", write("d.csv", D))
    assert (done.returncode, done.stderr) == (0, "")
    assert "15.00" in done.stdout.splitlines()[0]
    assert "warning: " in done.stdout
    assert all(str(Path("output/tiny", f"brief.{kind}")) in done.stdout for kind in ("html", "pdf", "xlsx", "json"))


def test_a_dated_brief_goes_in_its_periods_folder():
    assert run("build", QUARTERLY, "--period", "2025-q4", "--format", "json", "--jobs", "1").returncode == 0
    assert Path("output/quarterly/2025-Q4/brief.json").exists()


@pytest.mark.parametrize(
    "arguments",
    [
        ["build"],
        ["build", "gone.yaml"],
        ["build", QUARTERLY, "--format", "doc"],
        ["verify", QUARTERLY],
        ["init", "gone.csv"],
    ],
)
def test_a_mistake_exits_with_2_and_speaks_on_stderr(arguments):
    done = run(*arguments)
    assert (done.returncode, done.stdout, bool(done.stderr)) == (2, "", True)


@pytest.mark.parametrize("arguments", [["--help"], ["--version"], ["build", "bad.yaml"], ["check", "bad.yaml"]])
def test_help_and_config_errors_load_no_heavy_library(arguments):
    write("bad.yaml", "outcom: x")
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "reportgen", *arguments], capture_output=True, text=True
    )
    assert "typer" in done.stderr
    assert not any(name in done.stderr for name in ("pandas", "statsmodels", "matplotlib", "numpy"))


def test_check_shows_what_was_read_set_aside_and_totalled():
    shown = run("check", SHOP / "shop.yaml").stdout
    assert all(part in shown for part in ("66 rows read", "total (lines 1390, 1391, 1392, 1393)", "9,641,429.48"))


def test_the_clean_table_builds_the_same_brief():
    clean = run("check", QUARTERLY, "--csv").stdout
    assert clean.startswith("week,revenue,tv,search,social,radio,display,price,promo\n2023-10-02,")
    assert (
        reportgen.build(QUARTERLY, write("clean.csv", clean)).to_dict()["channels"]
        == reportgen.build(QUARTERLY).to_dict()["channels"]
    )


def test_check_shows_a_table_that_cannot_be_fitted_and_says_why():
    done = run("check", write("c.yaml", D_CONFIG | {"data": write("d.csv", "spend,sales\n1,5\n2,5\n4,5\n")}), "--csv")
    assert (done.returncode, done.stdout) == (0, "sales,spend\n5,1\n5,2\n5,4\n")
    assert "same in every row" in done.stderr
