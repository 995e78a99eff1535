"""A plain strategy with a parameter. The decorator makes it fast, and changes none of its games."""

import cardsim


@cardsim.compiled
class Hoarder(cardsim.Strategy):
    """Lays the set with the best total, less a price for each card that leaves its hand."""

    price: float = cardsim.parameter(3.0, help="What keeping a card is worth, in points.")

    def choose(self, view: cardsim.View) -> cardsim.Move:
        if not view.lays:
            return min(view.folds, key=lambda fold: fold.cards[0].worth)
        return max(view.lays, key=lambda lay: lay.total - self.price * len(lay.cards))
