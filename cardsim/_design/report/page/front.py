"""The report's page: its verdict, goals and findings, with the evidence behind them."""

from collections.abc import Sequence

from cardsim._common.messages import Message
from cardsim._deck_io.intent import Intent, intent_of
from cardsim._design.balance.allowed_edits import counted_designs
from cardsim._design.judging.phrases import deck_told, goals_told, sentences
from cardsim._design.measuring.lineups import describe_table
from cardsim._design.pages.card_map import card_map
from cardsim._design.pages.page import Group, Item, Page, Step
from cardsim._design.report.evidence.gathering import Evidence
from cardsim._design.report.finding import LEVELS, SOURCES, Finding
from cardsim._design.report.page import deck_sections, table_sections
from cardsim._design.report.page.goals import goals

# New rules change what each card is worth, so edits made before them would be wasted.
_LENGTH_GOALS = ("report.shorter_than_goal", "report.longer_than_goal")


def introduction(evidence: Evidence) -> list[Message]:
    plan, table = evidence.plan, describe_table(evidence.plan)
    played = Message(
        "report.games",
        "Main table: {table}. {count:,} game in all, seed {seed}.",
        "Main table: {table}. {count:,} games in all, seed {seed}.",
        table=table,
        count=evidence.all_games,
        seed=plan.seed,
    )
    intent, rules = intent_of(plan.deck), {n: plan.rules_for(n) for n in evidence.tables}
    has_goals = intent.goals_data() != Intent().goals_data()
    return [deck_told(plan, rules), played, *[goals_told(intent)] * has_goals]


def conclusion(findings: list[Finding]) -> Message:
    if not (advised := [each for each in findings if each.advice]):
        return Message("report.nothing_to_advise", "There is nothing more to advise.")
    is_later = any(each.headline.code in _LENGTH_GOALS for each in advised[1:])
    first = (
        Message(
            "report.rules_before_cards",
            "Change the rules before the cards, since rules change what each card is worth.",
        )
        if is_later
        else None
    )
    return sentences(
        Message(
            "report.advice_was_played",
            "Each thing to try was played first, on its own. After you take one, make a new "
            "report.",
        ),
        first,
    )


def page(evidence: Evidence, findings: list[Finding], account: Sequence[Message]) -> Page:
    deck, run, checked = evidence.plan.deck, evidence.telling_run, goals(evidence, findings)
    problems = [each for each in findings if each.level == "problem"]
    if problems:
        worst = problems[0].gist or problems[0].headline
        verdict = Message(
            "report.verdict", "Worst of {count} problems: {worst}", count=len(problems), worst=worst
        )
        verdict = (
            verdict
            if len(problems) > 1
            else Message(
                "report.one_problem", "{worst} That is the only problem found.", worst=worst
            )
        )
    elif unclear := sum(goal.verdict == "unclear" for goal in checked):
        verdict = Message(
            "report.no_problem_shown",
            "No problem was found, though {count} check is too close to call.",
            "No problem was found, though {count} checks are too close to call.",
            count=unclear,
        )
    else:
        verdict = Message(
            "report.no_problem", "No problem was found: the deck is ready for a playtest."
        )
    title = (
        Message(
            "report.map_of_tiers",
            "The cards by tier and element, each judged against its tier with {players} players",
        )
        if deck.tiers
        else Message("report.map", "The cards by element, judged with {players} players")
    ).with_values(players=run.plan.players)
    return Page(
        title=Message("report.title", "Report on {name}", name=deck.name),
        about=[*introduction(evidence), conclusion(findings)],
        verdict=verdict,
        level="problem" if problems else "fine",
        next_step=_next_step(problems),
        goals=checked,
        maps=[card_map(title, run.effects, counted_designs(deck).tolist())],
        groups=[
            Group(level, code, [_item(each) for each in findings if each.level == level])
            for level, code in LEVELS.items()
        ],
        guide=[
            *(
                (
                    Message(
                        "page.about_figures",
                        "Every figure comes from games played by the computer, which people will "
                        "not match exactly. The range beside a figure is its 95% interval: how "
                        "far chance could have moved it. A point is one game in a hundred.",
                    ),
                    Message(
                        "report.about_neutral",
                        "To tell a deck's problem from a rule's, the same rules were also played "
                        "with a neutral deck: as many cards as yours, with equal elements and "
                        "random values. What both decks show comes from the rules, for a deck of "
                        "this size. What only yours shows comes from your deck.",
                    ),
                    Message(
                        "report.about_charts",
                        "In the charts below, a dot is a figure, the line through it is its "
                        "interval, and a dashed line is the limit or the fair share. A problem is "
                        "reported only if the whole interval is past its limit.",
                    ),
                )
            )
        ],
        sections=[
            deck_sections.reading(evidence, account),
            table_sections.seats(evidence),
            table_sections.skill(evidence),
            table_sections.length(evidence),
            table_sections.ties(evidence),
            table_sections.comebacks(evidence),
            deck_sections.elements(evidence),
            deck_sections.faces(evidence),
            deck_sections.cards(evidence),
            table_sections.switches(evidence),
            deck_sections.reproducing(evidence),
        ],
    )


def _commands(finding: Finding) -> list[str]:
    return [*filter(None, [finding.command, finding.then])]


def _next_step(problems: list[Finding]) -> Step:
    for each in problems[1:]:
        if each.headline.code in _LENGTH_GOALS and each.step:
            first, run = (
                Message(
                    "report.rules_before_cards",
                    "Change the rules before the cards, since rules change what each card is "
                    "worth.",
                ),
                Message(
                    "report.run_rules",
                    "The first command saves the new rules, and the second checks them.",
                ),
            )
            return Step(
                sentences(each.headline, first, run if each.then else None), _commands(each)
            )
    advised = next((each for each in problems if each.step), None)
    if not (advised and advised.step):
        return Step(
            Message(
                "report.next_by_hand",
                "Nothing that was tried helps. Read the findings below, make a change of your "
                'own, and test it with the command "cardsim compare".',
            )
            if problems
            else Message(
                "report.next_playtest",
                'Try it with people. The command "cardsim print" makes cards to cut out, with '
                "a page of rules.",
            )
        )
    if advised is problems[0]:
        return Step(advised.step, _commands(advised))
    other = advised.gist or advised.headline
    return Step(
        Message(
            "report.next_other",
            "Nothing that was tried mends that, so begin with another problem. {other} {step}",
            other=other,
            step=advised.step,
        ),
        _commands(advised),
    )


def _item(finding: Finding) -> Item:
    plain, detail = (finding.plain, finding.detail) if finding.plain else (finding.detail, None)
    source = SOURCES[finding.source] if finding.source else None
    step = None
    if advice := finding.advice:
        # What to do is set apart from what comes of it.
        results = ["gain"] if advice.code == "report.same_remedy" else ["gain", "effects"]
        words = advice.with_values(**dict.fromkeys(results))
        step = Step(words, _commands(finding), [*filter(None, map(advice.values.get, results))])
    return Item(finding.headline, plain, detail, finding.chart, finding.topic, source, step)
