"""TextIndex: BM25 search from text."""

from collections.abc import Iterator
from typing import ClassVar, Self, overload

from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags
from sklearn.utils.metadata_routing import UNUSED

from .._utils.base import Estimator
from .._utils.checks import (
    WrongKindError,
    check_flag,
    check_integer,
    check_n_jobs,
    check_some_documents,
    is_integer,
)
from .._utils.types import Array, Document, Documents, State
from ..steps.tokenize import StemmingTokenizer
from ..text._documents import Chunk, Decoding, warning_of_file_names
from ._collection import Collection
from ._parameters import new_collection, restore_collection, save_collection
from ._passages import cut_snippet, find_hits
from ._searcher import ALL_ROWS, Among, as_mask
from ._segments import Segment
from .snippet import Snippet


class TextIndex(Estimator):
    """Search documents by BM25, from text to the best rows.

    Results are exact. The index holds no document, only which terms each one has and how often.
    Any number of threads may search it while others add to it.

    Parameters
    ----------
    language : str, default="english"
        A name in English or an ISO 639-1 code. It sets the stemmer and the stop words, which do
        not count unless a query has no other word.
    tokenizer : StemmingTokenizer, default=None
        For other settings. Its language holds, so leave ``language`` alone or give the same. Its
        ``stop_words``, if not None, take the place of the language's; ``[]`` means none.
    k1 : float, default=1.2
        How slowly a term's count saturates.
    b : float, default=0.75
        How far long documents are discounted, from 0 to 1.
    subwords : bool, default=False
        Whether to add the BM25 of the words' 4-grams, which finds parts of compounds and
        misspellings.
    n_jobs : int, default=None
        The number of threads for indexing and for many queries; -1 is all cores. ``None`` is
        that of ``tokenizer``, or else one.

    Attributes
    ----------
    n_documents_ : int
        The number of documents so far. Their rows count from 0, in order of arrival.

    See Also
    --------
    SparseNeighbors : Search among vectors.
    near_duplicates : Find the documents that are nearly the same.

    Examples
    --------
    >>> from sk_somtext import TextIndex
    >>> documents = ["Owls hunt at night", "The fox hunted an owl, then owls fled", "Bees dance"]
    >>> index = TextIndex().fit(documents)
    >>> scores, rows = index.search("hunting foxes")
    >>> rows, scores.round(2)
    (array([1, 0]), array([1.2 , 0.49]))
    >>> index.snippet("hunting foxes", documents[1], width=20).html
    'The <mark>fox</mark> <mark>hunted</mark> an'
    """

    _state: Collection | None = None

    # To scikit-learn, every argument of `fit` but X and y is metadata that could be routed.
    __metadata_request__fit: ClassVar = {"documents": UNUSED}
    __metadata_request__partial_fit: ClassVar = {"documents": UNUSED}

    def __init__(
        self,
        language: str = "english",
        *,
        tokenizer: StemmingTokenizer | None = None,
        k1: float = 1.2,
        b: float = 0.75,
        subwords: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.language = language
        self.tokenizer = tokenizer
        self.k1 = k1
        self.b = b
        self.subwords = subwords
        self.n_jobs = n_jobs

    def fit(self, documents: Documents, y: object = None) -> Self:
        """Index documents, in place of any earlier ones.

        Parameters
        ----------
        documents : iterable of str, bytes, os.PathLike or open files
            A list, generator, array, column or one-column frame. ``None`` and NaN are empty
            documents, which keep their row.
        y : None
            Ignored.

        Returns
        -------
        self
        """
        collection = new_collection(vars(self))
        collection.add(segment := self._segment(collection, documents))
        check_some_documents(segment.n)
        return self._adopt(collection)

    def partial_fit(self, documents: Documents, y: object = None) -> Self:
        """Add documents, at any time. The index is then what one ``fit`` on all would give.

        Parameters
        ----------
        documents : iterable of str, bytes, os.PathLike or open files
            The batch, which may be empty. It is added whole or, after an error, not at all.
        y : None
            Ignored.

        Returns
        -------
        self
        """
        is_first = self._state is None
        collection = new_collection(vars(self)) if is_first else self._collection()
        collection.add(segment := self._segment(collection, documents))
        if is_first and (adopted := self._adopt_first(collection)) is not collection:
            adopted.add(segment)
        return self

    @property
    def n_documents_(self) -> int:
        """The number of documents so far."""
        if self._state is None:
            self._check_fitted()
        assert self._state is not None
        return sum([segment.n for segment in self._state.segments()])

    @overload
    def search(  # type: ignore[overload-overlap]
        self, queries: str, k: int = ..., among: Among = ..., feedback: bool = ...
    ) -> tuple[Array, Array]: ...

    @overload
    def search(
        self, queries: Documents, k: int = ..., among: Among = ..., feedback: bool = ...
    ) -> tuple[list[Array], list[Array]]: ...

    def search(
        self, queries: str | Documents, k: int = 10, among: Among = None, feedback: bool = False
    ) -> tuple[Array, Array] | tuple[list[Array], list[Array]]:
        """Find the documents that match best.

        Parameters
        ----------
        queries : str or iterable of str
            One query, or many. A query is plain words, with no operators.
        k : int, default=10
            The most documents to list for a query. Only those that match are listed.
        among : array-like of bool or of int, default=None
            A mask or a list of the rows to choose from. It does not change their scores.
        feedback : bool, default=False
            Whether to search again, with half of the query's weight given to the 20 heaviest
            terms of its ten best documents. That finds synonyms, and suits questions with many
            answers.

        Returns
        -------
        scores : ndarray of float64, or a list of one for each query
            From the best down.
        rows : ndarray of int64, or a list of one for each query
            The documents. A tie goes to the lower row.
        """
        collection = self._collection()
        if type(k) is not int or k < 1 or feedback is not False:
            check_integer("k", k, 1)
            check_flag("feedback", feedback)
            k = int(k)
        if not isinstance(queries, str):
            chunks, n_jobs = list(self._read(collection, queries)), self._n_jobs()
            searcher = collection.searcher(sum(map(len, chunks)))
            allowed = as_mask(among, searcher.n)
            return collection.search(searcher, chunks, k, allowed, n_jobs, feedback=feedback)
        searcher, chunk = collection.searcher(1), Chunk([queries], len(queries))
        allowed = ALL_ROWS if among is None else as_mask(among, searcher.n)
        if feedback:
            scores, rows = collection.search(searcher, [chunk], k, allowed, 1, feedback=True)
            return scores[0], rows[0]
        return searcher.rank_one(collection.weigh(searcher, chunk)[0], k, allowed)

    def snippet(self, query: str, document: Document, width: int = 200) -> Snippet:
        """Cut out the passage of a document that has most of a query's weight.

        Parameters
        ----------
        query : str
            The query.
        document : str, bytes, os.PathLike or open file
            The document itself, and not its row. It need not be in the index.
        width : int, default=200
            The most characters to give.

        Returns
        -------
        Snippet
            ``str()`` of it is the plain passage, and its ``html`` marks the query's words. If
            none is in the document, the passage is its start.
        """
        collection = self._collection()
        check_integer("width", width, 1)
        if not isinstance(query, str):
            raise WrongKindError(f"query must be one str; got a {type(query).__name__}.")
        if is_integer(document):
            raise WrongKindError(
                f"The index holds no text, so pass the document itself, as in "
                f"documents[{document}], and not its row."
            )
        text = collection.reader.content.text_of(document, self._decoding())
        hits, weights = find_hits(collection.reader, collection.searcher(1), query, text)
        return cut_snippet(text, hits, weights, int(width))

    def _collection(self) -> Collection:
        """Give the documents, if the parameters are still those that they were indexed with."""
        self._check_fitted()
        collection = self._state
        assert collection is not None
        then = collection.tokenizer
        if then and not then.is_current(self.tokenizer) and (names := then.changed(self.tokenizer)):
            raise NotFittedError(
                f"Since this {type(self).__name__} was fitted, its tokenizer's parameters have "
                f"changed: {', '.join(names)}. Fit again, or set them back."
            )
        return collection

    def _n_jobs(self) -> int | None:
        n_jobs = self.tokenizer.n_jobs if self.n_jobs is None and self.tokenizer else self.n_jobs
        check_n_jobs(n_jobs)
        return n_jobs

    def _decoding(self) -> Decoding:
        given = self.tokenizer
        return Decoding(given.encoding, given.decode_error) if given else Decoding()

    def _read(
        self, collection: Collection, X: Documents, *, verbose: bool = False
    ) -> Iterator[Chunk]:
        return collection.reader.content.read(X, self._decoding(), verbose=verbose)

    def _segment(self, collection: Collection, documents: Documents) -> Segment:
        n_jobs, verbose = self._n_jobs(), bool(self.tokenizer and self.tokenizer.verbose)
        chunks = warning_of_file_names(self._read(collection, documents, verbose=verbose))
        return Segment.of(collection.formula, collection.reader.fields(chunks, n_jobs), n_jobs)

    def __sklearn_is_fitted__(self) -> bool:
        return self._state is not None

    def _save(self) -> State:
        assert self._state is not None
        assert self._fitted_with is not None
        return save_collection(self._state, self._fitted_with.values)

    def _restore(self, fields: State) -> Collection:
        assert self._fitted_with is not None
        return restore_collection(self, self._fitted_with.values, fields)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags
