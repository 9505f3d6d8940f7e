"""The entries of `keep` and `vocabulary`, which may be words as well as terms."""

import warnings
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import NamedTuple, TypeAlias

import numpy as np

from .._utils.checks import check_strings, is_integer
from .._utils.types import Array
from ..data.corpus import Origin, TokenizedCorpus
from ..data.statistics import TermColumns, TermStatistics, distinct_terms
from ..data.strings import StringIndex, StringTable
from ..data.tally import Tally
from ..text._analyzer import Analyzer
from ..text._settings import settings_of

VocabularyLike: TypeAlias = Iterable[str] | Mapping[str, int] | TermStatistics

_AS_TERMS = " If the entries are terms already, pass TermStatistics(entries)."


class Vocabulary(NamedTuple):
    """The `vocabulary` parameter, checked: distinct entries, in the order of the columns."""

    entries: StringTable
    are_terms: bool = False
    is_set: bool = False


def check_vocabulary(given: VocabularyLike | None) -> Vocabulary | None:
    """Check the `vocabulary` parameter."""
    if given is None:
        return None
    if isinstance(given, TermStatistics):
        vocabulary = Vocabulary(given.table, are_terms=True)
    elif isinstance(given, Mapping):
        columns = list(given.values())
        if not all(map(is_integer, columns)) or sorted(columns) != list(range(len(columns))):
            raise ValueError(
                f"A dict as vocabulary must give each of the columns 0 to {len(columns) - 1} to "
                "one term. Or pass a list of the terms."
            )
        terms = distinct_terms("vocabulary", sorted(given, key=given.__getitem__))
        vocabulary = Vocabulary(terms, are_terms=isinstance(given, TermColumns))
    elif isinstance(given, set | frozenset):
        entries = sorted(check_strings("vocabulary", given))
        vocabulary = Vocabulary(StringTable.from_list(entries), is_set=True)
    else:
        vocabulary = Vocabulary(distinct_terms("vocabulary", given))
    if not len(vocabulary.entries):
        raise ValueError("vocabulary is empty. Give at least one term, or None to learn them.")
    return vocabulary


def _terms_of_words(
    name: str, entries: StringTable, tally: Tally, origin: Origin
) -> dict[int, list[str]]:
    """Give what the tokenizer makes of each entry that is no term of the documents, by position."""
    if origin.settings is None:
        return {}
    df, settings = tally.over(entries).df, settings_of(origin)
    absent = (df == 0).nonzero()[0]
    if settings is None and len(absent):
        warnings.warn(
            f"{entries.take(absent[:1]).tolist()[0]!r:.80} is no term of these tokens, and they "
            "were saved without the function that would make one of it. Give terms, or tokenise "
            "the text again.",
            stacklevel=2,
        )
    if settings is None or callable(settings.analyzer):
        return {}
    analyzer = Analyzer(settings)
    if settings.analyzer == "word":
        made, losses, _ = analyzer.analyse(analyzer.read(entries.tolist()))
        _warn_of_namesakes(name, entries, df, made, tally)
        _warn_of_dropped(name, entries, absent[np.diff(made.offsets)[absent] == 0], losses)
        made = made[absent]
    else:
        made = analyzer.analyse(analyzer.read(entries.take(absent).tolist())).tokens
    return dict(zip(absent.tolist(), map(_whole, made), strict=True))


def _warn_of_namesakes(
    name: str, entries: StringTable, df: Array, made: TokenizedCorpus, tally: Tally
) -> None:
    """Warn of an entry that is a rare term, where as a word it would be an unlisted common one."""
    single = ((df > 0) & (np.diff(made.offsets) == 1)).nonzero()[0]
    ids = made.ids[made.offsets[single]]
    unlisted = entries.find(made.table)[ids] < 0
    single, ids = single[unlisted], ids[unlisted]
    if len(single) and (gains := tally.over(made.table).df[ids] - df[single]).max() > 0:
        worst, also = [gains.argmax()], _AS_TERMS if name == "vocabulary" else ""
        [entry], [term] = entries.take(single[worst]).tolist(), made.table.take(ids[worst]).tolist()
        warnings.warn(
            f"{name} has {entry!r:.80}, which stands for itself, since it is the stem of another "
            f"word in the documents. As a word it is the commoner term {term!r:.80} "
            f"({np.count_nonzero(gains > 0):,} such entries in all). If you mean the word, list "
            f"that term: build_analyzer() gives the term of each word.{also}",
            stacklevel=2,
        )


