"""The code and the catalogues agree, and a sentence suits its reader."""

import ast
import pickle
import re
import string
from decimal import Decimal

import pytest

import cardsim
from cardsim._common.formatting import Quantity
from cardsim._common.messages import Message, Option, catalogue, naming, worded
from tests.support import ROOT

SOURCES = {
    path.relative_to(ROOT).as_posix(): ast.parse(path.read_bytes())
    for path in sorted((ROOT / "cardsim").rglob("*.py"))
}
DOMAINS = [path.stem for path in (catalogue.FOLDER / "en").glob("*.po")]


def placeholders():
    """By code: the values that any of its wordings needs."""
    found = {}
    for entry in (each for domain in DOMAINS for each in catalogue.read_catalogue(domain)):
        if entry.id:
            is_plural = entry.pluralizable
            needed = found.setdefault(entry.id[0] if is_plural else entry.id, set())
            needed |= {"count"} if is_plural else set()
            for text in entry.string if is_plural else [entry.string]:
                fields = (field for _, field, _, _ in string.Formatter().parse(text) if field)
                needed |= {field for field in fields if "=" not in field}
    return found


def calls_of(*names):
    for path, tree in SOURCES.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.Call) and getattr(node.func, "id", None) in names and node.args:
                yield f"{path}:{node.lineno}", node


def texts_in(node):
    if isinstance(node, ast.IfExp):
        return texts_in(node.body) + texts_in(node.orelse)
    return [node.value] if isinstance(node, ast.Constant) else []


def test_every_message_has_a_wording_and_the_values_that_it_needs():
    needed, wrong = placeholders(), []
    for place, call in calls_of("Message", "input_error", "said"):
        given = {keyword.arg for keyword in call.keywords}
        for code in texts_in(call.args[0]):
            if code not in needed or not (None in given or needed[code] <= given):
                wrong.append((place, code))
    assert wrong == []


def test_every_wording_is_used_and_every_code_is_worded():
    nodes = (node for tree in SOURCES.values() for node in ast.walk(tree))
    texts = {each.value for each in nodes if isinstance(each, ast.Constant)}
    for page in (ROOT / "cardsim").rglob("*.html"):
        texts |= set(re.findall(r'say\("([^"]+)"', page.read_text("utf-8")))
    is_code = re.compile(
        rf"({'|'.join(DOMAINS)})\.(?!(?:css|csv|html|js|json|py)$)[a-z0-9_]+"
    ).fullmatch
    assert {text for text in texts if isinstance(text, str) and is_code(text)} == set(
        placeholders()
    )


def test_no_error_is_raised_as_prose():
    calls = calls_of("InputError", "StrategyError", "TooBigError", "whole_number", "notify")
    prose = ast.Constant | ast.JoinedStr | ast.BinOp
    assert [place for place, call in calls if isinstance(call.args[0], prose)] == []


def test_no_wording_tells_a_python_caller_of_a_flag():
    """Only the command line's own messages, and whole commands, may spell one out."""
    found = []
    for domain in set(DOMAINS) - {"cli"}:
        for entry in catalogue.read_catalogue(domain):
            code = entry.id[0] if entry.pluralizable else entry.id
            text = code and catalogue.template(code, "keyword", 1)
            if re.search(r"(?<![\w-])--[a-z]", re.sub(r"`cardsim [^`]*`", "", text)):
                found.append(code)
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
def test_templates(template, value, in_python, in_a_shell, monkeypatch):
    monkeypatch.setitem(catalogue.DECLARED, template, template)
    message = Message(template, x=value)
    assert (str(message), worded(message, "flag")) == (in_python, in_a_shell or in_python)


def test_an_error_from_a_worker_is_worded_for_whoever_reads_it():
    sent = pickle.dumps(cardsim.StrategyError(Message("running.worker_died"), 7))
    error = pickle.loads(sent)
    assert (error.message.code, error.game, error.args) == ("running.worker_died", 7, (str(error),))
    assert "jobs=1" in str(error)
    with naming("flag"):
        assert "--jobs 1" in str(error)


def test_a_strategy_can_still_raise_an_error_with_its_own_text():
    error = pickle.loads(pickle.dumps(cardsim.InputError("No {deck} of --mine.")))
    assert str(error) == str(error.message) == error.args[0] == "No {deck} of --mine."
    assert isinstance(error, ValueError)
