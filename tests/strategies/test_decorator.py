"""`cardsim.compiled` plays the games of the plain class, or refuses it with the user's own line."""

import itertools
import math
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean
from typing import ClassVar, NamedTuple

import numpy as np
import pytest
from hypothesis import given, settings

import cardsim
from cardsim._running.play.seated_strategies import Adviser
from cardsim._strategies.api.base import labelled
from experiments import plain_strategies
from tests.generators import repeatable, setups
from tests.strategies.positions import decisions
from tests.strategies.test_kinds import PlainMixed
from tests.support import PlainGreedy, cli, run_as_cell, same_games

SLOW = pytest.mark.integration
TABLE = {"a": (1, 2.5), "b": (3, -4)}


class Pair(NamedTuple):
    low: float
    high: float = 7


def scrambled(*numbers):
    """Any change to any number changes the result."""
    mix = 0
    for number in numbers:
        mix = (31 * mix + math.floor(number * 1024 % 9973)) % 99991
    return mix


def evens(items):
    for index, item in enumerate(items):
        if index % 2 == 0:
            yield item


class Probe(cardsim.Strategy):
    """It picks its move by what `probe` works out, so two forms agree only if that does."""

    def choose(self, view):
        return view.legal_moves[self.probe(view) % len(view.legal_moves)]


