import glob
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers
from hypothesis.internal.constants_ast import Constants

import reportgen
from helpers import QUARTERLY
from reportgen.render.pdf import browser, weasy_pdf

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# Hypothesis also tries constants from whichever modules are loaded, so its examples would vary with the order of tests.
providers._get_local_constants = Constants


def pytest_addoption(parser):
    parser.addoption("--refresh", action="store_true", help="rewrite tests/snapshots from this run")
    parser.addoption("--subset", action="store_true", help="run only a few tests of each file")


def pytest_collection_modifyitems(config, items):
    """The subset has the first case of every fifth test function in each file, so it touches every package."""
    if not config.getoption("subset"):
        return
    by_file = {}
    for item in items:
        if not item.get_closest_marker("once"):
            by_file.setdefault(item.path, {}).setdefault(item.originalname, item)
    items[:] = [item for functions in by_file.values() for item in list(functions.values())[::5]]


def missing(reason):
    """In CI everything is installed, so a skip there would hide a test."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def public_data():
    folder = Path(os.environ.get("REPORTGEN_DATA", ""))
    if not (folder / "advertising_islr.csv").is_file():
        missing("REPORTGEN_DATA does not name the folder of public data sets")
    return folder.resolve()


@pytest.fixture(scope="session")
def program():
    def find(*names):
        return next(filter(None, map(shutil.which, names)), None) or missing(f"{names[0]} is not installed")

    return find


@pytest.fixture(scope="session")
def quarterly(tmp_path_factory):
    """The folder of the quarterly example's four files."""
    folder = tmp_path_factory.mktemp("quarterly")
    reportgen.build(QUARTERLY).save(folder)
    return folder


@pytest.fixture(scope="session")
def chromium():
    return next(iter(browser.installed()), None) or missing("Edge, Chrome or Chromium is not installed")


@pytest.fixture
def without_pango(monkeypatch, tmp_path_factory):
    """In this process, and in any that it starts."""
    folder = tmp_path_factory.mktemp("no-pango")
    (folder / "weasyprint.py").write_text("print('banner'); raise OSError('no pango')")
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    monkeypatch.setattr(weasy_pdf, "can_load", lambda: False)


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch, request):
    if "public_data" in request.fixturenames:
        request.getfixturevalue("public_data")  # its path may be relative to where pytest started
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def postgres(program):
    """The address of a PostgreSQL server of the tests' own, which listens only on a socket in its folder."""
    initdb = program("initdb", *glob.glob("/usr/lib/postgresql/*/bin/initdb"))
    control = os.path.join(os.path.dirname(os.path.realpath(initdb)), "pg_ctl")
    user = {"user": "nobody"} if os.geteuid() == 0 else {}  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, "nobody")

        def run(*command):
            subprocess.run([*command, "-D", f"{folder}/data"], check=True, capture_output=True, cwd=folder, **user)

        with open(f"{folder}/password", "w") as file:
            file.write("hunter2-secret")
        run(initdb, "-U", "analyst", "--pwfile", file.name, "-A", "password", "-E", "UTF8", "--no-sync")
        options = f"-c listen_addresses= -k {folder} -c fsync=off -c timezone=Asia/Tokyo"
        run(control, "start", "-o", options, "-l", f"{folder}/log")
        yield f"postgresql://analyst:hunter2-secret@/{{name}}?host={folder}"
        run(control, "stop", "-m", "immediate")
