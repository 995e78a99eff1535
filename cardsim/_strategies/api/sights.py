"""The former name of `Observations`, until `_running` has moved to the new one."""

from cardsim._strategies.api.observations import Observations

Sights = Observations
