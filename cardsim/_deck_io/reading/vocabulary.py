"""What the usual headers mean. A sure word settles a column's role; a possible one suggests it."""

import functools
import re
import unicodedata
from collections.abc import Iterable

from cardsim._common import unaccented


def _words(text: str) -> frozenset[str]:
    """Also without their spaces, since `NUMCOPIES` does not show where its words part."""
    words = [unaccented(word).split() for word in text.split(",")]
    return frozenset(gap.join(word) for word in words for gap in (" ", ""))


NAME = _words(
    "name, names, назва, найменування, імя, название, имя, nome, nombre, nom, nazwa, naam, "
    "kartenname"
)
POSSIBLE_NAME = _words(
    "title, card, creature, character, hero, monster, картка, карта, карточка, істота, персонаж, "
    "герой, titel, karte, carta, carte"
)
ELEMENT = _words(
    "element, elements, стихія, стихії, елемент, стихия, элемент, elemento, élément, żywioł"
)
POSSIBLE_ELEMENT = _words(
    "type, suit, faction, class, colour, color, category, kind, family, group, attribute, school, "
    "affinity, tribe, тип, масть, фракція, клас, колір, категорія, вид, група, фракция, класс, "
    "цвет, typ, farbe, tipo"
)
UNUSUAL_ELEMENT = _words("realm, domain, kingdom, clan, царство, клан")
COPIES = _words(
    "copies, qty, quantity, number of copies, no of copies, num copies, кількість, к сть, кіл сть, "
    "кількість карт, "
    "кількість копій, кількість карток, копії, копій, примірники, количество, кол во, anzahl, "
    "quantidade, cantidad, quantité, liczba kopii"
)
# These suggest copies wherever they stand in a header, and the next only as the whole of it.
ABOUT_COPIES = COPIES | _words(
    "occurrence, occurrences, duplicates, примірників, экземпляры, экземпляров, копии, копий, "
    "kopien, exemplare, stückzahl, copias, ejemplares, ocurrencias, exemplares, ocorrências, qtd, "
    "qtde, exemplaires, dexemplaires, qté, kopie, ilość"
)
POSSIBLE_COPIES = _words(
    "count, amount, copy, in deck, frequency, freq, cards, number of cards, repeats, instances, "
    "multiplicity, шт, штук, частота, повтори, повторы, повторення, тираж, наклад, число, экз, "
    "число карт, menge, stück, stk, anz, häufigkeit, vorkommen, unidades, frecuencia, cant, "
    "repeticiones, veces, número de cartas, frequência, repetições, nombre, nb, fréquence, "
    "nombre de cartes, liczba, liczba kart, sztuk"
)
# Anywhere in a header, these are a hint that it counts copies. The values must bear it out.
ABOUT_COUNTING = POSSIBLE_COPIES | _words("many, times, скільки, карт, карток, сколько, karten")
# Anywhere in a header, these make it an attribute even if its values are as small as copies.
QUALITY = _words(
    "luck, size, cost, range, level, rank, armour, armor, speed, magic, attack, defence, defense, "
    "health, strength, power, stealth, удача, розмір, вартість, ціна, броня, швидкість, магія, "
    "сила, атака, захист"
)
TIER = _words(
    "tier, tiers, rarity, rarities, rarity level, rarity tier, рідкість, рідкісність, "
    "раритетність, тір, редкость, раритетность, тир, seltenheit, rarität, rareza, raridade, "
    "rareté, rzadkość"
)
IDENTIFIER = _words("id, uid, #, n°, номер, рядок, ід, код, unnamed, row number") | {"№"}
IDENTIFIED = _words("set, deck, row, item, type, group, element, art, image, unique, uu, gu")
NO_IDENTIFIER = _words("acid, aid, fluid, humid, hybrid, liquid, raid, rapid, solid, void")
POSSIBLE_IDENTIFIER = _words("no, nr, n, num, number, index, idx, row, code, card, nummer, numero")
TOTAL = _words(
    "total, totals, grand total, subtotal, sum, average, avg, mean, bst, разом, всього, усього, "
    "сума, загалом, підсумок, середнє, итого, всего, сумма, summe, gesamt, totale, totaal, razem, "
    "łącznie, toplam"
)
STATISTIC = _words("median, max, min, maximum, minimum, std, std dev, stdev, медіана, макс, мін")
# Together, they are what `cardsim cards` writes beside the values, in one of its languages.
FIGURES = (
    frozenset({"effect", "low", "high", "verdict", "laid", "folded", "wins round"}),
    frozenset({"вплив", "від", "до", "висновок", "викладено", "скинуто", "виграє раунд"}),
)
# Bookkeeping, when every card has the same value.
EDITION = _words("generation, gen, version, edition, set, series, year, покоління, версія, рік")
PICTURE = _words(
    "art, artwork, image, img, picture, pic, illustration, photo, image file, art file, малюнок, "
    "зображення, ілюстрація, картинка, фото, арт, рисунок, изображение, иллюстрация, bild, imagen, "
    "imagem, obrazek"
)
CARD_TEXT = _words(
    "text, flavor, flavour, flavor text, flavour text, rules text, description, desc, ability, "
    "abilities, lore, quote, опис, текст, здібність, легенда, цитата, описание, beschreibung, "
    "descripción, descrição, opis"
)
TEXT = (
    PICTURE
    | CARD_TEXT
    | _words(
        "note, notes, comment, comments, url, file, preview, примітка, примітки, нотатки, коментар"
    )
)
# An empty column with one of these headers is not waiting for values.
NO_VALUES = TEXT | TIER | TOTAL | EDITION | POSSIBLE_IDENTIFIER | POSSIBLE_ELEMENT | POSSIBLE_COPIES
NO_VALUES |= _words("role, effect, keywords, artist, status, роль, ефект, художник")
# With what gives away a sheet's language. The first that fits is taken.
_COPIES_TITLES = {
    "количество": "[ыэъ]|название|стихия|имя",
    "кількість": "[а-яіїє]",
    "liczba kopii": "nazwa|żywioł",
    "quantidade": r"\bnome\b|ção|força",
    "cantidad": r"nombre\b.*elemento|fuerza|rareza",
    "quantité": r"\bnom\b|élément",
    "anzahl": "[äß]|karte|angriff|seltenheit|farbe",
    "copies": "",
}
_OF_THE_CARD = re.compile(r"^cards? | (картки|карти|карты|істоти)$")
_ROLES = NAME | ELEMENT | POSSIBLE_ELEMENT | TIER | ABOUT_COPIES | POSSIBLE_COPIES | TEXT
_AFTER_CARD = _ROLES | IDENTIFIER | POSSIBLE_IDENTIFIER


