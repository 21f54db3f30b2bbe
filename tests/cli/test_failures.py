"""What the machine or the user does to a running command."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from helpers import D_CONFIG, D, write

COMMAND = """
import os, signal, time
import reportgen.api.single, reportgen.render.html.pages
from reportgen.cli.main import run

def press():
    signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
{fault}
run()
"""
IN_AN_EXEC = """
def fault(*_, **__):
    exec("press()")
"""
IN_A_FINALISER = """
class Dropped:
    def __del__(self):
        press()

def fault(*_, **__):
    Dropped()
    for _ in range(3000):
        time.sleep(0.01)
"""
IN_AN_EXTENSIONS_IMPORT = """
def fault(*_, **__):
    try:
        press()
    except BaseException as error:
        raise ImportError("initialization failed") from error
"""
needs_unix = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and resource limits")


def build_with(fault, *options):
    """By `python -m`, which ends differently from a script."""
    write("faulty.py", COMMAND.format(fault=fault))
    config = write("c.yaml", D_CONFIG | {"data": write("d.csv", D)})
    command = [sys.executable, "-m", "faulty", "build", config, "--out", "out", *options]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("fault", [IN_AN_EXEC, IN_A_FINALISER, IN_AN_EXTENSIONS_IMPORT], ids=["exec", "del", "import"])
def test_ctrl_c_is_quiet_and_gives_130_wherever_it_lands(fault):
    done = build_with(fault + "reportgen.api.single.make_brief = fault", "--format", "json")
    assert (done.returncode, done.stderr.strip()) == (130, "")


@needs_unix
@pytest.mark.parametrize("options", [["--jobs", "1"], ["--jobs", "2"], ["--format", "html", "--jobs", "1"]])
def test_a_failed_write_gives_a_message_and_leaves_nothing(options):
    done = build_with("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))", *options)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1), done.stderr
    assert "File too large" in done.stderr
    assert not list(Path().glob("out/*"))


@needs_unix
@pytest.mark.parametrize(
    ("step", "jobs"), [("bytes(2**60)", "1"), ("bytes(2**60)", "2"), ("os.kill(os.getpid(), signal.SIGKILL)", "2")]
)
def test_no_memory_gives_a_message(step, jobs):
    done = build_with(f"reportgen.render.html.pages.Pages.of = lambda _: {step}", "--format", "html", "--jobs", jobs)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1), done.stderr
    assert "memory" in done.stderr


@needs_unix
def test_no_memory_to_load_a_library_gives_a_message():
    fault = """
import resource
def fault(*_, **__):
    pages_in_use = int(open("/proc/self/statm").read().split()[0])
    most = pages_in_use * resource.getpagesize() + 10_000_000
    resource.setrlimit(resource.RLIMIT_AS, (most, most))
    import scipy.linalg
reportgen.api.single.make_brief = fault
"""
    done = build_with(fault, "--format", "json")
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1), done.stderr
    assert "not enough memory" in done.stderr


def test_redirected_output_keeps_every_letter():
    config = write("c.yaml", D_CONFIG | {"channels": ["Łódź"], "data": write("d.csv", D.replace("spend", "Łódź"))})
    narrow = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    done = subprocess.run([sys.executable, "-m", "reportgen", "check", config], env=narrow, capture_output=True)
    assert "Łódź".encode() in done.stdout
