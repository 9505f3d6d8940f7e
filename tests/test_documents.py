"""Documents as files, bytes and columns."""

import io

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from helpers import five_steps, terms
from hypothesis import given
from hypothesis import strategies as st

from sk_somtext import SomlibVectorizer, StemmingTokenizer
from sk_somtext._utils.arrow import FEW_ROWS, arrow_strings


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "latin-1", "utf-16", "cp850", "auto"])
@pytest.mark.parametrize("saved_as", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_decides(tmp_path, encoding, saved_as):
    path = tmp_path / "note.txt"
    path.write_bytes("\ufeffthé café".encode(saved_as))
    for document in (path, path.read_bytes(), io.BytesIO(path.read_bytes())):
        assert terms(document, encoding=encoding, analyzer=str.split) == ["thé", "café"]


@pytest.mark.parametrize("text", ["plain text", "thé café"])
@pytest.mark.parametrize("saved_as", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32"])
def test_wide_encodings_without_a_mark_are_named(text, saved_as):
    for options in ({}, {"encoding": "cp1252"}, {"decode_error": "ignore"}):
        with pytest.raises(ValueError, match="UTF-16 without a byte order mark and UTF-32"):
            terms(text.encode(saved_as), **options)
    assert terms(text.encode(saved_as), encoding=saved_as, stemmer=None) == text.split()


def test_errors_in_decoding():
    assert terms(b"a\xffb", decode_error="ignore") == ["ab"]
    assert terms(b"a\xffb", decode_error="replace") == ["a", "b"]


def test_a_mixed_folder():
    text = "Мы читаем новые книги каждый день, потому что это очень интересно и полезно. " * 3
    documents = [text.encode(encoding) for encoding in ("utf-8", "cp1251", "koi8-r", "utf-16")]
    assert StemmingTokenizer(encoding="auto").transform(documents) == [terms(text)] * 4


def test_open_files_can_be_read_twice(tmp_path):
    (tmp_path / "a").write_text("owls")
    with open(tmp_path / "a") as text, open(tmp_path / "a", "rb") as binary:
        documents = [text, binary, io.StringIO("fox")]
        X = SomlibVectorizer().fit(documents).transform(documents)
    assert X.toarray().tolist() == [[0, 1], [0, 1], [1, 0]]


def test_a_file_whose_header_was_skipped(tmp_path):
    (tmp_path / "a").write_text("title\nowls")
    with open(tmp_path / "a") as file:
        next(file)
        assert terms(file) == ["owl"]


def test_strings_that_name_files_warn_when_fitting(tmp_path):
    paths = [tmp_path / f"{name}.txt" for name in "abc"]
    for path in paths:
        path.write_text(path.stem)
    names = list(map(str, paths))
    for fit in (SomlibVectorizer().fit, SomlibVectorizer().partial_fit, five_steps().fit):
        with pytest.warns(UserWarning, match="These strings name files"):
            fit(iter(names))
    SomlibVectorizer().fit(paths).transform(names)


COLUMNS = [
    pl.Series,
    lambda rows: pl.DataFrame({"text": rows}),
    lambda rows: pd.Series(rows, dtype="string[pyarrow]"),
    lambda rows: pd.DataFrame({"text": rows}, dtype=pd.ArrowDtype(pa.string())),
    lambda rows: pa.array(["cut off", *rows])[1:],
    lambda rows: pa.chunked_array([rows[:7], [], rows[7:]], pa.large_string()),
]


@pytest.mark.usefixtures("small_blocks")
@given(
    st.lists(st.none() | st.text(st.sampled_from("ab .\0é猫"), max_size=30), max_size=5),
    st.sampled_from(COLUMNS),
    st.sampled_from([{}, {"analyzer": "char"}, {"preprocessor": str.upper}]),
)
def test_arrows_memory_is_read_as_a_list_is(rows, make, options):
    rows = ["", *rows] * FEW_ROWS
    tokenizer = StemmingTokenizer(n_jobs=2, **options)
    assert arrow_strings(make(rows)) is not None
    assert tokenizer.transform(make(rows)) == tokenizer.transform(iter(rows))
    assert tokenizer.transform(rows) == tokenizer.transform(iter(rows))


def test_invalid_arrow_text_is_refused():
    with pytest.raises(ValueError, match="UTF8"):
        StemmingTokenizer().transform(pa.array([b"\xf0"] * FEW_ROWS).view(pa.string()))
