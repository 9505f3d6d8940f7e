"""Template vector files."""

import re
from itertools import chain
from urllib.parse import quote, unquote

import numpy as np

from .._utils.checks import WrongKindError
from .._utils.writing import FilePath, write_files
from ..data.statistics import TermStatistics
from ..data.tally import COLUMNS
from ._files import fields_of, header, reading

UNKNOWN = -1
# A field can hold no space. An underscore would be ambiguous, since real templates have their own.
_SPACE = "\u2423"
# This opens a field with percent escapes. Elsewhere % is itself, as it is in others' files.
_ESCAPED = f"{_SPACE}\u241b"
_ODD = r"[^\S ]|[\x00-\x1f\x7f-\x9f\u2423\ufeff\ud800-\udfff]"
_NEEDS_ESCAPES = re.compile(rf"{_ODD}|\A\Z|\A \u241b")
_TO_ESCAPE = re.compile(rf"{_ODD}|%")


def _field_of(term: str) -> str:
    if _NEEDS_ESCAPES.search(term):
        term = _ESCAPED + _TO_ESCAPE.sub(lambda odd: quote(odd[0], errors="surrogatepass"), term)
    return term.replace(" ", _SPACE)


def _term_of(field: str) -> str:
    term = field.removeprefix(_ESCAPED).replace(_SPACE, " ")
    return unquote(term, errors="surrogatepass") if field.startswith(_ESCAPED) else term


def read_template(path: FilePath, *, encoding: str = "utf-8") -> TermStatistics:
    """Read a template vector file (``.tv``). A vectorizer can be fitted on the result.

    Parameters
    ----------
    path : str or os.PathLike
        Plain or gzipped.
    encoding : str, default="utf-8"
        The encoding of the terms, unless a byte order mark names one.

    Returns
    -------
    TermStatistics
        In the file's order. A column that the file lacks is ``None``, and so is ``n_documents``
        where the file's is below a document frequency.

    Examples
    --------
    >>> from sk_somtext import TermStatistics
    >>> from sk_somtext.io import read_template, write_template
    >>> write_template("pets.tv", TermStatistics(["old dog", "cat"], df=[1, 2]))
    >>> read_template("pets.tv")
    TermStatistics of 2 terms
    term     df
    old dog   1
    cat       2
    """
    line_of: dict[str, int] = {}
    counts = []
    with reading(path, encoding) as reader:
        n_fields, n_terms = reader.count("$XDIM", 2), reader.count("$VEC_DIM")
        n_documents = reader.count("$YDIM", UNKNOWN, UNKNOWN)
        for line in reader.lines():
            if line[0] == "#":
                continue
            fields = fields_of(line)
            if len(fields) != n_fields and not "".join(fields[n_fields:]).startswith("#"):
                raise reader.error(
                    f"expected {n_fields} fields, as $XDIM says, but found {len(fields)}. A term "
                    "can hold no space."
                )
            reader.whole_number(fields[0], "the index", 0)
            term = _term_of(fields[1])
            if line_of.setdefault(term, reader.line) != reader.line:
                raise reader.error(f"{term[:40]!r} stands on line {line_of[term]} too.")
            named = zip(fields[2:n_fields], COLUMNS, strict=False)
            counts.append([reader.whole_number(field, name, UNKNOWN) for field, name in named])
        reader.check_count(len(line_of), n_terms, "terms")
    table = np.array(counts, np.int64).reshape(n_terms, min(n_fields - 2, len(COLUMNS)))
    given = zip(COLUMNS, table.T, strict=False)
    columns = {name: column for name, column in given if UNKNOWN not in column}
    possible = n_documents >= table[:, :1].max(initial=0)
    return TermStatistics(line_of, **columns, n_documents=n_documents if possible else None)


def write_template(path: FilePath, statistics: TermStatistics) -> None:
    """Write a template vector file. Every term reads back as it is.

    A space is written as ``␣`` (U+2423). A term that holds other white space, a control character
    or ``␣`` itself is written after ``␣␛``, with percent escapes.

    Parameters
    ----------
    path : str or os.PathLike
        Where to write.
    statistics : TermStatistics
        Usually a fitted vectorizer's ``statistics_``.

    Examples
    --------
    >>> from pathlib import Path
    >>> from sk_somtext import TermStatistics
    >>> from sk_somtext.io import write_template
    >>> write_template("pets.tv", TermStatistics.from_tokens([["cat", "cat"], ["cat"]]))
    >>> print(Path("pets.tv").read_text())
    $TYPE template
    $XDIM 7
    $YDIM 2
    $VEC_DIM 1
    0 cat 2 3 1 2 1.5
    """
    if not isinstance(statistics, TermStatistics):
        raise WrongKindError("Pass a TermStatistics, such as a fitted vectorizer's statistics_.")
    terms, known = statistics.terms, statistics.columns
    names = COLUMNS[: max((COLUMNS.index(name) + 1 for name in known), default=0)]
    columns = [known[name].tolist() if name in known else [UNKNOWN] * len(terms) for name in names]
    if len(known) == len(COLUMNS):
        columns.append((known["tf_total"] / np.maximum(known["df"], 1)).tolist())
    n_documents = UNKNOWN if statistics.n_documents is None else statistics.n_documents
    lines = header(TYPE="template", XDIM=2 + len(columns), YDIM=n_documents, VEC_DIM=len(terms))
    rows = zip(range(len(terms)), map(_field_of, terms), *columns, strict=True)
    write_files((path, chain(lines, (" ".join(map(str, row)) for row in rows))))
