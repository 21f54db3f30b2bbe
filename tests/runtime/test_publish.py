import errno
import multiprocessing
import os
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path

import openpyxl
import pytest

import reportgen
from helpers import D_CONFIG, ROOT, D, run, write
from reportgen.render.outputs import FORMATS
from reportgen.runtime.own_files import Origin
from reportgen.runtime.publish import publish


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
    (file,) = report().save("out", "xlsx")
    book = openpyxl.load_workbook(file)
    book["Inputs"]["B5"] = 0.3
    book.save(file)
    edited = file.read_bytes()
    report().save("out", "xlsx")
    assert [file.read_bytes() for file in Path("out/earlier").glob("*/brief.xlsx")] == [edited]


def test_every_format_is_known_for_ours_even_alone():
    first, second = report(), report(D + "6,19\n")
    for name in FORMATS:
        first.save(name, name)
        second.save(name, name)
        assert len(list(Path(name).glob(f"earlier/*/brief.{name}"))) == 1


def test_files_of_earlier_releases_and_of_a_teams_own_templates_are_ours():
    write("mine/brief.html", "<p>{{ headline }}</p>")
    reportgen.build(D_CONFIG | {"data": write("d.csv", D), "templates": "mine"}).save("out", "html")
    shutil.copy(ROOT / "tests/stored/brief-format-1.json", "out/brief.json")
    first = contents("out")
    report().save("out", "html,json")
    assert [contents(folder) for folder in Path("out/earlier").iterdir()] == [first]


@pytest.mark.parametrize("name", FORMATS)
def test_a_users_own_file_stops_the_build_only_if_it_is_in_the_way(name):
    write(f"brief.{name}", '{"mine": true}')
    with pytest.raises(reportgen.OutputError) as caught:
        report().save(".", name)
    assert [(each.code, each.place.file) for each in caught.value.problems] == [("file_in_the_way", f"brief.{name}")]
    assert set(os.listdir()) == {"d.csv", f"brief.{name}"}
    report().save(".", "html" if name == "json" else "json")
    assert Path(f"brief.{name}").read_text() == '{"mine": true}'
    assert not Path("earlier").exists()


def test_the_input_stays_even_if_it_was_once_our_workbook():
    (file,) = report().save(".", "xlsx")
    book = openpyxl.load_workbook(file)
    for sheet in book.worksheets:
        book.remove(sheet)
    sheet = book.create_sheet()
    for line in D.splitlines():
        sheet.append(line.split(","))
    book.save(file)
    before = contents(".")
    config = write("c.yaml", D_CONFIG | {"data": "brief.xlsx"})
    done = run("build", config, "--out", ".", "--format", "xlsx,json")
    assert (done.returncode, contents(".")) == (1, before)
    assert "brief.xlsx: This brief is built from it" in done.stderr
    assert run("build", config, "--out", ".", "--format", "json").returncode == 0
    assert contents(".")["brief.xlsx"] == before["brief.xlsx"]


def save_builds(writer):
    for number in range(15):
        page = f"{writer} {number} Made by reportgen ".encode()
        publish(Path("out"), {"brief.html": page, "index.html": page}, Origin())


@pytest.mark.parametrize("pool", [ThreadPoolExecutor, ProcessPoolExecutor])
def test_saves_at_once_lose_nothing_mix_nothing_and_leave_no_lock(pool):
    if pool is ProcessPoolExecutor:
        if sys.platform != "linux":
            pytest.skip("needs fork")
        pool = partial(pool, mp_context=multiprocessing.get_context("fork"))
    with pool(4) as writers:
        list(writers.map(save_builds, range(4)))
    folders = [Path("out"), *Path("out/earlier").iterdir()]
    pages = [(folder / "brief.html").read_bytes() for folder in folders]
    assert len(set(pages)) == len(pages) == 60
    assert pages == [(folder / "index.html").read_bytes() for folder in folders]
    assert set(os.listdir("out")) == {"brief.html", "index.html", "earlier"}


def test_files_are_staged_in_a_folder_with_the_usual_rights(monkeypatch):
    modes = []

    def mkdir(path, mode=0o777, make=os.mkdir):
        modes.append(mode)
        make(path, mode)

    built = report()
    monkeypatch.setattr(os, "mkdir", mkdir)
    built.save("out", "json")
    assert len(modes) >= 2
    assert set(modes) == {0o777}  # on Windows, 0o700 gives rights that the files inherit


@pytest.mark.parametrize("name", ["brief.html", "brief.xlsx", "brief.json"])
def test_an_open_file_is_named_and_nothing_changes(name, monkeypatch):
    report().save("out", "html,xlsx,json")
    first, second = contents("out"), report(D + "6,19\n")

    def as_on_windows(change):
        def refusing(*paths, **options):
            if Path("out", name) in map(Path, paths):
                raise PermissionError(errno.EACCES, "It is being used by another process", str(paths[0]))
            return change(*paths, **options)

        return refusing

    for change in ("replace", "rename", "unlink"):
        monkeypatch.setattr(os, change, as_on_windows(getattr(os, change)))
    with pytest.raises(reportgen.OutputError) as caught:
        second.save("out", "html,xlsx,json")
    assert [(each.code, Path(each.place.file).name) for each in caught.value.problems] == [("file_in_use", name)]
    assert contents("out") == first
    assert set(os.listdir("out")) == set(first)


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


@pytest.mark.parametrize("step", range(2, 16))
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
    second.save("out", "html,json")
    assert set(os.listdir("out")) == {"brief.html", "brief.json", "earlier"}
