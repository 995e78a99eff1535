"""A compiled strategy: simple Python over numbers, which runs at the engine's speed."""

import cardsim


class Hoarder(cardsim.CompiledStrategy):
    """Lays the set with the best total, less a price for each card that leaves its hand."""

    price: float = cardsim.parameter(3.0, help="What keeping a card is worth, in points.")

    def choose(self, view: cardsim.CompiledView) -> int:
        best_move, best_gain = -1, 0.0
        for index in range(view.move_count):
            move = view.move(index)
            gain = view.total_after(move) / view.scale - self.price * view.cards_in(move)
            if view.is_lay(move) and (best_move < 0 or gain > best_gain):
                best_move, best_gain = move, gain
        return best_move if best_move >= 0 else cheapest_fold(view)


def cheapest_fold(view: cardsim.CompiledView) -> int:
    """Helper functions are compiled along with the strategy."""
    cheapest = -1
    for slot in range(view.slot_count):
        if view.card(slot) >= 0 and (cheapest < 0 or view.worth(slot) < view.worth(cheapest)):
            cheapest = slot
    return view.first_fold + cheapest
