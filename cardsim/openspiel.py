"""The game in OpenSpiel, and OpenSpiel's bots at our table. It needs the `openspiel` extra.

Importing this module registers the game, so that `pyspiel.load_game("cardsim")` finds it.
"""

from cardsim._common import require

require("pyspiel", "openspiel")

from cardsim._frontends.openspiel.game import load_game  # noqa: E402
from cardsim._frontends.openspiel.players import BotStrategy, as_policy  # noqa: E402

__all__ = ["BotStrategy", "as_policy", "load_game"]
