"""The index by which a map page finds words. assets/search.js reads it."""

from functools import cache

import numpy as np
from scipy import sparse

from .._utils.types import Array
from ..steps.text_estimator import analyzer_of
from ..steps.tokenize import StemmingTokenizer
from ..text._normal_forms import Rewriter
from ..text._rules import Rewrite, Rules


def word_index(tokenizer: StemmingTokenizer, texts: list[str]) -> tuple[bytes, bytes]:
    """Give the words and the postings of all terms, in one order.

    A term's words are a line of its written forms, parted by tabs. Its postings are the gaps
    between the rows that hold it, counted from row -1, and then a zero.
    """
    analyzer = analyzer_of(tokenizer)
    analysis = analyzer.analyse(analyzer.read(texts), spell=True)
    tokens, written = analysis.tokens, analysis.written
    assert written is not None
    term_of = np.full(len(written.table), -1)
    term_of[written.ids] = tokens.ids
    forms: dict[int, list[str]] = {}
    # In alphabetical order, the lines compress best.
    for form, term in sorted(zip(written.table.tolist(), term_of.tolist(), strict=True)):
        if term >= 0:
            forms.setdefault(term, []).append(form)
    words = "\n".join(map("\t".join, forms.values())).encode(errors="replace")

    held = np.ones(len(tokens.ids), np.bool_), tokens.ids, tokens.offsets
    postings = sparse.csr_array(held, (len(texts), len(tokens.table))).tocsc()[:, list(forms)]
    postings.sum_duplicates()
    gaps, firsts = np.diff(postings.indices, prepend=0), postings.indptr[:-1]
    gaps[firsts] = postings.indices[firsts] + 1
    return words, _varints(np.insert(gaps, postings.indptr[1:], 0))


@cache
def typing_rules(rules: Rules) -> dict[str, object]:
    """Give what the page must know of a language, to read a query as the documents were read."""
    signs = [sign for sign in map(chr, range(0x80, 0x20000)) if sign.isprintable()]
    spelt = Rewriter(rules.spellings + rules.joiners)("\0".join(signs)).split("\0")

    def for_script(rewrites: tuple[Rewrite, ...]) -> list[str]:
        return [rewrite.pattern.removeprefix("(?i)") for rewrite in rewrites]  # queries are lowered

    return {
        "letters": {old: new for old, new in zip(signs, spelt, strict=True) if old != new},
        "cased": for_script(rules.cased),
        "affixes": for_script(rules.affixes),
    }


def _varints(numbers: Array) -> bytes:
    """Write seven bits a byte, the lowest first. The eighth bit says that more follow."""
    n_digits = max(int(numbers.max(initial=0)).bit_length() + 6, 7) // 7
    rests = numbers[:, None] >> np.arange(0, 7 * n_digits, 7, dtype=numbers.dtype)
    digits = (rests & 127).astype(np.uint8) | (rests > 127).astype(np.uint8) << 7
    needed = rests > 0
    needed[:, 0] = True
    return digits[needed].tobytes()
