"""Every plot, in a narrow column, in the user's style and in either language."""

import functools
import io
import itertools
import re

import matplotlib.pyplot as plt
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.text import Text

import cardsim
from cardsim import plots
from cardsim._analysis.plots import style
from tests.analysis.test_plots import CHARTS, named
from tests.design.decks import renamed
from tests.support import cli

NAMES = ["Обережний накопичувач найсильніших карток", "ідеї/мої.пу:Моя:ризик=2", r"$\ой$ <б> =1+1"]
TRANSLATED = [*CHARTS, "card_effects", "sweep", "winning_chances"]
ALWAYS_ENGLISH = ["win_matrix", "ratings", "learning_curve"]
COLUMN = (3.4, 2.6)


def quick_only(names, *quick):
    """The others are left to the integration run."""
    return [
        pytest.param(name, marks=() if name in quick else pytest.mark.integration) for name in names
    ]


@functools.cache
def result_for(name):
    sample = cardsim.sample_deck()
    names = [*NAMES, *(f"Змій {number}" for number in range(len(sample) - len(NAMES)))]
    deck = cardsim.Deck(renamed(sample, names).cards, [*NAMES, "а", "б", "в"])
    asked = {"deck": deck, "lang": "uk"}
    if name == "run":
        rules = cardsim.Rules(mode="full", max_rounds=200)
        return cardsim.simulate(map(named, NAMES), 120, rules=rules, **asked)
    if name == "card_effects":
        return cardsim.cards(games=200, **asked)
    if name == "sweep":
        vary = {f"{NAMES[0]}.а": [0.5, 1, 1.5], f"{NAMES[2]}.б": [1, 9]}
        return cardsim.sweep(vary, games=120, **asked)
    if name == "winning_chances":
        record = cardsim.replay([named(each) for each in NAMES[1:]], deck=deck)
        return cardsim.review(record, games=200, lang="uk")
    if name == "learning_curve":
        return cardsim.train(generations=1, games=8)
    if name in ALWAYS_ENGLISH:
        entries = map(named, NAMES, ["greedy", "random", "tactician"])
        return cardsim.tournament(list(entries), games=20)
    return result_for("run")


def draw(name, ax=None, **asked):
    if name == "sweep":
        asked["measure"] = f"effect of {NAMES[0]}"
    return getattr(plots, name)(result_for(name), ax=ax, **asked)


def shown(figure):
    """The texts that a drawing of the figure really has."""
    found = {}
    with pytest.MonkeyPatch.context() as patch:
        canvas, usual = FigureCanvasAgg(figure), Text.draw
        patch.setattr(Text, "draw", lambda text, to: (found.setdefault(text), usual(text, to)))
        canvas.draw()
    return [text for text in found if text.get_visible() and text.get_text()]


def check_readable(figure):
    texts = shown(figure)
    boxes = [(text.get_text(), Text.get_window_extent(text).padded(-1)) for text in texts]
    for words, box in boxes:
        assert all(figure.bbox.contains(*corner) for corner in box.corners()), words
    for (one, box), (other, its) in itertools.combinations(boxes, 2):
        assert not box.overlaps(its), (one, other)
    assert min(text.get_fontsize() for text in texts) >= 6
    return " ".join(words for words, _ in boxes)


@pytest.fixture(autouse=True)
def closed():
    yield
    plt.close("all")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", quick_only(TRANSLATED, "strategies_by_seat"))
def test_a_plot_fits_a_column_in_its_results_language_or_the_one_asked_for(name):
    words = check_readable(draw(name, Figure(COLUMN, layout="constrained").subplots()).figure)
    assert not re.search(r"[A-Za-z]|\d\.\d", words)
    ax = draw(name, Figure(COLUMN, layout="constrained").subplots(), lang="en")
    check_readable(ax.figure)
    assert re.match("[A-Z]", ax.get_title("left"))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", quick_only(ALWAYS_ENGLISH, "win_matrix"))
