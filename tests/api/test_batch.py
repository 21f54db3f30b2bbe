import json
import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import filelock
import pandas as pd
import pypdf
import pytest

import reportgen
from helpers import market, numbers_in, run, write
from reportgen.api.batch import write_batch
from reportgen.api.single import FITTING
from reportgen.config.load import load_settings
from reportgen.runtime.folder_lock import LOCK_FILE


def regions(names, **more):
    tables = {name: market(40, seed=seed)[0] for seed, name in enumerate(names)}
    pd.concat(table.assign(region=name) for name, table in tables.items()).to_csv("regions.csv", index=False)
    return tables, market()[1] | {"data": "regions.csv", "by": "region"} | more


@pytest.mark.parametrize("jobs", [1, 2])
def test_each_group_equals_its_own_brief(jobs):
    tables, config = regions(["NA", "South"], groups={"NA": {"plan": {"total": 30_000}}})
    briefs = {name: report.to_dict() for name, report in reportgen.build_all(config, jobs=jobs).items()}
    assert briefs["NA"]["plan"]["total"] == 30_000
    assert numbers_in(briefs["South"]) == numbers_in(reportgen.build(market()[1], tables["South"]).to_dict())


def test_one_group_is_read_and_fitted_again_only_where_that_could_change_it():
    config = reportgen.ConfigFile(write("by.yaml", regions(["North", "South"])[1]))
    report = reportgen.build_group(config)
    assert (report.groups, report.to_dict()["about"]["group"]) == (("North", "South"), "North")
    study = {"channel": "tv", "from": "2026-06-01", "to": "2026-07-26", "spend": 900, "lift": 990, "range": [90, 2000]}
    stages = set()
    options = {"progress": lambda stage, share: stages.add(stage)}
    for key, value, expected in [
        ("title", "Ours", {FITTING}),  # the earlier report is North's
        ("groups.South.experiments", [study], {"regions.csv", FITTING}),
        ("margin", "9%", set()),
        ("groups.South.plan.total", 30_000, set()),
        ("groups.north.commentary.summary", "It rained.", set()),
    ]:
        config = config.edited([reportgen.Change("set", tuple(key.split(".")), value)])
        report = reportgen.build_group(config, "South", reuse=report, **options)
        assert stages == expected, key
        stages.clear()
    reportgen.save_all(config, "warm", "json", reuse=report, **options)
    reportgen.save_all(config, "cold", "json")
    assert "regions.csv" not in stages
    for name in ("index.html", "North/brief.json", "South/brief.json"):
        assert Path("warm", name).read_bytes() == Path("cold", name).read_bytes()
    assert report.to_dict() == json.loads(Path("cold/South/brief.json").read_bytes())
    with pytest.raises(reportgen.DataError) as caught:
        reportgen.build_group(
            config.edited([reportgen.Change("set", ("groups", "Soth", "budgets"), [9])]), reuse=report
        )
    assert caught.value.problems[0].code == "group_without_rows"


def test_a_mistyped_group_is_refused_and_never_gets_the_brief_of_another():
    config = regions(["North", "South"])[1]
    assert reportgen.build_group(config, "south").to_dict()["about"]["group"] == "South"
    with pytest.raises(reportgen.DataError) as caught:
        reportgen.build_group(config, "Soth")
    assert caught.value.problems[0].code == "group_without_rows"


def test_names_are_safe_folders_and_the_index_links_them():
    names = ["../x", "A/B", "North", "earlier", "<script>", "East"]
    assert run("build", write("by.yaml", regions(names)[1]), "--format", "json").returncode == 0
    out = Path("output/by/2026-Q3")
    files = list(Path().rglob("brief.json"))
    assert sorted(json.loads(file.read_bytes())["about"]["group"] for file in files) == sorted(names)
    assert {file.parent.parent for file in files} == {out}
    assert len({file.parent.name.casefold() for file in files}) == len(names)
    index = (out / "index.html").read_text("utf-8")
    assert 'href="East/brief.json"' in index
    assert "<script>" not in index


