"""Their former place, until `_research` imports from the new one."""

# mypy: implicit-reexport

from cardsim._strategies.builtin.network.playing import CARDS, ITSELF, judge, lead_of, merit  # noqa: F401
