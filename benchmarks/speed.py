"""Time reportgen beside plain scripts, in one run, with peak memory.

Usage: python benchmarks/speed.py [--runs N] [SUITE ...]
The one and batch suites read the public data sets from the folder named by REPORTGEN_DATA.
"""

import argparse
import compileall
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

import reportgen
from trading import make_market

HERE = Path(__file__).resolve().parent
QUARTERLY = HERE.parent / "configs" / "quarterly.yaml"
REPORTGEN = [sys.executable, "-m", "reportgen"]
PLAIN = [sys.executable, HERE / "plain_script.py"]
PAGES = ["--format", "html,pdf"]
PANDAS = "import pandas as pd, sys; pd.read_csv(sys.argv[1]).groupby('Day')[['Cost', 'Sales']].sum()"
GEO_CHANNELS = [f"Channel{number}_spend" for number in range(4)]


def run(command):
    """Seconds, and the largest memory of any one process in MB, sampled ten times a second."""
    start, peak = time.perf_counter(), 0
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    with ThreadPoolExecutor(1) as waiter:
        ending = waiter.submit(lambda: (process.communicate()[1], time.perf_counter()))
        while wait([ending], timeout=0.1).not_done:
            with suppress(psutil.Error):
                parent = psutil.Process(process.pid)
                peak = max(peak, *(each.memory_info().rss for each in (parent, *parent.children(recursive=True))))
    errors, end = ending.result()
    assert process.returncode == 0, errors
    return end - start, peak / 1e6


def compare(runs, **commands):
    """Print each command's median beside the first's. Runs alternate, so that drift in the machine hits all alike."""
    results = [[run(command) for command in commands.values()] for _ in range(runs)]
    medians = [statistics.median(result[at][0] for result in results) for at in range(len(commands))]
    for at, name in enumerate(commands):
        peak = max(result[at][1] for result in results)
        ratio = f"{medians[at] / medians[0]:6.2f} x the first's time"
        print(f"  {name.replace('_', ' '):32} {medians[at]:6.2f} s {ratio} {peak:5.0f} MB", flush=True)


def config(name, table, **settings):
    if isinstance(table, pd.DataFrame):
        table.to_csv(f"{name}.csv", index=False)
        table = f"{name}.csv"
    Path(f"{name}.yaml").write_text(json.dumps({"data": str(table), **settings}))
    return f"{name}.yaml"


def simulated(rows, channels, frequency=None):
    rng, names = np.random.default_rng(rows), [f"c{number}" for number in range(channels)]
    table = pd.DataFrame(rng.lognormal(7, 0.5, (rows, channels)).round(2), columns=names)
    table["sales"] = (5e4 + np.sqrt(table * 1000) @ rng.uniform(0, 4, channels) + rng.normal(0, 2e3, rows)).round(2)
    settings = {"outcome": "sales", "channels": names}
    if frequency:
        table["day"], settings["date"] = pd.date_range(end="2026-09-30", periods=rows, freq=frequency), "day"
    return table, settings


def one(runs, data):
    file = data / "advertising_islr.csv"
    build = [*REPORTGEN, "build", HERE.parent / "configs" / "advertising.yaml", "--data", file]
    plain = [*PLAIN, file, "Sales", "TV,Radio,Newspaper", "plain"]
    compare(runs, plain_script=plain, html_and_pdf=[*build, *PAGES], all_four_files=build)


def batch(runs, data):
    file = data / "meridian_geo.csv"
    settings = config("geo", file, outcome="conversions", channels=GEO_CHANNELS, date="time", by="geo")
    plain = [*PLAIN, file, "conversions", ",".join(GEO_CHANNELS), "plain", "geo"]
    build = [*REPORTGEN, "build", settings]
    compare(runs, plain_script=plain, html_and_pdf=[*build, *PAGES], all_four_files=build)


def groups(runs, _):
    commands = {}
    for count in (20, 200):
        table, settings = simulated(156, 4, "7D")
        noise = np.random.default_rng(0).normal(0, 1e3, (count, len(table))).round(2)
        table = pd.concat(table.assign(region=f"r{at}", sales=table.sales + noise[at]) for at in range(count))
        commands[f"{count}_groups"] = [*REPORTGEN, "build", config(f"g{count}", table, by="region", **settings), *PAGES]
    compare(1, **commands)


