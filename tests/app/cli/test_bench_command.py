import json

import pytest

from scanmend.app.cli import main
from scanmend.core.bench import Table


@pytest.fixture
def suite(monkeypatch):
    tables = [Table("T", ("Name", "Value"), [("a|b", 0.01234), ("c", 56.78), ("d", None)], "Note.")]
    monkeypatch.setattr("scanmend.core.bench.facades.run", lambda settings, progress: tables)


def test_tables_replace_only_their_own_part_of_a_page(suite, tmp_path):
    page = tmp_path / "page.md"
    other = "<!-- bench speed -->\nkept\n<!-- end -->\n"
    page.write_text(f"{other}<!-- bench facades -->\nold\n<!-- end -->\nafter\n")
    assert main(["bench", "facades", "--page", str(page)]) == 0
    assert page.read_text("utf-8") == (
        f"{other}<!-- bench facades -->\n\n### T\n\n| Name | Value |\n| --- | ---: |\n"
        "| a\\|b | 0.0123 |\n| c | 56.8 |\n| d | – |\n\nNote.\n\n<!-- end -->\nafter\n"
    )


def test_a_page_with_no_place_for_the_tables_is_left_alone(suite, tmp_path, capsys):
    page = tmp_path / "page.md"
    page.write_text("mine")
    assert main(["bench", "facades", "--page", str(page)]) == 1
    assert "no place for the tables" in capsys.readouterr().err
    assert page.read_text() == "mine"


def test_json_keeps_every_digit(suite, capsys):
    assert main(["bench", "facades", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["tables"][0]["rows"][0] == ["a|b", 0.01234]


def test_a_small_run_is_never_put_in_a_page(suite, tmp_path):
    page, text = tmp_path / "page.md", "<!-- bench facades -->\nreal\n<!-- end -->\n"
    page.write_text(text)
    assert main(["bench", "facades", "--small", "--page", str(page)]) == 1
    assert page.read_text() == text
