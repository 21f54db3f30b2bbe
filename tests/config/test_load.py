import pytest

from helpers import write
from reportgen import ConfigError
from reportgen.config.load import load_settings

LEAST = "data: d.csv\noutcome: sales\nchannels: [tv, radio]\n"


def load(text):
    return load_settings(write("brief.yaml", text)).config


def problems(text):
    with pytest.raises(ConfigError) as caught:
        load(text)
    return str(caught.value).splitlines()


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
    assert problems(broken) == [
        "brief.yaml, line 4: 'curency' is not a setting. Did you mean 'currency'?",
        "brief.yaml, line 5: A margin of 40 is more than the revenue itself. 40% was probably meant: add the % sign.",
        "brief.yaml, line 6: `budgets` is '000'. Inside [ ] a comma starts a new value: write amounts without "
        "thousands commas.",
        "brief.yaml, line 7: `grain` is 'fortnight'. The choices are 'day', 'week', 'month'.",
        "brief.yaml, line 8: `from` is '2026-13-45'. Write a real date as YYYY-MM-DD, such as 2026-03-17.",
        "brief.yaml, line 9: 'radoi' is not one of the channels. Did you mean 'radio'?",
        "brief.yaml, line 11: `total` is '100.000'. That could be thousands or decimals: write 100000, or 100.0000 "
        "for decimals.",
        "brief.yaml, line 12: 'max_chnage' is not a setting. Did you mean 'max_change'?",
        "brief.yaml, line 14: `colour` has no value. Give one. A value that starts with # needs quotes round it.",
    ]


@pytest.mark.parametrize(
    ("extra", "expected"),
    [
        ("outcome: revenue\n", "also set on line 2"),
        ("period: 2026-Q3\n", "needs dated data"),
        ("date: d\nperiod: Q3\n", "Write 2026-Q3"),
        ("controls: [TV]\n", "already used under channels"),
        ("by: region\nplan: {total: 5}\n", "under `groups`"),
        ("plan: {max_change: 30}\n", "30% was probably meant"),
        ("plan: {max_change: 1.2.3}\n", "Write a plain number"),
        ("plan: {limits: {tv: {min: 9, max: 5}}}\n", "swap them"),
        ("plan: {total: .nan}\n", "Write a plain number"),
        ("currency: euros\n", "three-letter"),
        ("locale: german\n", "de_DE"),
        ("brand: {logo: gone.png}\n", "no file 'gone.png'"),
        ("title: [a\n", "not valid YAML"),
        ("7: x\n", "not a setting"),
    ],
)
def test_a_mistake_is_named(extra, expected):
    (problem,) = problems(LEAST + extra)
    assert expected in problem


def test_names_that_yaml_would_guess_at_stay_as_typed():
    config = load("data: d.csv\noutcome: 2026\nchannels: [NO, on, 010, 1e5]\n")
    assert [config.outcome.column, *config.channels] == ["2026", "NO", "on", "010", "1e5"]


@pytest.mark.parametrize("typed", ["1200000", "1,200,000", "1.200.000", "1 200 000", "$1,200,000.00", "1.2e6"])
def test_an_amount_may_be_typed_the_usual_ways(typed):
    assert load(f"{LEAST}plan:\n\ttotal:\xa0{typed}\n").plan.total == 1_200_000


def test_an_alias_bomb_deep_nesting_and_a_huge_file_are_refused():
    bomb = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))
    assert "aliases" in problems(bomb)[0]
    assert "nested" in problems("a: " + "[" * 5000 + "]" * 5000)[0]
    assert "nested" in problems("a: &a [*a]")[0]
    assert "bytes" in problems("#" * 600_000)[0]


def test_a_group_gets_its_own_amounts_and_none_of_the_others():
    text = LEAST + "by: r\nplan: {max_change: 10%}\ngroups: {N: {plan: {total: 5}}, S: {ledger: {outcome: 7}}}\n"
    north = load_settings(write("brief.yaml", text)).for_group("N").config
    assert (north.plan.total, north.plan.max_change, north.ledger, north.groups) == (5, 0.1, None, {})


@pytest.mark.parametrize("unit", ["USD", "eur", "dollars", "Revenue", "€", "US dollars"])
def test_a_currency_as_the_unit_means_money(unit):
    config = f"data: d.csv\noutcome: {{column: sales, unit: {unit}}}\nchannels: [tv]\n"
    assert load(config + "margin: 40%\n").outcome.is_money
    assert "40% was probably meant" in problems(config + "margin: 40\n")[0]


def test_a_margin_must_suit_what_the_outcome_counts():
    assert "has no `unit`" in problems(LEAST + "margin: 40\n")[0]
    assert "'Orders' looks like a count" in problems(LEAST.replace("sales", "Orders") + "margin: 40%\n")[0]
    assert load(LEAST.replace("sales", "{column: Orders, unit: orders}") + "margin: 40\n").margin == 40


@pytest.mark.parametrize("path", [r"C:\Users\ann\sales.csv", r"D:\new\table.csv"])
def test_the_advice_for_a_windows_path_works(path):
    assert "single quotes" in problems(LEAST.replace("d.csv", f'"{path}"'))[0]
    assert load(LEAST.replace("d.csv", f"'{path}'")).data == path


@pytest.mark.parametrize(
    ("extra", "expected"),
    [
        ("fee: 12\n", "12% was probably meant"),
        ("scale: 0\n", "such as 1000 or -1"),
        ("rates: {USD: 1.5}\n", "Add `currency:`"),
        ("currency: EUR\nrates: {USD: '1,523'}\n", "thousands or decimals"),
        ("currency: EUR\ndate: d\nrates: {USD: {July: 1.5}}\n", "YYYY-MM"),
        ("until: end\n", "needs dated data"),
        ("date: d\npivot: {names: n}\n", "needs `names` and `values`"),
        ("absent: skip\ndate: d\n", "'zero', 'unknown'"),
    ],
)
def test_a_mistake_in_how_to_read_is_named(extra, expected):
    (problem,) = problems(LEAST + extra)
    assert expected in problem


def test_a_fee_beside_a_list_of_sources_must_say_whose_it_is():
    assert "Move it into the source" in problems(LEAST.replace("d.csv", "[{file: a.csv, date: d}]") + "fee: 5%\n")[0]
