"""What a model did to a collection or a document, as pandas frames.

They are worked out from the documents passed in, so that models need store no pruned word. A
``model`` is a fitted vectorizer, a Pipeline, union or ColumnTransformer that holds one, or a search
over such a model.
"""

from .explanation import Explanation, explain
from .pruning import pruning_table, term_report
from .terms import top_terms, unit_labels
from .units import unit_documents

__all__ = [
    "Explanation",
    "explain",
    "pruning_table",
    "term_report",
    "top_terms",
    "unit_documents",
    "unit_labels",
]
