"""Functions from text to text, to pass as `preprocessor`."""

import re
import threading
import unicodedata
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lxml import etree

_HIDDEN = frozenset(["script", "style", "template"])
# What a tag leaves between words: nothing inside a line, and else what stops an n-gram.
_INLINE = (
    "a abbr b bdi bdo big cite code data del dfn em font i ins kbd mark nobr q ruby s samp small "
    "span strike strong sub time tt u var wbr"
)
_GAPS = dict.fromkeys(_INLINE.split(), "") | {"br": "\n", "img": " ", "sup": " "}

# An address stops at scripts that leave no space after it, and at a bracket that it did not open.
_IN_URL = r"""[^\s)<>"“”«»\u0e00-\u0eff\u2e80-\ud7ff\uff00-\uffef]"""
_NO_LAST_MARK = r"(?<![.,;:!?'\]])"
_URL = re.compile(
    rf"(?:[hH](?i:ttps?://)|[fF](?i:tps?://)|[mM](?i:ailto:)|[wW](?<![a-zA-Z0-9].)(?i:ww\.))"
    rf"{_IN_URL}+{_NO_LAST_MARK}"
)
_PAST_BRACKET = re.compile(rf"{_IN_URL}*+\){_IN_URL}*{_NO_LAST_MARK}")
_IN_NAME = "A-Za-z0-9À-ÖØ-öø-ɏΆ-ӿ"
_MAIL_HOST = re.compile(rf"@[{_IN_NAME}-]++(?:\.[{_IN_NAME}-]++)+")
_MAIL_NAME_BACKWARDS = re.compile(rf"[{_IN_NAME}._%+-]*")
_CUT_WORD = re.compile(r"[-\u2010\xad][ \t]*+(?:\r\n|\n|\r)[ \t]*+(?=[^\W\d_])")


class _VisibleText:
    """Collects what a parser finds. With no tree, no depth of nesting is too much."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._hidden = 0

    def start(self, tag: str, attributes: object) -> None:
        self._hidden += tag in _HIDDEN
        self._pieces.append(_GAPS.get(tag, "\n\n"))

    def end(self, tag: str) -> None:
        self._hidden -= tag in _HIDDEN
        self._pieces.append("" if tag == "br" else _GAPS.get(tag, "\n\n"))

    def data(self, text: str) -> None:
        if not self._hidden:
            self._pieces.append(text)

    def close(self) -> str:
        text, self._pieces, self._hidden = "".join(self._pieces), [], 0
        return text


class _Parsers(threading.local):
    """A parser is slow to make, and serves one thread."""

    def __init__(self) -> None:
        self.idle: list[etree.HTMLParser] = []


_PARSERS = _Parsers()


def strip_html(text: str) -> str:
    """Give the text that a browser would show of an HTML page or fragment.

    Tags, comments, scripts and styles go, and entities become their characters. A block such as a
    paragraph or a cell ends in a blank line, which no n-gram spans.

    Parameters
    ----------
    text : str
        HTML, however untidy.

    Returns
    -------
    str

    Examples
    --------
    >>> from sk_somtext.text import strip_html
    >>> strip_html("<p>Caf&eacute; <b>n</b>oir</p><script>track()</script>")
    'Café noir'
    """
    if "<" not in text and "&" not in text:
        return text.strip()
    from lxml import etree

    idle = _PARSERS.idle
    parser = (
        idle.pop()
        if idle
        else etree.HTMLParser(target=_VisibleText(), encoding="utf-8", huge_tree=True)
    )
    shown = etree.fromstring(text.replace("\0", " ").encode("utf-8", "replace"), parser)
    idle.append(parser)
    return re.sub(r"\n\n\s+", "\n\n", str(shown)).strip()


def _without_web_addresses(text: str) -> str:
    pieces, done = [], 0
    while url := _URL.search(text, done):
        pieces.append(text[done : url.start()])
        done, unclosed = url.end(), url[0].count("(")
        while unclosed and (more := _PAST_BRACKET.match(text, done)):
            done, unclosed = more.end(), unclosed - 1 + more[0].count("(")
    return " ".join([*pieces, text[done:]])


def strip_urls(text: str) -> str:
    """Replace each web and e-mail address by a space.

    A web address starts with ``http://``, ``https://``, ``ftp://``, ``mailto:`` or ``www.``. A bare
    name such as ``Node.js`` stays.

    Parameters
    ----------
    text : str
        Any text.

    Returns
    -------
    str

    Examples
    --------
    >>> from sk_somtext.text import strip_urls
    >>> strip_urls("See https://example.org/a?b=1, or ask help@example.org.").split()
    ['See', ',', 'or', 'ask', '.']
    """
    text = _without_web_addresses(text)
    pieces, done = [], 0
    # Searching from each @ backwards takes linear time, where a pattern for the name would not.
    for host in _MAIL_HOST.finditer(text):
        before = text[done : host.start()]
        name = _MAIL_NAME_BACKWARDS.match(before[::-1])
        pieces.append(before[: -name.end()] + " " if name and name.end() else before + host[0])
        done = host.end()
    return "".join([*pieces, text[done:]])


def join_hyphens(text: str) -> str:
    r"""Join the words that a hyphen cuts at a line's end, as in text from PDFs and scans.

    A capital after a small letter marks a compound, such as Baden-Württemberg, which stays.

    Parameters
    ----------
    text : str
        Any text.

    Returns
    -------
    str

    Examples
    --------
    >>> from sk_somtext.text import join_hyphens
    >>> join_hyphens("infor-\nmation")
    'information'
    """

    def join(cut: re.Match[str]) -> str:
        before, after = text[cut.start() - 1] if cut.start() else " ", text[cut.end()]
        in_word = unicodedata.category(before)[0] in "LM"
        return "" if in_word and (before.isupper() or not after.isupper()) else cut[0]

    return _CUT_WORD.sub(join, text)
