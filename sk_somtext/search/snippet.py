"""The passage of a document that answers a query best."""

import html
from dataclasses import dataclass


@dataclass(frozen=True)
class Snippet:
    """A passage, as :meth:`TextIndex.snippet` gives it.

    ``str(snippet)`` is the plain text, and a notebook shows it with the query's words marked.

    Attributes
    ----------
    text : str
        The passage, exactly as the document has it.
    start : int
        Where it starts in the document, as the tokenizer's ``preprocessor`` leaves that.
    marks : tuple of (int, int)
        The start and stop in ``text`` of each word that matches.

    Examples
    --------
    >>> from sk_somtext.search.snippet import Snippet
    >>> Snippet("owls & bats", 0, ((0, 4),)).html
    '<mark>owls</mark> &amp; bats'
    """

    text: str
    start: int
    marks: tuple[tuple[int, int], ...]

    @property
    def html(self) -> str:
        """The passage, escaped, with each match in a ``<mark>``."""
        pieces, done = [], 0
        for start, stop in self.marks:
            before, word = html.escape(self.text[done:start]), html.escape(self.text[start:stop])
            pieces.append(f"{before}<mark>{word}</mark>")
            done = stop
        return "".join(pieces) + html.escape(self.text[done:])

    def __str__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        # The classes keep MathJax from reading the text between two dollar signs as a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore">{self.html}</div>'
