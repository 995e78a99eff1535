"""A match is ordinary games, added up as the rules say."""

import dataclasses
import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

import cardsim
from cardsim._design.tables import play_trials, table_plan
from cardsim._running.play.work import VARIABLE
from cardsim._running.resume import checkpoints
from cardsim._running.runner import Runner
from tests.analysis.test_against_records import TIGHT, read
from tests.support import DECK_60, PlainRandom, cli, same_games

THREE = cardsim.Rules(match=3)


class First(cardsim.Strategy):
    def choose(self, view):
        return view.legal_moves[0]


class Last(cardsim.Strategy):
    def choose(self, view):
        return view.legal_moves[-1]


@pytest.fixture
def no_plots(folder, monkeypatch):
    monkeypatch.setattr("cardsim._analysis.plots.files.draw", lambda results: {})


# These make no random choice, so a deal and a seating decide a game.
PLAYERS = {"greedy": "greedy", "First": First, "Last": Last}
SMALL = cardsim.Rules(hand_size=3)
FULL = cardsim.Rules(mode="full", hand_size=3, max_rounds=25)
TABLES = {
    "two": (["greedy", "Last"], SMALL, 3, "rotate"),
    "one game each": (["greedy", "First", "Last"], SMALL, "players", "rotate"),
    "more games than players": (["greedy", "First", "Last"], SMALL, 4, "fixed"),
    "all alike": (["greedy"] * 4, SMALL, 2, "rotate"),
    "full": (["greedy", "First", "Last"], FULL, 2, "rotate"),
}


def played_by_hand(seating, rules, deals):
    """One game on each deal. The players keep their places, and the lead moves round them."""
    players = range(len(seating))
    match = SimpleNamespace(scores=[0] * len(players), sat_out=[0] * len(players), games=[])
    match.sheet = []  # After each game: the rounds so far, and the scores so far.
    for leader, deal in enumerate(deals):
        from_leader = [(leader + seat) % len(players) for seat in players]
        lineup = [PLAYERS[seating[player]] for player in from_leader]
        game = read(cardsim.replay(lineup, deal, seed=7, deck=TIGHT, rules=rules, seats="fixed"))
        match.games.append(game)
        for seat, player in enumerate(from_leader):
            match.scores[player] += game.record.scores[seat]
            match.sat_out[player] += len(game.rounds) - game.out_after.get(seat, len(game.rounds))
        match.sheet.append((sum(len(game.rounds) for game in match.games), [*match.scores]))
    is_finished = all(game.record.winners for game in match.games)
    winners = [is_finished and score == max(match.scores) for score in match.scores]
    match.wins = [won / (sum(winners) or 1) for won in winners]
    return match


@pytest.fixture(scope="module", params=TABLES)
def run(request):
    names, rules, match, seats = TABLES[request.param]
    lineup, games = [PLAYERS[name] for name in names], len(names) if match == "players" else match
    # The last deal is cut short.
    results = cardsim.simulate(
        lineup, 61, seed=7, deck=TIGHT, rules=dataclasses.replace(rules, match=match), seats=seats
    )
    seatings = results.games.filter(like="strategy_").to_numpy().tolist()
    matches = [
        played_by_hand(
            [label.partition("#")[0] for label in seating],
            rules,
            range(deal * games, (deal + 1) * games),
        )
        for seating, deal in zip(seatings, results.games["deal"].tolist(), strict=True)
    ]
    return SimpleNamespace(name=request.param, results=results, matches=matches, seatings=seatings)


def test_a_match_is_its_games_added_up(run):
    table = run.results.games
    assert table.filter(like="score_").to_numpy().tolist() == [m.scores for m in run.matches]
    assert table.filter(like="win_").to_numpy().tolist() == [m.wins for m in run.matches]
    for count in ("rounds", "short_rounds", "tied_rounds", "turns", "decisions", "lead_changes"):
        sums = [sum(game.counts[count] for game in match.games) for match in run.matches]
        assert table[count].tolist() == sums
    if run.name == "full":
        sat_out = table.filter(like="out_after_").rsub(table["rounds"], axis=0).fillna(0)
        assert sat_out.to_numpy().tolist() == [match.sat_out for match in run.matches]
        # Both the first game and the last leave some match unfinished by themselves.
        endings = {tuple(bool(game.record.winners) for game in m.games) for m in run.matches}
        assert endings >= {(True, True), (True, False), (False, True)}
    if run.name == "all alike":
        assert "drawn" in table["ending"].tolist()


def test_who_is_in_front_is_read_from_the_score_sheet(run):
    chances = run.results.leader_chances()
    assert len(chances)
    for after_round, row in chances.iterrows():
        wins = []
        for match in run.matches:
            written = [scores for rounds, scores in match.sheet if rounds <= after_round]
            if 0 < len(written) < len(match.sheet) and written[-1].count(max(written[-1])) == 1:
                wins.append(match.wins[written[-1].index(max(written[-1]))])
        assert (row["games"], row["win_share"]) == pytest.approx((len(wins), sum(wins) / len(wins)))


