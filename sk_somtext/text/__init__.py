"""Stop lists, and functions that read and clean a text before it is tokenised."""

from .preprocessors import join_hyphens, strip_html, strip_urls
from .reading import read_texts
from .stop_lists import stop_list

__all__ = ["join_hyphens", "read_texts", "stop_list", "strip_html", "strip_urls"]
