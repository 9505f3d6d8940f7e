"""Users' text in a picture: printable, taken literally, and in a font that has its letters."""

import re
import unicodedata
from functools import cache
from typing import TypedDict

from ._canvas import pyplot

# Control characters, surrogates and non-characters. No font has them, and XML forbids most.
_UNPRINTABLE = re.compile(
    "[\0-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef"
    + "".join(chr(plane << 16 | last) for plane in range(17) for last in (0xFFFE, 0xFFFF))
    + "]"
)


class TextOptions(TypedDict):
    """Keywords for matplotlib's texts."""

    parse_math: bool
    usetex: bool
    fontfamily: list[str]
    fontweight: str


def one_line(value: object, limit: int) -> str:
    """Make one printable line of `value`, of at most `limit` characters."""
    text = " ".join(str(value).split())
    return _UNPRINTABLE.sub("\ufffd", text if len(text) <= limit else text[: limit - 1] + "…")


def label(value: object, limit: int = 16) -> str:
    """Make a label of `value`. A symbol that no font can draw, as most emoji, gives its number."""
    return "".join(
        f"U+{ord(sign):04X}" if unicodedata.category(sign) == "So" and not _family(sign) else sign
        for sign in one_line(value, limit)
    )


def plain(*labels: str, bold: bool = False) -> TextOptions:
    """Give the options that draw these labels as they are, with no mathtext or TeX."""
    unusual = sorted({sign for sign in "".join(labels) if not sign.isascii()})
    further = {sign: family for sign in unusual if (family := _family(sign))}
    families = dict.fromkeys([*pyplot().rcParams["font.family"], *further.values()])
    # A family's other faces often have fewer signs than its regular one.
    weight = "bold" if bold else pyplot().rcParams["font.weight"]
    if not all(_has(family, sign, weight) for sign, family in further.items()):
        weight = "normal"
    return {
        "parse_math": False, "usetex": False, "fontfamily": list(families), "fontweight": weight,
    }  # fmt: skip


def _has(family: str, character: str, weight: str = "normal") -> bool:
    fonts = pyplot().matplotlib.font_manager
    face = fonts.findfont(fonts.FontProperties(family=[family], weight=weight))
    return ord(character) in _codes_in(face)


def _family(character: str) -> str | None:
    """Name a font family that has a character: the user's own if it does, or else any."""
    for family in pyplot().rcParams["font.family"]:
        if _has(family, character):
            return str(family)
    return _installed_family(character)


@cache
def _installed_family(character: str) -> str | None:
    installed = pyplot().matplotlib.font_manager.fontManager.ttflist
    # The Last Resort font has a box for everything.
    regular = [
        font
        for font in installed
        if (font.style, font.weight) == ("normal", 400) and "Last Resort" not in font.name
    ]
    regular.sort(key=lambda font: ("Sans" not in font.name, font.name))
    return next((font.name for font in regular if ord(character) in _codes_in(font.fname)), None)


@cache
def _codes_in(path: str) -> frozenset[int]:
    try:
        return frozenset(pyplot().matplotlib.font_manager.get_font(path).get_charmap())
    except OSError:  # matplotlib's list of fonts outlasts their files
        return frozenset()
