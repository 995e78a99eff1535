"""Whether a change is a step forward. Advice must be, or following it could go in a circle."""

from collections.abc import Sequence

from cardsim._design.judging.limits import Limit
from cardsim._design.judging.trials import Trial


def mends(limit: Limit, before: Trial, after: Trial, part: float = 1) -> bool:
    """Whether it was surely broken, is surely better, and has lost this part of its excess."""
    old, new = (limit.excess(limit.figure(each)) for each in (before, after))
    return (
        old.low > 0 and new.high < old.value and new.value <= min(old.low, (1 - part) * old.value)
    )


def is_progress(limits: Sequence[Limit], before: Trial, after: Trial) -> bool:
    """Fewer goals are missed; or as many, and fewer usual limits; or one is halved at no cost."""

    def missed(trial: Trial) -> tuple[int, int]:
        found = [each.is_goal for each in limits if each.verdict(trial) == "missed"]
        return found.count(True), found.count(False)

    def worsens(limit: Limit) -> bool:
        old, new = (limit.excess(limit.figure(each)) for each in (before, after))
        return new.low > 0 and (old.low <= 0 or new.low > old.high)

    if missed(after) < missed(before) and any(mends(each, before, after) for each in limits):
        return True
    return any(mends(each, before, after, 0.5) for each in limits) and not any(map(worsens, limits))
