"""What else a change of deck or rules does, beside what it is made for."""

from collections.abc import Collection, Mapping, Sequence

from cardsim._common.messages import Message
from cardsim._design.judging.limits import DURATION, Limit
from cardsim._design.judging.phrases import sentences
from cardsim._design.judging.trials import Trial

Trials = Mapping[int, Trial]  # By the number of players.
# A change is worth telling if it is surely this part of the figure, and half a point of a share.
_NOTABLE_PART, _NOTABLE_SHARE = 0.1, 0.005


def moved(wording: Message, limit: Limit, before: Trial, after: Trial) -> Message:
    old, new = (limit.amount_of(limit.figure(each), False) for each in (before, after))
    players, what = after.plan.players, limit.what
    return wording.with_values(players=players, what=what, before=old, after=new)


def side_effects(
    before: Trials, after: Trials, limits: Sequence[Limit], aims: Collection[str] = ()
) -> Message:
    """For each figure, its biggest change for the worse, which for length is either way.

    The `aims` are named only if they pass a limit.
    """
    found: dict[str, tuple[bool, float, float, Message]] = {}
    for limit in (*limits, DURATION):
        for players in sorted(before.keys() & after.keys()):
            old, new = before[players], after[players]
            first, second = limit.figure(old), limit.figure(new)
            breaks = limit in limits and limit.is_broken(second) and not limit.is_broken(first)
            least = max(_NOTABLE_PART * abs(first.value), _NOTABLE_SHARE)
            rise, fall = second.low - first.high, first.low - second.high
            size = max(rise, fall) if limit is DURATION else rise if limit.side > 0 else fall
            is_notable = size > least and limit.name not in (*aims, "rounds")
            if (breaks or is_notable) and (breaks, size) > found.get(limit.name, (False, 0))[:2]:
                wording = (
                    Message(
                        "report.moves_past_limit",
                        "With {players} players, {what} goes from {before} to {after}, which is "
                        "past its limit.",
                    )
                    if breaks
                    else Message(
                        "report.moves",
                        "With {players} players, {what} goes from {before} to {after}.",
                    )
                )
                found[limit.name] = breaks, size, size / least, moved(wording, limit, old, new)
    told = [each[3] for each in sorted(found.values(), key=lambda each: (-each[0], -each[2]))]
    if not told:
        return Message(
            "report.no_side_effects",
            "Length, seats, skill, ties and comebacks get no worse to speak of.",
        )
    return Message("report.side_effects", "Side effects: {effects}", effects=sentences(*told))
