import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from reportgen.cli.next_command import for_windows

SCRIPTS = sysconfig.get_path("scripts")


@pytest.mark.parametrize("program", [[Path(SCRIPTS, "reportgen")], [sys.executable, "-m", "reportgen"]])
def test_inits_command_runs_as_printed_where_reportgen_is_not_on_the_path(program):
    environment = os.environ | {"PATH": os.defpath}
    options = {"env": environment, "capture_output": True, "text": True}
    printed = subprocess.run([*program, "init", "--config", "R&D (2026)/it's.yaml"], **options).stdout
    command = printed.split("Next: ")[1].splitlines()[0]
    assert subprocess.run(f"{command} --format json", shell=True, **options).returncode == 0


def test_the_name_is_enough_in_an_active_environment():
    command = [Path(SCRIPTS, "reportgen"), "init"]
    done = subprocess.run(command, env=os.environ | {"PATH": SCRIPTS}, capture_output=True, text=True)
    assert done.stdout.endswith("Next: reportgen build brief.yaml\n")


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ([r".\.venv\Scripts\reportgen", r"Łódź\brief.yaml"], r".\.venv\Scripts\reportgen Łódź\brief.yaml"),
        (["reportgen", r"R&D\brief.yaml"], r'reportgen "R&D\brief.yaml"'),
        (["reportgen", "a(1),b;it's.yaml"], '''reportgen "a(1),b;it's.yaml"'''),
        (["reportgen", "US$'s.yaml"], """reportgen "US$'s.yaml"\nIn PowerShell: & reportgen 'US$''s.yaml'"""),
        ([r"C:\A B\reportgen", "c"], '"C:\\A B\\reportgen" c\n' + r"In PowerShell: & 'C:\A B\reportgen' c"),
    ],
)
def test_windows_commands_suit_cmd_and_powershell(words, expected):
    assert for_windows(words) == expected
