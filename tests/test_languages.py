"""What is particular to each language, its stop list, and the user's say over stems."""

import unicodedata
from importlib.resources import files

import pytest
from helpers import terms

from sk_somtext import SomlibVectorizer, StemmingTokenizer
from sk_somtext.text import stop_list

# Each row is a language, and spellings that give one and the same term.
SAME = [
    ("en", "U.K.", "UK", "u.k", "Ｕ．Ｋ．"),
    ("en", "Ph.D.", "PhD", "ph.d"),
    ("en", "U.S.A.", "USA"),
    ("en", "infor\xad\nmation", "infor\xad \r\n  mation", "information"),
    ("en", "👍🏽", "👍", "👍\ufe0f"),
    ("en", "👩🏽\u200d⚕\ufe0f", "👩\u200d⚕"),
    ("en", "C♯", "c#"),
    ("en", "encyclopædia", "encyclopaedia"),
    ("de", "z.B.", "zB"),
    ("ru", "т.е.", "те"),
    ("ru", "ёлка", "елка", "ё\u0301лка"),
    ("uk", "кни\u0301га", "книга"),
    ("uk", "м’ясо", "мʼясо", "м'ясо"),
    ("fr", "sœur", "soeur", "SŒUR"),
    ("fr", "l'école", "L’école", "école"),
    ("fr", "lorsqu'arrive", "arrive"),
    ("fr", "d'aujourd'hui", "aujourd’hui"),
    ("it", "dell'arte", "un'arte", "arte"),
    ("it", "l'11", "11"),
    ("fr", "l'O.N.U.", "L’O.N.U", "lorsqu’O.N.U.", "ONU"),
    ("fr", "l'R&D", "R&D"),
    ("it", "dell'U.E.", "UE"),
    ("ca", "d'E.D.F.", "EDF"),
    ("fi", "1990:ssä", "1990"),
    ("ca", "l'aigua", "aigua"),
    ("ca", "col·legi", "coŀlegi", "COL·LEGI"),
    ("ca", "porta'l", "porta"),
    ("ga", "n-athair", "nAthair", "athair", "t-athair", "hAthair", "d'athair"),
    ("tr", "2023'te", "2023"),
    ("tr", "Ankara’da", "Ankara"),
    ("az", "Bakı'da", "BAKI"),
    ("fi", "EU:ssa", "EU:n", "EU"),
    ("sv", "USA:s", "USA"),
    ("ro", "ştiinţă", "știință"),
    ("el", "ΟΔΟΣ", "οδός"),
    ("he", "סֵפֶר", "ספר"),
    ("he", 'צה"ל', "צה״ל"),
    ("he", "ג׳ירפה", "ג'ירפה"),
    ("yi", "װאָס", "וואס"),
    ("ar", "كتاب", "كِتَابٌ", "كتـــاب", "کتاب"),
    ("ar", "مستشفى", "مستشفي"),
    ("ar", "الجامعة", "الجامعه"),
    ("ar", "أحمد", "احمد"),
    ("ar", "٣٫١٤", "3.14"),
    ("fa", "۱۴۰۲", "1402"),
    ("fa", "كتاب", "کتاب"),
    ("fa", "کتاب\u200cها", "کتابها"),
    ("ur", "پاكستانى", "پاکستانی"),
    ("hi", "ज़रूरत", "जरूरत"),
    ("hi", "पाँच", "पांच"),
    ("hi", "२०२३", "2023"),
    ("hy", "ինչո՞ւ", "ինչու"),
    ("hy", "տերև", "տերեվ"),
]


@pytest.mark.parametrize("stemmer", ["auto", None])
@pytest.mark.parametrize("row", SAME, ids=lambda row: f"{row[0]}-{SAME.index(row)}")
def test_spellings_of_one_word(row, stemmer):
    language, *spellings = row
    spellings += [unicodedata.normalize("NFD", spelling) for spelling in spellings]
    first, *others = StemmingTokenizer(language, stemmer).transform(spellings)
    assert len(first) == 1
    assert others == [first] * len(others)


