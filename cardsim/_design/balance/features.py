"""A deck in the terms of the regression: what may make a card strong, or a game long or tied."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from cardsim._design.balance.allowed_edits import COPIES, ELEMENT, AllowedEdits, Floats, Numbers

_SIZE = 0  # Of the shapes in which a value may count, the closest to the value itself.
_SHAPES = 5


class State(NamedTuple):
    shapes: Floats  # [designs, attributes, shapes]
    levels: Numbers  # [designs, attributes]: equal values of an attribute have one number.
    elements: Numbers
    copies: Floats
    shares: Floats  # By element: of the deck.
    company: Floats  # [elements, attributes]: the sizes of its cards' values, over the deck's size.
    counts: Floats  # By level: of the deck.


class Trends(NamedTuple):
    """[edits, features]: how each edit alone would change them."""

    card: Floats
    leaving: Floats  # Of the card's element.
    joining: Floats  # Of the element to which it moves.
    deck: Floats


class Features:
    # Among the features of a card.
    OF_ELEMENT, BY_ATTRIBUTE = slice(_SHAPES, _SHAPES + 3), slice(_SHAPES + 5, None)

    def __init__(self, allowed: AllowedEdits) -> None:
        self.allowed, self._designs = allowed, (designs := allowed.original)
        cards = designs.values[designs.of_card]
        # Outliers are trimmed, or one monster would make all the other cards look alike.
        trimmed = cards.clip(*np.quantile(cards, [0.05, 0.95], axis=0))
        self._middle, deviation = trimmed.mean(axis=0), trimmed.std(axis=0)
        self._unit = np.where(deviation > 0, deviation, np.maximum(np.ptp(cards, axis=0), 1e-9) / 3)
        self._one_card = 1 / len(cards)
        self._usual_share = float(np.sum((designs.element_sizes / len(cards)) ** 2))

        # An edit of an element or of copies is counted as one that leaves a value as it is.
        self._is_value = allowed.parts >= 0
        self._attributes = allowed.parts.clip(0)
        new = np.where(self._is_value, allowed.values, designs.values[allowed.designs, 0])
        attributes = np.r_[np.indices(designs.values.shape)[1].ravel(), self._attributes]
        values, held = np.r_[designs.values.ravel(), new], designs.values.size
        shapes = self._shapes(attributes, values)
        pairs, levels = np.unique(np.c_[attributes, values], axis=0, return_inverse=True)
        self._first_shapes = shapes[:held].reshape(*designs.values.shape, _SHAPES)
        self._first_levels = levels.ravel()[:held].reshape(designs.values.shape)
        self._new_shapes, self._new_levels = shapes[held:], levels.ravel()[held:]
        # [levels, 2]: equal values make ties, and the more so the higher they are.
        weights, sizes = 10 * designs.on_die[pairs[:, 0].astype(int)], np.empty(len(pairs))
        sizes[levels.ravel()] = shapes[:, _SIZE]
        self._level_weights = np.c_[weights, 10 * sizes]

    def _shapes(self, attributes: Numbers, values: Floats) -> Floats:
        scores = (values - self._middle[attributes]) / self._unit[attributes]
        # They level off, as a value can do no more than win the round.
        size, wider = (knee * np.tanh(scores / knee) for knee in (3, 8))
        standing = np.empty(len(values))
        for attribute in np.unique(attributes).tolist():
            these = attributes == attribute
            standing[these] = self._designs.standing_of(attribute, values[these])
        shapes = (
            size,
            size * size / 2,
            3.5 * (standing - 0.5) - size,
            wider - size,
            size * (size * size - 1.5) / 4,
        )
        return np.asarray(np.transpose(shapes) * self._designs.on_die[attributes, None])

    def state(self, edits: Sequence[int]) -> State:
        table, made = self.allowed.table(edits), [each for each in edits if self._is_value[each]]
        shapes, levels = self._first_shapes.copy(), self._first_levels.copy()
        cells = self.allowed.designs[made], self._attributes[made]
        shapes[cells], levels[cells] = self._new_shapes[made], self._new_levels[made]
        elements, copies = table[:, ELEMENT].astype(int), table[:, COPIES]
        parts, count = copies / copies.sum(), len(self._designs.element_sizes)
        company = [np.bincount(elements, parts * each, count) for each in shapes[..., _SIZE].T]
        counts: Any = np.bincount(
            levels.ravel(), parts.repeat(len(self._unit)), len(self._level_weights)
        )
        shares = np.bincount(elements, parts, count).astype(float)
        return State(shapes, levels, elements, copies, shares, np.transpose(company), counts)

    def _of_element(self, shares: Floats, company: Floats) -> Floats:
        crowd = np.log((shares + self._one_card) / (self._usual_share + self._one_card))
        return np.column_stack([crowd, crowd * crowd, company.sum(axis=1)])

    def _of_card(self, summed: Floats, sizes: Floats, shares: Floats, company: Floats) -> Floats:
        element = self._of_element(shares, company)
        fit = (sizes * company).sum(axis=1) * sizes.shape[1] / self._usual_share
        return np.column_stack([summed, element, fit, summed[:, _SIZE] * element[:, 0], sizes])

    def _uncentred(self, state: State) -> Floats:
        sizes, elements = state.shapes[..., _SIZE], state.elements
        others = state.company[elements] - sizes / state.copies.sum()
        return self._of_card(state.shapes.sum(axis=1), sizes, state.shares[elements], others)

    def of_cards(self, state: State) -> Floats:
        """[designs, features], less the deck's mean, as effects are."""
        features = self._uncentred(state)
        return np.asarray(features - state.copies @ features / state.copies.sum())

    def of_deck(self, state: State) -> Floats:
        """Its mean shapes, how often two cards have one value or one element, and its size."""
        total = state.copies.sum()
        kinship = self._kinship(state.shares).sum(axis=0)
        means = state.copies @ state.shapes.sum(axis=1) / total
        return np.array([*means, *state.counts**2 @ self._level_weights, *kinship, np.log(total)])

    def _kinship(self, shares: Floats) -> Floats:
        """[elements, 2]: the second tells small elements apart."""
        return np.column_stack(
            [10 * shares**2, np.log(shares + self._one_card) * self._usual_share]
        )

    def trends(self, state: State) -> Trends:
        cards, parts, values = self.allowed.designs, self.allowed.parts, self.allowed.values
        total, all_summed = state.copies.sum(), state.shapes.sum(axis=1)
        shift = (self._new_shapes - state.shapes[cards, self._attributes]) * self._is_value[:, None]
        old_sizes = state.shapes[cards, :, _SIZE]
        sizes, summed = old_sizes.copy(), all_summed[cards] + shift
        sizes[np.arange(len(cards)), self._attributes] += shift[:, _SIZE]
        old, moves = state.elements[cards], parts == ELEMENT
        new = np.where(moves, values, old).astype(int)
        was = state.copies[cards] / total
        now = np.where(parts == COPIES, values / total, was)

        stays, comes = now * ~moves, now * moves
        old_share, new_share = state.shares[old] - was + stays, state.shares[new] + comes
        old_company = state.company[old] - was[:, None] * old_sizes + stays[:, None] * sizes
        new_company = state.company[new] + comes[:, None] * sizes
        share = np.where(moves, new_share, old_share)
        company = np.where(moves[:, None], new_company, old_company) - sizes / total
        elements = self._of_element(state.shares, state.company)

        grown, mean = now - was, state.copies @ all_summed / total
        levels = self._new_levels, state.levels[cards, self._attributes]
        clashes = sum(
            (was * (was + sign * 2 * state.counts[level]))[:, None] * self._level_weights[level]
            for sign, level in zip((1, -1), levels, strict=True)
        )
        before = self._kinship(state.shares)
        kinship = self._kinship(old_share) - before[old] + self._kinship(new_share) - before[new]
        thinned = self._kinship(state.shares * (1 - self._one_card)) - before
        kinship += grown[:, None] / self._one_card * thinned.sum(axis=0)
        deck = (
            was[:, None] * shift + grown[:, None] * (summed - mean),
            clashes * self._is_value[:, None],
            kinship,
            grown,
        )
        return Trends(
            self._of_card(summed, sizes, share, company) - self._uncentred(state)[cards],
            self._of_element(old_share, old_company) - elements[old],
            self._of_element(new_share, new_company) - elements[new],
            np.column_stack(deck),
        )
