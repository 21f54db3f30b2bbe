import pytest

from databases import Warehouse, on_the_server


@pytest.fixture(params=["sqlite", "duckdb", "postgresql"])
def warehouse(request):
    """An empty database of each kind."""
    if request.param != "postgresql":
        return Warehouse(f"{request.param}:///books.db")
    return on_the_server(request.getfixturevalue("postgres"))
