import glob
import os
import shutil
import subprocess
import tempfile
from itertools import count

import pytest

from databases import Warehouse

NAMES = (f"books_{number}" for number in count())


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


@pytest.fixture(params=["sqlite", "duckdb", "postgresql"])
def warehouse(request):
    """An empty database of each kind."""
    if request.param != "postgresql":
        return Warehouse(f"{request.param}:///books.db")
    address, name = request.getfixturevalue("postgres"), next(NAMES)
    Warehouse(address.format(name="postgres")).run(f"create database {name}")
    return Warehouse(address.format(name=name))
