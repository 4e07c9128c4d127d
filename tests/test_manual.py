import re
from pathlib import Path

import pytest

from scanmend.app.cli import main
from scanmend.core import read, write
from scanmend.core.bench.sites import scan_of
from scanmend.core.simulate.facades import simulate_facade

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("*weights/*.md")]
PAGES += ROOT.glob("resources/weights/*.md")


def run_examples(page):
    names = {}
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    for example in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(example, names)
    return names


@pytest.fixture
def street(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    facade = simulate_facade(14, 0.07, (14, 9), hidden_share=0.25)
    write("street.laz", scan_of(facade.measured))
    write("complete.laz", scan_of(facade.truth))
    return read("street.laz")


def test_the_python_page(street):
    names = run_examples("python.md")
    assert read("repaired.laz").synthetic.sum() == len(names["result"].added) > 1000
    assert len(read("sure.ply")) == len(names["sure"])


def test_the_comparing_page(street):
    assert [row.error for row in run_examples("comparing.md")["rows"] if row.error] == []


def test_the_deliverables_page(street):
    assert main(["ortho", "complete.laz", "-o", "wall.png", "--pixel", "0.025"]) == 0
    point = run_examples("deliverables.md")["point"]
    assert abs(read("complete.laz").xyz - point).sum(1).min() < 0.2


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
