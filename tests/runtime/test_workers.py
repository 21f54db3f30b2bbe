import multiprocessing
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from helpers import D_CONFIG, D, run, write
from reportgen.runtime.workers import allowed, workers

LEAVES_IN_MID_RESULT = """
import threading, time
from pathlib import Path
from reportgen.runtime.workers import workers

class Late:
    def __reduce__(self):
        Path("sending").touch()
        return int, ()

def answer():
    return bytes(300_000_000), Late()

if __name__ == "__main__":
    with workers(2, []) as pool:
        pool.submit(answer)
        while not Path("sending").exists():
            time.sleep(0.001)
        time.sleep(0.1)
        for _ in range(4):
            pool.submit(len, bytes(1_000_000))
    print(threading.active_count())
"""


def test_workers_that_are_killed_in_mid_result_are_not_waited_for():
    done = subprocess.run([sys.executable, write("leave.py", LEAVES_IN_MID_RESULT)], capture_output=True, timeout=60)
    assert (done.returncode, done.stdout.strip(), done.stderr) == (0, b"1", b"")


def test_the_callers_own_processes_are_not_killed():
    theirs = multiprocessing.get_context("spawn").Process(target=time.sleep, args=(60,))
    with workers(1, []):
        theirs.start()
    theirs.join(0.2)
    survived = theirs.is_alive()
    theirs.kill()
    theirs.join()
    assert survived


def test_spawned_workers_give_results_and_errors(monkeypatch):
    monkeypatch.setattr("reportgen.runtime.workers.CAN_FORK", False)
    with workers(2, []) as pool:
        assert pool.submit(bytes, 1_000_000).result() == bytes(1_000_000)
        assert isinstance(pool.submit(int, "x").exception(), ValueError)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_build_leaves_no_temporary_files(jobs, monkeypatch):
    Path("temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(Path("temporary").resolve()))
    assert run("build", write("c.yaml", D_CONFIG | {"data": write("d.csv", D)}), "--jobs", jobs).returncode == 0
    assert os.listdir("temporary") == []


def test_windows_gets_no_more_processes_than_it_can_wait_for(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert [allowed(count) for count in (2, 61, 64)] == [2, 61, 61]