def test_a_failed_group_is_named_the_rest_finish_and_its_old_brief_is_retired():
    config = regions(["North", "South"])[1]
    assert run("build", write("by.yaml", config), "--out", "out", "--format", "json").returncode == 0
    table = pd.read_csv("regions.csv")
    table.assign(sales=table.sales.mask(table.region == "South", 5)).to_csv("regions.csv", index=False)
    done = run("build", "by.yaml", "--out", "out", "--format", "json")
    assert (done.returncode, done.stderr.count("Group 'South'")) == (1, 1)
    assert [file.parent.name for file in Path("out").glob("*/brief.json")] == ["North"]
    assert len(list(Path("out/South/earlier").glob("*/brief.json"))) == 1
    with pytest.raises(reportgen.GroupsFailed) as caught:
        reportgen.build_all(config)
    assert (list(caught.value.briefs), list(caught.value.failures)) == (["North"], ["South"])


def test_a_users_own_index_stops_a_batch_before_it_writes():
    write("out/index.html", "mine")
    done = run("build", write("by.yaml", regions(["North", "South"])[1]), "--out", "out", "--format", "json")
    assert (done.returncode, os.listdir("out"), Path("out/index.html").read_text()) == (1, ["index.html"], "mine")
    assert "index.html: reportgen did not write it" in done.stderr


def test_a_batch_keeps_other_builds_out_from_its_first_group_to_its_last():
    shares = []

    def progress(name, share):
        if name == "Briefs":
            with pytest.raises(filelock.Timeout):
                filelock.FileLock(Path("out", LOCK_FILE)).acquire(blocking=False)
            shares.append(share)

    write_batch(load_settings(regions(["North", "South"])[1]), Path("out"), ["json"], 1, progress)
    assert shares == [0, 0.5, 1]
    assert set(os.listdir("out")) == {"North", "South", "index.html"}


def test_a_groups_pdf_holds_only_its_own_rows_and_settings_and_verifies():
    config = regions(["North", "South"], attach_data=True, groups={"South": {"ledger": {"outcome": 987654}}})[1]
    assert (
        run("build", write("by.yaml", config), "--out", "q2", "--period", "2026-Q2", "--format", "json").returncode == 0
    )
    assert run("build", write("by.yaml", config | {"previous": "q2"}), "--out", "q3").returncode == 0
    file = Path("q3/North/brief.pdf")
    attached = {name: data[0].decode() for name, data in pypdf.PdfReader(file).attachments.items()}
    assert not any("South" in text or "987654" in text for text in attached.values())
    assert len(attached["table.csv"].splitlines()) == 41
    assert json.loads(attached["brief.json"])["previous"]["score"]
    assert reportgen.verify(file).passed
    assert reportgen.verify(file, data="regions.csv").passed


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
def test_ctrl_c_stops_the_workers_and_leaves_only_whole_files():
    config = write("by.yaml", regions([f"r{number}" for number in range(80)])[1])
    command = [sys.executable, "-m", "reportgen", "build", config, "--out", "out", "--jobs", "2"]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # tests in a background job would pass on its SIG_IGN
    with subprocess.Popen(
        command, start_new_session=True, preexec_fn=heed, stderr=subprocess.PIPE, text=True
    ) as process:
        while process.poll() is None and not list(Path().glob("out/*/brief.pdf")):
            time.sleep(0.02)
        assert process.poll() is None  # not yet reaped, so its number cannot have passed to another group
        assert os.getpgid(process.pid) == process.pid != os.getpgrp()
        os.killpg(process.pid, signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    folders = list(Path("out").iterdir())
    assert (process.returncode, len(folders) < 80) == (130, True)
    assert {len(list(folder.iterdir())) for folder in folders} <= {4}
