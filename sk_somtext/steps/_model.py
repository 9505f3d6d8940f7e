"""What SomlibVectorizer learns, and how: steps 2 to 4 on counted documents."""

from dataclasses import dataclass, field, replace

import numpy as np
import numpy.typing as npt

from .._utils.types import Array, Matrix, State
from ..data.corpus import Origin, TokenizedCorpus
from ..data.counting import FewTokenCounter
from ..data.statistics import TermStatistics
from ..data.strings import StringTable
from ..text._analyzer import Analyzer
from ..text._spellings import commonest_spellings
from ._counted import Counted
from ._entries import Vocabulary
from ._fitting import learn_template
from ._selection import Selection
from .weight import Idf, fates_by_weight, learn_weights

_FEW_TOKENS = 1 << 14


@dataclass(frozen=True)
class Model:
    """A template with its weights. It holds no pruned word."""

    analyzer: Analyzer
    statistics: TermStatistics
    idf: Array
    mean_length: float
    min_df: int | None = None
    words: StringTable | None = None  # the written form of each term, if they are wanted
    _idle: list[FewTokenCounter] = field(default_factory=list, repr=False)

    def count(self, tokens: TokenizedCorpus, dtype: np.dtype) -> Matrix:
        """Count the template's terms in each document."""
        table = tokens.table
        if len(tokens.ids) > _FEW_TOKENS or not self.analyzer.remembers(table):
            return tokens.lean().count_matrix(self.statistics.table, dtype)
        try:
            counter = self._idle.pop()
        except IndexError:
            counter = None
        if counter is None or counter.source is not table.source:
            counter = FewTokenCounter(self.statistics.table, table.source)
        counts = counter.count(tokens.ids, tokens.offsets, table, dtype)
        self._idle.append(counter)
        return counts

    def with_idf(self, values: npt.ArrayLike) -> "Model":
        """Give this model with other weights."""
        idf = np.array(values, np.float64)
        if idf.shape != (len(self.statistics),) or not np.isfinite(idf).all():
            raise ValueError(
                f"idf_ must hold a finite number for each of the {len(self.statistics):,} terms; "
                f"got an array of shape {idf.shape}."
            )
        return replace(self, idf=idf)

    def save(self) -> State:
        """Give named fields, less the analyzer."""
        names = "statistics", "idf", "mean_length", "min_df"
        words = None if self.words is None else self.words.save()
        return {name: getattr(self, name) for name in names} | {"words": words}

    @classmethod
    def load(cls, analyzer: Analyzer, fields: State) -> "Model":
        """Undo `save`."""
        words = StringTable.load(fields["words"]) if fields.get("words") else None
        weights = fields["idf"], fields["mean_length"]
        return cls(analyzer, fields["statistics"], *weights, fields.get("min_df"), words)


@dataclass(frozen=True)
class Method:
    """The parameters that decide what is learnt, checked."""

    analyzer: Analyzer
    rule: Selection | Vocabulary
    idf: str | Idf | None
    tf: str
    spell: bool
    takes_words: bool = True

    def learn_with_columns(
        self, counted: Counted, *, sort: bool = True
    ) -> tuple[Model, Array, Array]:
        """Give the model, and the fate and the column of each counted term."""
        origin = self.analyzer.origin if self.takes_words else Origin()
        template = learn_template(counted.tally, self.rule, origin, sort=sort)
        kept, column_of, fates, min_df = template
        counts = kept.df.astype(np.int64), kept.tf_total.astype(np.int64)
        idf, mean_length = learn_weights(self.idf, *counts, kept.n_documents)
        if not idf.all():
            fates = np.where(column_of < 0, fates, fates_by_weight(idf)[column_of])
        words = commonest_spellings(counted.spellings, kept.table) if self.spell else None
        # A new analyzer, since this one may remember the words that it read.
        model = Model(
            self.analyzer.copy(), TermStatistics.from_tally(kept), idf, mean_length, min_df, words
        )
        return model, fates, column_of

    def learn(self, counted: Counted) -> tuple[Model, Array]:
        """Give the model, and the fate of each counted term."""
        return self.learn_with_columns(counted)[:2]

    def learn_from_statistics(self, statistics: TermStatistics) -> Model:
        """Give the model of the documents that `statistics` describe, with its terms in order."""
        rule, needed = self.rule, ["df", "n_documents"]
        ranks = isinstance(rule, Selection) and rule.max_features and rule.ranking == "frequency"
        for name in needed + ["tf_total"] * bool(ranks or self.tf == "bm25"):
            if getattr(statistics, name) is None:
                raise ValueError(
                    f"These statistics lack {name}, which the weights or the pruning need. Pass "
                    "them as vocabulary, and fit on documents."
                )
        tally = statistics.to_tally()
        if tally.df.max(initial=0) > tally.n_documents:
            raise ValueError("These statistics have a df above their n_documents. Correct that.")
        model = self.learn_with_columns(Counted(tally), sort=False)[0]
        known = TermStatistics.from_tally(model.statistics.to_tally(), statistics.columns)
        return replace(model, statistics=known)
