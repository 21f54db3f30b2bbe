import pytest

from helpers import write
from reportgen import ConfigError
from reportgen.config.load import load_settings
from reportgen.problems import Change

LEAST = "data: d.csv\noutcome: sales\nchannels: [tv, radio]\n"


def load(text):
    return load_settings(write("brief.yaml", text)).config


def problems(text):
    with pytest.raises(ConfigError) as caught:
        load(text)
    return caught.value.problems


def codes(text):
    return [problem.code for problem in problems(text)]


def test_every_mistake_is_reported_at_once_with_its_line_and_fix():
    broken = """\
data: d.csv
outcome: {column: sales, unit: money}
channels: [tv, radio]
curency: EUR
margin: 40
budgets: [100,000]
grain: fortnight
exclude: [{from: 2026-13-45, to: 2026-01-02}]
ledger: {spend: {radoi: 5}}
plan:
  total: 100.000
  max_chnage: 10%
brand:
  colour: #ff0000
"""
    found = problems(broken)
    assert [(problem.place.line, problem.place.key, problem.code) for problem in found] == [
        (4, ("curency",), "unknown_key"),
        (5, ("margin",), "margin_above_revenue"),
        (6, ("budgets", 1), "comma_in_list"),
        (7, ("grain",), "unknown_option"),
        (8, ("exclude", 0, "from"), "wrong_type"),
        (9, ("ledger", "spend", "radoi"), "unknown_channel"),
        (11, ("plan", "total"), "ambiguous_amount"),
        (12, ("plan", "max_chnage"), "unknown_key"),
        (14, ("brand", "colour"), "no_value"),
    ]
    assert [choice.edit for problem in found for choice in problem.choices] == [
        (Change("rename", ("curency",), "currency"),),
        (Change("set", ("margin",), "40%"),),
        (Change("rename", ("ledger", "spend", "radoi"), "radio"),),
        (Change("set", ("plan", "total"), "100000"),),
        (Change("set", ("plan", "total"), "100.0000"),),
        (Change("rename", ("plan", "max_chnage"), "max_change"),),
    ]


@pytest.mark.parametrize(
    ("extra", "code"),
    [
        ("outcome: revenue", "repeated_key"),
        ("period: 2026-Q3", "needs_dates"),
        ("controls: [TV]", "column_used_twice"),
        ("by: region\nplan: {total: 5}", "amount_for_every_group"),
        ("plan: {max_change: 30}", "percent_sign_missing"),
        ("plan: {max_change: 1.2.3}", "wrong_type"),
        ("plan: {total: .nan}", "wrong_type"),
        ("plan: {total: 0}", "out_of_bounds"),
        ("currency: euros", "unknown_currency"),
        ("locale: german", "unknown_locale"),
        ("brand: {logo: gone.png}", "path_not_found"),
        ("title: [a", "invalid_yaml"),
        ("7: x", "unknown_key"),
        ("fee: 12", "percent_sign_missing"),
        ("scale: 0", "out_of_bounds"),
        ("rates: {USD: 1.5}", "rates_without_currency"),
        ("currency: EUR\nrates: {USD: '1,523'}", "ambiguous_amount"),
        ("currency: EUR\ndate: d\nrates: {USD: {July: 1.5}}", "wrong_type"),
        ("until: end", "needs_dates"),
        ("date: d\npivot: {names: n}", "incomplete_pivot"),
        ("absent: skip\ndate: d", "unknown_option"),
    ],
)
def test_a_mistake_is_named(extra, code):
    assert codes(f"{LEAST}{extra}\n") == [code]


@pytest.mark.parametrize(
    ("extra", "key"),
    [("date: d\nperiod: Q3", ("period",)), ("plan: {limits: {tv: {min: 9, max: 5}}}", ("plan", "limits", "tv"))],
)
def test_a_mistake_in_a_section_is_placed_at_its_key(extra, key):
    assert [problem.place.key for problem in problems(f"{LEAST}{extra}\n")] == [key]


def test_names_that_yaml_would_guess_at_stay_as_typed():
    config = load("data: d.csv\noutcome: 2026\nchannels: [NO, on, 010, 1e5]\n")
    assert [config.outcome.column, *config.channels] == ["2026", "NO", "on", "010", "1e5"]


@pytest.mark.parametrize("typed", ["1200000", "1,200,000", "1.200.000", "1 200 000", "$1,200,000.00", "1.2e6"])
def test_an_amount_may_be_typed_the_usual_ways(typed):
    assert load(f"{LEAST}plan:\n\ttotal:\xa0{typed}\n").plan.total == 1_200_000


def test_an_alias_bomb_deep_nesting_and_a_huge_file_are_refused():
    bomb = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))
    assert codes(bomb) == codes("#" * 600_000) == ["config_too_large"]
    assert codes("a: " + "[" * 5000 + "]" * 5000) == codes("a: &a [*a]") == ["config_too_deep"]


def test_a_group_gets_its_own_amounts_and_none_of_the_others():
    text = LEAST + "by: r\nplan: {max_change: 10%}\ngroups: {N: {plan: {total: 5}}, S: {ledger: {outcome: 7}}}\n"
    north = load_settings(write("brief.yaml", text)).for_group("N").config
    assert (north.plan.total, north.plan.max_change, north.ledger, north.groups) == (5, 0.1, None, {})


@pytest.mark.parametrize("unit", ["USD", "eur", "dollars", "Revenue", "€", "US dollars"])
def test_a_currency_as_the_unit_means_money(unit):
    config = f"data: d.csv\noutcome: {{column: sales, unit: {unit}}}\nchannels: [tv]\n"
    assert load(config + "margin: 40%\n").outcome.is_money
    assert codes(config + "margin: 40\n") == ["margin_above_revenue"]


def test_a_margin_must_suit_what_the_outcome_counts():
    assert codes(LEAST + "margin: 40\n") == ["ambiguous_margin"]
    assert codes(LEAST.replace("sales", "Orders") + "margin: 40%\n") == ["margin_share_of_count"]
    assert load(LEAST.replace("sales", "{column: Orders, unit: orders}") + "margin: 40\n").margin == 40


@pytest.mark.parametrize("path", [r"C:\Users\ann\sales.csv", r"D:\new\table.csv"])
def test_the_advice_for_a_windows_path_works(path):
    assert codes(LEAST.replace("d.csv", f'"{path}"')) == ["backslash_in_quotes"]
    assert load(LEAST.replace("d.csv", f"'{path}'")).data == path


def test_a_fee_beside_a_list_of_sources_must_say_whose_it_is():
    assert codes(LEAST.replace("d.csv", "[{file: a.csv, date: d}]") + "fee: 5%\n") == ["key_outside_source"]
