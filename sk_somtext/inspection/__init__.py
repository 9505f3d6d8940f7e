"""Tables of what a model did to a collection, as pandas frames.

They are worked out from the documents passed in, so that models need store no pruned word. A
``model`` is a fitted ``SomlibVectorizer``, a Pipeline that holds the steps, or a search over one.
"""

from .pruning import pruning_table, term_report
from .terms import top_terms, unit_labels

__all__ = ["pruning_table", "term_report", "top_terms", "unit_labels"]
