"""One small scripted game for each ruling and each switch value in docs/rules.md.

A card goes by its element's letter and its value: F3 is fire and worth 3 whatever is rolled.
"""

import dataclasses
import re
import typing

import pytest

import cardsim
from cardsim._engine.scalar.stepping import WatchedGame
from cardsim._game.rules import LONGEST_MATCH, SWITCHES
from tests.support import ROOT


class Script:
    """A game driven by card names. Cards that a test never mentions just fill the stock."""

    def __init__(self, names, *, players=2, faces=1, **switches):
        self.names = names.split()
        cards = [cardsim.Card(name, name[0], (int(name[1:]),)) for name in self.names]
        deck = cardsim.Deck(cards, attributes=["strength"], die=["strength"] * faces)
        self.game = WatchedGame(deck, cardsim.Rules(**switches), players)

    def deal(self, *draws, face=1):
        """Start a round. Each of `draws` is what one player draws, in turn order."""
        self.game.apply(["roll", face])
        for names in draws:
            seat = self.game.legal_events()[0][1]
            for card in self._numbers(names):
                self.game.apply(["draw", seat, card])

    def play(self, *steps):
        """Apply steps such as "0 lay F1 F2", "1 fold W3", "0 pass" or "1 tiebreak E2"."""
        for step in steps:
            self.game.apply(self._event(step))

    def offers(self, *steps):
        """Whether these steps, and no others, may come next."""
        return sorted(self.game.legal_events()) == sorted(map(self._event, steps))

    def hand(self, seat):
        return {self.names[card] for card in self.game.hands[seat]}

    def pile(self, seat):
        return {self.names[card] for card in self.game.piles[seat]}

    def just_won_by(self, seat):
        return self.game.events[-1] == ["win", seat]

    def _numbers(self, names):
        return [self.names.index(name) for name in names.split()]

    def _event(self, step):
        seat, kind, *names = step.split()
        cards = sorted(self._numbers(" ".join(names)))
        return [kind, int(seat), cards] if kind == "lay" else [kind, int(seat), *cards]


def tied(stock, *, face=1, **options):
    """Seat 0 has laid F5 and seat 1 W5, both have passed, and `stock` is left to draw from."""
    script = Script(f"F5 W5 {stock}", hand_size=1, **options)
    script.deal("F5", "W5", face=face)
    script.play("0 lay F5", "1 lay W5", "0 pass", "1 pass")
    return script


def one_round_played(stock, **switches):
    """Seat 0 has won F5, F4 and W1 and holds nothing. Seat 1 holds W2."""
    script = Script(f"F5 F4 W1 W2 {stock}", hand_size=2, **switches)
    script.deal("F5 F4", "W1 W2")
    script.play("0 lay F5 F4", "1 fold W1", "0 pass")
    return script


# Rulings: before play


def test_a_deck_that_cannot_fill_every_hand_is_refused():
    with pytest.raises(cardsim.InputError):
        Script("F1 F2 F3 F4 F5", players=3, hand_size=2)
    assert not Script("F1 F2 F3 F4 F5 F6", players=3, hand_size=2).game.over


# Rulings: later laps


def test_a_later_lay_keeps_to_the_element_first_laid():
    script = Script("F1 F4 E9 W3 A1 A2", hand_size=3)
    script.deal("F1 F4 E9", "W3 A1 A2")
    script.play("0 lay F1", "1 lay W3")
    assert script.offers("0 lay F4", "0 pass")


def test_passing_below_the_target_is_out_at_no_further_cost():
    script = Script("F1 F9 W3 W1", hand_size=2)
    script.deal("F1 F9", "W3 W1")
    script.play("0 lay F1", "1 lay W3", "0 pass", "1 lay W1")
    assert script.offers("1 pass")
    script.play("1 pass")
    assert script.pile(1) == {"F1", "W3", "W1"}
    assert script.hand(0) == {"F9"}


def test_passing_at_the_target_stays_in_and_may_answer():
    script = Script("F3 F2 W3 W1", hand_size=2)
    script.deal("F3 F2", "W3 W1")
    script.play("0 lay F3", "1 lay W3", "0 pass", "1 lay W1")
    assert script.offers("0 lay F2", "0 pass")


def test_a_player_left_alone_may_bank_more_cards():
    script = Script("F5 F4 W1 W2", hand_size=2)
    script.deal("F5 F4", "W1 W2")
    script.play("0 lay F5", "1 fold W1")
    assert script.offers("0 lay F4", "0 pass")
    script.play("0 lay F4", "0 pass")
    assert script.pile(0) == {"F5", "F4", "W1"}


