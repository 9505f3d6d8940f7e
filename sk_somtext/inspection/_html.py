"""Shaded text as HTML. All styles are inline, since notebooks strip or share any others."""

import re
from html import escape

# Blue and orange stay apart for colour-blind readers. They are see-through, and the text keeps the
# colour of the page, so that light and dark themes both work.
_FOR, _AGAINST = "30,136,229", "245,124,0"
_FAINTEST, _STRONGEST = 0.04, 0.62
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f\ud800-\udfff]")
# Notebooks typeset whatever stands between dollar signs, unless one of these classes forbids it.
_NO_MATH = "tex2jax_ignore mathjax_ignore"
_TEXT = (
    "white-space:pre-wrap;overflow-wrap:anywhere;unicode-bidi:plaintext;text-align:start;"
    "line-height:1.7;margin:0.4em 0"
)


def _plain(value: object) -> str:
    return escape(_UNWRITABLE.sub("\ufffd", str(value)))


def _mark(text: str, strength: float, title: str = "") -> str:
    colour = _FOR if strength > 0 else _AGAINST
    opacity = _FAINTEST + (_STRONGEST - _FAINTEST) * abs(strength) ** 0.8
    style = f"background:rgba({colour},{opacity:.2f});border-radius:0.2em"
    return f'<span style="{style}" title="{title}">{text}</span>'


def _named(label: object) -> str:
    return f"<bdi>{_plain(label)}</bdi>"


def key(label: object, rival: object, total: float, intercept: float | None) -> str:
    """Give the line that says what the colours mean."""
    if intercept is None:
        return f"Weight in the vector: {_mark('low', 0.1)} {_mark('high', 1)}"
    up, down = "raises the prediction", "lowers it"
    if label is not None:
        up, down = f"for {_named(label)}", "against" if rival is None else f"for {_named(rival)}"
    sum_ = f"{total + intercept:+.3g} = terms {total:+.3g}, intercept {intercept:+.3g}"
    return f"{_mark(up, 0.7)} &ensp;{_mark(down, -0.7)} &ensp;Decision {sum_}"


def page(heading: str, texts: list[tuple[str, list[tuple[str, float]]]]) -> str:
    """Give the heading, and then each text under its name. All texts are shaded on one scale."""
    largest = max((abs(weight) for _, pieces in texts for _, weight in pieces), default=0)
    blocks = [f'<div dir="ltr" style="font-size:0.9em">{heading}</div>']
    for name, pieces in texts:
        if len(texts) > 1:
            blocks.append(f'<div style="font-weight:bold;margin-top:0.6em">{_named(name)}</div>')
        body = "".join(
            _mark(_plain(piece), weight / largest, f"{weight:+.3g}") if weight else _plain(piece)
            for piece, weight in pieces
        )
        blocks.append(f'<div dir="auto" style="{_TEXT}">{body}</div>')
    return f'<div class="{_NO_MATH}" style="max-width:55em">{"".join(blocks)}</div>'
