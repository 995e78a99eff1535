"""The manual's examples run, and print what it says they do."""

import importlib
import re
import shlex
import shutil

import pytest

import cardsim
from cardsim._strategies.lookup import BUILT_IN
from tests.design.decks import renamed
from tests.support import EXAMPLES, NAMES_ONLY, ROOT, cli, python, run_as_cell

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
SLOW_PAGES = {
    *("analysis", "balancing", "designers", "explaining", "integrations"),
    *("researchers", "scale", "strategies", "tournaments", "training", "uk"),
}


def marked(page):
    marks = [pytest.mark.integration] if page.stem in SLOW_PAGES else []
    return pytest.param(page, id=page.name, marks=marks)


def save_the_decks_named_on(page):
    if page.stem in ("balancing", "printing", "designers"):
        deck = renamed(cardsim.sample_deck(), ["Dragon"])
        cardsim.save_deck(deck, "my-cards.xlsx")
        cardsim.save_deck(deck.with_values({"Dragon": {"speed": 11}}), "edited.xlsx")
        shutil.copy(NAMES_ONLY, "names.csv")
    if page.stem == "uk":
        cards = [cardsim.Card("Дракон", "Вогонь", [10, 8]), cardsim.Card("Гоблін", "Земля", [2, 6])]
        cards += cardsim.random_deck(28, attributes=2).cards
        cardsim.save_deck(cardsim.Deck(cards, ["Сила", "Магія"]), "колода.xlsx")


@pytest.mark.parametrize("page", [marked(page) for page in PAGES])
def test_examples_run(page, folder, monkeypatch):
    # The designer's tools would otherwise play millions of games.
    monkeypatch.setattr("cardsim._design.tables._PATIENCE", 0.004)
    save_the_decks_named_on(page)
    shutil.copytree(EXAMPLES, folder / "strategies")
    namespace = {"__name__": "__main__"}
    for language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            run_as_cell(text, namespace)
        elif language == "console":
            command, shown = text.split("\n", 1)
            assert cli(*shlex.split(command)[2:]).out == shown
        elif language == "sh":
            for command in re.findall(r"^cardsim (.*)", text, re.MULTILINE):
                assert cli(*shlex.split(command)).code == 0, command


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]


def test_the_ladder_lists_every_built_in_strategy():
    page = (ROOT / "docs" / "strategies.md").read_text("utf-8").partition("## The ladder")[2]
    assert set(BUILT_IN) <= set(re.findall(r"^\| `(\w+)`", page, re.MULTILINE))


def test_the_architecture_page_names_only_files_that_exist():
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    paths = [path.as_posix() for top in ("cardsim", "tests") for path in (ROOT / top).rglob("*")]
    paths += ["/cardsim", "/tests"]
    for cited in re.findall(r"`([\w/]+(?:\.pyi?|/))`", page):
        ending = "/" + cited.rstrip("/")
        assert any(path.endswith(ending) for path in paths), cited


@pytest.mark.integration
def test_the_site_builds_needs_no_network_and_describes_every_public_name(tmp_path):
    built = python("-m", "sphinx", "-W", "-q", "-c", ROOT / "docs", ROOT, tmp_path)
    assert (built.code, built.err) == (0, "")
    for page in tmp_path.rglob("*.html"):
        assert not re.search(r'<(script|link|img)[^>]*="(https?:)?//', page.read_text("utf-8"))
    reference = (tmp_path / "docs" / "api.html").read_text("utf-8")
    modules = [cardsim, cardsim.plots, cardsim.envs, importlib.import_module("cardsim.openspiel")]
    names = {f"{module.__name__}.{name}" for module in modules for name in module.__all__}
    entries = dict(re.findall(r'<dt [^>]*id="(cardsim[\w.]*)">.*?<dd>(.{5})', reference, re.DOTALL))
    assert names - entries.keys() == {"cardsim.envs.OBSERVATION_VERSION"} & names
    empty = [name for name, start in entries.items() if start == "</dd>"]
    assert [
        name for name in empty if re.search(rf'id="{name}">[^\n]*\n[^\n]*sig-paren', reference)
    ] == []