UNSPACED = ("ja", "ko", "th", "zh")
FAMILY, SCOTLAND = (
    "👨\u200d👩\u200d👧",
    "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "It ended.Then so.I left plan B.It", "it ended then so i left plan b it"),
        ("en", "U.S.Army U.S.-led U.S.'s", "us army us led us's"),
        ("en", "R&D AT&T salt&pepper me&my", "r&d at&t salt pepper me my"),
        ("en", "C++, C#, C. C++11 a++b a#b", "c++ c# c c++ 11 a b a b"),
        ("en", "1990's 5'10", "1990's 5 10"),
        ("en", "pizza😍🤮 🇩🇪🇫🇷 © ™", "pizza 😍 🤮 🇩🇪 🇫🇷"),
        ("en", f"{FAMILY}{SCOTLAND}🏴", f"{FAMILY} {SCOTLAND} 🏴"),
        ("en", "a\xad\n\nb", "a b"),
        ("fr", "aujourd'hui presqu'île", "aujourd'hui presqu'île"),
        ("ga", "an-mhaith Nathair", "an mhaith nathair"),
        ("fi", "Huom:tämä 12:30 3:tämä", "huom tämä 12 30 3 tämä"),
        ("en", "I won't.I can't", "i won't i can't"),
        ("tr", "O'Neill", "o'neill"),
        ("he", 'אמר "שלום"', "אמר שלום"),
        ("ar", "ــ كتاب ـ", "كتاب"),
        ("ko", "도서관 Python을", "도 서 도서 관 서관 python 을"),
    ],
)
def test_words(language, text, expected):
    assert terms(text, language=language, stemmer=None) == expected.split()


def test_an_abbreviation_ends_no_ngram():
    assert terms("U.S. army", ngram_range=(2, 2)) == ["us armi"]


def test_what_only_the_stemmers_join():
    assert terms("1990's U.S.'s") == ["1990", "us"]
    assert terms("می\u200cخورم می\u200cخورد", language="fa") == ["خور", "خور"]
    assert terms("می\u200cشود میشود کتاب", language="fa", stop_words="fa") == ["کتاب"]


def test_arabic_pronouns_still_come_off():
    assert terms("قوات قواته قواتها", language="ar") == ["قوا"] * 3


@pytest.mark.parametrize("stemmer", ["auto", None])
def test_dotted_capitals_are_no_stop_words(stemmer):
    assert terms("us U.S. who W.H.O.", stop_words="en", stemmer=stemmer) == ["us", "who"]
    assert terms("U.S. W.H.O.", stop_words="en", stemmer=stemmer, min_length=3) == ["who"]
    assert terms("U.S. e.g.", stop_words=["U.S.", "e.g."], stemmer=stemmer) == []
    mine = (stop_list("en") | {"uk", "i.t."}) - {"not"}
    assert terms("us U.S. U.K. I.T. not", stop_words=mine, stemmer=stemmer) == ["us", "not"]


@pytest.mark.parametrize("stop_words", ["fr", stop_list("fr")], ids=type)
def test_stripping_accents_makes_no_stop_word_of_a_noun(stop_words):
    options = {"language": "fr", "stemmer": None, "strip_accents": True}
    text = "mais maïs de dé très tres"
    assert terms(text, stop_words=stop_words, **options) == ["mais", "de"]
    assert terms("maïs café thé", stop_words=["maïs", "cafe"], **options) == ["the"]


def test_an_entry_that_is_longer_than_a_pair_warns():
    with pytest.warns(UserWarning, match="'为什么', which drops nothing"):
        assert terms("什么", language="zh", stop_words=["为什么", "什么"]) == ["什", "么"]
    for language in UNSPACED:
        assert terms("x", language=language, stop_words=stop_list(language)) == ["x"]


