"""What counts as a problem at a table, and whether the deck or the rules are behind it."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from cardsim._analysis.statistics.ratios import Estimate
from cardsim._analysis.summary import SECONDS_PER_TURN
from cardsim._common.formatting import Unit
from cardsim._common.text import listed
from cardsim._design.measuring.lineups import JUDGE
from cardsim._design.report.evidence.trials import Trial
from cardsim._design.report.findings.finding import Source
from cardsim._design.report.phrases import number, seat_name, stated

# Two decks differ if their figures are further apart than this part of the limit.
_DIFFERENT = 0.25
_OF_FAIR = "of a fair share"


@dataclass(frozen=True)
class Limit:
    topic: str
    what: str
    unit: Unit
    noun: str
    bound: float
    side: int  # 1 if a figure above the bound is bad, and -1 if one below it is.
    figure: Callable[[Trial], Estimate]
    told: Callable[[Trial], str]
    problem: str
    fine: str | None
    deck_advice: str
    rules_advice: str = ""

    def stated(self, estimate: Estimate) -> str:
        return stated(estimate, self.unit, self.noun)

    @property
    def described(self) -> str:
        bound = f"{number(self.bound, self.unit).replace('.0', '')} {self.noun}".strip()
        return f"{self.what} is {'over' if self.side > 0 else 'under'} {bound}"

    def excess(self, estimate: Estimate) -> Estimate:
        """How far it is on the bad side of the bound."""
        value, *ends = (self.side * (each - self.bound) for each in estimate)
        return Estimate(value, min(ends), max(ends))

    def is_broken(self, estimate: Estimate) -> bool:
        return self.excess(estimate).low > 0

    def is_kept(self, estimate: Estimate) -> bool:
        return self.excess(estimate).high <= 0

    def severity(self, estimate: Estimate) -> float:
        return float((max(estimate.value, self.bound / 100) / self.bound) ** self.side)

    def source(self, deck: Estimate, neutral: Estimate) -> Source:
        """For a deck that breaks the limit, from how the neutral deck fares."""
        mine, theirs = self.excess(deck), self.excess(neutral)
        slack = _DIFFERENT * max(self.bound, neutral.value if self.side > 0 else 0)
        is_worse, is_alike = mine.low - theirs.high > slack, mine.high - theirs.low <= slack
        if self.is_broken(neutral):
            return "both" if is_worse else "rules"
        if is_alike:
            return "rules"
        return "deck" if is_worse or self.is_kept(neutral) else "unclear"


def _seat_gap(trial: Trial) -> Estimate:
    """Two points are little between two players, and much among six."""
    return Estimate(*(each / (trial.fair_share or 1) for each in trial.seat_gap))


def _seats_told(trial: Trial) -> str:
    def seat(index: int) -> str:
        youngest = ", which goes to the youngest player," * (index == 0)
        share = stated(trial.seats[index], "share")
        return f"the {seat_name(index, trial.plan.players)} seat{youngest} wins {share}"

    best, worst = trial.best_and_worst_seats
    named = listed([seat(index) for index in sorted({0, worst, best})])
    return f"{named}; the gap is {stated(_seat_gap(trial), 'share', _OF_FAIR)}"


def _length_told(trial: Trial) -> str:
    rounds, minutes = (stated(trial.figure(name), "count", name) for name in ("rounds", "minutes"))
    stopped = ", counting unfinished games only until they were stopped"
    stopped *= trial.figure("unfinished").value > 0
    return (
        f"a {trial.plan.rules.mode} game averages {rounds}, "
        f"or {minutes} at {SECONDS_PER_TURN} seconds a turn{stopped}"
    )


def _skill_edge(trial: Trial) -> Estimate:
    fair = trial.fair_share_against_random
    if not fair:
        return Estimate(math.nan, -math.inf, math.inf)
    return Estimate(*(each - fair for each in trial.figure("skill")))


def _skill_told(trial: Trial) -> str:
    return (
        f"{JUDGE} wins {stated(trial.figure('skill'), 'share')} of games against random play, "
        f"where luck alone would give {number(trial.fair_share_against_random, 'share')}"
    )


def _comebacks_told(trial: Trial) -> str:
    return (
        f"the player in front after round {trial.halfway}, about halfway, goes on to lose "
        f"{stated(trial.halfway_comebacks, 'share')} of the time"
    )


def _share_told(name: str, ending: str) -> Callable[[Trial], str]:
    return lambda trial: f"{stated(trial.figure(name), 'share')} {ending}"


def _measured(name: str) -> Callable[[Trial], Estimate]:
    return lambda trial: trial.figure(name)


_SHORTEN = "Try fewer cards, or fewer and bigger elements, so that more are laid at a time."
_RESHAPE = "Try values that vary more from card to card, in elements of about the same size."

SEATS = Limit(
    topic="seats",
    what="the gap between the best and worst seats",
    unit="share",
    noun=_OF_FAIR,
    bound=0.08,
    side=1,
    figure=_seat_gap,
    told=_seats_told,
    problem="Some seats win more than others",
    fine="The seats are close to fair",
    deck_advice=_RESHAPE,
    rules_advice="Take turns to lead the first round, from one game to the next.",
)
SKILL = Limit(
    topic="skill",
    what="a skilled player's lead over a fair share",
    unit="points",
    noun="points",
    bound=0.05,
    side=-1,
    figure=_skill_edge,
    told=_skill_told,
    problem="Luck decides nearly everything",
    fine="Skill pays",
    deck_advice="Give players more to choose between: a few big elements, and cards that are "
    "high in some attributes and low in others.",
)
BREVITY = Limit(
    topic="length",
    what="the average game",
    unit="count",
    noun="rounds",
    bound=5,
    side=-1,
    figure=_measured("rounds"),
    told=_length_told,
    problem="The game is over in a few rounds",
    fine=None,
    deck_advice="Add cards, or split them into more elements, so that fewer go in each round.",
    rules_advice="A bigger deck lasts longer.",
)
DURATION = Limit(
    topic="length",
    what="the average game",
    unit="count",
    noun="minutes",
    bound=60,
    side=1,
    figure=_measured("minutes"),
    told=_length_told,
    problem="The {mode} game takes over an hour",
    fine="The {mode} game averages under an hour",
    deck_advice=_SHORTEN,
    rules_advice="Play with fewer cards, or agree on a time to stop and count them.",
)
UNFINISHED = Limit(
    topic="length",
    what="the share of unfinished games",
    unit="share",
    noun="",
    bound=0.01,
    side=1,
    figure=_measured("unfinished"),
    told=_share_told("unfinished", "of games are stopped at max_rounds, with no winner"),
    problem="Some {mode} games do not finish",
    fine=None,
    deck_advice=_SHORTEN,
    rules_advice="Play with fewer cards, or raise max_rounds.",
)
TIES = Limit(
    topic="ties",
    what="the share of tied rounds",
    unit="share",
    noun="",
    bound=0.15,
    side=1,
    figure=_measured("tied_rounds"),
    told=_share_told("tied_rounds", "of rounds go to a tie-break"),
    problem="Rounds often tie",
    fine="Rounds do not tie too often",
    deck_advice="Use a wider range of values, so that equal totals are rarer.",
    rules_advice="A wider range of values makes equal totals rarer.",
)
DRAWS = Limit(
    topic="ties",
    what="the share of drawn games",
    unit="share",
    noun="",
    bound=0.1,
    side=1,
    figure=_measured("drawn_games"),
    told=_share_told("drawn_games", "of games end with a shared win"),
    problem="Games are often drawn",
    fine="Drawn games are not too common",
    deck_advice="Try fewer, bigger elements, so that rounds differ more in the cards they win.",
    rules_advice="Agree on a way to settle equal scores.",
)
COMEBACKS = Limit(
    topic="comebacks",
    what="the share of comebacks from halfway",
    unit="share",
    noun="",
    bound=0.15,
    side=-1,
    figure=lambda trial: trial.halfway_comebacks,
    told=_comebacks_told,
    problem="Comebacks are rare",
    fine="Comebacks happen",
    deck_advice=_RESHAPE,
)
LIMITS = (SEATS, SKILL, BREVITY, DURATION, UNFINISHED, TIES, DRAWS, COMEBACKS)