class Numbers(Probe):
    def probe(self, view):
        value, step = view.hand[0].value, view.round
        whole, part = divmod(value, 3)
        return scrambled(
            *(value / 7, value // 2, -value % 3, abs(value), round(value / 2), int(value / 3)),
            *(step**2, step << 2, step >> 1, step & 5 | 8 ^ 3, whole, part, math.comb(step, 2)),
            *(math.sqrt(step), math.log(step), math.exp(-step), math.ceil(value / 4)),
            *(1 < step <= 5 != value, value or 9, step and 4, not value, float("-inf") < value),
            *(min(value, step, 3), mean(card.value for card in view.hand), TABLE["b"][1]),
        )


class Sequences(Probe):
    def probe(self, view):
        values = [card.value for card in view.hand]
        ranked = sorted(view.hand, key=lambda card: (card.element, -card.value), reverse=True)
        same, more = values, [*values, 3] * 2
        same += [view.round]
        more.sort()
        more.remove(3)
        first, (low, high) = more.pop(0), Pair(values[0])
        for value in reversed(values):
            if value > 6:
                break
        else:
            value = -1
        while (size := len(more)) > 3:
            del more[size // 2]
        return scrambled(
            *(ranked[0].number, ranked[-1].number, len(values), first, low, high, value),
            *(sum(more[::-2]), len(values[1:-1]), values.index(max(values)), values.count(2)),
            sum(a * b for a, b in zip(evens(values), more, strict=False)),
            *(next((v for v in values if v > 8), -2), all(map(bool, values)), values[:2] < more),
            *(min(view.hand).number, max(view.hand, key=lambda card: card.name).number),
        )


class Tables(Probe):
    def probe(self, view):
        counts, groups = Counter(card.element for card in view.hand), defaultdict(list)
        for card in view.hand:
            groups[card.element].append(card.value)
        sums = {element: sum(values) for element, values in groups.items()}
        held, laid = set(counts), {each for each in view.laid_elements if each is not None}
        pairs = Counter((card.element, card.value % 2) for card in view.hand)
        pairs.update((card.value % 2, card.element) for card in view.hand)
        made = defaultdict(set)
        sizes = [len(made[card.number]) for card in view.hand]
        sums.setdefault("none", 1)
        sums[max(sums, key=sums.get)] -= sums.pop("none")
        return scrambled(
            *(counts.most_common(1)[0][1], counts["absent"], max(sums.values()), sums.get(1, 2)),
            *(len(pairs), max(pairs.values()), pairs[view.hand[0].element, 1], sizes[0]),
            *(len(held | laid), len(held & laid), len(held - laid), counts[sorted(held)[0]]),
            *(max(len(groups[each]) for each in held), view.hand[0].element in laid),
            *(None is sums.get("absent"), None is not view.laid_elements[0]),
        )


class Sharing(Probe):
    """What Python shares between names, and what it makes afresh."""

    def prepare(self, deck, rules, players):
        self.notes = defaultdict(lambda: {"seen": []})

    def probe(self, view):
        def total(numbers):
            return sum(numbers)

        groups = defaultdict(lambda: ([], defaultdict(list)))
        live = groups.values()
        for card in view.hand:
            groups[card.element][0].append(card.value)
            groups[card.element][1][0].append(card.value)
        self.notes[view.face]["seen"].append(view.round)
        sums, last = [card.value for card in view.hand] + [0], -1
        for place, earlier in zip(range(len(view.hand)), sums, strict=False):
            sums[place + 1] += earlier
        has_high = any((last := card.value) > 5 for card in view.hand)
        sizes = {element: len(groups[element][0]) for element in set(groups)}
        ranked = sorted(set(groups), key=lambda element: (sizes[element], element))
        return scrambled(
            *(len(live), total(len(inner[0]) ** 2 for _, inner in live), sizes[ranked[0]]),
            *(len(self.notes[1]["seen"]), sums[-1], last, has_high, 1 if filter(None, []) else 2),
            *(sum(size**2 for _, size in sizes.items()), len(groups.keys() & {ranked[-1]})),
        )


class Combining(Probe):
    def prepare(self, deck, rules, players):
        self.mean = np.mean([float(card.values[0]) for card in deck.cards])

    def probe(self, view):
        values = [card.value for card in view.hand]
        return scrambled(
            *(len(list(itertools.combinations(values, view.round % 7))), next(iter(values))),
            sum(one - 2 * other for one, other in itertools.combinations(values, 2)),
            math.prod(value % 3 + 1 for value in values),
            int(values[0] > self.mean) + (values[-1] > self.mean),
        )


class Remembering(Probe):
    weight: float = 0.5
    shared = ("table",)
    counts: ClassVar = {"turns": 0}

    def prepare(self, deck, rules, players):
        self.table, self.sums = np.arange(6).reshape(2, 3), np.zeros(players)
        self.seen = self.also_seen = []
        self.by_name = {card.name: float(card.values[0]) for card in deck.cards}

    @property
    def doubled(self):
        return 2 * self.weight

    def probe(self, view):
        def count(by=1):
            nonlocal calls
            calls += by

        calls, last = 0, getattr(self, "last", None)
        count(), count(by=2)
        self.last, self.weight = view.legal_moves[-1], self.weight + 1
        self.counts["turns"] += 1
        self.sums[view.leader] += view.target
        if view.hand[0] not in self.seen:
            self.seen.append(view.hand[0])
        return scrambled(
            *(calls, last.total if last else -1, self.doubled, self.counts["turns"]),
            *(len(self.also_seen), sum(self.sums), self.table[1, view.round % 3]),
            self.by_name[view.hand[0].name],
        )


class Looking(Remembering):
    needs_history = True
    master = cardsim.make_strategy("tactician")

    def probe(self, view):
        rival, event = (view.seat + 1) % view.players, view.history[-1]
        return scrambled(
            *(super().probe(view), self.master.choose(view).number, view.random_below(9)),
            *(view.face, view.own_piles, view.opens, view.stock_size, view.pot_size, view.random()),
            *(sum(view.totals), sum(view.in_round), view.hand_sizes[0], view.pile_sizes[rival]),
            *(len(view.lays), len(view.folds), view.pass_move is None, len(view.attribute)),
            *(len(view.deck), view.rules.mode == "full", view.deck.cards[0].element < "f"),
            sum(len(turn.cards) * turn.seat + len(turn.kind) for turn in view.turns),
            *(len(view.maybe_in_stock()), len(view.maybe_in_pile(rival)), len(view.history)),
            sum(card.worth + view.is_located(card) for card in view.maybe_in_hand(rival)),
            sum(fold.target + fold.kept + fold.face for fold in view.forced_folds(rival)),
            *(len(event), len(event[0]), event[1], view.random_choice(view.hand).number),
        )


def play_both(plain, games=60, **options):
    forms = plain, cardsim.compiled(plain)
    return [cardsim.simulate([form, "greedy", form], games, **options) for form in forms]


@SLOW
@pytest.mark.parametrize(
    "plain", [Numbers, Sequences, Combining, Tables, Sharing, Remembering, Looking, PlainMixed]
)
def test_ordinary_python_plays_the_same_games_on_any_deck(plain):
    assert same_games(*play_both(plain))

    @settings(repeatable, max_examples=15)
    @given(setups())
    def check(setup):
        deck, rules, players = setup
        runs = [
            cardsim.simulate([form] * players, 4, deck=deck, rules=rules)
            for form in (plain, cardsim.compiled(plain))
        ]
        assert same_games(*runs)

    check()


@SLOW
@pytest.mark.parametrize("plain", plain_strategies.ALL)
def test_strategies_written_without_the_compiler_in_mind_pass_the_checks(plain):
    checks = cardsim.check_strategy(cardsim.compiled(plain), games=2)
    assert "without its decorator" in checks[-1].name
    assert [check for check in checks if not check.passed] == []


@SLOW
def test_the_check_notices_forms_that_differ():
    class Tells(cardsim.Strategy):
        def choose(self, view):
            one = view.round // view.round  # Compiled code cannot tell it from True.
            return view.legal_moves[-(view.opens is one)]

    assert "goes differently" in cardsim.check_strategy(cardsim.compiled(Tells))[-1].problem


@SLOW
def test_it_can_be_asked_from_python_and_from_a_search():
    fast = cardsim.compiled(PlainGreedy)()

    class Asks(cardsim.Strategy):
        inner = fast

        def choose(self, view):
            return self.inner.choose(view)

    assert PlainGreedy._kind == "plain"
    assert same_games(*(cardsim.simulate([each, "random"], 40) for each in (Asks, "greedy")))
    fast.counts_cards = False
    rivals = fast, labelled(cardsim.make_strategy("greedy"), "unknown to the judge")
    responses = (cardsim.make_strategy("response", to=rival, search=9) for rival in rivals)
    assert same_games(*(cardsim.simulate([each, "greedy"], 10) for each in responses))


@SLOW
def test_a_notebooks_class_and_a_later_cells_helper_reach_worker_processes():
    cells = {"__name__": "__main__", "cardsim": cardsim}
    mine = "class Mine(cardsim.Strategy):\n def choose(self, view): return last(view.legal_moves)"
    run_as_cell(f"@cardsim.compiled\n{mine}", cells)
    run_as_cell("def last(moves): return moves[-1]", cells)
    lineup = [cells["Mine"], PlainGreedy]
    assert same_games(*(cardsim.simulate(lineup, 20, jobs=jobs) for jobs in (2, 1)))


@SLOW
def test_a_strategy_without_memory_is_known_to_have_none():
    class Tabled(cardsim.Strategy):
        places: ClassVar = {"pass": 0, "lay": -1, "fold": 1}

        def choose(self, view):
            return view.legal_moves[self.places[view.legal_moves[0].kind]]

    game, _ = next(decisions(cardsim.sample_deck(), cardsim.Rules(), 2, 0))
    for plain, remembers in ((Tabled, False), (Remembering, True)):
        adviser = Adviser(cardsim.compiled(plain)(), game.setup)
        adviser.advise(game)
        assert adviser.has_changed_itself == remembers


SOURCE = """import cardsim, collections, random, decimal, numpy
LOG, PRICE, ROW, MEAN = [], decimal.Decimal("0.1"), numpy.zeros(3), numpy.mean([1, 2])
def again(n): return again(n)
@cardsim.compiled
class Mine(cardsim.Strategy):
    def choose(self, view):
        {}
        return view.legal_moves[0]
"""


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("print(view)", "`print(view)` is not supported"),
        ("x = random.random()", "`random.random()` is not supported"),
        ("x = f'{view.seat}'", "is not supported"),
        ("x = view.hand[0].name.upper()", "is not supported"),
        ("x = round(view.target, 2)", "is not supported"),
        ("view.seat = 1", "is not supported"),
        ("x = view.move_count", "nothing called move_count"),
        ("x = view.hand[0].valeu", "nothing called valeu"),
        ("x = unknown", "nothing called unknown"),
        ("x = (card for card in view.hand)", "Put list() round it"),
        ("x = [view]", "not stored"),
        ("x = collections.defaultdict(lambda: view.random_below(9))", "cannot use a variable"),
        ("x = (view.round > MEAN) is True", "Use =="),
        ("x = (view.round > MEAN) + (view.seat >= 1)", "Put int() round one"),
        ("y = view.round > ROW[0]; x = y + (y & view.opens)", "Put int() round one"),
        *(
            pytest.param(*case, marks=SLOW)
            for case in [
                ("LOG.append(1)", "cannot be changed"),
                ("x = [c for c in {c.element for c in view.hand}][0]", "order of a set"),
                ("x = max({c.element for c in view.hand}, key=len)", "order of a set"),
                ("x = sorted({7, 3, 1}, key=lambda n: n > 2)[-1]", "no key that ties"),
                ("x = {n: place for place, n in enumerate({7, 3, 1})}", "order of a set"),
                ("x = (lambda rest: next(rest) + next(rest))(iter([1, 2]))", "used up"),
                ("x = {1: 2}.keys() == {1}", "cannot be compared"),
                ("x = ROW.copy()", "cannot be copied"),
                ("x = ROW[:1] == 0", "cannot be sliced"),
                ("x = view.hand[9]", "IndexError"),
                ("x = 1 / (view.seat - view.seat)", "ZeroDivisionError"),
                ("x = 3**40 * view.round", "exact only up to"),
                ("x = view.hand + 1", "takes numbers"),
                ("x = self.unset", "self.unset has not been set"),
                ("raise ValueError('mine')", "ValueError: mine"),
            ]
        ),
    ],
)
def test_what_would_behave_differently_is_refused_at_its_line(folder, line, reason):
    Path("mine.py").write_text(SOURCE.format(line))
    ran = cli("run", "--strategies", "mine.py,greedy", "--games", 2)
    assert ran.code
    assert reason in ran.err
    assert "mine.py, line 7" in ran.err


@pytest.mark.parametrize(
    ("line", "reason"),
    [("again(1)", "cannot call itself"), ("x = PRICE * 2", "uses Decimal('0.1')")],
)
def test_recursion_and_inexact_data_are_refused(folder, line, reason):
    Path("mine.py").write_text(SOURCE.format(line))
    assert reason in cli("run", "--strategies", "mine.py,greedy").err


def test_a_decorated_file_is_listed_as_compiled_and_only_plain_classes_are_taken(folder):
    Path("strategies").mkdir()
    Path("strategies/mine.py").write_text(SOURCE.format("pass"))
    assert '"name": "mine",\n      "kind": "compiled"' in cli("strategies", "--json").out
    with pytest.raises(cardsim.InputError, match=r"derived from cardsim\.Strategy"):
        cardsim.compiled(type(cardsim.make_strategy("greedy")))


def test_a_long_run_of_plain_python_says_what_would_speed_it_up(monkeypatch):
    monkeypatch.setattr("cardsim._running.parallel.dispatch.Run.is_worth_workers", True)
    notes = []
    cardsim.simulate([PlainGreedy, "greedy"], 40, notes=notes.append)
    assert [note.code for note in notes].count("running.could_compile") == 1
