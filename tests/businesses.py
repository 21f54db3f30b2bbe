"""Two invented businesses, simulated as the files that their teams would download.

Each function writes its files into a folder and returns the config that reads them.
"""

import numpy as np
import pandas as pd

# Each campaign has a first day, a daily spend at the start and at the end, a CPM, a click rate and a conversion rate.
GOOGLE = {
    "Brand search": ("2025-12-01", 12, 19, 38, 0.11, 0.036),
    "Generic search": ("2025-12-01", 45, 70, 42, 0.035, 0.028),
    "Shopping": ("2025-12-01", 50, 115, 9, 0.011, 0.024),
    "Video test": ("2026-07-15", 22, 24, 6, 0.003, 0.007),
}
META = {
    "Prospecting": ("2025-12-01", 30, 150, 11, 0.012, 0.019),
    "Retargeting": ("2025-12-01", 15, 35, 17, 0.018, 0.042),
    "Summer launch": ("2026-07-01", 60, 80, 12, 0.009, 0.012),
}
GOOGLE_HEADINGS = ["Day", "Campaign", "Cost", "Impr.", "Clicks", "Conversions", "Conv. value"]
META_HEADINGS = [
    "Day",
    "Campaign name",
    "Amount spent (USD)",
    "Impressions",
    "Link clicks",
    "Purchases",
    "Purchases conversion value",
]
BASKET = 68
SHOP_DAYS = pd.date_range("2025-12-01", "2026-12-31")


def _export(rng, campaigns, headings):
    """Return a platform's rows by day and campaign. Spend grows with the shop, and impressions grow dearer."""
    age = np.linspace(0, 1.3, len(SHOP_DAYS))
    parts = []
    for name, (first, opening, closing, cpm, click_rate, conversion_rate) in campaigns.items():
        spend = (opening * (closing / opening) ** age * rng.lognormal(0, 0.08, len(age))).round(2)
        impressions = rng.poisson(1000 * spend / (cpm * (1 + 0.3 * age)))
        clicks = rng.binomial(impressions, click_rate)
        conversions = rng.binomial(clicks, conversion_rate)
        value = (conversions * BASKET * rng.lognormal(0, 0.15, len(age))).round(2)
        rows = pd.DataFrame(
            dict(zip(headings, (SHOP_DAYS, name, spend, impressions, clicks, conversions, value), strict=True))
        )
        parts.append(rows[rows["Day"] >= first])
    return pd.concat(parts).sort_values("Day", kind="stable")


def _source(file, name, headings):
    roles = ["", "_impressions", "_clicks", "_conversions", "_value"]
    columns = {name + role: heading for role, heading in zip(roles, headings[2:], strict=True)}
    return {"file": str(file), "date": "Day", "campaign": headings[1], "columns": columns}


def _channel(name):
    counts = {role: f"{name}_{role}" for role in ("impressions", "clicks", "conversions")}
    return {"spend": name, **counts, "reported": f"{name}_value"}


def young_shop(folder, last="2026-09-30", seed=0):
    """A shop with daily exports from December 2025. Spend and demand grow together, so no channel is clear.

    Each 1 of spend truly adds 1.5 in sales. A `last` day inside a quarter gives the data for a progress report.
    """
    rng = np.random.default_rng(seed)
    google = _export(rng, GOOGLE, GOOGLE_HEADINGS)
    meta = _export(rng, META, META_HEADINGS)
    spend = google.groupby("Day")["Cost"].sum() + meta.groupby("Day")["Amount spent (USD)"].sum()
    demand = 420 * 6 ** np.linspace(0, 1.3, len(SHOP_DAYS)) * np.where(SHOP_DAYS.day_of_week >= 5, 1.15, 1)
    orders = rng.poisson((demand * rng.lognormal(0, 0.12, len(demand)) + 1.5 * spend.to_numpy()) / BASKET)
    net = (orders * BASKET * rng.lognormal(0, 0.06, len(orders))).round(2)
    sales = pd.DataFrame(
        {"Day": SHOP_DAYS, "Net sales": net, "Orders": orders, "New customers": rng.binomial(orders, 0.6)}
    )
    for name, rows in (("google", google), ("meta", meta), ("sales", sales)):
        rows[rows["Day"] <= last].to_csv(folder / f"{name}.csv", index=False)
    targets = {
        "Month": pd.date_range("2026-07-01", periods=6, freq="MS"),
        "Sales target": [65_000, 75_000, 85_000, 105_000, 120_000, 145_000],
        "Spend": [11_000, 12_000, 13_000, 16_000, 17_000, 18_000],
    }
    pd.DataFrame(targets).to_csv(folder / "targets.csv", index=False)
    counts = {"revenue": "Net sales", "orders": "Orders", "new_customers": "New customers"}
    return {
        "title": "Marketing brief for a young shop (simulated data)",
        "data": [
            {"file": str(folder / "sales.csv"), "date": "Day", "columns": counts},
            _source(folder / "google.csv", "google", GOOGLE_HEADINGS),
            _source(folder / "meta.csv", "meta", META_HEADINGS),
        ],
        "outcome": {"column": "revenue", "unit": "money"},
        "channels": {"Google": _channel("google"), "Meta": _channel("meta")},
        "measures": {"New customers": "new_customers", "Orders": "orders"},
        "currency": "USD",
        "margin": "45%",
        "approved_budget": {
            "file": str(folder / "targets.csv"),
            "date": "Month",
            "outcome": "Sales target",
            "spend": "Spend",
        },
        "sign_off": {"prepared_by": "Marketing analytics", "approved_by": "Finance", "date": "2026-10-09"},
    }


def lead_business(folder, seed=0):
    """A firm with one channel, whose outcome is the platform's own count of leads.

    Over the last year it cut its spend and clicks grew dearer, so leads fell and each one cost more.
    """
    rng = np.random.default_rng(seed)
    days = pd.date_range("2024-10-01", "2026-09-30")
    last_year = np.clip((days - pd.Timestamp("2025-10-01")).days / 320, 0, 1)
    by_week = rng.lognormal(0, 0.15, len(days) // 7 + 1).repeat(7)[: len(days)]
    parts = []
    for name, daily, conversion_rate in (
        ("Emergency repairs", 190, 0.09),
        ("New boilers", 130, 0.04),
        ("Brand", 25, 0.2),
    ):
        spend = (daily * (1 - 0.3 * last_year) * by_week * rng.lognormal(0, 0.1, len(days))).to_numpy().round(2)
        impressions = rng.poisson(1000 * spend / (160 * (1 + 0.22 * last_year)))
        clicks = rng.binomial(impressions, 0.05)
        leads = rng.binomial(clicks, conversion_rate * (1 - 0.07 * last_year))
        parts.append(
            pd.DataFrame(dict(zip(GOOGLE_HEADINGS, (days, name, spend, impressions, clicks, leads), strict=False)))
        )
    pd.concat(parts).sort_values("Day", kind="stable").to_csv(folder / "google.csv", index=False)
    columns = {"search": "Cost", "search_impressions": "Impr.", "search_clicks": "Clicks", "leads": "Conversions"}
    channel = {
        "spend": "search",
        "impressions": "search_impressions",
        "clicks": "search_clicks",
        "conversions": "leads",
    }
    return {
        "title": "Marketing brief for a heating firm (simulated data)",
        "data": [{"file": str(folder / "google.csv"), "date": "Day", "campaign": "Campaign", "columns": columns}],
        "outcome": {"column": "leads", "unit": "leads"},
        "channels": {"Google Ads": channel},
        "currency": "GBP",
        "locale": "en_GB",
        "margin": 90,
    }