# Rulings: tie-breaks


def test_the_winner_takes_the_tie_break_cards_too():
    script = tied("F1 W2")
    script.play("0 tiebreak F1", "1 tiebreak W2")
    assert script.pile(1) == {"F5", "W5", "F1", "W2"}


@pytest.mark.parametrize(("card", "total"), [("F3", 8), ("E3", 2), ("E-3", 8)])
def test_a_tie_break_card_of_another_element_subtracts_its_value(card, total):
    script = tied(f"{card} A1")
    script.play(f"0 tiebreak {card}")
    assert script.game.totals[0] == total


def test_a_tied_player_wins_even_after_falling_below_one_who_is_out():
    script = Script("A4 F5 W5 E9 E8", players=3, hand_size=1)
    script.deal("A4", "F5", "W5")
    script.play("0 lay A4", "1 lay F5", "2 lay W5", "0 pass", "1 pass", "2 pass")
    script.play("1 tiebreak E9", "2 tiebreak E8")
    assert script.just_won_by(2)


def test_only_those_still_level_draw_again_and_their_totals_carry_over():
    script = Script("A5 F5 W5 E1 F2 W2 F1 W3", players=3, hand_size=1)
    script.deal("A5", "F5", "W5")
    script.play("0 lay A5", "1 lay F5", "2 lay W5", "0 pass", "1 pass", "2 pass")
    script.play("0 tiebreak E1", "1 tiebreak F2", "2 tiebreak W2", "1 tiebreak F1")
    assert script.game.totals[1] == 5 + 2 + 1
    script.play("2 tiebreak W3")
    assert script.just_won_by(2)
    assert script.game._state["tied_rounds"] == 1


@pytest.mark.parametrize(("card", "winner"), [("F1", 0), ("E1", 1)])
def test_a_tied_player_with_nothing_to_draw_keeps_their_total(card, winner):
    script = tied(card)
    script.play(f"0 tiebreak {card}")
    assert script.just_won_by(winner)


def test_a_tie_that_nobody_can_draw_for_goes_to_the_first_in_turn_order():
    script = Script("F1 W2 F5 W5", hand_size=1)
    script.deal("F1", "W2")
    script.play("0 lay F1", "1 lay W2", "0 pass", "1 pass")
    script.deal("W5", "F5")
    script.play("1 lay W5", "0 lay F5", "1 pass", "0 pass")
    assert script.just_won_by(1)


# Rulings: the short game


def test_only_players_who_drew_are_in_and_they_play_their_whole_hand():
    script = Script("F5 F4 W1 W2 A1 A9 E1 E2", players=3, hand_size=2)
    script.deal("F5 F4", "W1 W2", "A1 A9")
    script.play("0 lay F5", "1 fold W1", "2 lay A9", "0 pass", "2 pass")
    script.deal("E1", "E2")
    assert script.offers("2 lay A1", "2 lay E1")
    script.play("2 lay E1", "0 lay F4")
    # Seat 1 holds W2 but drew nothing, so the turn skips it.
    assert script.offers("2 pass")


def test_a_player_who_is_in_alone_wins_what_they_lay():
    script = one_round_played("E1 A1")
    script.deal("E1 A1")
    script.play("0 lay E1", "0 pass")
    assert script.game.over
    assert script.pile(0) == {"F5", "F4", "W1", "E1"}
    assert script.game.rounds == 2


def test_cards_left_in_hand_do_not_score():
    script = one_round_played("")
    assert script.hand(1) == {"W2"}
    assert script.game.scores == [3, 0]


def test_equal_highest_scores_are_a_drawn_game():
    script = Script("F2 W1 F1 W2", hand_size=1)
    script.deal("F2", "W1")
    script.play("0 lay F2", "1 fold W1", "0 pass")
    script.deal("F1", "W2")
    script.play("0 lay F1", "1 lay W2", "0 pass", "1 pass")
    assert script.game.scores == [2, 2]
    assert script.game.winners == [0, 1]


def test_the_last_card_of_the_stock_goes_to_the_last_winner():
    script = one_round_played("E1")
    assert script.offers("0 last-card E1")
    script.play("0 last-card E1")
    assert script.game.over
    assert script.game.scores == [4, 0]


# Rulings: the full game


def test_hands_carry_over_into_the_full_game():
    script = one_round_played("", mode="full")
    script.deal()
    assert script.hand(1) == {"W2"}
    assert script.offers("0 draw F5", "0 draw F4", "0 draw W1")


