"""The editor's text has no address in it, and is saved as it was."""

import pytest

from reportgen import ConfigError
from reportgen.app.masking import AddressMask


@pytest.mark.parametrize(
    "text",
    [
        "data:\n  - database: postgresql://secret:secret@secret/secret\n    table: shown\n",
        "data: [{database: 'postgresql://a:it''s secret@secret/b', table: shown}, {database: \"x://secret\"}]",
        "data: [{database: postgresql://a:b,secret@secret:5432/b, table: shown}]",
        "data:\r\n  - database: postgresql://a:b #secret@secret/b\r\n    table: shown\r\n",
        "data:\n  - database: >-\n      host=secret\n      user=secret\n    table: shown\n",
        'data:\n  - database: &ours "snowflake://a:b@c\\\n      secret"\n    table: shown\n  - database: *ours\n',
        "data:\n  - database: https://secret.example\n    table: shown\n",
        "data:\n  - database: duckdb:///md:books?motherduck_token=secret\n    table: shown\n",
        "shown: @\ndata:\n  - database: postgresql://a:secret secret@secret/b\n  - database: a:secret@secret.example\n",
        "# é was postgresql://a:secret@secret/b\nquery: select * from dblink('password=secret', shown)",
    ],
)
def test_an_address_is_hidden_in_any_spelling_and_comes_back_whole(text):
    mask = AddressMask()
    shown = mask.hide(text)
    assert ("secret" in shown, "shown" in shown, shown.count("\n")) == (False, True, text.count("\n"))
    assert mask.restore(shown) == mask.restore(mask.hide(shown)) == text


def test_files_variables_and_links_stay_as_they_are():
    text = "a: [{database: 'sqlite:///my ads.db'}, {database: {env: URL}}]\nb: Ask jo@example.com, or https://example.com/@jo/1"
    assert AddressMask().hide(text) == text


def test_a_stand_in_for_nothing_is_not_saved():
    with pytest.raises(ConfigError) as caught:
        AddressMask().restore("a: 1\ndatabase: (hidden address 1)")
    assert [(each.code, each.place.line) for each in caught.value.problems] == [("unknown_stand_in", 2)]
