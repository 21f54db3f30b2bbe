"""Starting from a database's tables, reading them again, and keeping its address off every page."""

import re
import shutil
from pathlib import Path

from playwright.sync_api import expect

import reportgen
from databases import Warehouse, business, on_the_server
from helpers import run

REPORT = "ad_reporting__campaign_report"
SCREENS = ("data", "business", "brief", "plan", "experiments", "history", "editor", "columns?source=0")


def ready(page):
    expect(page.get_by_role("heading", name="are ready")).to_be_visible()


def list_tables(page, label, typed):
    page.locator("#database").evaluate("details => details.open = true")
    page.get_by_label(label).fill(typed)
    page.get_by_role("button", name="List its tables").click()


def download_pdf(page, app):
    page.goto(app.address + "brief")
    with page.expect_download() as download:
        page.get_by_role("button", name="PDF").click()
    return Path(download.value.path()).read_bytes()


def test_a_server_is_read_and_read_again_and_no_page_holds_its_address(app, page, look, postgres):
    warehouse = on_the_server(postgres)
    ads, sales = business()
    for name, rows in ((REPORT, ads), ("google_ads__campaign_report", ads[:4]), ("sales", sales)):
        warehouse.load(name, rows)
    private = re.compile("hunter2|analyst|books_\\d|" + re.escape(warehouse.address.partition("host=")[2]))
    answers = []
    page.on("requestfinished", lambda asked: answers.append(asked.url))

    def check(name):
        look(name)
        assert not private.search(page.content() + page.evaluate("JSON.stringify([localStorage, sessionStorage])"))

    page.goto(app.address)
    list_tables(page, "Its address", warehouse.address.replace("-secret", "-wrong"))
    expect(page.locator(".problem")).to_contain_text("refused the login")
    check("database-refused")
    list_tables(page, "environment variable", warehouse.address)
    expect(page.get_by_role("alert")).to_contain_text("An address goes in the other field")
    check("database-not-a-variable")
    list_tables(page, "Its address", warehouse.address)
    expect(page.get_by_role("checkbox", checked=True)).to_have_value(REPORT)
    check("database-tables")
    page.get_by_role("checkbox", name="sales").check()
    page.get_by_role("button", name="Read these tables").click()
    ready(page)
    check("database-read")
    expect(page.locator(".files tbody tr")).to_have_text(
        [re.compile(rf"{REPORT}\s+15\sMar\s2026 to 30\sSep\s2026\s+800"), re.compile(r"sales.*\s200\s", re.S)]
    )
    expect(page.locator(".ledger")).to_contain_text(f"{ads['spend'].sum():,.2f}")

    first = download_pdf(page, app)
    check("database-brief")
    warehouse.run("update sales set revenue = revenue + 100")
    assert download_pdf(page, app) == first
    page.get_by_role("button", name="Read the database again").click()
    page.goto(app.address + "data")
    expect(page.locator(".ledger")).to_contain_text(f"{sales['revenue'].sum() + 20_000:,.2f}")
    check("database-read-again")
    second = download_pdf(page, app)
    assert run("build", str(app.folder / "brief.yaml"), "--out", "built", "--format", "pdf").returncode == 0
    assert first != second == Path("built/brief.pdf").read_bytes()
    saved = {path.name: path.read_bytes() for path in app.folder.glob("output/brief/2026-Q3/*.parquet")}
    assert saved == {path.name: path.read_bytes() for path in Path("built").glob("*.parquet")} != {}

    page.goto(app.address + "editor")
    text, before = page.get_by_label("The text of brief.yaml"), app.config
    check("database-editor")
    text.fill(text.input_value() + f"title: [\n# {warehouse.address}&sslmode=disable\n")
    assert "hunter2" not in page.evaluate("JSON.stringify(localStorage)")
    page.get_by_role("button", name="Save the settings").click()
    expect(page.locator("#mistakes")).to_contain_text("Line")
    check("database-editor-refused")
    (app.folder / "brief.yaml").write_text(before + "# by hand\n")
    text.fill(text.input_value().replace("title: [", "title: Ours"))
    page.get_by_role("button", name="Save the settings").click()
    expect(page.get_by_role("heading", name="The version that is saved now")).to_be_visible()
    check("database-editor-conflict")
    page.get_by_role("button", name="Save the settings").click()
    expect(page.get_by_role("status")).to_contain_text("Saved")
    assert app.config == before + f"title: Ours\n# {warehouse.address}&sslmode=disable\n"

    warehouse.run("drop table sales")
    page.goto(app.address + "history")
    page.get_by_role("button", name="Check the PDF").last.click()  # the first one, which a later build replaced
    page.get_by_role("button", name="Also recompute it").click()
    expect(page.locator(".verdict")).to_contain_text("files")
    expect(page.locator("h2.passed")).to_be_visible()
    check("database-history")
    page.goto(app.address + "data")
    page.get_by_role("button", name="Read the database again").click()
    expect(page.locator(".problem")).to_contain_text("does not exist")
    check("database-failed")
    warehouse.load("sales", sales)
    page.get_by_role("button", name="Read the database again").click()
    ready(page)
    for config in (app.config, app.config.replace("database:", "file:"), app.config.replace("table:", "table: [")):
        (app.folder / "brief.yaml").write_text(config)
        for screen in SCREENS:
            page.goto(app.address + screen)
            page.locator("[data-busy]").first.wait_for(state="detached")
            expect(page.locator("main")).to_be_visible()
            assert not private.search(page.content()), screen
    assert not private.search(" ".join(answers))


