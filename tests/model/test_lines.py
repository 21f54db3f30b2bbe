import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

import reportgen
from helpers import ROOT, D, build, codes, findings


def test_five_points_worked_by_hand():
    line = build(D, budgets=[3])["alone"]["spend"]
    assert [line[key] for key in ("intercept", "slope", "r2", "mse")] == approx([12.2, 0.6, 0.6, 0.48])
    assert (line["split"][0]["base"], line["split"][0]["incremental"]) == approx((12.2, 1.8))
    margin = 3.182446 * (0.8 / 10) ** 0.5  # t with 3 degrees of freedom, times the standard error
    assert line["slope_interval"] == approx([0.6 - margin, 0.6 + margin], abs=1e-6)


def test_separate_lines_double_count():
    brief = build("tv,radio,sales\n1,1,13\n2,3,17\n3,2,18\n4,4,22\n", channels=["tv", "radio"])
    assert brief["together"]["intercept"] == approx(10)
    assert brief["together"]["slopes"] == approx({"tv": 2, "radio": 1})
    assert brief["credit"] == approx({"alone": 54, "together": 30, "double_counted": 24})


@pytest.mark.parametrize("level", [10, 0])
def test_a_flat_channel_gets_no_slope_and_changes_nothing(level):
    table = pd.DataFrame({"spend": [1, 2, 3, 4, 5], "flat": level, "sales": [12, 14, 15, 14, 15]})
    brief, without = build(table, channels=["spend", "flat"]), build(D)
    assert findings(brief, "no_variation")[0]["channel"] == "flat"
    assert brief["alone"] == without["alone"] | {"flat": None}
    assert brief["channels"]["spend"]["return"] == approx(0.6)
    flat = brief["channels"]["flat"]
    assert (flat["return"], flat["evidence"], flat["action"], flat["spend"]) == (None, "none", "hold", 5 * level)
    assert brief["plan"]["total"] == 15 + 5 * level


def test_a_line_that_starts_below_zero_has_no_share():
    brief = build("spend,sales\n10,5\n20,26\n30,44\n40,66\n")
    assert findings(brief, "negative_base")
    assert brief["period"]["base_share"] is None
    assert all(step["base_share"] is None for step in brief["alone"]["spend"]["split"])


def test_data_that_no_line_fits_is_refused():
    assert codes("spend,sales\n1,2\n2,3\n") == ["too_few_rows"]
    assert codes("spend,sales\n1,2\n2,2\n4,2\n") == ["constant_outcome"]
    assert codes("spend,sales\n-1,2\n-2,3\n-4,9\n") == ["mostly_negative_spend"]


def test_advertising_matches_the_textbook(public_data):
    brief = reportgen.build(ROOT / "configs" / "advertising.yaml", public_data / "advertising_islr.csv").to_dict()
    lines = {
        "TV": (7032.6, 0.047537, 0.6119),
        "Radio": (9311.6, 0.20250, 0.3320),
        "Newspaper": (12351.4, 0.05469, 0.0521),
    }
    for label, (intercept, slope, r2) in lines.items():
        line = brief["alone"][label]
        assert (line["intercept"], line["slope"], line["r2"]) == (
            approx(intercept, abs=0.05),
            approx(slope, abs=5e-6),
            approx(r2, abs=5e-5),
        )
    tv, joint = brief["alone"]["TV"], brief["together"]
    assert (tv["sse"], tv["flat_sse"], tv["mse"]) == approx((2102.5e6, 5417.1e6, 10.5127e6), rel=2e-5)
    assert next(step for step in tv["split"] if step["budget"] == 100_000)["base_share"] == approx(0.60, abs=0.005)
    assert (joint["intercept"], joint["r2"]) == approx((2938.9, 0.8972), rel=2e-5)
    assert joint["slopes"] == approx({"TV": 0.045765, "Radio": 0.188530, "Newspaper": -0.001037}, abs=5e-7)

    assert [brief["channels"][label]["action"] for label in ("Radio", "Newspaper")] == ["raise", "cut"]
    assert brief["channels"]["Newspaper"]["return_interval"][1] > 0.003  # the joint line's standard error is 0.006
    assert [finding["channel"] for finding in findings(brief, "bend")] == ["TV"]
    assert brief["channels"]["TV"]["bend"]["p"] == approx(2e-10, rel=0.25)
    assert findings(brief, "synergy")[0]["values"] == {"first": "TV", "second": "Radio"}


def test_the_advertising_variant(public_data):
    labels = ["TV", "Radio", "Newspaper"]
    alone = build(data=public_data / "advertising_variant.csv", channels=labels, budgets=[250])["alone"]
    tv = alone["TV"]
    assert (tv["correlation"], tv["intercept"], tv["slope"]) == approx((0.9012079, 6974.82, 55.4648), rel=1e-6)
    assert tv["split"][0]["base"] + tv["split"][0]["incremental"] == approx(20841.0, abs=0.05)
    assert [alone[label]["mse"] for label in labels] == approx([5_217_744, 24_384_049, 27_086_773], abs=0.5)


@pytest.mark.parametrize(
    ("file", "intercept", "slopes", "r2"),
    [
        ("nist_norris.csv", -0.262323073774029, {"x": 1.00211681802045}, 0.999993745883712),
        (
            "nist_longley.csv",
            -3482258.63459582,
            {"x1": 15.0618722713733, "x2": -0.0358191792925910, "x3": -2.02022980381683}
            | {"x4": -1.03322686717359, "x5": -0.0511041056535807, "x6": 1829.15146461355},
            0.995479004577296,
        ),
    ],
)
def test_nist_certified_answers_to_nine_digits(public_data, file, intercept, slopes, r2):
    joint = build(data=public_data / file, outcome="y", channels=list(slopes))["together"]
    assert (joint["intercept"], joint["r2"]) == approx((intercept, r2), rel=1e-9)
    assert joint["slopes"] == approx(slopes, rel=1e-9)
