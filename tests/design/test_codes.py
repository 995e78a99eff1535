"""In JSON, codes stand beside the sentences. DataFrames hold only the sentences."""

import json

import cardsim
from tests.design.decks import identical, planted


def plain(result):
    return json.loads(json.dumps(result.summary()))


def by_code(data, codes="finding_codes", texts="findings"):
    return dict(zip(data[codes], data[texts], strict=True))


def test_cards():
    found = cardsim.cards(planted(), games=20_000)
    data = plain(found)
    assert by_code(data)["cards.verdicts"].startswith("Of 60 different cards: 1 strong")
    monster, dud = data["cards"][3], data["cards"][40]
    assert monster["reason_codes"] == ["cards.high_values"]
    assert dud["reason_codes"] == ["cards.low_values", "cards.beaten"]
    assert ". No attribute is higher" in dud["reason"]
    for name in ("cards", "elements", "faces"):
        table = getattr(found, name)()
        assert all(bool(row["reason"]) == bool(row["reason_codes"]) for row in data[name])
        assert list(table["reason"]) == [row["reason"] for row in data[name]]
        assert "reason_codes" not in table


def test_compare():
    found = by_code(plain(cardsim.compare(changes={"laps": "one"}, games=2000)))
    assert found["compare.changed"] == "From A to B, these changed:"
    assert found["compare.measure_changed"].startswith("- ")


def test_balance():
    data = plain(cardsim.balance(identical(), legendary=["card 1"], tie_rate=0.01, games=200))
    found = by_code(data)
    assert next(iter(found.values())).startswith("Change nothing. ")
    assert found["balance.tie_rate_not_met"].startswith("The limit of 1.00% tied rounds")
    assert by_code(data, "note_codes", "notes")["balance.legendary"].endswith(": card 1.")


def test_report():
    data = plain(cardsim.report(identical(16), games=200))
    found = {each["code"]: each for each in data["findings"]}
    small = found["report.deck_too_small"]
    assert small["headline"] == "The deck is too small for more than 3 players."
    assert small["detail"].endswith("For 6 players it needs at least 30 cards.")
    assert found["report.flat_attribute"]["detail"].startswith("Every card has the same value")
    assert len(data["reading"]) == len(data["reading_codes"])