def test_an_uploaded_database_is_added_to_files_watched_for_changes_and_dropped(app, page, look):
    ads, sales = business()
    warehouse = Warehouse("duckdb:///ads.duckdb")
    warehouse.load(REPORT, ads)
    shutil.move("ads.duckdb", "100% ads.db")
    sales.assign(radio_spend=ads["spend"][:200]).to_csv(app.folder / "sales.csv", index=False)
    reportgen.init([app.folder / "sales.csv"], app.folder / "brief.yaml")
    page.goto(app.address)
    ready(page)
    page.locator("[type=file]").set_input_files("100% ads.db")
    expect(page.get_by_role("checkbox", name=REPORT)).to_be_checked()
    look("database-add")
    page.get_by_role("button", name="Read these tables").click()
    expect(page.locator(".ledger")).to_contain_text(f"{ads['spend'].sum():,.2f}")
    assert page.get_by_role("button", name="Read the database again").count() == 0
    look("database-added")

    page.get_by_role("link", name=f"Columns of {REPORT}").click()
    expect(page.get_by_role("row", name="clicks")).to_contain_text("A figure that those channels report")
    assert page.get_by_role("columnheader", name="Total").count() == 0
    look("database-columns")
    page.get_by_label("What campaign_name is").select_option("unused")
    page.get_by_role("button", name="Save the columns").click()
    ready(page)
    assert "campaign_name" not in app.config
    page.get_by_role("link", name=f"Columns of {REPORT}").click()
    page.get_by_label("Fee on top").fill("10%")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator(".ledger")).to_contain_text(f"+{ads['spend'].sum() / 10:,.2f}")

    Warehouse(f"duckdb:///{app.folder}/100%25 ads.db").run(f"update {REPORT} set spend = spend * 2")
    page.reload()
    expect(page.locator(".ledger")).to_contain_text(f"{2 * ads['spend'].sum():,.2f}")
    (app.folder / "100% ads.db").unlink()
    page.reload()
    page.get_by_role("button", name=f"Stop using: {REPORT}").click()
    page.get_by_role("dialog").get_by_role("button", name="Stop using").click()
    ready(page)
    assert ("database" in app.config, "Google" in app.config) == (False, False)
    assert page.get_by_text(f"{REPORT} is not used").count() == 0


def test_a_tables_campaigns_are_sorted_into_a_channel_that_bears_its_fee_too(app, page, look):
    ads, sales = business()
    warehouse = Warehouse(f"sqlite:///{app.folder}/ads.db")
    warehouse.load(REPORT, ads)
    warehouse.load("sales", sales)
    tables = [reportgen.DatabaseTable(warehouse.address, name) for name in (REPORT, "sales")]
    reportgen.init(tables, app.folder / "brief.yaml")
    page.goto(app.address)
    page.get_by_role("link", name=f"Campaigns of {REPORT}").click()
    page.get_by_label("Channel of Acme g brand").fill("Brand search")
    look("database-campaigns")
    page.get_by_role("button", name="Save the channels").click()
    page.get_by_role("link", name=f"Columns of {REPORT}").click()
    page.get_by_label("Fee on top").fill("10%")
    page.get_by_role("button", name="Save", exact=True).click()
    brand = ads["spend"][ads["campaign_name"] == "Acme g brand"].sum()
    expect(page.get_by_text(f"{1.1 * brand:,.2f} spent")).to_be_visible()
    expect(page.locator(".ledger tr", has_text=REPORT)).to_contain_text("Brand search")
    look("database-sorted")


def test_a_database_file_outside_the_folder_is_refused_however_it_is_named(start_app, page, monkeypatch):
    Warehouse("sqlite:///outside.db").load("sales", business()[1].assign(tv_spend=5.0))
    monkeypatch.setenv("BOOKS", "sqlite:///../outside.db")
    app = start_app(Path("project").absolute())
    (app.folder / "link.db").symlink_to(Path("outside.db").absolute())
    addresses = ["sqlite:///link.db", "sqlite+pysqlite:///file:%2E%2E/outside.db?uri=true"]
    page.goto(app.address)
    assert page.get_by_text("link.db").count() == 0
    for label, typed in [("environment variable", "BOOKS"), *(("Its address", each) for each in addresses)]:
        list_tables(page, label, typed)
        expect(page.locator(".problem")).to_contain_text("outside the project folder")
    for database in ("{env: BOOKS}", *(f'"{each}"' for each in addresses)):
        source = f"{{database: {database}, table: sales, date: day}}"
        (app.folder / "brief.yaml").write_text(f"data: [{source}]\noutcome: revenue\nchannels: [tv_spend]\n")
        for screen in ("data", "brief", "columns?source=0"):
            page.goto(app.address + screen)
            expect(page.locator(".problem").first).to_contain_text("outside the project folder")
