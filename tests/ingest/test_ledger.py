from collections import Counter
from datetime import date, timedelta

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import MonkeyPatch, approx  # noqa: PT013

from helpers import market, write
from reportgen.config.load import load_settings
from reportgen.ingest.read import SourceSet
from reportgen.ingest.readers import text

MONDAY = date(2026, 1, 5)
MESSES = [
    "subtotals",
    "grand total",
    "pasted",
    "other client",
    "blank client",
    "other name",
    "blank sale",
    "small blocks",
]


def messy_export(seed, first, last, messes):
    """Writes the files, and returns what each kind of row holds, from how it was made."""
    rng, rows, truth = np.random.default_rng(seed), [], Counter()
    kinds = {("Ours", "search"): "", ("Ours", "social"): ""}
    kinds |= {("Theirs", "search"): "filtered"} if "other client" in messes else {}
    kinds |= {("", "social"): "blank_filter"} if "blank client" in messes else {}
    kinds |= {("Ours", "radio"): "unclaimed"} if "other name" in messes else {}
    whole_weeks = range(-(-first // 7) * 7, (last + 1) // 7 * 7)
    for offset in range(-3, 60):
        day, ours = MONDAY + timedelta(offset), 0
        fate = "counted" if offset in whole_weeks else "part_period" if first <= offset <= last else "outside_dates"
        fate = "left_out" if "blank sale" in messes and offset // 7 == 3 else fate
        for (client, name), kind in kinds.items():
            cents = int(rng.integers(100, 900_000))
            rows.append((day, client, name, cents))
            truth[kind or fate] += cents
            ours += cents * (client == "Ours")
        if "subtotals" in messes:
            rows.append((day, "Ours", "Total", ours))
            truth["total"] += ours
    if "pasted" in messes:
        block = [row for row in rows[40:70] if row[1] == "Ours"]
        rows += block
        truth["duplicate"] += sum(row[3] for row in block)
    if "grand total" in messes:
        rows.append(("Total", "", "", sum(row[3] for row in rows)))
        truth["total"] += rows[-1][3]
    write("ads.csv", "day,client,name,cost\n" + "".join(f"{d},{c},{n},{cents / 100:.2f}\n" for d, c, n, cents in rows))
    sales = {at: "" if "blank sale" in messes and at == 23 else 900 + at for at in range(first, last + 1)}
    write("sales.csv", "day,sales\n" + "".join(f"{MONDAY + timedelta(at)},{sale}\n" for at, sale in sales.items()))
    return {kind: cents / 100 for kind, cents in truth.items()}


def adds_up(balance):
    set_aside, added = (sum(entry.amount for entry in entries) for entries in (balance.set_aside, balance.added))
    return balance.total - set_aside + added == approx(balance.counted)


@settings(max_examples=25)
@given(
    seed=st.integers(0, 999),
    first=st.integers(0, 9),
    last=st.integers(42, 55),
    messes=st.sets(st.sampled_from(MESSES)),
    scale=st.sampled_from([1, 1000]),
    rate=st.sampled_from([1, 0.8, 1.25]),
    fee=st.sampled_from([0, 0.12]),
)
def test_the_ledger_adds_up_and_each_entry_is_what_was_put_in(seed, first, last, messes, scale, rate, fee):
    truth = messy_export(seed, first, last, messes)
    ads = {"file": "ads.csv", "pivot": {"names": "name", "values": "cost"}, "where": {"client": "Ours"}}
    ads |= {"scale": scale, "fee": fee, "currency": "GBP", "duplicates": "drop"}
    config = {"data": [{"file": "sales.csv"}, ads], "date": "day", "outcome": "sales", "currency": "USD"}
    loaded = load_settings(config | {"channels": {"Paid": ["search", "social"]}, "rates": {"GBP": rate}})
    with MonkeyPatch.context() as patch:
        if "small blocks" in messes:
            patch.setattr(text, "BLOCK_BYTES", 1024)
        table, for_a_brief = (SourceSet(loaded, inspecting=whole).table() for whole in (True, False))

    balance, counted = table.ledger[1], truth.pop("counted")
    assert balance.total == approx(pd.read_csv("ads.csv")["cost"].sum())
    assert {entry.kind: entry.amount for entry in balance.set_aside} == approx(truth)
    added = {"scale": counted * (scale - 1), "rate": counted * scale * (rate - 1), "fee": counted * scale * rate * fee}
    assert {entry.kind: entry.amount for entry in balance.added} == approx({k: v for k, v in added.items() if v})
    assert balance.counted == approx(counted * scale * rate * (1 + fee))
    assert table.frame.dropna()["Paid"].sum() == approx(balance.counted)
    assert all(map(adds_up, table.ledger + for_a_brief.ledger))
    ours = {kind: amount for kind, amount in truth.items() if kind not in ("filtered", "total")}
    assert for_a_brief.ledger[1].total == approx(counted + sum(ours.values()))


def test_a_groups_ledger_holds_nothing_of_the_others():
    north, south = market(20)[0], market(20, seed=1)[0]
    pd.concat([north.assign(region="North"), south.assign(region="South")]).to_csv("x.csv", index=False)
    loaded = load_settings(market()[1] | {"data": "x.csv", "by": "region"})
    for_a_brief, inspected = (SourceSet(loaded, inspecting=whole).table("North").ledger[1] for whole in (False, True))
    assert (for_a_brief.total, for_a_brief.set_aside) == (approx(north.tv.sum()), ())
    assert [(entry.kind, entry.amount) for entry in inspected.set_aside] == [("other_group", approx(south.tv.sum()))]
    assert adds_up(inspected)
