"""Tables to practise at: the user's own, or invented ones of every sort."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardsim._common.errors import StrategyError, input_error
from cardsim._common.messages import Message
from cardsim._engine.compiling.structs import address, allocate, filled, whole_lines
from cardsim._engine.scalar.knowledge import attach_log
from cardsim._engine.scalar.setups import GameSetup
from cardsim._engine.scalar.state import Watch
from cardsim._game.deck import Card, Deck
from cardsim._game.rules import MAX_HAND_SIZE, MAX_PLAYERS, MIN_PLAYERS, SWITCHES, Rules
from cardsim._research.training import practice
from cardsim._running.play.seated_strategies import raised, seat
from cardsim._strategies.api.base import BaseStrategy, CompiledStrategy, name_of
from cardsim._strategies.builtin.network.mind import mind_size
from cardsim._strategies.builtin.network.notes import notes_size
from cardsim._strategies.builtin.network.tables import tables_of

_CAPACITY, _LOG_EVENTS = 50_000, 2**18
_ROUNDS_BEYOND_THE_DECK = 100  # After them, the judge's word ends a full game.


class Lessons(NamedTuple):
    """Arrays of the records in `practice`."""

    decisions: NDArray[Any]
    trials: NDArray[Any]
    outlooks: NDArray[Any]
    readings: NDArray[Any]


_RECORDS = practice.Decision, practice.Trial, practice.Outlook, practice.Reading


def check_rivals(rivals: Sequence[BaseStrategy]) -> None:
    for rival in rivals:
        if not isinstance(rival, CompiledStrategy):
            raise input_error(
                "research.rival_not_compiled",
                "A network tries out every move against its rivals, so they must be compiled "
                "strategies, and {name} is not. Make it a cardsim.CompiledStrategy; or play it "
                "against `master` to see how far that beats it; or leave out {network=} to train "
                "a policy, which can face any strategy.",
                name=name_of(rival),
            )


class PracticeTable:
    """Threads may share one."""

    def __init__(
        self, deck: Deck, rules: Rules, players: int, rivals: Sequence[BaseStrategy]
    ) -> None:
        self.setup, self._names = GameSetup(deck, rules, players), list(map(name_of, rivals))
        self._tables = tables_of(deck, rules.hand_size)
        self._seated: list[Any] = [seat(rival, self.setup) for rival in rivals]
        self._memories = [np.frombuffer(each.fresh, np.uint8) for each in self._seated]
        self._rivals = np.array(
            [
                (address(memory), len(memory), each.counts_cards)
                for memory, each in zip(self._memories, self._seated, strict=True)
            ],
            practice.Rival.dtype,
        )

    def play(self, kinds: NDArray[np.int64], **settings: Any) -> Lessons:
        """A game against each of these rivals. `settings` are further fields of a `Practice`."""
        setup, seat_size = self.setup, int(self._rivals["size"].max())
        cards, players = len(setup.deck), setup.players
        sizes = setup.state_size, setup.watch_size, whole_lines(notes_size(cards, players))
        block = allocate(np.uint8, sum(sizes) + players * seat_size)
        _, watch, notes, seats = np.split(block, np.cumsum(sizes))
        log = attach_log(np.ndarray(1, Watch.dtype, watch), np.empty(_LOG_EVENTS, np.int32))
        lessons = Lessons(*(np.empty(_CAPACITY, record.dtype) for record in _RECORDS))
        memory, saved = allocate(np.uint8, mind_size(setup.rules.hand_size, cards)), block.copy()
        record = filled(
            practice.Practice,
            **{"setup": setup.address, "rivals": self._rivals, "kinds": kinds, "games": len(kinds)},
            **{"memory": memory, "tables": self._tables, "capacity": _CAPACITY},
            **{"state": block, "watch": watch, "notes": notes, "seats": seats, "saved": saved},
            **{"seat_size": seat_size, "block_size": len(block)},
            most_rounds=cards + _ROUNDS_BEYOND_THE_DECK,
            **lessons._asdict(),
            **settings,
        )
        try:
            practice.play(address(record))
        except Exception as problem:
            name = self._names[record["kind"][0]]
            told = Message(
                "research.rival_failed",
                "The rival {name} failed in a practice game: {problem}\nCheck it with `cardsim "
                "strategies check`.",
                name=name,
                problem=raised(problem),
            )
            raise StrategyError(told) from problem
        del log
        counts = (record[f"{name}_count"][0] for name in Lessons._fields)
        return Lessons(*(rows[:count] for rows, count in zip(lessons, counts, strict=True)))


def invented_table(mode: str, random: np.random.RandomState) -> tuple[Deck, Rules, int]:
    """Mostly ordinary, with each oddity now and then."""
    switches: dict[str, Any] = {
        name: switch.choices[random.randint(len(switch.choices))]
        for name, switch in SWITCHES.items()
        if switch.choices and name != "at_cap" and random.rand() < 0.2
    }
    if random.rand() < 0.2:
        switches["hand_size"] = random.randint(2, MAX_HAND_SIZE + 1)
    switches["mode"] = mode
    rules = Rules(**switches)
    players = MIN_PLAYERS if random.rand() < 0.6 else random.randint(3, MAX_PLAYERS + 1)
    cards = max(random.randint(24, 110), 2 * players * rules.hand_size)
    return _invented_deck(cards, random), rules, players


def _invented_deck(cards: int, random: np.random.RandomState) -> Deck:
    elements, attributes = random.choice([2, 3, 4, 4, 4, 5, 5, 6, 8]), random.randint(3, 9)
    is_uneven = random.rand() < 0.3
    sizes = random.dirichlet([6] * elements)
    kinds = random.choice(elements, cards, p=sizes) if is_uneven else np.arange(cards) % elements
    shares = random.rand(cards, attributes)
    if random.rand() < 0.4:  # Some cards are better all round, as in a deck with tiers.
        shares += random.rand(cards, 1) ** 2 * random.rand() * 2
    if random.rand() < 0.4:  # Each element has its strong attributes.
        shares += random.rand(elements, attributes)[kinds] * random.rand()
    span = random.choice([5, 9, 10, 10, 12, 20, 100])
    lowest = random.choice([1, 0, span // 2, -span // 3, -span], p=[0.5, 0.2, 0.1, 0.1, 0.1])
    values = lowest + (shares / (shares.max() + 1e-9) * span).astype(int)
    made = [Card(f"C{n}", f"E{kinds[n]}", row) for n, row in enumerate(values.tolist())]
    return Deck(made, [f"A{number}" for number in range(attributes)])