def test_each_strategy_begins_a_deal_in_each_seat_unless_seats_are_fixed(run):
    names, _, _, seats = TABLES[run.name]
    if seats == "fixed":
        assert run.seatings == [names] * 61
    elif len(set(names)) > 1:
        for first in range(0, 60, len(names)):
            by_seat = zip(*run.seatings[first : first + len(names)], strict=True)
            assert all(sorted(sitters) == sorted(names) for sitters in by_seat)
        # The order round the table varies too.
        assert len(set(map(tuple, run.seatings))) == {2: 2, 3: 6}[len(names)]


@pytest.mark.parametrize("seats", ["rotate", "fixed"])
def test_workers_and_chunks_change_nothing(seats, monkeypatch):
    settings = {"strategies": "greedy,random,tactician", "games": 200, "seats": seats}
    settings["rules"] = cardsim.Rules(match=4)
    whole = cardsim.simulate(**settings, jobs=1)
    for jobs, chunk in ((1, 1), (2, 7), (3, 50)):
        monkeypatch.setattr("cardsim._running.parallel.dispatch._MAX_CHUNK", chunk)
        cut = cardsim.simulate(**settings, jobs=jobs)
        assert (cut.games.equals(whole.games), cut.summary()) == (True, whole.summary())


@pytest.mark.integration
def test_worker_processes_play_the_same_matches():
    alone, shared = (
        cardsim.simulate([PlainRandom, "greedy"], 101, rules=THREE, jobs=jobs) for jobs in (1, 2)
    )
    assert alone.games.equals(shared.games)


@pytest.mark.parametrize("seats", ["rotate", "fixed"])
def test_both_engines_play_the_same_matches(seats, monkeypatch):
    runs = []
    for engine in ("scalar", "lanes"):
        monkeypatch.setenv(VARIABLE, engine)
        runs.append(cardsim.simulate("greedy,random", 301, rules=THREE, seats=seats))
    assert same_games(*runs)


def test_a_match_of_one_leaves_a_seeds_games_alone(folder):
    command, expected = (
        (Path(__file__).parents[1] / "game/golden/summary.txt").read_text("utf-8").split("\n", 1)
    )
    shutil.copy(DECK_60, folder)
    assert cli(*command.split()[2:], "--rule", "match=1").out == expected


@pytest.mark.parametrize("match", [0, -1, 13, 2.5, True, None, "3", "Players", [3]])
def test_a_bad_match_is_refused(match):
    with pytest.raises(cardsim.InputError, match=r"unless it is players.*from 1 to 12"):
        cardsim.Rules(match=match)


@pytest.mark.parametrize(
    "words",
    [
        "run --strategies greedy,random --rule match=",
        "run --strategies greedy,random --rule 5:match=13",
        "compare --set match=all",
        "sweep --vary match=0..2",
    ],
)
def test_a_bad_match_is_refused_on_the_command_line(words):
    ran = cli(*words.split())
    assert (ran.code, "from 1 to 12" in ran.err) == (2, True)


def test_a_match_whose_scores_could_overflow_is_refused():
    class Inflated(cardsim.Game):
        def score(self, seat):
            return 20_000

    with pytest.raises(cardsim.InputError, match="too big for so long a match"):
        cardsim.simulate("greedy,random", 2, rules=cardsim.Rules(match=2), game=Inflated)


def test_a_run_says_that_it_played_matches():
    text = str(cardsim.simulate("greedy,random", 10, rules=THREE))
    assert text.startswith("10 matches of 3 games on 15 deals")
    assert ("Match length" in text, "Drawn matches" in text, "of games" in text) == (1, 1, 0)


def test_a_stored_run_of_long_matches_comes_back_whole(no_plots):
    played = cardsim.simulate("tactician,random", 40, rules=cardsim.Rules(match=12))
    cardsim.save(played, "kept")
    loaded = cardsim.load("kept")
    assert loaded.leader_chances().index[-1] > len(played.deck)
    pd.testing.assert_frame_equal(loaded.leader_chances(), played.leader_chances())
    assert (loaded.summary(), bool(loaded.rerun())) == (played.summary(), True)
    margin = played.margins().loc["tactician"]
    assert len(played.deck) < margin["mean_margin"] < margin["high"]