def test_a_short_hand_is_in_during_the_full_game():
    script = one_round_played("", mode="full")
    script.deal("F5 W1")
    script.play("0 lay W1")
    assert script.offers("1 lay W2")


def test_a_game_that_reaches_max_rounds_is_unfinished():
    script = one_round_played("", mode="full", max_rounds=2)
    script.deal("F5 W1")
    script.play("0 lay W1", "1 lay W2", "0 pass", "1 pass")
    assert script.game.over
    assert script.game.winners == []
    assert script.game.scores == [2, 2]


# Switches


def test_mode_short_ends_with_the_stock():
    script = one_round_played("", mode="short")
    assert script.game.over
    assert script.game.winners == [0]


def test_mode_full_ends_when_one_player_has_every_card():
    script = one_round_played("", mode="full")
    script.deal("F5 F4")
    script.play("0 lay F5", "1 fold W2", "0 pass")
    assert script.game.over
    assert script.hand(0) == {"F4"}
    assert script.game.scores == [4, 0]
    assert script.game.winners == [0]


def test_mode_full_breaks_ties_from_the_players_own_piles():
    script = Script("F2 F4 F9 W1 W2 A1", hand_size=2, mode="full")
    script.deal("F2 F4", "W1 W2")
    script.play("0 lay F2 F4", "1 fold W1", "0 pass")
    script.deal("F9 A1")
    script.play("0 lay F9", "0 pass")
    script.deal("F2")
    script.play("0 lay F2", "1 lay W2", "0 pass", "1 pass")
    assert script.offers("0 tiebreak F4", "0 tiebreak F9", "0 tiebreak W1")
    script.play("0 tiebreak W1")
    assert script.just_won_by(1)


@pytest.mark.parametrize("hand_size", range(1, 9))
def test_hand_size_is_what_each_player_draws_up_to(hand_size):
    names = [f"F{value}" for value in range(1, 21)]
    script = Script(" ".join(names), hand_size=hand_size)
    script.deal(" ".join(names[:hand_size]), " ".join(names[-hand_size:]))
    assert [len(hand) for hand in script.game.hands] == [hand_size, hand_size]
    assert [event[0] for event in script.game.legal_events()] == ["lay"] * (2**hand_size - 1)


@pytest.mark.parametrize(
    ("lead", "answers"), [("F2", ["1 lay W3"]), ("F9", ["1 fold W3", "1 fold E1"])]
)
def test_concede_when_unable_allows_a_fold_only_without_a_lay(lead, answers):
    script = Script("F2 F9 W3 E1", hand_size=2, concede="when-unable")
    script.deal("F2 F9", "W3 E1")
    script.play(f"0 lay {lead}")
    assert script.offers(*answers)


def test_concede_any_time_lets_all_but_the_first_to_move_fold():
    script = Script("F2 W3", hand_size=1, concede="any-time")
    script.deal("F2", "W3")
    assert script.offers("0 lay F2")
    script.play("0 lay F2")
    assert script.offers("1 lay W3", "1 fold W3")


def test_laps_many_lets_an_overtaken_player_answer():
    script = Script("F1 F9 W3 W1", hand_size=2, laps="many")
    script.deal("F1 F9", "W3 W1")
    script.play("0 lay F1", "1 lay W3")
    assert script.offers("0 lay F9", "0 pass")


def test_laps_one_settles_the_round_after_one_move_each():
    script = Script("F1 F9 W3 W1", hand_size=2, laps="one")
    script.deal("F1 F9", "W3 W1")
    script.play("0 lay F1", "1 lay W3")
    assert script.just_won_by(1)


@pytest.mark.parametrize(
    ("tie_penalty", "card", "total"),
    [("card", "E1", 5 - 1), ("die", "E1", 5 - 3), ("die", "F1", 5 + 1)],
)
def test_tie_penalty_is_the_cards_value_or_the_face_rolled(tie_penalty, card, total):
    script = tied("E1 F1", faces=4, face=3, tie_penalty=tie_penalty)
    script.play(f"0 tiebreak {card}")
    assert script.game.totals[0] == total


