"""Ten plain strategies that were written without the compiler in mind, for `write_once.py`."""

# They are left as a researcher would write them.
# mypy: allow-untyped-defs, allow-untyped-calls, disable-error-code="var-annotated"
# ruff: noqa: B905

import math
from collections import Counter, defaultdict
from statistics import mean

import cardsim


def by_element(cards):
    groups = defaultdict(list)
    for card in cards:
        groups[card.element].append(card)
    return groups


def best_total(cards):
    """The highest total of any one-element set among these cards."""
    totals = []
    for group in by_element(cards).values():
        values = [card.value for card in group]
        totals.append(sum(v for v in values if v > 0) or max(values))
    return max(totals, default=0)


def give_up(view):
    """Pass if that is allowed, or else fold the loneliest, poorest card."""
    if view.pass_move is not None:
        return view.pass_move
    counts = Counter(card.element for card in view.hand)
    return min(view.folds, key=lambda m: (counts[m.cards[0].element], m.cards[0].worth))


def rivals_in(view):
    return [s for s in range(view.players) if s != view.seat and view.in_round[s]]


class ReserveKeeper(cardsim.Strategy):
    """Leads low from its strongest element, raises as needed, and banks the rest when alone."""

    def choose(self, view):
        if not view.lays:
            return give_up(view)
        if not rivals_in(view):
            return max(view.lays, key=lambda m: len(m.cards))

        strongest = max(view.lays, key=lambda m: m.total)
        if view.rules.laps == "one":
            return strongest
        if view.pass_move is not None and view.totals[view.seat] >= view.target:
            return view.pass_move

        element = strongest.cards[0].element
        options = [m for m in view.lays if m.cards[0].element == element]
        ahead = [m for m in options if view.opens or m.total > view.target]
        return min(ahead or options, key=lambda m: (len(m.cards), m.total))


class WeakHandYielder(cardsim.Strategy):
    """Lets the round go for one card when its hand is weak, and otherwise goes all out."""

    weak_below: float = cardsim.parameter(
        2.3, low=0, high=8, help="A weak best set, in average cards."
    )

    def prepare(self, deck, rules, players):
        self.seen = {}

    def choose(self, view):
        if not view.lays:
            return give_up(view)

        self.seen.update(((view.attribute, card.number), card.value) for card in view.hand)
        weak = best_total(view.hand) < self.weak_below * mean(self.seen.values())
        first_lap = view.pass_move is None
        if weak and first_lap and rivals_in(view):
            if view.folds:
                return give_up(view)
            counts = Counter(card.element for card in view.hand)
            singles = [m for m in view.lays if len(m.cards) == 1]
            if singles:
                return min(singles, key=lambda m: (counts[m.cards[0].element], m.cards[0].worth))
            return min(view.lays, key=lambda m: len(m.cards))
        return max(view.lays, key=lambda m: (m.total, len(m.cards)))


class CardCounter(cardsim.Strategy):
    """Deals rivals imaginary hands from the unseen cards, and commits if it usually wins."""

    samples: int = cardsim.parameter(8, low=1, high=200, help="Imaginary hands for each rival.")
    confidence: float = cardsim.parameter(
        0.45, low=0, high=1, help="The chance it needs to commit."
    )

    def imagine_hand(self, view, seat, pool):
        pool = list(pool)
        size = min(view.hand_sizes[seat], len(pool))
        return [pool.pop(view.random_below(len(pool))) for _ in range(size)]

    def choose(self, view):
        if not view.lays:
            return give_up(view)
        best = max(view.lays, key=lambda m: (m.total, len(m.cards)))

        chance = 1.0
        for seat in rivals_in(view):
            pool = view.maybe_in_hand(seat)
            element = view.laid_elements[seat]
            beaten = 0
            for _ in range(self.samples):
                hand = self.imagine_hand(view, seat, pool)
                if element is None:
                    reach = best_total(hand)
                else:
                    extra = sum(c.value for c in hand if c.element == element and c.value > 0)
                    reach = view.totals[seat] + extra
                beaten += best.total > reach
            chance *= beaten / self.samples

        if chance >= self.confidence:
            return best
        if view.pass_move is not None or view.folds:
            return give_up(view)
        return min(view.lays, key=lambda m: (len(m.cards), m.total))


class RivalProfiler(cardsim.Strategy):
    """Remembers which rivals come back with a second lay, and risks less against them."""

    def prepare(self, deck, rules, players):
        self.entered = defaultdict(set)
        self.raised = defaultdict(set)

    def observe(self, view):
        lays = Counter(turn.seat for turn in view.turns if turn.kind == "lay")
        for seat, count in lays.items():
            self.entered[seat].add(view.round)
            if count > 1:
                self.raised[seat].add(view.round)

    def raise_rate(self, seat):
        return (len(self.raised[seat]) + 0.5) / (len(self.entered[seat]) + 2)

    def choose(self, view):
        self.observe(view)
        if not view.lays:
            return give_up(view)

        danger = max((self.raise_rate(seat) for seat in rivals_in(view)), default=0)
        if danger < 0.2:
            return max(view.lays, key=lambda m: (m.total, len(m.cards)))
        if view.pass_move is not None and view.totals[view.seat] >= view.target:
            return view.pass_move
        ahead = [m for m in view.lays if m.total > view.target]
        return min(ahead or view.lays, key=lambda m: (len(m.cards), -m.total))


