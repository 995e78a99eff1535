"""Their former place, until `_research` imports from the new one."""

# mypy: implicit-reexport

from cardsim._strategies.builtin.network.features import lead_of  # noqa: F401
from cardsim._strategies.builtin.network.playing import CARDS, ITSELF, judge, merit  # noqa: F401
