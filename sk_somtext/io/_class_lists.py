"""Class files without a header, where nothing but its looks tells what a line is."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from typing import TypeAlias

from ._files import Reader

Rows: TypeAlias = dict[int, list[str]]  # each line's fields, by its number
Doubt: TypeAlias = tuple[int, str]  # a line, and what is unclear about it

# What people head the columns with, and what programs put above them.
_TITLE = re.compile(
    r"((doc(ument)?|file|class|item|label)[ _]?)?(id|name)s?|doc(ument)?s?|files?"
    r"|class(es)?|labels?|category|categories|target|topic|genre|sep=.|```.*",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"#+(\s|$)")
_QUOTED = "may be quoted, which SOMLib files never are. If it is, save the file without quotes"
_OTHER_SEPARATOR = re.compile(r"[ ,;|]")


def read_class_list(reader: Reader, *, trust_lines: bool) -> list[tuple[str, str]]:
    """Give each document's label and class."""
    lines = reader.preamble + [(reader.line, text) for text in reader.lines()]
    tabbed = "\t" in lines[-1][1].strip() if lines else False

    def is_comment(text: str) -> bool:
        if tabbed and text.startswith("#") and "\t" not in text:  # it can be no document's
            return True
        return not trust_lines and bool(_COMMENT.match(text))

    first = len(list(takewhile(is_comment, (text for _, text in lines))))
    rows = {
        line: list(filter(None, (field.strip(" ") for field in text.split("\t"))))
        for line, text in lines[first:]
    }
    if not rows:
        raise reader.error("the file holds no classes.")
    labelled = sum(len(fields) > 1 for fields in rows.values()) >= len(rows) / 2
    for line, fields in rows.items():
        if len(fields) != 1 + labelled:
            expected = "a label, a tab and a class" if labelled else "just a class"
            raise reader.error(f"expected {expected}, but found {_shown(fields)}.", line)
    if not labelled:
        for expected_line, line in enumerate(rows, min(rows) if first else 1):
            if line != expected_line:
                raise reader.error(
                    "a blank line stands above, so the documents' numbers are in doubt. "
                    "Give each document a class, and delete other blank lines.",
                    line,
                )
    if not trust_lines:
        for line, doubt in _doubts(rows, labelled=labelled):
            before = "delete the comments at the top and " * bool(first and not labelled)
            raise reader.error(
                f"{_shown(rows[line])} {doubt}, or {before}pass trust_lines=True to take every "
                "line as it stands.",
                line,
            )
    return [(row[0] if labelled else str(i), row[-1]) for i, row in enumerate(rows.values())]


def _shown(fields: list[str]) -> str:
    return repr("\t".join(fields)[:40])


def _shape(label: str) -> str:
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", label))


def _doubts(rows: Rows, *, labelled: bool) -> Iterator[Doubt]:
    """Yield the lines that could be meant in another way, each with a remedy."""
    start = min(rows)
    first, sizes = rows[start], Counter(fields[-1] for fields in rows.values())
    if first[0][0] == "$":
        yield start, "may be a key. If it is one, complete the header"
    if first[0][0] == "#":
        yield start, "may be a comment. If it is one, put a space after the #"
    if len(rows) > 1 and sizes[first[-1]] == 1:
        # Where all other classes repeat, a title in any words shows.
        stands_out = list(sizes.values()).count(1) == 1 and len(rows) >= 4 * len(sizes)
        if stands_out and labelled:  # unless its label is built like another, as "doc 1" is
            shapes = [_shape(label) for label, _ in rows.values()]
            stands_out = shapes.count(shapes[0]) == 1
        if any(map(_TITLE.fullmatch, first)) or stands_out:
            yield start, "may be a title row. If it is one, delete it"
    for column in zip(*rows.values(), strict=True):
        if all(field[0] == field[-1] == '"' for field in column):
            yield start, _QUOTED
    spelling = {unicodedata.normalize("NFC", name): name for name in reversed(sizes)}
    for line, (*_, name) in rows.items():
        if spelling[unicodedata.normalize("NFC", name)] != name:
            yield line, "spells an earlier class in another Unicode form. Spell them alike"
    yield from _doubts_with_labels(rows) if labelled else _doubts_without_labels(rows, len(sizes))


def _doubts_with_labels(rows: Rows) -> Iterator[Doubt]:
    class_of: dict[str, str] = {}
    for line, (label, name) in rows.items():
        if class_of.setdefault(label, name) != name:
            yield line, "gives its label a second class. Keep one, with the label first"


def _doubts_without_labels(rows: Rows, n_classes: int) -> Iterator[Doubt]:
    # Classes repeat, whereas lines that start with a label do not.
    parted = [line for line, (name,) in rows.items() if _OTHER_SEPARATOR.search(name)]
    if min(len(parted), n_classes) > len(rows) / 2:
        yield parted[0], "may be a label and a class. If it is, part them by a tab"
    for line, (name,) in rows.items():
        if _COMMENT.match(name):
            yield line, "may be a comment. If it is one, move it to the top"
        if name[0] == '"':
            yield line, _QUOTED
