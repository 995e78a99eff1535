"""Each code has one wording with the values that it needs, and a sentence suits its reader."""

import ast
import pickle
import re
import string
from collections import defaultdict
from decimal import Decimal

import pytest

import cardsim
from cardsim._common.formatting import Quantity
from cardsim._common.messages import Message, Option, naming, speaking, worded
from cardsim._common.messages.language import LABEL_CONTEXT
from tests import translations

SENTENCES = [*translations.sentences_in_python(), *translations.sentences_in_templates()]


def values_needed(sentence):
    text = sentence.english + (sentence.plural or "")
    fields = {field for _, field, _, _ in string.Formatter().parse(text) if field}
    needed = {field for field in fields if "=" not in field}
    return needed | {"count"} if sentence.plural else needed


def test_a_message_that_is_given_values_has_all_that_it_needs():
    filled = [sentence for sentence in SENTENCES if sentence.values]
    assert len(filled) > 500
    assert [found.place for found in filled if not values_needed(found) <= found.values] == []


def test_a_code_has_one_wording():
    wordings = defaultdict(set)
    for sentence in SENTENCES:
        if sentence.context != LABEL_CONTEXT:
            wordings[sentence.context].add((sentence.english, sentence.plural))
    assert [code for code, texts in wordings.items() if len(texts) > 1] == []


def test_every_error_and_note_has_a_code():
    raisers = translations.calls_of("InputError", "StrategyError", "notify", "notify_once")
    messages = [(place, call.args[0]) for place, call in raisers]
    made = [(place, call) for place, call in messages if ast.unparse(call).startswith("Message(")]
    made += translations.calls_of("input_error")
    assert len(made) > 300
    assert [place for place, call in made if len(call.args) < 2] == []


def test_no_error_is_raised_as_prose():
    prose = ast.Constant | ast.JoinedStr | ast.BinOp
    calls = translations.calls_of(*translations.RAISERS)
    assert [place for place, call in calls if isinstance(call.args[0], prose)] == []


def test_no_wording_tells_a_python_caller_of_a_flag():
    """Only the command line's own messages, and whole commands, may spell one out."""
    contexts = {sentence.context for sentence in SENTENCES}
    found = []
    for sentence in SENTENCES:
        if sentence.context.startswith("cli.") or f"{sentence.context} in_python" in contexts:
            continue
        if re.search(r"(?<![\w-])--[a-z]", re.sub(r"`cardsim [^`]*`", "", sentence.english)):
            found.append(sentence.context)
    assert found == []


@pytest.mark.parametrize(
    ("template", "value", "in_python", "in_a_shell"),
    [
        ("Add {resume=True}.", None, "Add resume=True.", "Add --resume."),
        (
            "{ranges=} or {decimal='point'}",
            None,
            "ranges= or decimal='point'",
            "--range or --decimal point",
        ),
        ("{x}", Option("sheet", "My cards"), "sheet='My cards'", "--sheet 'My cards'"),
        ("{x}", Option("die", ["a", "b"]), "die=['a', 'b']", "--die a,b"),
        ("No. {x} Try.", None, "No. Try.", None),
        ("{x}", "{braces} stay", "{braces} stay", None),
        ("{x}", Decimal("1.50"), "1.5", None),
        ("{x}; {x:or}; {x:and}", [*"abc"], "a, b, c; a or b or c; a, b and c", None),
        ("{x:and 3}", [*"abcde"], "a, b and 3 others", None),
        (
            "{x} ({x:interval})",
            Quantity((0.1534, 0.1519, 0.1541), "share", decimals=1),
            "15.3% (15.1 to 15.5%)",
            None,
        ),
    ],
)
def test_templates(template, value, in_python, in_a_shell):
    message = Message("test.template", template, x=value)
    assert (str(message), worded(message, "flag")) == (in_python, in_a_shell or in_python)


def test_an_error_from_a_worker_is_worded_for_whoever_reads_it():
    message = Message("running.worker_died", "A worker died. Try {jobs=1}.")
    sent = pickle.dumps(cardsim.StrategyError(message, 7))
    error = pickle.loads(sent)
    assert (error.message.code, error.game) == ("running.worker_died", 7)
    assert "jobs=1" in str(error)
    with naming("flag"):
        assert "--jobs 1" in str(error)


def test_a_strategy_can_still_raise_an_error_with_its_own_text():
    error = pickle.loads(pickle.dumps(cardsim.InputError("No {deck} of --mine.")))
    assert str(error) == str(error.message) == error.args[0] == "No {deck} of --mine."
    assert isinstance(error, ValueError)


def test_a_label_takes_the_form_that_its_count_needs():
    with speaking("uk"):
        labels = [str(Message("{count} players", count=count)) for count in (1, 2, 5)]
    assert labels == ["1 гравець", "2 гравці", "5 гравців"]