@pytest.mark.parametrize(
    "job",
    [
        "run --strategies tactician,greedy,random",
        "tournament --strategies greedy,random --players 3",
        "sweep --vary players=2,3",
    ],
)
def test_stopped_matches_are_resumed_only_as_they_began(job, no_plots, monkeypatch):
    monkeypatch.setattr("cardsim._running.parallel.dispatch._MAX_CHUNK", 60)
    words = [*job.split(), "--games", 200, "--json", "--rule"]

    def save_and_stop(checkpoint, state):
        checkpoint.save(state())
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(checkpoints.Checkpoint, "offer", save_and_stop)
        assert cli(*words, "match=2", "--out", "begun").code == 130
    for other in ("match=1", "match=3"):
        refused = cli(*words, other, "--out", "begun", "--resume")
        assert (refused.code, "match" in refused.err) == (2, True)
    resumed = cli(*words, "match=2", "--out", "begun", "--resume")
    assert json.loads(resumed.out) == json.loads(cli(*words, "match=2").out)


def test_a_tournament_plays_the_matches_of_its_size_of_table():
    words = ["--games", 30, "--rule", "3:match=2", "--strategies", "greedy,random,tactician"]
    ran = cli("tournament", *words, "--players", 3)
    assert ran.out.startswith("30 matches of 2 games at 1 table of 3 players, on 20 deals")
    tournament = cardsim.tournament(
        "greedy,random,tactician", 30, players=3, rules=THREE, lang="uk"
    )
    run = cardsim.simulate("greedy,random,tactician", 30, rules=THREE)
    assert tournament.win_rates()["win_share"].to_dict() == run.win_rates()["win_share"].to_dict()
    assert str(tournament).isascii()


def test_compare_and_sweep_measure_the_matches_that_a_run_plays():
    def rounds(match):
        run = cardsim.simulate(["tactician"] * 3, 100, rules=cardsim.Rules(match=match))
        return pytest.approx(run.summary()["rounds"]["mean"])

    compared = cardsim.compare(changes={"match": "players"}, players=3, games=100)
    assert compared.measures().loc["rounds", ["before", "after"]].tolist() == [rounds(1), rounds(3)]
    assert "a whole match counts as one game" in str(compared._heading()[-1])
    swept = cardsim.sweep({"match": "1..2,players"}, players=3, games=100)
    table = swept.table().query("measure == 'rounds'")
    assert table["value"].tolist() == [rounds(1), rounds(2), rounds(3)]
    assert "a whole match counts as one game" in " ".join(str(swept).split())


def test_a_cards_effect_is_on_its_own_game():
    def effects(match, games):
        rules = dataclasses.replace(FULL, match=match)
        plan = table_plan("greedy", 3, TIGHT, rules, 0)
        trials = play_trials(Runner(1, lambda now: None), {3: (plan, games)}, "cards", 0)
        return [effect.value for effect in trials[3].cards.effects()]

    assert effects(3, 100) == pytest.approx(effects(1, 300))


def test_a_run_of_matches_has_no_records(folder):
    results = cardsim.simulate("greedy,random", 4, rules=THREE)
    for ask in (
        lambda: results.replay(0),
        results.decisions,
        lambda: cardsim.simulate("greedy,random", 4, rules=THREE, record="games.jsonl"),
    ):
        with pytest.raises(cardsim.InputError, match="this run is of matches"):
            ask()
    assert not [*folder.iterdir()]


def test_a_record_is_one_game_whatever_it_says(folder):
    record = cardsim.replay("greedy,random")
    Path("game.jsonl").write_text(record.to_json().replace('"match":1', '"match":3'), "utf-8")
    assert [*cardsim.read_records("game.jsonl")] == [record]


@pytest.mark.parametrize("words", ["replay --strategies greedy,random", "play --strategies greedy"])
def test_a_command_for_one_game_plays_one_and_says_so(words):
    single, asked = (cli(*words.split(), f"--rule=match={match}", typed="q\n") for match in (1, 3))
    assert (asked.code, asked.out) == (0, single.out)
    assert ("set aside" in single.err, asked.err.count("match=3 is set aside")) == (False, 1)


def test_games_from_a_given_hand_are_single_ones():
    notes = []
    hand = [cardsim.sample_deck().cards[0].name]
    results = cardsim.simulate("greedy,random", 4, rules=THREE, start=hand, notes=notes.append)
    assert (results.rules.match, notes[0].code) == (1, "running.match_set_aside")


def test_a_strategy_is_told_of_no_match_and_its_failure_offers_no_wrong_replay():
    class Failing(First):
        def prepare(self, deck, rules, players):
            assert rules.match == 1

        def choose(self, view):
            raise ValueError("no move")

    with pytest.raises(cardsim.StrategyError, match=r"(?s)no move.*all the matches") as failure:
        cardsim.simulate([Failing, "greedy"], 4, rules=THREE)
    assert "To see it again" not in str(failure.value)


def test_an_environment_plays_single_games_and_says_so(capsys):
    cardsim.envs.observation_layout(rules=THREE)
    assert capsys.readouterr().err.count("match=3 is set aside") == 1
