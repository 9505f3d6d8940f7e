import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sk_somtext.data.strings import StringIndex, StringTable

# Lengths round 8 and 16 bytes, and shared beginnings, are where packed keys can go wrong.
strings = st.lists(
    st.builds(
        lambda n, end: "x" * n + end,
        st.sampled_from([0, 6, 13, 14, 22, 130]),
        st.text(st.sampled_from("xy\0é\ud800\U0001f600"), max_size=4),
    ),
    max_size=60,
)


@given(strings, strings)
def test_an_index_numbers_as_a_dict_does(first, second):
    index, plain = StringIndex(capacity=1), {}
    for batch in (first, second):
        table = StringTable.from_list(batch)
        assert index.find(table).tolist() == [plain.get(s, -1) for s in batch]
        assert index.add(table).tolist() == [plain.setdefault(s, len(plain)) for s in batch]
    assert index.table().tolist() == list(plain)


@given(strings)
def test_sorting_is_pythons(words):
    words = list(dict.fromkeys(word + end for word in words for end in ("b", "", "\0", "a")))
    order = StringTable.from_list(words).sort(np.arange(len(words)))
    assert [words[i] for i in order] == sorted(words)


def test_sorting_with_many_groups():
    words = [f"{i % 70001:08}{i * 7919 % 1000003}" for i in range(200_000)]
    order = StringTable.from_list(words).sort(np.arange(len(words)))
    assert [words[i] for i in order] == sorted(words)


@given(strings)
def test_operations_on_a_table(words):
    table = StringTable.from_list(words)
    assert table.apply(str.upper).tolist() == [word.upper() for word in words]
    assert StringTable.concatenate([table, table]).tolist() == words * 2
    assert StringTable.load(table.save()).tolist() == words
