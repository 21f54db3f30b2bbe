"""Score the measurement of geo experiments on other people's data, in the folder that REPORTGEN_DATA names.

Usage: python benchmarks/geo_experiments.py placebo [--count N] [--seed N]   tests in which nothing was changed
       python benchmarks/geo_experiments.py published                        tests with published answers
"""

import argparse
import json
import os
from pathlib import Path

import numpy as np
import pandas as pd

import reportgen
from reportgen.dataset.experiment import Contrast
from reportgen.experiments.design import MATCHES_TRIED
from reportgen.experiments.measure import compare_regions, unsteadiness

FOLDER = Path(os.environ.get("REPORTGEN_DATA", "."), "outside", "geo")


def read_panel(name):
    return pd.read_csv(FOLDER / name, dtype={"geo": str})


def published_experiments():
    return json.loads((FOLDER / "published.json").read_text())


def by_week(panel):
    """Return a daily panel's outcome as (region, week), without a last part week."""
    days = panel.pivot(index="geo", columns="date", values="y").fillna(0).to_numpy(float)
    return days[:, : days.shape[1] // 7 * 7].reshape(len(days), -1, 7).sum(axis=2)


def untreated_panels():
    """Yield each panel's name and weekly outcome, the fewest and most weeks before a placebo, and its length."""
    avocado = read_panel("avocado.csv.gz").pivot(index="geo", columns="date", values="y").to_numpy(float)
    yield "Avocado", avocado, (52, 104), 12
    yield "Avocado, 8 regions", avocado[:: len(avocado) // 7][:8], (52, 104), 12
    yield "Avocado, 13 weeks before", avocado, (13, 13), 8
    experiments = {each["file"]: each for each in published_experiments()}
    google, causalpy = read_panel("google.csv.gz"), read_panel("causalpy.csv.gz")
    yield "Google's controls", by_week(google[~google.geo.isin(experiments["google.csv.gz"]["regions"])]), (6, 13), 4
    yield "CausalPy, before", by_week(causalpy[causalpy.date < experiments["causalpy.csv.gz"]["from"]]), (6, 13), 4
    yield "GeoLift, before", by_week(read_panel("geolift_pretest.csv.gz")), (6, 13), 4


def placebos(outcome, weeks_before, length, steadiest_of, count, seed):
    """Score placebos in a quarter of the regions: a random set, or the steadiest of several, as the brief picks."""
    rng = np.random.default_rng(seed)
    fewest, most = weeks_before
    errors, margins = [], []
    for start in rng.integers(fewest, outcome.shape[1] - length + 1, count):
        before, during = np.arange(max(start - most, 0), start), np.arange(start, start + length)
        sets = np.array([rng.permutation(len(outcome)) < len(outcome) // 4 for _ in range(steadiest_of)])
        treated = sets[unsteadiness(sets @ outcome[:, before], ~sets @ outcome[:, before]).argmin()]
        found = compare_regions(Contrast(outcome[treated], outcome[~treated], before, during), days_per_row=7)
        sold = outcome[treated][:, during].sum()
        errors.append(abs(found.gap) / sold)
        margins.append(found.margins[-1] / sold)
    return {"false": np.mean(np.greater(errors, margins)), "half width": np.median(margins)}


def placebo_table(count, seed):
    scores = {
        (name, picking): placebos(outcome, weeks_before, length, steadiest_of, count, seed)
        for name, outcome, weeks_before, length in untreated_panels()
        for picking, steadiest_of in {"random": 1, "picked": MATCHES_TRIED}.items()
    }
    return pd.DataFrame(scores).T.round(4)


def measured(experiment):
    """Return a published experiment as a whole build reads it. A panel with no spend is given some."""
    panel = read_panel(experiment["file"])
    panel = panel[~panel.geo.isin(experiment.get("without", [])) & (panel.date <= experiment.get("until", "9999"))]
    entry = {key: experiment[key] for key in ("from", "to", "regions")} | {"channel": "cost", "change": "added"}
    if "cost" not in panel:
        is_tested = panel.geo.isin(entry["regions"]) & panel.date.between(entry["from"], entry["to"])
        panel = panel.assign(cost=1.0 * is_tested)
    config = {"date": "date", "outcome": "y", "channels": ["cost"], "regions": "geo", "period": "all"}
    config |= experiment.get("config", {}) | {"experiments": [entry]}
    return reportgen.build(config, data=panel).to_dict()["experiments"][0]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite", choices=["placebo", "published"])
    parser.add_argument("--count", type=int, default=400)
    parser.add_argument("--seed", type=int, default=100)
    options = parser.parse_args()
    if options.suite == "placebo":
        print(placebo_table(options.count, options.seed).to_string())
        return
    for experiment in published_experiments():
        found = measured(experiment)
        low, high = found["lift_interval"]
        print(f"{experiment['name']}\n  published: {experiment['published']}")
        print(f"  reportgen: {found['lift']:,.0f} ({low:,.0f} to {high:,.0f})")


if __name__ == "__main__":
    main()
