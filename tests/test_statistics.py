import pickle

import pytest
from helpers import token_lists
from hypothesis import given

from sk_somtext import TermStatistics, TokenizedCorpus
from sk_somtext.data.corpus import Origin


def plain_statistics(lists):
    terms = sorted({token for tokens in lists for token in tokens})
    counts = [[tokens.count(term) for tokens in lists if term in tokens] for term in terms]
    columns = ([f(c) for c in counts] for f in (len, sum, min, max))
    return TermStatistics(terms, *columns, n_documents=len(lists))


@pytest.mark.usefixtures("small_blocks")
@given(token_lists, token_lists)
def test_counting_and_adding(first, second):
    a, b = TermStatistics.from_tokens(first), TermStatistics.from_tokens(second)
    assert a == plain_statistics(first) == pickle.loads(pickle.dumps(a))
    assert a + b == sum([b, a]) == plain_statistics(first + second) != a
    in_threads = TokenizedCorpus(first * 40)
    in_threads.origin = Origin(n_jobs=3)
    assert TermStatistics.from_tokens(in_threads) == plain_statistics(first * 40)


def test_what_is_unknown_stays_unknown():
    total = TermStatistics(["b", "a"], df=[1, 2]) + TermStatistics.from_tokens([["a"]])
    assert total == TermStatistics(["a", "b"], df=[3, 1])
    assert (total.tf_total, total.n_documents) == (None, None)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [((["a", "a"],), "'a' twice"), ((["a"], [1, 2]), "one entry"), ((["a"], [0.5]), "whole")],
)
def test_wrong_tables(arguments, message):
    with pytest.raises(ValueError, match=message):
        TermStatistics(*arguments)
