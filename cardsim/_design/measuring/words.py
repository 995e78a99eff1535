"""The words that JSON holds in English, as people are shown them."""

from cardsim._common.messages import Message

_VERDICTS = {
    "strong": Message("verdict.strong", "strong"),
    "weak": Message("verdict.weak", "weak"),
    "fine": Message("verdict.fine", "fine"),
    "unclear": Message("verdict.unclear", "unclear"),
    "flat": Message("verdict.flat", "flat"),
    "ties often": Message("verdict.ties_often", "ties often"),
    "twin": Message("verdict.twin", "twin"),
    "higher": Message("verdict.higher", "higher"),
    "lower": Message("verdict.lower", "lower"),
    "no detectable change": Message("verdict.no_change", "no detectable change"),
    "matters": Message("verdict.matters", "matters"),
    "hardly matters": Message("verdict.hardly_matters", "hardly matters"),
}


def verdict_word(verdict: str) -> str:
    return str(_VERDICTS[verdict])