def copies_title(headers: list[str]) -> str:
    """For a new column of copies: in the language of these headers, and in their letter case."""
    text = " ".join(headers).lower()
    title = next(title for title, signs in _COPIES_TITLES.items() if re.search(signs, text))
    cases = {str.isupper: str.upper, str.islower: str.lower}
    return next((recase for has, recase in cases.items() if has(headers[0])), str.capitalize)(title)


def sure_role(word: str) -> str | None:
    """The role that a header settles, if any."""
    roles = {"name": NAME, "element": ELEMENT, "tier": TIER, "copies": COPIES}
    return next((role for role, vocabulary in roles.items() if word in vocabulary), None)


def key(text: str) -> str:
    """Text as it is compared: without letter case, width or stray spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def bare(title: str) -> str:
    """A header as it is compared: also without its accents."""
    return key(unaccented(title)).replace(", ", ",")


@functools.lru_cache(4096)  # Each separator that is tried asks about the same cells.
def word(header: str) -> str:
    """A header as the vocabulary spells it: `Card_Name:` is `name`, and `Type 2` is `type`."""
    if header.startswith("№"):
        return "№"
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-zA-Z])", " ", re.sub(r"\(.*?\)|['’ʼ`]", "", header))
    plain = " ".join(re.findall(r"[^\W\d_]+°?|#", bare(spaced)))
    rest = plain.removeprefix("card")
    return rest if rest in _AFTER_CARD else _OF_THE_CARD.sub("", plain)


def roles_in(cells: Iterable[object]) -> int:
    """How strongly a row's cells name the columns of a deck; 0 if they do not."""
    words = {word(cell) for cell in cells if isinstance(cell, str) and len(cell) < 40}
    pairs = ((NAME, POSSIBLE_NAME), (ELEMENT, POSSIBLE_ELEMENT))
    return sum(2 if words & sure else bool(words & possible) for sure, possible in pairs)
