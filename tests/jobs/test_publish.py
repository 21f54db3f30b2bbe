import subprocess
import sys
from pathlib import Path

import pytest

import reportgen
from helpers import D_CONFIG, D, run, write


def contents(folder):
    return {file.name: file.read_bytes() for file in Path(folder).glob("brief.*")}


def report(text=D):
    return reportgen.build(D_CONFIG | {"data": write("d.csv", text)})


def test_a_different_build_moves_the_earlier_one_whole_and_leaves_other_files():
    report().save("out")
    first, mine = contents("out"), Path(write("out/notes.txt", "mine"))
    report(D + "6,19\n").save("out", "json")
    (earlier,) = Path("out/earlier").iterdir()
    assert (contents(earlier), list(contents("out")), mine.read_text()) == (first, ["brief.json"], "mine")


def test_the_same_figures_in_more_formats_are_one_build():
    for name in ("pdf", "xlsx", "html", "json", "pdf"):
        report().save("out", name)
    assert len(list(Path("out").iterdir())) == 4


def test_a_workbook_that_the_user_edited_is_kept():
    report().save("out", "xlsx")
    write("out/brief.xlsx", "edited")
    report().save("out", "xlsx")
    assert [file.read_text() for file in Path("out/earlier").glob("*/brief.xlsx")] == ["edited"]


def test_a_failed_build_touches_nothing():
    report().save("out")
    first = contents("out")
    write("d.csv", D + "oops,1\n6,7\n")
    assert run("build", write("c.yaml", D_CONFIG | {"data": "d.csv"}), "--out", "out").returncode == 2
    assert contents("out") == first


KILLED = """
import os, signal, sys
from reportgen.cli.main import run
steps = int(sys.argv.pop())
def count_down(event, arguments):
    global steps
    changes = event in ("os.rename", "os.remove", "os.mkdir") or (event == "open" and "w" in str(arguments[1]))
    if changes and "out" in str(arguments[0]).split(os.sep) and (steps := steps - 1) == 0:
        os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
sys.addaudithook(count_down)
run()
"""


@pytest.mark.parametrize("step", range(2, 14))
def test_a_build_killed_at_any_step_leaves_the_earlier_output_whole(step):
    report().save("out", "html,json")
    first, second = contents("out"), report(D + "6,19\n")
    second.save("expected", "html,json")
    command = [
        "build",
        write("c.yaml", D_CONFIG | {"data": "d.csv"}),
        "--out",
        "out",
        "--format",
        "html,json",
        str(step),
    ]
    assert subprocess.run([sys.executable, "-c", KILLED, *command], capture_output=True, timeout=60).returncode != 0
    assert first in [contents(folder) for folder in ("out", *Path("out").glob("earlier/*"))]
    assert any(contents("out").items() <= whole.items() for whole in (first, contents("expected")))
