"""The folding table beside the plain way to normalise."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sk_somtext.data.strings import StringTable
from sk_somtext.text._settings import Settings

LANGUAGES = [
    "english",
    "arabic",
    "armenian",
    "catalan",
    "finnish",
    "french",
    "greek",
    "hebrew",
    "hindi",
    "irish",
    "persian",
    "russian",
    "turkish",
]
HARD = (
    "aAIİınt-'’.:l ßŉœǰéё\0\u0301\u0307\u0316\u0345\u05b0\u05bc\u064e\u0651\u0654\u0640\u093c\u094d"
    "\u09be\u09c7\u1100\u1161\u11a8\u200c\u200d\xad\ufe0f\u3099\uff9eաեւևσςΣΐאﬁाकऩड़امیك가か😀🏽\ud800"
)
forms = st.builds(
    Settings,
    language=st.sampled_from(LANGUAGES),
    stemmer=st.sampled_from([None, "persian"]),
    lowercase=st.booleans(),
    strip_accents=st.booleans(),
    edition=st.sampled_from([1, 2]),
).map(lambda settings: settings.form)


def check(form, words):
    found = form.of_all(StringTable.from_list(words)).tolist()
    pairs = zip(words, found, strict=True)
    assert [word for word, ours in pairs if ours != form.normal(word + "\0")[:-1]] == []


@given(forms, st.lists(st.text(st.sampled_from(HARD), max_size=6), min_size=1, max_size=30))
def test_words_of_hard_characters(form, words):
    check(form, words)


@pytest.mark.parametrize(
    "options", [{}, {"language": "irish"}, {"strip_accents": True}, {"lowercase": False}], ids=str
)
def test_every_character_after_those_that_it_could_compose_with(options):
    characters = [*map(chr, range(1, 0x3400)), *map(chr, range(0xFB00, 0x10000))]
    form = Settings(**options, edition=2).form
    check(form, [f"n{c}" for c in characters] + [chr(ord(c) - 1) + c + c for c in characters])
    composites = [c for c in characters if len(unicodedata.normalize("NFD", c)) > 1]
    check(form, [unicodedata.normalize("NFD", c) for c in composites])


def test_a_long_run_of_marks_that_do_not_stack():
    check(Settings(edition=2).form, ["क" + "ा" * n for n in (29, 30, 31, 99)])
