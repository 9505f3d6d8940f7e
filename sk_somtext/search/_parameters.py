"""From the parameters of a TextIndex to its collection: a new one, or one that was saved."""

from .._utils.checks import WrongKindError, check_flag, check_number, make_lasting
from .._utils.parameters import Snapshot, defaults_of
from .._utils.types import State
from ..steps.text_estimator import analyzer_of, restore_analyzer, save_analyzer
from ..steps.tokenize import StemmingTokenizer
from ..text._analyzer import Analyzer
from ..text._languages import language_name
from ..text._settings import check_settings
from ._collection import Collection
from ._fields import Reader
from ._segments import Formula, Segment


def new_collection(given: State) -> Collection:
    """Check the parameters of a TextIndex, and start a collection by them."""
    check_number("k1", given["k1"], 0, 1e6)
    check_number("b", given["b"], 0, 1)
    check_flag("subwords", given["subwords"])
    language, tokenizer = language_name(given["language"], "language"), given["tokenizer"]
    if tokenizer is None:
        return _collection_of(Analyzer(check_settings(_settings_of(given))), given)
    if not isinstance(tokenizer, StemmingTokenizer):
        raise WrongKindError(
            f"tokenizer must be a StemmingTokenizer; got {tokenizer!r:.80}. Give a function "
            "as StemmingTokenizer(tokenizer=function)."
        )
    make_lasting(tokenizer, "stop_words", "unstemmed")
    analyzer = analyzer_of(type(tokenizer)(**tokenizer.get_params(deep=False)))
    if given["language"] != "english" and language != analyzer.settings.language:
        raise ValueError(
            f"language={given['language']!r} conflicts with the tokenizer's language, "
            f"{tokenizer.language!r}. Pass StemmingTokenizer(language={given['language']!r}, ...)."
        )
    if given["subwords"] and analyzer.settings.analyzer != "word":
        raise ValueError(
            "subwords=True needs words, so give the tokenizer analyzer='word', or leave "
            "subwords out."
        )
    return _collection_of(analyzer, given, Snapshot(tokenizer))


def save_collection(collection: Collection, given: State) -> State:
    """Give named fields. They hold what has changed in the tokenizer since it was `given`."""
    then = collection.tokenizer
    changed = {name: then.values[name] for name in then.changed(given["tokenizer"])} if then else {}
    return {
        **save_analyzer(collection.reader.content),
        "tokenizer_was": changed,
        "postings": Segment.merge(collection.segments()).save(),
    }


def restore_collection(owner: object, given: State, fields: State) -> Collection:
    """Undo `save_collection`."""
    then = Snapshot(given["tokenizer"], fields["tokenizer_was"]) if given["tokenizer"] else None
    analyzer = restore_analyzer(owner, then.values if then else _settings_of(given), fields)
    collection = _collection_of(analyzer, given, then)
    collection.add(Segment.load(collection.formula, fields["postings"]))
    return collection


def _settings_of(given: State) -> State:
    """Give the tokenizer's parameters for an index that has no tokenizer."""
    return {**defaults_of(StemmingTokenizer), "language": given["language"]}


def _collection_of(
    analyzer: Analyzer, given: State, tokenizer: Snapshot | None = None
) -> Collection:
    own_stop_words = tokenizer is not None and tokenizer.values["stop_words"] is not None
    reader = Reader(analyzer, own_stop_words=own_stop_words, subwords=bool(given["subwords"]))
    return Collection(reader, tokenizer, Formula(float(given["k1"]), float(given["b"])))
