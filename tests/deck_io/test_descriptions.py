import shutil
from pathlib import Path

import pytest

import cardsim
from cardsim._game.deck import intent_of
from tests.support import ROOT, cli


@pytest.mark.parametrize("version", [1, 2, 3])
def test_descriptions_written_by_earlier_releases_open_whole(folder, version):
    """These files are never regenerated. A new format adds one."""
    shutil.copy(ROOT / "experiments" / "deck-tiers.csv", "deck.csv")
    sample = Path(__file__).with_name("descriptions") / f"format-{version}.toml"
    deck = cardsim.load_deck(shutil.copy(sample, "."))
    assert (len(deck), deck.die) == (60, ("strength", "strength", "speed"))
    assert (deck.rules.hand_size, deck._rules_for(6).hand_size) == (4, 4 if version == 1 else 3)
    assert list(intent_of(deck).tables) == ([2, 3, 4, 5, 6] if version == 1 else [2, 3, 4])


def test_a_description_is_written_in_the_current_format(folder):
    cardsim.save_deck(cardsim.sample_deck(), "deck.csv")
    assert cli("deck", "deck.csv", "--out", "deck.toml").code == 0
    assert (folder / "deck.toml").read_text() == 'format = 3\nfile = "deck.csv"\n'
