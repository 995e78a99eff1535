"""All that a report recommends, and the sentences for it."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

from cardsim._common.messages import Message
from cardsim._design.judging.limits import TIES, Limit
from cardsim._design.judging.phrases import rules_told, sentences
from cardsim._design.judging.side_effects import moved, side_effects
from cardsim._design.report.advice.of_deck import (
    DieAdvice,
    EditAdvice,
    advice_of_die,
    advice_of_edits,
)
from cardsim._design.report.advice.of_rules import RuleAdvice, advice_of_rules
from cardsim._design.report.advice.progress import mends
from cardsim._design.report.evidence.gathering import Evidence
from cardsim._design.report.finding import Finding
from cardsim._running.runner import Runner

_PART = 0.5  # Of a figure's excess: what advice must take away, to be said to help it.


class Advice(NamedTuple):
    evidence: Evidence
    rules: RuleAdvice | None
    edits: EditAdvice | Message | None
    die: DieAdvice | None

    def with_edits(self, finding: Finding, gain: Message | None = None) -> Finding:
        """`gain` is what the edits do for this finding, beside evening out the cards."""
        if not isinstance(edits := self.edits, EditAdvice):
            return _unhelped(finding, edits)
        found, limits = edits.balance, self.evidence.request.limits
        counts = [
            sum(row["verdict"] in ("strong", "weak") for row in run.cards)
            for run in (edits.before, edits.after)
        ]
        fewer = Message(
            "report.fewer_uneven_at",
            "With {players} players, the number of cards that are too strong or too weak goes "
            "from {before} to {after}.",
            before=counts[0],
            after=counts[1],
            players=edits.after.plan.players,
        )
        fewer_if_any = fewer if any(counts) else None
        remedy = sentences(found._gain(found._checks[0].spread), found._kinds(), fewer_if_any)
        advice = _told(remedy, gain, side_effects(self.evidence.trials, edits.trials, limits))
        step = Message(
            "report.step_edits",
            "Make {count} edit to the cards. {gain}",
            "Make {count} edits to the cards. {gain}",
            count=len(found._edits),
            gain=gain or fewer_if_any,
        )
        step = sentences(
            step,
            Message(
                "report.run_edits",
                "The first command writes the edited deck to a new file, and the second checks it.",
            )
            if edits.command
            else None,
        )
        return replace(finding, advice=advice, step=step, command=edits.command, then=edits.then)

    def with_die(self, finding: Finding) -> Finding:
        if self.die is None:
            return finding
        now, players = self.evidence.trials, self.evidence.plan.players
        advice = _told(
            step := Message(
                "report.take_off_die",
                "Take {attributes:and} off the die.",
                attributes=self.die.removed,
            ),
            moved(
                Message(
                    "report.moves", "With {players} players, {what} goes from {before} to {after}."
                ),
                TIES,
                now[players],
                self.die.trials[players],
            ),
            side_effects(now, self.die.trials, self.evidence.request.limits, [TIES.name]),
        )
        return replace(finding, advice=advice, step=step, command=self.die.command)

    def with_rules(
        self, finding: Finding, tables: Collection[int], gain: Message | None
    ) -> Finding:
        """For a finding that the new rules help with at these tables. It gives all of them."""
        if self.rules is None or not self.rules.trials.keys() & tables:
            return finding
        now, after, plan = self.evidence.trials, self.rules.trials, self.evidence.plan
        limits, before = (
            self.evidence.request.limits,
            {n: plan.rules_for(n) for n in {*now, *after}},
        )
        changes = rules_told(
            before, dict(sorted((before | {n: t.plan.rules for n, t in after.items()}).items()))
        )
        aims = [
            e.name for e in limits for n in after.keys() & now if mends(e, now[n], after[n], _PART)
        ]
        remedy = sentences(Message("report.change_rules", "Change the rules."), *changes)
        run = (
            Message(
                "report.run_rules",
                "The first command saves the new rules, and the second checks them.",
            )
            if self.rules.then
            else None
        )
        others = (
            Message(
                "report.other_rules", 'The command "cardsim fit" offers other rules for your goals.'
            )
            if any(e.is_goal for e in limits)
            else None
        )
        effects = sentences(side_effects(now, after, limits, aims), others, run)
        advice, (_, command, then) = _told(remedy, gain, effects), self.rules
        step = sentences(remedy, gain, run)
        return replace(finding, advice=advice, step=step, command=command, then=then)

    def for_limit(self, finding: Finding, limit: Limit, tables: list[int]) -> Finding:
        """`tables` are those at which it is broken, the worst first."""
        now = self.evidence.trials

        def gain(advice: RuleAdvice | EditAdvice | DieAdvice | Message | None) -> Message | None:
            after = {} if advice is None or isinstance(advice, Message) else advice.trials
            helped = (n for n in tables if n in after and mends(limit, now[n], after[n], _PART))
            return next(
                (
                    moved(
                        Message(
                            "report.moves",
                            "With {players} players, {what} goes from {before} to {after}.",
                        ),
                        limit,
                        now[n],
                        after[n],
                    )
                    for n in helped
                ),
                None,
            )

        if limit.name == TIES.name and gain(self.die):
            return self.with_die(finding)
        if told := gain(self.rules):
            return self.with_rules(finding, tables, told)
        if told := gain(self.edits):
            return self.with_edits(finding, told)
        return _unhelped(
            finding,
            Message("report.no_switch_helps", "No change that was tried was shown to help."),
        )


def _unhelped(finding: Finding, why: Message | None) -> Finding:
    plain = finding.plain and sentences(finding.plain, why)
    return replace(finding, detail=sentences(finding.detail, why), plain=plain)


def _told(remedy: Message, gain: Message | None, effects: Message) -> Message:
    return Message(
        "report.remedy",
        "{first} {remedy} {gain} {effects}",
        first=None,
        remedy=remedy,
        gain=gain,
        effects=effects,
    )


def without_repeats(findings: list[Finding]) -> Iterator[Finding]:
    """One change may help with several findings, and is told in full with the first."""
    told: list[tuple[Message, Finding]] = []
    for each in findings:
        values = each.advice.values if each.advice else {}
        if first := next((its for remedy, its in told if remedy == values.get("remedy")), None):
            same = Message(
                "report.same_remedy",
                "{first} The same change helps here as was given for this finding: “{earlier}” "
                "{gain}",
                **values,
                earlier=first.gist or first.headline,
            )
            yield replace(each, advice=same)
        else:
            told += [(values["remedy"], each)] if values else []
            yield each


def advice_on(runner: Runner, evidence: Evidence) -> Advice:
    runner.stage = "searching"
    rules, die = advice_of_rules(runner, evidence), advice_of_die(runner, evidence)
    return Advice(evidence, rules, advice_of_edits(runner, evidence), die)
