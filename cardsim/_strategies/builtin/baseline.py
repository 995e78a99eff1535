"""The two baseline strategies, exactly as docs/rules.md defines them."""

from cardsim._engine.scalar.state import as_state
from cardsim._strategies.api.base import CompiledStrategy
from cardsim._strategies.api.compiled_view import CompiledView
from cardsim._strategies.builtin.hands import greedy_move


class Random(CompiledStrategy):
    """Picks uniformly among the legal moves."""

    counts_cards = False

    def choose(self, view: CompiledView) -> int:
        return view.move(view.random_below(view.move_count))


class Greedy(CompiledStrategy):
    """Lays the highest total that it can; otherwise folds its least valuable card."""

    counts_cards = False

    def choose(self, view: CompiledView) -> int:
        return greedy_move(as_state(view))
