"""Stop lists, and functions that clean a text before it is tokenised."""

from .preprocessors import join_hyphens, strip_html, strip_urls
from .stop_lists import stop_list

__all__ = ["join_hyphens", "stop_list", "strip_html", "strip_urls"]