def test_a_researchers_plot_fits_a_column_and_stays_english(name, monkeypatch):
    monkeypatch.setenv("CARDSIM_LANG", "uk")
    for size in (COLUMN, (9, 7)):
        words = check_readable(draw(name, Figure(size, layout="constrained").subplots()).figure)
        assert not re.search(r"\d,\d", words)


@pytest.mark.integration
@pytest.mark.parametrize(("name", "result"), [("overview", "run"), ("sweep", "sweep")])
def test_panels_go_one_below_another_in_a_column(name, result):
    figure = getattr(plots, name)(result_for(result), Figure((3.4, 24), layout="constrained"))
    check_readable(figure)


@pytest.mark.parametrize("name", quick_only([*TRANSLATED, *ALWAYS_ENGLISH], "seats"))
def test_a_plot_follows_the_users_style(name):
    own = {"figure.figsize": COLUMN, "font.family": "serif", "font.size": 8}
    with plt.style.context(["dark_background", own, {"axes.prop_cycle": "cycler(color='rgb')"}]):
        figure = draw(name).figure
        texts = shown(figure)
    assert tuple(figure.get_size_inches()) == COLUMN
    assert {text.get_fontfamily()[0] for text in texts} == {"serif"}
    assert max(text.get_fontsize() for text in texts) <= 1.2 * 8
    if name != "win_matrix":  # Its figures lie on coloured cells.
        assert min(to_hex(text.get_color()) for text in texts) > "#999999"


@pytest.mark.parametrize(("width", "across"), [(3.4, 1), (7, 2), (15, 3)])
def test_a_narrow_figure_has_fewer_panels_across(width, across):
    assert style.panels_across(Figure((width, 10))) == across


def test_the_users_colours_are_taken_in_turn():
    with plt.rc_context({"axes.prop_cycle": "cycler(color=['red', 'blue'])"}):
        bars = draw("win_rates").patches
    assert [to_hex(bar.get_facecolor()) for bar in bars] == ["#ff0000", "#0000ff", "#ff0000"]


@pytest.mark.parametrize("size", [8, 10])
def test_every_card_that_is_drawn_is_named(size):
    with plt.rc_context({"figure.figsize": COLUMN, "font.size": size}):
        ax = draw("card_effects")
        shown(ax.figure)
    assert all(label.get_text() for label in ax.get_yticklabels())


@pytest.mark.parametrize("title", ["$p_i$ by seat", ""])
def test_the_users_own_title_leaves_the_caption_readable(title):
    ax = draw("seats", Figure(COLUMN, layout="constrained").subplots())
    ax.set_title(title, loc="left")
    check_readable(ax.figure)


@pytest.mark.parametrize("file_format", quick_only(["pdf", "svg"], "svg"))
def test_names_stay_whole_and_the_users_own_label_may_be_mathematics(file_format):
    ax = draw("win_rates", Figure(COLUMN, layout="constrained").subplots())
    ax.set_xlabel("$p_i$")
    ax.figure.savefig(io.BytesIO(), format=file_format, bbox_inches="tight")
    labels = ["".join(label.get_text().split()) for label in ax.get_yticklabels()]
    assert labels == ["".join(name.split()) for name in NAMES]
    assert ax.xaxis.label.get_parse_math()


def test_titles_and_notes_can_be_left_out(folder):
    results = cardsim.simulate("greedy,random", 100, out="run")

    def words(titles):
        figure = cardsim.plots.overview(results, Figure(layout="constrained"), titles=titles)
        return " ".join(text.get_text() for text in figure.findobj(Text))

    for note in ("Wins by", "Dashed", "sample deck"):
        assert note in words(True)
        assert note not in words(False)
    assert "greedy" in words(False)
    with plt.rc_context({"svg.fonttype": "none"}):
        cli("plot", "run", "--format", "svg", "--no-titles", "--out", "bare")
    drawn = (folder / "bare" / "seats.svg").read_text("utf-8")
    assert "Win share" in drawn
    assert "Wins by seat" not in drawn
    assert "intervals" not in drawn
