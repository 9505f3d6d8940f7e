"""A document map as a web page. Its HTML, CSS and script are in assets/."""

import base64
import hashlib
import html
from importlib.resources import files
from string import Template

from sklearn.base import BaseEstimator

from .._models import map_of
from .._utils.checks import check_number
from .._utils.types import Documents, Tokens
from .._utils.writing import FilePath, write_files
from ._contents import gather
from ._lettering import one_line
from ._packing import Parts, pack
from ._units import Column

MAX_UNITS = 10_000
_SCRIPTS = ("common", "search", "grid", "viewport", "shading", "panel", "main")
# For the tags round the parts.
_MARKUP = 500


class MapPage:
    """A page made by :func:`map_page`. As a cell's last value, it shows itself in a notebook.

    Attributes
    ----------
    html : str
        The whole page.
    n_documents : int
        The number of documents that it was made from.
    n_listed : int
        The number of them that it lists and searches.
    text_limit : int or None
        The number of characters at which it cuts texts, if it cuts any.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sk_somtext import DocumentMap, SomlibVectorizer
    >>> from sk_somtext.plot import map_page
    >>> documents = ["owls hunt", "owls sleep", "stocks rise", "stocks fall"]
    >>> model = make_pipeline(SomlibVectorizer(min_df=1), DocumentMap((1, 2))).fit(documents)
    >>> page = map_page(model, documents)
    >>> page.n_listed, page.text_limit, page.html[:15]
    (4, None, '<!DOCTYPE html>')
    """

    def __init__(self, html: str, n_documents: int, n_listed: int, text_limit: int | None) -> None:
        self.html = html
        self.n_documents = n_documents
        self.n_listed = n_listed
        self.text_limit = text_limit

    def save(self, path: FilePath) -> None:
        """Write the page. If that fails, an earlier file is left as it was.

        Parameters
        ----------
        path : str or path
            The file, such as ``"map.html"``.
        """
        write_files((path, [self.html]))

    def __repr__(self) -> str:
        texts = f"cut at {self.text_limit:,} characters" if self.text_limit else "whole"
        return f"<MapPage: {self.n_listed:,} of {self.n_documents:,} documents, texts {texts}>"

    def _repr_html_(self) -> str:
        # A frame keeps the page's names, styles and keys apart from the notebook's.
        return (
            '<iframe title="Document map" width="100%" height="640" '
            'style="border: 1px solid #dde2e9; box-sizing: border-box" '
            'sandbox="allow-scripts allow-popups allow-popups-to-escape-sandbox" '
            f'srcdoc="{html.escape(self.html)}"></iframe>'
        )


def map_page(
    model: BaseEstimator,
    documents: Documents | Tokens,
    titles: Column | None = None,
    classes: Column | None = None,
    links: Column | None = None,
    *,
    heading: str = "Document map",
    max_megabytes: float = 10,
) -> MapPage:
    """Make a web page on which a map can be browsed and searched, and its documents read.

    It is one file, which needs no server and loads nothing. It holds the documents' text, so share
    it only with those who may read them. For a still picture, see :func:`plot_map`.

    Parameters
    ----------
    model : Pipeline
        Fitted, and ending in a ``DocumentMap`` of up to 10,000 units.
    documents : iterable of documents, or tokens
        What the model takes. They are shown as the model's ``preprocessor`` leaves them.
    titles : array-like of shape (n_documents,), default=None
        By default a file's name, or else the start of the text.
    classes : array-like of shape (n_documents,), default=None
        With these, units can be shaded by class, and show their mix.
    links : array-like of shape (n_documents,), default=None
        For each document a path, None, or an address: ``http:``, ``https:``, ``mailto:``,
        ``file:``, or relative to the saved page. Any other is refused.
    heading : str, default="Document map"
        The name of the page.
    max_megabytes : float, default=10
        The greatest size of the file. To meet it, texts are cut, though all of their words can
        still be found. If that is not enough, only the most typical documents of each unit are
        listed and searched. The page says what is left out.

    Returns
    -------
    MapPage
        It shows itself in a notebook, and ``save(path)`` writes it.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sk_somtext import DocumentMap, SomlibVectorizer
    >>> from sk_somtext.plot import map_page
    >>> documents = ["owls hunt", "owls sleep", "stocks rise", "stocks fall"]
    >>> model = make_pipeline(SomlibVectorizer(min_df=1), DocumentMap((1, 2))).fit(documents)
    >>> page = map_page(model, documents, classes=["birds", "birds", "money", "money"])
    >>> page
    <MapPage: 4 of 4 documents, texts whole>
    >>> page.save("map.html")
    """
    check_number("max_megabytes", max_megabytes, 0.1, 500)
    height, width = map_of(model).shape_
    if height * width > MAX_UNITS:
        raise ValueError(
            f"A page can show {MAX_UNITS:,} units, and this map has {height * width:,}. Fit a "
            "DocumentMap of a smaller shape, such as (100, 100)."
        )
    contents = gather(model, documents, titles, classes, links)
    room = int(1e6 * max_megabytes) - len(_html(heading, {}).encode()) - _MARKUP
    packed = pack(contents, room)
    if packed is None:
        raise ValueError(
            f"The map and the words of one document take more than max_megabytes={max_megabytes}. "
            "Raise it."
        )
    page = _html(heading, packed.parts)
    return MapPage(page, len(contents.texts), packed.n_listed, packed.text_limit)


def _html(heading: str, parts: Parts) -> str:
    def asset(name: str) -> str:
        return files(__package__).joinpath("assets", name).read_text("utf-8")

    def digest(code: str) -> str:
        """Name the only style or script that the browser may use."""
        return f"sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}"

    style, script = asset("page.css"), "\n".join(asset(f"{name}.js") for name in _SCRIPTS)
    return Template(asset("page.html")).substitute(
        heading=html.escape(one_line(heading, 200)),
        style=style,
        style_hash=digest(style),
        script=script,
        script_hash=digest(script),
        parts="\n".join(
            f'<script type="text/plain" id="part-{name}">{part}</script>'
            for name, part in parts.items()
        ),
    )