def large(runs, _):
    (daily, by_day), (long, undated) = simulated(1826, 25, "D"), simulated(100_000, 3)
    configs = {
        "quarterly": QUARTERLY,
        "daily": config("daily", daily, **by_day),
        "long": config("long", long, **undated),
    }
    for formats in ("html,pdf", "xlsx"):
        build = {
            name: [*REPORTGEN, "build", file, "--format", formats, "--out", formats + name]
            for name, file in configs.items()
        }
        print(f" {formats}")
        compare(
            runs,
            quarterly_example=build["quarterly"],
            **{"25_channels_by_5_years_of_days": build["daily"], "100,000_undated_rows": build["long"]},
        )
    print(
        *(f" {path.parent.name[8:]} PDF: {path.stat().st_size / 1e6:.2f} MB" for path in Path().glob("html*/brief.pdf"))
    )


def reading(runs, _):
    commands = {}
    for rows in (5_000_000, 500_000):
        rng, days = np.random.default_rng(rows), pd.date_range("2023-01-02", periods=1092).strftime("%Y-%m-%d")
        export = {
            "Day": np.sort(rng.choice(days.to_numpy(), rows)),
            "Campaign": rng.choice([f"Campaign {number}" for number in range(500)], rows),
            "Type": rng.choice(["Search", "Video", "Shopping"], rows),
            "Clicks": rng.integers(0, 900, rows),
            "Cost": rng.lognormal(3, 1, rows).round(2),
            "Sales": rng.lognormal(5, 1, rows).round(2),
        }
        file = config(f"r{rows}", pd.DataFrame(export), outcome="Sales", channels=["Cost"], date="Day", grain="week")
        commands[f"check,_{rows:,}_rows"] = [*REPORTGEN, "check", file]
    compare(runs, **{"pandas,_5,000,000_rows": [sys.executable, "-c", PANDAS, "r5000000.csv"]}, **commands)
    compare(1, **{"init,_5,000,000_rows": [*REPORTGEN, "init", "r5000000.csv", "--config", "large.yaml"]})


def evidence(runs, _):
    """What a test adds to a build, in a small business and in a large one by day and region."""
    for regions, daily in ((8, False), (200, True)):
        market = make_market(9001, regions=regions)
        dates, paused, name = ("2026-05-04", "2026-06-28"), market.regions[::3], "search"
        table = market.paused(name, paused, dates)[0].table(daily, regional=True)
        settings = {"outcome": "revenue", "channels": list(market.channels), "date": "date", "grain": "week"}
        tests = [{"channel": name, "from": dates[0], "to": dates[1], "regions": paused}, *market.lift_tests(["social"])]
        plain = config(f"plain{regions}", table, **settings)
        tested = config(f"tested{regions}", f"plain{regions}.csv", **settings, regions="region", experiments=tests)
        print(f" {regions} regions, {len(table):,} rows")
        compare(runs, no_test=[*REPORTGEN, "build", plain], regions_and_two_tests=[*REPORTGEN, "build", tested])
        api = [[sys.executable, "-c", f"import reportgen; reportgen.build({file!r})"] for file in (plain, tested)]
        compare(runs, python_no_test=api[0], python_regions_and_two_tests=api[1])


def commands(runs, _):
    build, sample = [*REPORTGEN, "build", QUARTERLY, "--out", "q"], QUARTERLY.with_suffix(".csv")
    api = f"import reportgen; reportgen.build({str(QUARTERLY)!r})"
    compare(
        runs,
        build=build,
        help=[*REPORTGEN, "--help"],
        check=[*REPORTGEN, "check", QUARTERLY],
        verify=[*REPORTGEN, "verify", "q/brief.pdf"],
        verify_with_data=[*REPORTGEN, "verify", "q/brief.pdf", "--data", sample],
        python_build=[sys.executable, "-c", api],
        python_build_and_save=[sys.executable, "-c", api + ".save('api')"],
    )
    compare(1, init=[*REPORTGEN, "init", sample, "--config", "small.yaml"])


SUITES = {suite.__name__: suite for suite in (one, batch, groups, large, reading, evidence, commands)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", default=list(SUITES), help=", ".join(SUITES))
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    data = Path(os.environ.get("REPORTGEN_DATA", ".")).resolve()
    # pip compiles the libraries when it installs them. A clone's own code needs it too, for a fair start.
    compileall.compile_dir(Path(reportgen.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in options.suites:
            print(name)
            SUITES[name](options.runs, data)
        os.chdir(HERE)


if __name__ == "__main__":
    main()
