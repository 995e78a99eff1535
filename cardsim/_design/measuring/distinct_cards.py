"""The old home of `DistinctCards`, until every import names the new one."""

from cardsim._game.distinct_cards import DistinctCards

__all__ = ["DistinctCards"]

distinct_cards = DistinctCards
