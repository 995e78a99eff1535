"""A plain strategy, and the one to learn from: copy this file to start your own."""

import cardsim


class Patient(cardsim.Strategy):
    """Opens with its lowest card, and saves its strength for the answer."""

    def choose(self, view: cardsim.View) -> cardsim.Move:
        if not view.lays:
            return min(view.folds, key=lambda move: move.cards[0].worth)
        if view.opens:
            return min(view.lays, key=lambda move: move.total)
        return max(view.lays, key=lambda move: move.total)
