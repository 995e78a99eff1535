"""Small decks in the code pages of Windows are never misspelled, and seldom asked about."""

import random

import pytest

import cardsim
from cardsim._deck_io.loading import read_content
from cardsim._deck_io.reading.choices import Choices
from tests.deck_io.sheets import text

ENGLISH = "name element attack defence magic; fire water earth air"
# The code page; then the headers, the elements and the names.
LANGUAGES = {
    "French": (
        "cp1252",
        "Nom Élément Attaque Défense Magie; Feu Eau Terre Air; Sirène Araignée Géant Phénix Loup "
        "Hérisson Chèvre Bélier Dragon Fée Lièvre Vipère Ours Cerf Tortue Guêpe Corbeau Ogre Âne "
        "Éléphant Renard Sorcière Fantôme Baleine Lynx Troll Aigle Crapaud Taureau Hibou",
    ),
    "German": (
        "cp1252",
        "Name Element Stärke Abwehr Magie; Feuer Wasser Erde Luft; Bär Löwe Möwe Kröte Drache Wolf "
        "Käfer Fuchs Eichhörnchen Hirsch Büffel Adler Riese Zwerg Hexe Dämon Königin Mücke Igel "
        "Schildkröte Weißhai Eule Rabe Luchs Spinne Nixe Troll Kobold Wal Stier",
    ),
    "Spanish": (
        "cp1252",
        "Nombre Elemento Fuerza Defensa Magia; Fuego Agua Tierra Aire; Dragón León Araña Búho Lobo "
        "Águila Tiburón Ratón Oso Zorro Jabalí Murciélago Sirena Fénix Halcón Toro Ciervo Bruja "
        "Escorpión Delfín Cuervo Gigante Duende Lince Sapo Ballena Tortuga Piraña Ogro Hada",
    ),
    "Portuguese": (
        "cp1252",
        "Nome Elemento Força Defesa Magia; Fogo Água Terra Ar; Dragão Leão Onça Tubarão Lobo Águia "
        "Aranha Coruja Jacaré Falcão Urso Raposa Sereia Fênix Touro Veado Bruxa Escorpião Tamanduá "
        "Corvo Gigante Duende Lince Sapo Baleia Tartaruga Piranha Ogro Fada Gavião",
    ),
    "Polish": (
        "cp1250",
        "Nazwa Żywioł Siła Obrona Magia; Ogień Woda Ziemia Powietrze; Smok Wąż Łoś Żubr Niedźwiedź "
        "Wilk Lis Orzeł Pająk Jeż Sowa Ryś Żółw Kruk Jeleń Byk Wiedźma Olbrzym Rusałka Feniks "
        "Ropucha Wieloryb Sokół Dzik Bóbr Zając Troll Skrzat Mrówka Rekin",
    ),
    "Czech": (
        "cp1250",
        "Jméno Živel Síla Obrana Magie; Oheň Voda Země Vzduch; Drak Medvěd Liška Vlk Orel Pavouk "
        "Ježek Sova Rys Želva Havran Jelen Býk Čarodějnice Obr Víla Fénix Žába Velryba Sokol Kanec "
        "Bobr Zajíc Trol Skřítek Mravenec Žralok Vodník Netopýr Štír",
    ),
    "Turkish": (
        "cp1254",
        "İsim Element Güç Hız Büyü; Ateş Su Toprak Hava; Şahin Cüce Yunus Kaplan Kaplumbağa "
        "Kurbağa "
        "Kirpi Ejderha Vaşak Keçi Cin Ayı Kurt Tilki Kartal Örümcek Baykuş Geyik Boğa Cadı Dev "
        "Peri "
        "Anka Balina Yılan Akrep Karınca Tavşan Köpekbalığı Aslan",
    ),
    "Ukrainian": (
        "cp1251",
        "Назва Стихія Сила Захист Магія; Вогонь Вода Земля Повітря; Змій Ведмідь Лисиця Вовк Орел "
        "Павук Їжак Сова Рись Черепаха Ґава Олень Бик Відьма Велетень Мавка Фенікс Жаба Кит Сокіл "
        "Вепр Бобер Заєць Троль Домовик Мураха Акула Водяник Кажан Скорпіон",
    ),
}


def decks(count):
    """The languages in turn, and each with its own headers and with English ones in turn."""
    chance = random.Random(0)
    for number in range(count):
        encoding, words = list(LANGUAGES.values())[number % 8]
        headers, elements, names = (part.split() for part in words.split(";"))
        if number // 8 % 2:
            headers, elements = (part.split() for part in ENGLISH.split(";"))
        rows = [
            [name, chance.choice(elements), *(chance.randint(1, 10) for _ in range(3))]
            for name in chance.sample(names, chance.randint(12, 30))
        ]
        yield text([headers, *rows], ";", "\r\n"), encoding


@pytest.mark.parametrize("count", [80, pytest.param(400, marks=pytest.mark.integration)])
def test_no_deck_is_misspelled_and_few_are_asked_about(count):
    def deck_in(content, encoding=None):
        choices = Choices(name=1, element=2, attributes=[3, 4, 5], encoding=encoding)
        return read_content(content, choices, "deck").deck

    asked, misspelled = [], []
    for table, encoding in decks(count):
        content, right = table.encode(encoding), deck_in(table.encode())
        try:
            if deck_in(content) != right:
                misspelled.append(table)
        except cardsim.InputError as question:
            offered = question.message.values["encodings"]
            asked.append(right in [deck_in(content, answer) for answer in offered])
    assert misspelled == []
    assert all(asked)
    assert len(asked) <= 0.05 * count


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp932", "名前 属性 攻撃 ドラゴン 火 人魚 水 ゴーレム 土 天狗 風 九尾の狐 火"),
        ("gb18030", "名称 元素 攻击 青龙 火 美人鱼 水 石头人 土 凤凰 风 九尾狐 火"),
        ("cp949", "이름 속성 공격 드래곤 불 인어 물 골렘 땅 불사조 바람 구미호 불"),
        ("cp1253", "Όνομα Στοιχείο Δύναμη Δράκος φωτιά Γοργόνα νερό Λύκος γη Αετός αέρας"),
        ("utf-16", "Назва Стихія Сила Вовк вогонь Їжак вода"),
    ],
)
def test_other_scripts_are_read(encoding, words):
    words = words.split()
    rows = [[*words[index : index + 2], index] for index in range(3, len(words), 2)]
    content = text([words[:3], *rows]).encode(encoding)
    deck = read_content(content, Choices(name=1, element=2), "deck").deck
    assert [card.name for card in deck.cards] == words[3::2]