def _warn_of_dropped(
    name: str, entries: StringTable, dropped: Array, losses: dict[str, int]
) -> None:
    if len(dropped):
        causes = [cause for cause, n in losses.items() if n]
        if len(dropped) > sum(losses.values()):
            causes.append("token_pattern, since signs are no words")
        warnings.warn(
            f"{name} has {entries.take(dropped[:5]).tolist()!r:.200}, of which the tokenizer makes "
            f"no term. To count them, change {' or '.join(causes)}.",
            stacklevel=2,
        )


def _whole(terms: list[str]) -> list[str]:
    """Give just the n-gram or the pair that spans all of an entry, if it has one."""
    singles = [term for term in terms[:-1] if " " not in term]
    return terms[-1:] if terms and terms[-1] in (" ".join(singles), "".join(singles)) else terms


def terms_to_keep(entries: Iterable[str], tally: Tally, origin: Origin) -> StringTable:
    """Give the terms that the entries of `keep` stand for."""
    table = StringTable.from_list(sorted(set(entries)))
    made = list(chain.from_iterable(_terms_of_words("keep", table, tally, origin).values()))
    return StringIndex.of(StringTable.concatenate([table, StringTable.from_list(made)])).table()


def terms_of(vocabulary: Vocabulary, tally: Tally, origin: Origin) -> StringTable:
    """Give the term of each column. An entry that gives no single term stands for itself."""
    if vocabulary.are_terms or not (
        made := _terms_of_words("vocabulary", vocabulary.entries, tally, origin)
    ):
        return vocabulary.entries
    terms = vocabulary.entries.tolist()
    changes = {i: found[0] for i, found in made.items() if len(found) == 1 and found[0] != terms[i]}
    if (origin.settings or {}).get("analyzer", "word") == "word":
        _warn_of_parts({terms[i]: found for i, found in made.items() if len(found) > 1}, tally)
    if vocabulary.is_set:
        return StringTable.from_list(sorted({changes.get(i, term) for i, term in enumerate(terms)}))
    # The columns of a list must stay where they are, so only one entry can have a term.
    owners, clashes = {term: term for term in terms}, {}
    for i, term in changes.items():
        if term in owners:
            clashes[term] = terms[i]
        else:
            owners[term], terms[i] = terms[i], term
    _warn_of_clashes(clashes, owners, tally)
    return StringTable.from_list(terms)


def _warn_of_parts(parts: dict[str, list[str]], tally: Tally) -> None:
    terms = StringIndex.of(StringTable.from_list([t for found in parts.values() for t in found]))
    occurring = set(terms.table().take(tally.over(terms.table()).df.nonzero()[0]).tolist())
    if entries := [entry for entry, found in parts.items() if occurring.issuperset(found)]:
        warnings.warn(
            f"vocabulary has {entries[0]!r:.80}, which is the terms {parts[entries[0]]!r:.200} and "
            f"not one, so its column stays empty ({len(entries):,} such entries in all). List "
            "those terms, or widen ngram_range; an n-gram spans no stop word.",
            stacklevel=2,
        )


def _warn_of_clashes(clashes: dict[str, str], owners: dict[str, str], tally: Tally) -> None:
    terms = StringTable.from_list(list(clashes))
    if occurring := terms.take(tally.over(terms).df.nonzero()[0]).tolist():
        term = occurring[0]
        warnings.warn(
            f"vocabulary has {owners[term]!r:.80} and {clashes[term]!r:.80}, which are both the "
            f"term {term!r:.80}, so the column of the second stays empty ({len(occurring):,} such "
            "terms in all). Pass a set to merge them, or keep them apart with unstemmed."
            + _AS_TERMS,
            stacklevel=2,
        )
