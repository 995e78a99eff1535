import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.text import Text

import cardsim
from cardsim._analysis.plots.style import shortened, strategy_colours, wrapped
from tests.support import python

NOT_OF_ONE_RUN = ("card_effects", "sweep", "overview", "ratings", "win_matrix", "learning_curve")
NOT_OF_ONE_RUN += ("winning_chances",)
CHARTS = [name for name in cardsim.plots.__all__ if name not in NOT_OF_ONE_RUN]
AWKWARD = ["Сила", r"$\oops$", "_under", "a very long name " * 9, "<b>", "5$ or 6$"]


def named(name, kind="random"):
    strategy = cardsim.make_strategy(kind)
    strategy._found_as = name
    return strategy


@pytest.fixture(scope="module")
def awkward():
    deck = cardsim.Deck(cardsim.sample_deck().cards, AWKWARD, name=r"$\oops$")
    rules = cardsim.Rules(mode="full", max_rounds=200)
    return cardsim.simulate(map(named, AWKWARD), 120, deck=deck, rules=rules)


@pytest.fixture(scope="module")
def one_round():
    deck = cardsim.Deck(cardsim.sample_deck().cards[:10], AWKWARD)
    return cardsim.simulate("greedy,random", 1, deck=deck)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", CHARTS)
def test_each_plot_draws_on_the_axes_given_for_any_run(name, awkward, one_round):
    for results in (awkward, one_round):
        # Fitting measures every word, which fails if a name is read as mathematics, and warns of
        # a missing letter.
        ax = Figure(layout="constrained").subplots()
        assert getattr(cardsim.plots, name)(results, ax=ax) is ax
        assert "(" in ax.get_xlabel(), "the axis has no unit"


@pytest.mark.integration
@pytest.mark.filterwarnings("error")
def test_every_plot_of_any_run_can_be_saved(awkward, one_round, tmp_path):
    for name, results in (("awkward", awkward), ("one round", one_round)):
        cardsim.save(results, tmp_path / name)


def test_bars_and_intervals_are_the_tables(awkward):
    ax, table = cardsim.plots.win_rates(awkward, Figure().subplots()), awkward.win_rates()
    assert [bar.get_width() for bar in ax.patches] == table["win_share"].tolist()
    ends = [segment[:, 0].tolist() for segment in ax.collections[0].get_segments()]
    assert ends == [pytest.approx(row) for row in table[["low", "high"]].to_numpy().tolist()]
    assert [to_hex(bar.get_facecolor()).upper() for bar in ax.patches] == [
        strategy_colours(awkward.strategies)[label] for label in awkward.strategies
    ]


def test_the_overview_shows_names_as_typed_and_the_unfinished_games(awkward):
    figure = cardsim.plots.overview(awkward, Figure((15, 10), layout="constrained"))
    texts = [text.get_text() for text in figure.findobj(Text) if text.get_visible()]
    assert texts.count("_under") == texts.count("5$ or 6$") == 3
    assert sum("unfinished" in text for text in texts) >= 6


def test_a_colour_stays_with_its_strategy():
    colours = [
        strategy_colours(cardsim.simulate(lineup, 1).strategies)
        for lineup in (["greedy", named("mine")], [named("mine"), "random", "greedy"])
    ]
    assert colours[0].items() <= colours[1].items()
    assert len(set(strategy_colours(cardsim.simulate(["random"] * 6, 1).strategies).values())) == 6


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("Win share (% of games)", ["Win share", "(% of games)"]),
        ("mine.py:risk=0.125", ["mine.py:", "risk=0.125"]),
        ("Abracadabracadabra", ["Abracadabracada", "bra"]),
    ],
)
def test_lines_break_at_the_best_place(text, lines):
    assert wrapped(text, 15) == lines


def test_a_long_name_keeps_both_its_ends():
    (label,) = shortened(["strategies/" + "deep/" * 30 + "mine.py:Mine:depth=2"], 24)
    assert label.startswith("strategies/")
    assert label.endswith("depth=2")
    assert len(label) == 24


@pytest.mark.integration
def test_plots_make_their_own_axes_with_no_display(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "MPLBACKEND"):
        monkeypatch.delenv(name, raising=False)
    script = (
        "import cardsim; results = cardsim.simulate('greedy,random', 10);"
        "print(cardsim.plots.seats(results).get_title('left'),"
        " len(cardsim.plots.overview(results).axes))"
    )
    assert python("-c", script).out == "Wins by seat 9\n"


def test_long_names_that_differ_only_in_the_middle_stay_apart():
    names = [
        f"Mine:aggressiveness_threshold=0.5,middle={n},a_long_trailing_parameter=0.5"
        for n in (1, 2, 30)
    ]
    for letters in (40, 14):
        labels = shortened(names, letters)
        assert all(f"middle={n}" in label for n, label in zip((1, 2, 30), labels, strict=True))


def test_names_that_differ_in_two_far_places_stay_apart():
    names = [("x" * 30).join(["", first, second, ""]) for first in "ab" for second in "ab"]
    assert len(set(shortened(names, 12))) == 4


@pytest.mark.parametrize("name", ["seats", "win_rates", "lengths", "lead_changes", "margins"])
def test_shared_axes_hide_neither_plot(name):
    axes = Figure().subplots(1, 2, sharex=True, sharey=True)
    for ax, lineup in zip(axes, (["greedy", "random"], ["greedy"] * 5), strict=True):
        getattr(cardsim.plots, name)(cardsim.simulate(lineup, 200), ax)
    for ax in axes:
        assert all(ax.viewLim.contains(*corner) for corner in ax.dataLim.corners())


def test_games_that_stop_at_the_cap_get_a_bar_that_can_be_seen(awkward):
    ax = cardsim.plots.lengths(awkward, Figure().subplots())
    bar = ax.containers[1][-1]
    assert bar.get_height() == pytest.approx(awkward.summary()["unfinished_rate"])
    assert bar.get_width() >= 5
