"""Class information files, in their three layouts."""

import numpy as np
import numpy.typing as npt
from sklearn.utils import Bunch

from .._utils.writing import FilePath, write_files
from ._class_lists import read_class_list
from ._files import Names, Reader, as_texts, fields_of, header, reading

_KEYS = {"$TYPE", "$NUM_CLASSES", "$CLASS_NAMES", "$XDIM", "$YDIM"}


def _with_header(reader: Reader) -> tuple[list[str], list[int], list[str]]:
    n_classes, n_labels = reader.count("$NUM_CLASSES"), reader.count("$YDIM")
    line, listed = reader.header.get("$CLASS_NAMES", (reader.line, ""))
    names = fields_of(listed)
    if len(names) != n_classes and not "".join(names[n_classes:]).startswith("#"):
        raise reader.error(f"expected {n_classes} $CLASS_NAMES, but found {len(names)}.", line)
    names = names[:n_classes]
    labels, classes, lines = [], [], []
    for text in reader.lines():
        if len(fields := fields_of(text)) != 2:
            raise reader.error(f"expected a label and a class, but found {len(fields)} fields.")
        labels.append(fields[0])
        classes.append(fields[1])
        lines.append(reader.line)
    reader.check_count(len(labels), n_labels, "labels")
    by_index = {str(i): i for i in range(n_classes)}
    by_name = {name: i for i, name in enumerate(names)}  # as one Java writer gives them
    named = set(classes) <= by_name.keys() and not set(classes) <= by_index.keys()
    index = by_name if named else by_index
    for given, line in zip(classes, lines, strict=True):
        if given not in index:
            raise reader.error(f"{given[:40]!r} is no class from 0 to {n_classes - 1}.", line)
    return labels, [index[given] for given in classes], names


def _without_header(reader: Reader, *, trust_lines: bool) -> tuple[list[str], list[int], list[str]]:
    rows = read_class_list(reader, trust_lines=trust_lines)
    class_of: dict[str, str] = {}
    for label, name in rows:
        class_of.setdefault(label, name)
    labels = [label for label, _ in rows]
    index = {name: i for i, name in enumerate(dict.fromkeys(class_of.values()))}
    return labels, [index[class_of[label]] for label in labels], list(index)


def read_classes(path: FilePath, *, encoding: str = "utf-8", trust_lines: bool = False) -> Bunch:
    """Read a class information file (``.cls``).

    It may have a header; or lines of a label, a tab and a class; or one class on each line, for
    the labels 0, 1, 2 and so on.

    Parameters
    ----------
    path : str or os.PathLike
        Plain or gzipped.
    encoding : str, default="utf-8"
        The encoding of the labels and names, unless a byte order mark names one.
    trust_lines : bool, default=False
        Whether to take every line of a file without a header as a document's, even if it looks
        like a comment, a title row, a quoted value, or a label and a class without a tab. A
        repeated label then keeps its first class. Otherwise such a doubt is an error.

    Returns
    -------
    Bunch
        ``labels`` names the documents. ``target`` holds each one's class, as an index into
        ``target_names``.

    Examples
    --------
    >>> from sk_somtext.io import read_classes, write_classes
    >>> write_classes("pets.cls", ["tom", "rex", "kit"], ["cat", "dog", "cat"])
    >>> read_classes("pets.cls")
    {'labels': ['tom', 'rex', 'kit'], 'target': array([0, 1, 0]), 'target_names': ['cat', 'dog']}
    """
    with reading(path, encoding) as reader:
        if _KEYS & reader.header.keys():
            labels, target, names = _with_header(reader)
        else:
            labels, target, names = _without_header(reader, trust_lines=trust_lines)
    return Bunch(labels=labels, target=np.array(target, np.int64), target_names=names)


def write_classes(
    path: FilePath, labels: Names, target: npt.ArrayLike, target_names: Names | None = None
) -> None:
    r"""Write a class information file.

    It has a header, unless a label or a name holds a space. Then it has a label, a tab and a name
    on each line, and reads back with the classes in order of appearance.

    Parameters
    ----------
    path : str or os.PathLike
        Where to write.
    labels : iterable of shape (n_documents,)
        The names of the documents.
    target : array-like of shape (n_documents,)
        Each document's class or, with ``target_names``, its index there.
    target_names : iterable of str, default=None
        The names of the classes.

    Examples
    --------
    >>> from pathlib import Path
    >>> from sk_somtext.io import write_classes
    >>> write_classes("pets.cls", ["old tom", "rex"], [1, 0], target_names=["dog", "cat"])
    >>> Path("pets.cls").read_text().splitlines()[0].split("\t")
    ['old tom', 'cat']
    """
    target = np.asarray(target)
    if target.ndim != 1:
        raise ValueError(f"target must hold one class for each document; got shape {target.shape}.")
    if target_names is None:
        as_texts("class", target)
        target_names, target = np.unique(target, return_inverse=True)
    labels, names = as_texts("label", labels, len(target)), as_texts("class name", target_names)
    if len(target) and not (
        target.dtype.kind in "iu" and 0 <= target.min() <= target.max() < len(names)
    ):
        raise ValueError(f"With target_names, target must hold indices from 0 to {len(names) - 1}.")
    rows = list(zip(labels, target.tolist(), strict=True))
    if len(set(labels)) < len(set(rows)) or len(set(names)) < len(names):
        raise ValueError("A label has two classes, or two classes one name. Make them distinct.")
    if labels and labels[0][0] in "#$":
        raise ValueError(f"The first label, {labels[0]!r:.80}, would pass for a comment or a key.")
    if " " in "".join(labels + names) and labels:
        lines = [f"{label}\t{names[i]}" for label, i in rows]
    else:
        names = names if labels else []
        lines = header(
            TYPE="class_information", NUM_CLASSES=len(names), CLASS_NAMES=" ".join(names)
        )
        lines += header(XDIM=2, YDIM=len(labels)) + [f"{label} {i}" for label, i in rows]
    write_files((path, lines))
