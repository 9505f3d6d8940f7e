"""Which links a map page may hold."""

import os
import re
from pathlib import Path

from .._utils.checks import WrongKindError
from .._utils.columns import is_missing

_SCHEMES = ("http", "https", "mailto", "file")
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):")
# Browsers skip some of these while they read a scheme, so "java\nscript:" would run.
_BLANKS = re.compile(r"[\0- ]")


def checked_link(link: object, position: int) -> str:
    """Give a document's link as an address that can only lead somewhere, or else as ""."""
    if is_missing(link):
        return ""
    if isinstance(link, os.PathLike):
        return Path(link).absolute().as_uri()
    if not isinstance(link, str):
        raise WrongKindError(
            f"The link at position {position} is of type {type(link).__name__}. Give each link "
            "as a str, a path or None."
        )
    scheme = _SCHEME.match(_BLANKS.sub("", link).lower())
    if scheme and scheme[1] not in _SCHEMES:
        raise ValueError(
            f"The link at position {position}, {link!r:.80}, is refused: a link must be relative, "
            f"or start with one of {', '.join(f'{name}:' for name in _SCHEMES)}. Give None for no "
            "link, or a pathlib.Path for a file."
        )
    return link.strip()