@pytest.mark.parametrize(
    ("last_round", "next_step"), [("drew", "1 lay W3"), ("full-hand", "0 pass")]
)
def test_last_round_decides_whether_a_partly_refilled_hand_is_in(last_round, next_step):
    script = Script("F5 F4 W6 W1 E2 A1 W3", hand_size=2, last_round=last_round)
    script.deal("F5 F4", "W6 W1")
    script.play("0 lay F5", "1 lay W6 W1", "0 lay F4", "1 pass", "0 pass")
    script.deal("E2 A1", "W3")
    script.play("0 lay E2")
    assert script.offers(next_step)


def test_last_round_full_hand_counts_no_round_when_no_hand_is_full():
    script = Script("F1 F2 F3 W1 A1 E1 E2 E3", hand_size=3, last_round="full-hand")
    script.deal("F1 F2 F3", "W1 A1 E1")
    script.play("0 lay F1 F2 F3", "1 fold W1", "0 pass")
    script.deal("E2 E3")
    assert script.game.over
    assert script.game.rounds == 1
    assert script.hand(0) == {"E2", "E3"}


def test_ending_stock_stops_although_both_players_hold_cards():
    script = Script("F5 F4 W1 W2", hand_size=2, ending="stock")
    script.deal("F5 F4", "W1 W2")
    script.play("0 lay F5", "1 fold W1", "0 pass")
    assert script.game.over


def test_ending_hands_plays_on_and_skips_a_leader_without_cards():
    script = Script("F5 F4 W1 W2 A1 A3", players=3, hand_size=2, ending="hands")
    script.deal("F5 F4", "W1 W2", "A1 A3")
    script.play("0 lay F5 F4", "1 fold W1", "2 fold A1", "0 pass")
    script.deal()
    assert script.offers("1 lay W2")
    script.play("1 lay W2", "2 lay A3", "1 pass", "2 pass")
    assert script.game.over
    assert script.game.scores == [4, 0, 2]


def test_ending_hands_deals_the_last_card_and_overrides_last_round():
    script = one_round_played("E1", ending="hands", last_round="full-hand")
    script.deal("E1")
    script.play("0 lay E1")
    assert script.offers("1 lay W2")


@pytest.mark.parametrize(("count_hands", "scores"), [(False, [3, 0]), (True, [3, 1])])
def test_count_hands_adds_the_hand_to_the_score(count_hands, scores):
    assert one_round_played("", count_hands=count_hands).game.scores == scores


@pytest.mark.parametrize("count_hands", [False, True])
def test_count_hands_changes_nothing_in_the_full_game(count_hands):
    script = one_round_played("", mode="full", max_rounds=1, count_hands=count_hands)
    assert script.game.scores == [3, 1]


def test_max_rounds_never_cuts_the_short_game_off():
    script = one_round_played("E1 A1", mode="full", max_rounds=1)
    script.deal("E1 A1")
    script.play("0 lay E1", "0 pass")
    assert script.game.over
    assert (script.game.rounds, script.game.winners) == (2, [])


def test_max_rounds_allows_a_win_in_the_very_last_round():
    script = one_round_played("", mode="full", max_rounds=2)
    script.deal("F5 F4")
    script.play("0 lay F5", "1 fold W2", "0 pass")
    assert script.game.winners == [0]


def test_at_cap_count_gives_the_game_to_the_highest_score():
    script = one_round_played("", mode="full", max_rounds=1, at_cap="count")
    assert (script.game.scores, script.game.winners) == ([3, 1], [0])


def test_at_cap_count_draws_a_game_with_equal_scores():
    script = one_round_played("", mode="full", max_rounds=2, at_cap="count")
    script.deal("F5 W1")
    script.play("0 lay W1", "1 lay W2", "0 pass", "1 pass")
    assert (script.game.scores, script.game.winners) == ([2, 2], [0, 1])


def test_a_switch_is_annotated_with_the_values_that_it_has():
    for field in dataclasses.fields(cardsim.Rules):
        if isinstance(field.default, str):
            assert typing.get_args(field.type) == SWITCHES[field.name].choices


def test_the_manual_has_a_row_for_every_switch_and_value():
    table = (ROOT / "docs" / "rules.md").read_text("utf-8").partition("| switch | value |")[2]
    rows = re.findall(r"^\| (?:`(\w+)` )?\| (?:`([\w-]+)`)?", table.partition("\n\n")[0], re.M)
    found = {}
    for name, value in rows:
        found.setdefault(name or list(found)[-1], set()).update({value} - {""})
    values = {
        name: {str(each).lower() for each in switch.choices} for name, switch in SWITCHES.items()
    }
    assert found == values | {"match": {"players"}}  # Its numbers share a row.
    assert f"| `match` | 1 to {LONGEST_MATCH} " in table
