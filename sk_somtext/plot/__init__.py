"""Pictures, on matplotlib, and the map as a web page.

Each ``plot_`` function takes ``ax=`` and returns the axes that it drew on.
"""

from .maps import plot_map
from .page import MapPage, map_page
from .pruning import plot_pruning
from .tables import plot_threshold_search, plot_top_terms

__all__ = [
    "MapPage",
    "map_page",
    "plot_map",
    "plot_pruning",
    "plot_threshold_search",
    "plot_top_terms",
]
