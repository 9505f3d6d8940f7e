"""The one step from counted documents to a template, and the warning of what it empties."""

import warnings
from collections import Counter
from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeVar

import numpy as np

from .._kernels.tokens import best_fates
from .._utils.checks import check_some_documents
from .._utils.types import Array
from ..data.corpus import Origin, positions
from ..data.tally import Tally
from ._counted import Counted, TermStream
from ._entries import Vocabulary, terms_of, terms_to_keep
from ._selection import FATES, KEPT, Selection, no_terms
from ._stream import too_early

Model = TypeVar("Model")

EMPTIED_SHARE = 0.05
_REMEDIES = {
    "preprocessor": "check what it leaves of them",
    "token_pattern": "widen it",
    "tokenizer": "check what it gives for them",
    "analyzer": "check what it gives for them",
    "stop_words": "use a shorter list",
    "numbers": "set it to True",
    "min_length": "lower it",
    "ngram_range": "lower its first number",
    "max_df": "raise it",
    "min_df": "lower it",
    "max_features": "raise it",
    "idf": "it weighs their terms 0, as 'smooth' never does",
}


class Template(NamedTuple):
    """The terms that are kept, and what became of each term that was counted."""

    kept: Tally
    column_of: Array  # or -1
    fates: Array
    min_df: int | None = None


def learn_template(
    tally: Tally, rule: Selection | Vocabulary | None, origin: Origin, *, sort: bool = True
) -> Template:
    """Keep the terms that a selection chooses, or those of a vocabulary, or else all."""
    check_some_documents(tally.n_documents)
    if isinstance(rule, Vocabulary):
        table = terms_of(rule, tally, origin)
        # The user chose which terms to leave out, so no fate is counted against those.
        column_of = table.find(tally.table)
        return Template(
            tally.over(table), column_of, np.where(column_of < 0, 0, KEPT).astype(np.uint8)
        )
    if rule is None:
        if not tally.df.any():
            raise ValueError(no_terms(tally.n_documents))
        chosen = tally.table.sort(tally.df.nonzero()[0])
        fates, min_df = np.full(len(tally), KEPT, np.uint8), None
    else:
        keep = terms_to_keep(rule.kept_terms(), tally, origin) if rule.keep else None
        chosen, fates, min_df = rule.choose_terms(tally, keep)
    chosen = chosen if sort else np.sort(chosen)
    kept = tally.take(chosen, is_sorted=sort)
    return Template(kept, positions(chosen, len(tally)), fates, min_df)


def emptied_rows(ids: Array, offsets: Array, fates: Array) -> dict[str, int]:
    """Count the rows that have ids and keep none, by the last step that took one."""
    best = np.empty(len(offsets) - 1, np.uint8)
    best_fates(ids, offsets, fates, KEPT, best)
    return dict(zip(FATES[1:KEPT], np.bincount(best, minlength=KEPT)[1:KEPT].tolist(), strict=True))


def warn_if_emptied(losses: Mapping[str, int], n: int, *, exact: bool = True) -> bool:
    """Warn if many of `n` documents were emptied, and tell whether that is so."""
    emptied = sum(losses.values())
    if emptied <= EMPTIED_SHARE * n:
        return False
    causes = "".join(
        f" {name} emptied {count:,}: {_REMEDIES[name]}."
        for name, count in Counter(losses).most_common()
        if count
    )
    warnings.warn(
        f"Pruning emptied {'' if exact else 'about '}{min(emptied, n):,} of {n:,} documents, whose "
        f"vectors will be all zero.{causes}",
        stacklevel=3,
    )
    return True


def warn_of_losses(counted: Counted, fates: Array) -> bool:
    """Warn if the tokenizer and the `fates` of the counted terms together empty many documents."""
    losses, tally, sample = dict(counted.losses), counted.tally, counted.sample
    if sample is None or not len(sample.tokens):
        return warn_if_emptied(losses, tally.n_documents)
    tokens = sample.tokens
    if not tally.table.extends(tokens.table):
        places, own = tokens.table.find(tally.table), np.zeros(len(tokens.table), np.uint8)
        own[places[places >= 0]] = fates[places >= 0]
        fates = own
    for name, count in emptied_rows(tokens.ids, tokens.offsets, fates).items():
        losses[name] = round(count * tally.n_documents / len(tokens))
    return warn_if_emptied(losses, tally.n_documents, exact=len(tokens) == tally.n_documents)


def model_so_far(
    stream: TermStream[Model], estimator: object, learn: Callable[[Counted], tuple[Model, Array]]
) -> Model:
    """Give the model of a stream. `learn` gives a model, and the fate of each counted term."""

    def learn_and_warn(counted: Counted) -> Model:
        with too_early():
            model, fates = learn(counted)
        stream.has_warned = stream.has_warned or warn_of_losses(counted, fates)
        return model

    return stream.batches.model(estimator, learn_and_warn)


def final_model(counted: Counted, learn: Callable[[Counted], tuple[Model, Array]]) -> Model:
    """Give the model of all documents, with the warning if it empties many."""
    model, fates = learn(counted)
    warn_of_losses(counted, fates)
    return model
