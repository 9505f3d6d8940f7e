"""Why a model gives one document its vector, or its class."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

from sklearn.base import BaseEstimator, is_classifier, is_regressor

from .._models import Flow, Input, steps_of, trace
from .._utils.checks import WrongKindError, import_extra
from .._utils.types import Array, Document, Table
from ..data.corpus import TokenizedCorpus
from ..steps.text_estimator import TextEstimator
from . import _html
from ._frames import as_frame
from ._linear import Decision, decision_of
from ._shading import Located, locate, shade
from ._words import words_of

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, repr=False, eq=False)
class Explanation:
    """A document with its words shaded by weight. It shows itself in a notebook.

    Attributes
    ----------
    table : pandas.DataFrame
        ``term``, ``word`` and ``weight``, by falling size of the weight. ``word`` is the term's
        commonest written form in the document. Where the columns come from several branches,
        ``source`` names each one's, and those that are not text are listed by their names.
    label : object
        The class that weights above 0 speak for, or None if there is no classifier.
    intercept : float or None
        What the decision has besides the weights, or None if there is no decision.

    Examples
    --------
    >>> from sk_somtext import SomlibVectorizer
    >>> from sk_somtext.inspection import explain
    >>> model = SomlibVectorizer().fit(["owls hunt", "owls sleep", "stocks fall"])
    >>> "Hunting</span>" in explain(model, "Hunting owls").to_html()
    True
    """

    table: "pandas.DataFrame"
    label: object
    intercept: float | None
    _markup: str

    def to_html(self) -> str:
        """Give the shaded text as a fragment of HTML, which needs no style sheet or script."""
        return self._markup

    def _repr_html_(self) -> str:
        return self._markup

    def __repr__(self) -> str:
        about = "" if self.label is None else f" for {self.label!r}"
        return f"Explanation{about}, of {len(self.table):,} terms\n{self.table.head(10)}"


def explain(
    model: BaseEstimator,
    document: Document | Iterable[str] | Mapping[str, object] | Table,
    label: object = None,
) -> Explanation:
    """Show which words of a document weigh most in its vector, or in a linear model's decision.

    For a linear classifier or regressor, the weights add up to the decision less the intercept.
    For naive Bayes, the decision is the joint log probability of the class, less the mean of those
    of the other classes. For a model that ends in neither, the weights are those of the vector.

    Parameters
    ----------
    model : SomlibVectorizer or Pipeline
        Fitted. Selectors, scalers and unions may stand before the classifier, but no step that
        mixes terms, such as ``TruncatedSVD``.
    document : str, bytes, os.PathLike, open file, list of tokens, or row of a frame
        One of what the model takes. A row is a frame of one row, a Series or a dict.
    label : object, default=None
        The class to explain. By default it is the predicted one or, of two classes, the second,
        as in ``decision_function``.

    Returns
    -------
    Explanation

    Examples
    --------
    >>> from sklearn.linear_model import RidgeClassifier
    >>> from sklearn.pipeline import make_pipeline
    >>> from sk_somtext import SomlibVectorizer
    >>> from sk_somtext.inspection import explain
    >>> documents = ["owls hunt", "owls sleep", "stocks rise", "stocks fall"]
    >>> model = make_pipeline(SomlibVectorizer(), RidgeClassifier())
    >>> model = model.fit(documents, ["birds", "birds", "money", "money"])
    >>> explain(model, "Stocks keep falling, say owls").table.round(2)
        term     word  weight
    0   fall  falling    0.33
    1    owl     owls   -0.17
    2  stock   stocks    0.17
    """
    pandas = import_extra("pandas", "notebook")
    steps, last = _split(list(steps_of(model)))
    flow = trace(steps, _collection_of(document, steps))
    flow.text_parts()
    if isinstance(document, list | tuple) and _wants_text(flow, steps[0]):
        raise WrongKindError("explain takes one document, and got a list. Pass the text itself.")
    weights, decision = _weights(flow, last, label)

    frames = []
    layers: dict[str, list[tuple[Located, Mapping[str, float]]]] = {}
    names: dict[str, list[str]] = {}
    for part in flow.parts:
        places = weights[part.columns].nonzero()[0]
        terms, values = part.terms.take(places), weights[part.columns[places]]
        words = terms.toarray() if part.reading is None else words_of(part.reading, terms)
        source = {"source": [part.name] * len(terms)} if len(flow.parts) > 1 else {}
        frames.append(as_frame({"term": terms.toarray(), "word": words, "weight": values} | source))
        if part.reading is not None:
            located = locate(part.reading)
            by_term = dict(zip(terms.tolist(), values.tolist(), strict=True))
            layers.setdefault(located.text, []).append((located, by_term))
            names.setdefault(located.text, []).append(part.name)
    table = pandas.concat([frame for frame in frames if len(frame)] or frames[:1])
    table = table.sort_values("weight", key=lambda w: -w.abs(), kind="stable", ignore_index=True)
    _, intercept, label, rival = decision or (None, None, None, None)
    heading = _html.key(label, rival, float(weights.sum()), intercept)
    texts = [(", ".join(names[text]), shade(own)) for text, own in layers.items()]
    return Explanation(table, label, intercept, _html.page(heading, texts))


def _split(steps: list[BaseEstimator]) -> tuple[list[BaseEstimator], BaseEstimator | None]:
    """Part the steps from the classifier or regressor that they end in, if they do."""
    last = steps[-1] if steps else None
    if not (isinstance(last, BaseEstimator) and (is_classifier(last) or is_regressor(last))):
        return steps, None
    if hasattr(last, "get_support") and hasattr(last, "estimator_"):  # it selects, and then decides
        return steps, last.estimator_
    return steps[:-1], last


def _collection_of(document: object, steps: list[BaseEstimator]) -> Input:
    """Give a document in the form in which the model takes many."""
    pandas = import_extra("pandas", "notebook")
    shape: tuple[int, ...] = getattr(document, "shape", ())
    if len(shape) == 2 or isinstance(document, TokenizedCorpus):
        if shape[0] != 1:
            raise ValueError(f"explain takes one document, and got {shape[0]:,}. Pass one row.")
        return cast(Input, document)
    takes_frames = bool(steps) and hasattr(steps[0], "feature_names_in_")
    if takes_frames and isinstance(document, Mapping | pandas.Series):
        return pandas.DataFrame([dict(document)])
    if takes_frames and isinstance(document, str) and hasattr(steps[0], "transformers_"):
        raise WrongKindError(
            "This model takes a frame, so pass one of its rows, as in frame.iloc[[0]], or a dict."
        )
    return cast(Input, [document])


def _wants_text(flow: Flow, first: BaseEstimator) -> bool:
    """Tell whether a model that starts with a tokenizer has taken its input for tokens."""
    reading = flow.readings[0]
    return reading.texts is None and reading.settings is None and isinstance(first, TextEstimator)


def _weights(
    flow: Flow, last: BaseEstimator | None, label: object
) -> tuple[Array, Decision | None]:
    """Give the weight of each column in the vector or, if the model decides, in the decision."""
    if last is None:
        if label is not None:
            raise ValueError("label names a class, but this model ends in no classifier.")
        return flow.matrix().toarray()[0], None
    if flow.mixer is not None:
        raise WrongKindError(
            f"After {flow.mixer!r:.200} the columns are no longer terms, so no term has a share of "
            "the decision. Explain a model without that step, or pass model[:-1] for the weights "
            "of the vector."
        )
    decision = decision_of(last, flow.output(), label)
    return flow.matrix().toarray()[0] * decision.coefficients, decision
