"""A source can only read, its address stays private, and a failure is explained and loses nothing."""

import io
import traceback
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import reportgen
from databases import Warehouse, business, config_for
from helpers import codes, pdf_pages, problems, run, write
from reportgen.archive.attachments import attachments_of, open_pdf

ROWS = pd.DataFrame({"day": pd.date_range("2026-06-01", periods=28).date, "spend": 1.0, "sales": 2.0})
ENDLESS = "with recursive n(i) as (select 1 union all select i + 1 from n) select max(i) as day from n"


def source(warehouse, **keys):
    return {"data": [warehouse.source(date="day", **keys)]}


@pytest.mark.parametrize(
    "query",
    [
        "delete from t returning *",
        "select * from t; delete from t",
        "with gone as (delete from t returning *) select * from gone",
        "select * from t) as a; commit; delete from t; select * from (select * from t",
        "select $$'$$ as a, * from t) as a; commit; delete from t; select * from (select $$'$$",
        "select $$'$$ as a, * from t) as a; copy t to 'copy.csv'; select * from (select $$'$$",
        "select * into copied from t",
        "select day, spend, nextval('s') as sales from t",
        "select day, spend, wipe() as sales from t",
    ],
)
def test_no_query_can_write(warehouse, query):
    warehouse.load("t", ROWS)
    if warehouse.kind != "sqlite":
        warehouse.run("create sequence s")
    if warehouse.kind == "postgresql":
        warehouse.run("create function wipe() returns int as 'delete from t; select 1' language sql")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert set(codes(**source(warehouse, query=query))) <= {"query_not_a_select", "database_query_failed"}
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
    assert warehouse.run("select count(*) from t") == [(28,)]


def test_duckdb_reads_no_other_file_and_an_address_cannot_ask_for_more():
    Warehouse("duckdb:///books.db").load("t", ROWS)
    asking = Warehouse("duckdb:///books.db?enable_external_access=true")
    assert codes(**source(asking, query="select * from 't.csv'")) == ["database_query_failed"]


def everything_in(folder):
    for path in Path(folder).rglob("*.*"):
        yield path.read_bytes().decode("latin-1")
        if path.suffix in (".xlsx", ".pptx"):
            with zipfile.ZipFile(path) as archive:
                yield from (archive.read(name).decode("latin-1") for name in archive.namelist())
        elif path.suffix == ".pdf":
            with open_pdf(path) as pdf:
                yield from (content.decode() for content in attachments_of(pdf).values())
            yield from pdf_pages(path)
        elif path.suffix == ".parquet":
            yield pd.read_parquet(io.BytesIO(path.read_bytes())).to_csv()


def test_the_saved_rows_verify_after_the_warehouse_has_changed_and_nothing_private_is_saved(warehouse):
    (ads, sales), (others, _) = business(), business(seed=1, account="Rival")
    warehouse.load("ads", pd.concat([ads, others.assign(spend=7654.25)]))
    warehouse.load("sales", sales)
    config = config_for(warehouse, attach_data=True)
    config["data"][0]["where"] = {"account_name": "acme"}
    first = reportgen.build(config).save("out", "html,pdf,xlsx,json,pptx")
    saved = sorted(path for path in first if path.suffix == ".parquet")
    assert [path.name for path in saved] == ["database-1.parquet", "database-2.parquet"]
    text = " ".join(everything_in("out"))
    private = ("hunter2", "analyst:", "books.db", "books_", "postgresql:", "select *", "Rival", "7654.25", "30617")
    assert [word for word in private if word in text] == []

    reportgen.build(config).save("out", "json")
    assert not Path("out/earlier").exists()
    warehouse.run("update sales set revenue = revenue + 1")
    reportgen.build(config).save("out", "json")
    (earlier,) = Path("out/earlier").iterdir()
    warehouse.run("drop table sales")
    verdict = reportgen.verify(earlier / "brief.pdf", earlier)
    assert (verdict.passed, "figures_recompute" in [each.code for each in verdict.checked]) == (True, True)
    assert reportgen.verify(earlier / "brief.pdf").passed
    assert not reportgen.verify(earlier / "brief.pdf", saved).passed


def test_each_group_keeps_only_its_own_rows_and_verifies():
    warehouse = Warehouse("sqlite:///books.db")
    (ads, sales), (others, other_sales) = business(), business(170, seed=1, account="Rival")
    warehouse.load("ads", pd.concat([ads, others[others["platform"] == "google_ads"]]))
    warehouse.load("sales", pd.concat([sales, other_sales]))
    for group, report in reportgen.build_all(config_for(warehouse, by="account_name"), jobs=1).items():
        saved = report.save(group, "pdf")
        assert reportgen.verify(saved[0], saved[1:]).passed
        assert ("Rival" if group == "Acme" else "Acme") not in " ".join(everything_in(group))


def test_verify_opens_no_database_even_if_the_pdf_names_one(monkeypatch):
    warehouse = Warehouse("sqlite:///books.db")
    for name, rows in zip(("ads", "sales"), business(), strict=True):
        warehouse.load(name, rows)
    monkeypatch.setattr("reportgen.figures.settings_used.WITHHELD", warehouse.address)
    pdf, *saved = reportgen.build(config_for(warehouse)).save("out", "pdf")
    monkeypatch.setattr("sqlalchemy.create_engine", lambda *_, **__: pytest.fail("a database was opened"))
    assert reportgen.verify(pdf, saved).passed
    assert not reportgen.verify(pdf, saved[:1]).passed
    assert not reportgen.verify(pdf, ["ads.csv", "sales.csv"]).passed


def test_a_timeout_stops_the_query(warehouse):
    warehouse.load("t", ROWS)
    assert codes(**source(warehouse, query=ENDLESS, timeout=0.5)) == ["database_timeout"]
    if warehouse.kind == "postgresql":
        assert warehouse.run("select count(*) from pg_stat_activity where state = 'active'") == [(1,)]


def test_a_missing_table_and_an_empty_result_are_explained(warehouse):
    warehouse.load("t", ROWS)
    assert codes(**source(warehouse, query="select * from t where spend < 0")) == ["database_empty"]
    (problem,) = problems(**source(warehouse, table="nothing_here"))
    assert (problem.code, "nothing_here" in problem.message) == ("database_query_failed", True)


def test_a_dropped_connection_leaves_the_last_brief_as_it_was(postgres):
    warehouse = Warehouse(postgres.format(name="postgres"))
    query = "select current_date as day, 1 as spend, pg_terminate_backend(pg_backend_pid())::int as sales"
    write("brief.yaml", {"outcome": "sales", "channels": ["spend"]} | source(warehouse, query=query))
    write("out/brief.json", "the last brief")
    done = run("build", "brief.yaml", "--out", "out")
    assert (done.returncode, "connection to the database was lost" in done.stderr) == (2, True)
    assert [path.read_text() for path in Path("out").iterdir()] == ["the last brief"]


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (("hunter2-secret", "hunter2-wrong"), "database_unreachable"),
        (("{name}", "books_absent"), "database_unreachable"),
        (("host=", "port=54321&host="), "database_unreachable"),
        (("postgresql:", "snowflake:"), "database_driver_missing"),
        (("postgresql:", "postgresql+pg8000:"), "database_driver_missing"),
        (("://", " "), "database_address_invalid"),
        (("postgresql://", "sqlite:///"), "database_file_missing"),
    ],
)
def test_no_failure_to_connect_repeats_the_address(postgres, change, code):
    address = postgres.replace(*change).format(name="postgres")
    with pytest.raises(reportgen.DataError) as caught:
        reportgen.check({"outcome": "sales", "channels": ["spend"]} | source(Warehouse(address), table="t"))
    assert [problem.code for problem in caught.value.problems] == [code]
    told = repr(caught.value.problems) + "".join(traceback.format_exception(caught.value))
    assert [part for part in ("hunter2", "analyst", "books_", "54321", postgres[-12:]) if part in told] == []


@pytest.mark.parametrize(
    "data",
    [
        "ADDRESS",
        "[{file: ADDRESS, date: day}]",
        "[ADDRESS]",
        "[{database: [ADDRESS], table: t, date: day}]",
        "[{database: {env: ADDRESS}, table: t, date: day}]",
        "[{database: {url: ADDRESS}, table: t, date: day}]",
        "[{database:ADDRESS, table: t, date: day}]",
        "[{database: 'ADDRESS, table: t, date: day}]",
        "[{databse: ADDRESS, table: t, date: day}]",
    ],
)
def test_no_mistake_in_the_config_repeats_the_address(data):
    data = data.replace("ADDRESS", "postgresql://analyst:hunter2@books.invalid/ads")
    with pytest.raises(reportgen.ConfigError) as caught:
        reportgen.check(write("brief.yaml", f"outcome: sales\nchannels: [spend]\ndata: {data}\n"))
    told = f"{caught.value} {caught.value.problems!r}"
    assert [part for part in ("hunter2", "analyst", "books.invalid") if part in told] == []


def test_the_address_may_come_from_the_environment_and_its_path_is_relative_to_the_config(monkeypatch):
    Path("team").mkdir()
    Warehouse("sqlite:///team/books.db").load("t", ROWS)
    data = [{"database": {"env": "BOOKS"}, "table": "main.t", "date": "day"}]
    config = write("team/brief.yaml", {"data": data, "outcome": "sales", "channels": ["spend"]})
    assert codes(data=data) == ["database_variable_unset"]
    monkeypatch.setenv("BOOKS", "sqlite:///books.db")
    assert reportgen.check(config).tables[None].money == {"sales": 56, "spend": 28}
