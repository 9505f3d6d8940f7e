"""Pictures, on matplotlib. Each function takes ``ax=`` and returns the axes that it drew on."""

from .maps import plot_map
from .pruning import plot_pruning
from .tables import plot_threshold_search, plot_top_terms

__all__ = ["plot_map", "plot_pruning", "plot_threshold_search", "plot_top_terms"]
