"""The words that JSON holds in English, as people are shown them."""

from cardsim._common.messages import said

_VERDICTS = {
    "strong": "verdict.strong",
    "weak": "verdict.weak",
    "fine": "verdict.fine",
    "unclear": "verdict.unclear",
    "flat": "verdict.flat",
    "ties often": "verdict.ties_often",
    "twin": "verdict.twin",
    "higher": "verdict.higher",
    "lower": "verdict.lower",
    "no detectable change": "verdict.no_change",
    "matters": "verdict.matters",
    "hardly matters": "verdict.hardly_matters",
}


def verdict_word(verdict: str) -> str:
    return said(_VERDICTS[verdict])