class WeightedScorer(cardsim.Strategy):
    """Scores every move by its lead, the pot, the cards it risks and the hand it leaves."""

    lead: float = cardsim.parameter(1.0, low=0, high=5, help="Weight of the lead over the target.")
    pot: float = cardsim.parameter(0.4, low=0, high=5, help="Weight of each card on the table.")
    risk: float = cardsim.parameter(0.3, low=0, high=5, help="Cost of each card put at risk.")
    pairs: float = cardsim.parameter(0.2, low=0, high=5, help="Weight of each pair left in hand.")

    def choose(self, view):
        unit = max(abs(card.value) for card in view.hand) or 1
        contested = bool(rivals_in(view))

        def score(move):
            spent = {card.number for card in move.cards}
            left = Counter(card.element for card in view.hand if card.number not in spent)
            points = self.pairs * sum(n * (n - 1) / 2 for n in left.values())
            if not contested:
                return points + len(spent)
            points -= self.risk * len(spent)
            if move.kind != "fold" and (view.opens or move.total >= view.target):
                points += self.lead * math.tanh((move.total - view.target) / unit)
                points += self.pot * view.pot_size
            return points

        return max(view.legal_moves, key=score)


class SoftmaxGambler(cardsim.Strategy):
    """Picks a lay at random, favouring high totals, so that its hand is hard to read."""

    temperature: float = cardsim.parameter(0.25, low=0.01, high=10, help="Higher is more random.")

    def choose(self, view):
        if not view.lays:
            return view.random_choice(view.legal_moves)

        totals = [move.total for move in view.lays]
        top = max(totals)
        spread = (top - min(totals)) or 1
        weights = [math.exp((total - top) / spread / self.temperature) for total in totals]

        ticket = view.random() * sum(weights)
        for move, weight in zip(view.lays, weights):
            ticket -= weight
            if ticket < 0:
                return move
        return view.lays[-1]


class TieShyTactician(cardsim.Strategy):
    """Plays as `tactician`, but pays an extra card to avoid a tie-break over a big pot."""

    big_pot: int = cardsim.parameter(
        3, low=0, high=40, help="The smallest pot worth an extra card."
    )

    usual = cardsim.make_strategy("tactician")

    def choose(self, view):
        move = self.usual.choose(view)
        if view.opens or move.kind == "fold" or view.pot_size < self.big_pot:
            return move

        tied = any(view.totals[seat] == move.total for seat in rivals_in(view))
        if tied and move.total == view.target:
            clear = [
                m
                for m in view.lays
                if m.total > view.target and len(m.cards) <= len(move.cards) + 1
            ]
            if clear:
                return min(clear, key=lambda m: (len(m.cards), m.total))
        return move


class EndgameSprinter(cardsim.Strategy):
    """Builds up one element while the stock lasts, then spends everything as it runs out."""

    sprint_at: int = cardsim.parameter(
        3, low=0, high=20, help="Stock cards per player at which to sprint."
    )

    def choose(self, view):
        if not view.lays:
            return give_up(view)

        limit = self.sprint_at * view.players
        if max(view.pile_sizes) > view.pile_sizes[view.seat]:
            limit *= 2  # Start earlier when behind.
        if not view.own_piles and view.stock_size <= limit:
            return max(view.lays, key=lambda m: (m.total, len(m.cards)))
        if not rivals_in(view):
            return max(view.lays, key=lambda m: len(m.cards))
        if view.pass_move is not None and view.totals[view.seat] >= view.target:
            return view.pass_move

        groups = by_element(view.hand)
        saved = max(groups, key=lambda e: (len(groups[e]), sum(c.worth for c in groups[e])))
        spare = [m for m in view.lays if m.cards[0].element != saved]
        return max(spare or view.lays, key=lambda m: m.total)


class TiltedStreakPlayer(cardsim.Strategy):
    """Stakes few cards while its pile grows, and one more for each round without a win."""

    stake: int = cardsim.parameter(2, low=1, high=8, help="Cards to risk in one lay after a win.")

    def prepare(self, deck, rules, players):
        self.last_pile = 0
        self.last_win = 0

    def choose(self, view):
        pile = view.pile_sizes[view.seat]
        if pile > self.last_pile:
            self.last_win = view.round - 1
        self.last_pile = pile

        if not view.lays:
            return give_up(view)
        if not rivals_in(view):
            return max(view.lays, key=lambda m: len(m.cards))

        losses = view.round - 1 - self.last_win
        affordable = [m for m in view.lays if len(m.cards) <= self.stake + losses]
        if affordable:
            return max(affordable, key=lambda m: m.total)
        if view.pass_move is not None or view.folds:
            return give_up(view)
        return min(view.lays, key=lambda m: len(m.cards))


class Sandbagger(cardsim.Strategy):
    """Banks all when alone, lays little while keeping the largest reserve, and folds loners."""

    def choose(self, view):
        hand = view.hand
        if not view.lays:
            if view.pass_move:
                return view.pass_move
            els = [c.element for c in hand]
            return min(view.folds, key=lambda m: (els.count(m.cards[0].element), m.cards[0].worth))
        if sum(view.in_round) == 1:
            return max(view.lays, key=lambda m: len(m.cards))
        if (
            view.pass_move
            and view.totals[view.seat] >= view.target
            and sum(t == view.target and i for t, i in zip(view.totals, view.in_round)) == 1
        ):
            return view.pass_move

        def score(m):
            e = m.cards[0].element
            reserve = sum(c.value for c in hand if c.element == e)
            ties = m.total == view.target and not view.opens
            return 100 * reserve - 10 * len(m.cards) - 1000 * ties

        return max(view.lays, key=score)


ALL = [kind for kind in list(globals().values()) if hasattr(kind, "choose")]