@pytest.mark.parametrize(
    "text", ["a" + "\xad" * 2_000_000, "a" + "\u0301" * 500_000 + "l·l" * 500_000], ids=len
)
def test_runs_that_would_take_hours_if_looked_at_again_and_again(text):
    assert len(terms(text)) == 1


def test_a_users_pattern_keeps_its_dots():
    assert terms("example.com l'eau", language="fr", stemmer=None, tokenizer=str.split) == [
        "example.com",
        "eau",
    ]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("ru", "Вода, город и война", "вода город война"),
        ("de", "Das Recht auf Zeit für Menschen", "recht zeit menschen"),
        ("pt", "o sistema de trabalho do estado", "sistema trabalho estado"),
        ("es", "el poder y el trabajo", "poder trabajo"),
        ("fr", "la valeur de l'état qu'il", "valeur état"),
        ("ko", "그리고 학교", "학 교 학교"),
        ("en", "the interest rate bill; solar system won't", "interest rate bill solar system"),
    ],
)
def test_stop_lists_keep_the_content(language, text, expected):
    for stop_words in (language, stop_list(language)):
        assert (
            terms(text, language=language, stemmer=None, stop_words=stop_words) == expected.split()
        )


@pytest.mark.parametrize(
    "code",
    sorted(path.name[:2] for path in (files("sk_somtext.text") / "function_words").iterdir()),
)
def test_every_entry_of_a_list_is_dropped(code):
    entries = sorted(stop_list(code))
    assert len(entries) > 30
    found = StemmingTokenizer(code, stop_words=code).transform(entries)
    # Of a pair of unspaced letters, only the pair goes.
    assert [
        e
        for e, left in zip(entries, found, strict=True)
        if e in left or (left and code not in UNSPACED)
    ] == []


def test_stop_lists_join_and_languages_in_a_list_warn():
    assert stop_list("en", "German") == stop_list("en") | stop_list("de")
    assert SomlibVectorizer(stop_words="de").get_stop_words() == stop_list("de")
    with pytest.warns(UserWarning, match=r"stop_list\('de', 'en'\)"):
        assert terms("en der", stop_words=["en", "de"]) == ["der"]
    assert "system" in StemmingTokenizer(edition=1, stop_words="en").get_stop_words()


@pytest.mark.parametrize(
    ("settings", "text", "expected"),
    [
        ({"numbers": False}, "3.14 b2b ٣ ½ 4th 😀 x", "b2b 4th 😀 x"),
        ({"unstemmed": ["Engineering"]}, "engineering's engines", "engineering engin"),
        ({"synonyms": {"liberty": "freedoms", "datum": "data"}}, "Liberties datum", "freedom data"),
        ({"synonyms": {"a": "b", "b": "c", "d": "a"}, "stemmer": None}, "a b c d", "c c c c"),
        (
            {"synonyms": {"motor": "engineering"}, "unstemmed": ["engineering"]},
            "motors",
            "engineering",
        ),
        ({"synonyms": {"😍": "love", "电脑": "pc"}}, "😍 电脑", "love 电 脑 pc"),
        ({"synonyms": {"auto": "car"}, "ngram_range": (2, 2)}, "red autos", "red_car"),
    ],
)
def test_the_users_say(settings, text, expected):
    assert terms(text, **settings) == [term.replace("_", " ") for term in expected.split()]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"synonyms": {"new york": "nyc"}}, "takes single words"),
        ({"unstemmed": [""]}, "takes single words"),
        ({"unstemmed": "word"}, "list of strings"),
        ({"synonyms": {"a": "b", "b": "a"}}, "in a circle"),
        ({"synonyms": {"dog": "a", "dogs": "b"}}, "different synonyms"),
        ({"synonyms": {"a": ["b"]}}, "only strings"),
    ],
)
def test_wrong_lists_of_words(settings, message):
    with pytest.raises(ValueError, match=message):
        StemmingTokenizer(**settings).fit([])
